package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func syncPolicyAttributes() attributeMap {
	backoff := check{"duration", func(text string) error { _, err := spec.ParseBackoff(text); return err }}
	return attributeMap{
		"sync_options": optionalTexts(
			"Argo CD's sync options, such as `Force=true`. Each beats a manifest's option of the same name."),
		"heal_limit": optionalNumber(
			"How many times in a row to heal a field that a controller changes back. After that the plan only warns. "+
				"Default: `3`.", int64validator.AtLeast(1)),
		"retry": optionalObject(
			"Repeats the sync of an application that fails, hooks included, within the timeout. "+
				"Default: a manifest's own, or none.", attributeMap{
				"limit": optionalNumber("How often. A negative number is no limit. Default: `0`."),
				"backoff": optionalObject("The pauses between attempts.", attributeMap{
					"duration": optionalText("The first. Default: `5s`.", backoff),
					"factor": optionalNumber("What each is multiplied by for the next. Default: `2`.",
						int64validator.AtLeast(1)),
					"max_duration": optionalText("The longest. Default: `3m`.", backoff),
				}),
			}),
		"automated": optionalFlag(
			"Have Argo CD or Flux follow the source by itself, and not only at an apply. " +
				"Default: `false`, and under `argocd` a manifest's own."),
		"bootstrap_only": optionalFlag(
			"Install once what is missing, and leave it to its next owner, such as an Argo CD that manages itself. " +
				"It is never compared, updated or deleted again. Default: `false`."),
		"prune": optionalFlag(
			"Delete objects that leave the source. Default: `true`, and for a manifest its `automated.prune`."),
		"self_heal": optionalFlag(
			"Plan to undo drift. If `false`, drift is reported and left until the objects next change. Default: `true`."),
		"create_namespace": optionalFlag(
			"Create the destination's namespace if it is missing. " +
				"Default: `true`, unless a manifest says `CreateNamespace=false`."),
		"allow_empty": optionalFlag(
			"Accept an application that renders no objects, and a set that loses its last application. " +
				"Default: `false`, and for a manifest its `automated.allowEmpty`."),
		"delete_data": optionalFlag(
			"Let prune and destroy delete PersistentVolumeClaims, PersistentVolumes and Namespaces, " +
				"and let a StatefulSet or a custom resource that is deleted take the claims that it owns along. " +
				"Default: `false`, which releases them. It does not hold Argo CD or Flux back."),
		"delete_crds": optionalFlag(
			"Let prune and destroy delete CRDs, and so all their instances. Default: `false`, which releases them. " +
				"It does not hold Argo CD or Flux back."),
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
