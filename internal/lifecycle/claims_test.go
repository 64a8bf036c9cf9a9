package lifecycle

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestClaims(t *testing.T) {
	const store = "gitops-system/store"
	shared := object.ID{Kind: "ConfigMap", Name: "shared"}
	child := object.ID{Group: spec.ApplicationKind.Group, Kind: spec.ApplicationKind.Kind, Name: "child"}
	claimsTo := func(ids ...object.ID) claimSet {
		all := claimSet{}
		for _, id := range ids {
			all[id] = tree.Claim{ID: id}
		}
		return all
	}
	item := record.Item{ID: shared, Paths: []string{"root"}}
	recordOf := func(id string, applies int, formerIDs ...string) *record.Record {
		return &record.Record{
			ID: id, Instance: "foreign", Spec: "theirs", Applies: applies, FormerIDs: formerIDs,
			Entries: []*record.Entry{{Item: item}},
		}
	}
	const twice, taken = "Remove it from one of them.", "set adopt = true"
	for _, test := range []struct {
		name string
		// who is completed as the resource shop, which claims an object and an application.
		who     claimant
		planned *claimant
		record  *record.Record
		want    string
	}{
		{name: "alone"},
		{name: "planned twice", planned: &claimant{id: shopID, wanted: claimsTo(shared)}},
		{name: "one id for two", planned: &claimant{id: shopID, digest: "theirs"}, want: "two resources have the id"},
		{name: "another plans the object", planned: &claimant{id: store, wanted: claimsTo(shared)}, want: twice},
		{
			name: "adopt does not help within a run", who: claimant{adopts: true},
			planned: &claimant{id: store, wanted: claimsTo(shared)}, want: twice,
		},
		{name: "another plans the application", planned: &claimant{id: store, wanted: claimsTo(child)}, want: twice},
		{name: "the application in another namespace", planned: &claimant{id: "other/store", wanted: claimsTo(child)}},
		{name: "the object from another namespace", planned: &claimant{id: "other/store", wanted: claimsTo(shared)}, want: twice},
		{name: "a record has the object", record: recordOf(store, 1), want: taken},
		{name: "adopt takes it", who: claimant{adopts: true}, record: recordOf(store, 1)},
		{name: "it has the object too", who: claimant{remembered: plan.Memory{Items: []record.Item{item}}}, record: recordOf(store, 1)},
		{name: "a failed create has it", record: recordOf(store, 0)},
		{name: "its own record, before a rename", who: claimant{priorID: store}, record: recordOf(store, 1)},
		{name: "its own record, in a rename", who: claimant{priorID: "a/old"}, record: recordOf(store, 1, "a/old")},
		{name: "a record of its own id", record: recordOf(shopID, 1)},
	} {
		t.Run(test.name, func(t *testing.T) {
			var c claims
			list := func(string) (records []*record.Record, _ error) {
				if test.record != nil {
					records = append(records, test.record)
				}
				return records, nil
			}
			if test.planned != nil {
				checkError(t, c.check(*test.planned, list), "")
			}
			test.who.id = shopID
			test.who.wanted = claimsTo(shared, child)
			checkError(t, c.check(test.who, list), test.want)
		})
	}
}

func TestOneClusterUnderTwoNames(t *testing.T) {
	on := func(clusterName, value string) *tree.Object {
		obj := &tree.Object{ID: object.ID{Cluster: clusterName, Name: "a"}, Claimants: []*tree.Node{{}}}
		obj.Unstructured = &unstructured.Unstructured{Object: map[string]any{"data": value}}
		return obj
	}
	hosts := map[string]string{"": "home", "alias": "home", "edge": "edge"}
	for _, test := range []struct {
		name  string
		other *tree.Object
		want  int
	}{
		{"equal objects", on("alias", "1"), 0},
		{"different objects", on("alias", "2"), 1},
		{"different clusters", on("edge", "2"), 0},
	} {
		both := &tree.Tree{Objects: []*tree.Object{on("", "1"), test.other}}
		if got := aliasConflicts(both, func(name string) string { return hosts[name] }); len(got) != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}
