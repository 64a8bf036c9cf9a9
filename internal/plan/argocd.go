package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// Installation is what the user says of how Argo CD is set up.
type Installation struct {
	// Settings is nil if the user has given none.
	Settings *argocm.Settings
	// Plugins are the only programs that a render may run.
	Plugins []plugin.Program
	// PluginRows answer the plugin generator where there is no cluster, by the name of its ConfigMap.
	PluginRows map[string]json.RawMessage
}

// followsInstallation is false for a controller that renders by rules of its own.
func followsInstallation(engine spec.Engine) bool {
	return !engine.Delegates() || engine.Capabilities().TakesManifest
}

func (e *environment) ArgoCDSettings(ctx context.Context) (argocm.Settings, error) {
	engine, given := e.input.Root.Engine, e.run.Installation.Settings
	switch {
	case given != nil && followsInstallation(engine):
		return *given, nil
	case engine.Capabilities().TakesManifest:
		return e.clusters.ArgoCDSettings(ctx)
	}
	return argocm.Settings{}, nil
}

// addInstallation tells a render how Argo CD is set up, and what it may fetch and run.
func (e *environment) addInstallation(ctx context.Context, env *render.Environment) (err error) {
	env.Downloader = e.fetcher
	if followsInstallation(e.input.Root.Engine) {
		env.Plugins = e.run.Installation.Plugins
	}
	env.Settings, err = e.ArgoCDSettings(ctx)
	return err
}

func (e *environment) PluginRows(ctx context.Context, query appset.PluginQuery) (json.RawMessage, error) {
	if rows := e.run.Installation.PluginRows[query.ConfigMap]; rows != nil && e.input.Offline && !e.input.Disconnected {
		return rows, nil
	}
	return e.clusters.PluginRows(ctx, query)
}

// LuaWarnings names the kinds that the provider will wait for by other rules than the script in Argo CD's settings.
func (r *Rendering) LuaWarnings(checks []spec.HealthCheck) (warnings []tree.Warning) {
	if r.Root.Engine.Delegates() {
		return nil
	}
	for _, node := range r.Nodes {
		for _, kind := range node.Settings.LuaChecked {
			isOfKind := func(check spec.HealthCheck) bool { return check.Group == kind.Group && check.Kind == kind.Kind }
			if !slices.ContainsFunc(checks, isOfKind) {
				warnings = append(warnings, tree.Warning{
					Path: node.Path, Code: warncode.LuaHealthCheck,
					Detail: fmt.Sprintf("%s judges %s with a Lua script, and the provider by its own rules. "+
						"State the same conditions in health_checks.", argocm.Name, kind),
				})
			}
		}
	}
	return warnings
}

// checkFilledIn refuses the placeholders of argocd-vault-plugin, unless Argo CD is there to fill them in.
func (r *Rendering) checkFilledIn() error {
	if r.Root.Engine.Capabilities().TakesManifest {
		return nil
	}
	for _, node := range r.Nodes {
		// Below one of Flux's objects, the resource applies nothing.
		isFluxAbove := func(other *tree.Node) bool { return other.Flux != nil && record.IsWithin(node.Path, other.Path) }
		for _, source := range node.Sources {
			if len(source.Unfilled) == 0 || slices.ContainsFunc(r.Nodes, isFluxAbove) {
				continue
			}
			return hint.With(
				fmt.Errorf("application %s has placeholders of argocd-vault-plugin, in %s",
					node.Path, strings.Join(source.Unfilled, ", ")),
				"Nothing was changed. Name that program in the provider's plugins, use the argocd engine, or leave the "+
					"application out with exclude_applications. If the text is meant as it is, annotate its object with %s: \"true\".",
				object.VaultIgnoreAnnotation)
		}
	}
	return nil
}
