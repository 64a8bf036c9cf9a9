package argocd

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// applicationSpec is the spec of an Application, or of a set's template.
type applicationSpec struct {
	fields    map[string]any
	root      tree.Root
	sensitive map[string]any
	// parameters are the sensitive parameters.
	parameters map[string]string
	// nodes are the applications that the spec stands for.
	nodes []*tree.Node
}

func (a applicationSpec) setIgnored(rules []spec.IgnoreDifference) {
	const key = "ignoreDifferences"
	if len(rules) == 0 {
		delete(a.fields, key)
		return
	}
	stated := object.Unstructured(map[string]any{key: rules})[key]
	if !object.SameButForZeros(stated, a.fields[key]) {
		a.fields[key] = stated
	}
}

// complete adds what Argo CD requires, and what the configuration says beside the manifest.
func (a applicationSpec) complete() error {
	if object.String(a.fields, "project") == "" {
		a.fields["project"] = "default"
	}
	destination := mapAt(a.fields, "destination")
	if a.root.Templated {
		if destination["name"] == nil && destination["server"] == nil {
			destination["server"] = spec.HomeClusterServer
		}
		destination["namespace"] = destinationOf(a.fields).DefaultNamespace()
	}
	a.completePolicy()
	return a.completeSources()
}

func (a applicationSpec) completePolicy() {
	stated := a.root.Policy
	own := spec.DefaultPolicy()
	if !a.root.Templated {
		// A template may have text where a number goes. Its policy is then as good as none.
		onlyPolicy := map[string]any{"syncPolicy": a.fields["syncPolicy"]}
		application, _ := spec.FromManifest(map[string]any{"spec": onlyPolicy})
		own = application.Policy
	}
	policy := stated.Over(own)
	fields := mapAt(a.fields, "syncPolicy")
	hasIgnoreRules := a.root.Templated && a.fields["ignoreDifferences"] != nil
	if options := policy.EffectiveSyncOptions(hasIgnoreRules); len(options) > 0 {
		fields["syncOptions"] = options
	}
	if stated.Retry != nil {
		fields["retry"] = stated.Retry
	}
	setAutomated(fields, stated, policy)
	if len(fields) == 0 {
		delete(a.fields, "syncPolicy")
	} else {
		a.fields["syncPolicy"] = object.Unstructured(fields)
	}
}

// setAutomated writes what the configuration has stated into the automated block of a syncPolicy.
func setAutomated(syncPolicy map[string]any, stated spec.PolicyOverride, policy spec.Policy) {
	switch {
	case stated.Automates() && syncPolicy["automated"] == nil:
		syncPolicy["automated"] = map[string]any{
			"prune": policy.Prune, "selfHeal": policy.SelfHeal, "allowEmpty": policy.AllowEmpty,
		}
	case stated.Automates():
		automated := object.Map(syncPolicy, "automated")
		if automated["enabled"] == false && automated["prune"] != nil {
			// The manifest's prune was off with its automation, and the plan shows it so.
			automated["prune"] = policy.Prune
		}
		delete(automated, "enabled")
	case stated.Automated != nil:
		delete(syncPolicy, "automated")
	}
	automated := object.Map(syncPolicy, "automated")
	if automated == nil {
		return
	}
	settings := map[string]*bool{"prune": stated.Prune, "selfHeal": stated.SelfHeal, "allowEmpty": stated.AllowEmpty}
	for name, setting := range settings {
		if setting != nil {
			automated[name] = *setting
		}
	}
}

// mapAt returns the map under a name, which it adds if there is none.
func mapAt(fields map[string]any, name string) map[string]any {
	if object.Map(fields, name) == nil {
		fields[name] = map[string]any{}
	}
	return object.Map(fields, name)
}
