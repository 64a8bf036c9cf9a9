package provider

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

const (
	defaultControlNamespace = "gitops-system"
	defaultTimeout          = 10 * time.Minute
)

// settingsAttributes are the arguments that every resource with a tree has. None has
// a schema default, since only one that is set may beat a manifest's own field.
func settingsAttributes() attributeMap {
	timeout := func(operation string) string {
		return "How long " + operation + " may take, such as `90s` or `1h`. Default: `10m`."
	}
	duration := check{"duration", func(text string) error {
		if parsed, err := time.ParseDuration(text); err != nil || parsed <= 0 {
			return errors.New(`a duration is a positive number with a unit, such as "90s", "10m" or "1h"`)
		}
		return nil
	}}
	return attributeMap{
		"engine": optionalText("Who applies. `direct`, the default, is the provider itself, and needs nothing installed in the cluster.", stringvalidator.OneOf("direct")),
		"control_namespace": optionalText("The namespace of the record, the list of what was applied. It is created if missing, and never deleted. Default: `"+defaultControlNamespace+"`.",
			check{"namespace", spec.ValidateNamespace}),
		"sync_policy": optionalObject("What an apply may do. An attribute that is set beats a manifest's own field.", attributeMap{
			"prune":            optionalFlag("Delete objects that leave the source. Default: `true`, and for a manifest its `automated.prune`."),
			"self_heal":        optionalFlag("Plan to undo drift. If `false`, drift is reported and left until the objects next change. Default: `true`."),
			"create_namespace": optionalFlag("Create the destination's namespace if it is missing. Default: `true`, unless a manifest says `CreateNamespace=false`."),
			"allow_empty":      optionalFlag("Accept a render without objects. Default: `false`, and for a manifest its `automated.allowEmpty`."),
			"delete_data":      optionalFlag("Let prune and destroy delete PersistentVolumeClaims, PersistentVolumes and Namespaces. Default: `false`, which releases them."),
			"delete_crds":      optionalFlag("Let prune and destroy delete CRDs, and so all their instances. Default: `false`, which releases them."),
		}),
		"wait":  optionalFlag("Wait until the objects are ready. Default: `true`."),
		"adopt": optionalFlag("Take over objects that exist already and belong to something else. Default: `false`, which refuses them."),
		"kube_version": optionalText("The Kubernetes version that charts see. Default: the destination's.",
			check{"Kubernetes version", func(text string) error { _, err := version.ParseGeneric(text); return err }}),
		"api_versions": optionalTexts("APIs to add to the destination's, as `group/version` or `group/version/Kind`: those that a resource of another provider installs in the same apply."),
		"timeouts": optionalObject("Limits on each operation.", attributeMap{
			"create": optionalText(timeout("the first apply"), duration),
			"update": optionalText(timeout("a later apply"), duration),
			"delete": optionalText(timeout("a destroy"), duration),
		}),
	}
}

type settingsModel struct {
	Engine           string          `tfsdk:"engine"`
	ControlNamespace string          `tfsdk:"control_namespace"`
	SyncPolicy       syncPolicyModel `tfsdk:"sync_policy"`
	Wait             *bool           `tfsdk:"wait"`
	Adopt            bool            `tfsdk:"adopt"`
	KubeVersion      string          `tfsdk:"kube_version"`
	APIVersions      []string        `tfsdk:"api_versions"`
}

type syncPolicyModel struct {
	Prune           *bool `tfsdk:"prune"`
	SelfHeal        *bool `tfsdk:"self_heal"`
	CreateNamespace *bool `tfsdk:"create_namespace"`
	AllowEmpty      *bool `tfsdk:"allow_empty"`
	DeleteData      *bool `tfsdk:"delete_data"`
	DeleteCRDs      *bool `tfsdk:"delete_crds"`
}

func (m syncPolicyModel) over(policy spec.Policy) spec.Policy {
	return spec.PolicyOverride(m).Over(policy)
}

// desired is a resource's configuration in plain Go.
type desired struct {
	plan.Input
	name  string
	wait  bool
	adopt bool
}

func (m settingsModel) desired(root spec.Application) desired {
	return desired{
		Input: plan.Input{
			ID:   cmp.Or(m.ControlNamespace, defaultControlNamespace) + "/" + root.Name,
			Root: root, KubeVersion: m.KubeVersion, APIVersions: m.APIVersions,
		},
		name: root.Name, wait: m.Wait == nil || *m.Wait, adopt: m.Adopt,
	}
}

// withTimeout limits ctx to the resource's timeout for an operation.
func withTimeout(ctx context.Context, resource attributes, operation string) (context.Context, context.CancelFunc) {
	limit, _ := time.ParseDuration(attributesOf(resource["timeouts"]).text(operation))
	return context.WithTimeout(ctx, cmp.Or(limit, defaultTimeout))
}
