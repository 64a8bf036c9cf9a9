package reach

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// stated is what the manifest of an Application or a set says of repositories, however invalid it is otherwise.
type stated struct {
	sources []spec.Source
	gits    []spec.GitGenerator
	// values holds the texts that generators give to each of their values.
	values map[string][]string
}

func statedIn(manifest map[string]any) stated {
	all := stated{values: map[string][]string{}}
	all.collect(manifest, "")
	return all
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
		case "values":
			for name, item := range value {
				s.values[name] = append(s.values[name], fmt.Sprint(item))
			}
		}
		for name, item := range value {
			s.collect(item, name)
		}
	}
}

var valuePlaceholder = regexp.MustCompile(`\{\{-?\s*\.?values\.(\w+)\s*-?\}\}`)

// withValues fills in the values that all generators agree on.
func (s stated) withValues(text string) string {
	return valuePlaceholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		texts := slices.Compact(slices.Clone(s.values[valuePlaceholder.FindStringSubmatch(placeholder)[1]]))
		if len(texts) == 1 {
			return texts[0]
		}
		return placeholder
	})
}

// rowDirectory is the placeholder for the directory that a git generator has found.
var rowDirectory = regexp.MustCompile(`\{\{-?\s*(path|\.path\.path)\s*-?\}\}`)

// AddManifest adds what an Application, or a set and all that it could generate, may read.
func (r *Reach) AddManifest(manifest map[string]any, isHere func(spec.Source) bool) {
	all := statedIn(manifest)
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
		source.Path = all.withValues(source.Path)
		if source.Helm != nil {
			for i, file := range source.Helm.ValueFiles {
				source.Helm.ValueFiles[i] = all.withValues(file)
			}
		}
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

// AddValues adds what the Applications may read that are stated in the value files of the reach,
// as they are for a chart such as argocd-apps.
func (r *Reach) AddValues(isHere func(spec.Source) bool) {
	for _, file := range r.Paths() {
		var values map[string]any
		if strings.Contains(path.Base(file), "values") && yaml.Unmarshal(r.repository.Content(file), &values) == nil {
			r.AddManifest(values, isHere)
		}
	}
}

// AddGenerators adds the files from which a set's generators take their rows.
func (r *Reach) AddGenerators(manifest map[string]any, isHere func(spec.Source) bool) {
	all := statedIn(manifest)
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
