package reach

import (
	"encoding/json"
	"path"
	"regexp"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// stated is what the manifest of an Application or a set says of repositories, however invalid it is otherwise.
type stated struct {
	sources []spec.Source
	gits    []spec.GitGenerator
}

// collect looks at every depth, since generators nest and may have templates of their own.
func (s *stated) collect(value any, key string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.collect(item, key)
		}
	case map[string]any:
		// A field of the wrong type is left out, and the others are still read.
		switch key {
		case "source", "sources", "drySource":
			var source spec.Source
			_ = json.Unmarshal([]byte(object.Canonical(value)), &source)
			s.sources = append(s.sources, source)
		case "git":
			var git spec.GitGenerator
			_ = json.Unmarshal([]byte(object.Canonical(value)), &git)
			s.gits = append(s.gits, git)
		}
		for name, item := range value {
			s.collect(item, name)
		}
	}
}

// rowDirectory is the placeholder for the directory that a git generator has found.
var rowDirectory = regexp.MustCompile(`\{\{-?\s*(path|\.path\.path)\s*-?\}\}`)

// AddManifest adds what an Application, or a set and all that it could generate, may read.
func (r *Reach) AddManifest(manifest map[string]any, isHere func(spec.Source) bool) {
	var all stated
	all.collect(manifest, "")
	r.addGeneratorFiles(all.gits, isHere)
	var directories []string
	for _, git := range all.gits {
		for _, directory := range git.Directories {
			directories = append(directories, directory.Path)
		}
		for _, file := range git.Files {
			directories = append(directories, path.Dir(file.Path))
		}
	}
	var sources []spec.Source
	for _, source := range all.sources {
		if len(directories) == 0 || !rowDirectory.MatchString(source.Path) {
			sources = append(sources, source)
			continue
		}
		written := source.Path
		for _, directory := range directories {
			source.Path = rowDirectory.ReplaceAllLiteralString(written, directory)
			sources = append(sources, source)
		}
	}
	r.AddSources(sources, isHere)
}

// AddGenerators adds the files from which a set's generators take their rows.
func (r *Reach) AddGenerators(manifest map[string]any, isHere func(spec.Source) bool) {
	var all stated
	all.collect(manifest, "")
	r.addGeneratorFiles(all.gits, isHere)
}

func (r *Reach) addGeneratorFiles(gits []spec.GitGenerator, isHere func(spec.Source) bool) {
	for _, git := range gits {
		if !isHere(spec.Source{RepoURL: git.RepoURL, TargetRevision: git.Revision}) {
			continue
		}
		for _, file := range git.Files {
			r.AddPath(file.Path)
		}
	}
}
