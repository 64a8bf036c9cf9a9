package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func syncPolicyAttributes() attributeMap {
	backoff := check{"duration", func(text string) error { _, err := spec.ParseBackoff(text); return err }}
	return attributeMap{
		"sync_options": optionalTexts(
			"Argo CD's sync options, such as `Force=true`, which re-creates an object whose immutable field " +
				"changes. Each option overrides the option of the same name in an Argo CD manifest."),
		"heal_limit": optionalNumber(
			"How many times in a row an apply restores a field that a controller in the cluster keeps changing "+
				"back. After that, the plan only warns about the field. Default: `3`.", int64validator.AtLeast(1)),
		"retry": optionalObject(
			"Applies an application again if it fails, hooks included, within the timeout. Default: the `retry` of "+
				"an Argo CD manifest, and otherwise no retries.", attributeMap{
				"limit": optionalNumber(
					"The greatest number of retries. A negative number means no limit. Default: `0`."),
				"backoff": optionalObject("The pauses between attempts.", attributeMap{
					"duration": optionalText("The pause before the first retry. Default: `5s`.", backoff),
					"factor": optionalNumber(
						"The factor by which each pause is longer than the pause before. Default: `2`.",
						int64validator.AtLeast(1)),
					"max_duration": optionalText("The longest pause between two attempts. Default: `3m`.", backoff),
				}),
			}),
		"automated": optionalFlag(
			"Have Argo CD or Flux deploy new revisions of the source by itself, without waiting for an apply. " +
				"Default: `false`, or under the `argocd` engine what an Argo CD manifest says."),
		"bootstrap_only": optionalFlag(
			"Create the missing objects once, and then leave them to their next owner, such as an Argo CD that " +
				"manages itself. The provider never compares, updates or deletes these objects again. Default: " +
				"`false`."),
		"prune": optionalFlag(
			"Delete objects from the cluster when the sources no longer have them. Default: `true`, or for an Argo " +
				"CD manifest its `automated.prune`."),
		"self_heal": optionalFlag(
			"Plan to undo drift, the changes that others have made in the cluster. If `false`, the plan reports " +
				"drift, and the drift stays until the next apply that changes an object. Default: `true`."),
		"create_namespace": optionalFlag(
			"Create the destination's namespace if it is missing. Default: `true`, unless an Argo CD manifest says " +
				"`CreateNamespace=false`."),
		"allow_empty": optionalFlag(
			"Accept an application that renders no objects, and a set that loses its last application. Default: " +
				"`false`, or for an Argo CD manifest its `automated.allowEmpty`."),
		"delete_data": optionalFlag(
			"Let a prune or a destroy delete PersistentVolumeClaims, PersistentVolumes and Namespaces, and the " +
				"claims that a deleted StatefulSet or custom resource owns. With the default, `false`, these " +
				"objects stay in the cluster, and Terraform stops managing them. Argo CD and Flux delete by their " +
				"own rules, whatever this says."),
		"delete_crds": optionalFlag(
			"Let a prune or a destroy delete CRDs, and with them all their custom resources. With the default, " +
				"`false`, CRDs stay in the cluster, and Terraform stops managing them. Argo CD and Flux delete by " +
				"their own rules, whatever this says."),
	}
}

type syncPolicyModel struct {
	Prune           *bool       `tfsdk:"prune"`
	SelfHeal        *bool       `tfsdk:"self_heal"`
	CreateNamespace *bool       `tfsdk:"create_namespace"`
	AllowEmpty      *bool       `tfsdk:"allow_empty"`
	DeleteData      *bool       `tfsdk:"delete_data"`
	DeleteCRDs      *bool       `tfsdk:"delete_crds"`
	Automated       *bool       `tfsdk:"automated"`
	BootstrapOnly   bool        `tfsdk:"bootstrap_only"`
	SyncOptions     []string    `tfsdk:"sync_options"`
	HealLimit       int         `tfsdk:"heal_limit"`
	Retry           *retryModel `tfsdk:"retry"`
}

type retryModel struct {
	Limit   int `tfsdk:"limit"`
	Backoff struct {
		Duration    string `tfsdk:"duration"`
		Factor      int    `tfsdk:"factor"`
		MaxDuration string `tfsdk:"max_duration"`
	} `tfsdk:"backoff"`
}

func (m syncPolicyModel) spec() spec.PolicyOverride {
	override := spec.PolicyOverride{
		Prune:           m.Prune,
		SelfHeal:        m.SelfHeal,
		CreateNamespace: m.CreateNamespace,
		AllowEmpty:      m.AllowEmpty,
		DeleteData:      m.DeleteData,
		DeleteCRDs:      m.DeleteCRDs,
		SyncOptions:     m.SyncOptions,
		HealLimit:       m.HealLimit,
		Automated:       m.Automated,
	}
	if m.Retry != nil {
		override.Retry = &spec.Retry{Limit: m.Retry.Limit, Backoff: spec.Backoff(m.Retry.Backoff)}
	}
	return override
}
