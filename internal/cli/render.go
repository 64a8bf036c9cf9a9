package cli

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

type renderCommand struct {
	rendering   rendering
	outputDir   string
	ignoreKinds report.Kinds
}

func (c *renderCommand) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.outputDir, "output-dir", "",
		"write a file for each object, in a folder for each application, to an empty `DIR`")
	flags.StringSliceVar((*[]string)(&c.ignoreKinds), "ignore-kind", nil,
		"leave out objects of a `KIND`, such as Secret or *.argoproj.io")
	c.rendering.declare(flags)
}

func (c *renderCommand) run(ctx context.Context, p Process, args []string) (int, error) {
	run, err := c.rendering.newRun(p)
	if len(args) == 0 {
		err = errors.New("give at least one file or directory with a root, or . for this one")
	}
	if err = cmp.Or(err, checkGlobs(c.ignoreKinds)); err != nil {
		return failed, usageError("render", err)
	}
	if entries, _ := os.ReadDir(p.path(c.outputDir)); c.outputDir != "" && len(entries) > 0 {
		return failed, hint.With(fmt.Errorf("%s is not empty", c.outputDir),
			"Remove it, or name another directory. An earlier render's files would pass for this one's.")
	}
	var found search
	for _, name := range args {
		more, err := p.searchDisk(ctx, name)
		if err != nil {
			return failed, err
		}
		found.add(more)
	}
	followRevisions(ctx, run, found.roots)
	for _, r := range found.roots {
		run.Command.AddReviewed(r.Root)
	}
	allowAskPass(run, found.roots)
	if clone, err := checkoutAt(ctx, p.Dir); err == nil {
		run.Sources.AllowAskPass(clone.urls(ctx)...)
	}
	grown := (&grower{options: &c.rendering, run: run, search: found}).grow(ctx)
	grown = slices.DeleteFunc(grown, func(r *root) bool {
		top := member{r, r.rendering.Nodes[0]}
		isInvalidFind := r.foundIn != nil && r.invalid != nil
		isDoubtful := isInvalidFind || top.hasFailed() && top.isGuess()
		if isDoubtful {
			p.say("Warning: not taken for a root: " + r.failure().Error())
		}
		return isDoubtful
	})
	if err := errorOf(slices.DeleteFunc(grown.members(), member.isOfFlux)); err != nil {
		return failed, err
	}
	if len(grown) == 0 && len(c.rendering.exclude) == 0 {
		return failed, holdsNoRoot(strings.Join(args, ", "))
	}
	for _, warning := range grown.warnings("") {
		p.say("Warning: application " + warning.Subject + ": " + warning.Text)
	}
	for _, conflict := range slices.Concat(grown.conflictsWithin(), grown.conflictsBetween()) {
		p.say("Conflict: " + conflict.String())
	}
	documents, err := c.documents(grown)
	if err != nil {
		return failed, err
	}
	return succeeded, errors.Join(c.write(p, documents), p.fluxFailures(grown))
}

// fluxFailures returns those of the trees that Flux starts. Below another root they are warnings, since such a tree
// need not have all that Flux's objects refer to.
func (p Process) fluxFailures(grown forest) error {
	var own []member
	for _, m := range grown.members() {
		if m.root.Flux != nil {
			own = append(own, m)
		} else if m.hasFailed() {
			p.say("Warning: not rendered: " + m.err().Error())
		}
	}
	return errorOf(own)
}

func (c *renderCommand) write(p Process, documents []document) error {
	if c.outputDir != "" {
		return writeFolder(p.path(c.outputDir), documents)
	}
	var stream strings.Builder
	for _, d := range documents {
		stream.WriteString("---\n" + d.text)
	}
	return p.print(stream.String())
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
			key := [2]string{e.ID.Cluster, e.Text}
			if c.ignoreKinds.Match(e.ID) || isWritten[key] {
				continue
			}
			isWritten[key] = true
			obj := e.Object()
			data := object.Map(obj.Object, "data")
			if object.KindOf(obj) == object.Secret {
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
