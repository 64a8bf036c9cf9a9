package artifact

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Input is a source of an ArtifactGenerator.
type Input struct {
	Files Set
	// IsPacked reports that Flux has the files as one archive, which a step has to extract.
	IsPacked bool
}

// Generate follows a recipe, whose inputs are by alias. It returns nil if the recipe yields no artifact of that name.
func Generate(name string, recipe spec.Recipe, inputs map[string]Input) (Set, error) {
	captured, isMade := capturesFor(name, recipe, inputs)
	if !isMade {
		return nil, nil
	}
	made := Set{}
	for i, step := range recipe.Copy {
		alias, glob := SplitAlias(captured.Replace(step.From))
		target, to := SplitAlias(captured.Replace(step.To))
		if target != "artifact" {
			return nil, hint.With(fmt.Errorf("copy[%d] goes to %s", i, step.To), "Start the path with @artifact/.")
		}
		c := copying{step: step, glob: glob, to: to, made: made}
		if err := c.run(inputs[alias]); err != nil {
			return nil, hint.With(fmt.Errorf("copy[%d], from %s: %w", i, step.From, err),
				"Correct that step of the ArtifactGenerator.")
		}
	}
	return made, nil
}

// SplitAlias takes "@<alias>/<path>" apart.
func SplitAlias(text string) (alias, rest string) {
	alias, rest, _ = strings.Cut(strings.TrimPrefix(text, "@"), "/")
	return alias, rest
}

var capture = regexp.MustCompile(`\{\w+\}`)

// Pattern returns an expression for the texts that a template with captures, such as {app}, can give.
func Pattern(template string) string {
	parts := capture.Split(template, -1)
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(regexp.QuoteMeta(part), `\*`, "[^/]*")
	}
	return strings.Join(parts, "([^/]+)")
}

// capturesFor finds the directory for which a recipe yields the name, and returns what fills in its captures.
func capturesFor(name string, recipe spec.Recipe, inputs map[string]Input) (*strings.Replacer, bool) {
	if recipe.PathPattern == "" {
		return strings.NewReplacer(), recipe.Name == name
	}
	alias, pattern := SplitAlias(recipe.PathPattern)
	directory, err := regexp.Compile("^" + Pattern(Clean(pattern)) + "/")
	if err != nil {
		return nil, false
	}
	captures := capture.FindAllString(Clean(pattern), -1)
	for _, file := range inputs[alias].Files.Names() {
		match := directory.FindStringSubmatch(file)
		if match == nil {
			continue
		}
		var pairs []string
		for i, key := range captures {
			pairs = append(pairs, key, match[i+1])
		}
		captured := strings.NewReplacer(pairs...)
		if strings.EqualFold(captured.Replace(recipe.Name), name) {
			return captured, true
		}
	}
	return nil, false
}

// copying is one step of a recipe.
type copying struct {
	step     spec.CopyStep
	glob, to string
	made     Set
}

func (c copying) run(input Input) error {
	extracts := c.step.Strategy == "Extract"
	if extracts && input.IsPacked {
		return c.made.Add(Clean(c.to), input.Files)
	}
	if !doublestar.ValidatePattern(c.glob) {
		return errors.New("it is not a valid glob")
	}
	isMatched := false
	for _, name := range input.Files.Names() {
		destination, matches := c.destination(name)
		isMatched = isMatched || matches
		if !matches || c.excludes(name) {
			continue
		}
		var err error
		switch file := input.Files[name]; {
		case extracts:
			err = c.extract(name, file)
		case c.step.Strategy == "Merge":
			err = c.merge(destination, file)
		default:
			err = c.made.Add(".", Set{destination: file})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if !isMatched && !c.step.Optional {
		return errors.New("it matches no file")
	}
	return nil
}

// destination returns where a file goes, if the step copies it.
func (c copying) destination(name string) (string, bool) {
	from, to := Clean(c.glob), Clean(c.to)
	switch {
	case name == from && (to == "." || strings.HasSuffix(c.to, "/")):
		return path.Join(to, path.Base(name)), true
	case name == from:
		return to, true
	case from == ".":
		return path.Join(to, name), true
	case strings.HasPrefix(name, from+"/"):
		// A directory is copied itself.
		return path.Join(to, path.Base(from), strings.TrimPrefix(name, from)), true
	}
	if dir, isContents := strings.CutSuffix(from, "/**"); isContents {
		return path.Join(to, strings.TrimPrefix(name, dir+"/")), doublestar.MatchUnvalidated(from, name)
	}
	return path.Join(to, name), doublestar.MatchUnvalidated(from, name)
}

// excludes matches a pattern against a file and its directories: by path, by path from the glob's start, and by name.
func (c copying) excludes(name string) bool {
	start, _ := doublestar.SplitPattern(c.glob)
	var forms []string
	for ; name != "."; name = path.Dir(name) {
		forms = append(forms, name, strings.TrimPrefix(name, Clean(start)+"/"), path.Base(name))
	}
	return slices.ContainsFunc(c.step.Exclude, func(pattern string) bool {
		return slices.ContainsFunc(forms, func(form string) bool {
			matches, _ := doublestar.Match(pattern, form)
			return matches
		})
	})
}

func (c copying) extract(name string, file File) error {
	if !strings.HasSuffix(name, ".tgz") && !strings.HasSuffix(name, ".tar.gz") {
		return nil
	}
	data, err := file.Read()
	if err != nil {
		return err
	}
	files, err := source.OpenArchive(data, source.ArchiveOptions{MaxBytes: limit.ChartUnpacked})
	if err != nil {
		return err
	}
	extracted, err := Of(files, ".")
	if err != nil {
		return err
	}
	return c.made.Add(Clean(c.to), extracted)
}

func (c copying) merge(destination string, file File) (err error) {
	if under, exists := c.made[destination]; exists {
		file, err = MergeValues(under, file)
	}
	c.made[destination] = file
	return err
}

// MergeValues merges YAML files as Helm merges values. Later ones win.
func MergeValues(files ...File) (File, error) {
	var layers []map[string]any
	for _, file := range files {
		data, err := file.Read()
		if err != nil {
			return File{}, err
		}
		document, err := object.Single(file.name, data)
		if err != nil {
			return File{}, err
		}
		value, err := document.Value()
		if err != nil {
			return File{}, err
		}
		layer, isMap := value.(map[string]any)
		if !isMap && value != nil {
			return File{}, hint.With(fmt.Errorf("%s is not a mapping", file.name), "Write it as `key: value` pairs.")
		}
		layers = append(layers, layer)
	}
	text, err := yaml.Marshal(object.MergeValues(layers...))
	return NewFile(text), err
}
