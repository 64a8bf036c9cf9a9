package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// programFor returns the user's plugin that a source names or, if it states no other tool, the first that discovers it.
func (r renderer) programFor(c checkout) (*plugin.Program, error) {
	block := c.source.Plugin
	blocks := blocksOf(c.source)
	if len(blocks) > 1 || len(blocks) == 1 && block == nil {
		return nil, nil
	}
	for _, program := range r.env.Plugins {
		if name := orEmpty(block).Name; name != "" {
			if program.Name == name {
				return &program, nil
			}
			continue
		}
		if discovers, err := program.Discovers(c.files, c.dir); discovers || err != nil {
			return &program, err
		}
	}
	return nil, nil
}

func missingPlugin(c checkout) error {
	name := c.source.Plugin.Name
	if name == "" {
		return gap.Unavailable(hint.With(
			fmt.Errorf("%s: the source needs a config management plugin, and none discovers it", c.dir),
			"Give its program a discover glob in the provider's plugins, or use --plugin with --plugin-discover."))
	}
	return gap.Unavailable(hint.With(
		fmt.Errorf("%s: the source needs the config management plugin %s, which is not set up here", c.dir, name),
		"Name its program in the provider's plugins, or with --plugin %s=PROGRAM. The flux engine runs no plugins.", name))
}

func (r renderer) plugin(ctx context.Context, c checkout, program plugin.Program) (Result, error) {
	all := maps.Clone(c.variables)
	all["KUBE_VERSION"] = r.cluster().BareVersion()
	all["KUBE_API_VERSIONS"] = strings.Join(r.env.Capabilities.APIVersions, ",")
	job := plugin.Job{Files: c.files, Dir: c.dir, Variables: plugin.SourceVariables(orEmpty(c.source.Plugin), all.expand)}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name != "$" {
			job.Variables = append(job.Variables, name+"="+all[name])
		}
	}
	manifests, unsteady, err := program.Render(ctx, job)
	result := Result{Manifests: manifests, UsedCapabilities: true}
	if len(unsteady) > 0 {
		result.Gaps = []gap.Gap{{
			Part:   "the plugin " + program.Name,
			Reason: "its output differs between two runs: " + strings.Join(unsteady, "; "),
			Remedy: "Have it print the same for the same source. Until then every diff shows a change there, " +
				"and an apply may stop for differing from its plan.",
		}}
	}
	return result, err
}

// withoutVault renders a source for argocd-vault-plugin with the tool whose output the plugin would filter.
func (r renderer) withoutVault(ctx context.Context, c checkout, resolved *Resolved) (Result, error) {
	options, unheeded := plugin.HelmUnderVault(*c.source.Plugin)
	c.source.Plugin = nil
	tool, err := toolOf(c)
	switch {
	case err != nil:
		return Result{}, err
	case tool == Helm:
		c.source.Helm = cmp.Or(c.source.Helm, &options)
	case tool == Directory:
		c.source.Directory = cmp.Or(c.source.Directory, &spec.Directory{Recurse: true})
	}
	result, err := r.withTool(ctx, c, resolved)
	if len(unheeded) > 0 {
		reason := "the source is rendered without " + strings.Join(unheeded, ", ")
		result.Gaps = append(result.Gaps, gap.Gap{Part: "HELM_ARGS", Reason: reason})
	}
	return result, err
}

// vaultGap says that a source is shown without the vault. unfilled names the objects that have placeholders.
func vaultGap(unfilled []string) gap.Gap {
	return gap.Gap{
		Part: "the values from argocd-vault-plugin",
		Reason: "the source is rendered without the vault, and has placeholders in " +
			cmp.Or(strings.Join(unfilled, ", "), "no object"),
		Remedy: "Only the argocd engine applies placeholders. To fill them in here, name the program as a plugin.",
	}
}
