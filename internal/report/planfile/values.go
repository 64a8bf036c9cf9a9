package planfile

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// values are a resource's attributes. Only the exports are ever printed.
type values struct {
	ID        string            `json:"id"`
	Rendered  map[string]string `json:"rendered"`
	Revisions map[string]string `json:"revisions"`
	Status    string            `json:"status"`
	Drift     []string          `json:"drift"`
	Health    health.Status     `json:"health"`
	// unhealed are the sentences about conceded fields, which Drift then lacks.
	unhealed  []string
	Conflicts []string `json:"conflicts"`
	Borrowed  []string `json:"borrowed"`
	Leftovers []string `json:"leftovers"`

	Sources          []sourceValues `json:"sources"`
	KubeVersion      string         `json:"kube_version"`
	Engine           string         `json:"engine"`
	Manifest         string         `json:"manifest"`
	ControlNamespace string         `json:"control_namespace"`
	Nested           tree.Nesting   `json:"nested"`
	Exclude          []string       `json:"exclude_applications"`
	Adopt            bool           `json:"adopt"`
	Preserve         *bool          `json:"preserve_resources_on_deletion"`
	Policy           struct {
		Prune       *bool    `json:"prune"`
		DeleteData  *bool    `json:"delete_data"`
		DeleteCRDs  *bool    `json:"delete_crds"`
		SyncOptions []string `json:"sync_options"`
		Bootstrap   bool     `json:"bootstrap_only"`
	} `json:"sync_policy"`
}

func decodeValues(address string, text json.RawMessage) (v values, err error) {
	if len(text) > 0 && json.Unmarshal(text, &v) != nil {
		return v, hint.With(fmt.Errorf("the attributes of %s are not those of this provider", address),
			"Make the report with the version of the provider that made the plan.")
	}
	v.separateUnhealed()
	return v, nil
}

// root returns the part of a tree's root that decides on deletions. A manifest that is unknown leaves the defaults.
func (v values) root(resourceType string, engine spec.Engine) tree.Root {
	if engine == report.SomeEngine {
		engine = spec.Direct
	}
	root := tree.Root{
		ControlNamespace: cmp.Or(v.ControlNamespace, engine.ControlNamespace()),
		Nesting:          v.Nested,
		Exclude:          v.Exclude,
		Policy: spec.PolicyOverride{
			Prune:       v.Policy.Prune,
			DeleteData:  v.Policy.DeleteData,
			DeleteCRDs:  v.Policy.DeleteCRDs,
			SyncOptions: v.Policy.SyncOptions,
		},
	}
	if resourceType != "gitops_application_set" {
		if manifest, err := spec.OnlyManifest(v.Manifest, spec.ApplicationKind); err == nil {
			if application, err := spec.FromManifest(manifest.Object); err == nil {
				root.Application = &application
			}
		}
		return root
	}
	root.Set = &spec.Set{MayDelete: true}
	root.Templated = v.Manifest == ""
	if manifest, err := spec.OnlyManifest(v.Manifest, spec.SetKind); err == nil {
		if set, err := spec.SetFromManifest(manifest.Object); err == nil {
			root.Set = &set
		}
	}
	if v.Preserve != nil {
		root.Set.PreserveResources = *v.Preserve
	}
	return root
}
