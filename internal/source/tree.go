package source

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
)

// tree is the list of a commit's files, without their contents.
type tree struct {
	commit     string
	root       *entry
	submodules answer[map[string]submodule]
}

// entry is a file, a directory, a symbolic link or a submodule.
type entry struct {
	path string
	mode fs.FileMode
	// size is unknownSize until a commit's file has been read.
	size        atomic.Int64
	id          string
	isSubmodule bool
	children    map[string]*entry
	unpacked    []byte // the content, in an archive
}

const unknownSize = -1

// tree lists a commit, whether or not the cache has its files' contents.
func (c *cache) tree(ctx context.Context, commit string) (*tree, error) {
	listing, err := c.git(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", commit+"^{commit}")
	if err != nil {
		return nil, err
	}
	root := newDirectoryEntry("")
	directories := map[string]*entry{"": root}
	for record := range strings.SplitSeq(string(listing), "\x00") {
		if record == "" {
			continue
		}
		e, err := parseEntry(record)
		if err != nil {
			return nil, err
		}
		split := strings.LastIndex(e.path, "/") + 1
		parent, name := directories[e.path[:split]], e.path[split:]
		if parent == nil || slices.Contains([]string{"", ".", ".."}, name) {
			return nil, fmt.Errorf("commit %s holds the invalid path %q", commit, e.path)
		}
		parent.children[name] = e
		if e.children != nil {
			directories[e.path+"/"] = e
		}
	}
	return &tree{commit: commit, root: root}, nil
}

// parseEntry reads "<mode> <type> <id>\t<path>".
func parseEntry(record string) (*entry, error) {
	header, path, _ := strings.Cut(record, "\t")
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil, fmt.Errorf("git ls-tree printed %q", record)
	}
	e := &entry{path: path, id: fields[2], mode: 0o644}
	switch fields[0] {
	case "040000":
		e.mode = fs.ModeDir | 0o755
		e.children = map[string]*entry{}
		return e, nil
	case "160000":
		e.mode = fs.ModeDir | 0o755
		e.isSubmodule = true
		return e, nil
	case "120000":
		e.mode = fs.ModeSymlink | 0o777
	case "100755":
		e.mode = 0o755
	}
	e.size.Store(unknownSize)
	return e, nil
}
