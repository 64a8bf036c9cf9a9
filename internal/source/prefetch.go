package source

import (
	"path"
	"slices"
	"strings"
)

// Fetching each file as it is read would take a request for each, and fetching all would take the whole of a large
// repository. So a fetch brings a file's neighbours too, and reaches further with each one that a run has needed.
const (
	// ownDirectoryFiles is how many files may come from below the directory of the file that is read.
	ownDirectoryFiles = 500
	// firstReach is how many files may come from further up in a run's second fetch. Each later one has reachGrowth
	// times as many, so that a thousand applications need about six.
	firstReach  = 16
	reachGrowth = 4
	// maxSelectiveFetches is how many fetches choose files by kind. After those, an unlikely file brings all kinds.
	// A plugin that copies the repository would otherwise need a fetch for each kind.
	maxSelectiveFetches = 12
)

var renderedExtensions = []string{
	".yaml", ".yml", ".json", ".jsonnet", ".libsonnet", ".tpl", ".lock", ".env", ".properties",
}

// isLikelyRead reports whether renders usually read such a file. Program code and pictures wait until one does.
func isLikelyRead(e *entry) bool {
	name := path.Base(e.path)
	isOfChart := name == ".helmignore" || name == "NOTES.txt"
	return isOfChart || !e.mode.IsRegular() || slices.Contains(renderedExtensions, strings.ToLower(path.Ext(name)))
}

// prefetch returns the blobs to fetch along with a file, after a run has fetched contents that often already.
func (t *tree) prefetch(file *entry, fetches int) []string {
	reach := 0
	for range min(fetches, 10) {
		reach = max(firstReach, reach*reachGrowth)
	}
	directories := t.directoriesAbove(file)
	own := directories[len(directories)-1]
	isWanted := wantedWith(file, directories, fetches)
	for _, directory := range directories {
		most := reach
		if directory == own && own != t.root {
			most = max(reach, ownDirectoryFiles)
		}
		var ids []string
		if directory.collect(isWanted, most, &ids) {
			return ids
		}
	}
	var ids []string
	for _, e := range own.children {
		if !e.mode.IsDir() && isWanted(e) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// wantedWith returns a test for the files that are worth fetching along with one. A render that reads an unlikely file
// goes on to the rest of its chart or directory, and to others of its kind. It does not read the repository's videos.
func wantedWith(file *entry, directories []*entry, fetches int) func(*entry) bool {
	if isLikelyRead(file) {
		return isLikelyRead
	}
	near := path.Dir(file.path)
	isChart := func(directory *entry) bool { return directory.children["Chart.yaml"] != nil }
	chart := slices.IndexFunc(directories, isChart)
	if chart >= 0 {
		near = directories[chart].path
	}
	isRootAChart := chart == 0
	if isRootAChart || fetches >= maxSelectiveFetches {
		return func(*entry) bool { return true }
	}
	return func(e *entry) bool {
		return isLikelyRead(e) || strings.HasPrefix(e.path, near+"/") || path.Ext(e.path) == path.Ext(file.path)
	}
}

// directoriesAbove returns the directories on the way to a file, from the root on.
func (t *tree) directoriesAbove(file *entry) []*entry {
	directories := []*entry{t.root}
	names := strings.Split(file.path, "/")
	for i, name := range names[:len(names)-1] {
		directories = append(directories, directories[i].children[name])
	}
	return directories
}

// collect adds the wanted files below a directory to ids, and reports whether they stay within most.
func (e *entry) collect(isWanted func(*entry) bool, most int, ids *[]string) bool {
	for _, child := range e.children {
		if !child.mode.IsDir() && isWanted(child) {
			*ids = append(*ids, child.id)
		}
		if len(*ids) > most || !child.collect(isWanted, most, ids) {
			return false
		}
	}
	return true
}
