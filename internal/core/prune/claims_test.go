package prune_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatMayOwnClaims(t *testing.T) {
	for id, want := range map[string]bool{
		"StatefulSet.apps shop/db":           true,
		"Cluster.postgresql.cnpg.io shop/db": true,
		"Deployment.apps shop/web":           false,
		"Pod shop/web":                       false,
	} {
		if got := prune.MayOwnClaims(sample.ID(id)); got != want {
			t.Errorf("%s: got %t", id, got)
		}
	}
}

func TestWhatIsNotDeletedWhileItsClaimsCannotBeRead(t *testing.T) {
	for manifest, want := range map[string]bool{
		"{apiVersion: postgresql.cnpg.io/v1, kind: Cluster}":                                                            true,
		"{apiVersion: argoproj.io/v1alpha1, kind: Workflow}":                                                            true,
		"{apiVersion: argoproj.io/v1alpha1, kind: Application}":                                                         false,
		"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease}":                                                    false,
		"{apiVersion: apps/v1, kind: StatefulSet}":                                                                      false,
		"{apiVersion: apps/v1, kind: StatefulSet, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}": true,
	} {
		if got := prune.MayTakeClaims(sample.Object(manifest)); got != want {
			t.Errorf("%s: got %t", manifest, got)
		}
	}
}

func TestTheClaimsOfAStatefulSet(t *testing.T) {
	for name, c := range map[string]struct {
		whenDeleted, claim string
		want               bool
	}{
		"of its first template":       {"Delete", "data-db-0", true},
		"of its second":               {"Delete", "logs-db-12", true},
		"of another StatefulSet":      {"Delete", "data-db-replica-0", false},
		"of another template":         {"Delete", "metadata-db-0", false},
		"which Kubernetes will leave": {"Retain", "data-db-0", false},
	} {
		statefulSet := sample.Object(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {
			volumeClaimTemplates: [{metadata: {name: data}}, {metadata: {name: logs}}],
			persistentVolumeClaimRetentionPolicy: {whenDeleted: ` + c.whenDeleted + `}}}`)
		if got := prune.IsClaimOf(statefulSet, sample.Object("metadata: {name: "+c.claim+"}")); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhyAClaimOutlivesItsOwner(t *testing.T) {
	for name, c := range map[string]struct {
		metadata   string
		deleteData bool
		want       string
	}{
		"by default":           {"{}", false, "it may hold data (sync_policy.delete_data)"},
		"not with delete_data": {"{}", true, ""},
		"by Helm's marker":     {"{annotations: {helm.sh/resource-policy: keep}}", true, "it is marked to be kept"},
		"by Argo CD's":         {"{annotations: {argocd.argoproj.io/sync-options: Delete=false}}", true, "it is marked to be kept"},
		"not once it is going": {"{deletionTimestamp: '2026-01-01T00:00:00Z'}", false, ""},
	} {
		got := prune.WhyClaimStays(sample.Object("metadata: "+c.metadata), spec.Policy{DeleteData: c.deleteData})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
