package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/predecessor"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ReleasePrefix, before "<namespace>/<release>", is the import id of a Helm release.
const ReleasePrefix = "helm:"

// ImportedRelease is what a running Helm release tells of the configuration that would give it.
type ImportedRelease struct {
	Name, Namespace string
	Chart, Version  string
	// Values are YAML without the values that may be secret, or empty.
	Values string
	// Memory is the private state. Like a resource that was moved in, this one has no id until its first apply.
	Memory plan.Memory
}

// ImportRelease finds the Helm release "<namespace>/<release>", and says what its configuration will lack.
func (a Applications) ImportRelease(ctx context.Context, id string, out *Messages) (ImportedRelease, error) {
	namespace, name := record.SplitID(id)
	if spec.ValidateNamespace(namespace) != nil || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return ImportedRelease{}, hint.With(fmt.Errorf("%q names no release", ReleasePrefix+id),
			"The id is helm:<namespace>/<release>, as helm list --all-namespaces prints them.")
	}
	if err := CheckConnectionIsKnown(a.shared.options.Unknown); err != nil {
		return ImportedRelease{}, err
	}
	from := owner.Predecessor{Release: name, Namespace: namespace}
	running, err := predecessor.Search{Clusters: a.shared.run.Clusters, From: from}.Find(ctx)
	if err != nil {
		return ImportedRelease{}, err
	}
	if err := checkImportable(from, running); err != nil {
		return ImportedRelease{}, err
	}
	release, secretPaths := running.Release, slices.Compact(slices.Sorted(slices.Values(running.Secrets.Paths)))
	from.Upgraded = release.Number > 1
	from.ChartVersion = release.Chart.Metadata.Version
	lacking := []string{"Helm does not record where a chart has come from. In a generated configuration, set repo_url."}
	if running.Cluster != "" {
		lacking = append(lacking, fmt.Sprintf("It is on another cluster: set destination.name = %q.", running.Cluster))
	}
	if len(secretPaths) == 0 {
		from.Values = owner.ValuesDigest(release.Values)
	} else {
		lacking = append(lacking, fmt.Sprintf("These values may be secret, and are left out: %s. "+
			"Copy them into sensitive_values from `helm get values --namespace %s %s`.",
			strings.Join(secretPaths, ", "), namespace, name))
	}
	out.WarnOf(name, warncode.ImportIncomplete, lacking...)

	var text []byte
	if values := running.Secrets.Without(release.Values); len(values) > 0 {
		text, err = yaml.Marshal(values)
	}
	return ImportedRelease{
		Name: name, Namespace: namespace, Chart: release.Chart.Metadata.Name, Version: from.ChartVersion,
		Values: string(text), Memory: plan.Memory{Predecessor: from},
	}, err
}

// checkImportable refuses a release that is missing, or that a controller would go on upgrading.
func checkImportable(from owner.Predecessor, running *predecessor.Running) error {
	if running == nil {
		return hint.With(fmt.Errorf("the cluster does not have %s", from),
			"Check the namespace and the name with helm list --all-namespaces.")
	}
	for _, obj := range running.Objects {
		if obj.Live == nil {
			continue
		}
		if tool, name := owner.Deliverer(obj.Live); name != "" && tool != owner.HelmRelease {
			return hint.With(fmt.Errorf("%s %s", obj.ID, owner.Describe(obj.Live)),
				`To keep that controller, set engine and adopt = true in place of the import. `+
					"To leave it, take the release out of it first, and set adopt = true.")
		}
	}
	return nil
}
