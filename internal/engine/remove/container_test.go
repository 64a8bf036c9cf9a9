package remove

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatKeepsANamespaceOrACRD(t *testing.T) {
	markedBy := func(id string) string { return "labels: {" + owner.Key + ": '" + owner.Hash(id) + "'}" }
	orphaned := markedBy("control/shop") + ", annotations: {" + owner.DisclaimerKey + ": " + owner.Orphaned + "}"
	for name, c := range map[string]struct {
		metadata  string
		isUnasked bool
		want      string
	}{
		"its own object":                  {markedBy("control/shop"), false, ""},
		"another resource's":              {markedBy("control/other"), false, "is another application's"},
		"the same, on its way out":        {markedBy("control/other") + ", deletionTimestamp: '2020-01-01T00:00:00Z'", false, ""},
		"a record":                        {"labels: {" + owner.RecordKey + ": any}", false, "is another application's"},
		"Helm's":                          {"annotations: {meta.helm.sh/release-name: other}", false, "is another application's"},
		"its own orphan":                  {orphaned, false, "was left in the cluster earlier"},
		"what is marked to be kept":       {"annotations: {helm.sh/resource-policy: keep}", false, "is marked to be kept"},
		"a person's, with consent":        {"managedFields: [{manager: kubectl-create}]", false, ""},
		"a person's, in a rollback":       {"managedFields: [{manager: kubectl-create}]", true, "someone else has made"},
		"another provider's, in the same": {"managedFields: [{manager: HashiCorp}]", true, "someone else has made"},
		"a controller's, in the same":     {"managedFields: [{manager: kube-controller-manager}]", true, ""},
	} {
		content := sample.Object("{kind: ConfigMap, metadata: {" + c.metadata + "}}")
		if got := whyContentStays(owner.Names{"control/shop"}, content, c.isUnasked); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestANamespaceIsUsedUntilItsTenantRollsBack(t *testing.T) {
	var tenancies Tenancies
	namespace, objects := sample.ID("Namespace shop"), []record.Item{sample.Item("Service shop/web")}
	tenancies.Occupy("control/maker", objects)
	if got := tenancies.otherTenant("control/maker", namespace); got != "" {
		t.Errorf("alone, the maker shares it with %q", got)
	}
	tenancies.Occupy("control/user", objects)
	if got := tenancies.otherTenant("control/maker", namespace); got != "control/user" {
		t.Errorf("the maker shares it with %q", got)
	}
	tenancies.Occupy("control/user", nil)
	if got := tenancies.otherTenant("control/maker", namespace); got != "" {
		t.Errorf("after the rollback, the maker shares it with %q", got)
	}
}
