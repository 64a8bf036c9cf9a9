package cli

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/visible"
)

type renderCommand struct {
	rendering
	outputDir   string
	ignoreKinds report.Kinds
}

func (c *renderCommand) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.outputDir, "output-dir", "", "write a file for each object, in a folder for each application, to an empty `DIR`")
	flags.StringSliceVar((*[]string)(&c.ignoreKinds), "ignore-kind", nil, "leave out objects of a `KIND`, such as Secret or *.argoproj.io")
	c.rendering.declare(flags)
}

func (c *renderCommand) run(ctx context.Context, p Process, args []string) (int, error) {
	run, err := c.newRun(p)
	if len(args) == 0 {
		err = errors.New("give at least one file with an Application or an ApplicationSet")
	}
	if err = cmp.Or(err, checkGlobs(c.ignoreKinds)); err != nil {
		return failed, usageError("render", err)
	}
	if entries, _ := os.ReadDir(p.path(c.outputDir)); c.outputDir != "" && len(entries) > 0 {
		return failed, hint.With(fmt.Errorf("%s is not empty", c.outputDir), "Remove it, or name another directory. An earlier render's files would pass for this one's.")
	}
	var candidates []*root
	for _, name := range args {
		roots, err := p.rootsAt(name)
		if err != nil {
			return failed, err
		}
		candidates = append(candidates, roots...)
	}
	for _, candidate := range candidates {
		run.Command.Reviewed = append(run.Command.Reviewed, candidate.Root)
	}
	grown := c.grow(withoutRepeats(candidates), func(r *root) { r.rendering, r.err = c.render(ctx, run, r.Root) })
	if err := grown.err(); err != nil {
		return failed, err
	}
	for _, warning := range grown.warnings() {
		p.say("Warning: application " + warning.Subject + ": " + warning.Text)
	}
	for _, conflict := range grown.conflicts() {
		p.say("Conflict: " + conflict)
	}
	documents, err := c.documents(grown)
	if err != nil {
		return failed, err
	}
	if c.outputDir != "" {
		return succeeded, writeFolder(p.path(c.outputDir), documents)
	}
	var stream strings.Builder
	for _, d := range documents {
		stream.WriteString("---\n" + d.text)
	}
	return succeeded, p.print(stream.String())
}

// rootsAt reads a file, or searches a directory, on disk.
func (p Process) rootsAt(name string) ([]*root, error) {
	if name == "-" || !isDirectory(p.path(name)) {
		data, err := p.read(name)
		if err != nil {
			return nil, err
		}
		return rootsOfFile(filepath.ToSlash(filepath.Clean(name)), data)
	}
	files, err := source.OpenDirectory(p.path(name))
	if err != nil {
		return nil, err
	}
	found, err := searchRoots(files, ".", func(string) bool { return false })
	for _, file := range slices.Sorted(maps.Keys(found.unreadable)) {
		p.say("Warning: not taken for a root: " + found.unreadable[file].Error())
	}
	if err == nil && len(found.roots) == 0 {
		err = fmt.Errorf("%s holds no Application and no ApplicationSet", name)
	}
	return found.roots, err
}

// withoutRepeats drops a root that two arguments have named.
func withoutRepeats(roots []*root) []*root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *root) bool {
		key := r.manifest.Origin.String() + " " + r.Name()
		defer func() { seen[key] = true }()
		return seen[key]
	})
}

// document is one object in YAML.
type document struct {
	*report.Entry
	text string
}

func (c *renderCommand) documents(grown forest) ([]document, error) {
	var documents []document
	for _, r := range grown {
		rendered, err := plan.Show(r.rendering.Tree, plan.Display{CRDSchemas: true})
		if err != nil {
			return nil, err
		}
		isWritten := map[[2]string]bool{}
		for _, e := range report.Entries(rendered) {
			// Applications may share an object.
			if key := [2]string{e.ID.Cluster, e.Text}; c.ignoreKinds.Match(e.ID) || isWritten[key] {
				continue
			}
			isWritten[[2]string{e.ID.Cluster, e.Text}] = true
			obj := e.Object()
			if data := object.Map(obj.Object, "data"); object.KindOf(obj) == object.Secret {
				// A validator wants base64 here.
				for key, mask := range data {
					data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, mask))
				}
			}
			text, err := yaml.JSONToYAML([]byte(object.Canonical(obj.Object)))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.ID, err)
			}
			documents = append(documents, document{e, "# " + visible.Line(e.ID.Key(e.Path)) + "\n" + string(text)})
		}
	}
	return documents, nil
}

func writeFolder(dir string, documents []document) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, d := range documents {
		folder := dir
		for name := range strings.SplitSeq(d.Path, "/") {
			folder = filepath.Join(folder, fileName(name))
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		name := fileName(strings.Join(slices.DeleteFunc([]string{d.ID.Kind, d.ID.Namespace, d.ID.Name}, func(part string) bool { return part == "" }), "_"))
		if err := createNew(filepath.Join(folder, name), d.text); err != nil {
			return err
		}
	}
	return nil
}

// createNew numbers a name that is taken, if only in another letter case.
func createNew(stem, text string) error {
	for number, name := 2, stem; ; number, name = number+1, fmt.Sprintf("%s_%d", stem, number) {
		file, err := os.OpenFile(name+".yaml", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return err
		}
		_, err = file.WriteString(text)
		return errors.Join(err, file.Close())
	}
}

// fileName is valid on every system, and leads nowhere else.
func fileName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, name)
	return cmp.Or(strings.Trim(name[:min(len(name), 200)], "."), "-")
}
