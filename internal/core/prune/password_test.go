package prune

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestThePlanWarnsOfAPasswordThatAControllerDeletes(t *testing.T) {
	password, database := sample.Item("Secret web/login", "shop"), sample.Item("StatefulSet.apps web/db", "shop")
	password.Data.HasPassword, database.Data.MakesClaims = true, true
	password.AppliedBy, database.AppliedBy = spec.ArgoCD, spec.ArgoCD
	decision := Decide(Situation{
		Recorded: []record.Item{password, database}, Destroy: true,
		Applications: record.Applications{"shop": {Cascades: true}},
	})[0]
	if decision.Action != Delete || !strings.HasPrefix(decision.Reason, MayOpen) {
		t.Errorf("got the action %d, for the reason %q", decision.Action, decision.Reason)
	}
}

func TestAPasswordOutlivesItsDataOrGoesWithIt(t *testing.T) {
	type items = []record.Item
	claim, namespace := sample.Item("PersistentVolumeClaim web/data", "shop"), sample.Item("Namespace web", "shop")
	keptClaim := claim
	keptClaim.Markers.Keep = true
	database := sample.Item("StatefulSet.apps web/db", "shop")
	database.Data.MakesClaims = true
	takingDatabase := database
	takingDatabase.Markers.TakesClaims = true
	mounting := sample.Item("Deployment.apps web/db", "shop")
	mounting.Data.MountsForeignClaim = true
	for name, test := range map[string]struct {
		leaving, wanted                     items
		deleteData, isRollback, isAfterData bool
		want                                string
	}{
		"no data":                           {leaving: items{namespace}, want: "deleted"},
		"a released claim":                  {leaving: items{claim}, want: "PersistentVolumeClaim web/data"},
		"a claim elsewhere":                 {leaving: items{sample.Item("PersistentVolumeClaim other/data", "shop")}, want: "deleted"},
		"a deleted claim":                   {leaving: items{claim}, deleteData: true, want: "deleted"},
		"a claim that is marked to be kept": {leaving: items{keptClaim, namespace}, deleteData: true, want: "web/data"},
		"claims of templates":               {leaving: items{database}, deleteData: true, want: "the claims of StatefulSet.apps web/db"},
		"an existing claim":                 {leaving: items{mounting}, deleteData: true, want: "the claims of Deployment.apps web/db"},
		"an existing claim in use":          {wanted: items{mounting}, want: "web/db"},
		"claims that go with their set":     {leaving: items{takingDatabase}, deleteData: true, want: "deleted"},
		"claims that go with the namespace": {leaving: items{database, namespace}, deleteData: true, want: "with its namespace"},
		"claims that an earlier prune left": {isAfterData: true, want: "an earlier prune"},
		"data in use":                       {wanted: items{database}, want: "web/db"},
		"data in use, with delete_data":     {wanted: items{database}, deleteData: true, want: "deleted"},
		"another application's data in use": {wanted: items{sample.Item("PersistentVolumeClaim web/data", "shop/other")}, want: "deleted"},
		"a rollback beside older data":      {wanted: items{database}, isRollback: true, want: "deleted"},
		"a rollback that leaves claims":     {leaving: items{database}, isRollback: true, want: "web/db"},
	} {
		password := sample.Item("Secret web/login", "shop")
		password.Data = record.Data{HasPassword: true, OpensLeftData: test.isAfterData}
		situation := Situation{
			Recorded: append(items{password}, test.leaving...), Wanted: test.wanted,
			Applications: record.Applications{"shop": {Policy: spec.Policy{Prune: true, DeleteData: test.deleteData}}},
		}
		if test.isRollback {
			situation.Undo = map[object.ID]bool{}
		}
		decision, got := Decide(situation)[0], "deleted"
		if decision.WithNamespace {
			got = "with its namespace"
		} else if decision.Action == Orphan {
			got = decision.Reason
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
