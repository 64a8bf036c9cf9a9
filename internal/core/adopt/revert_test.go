package adopt_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatARevertedObjectHas(t *testing.T) {
	const before = `{spec: {image: old, replicas: 1, ports: [{name: a}], dropped: x}}`
	for name, c := range map[string]struct{ live, manager, held, want string }{
		"what the takeover has changed, added and removed": {
			`{image: new, replicas: 1, ports: [{name: b}], added: x}`, owner.FieldManager, `{"f:image": {}, "f:added": {}}`,
			`{image: old, replicas: 1, ports: [{name: a}], dropped: x}`,
		},
		"an autoscaler's replicas": {
			`{image: new, replicas: 5}`, "autoscaler", `{"f:replicas": {}}`, `{image: old, replicas: 5, ports: [{name: a}], dropped: x}`,
		},
		"another's new item": {
			`{ports: [{name: b}, {name: c}]}`, "mesh", `{"f:ports": {'k:{"name":"c"}': {"f:name": {}}}}`,
			`{image: old, replicas: 1, ports: [{name: a}, {name: c}], dropped: x}`,
		},
	} {
		live := sample.Object(`{spec: ` + c.live + `, metadata: {managedFields: [{manager: ` + c.manager + `, fieldsV1: {"f:spec": ` + c.held + `}}]}}`)
		got := object.Canonical(adopt.Reverted(sample.Object(before), live, owner.IsProvider).Object["spec"])
		if want := object.Canonical(sample.Object(c.want).Object); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestWhenACRDIsShared(t *testing.T) {
	marked := func(id, disclaimer string) string {
		return `{metadata: {uid: one, annotations: {` + owner.Key + `: "` + id + `", ` + owner.DisclaimerKey + `: "` + disclaimer + `"}}}`
	}
	const helms, inCRDs = `{metadata: {name: cogs, uid: one}}`, "chart/crds/cog.yaml"
	same := sample.Entry("CustomResourceDefinition.apiextensions.k8s.io cogs.example.com", "shop")
	older := &record.Entry{Item: same.Item}
	none := &record.Entry{}
	for name, c := range map[string]struct {
		file, live string
		entry      *record.Entry
		mode       adopt.Mode
		want       bool
	}{
		"another release's":              {inCRDs, marked("c/other", ""), none, adopt.Nothing, true},
		"Helm's":                         {inCRDs, helms, none, adopt.Nothing, true},
		"a template":                     {"chart/templates/crds/cog.yaml", helms, none, adopt.Nothing, false},
		"a plain directory's":            {"app/crds/cog.yaml", helms, none, adopt.Nothing, false},
		"its own":                        {inCRDs, marked("c/shop", ""), same, adopt.Nothing, false},
		"when adopt is turned on":        {inCRDs, marked("c/other", ""), same, adopt.All, false},
		"while adopt stays on":           {inCRDs, marked("c/other", ""), older, adopt.New, true},
		"a released one":                 {inCRDs, marked("c/other", owner.Orphaned), same, adopt.Nothing, true},
		"a released one that it changes": {inCRDs, marked("c/other", owner.Orphaned), older, adopt.Nothing, false},
	} {
		item := same.Item
		item.File, item.Templated = c.file, strings.HasPrefix(c.file, "chart/")
		policy := adopt.Policy{Names: owner.Names{"c/shop"}, Mode: c.mode}
		if got := policy.Shares(item, same.Forms, c.entry, sample.Object(c.live)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
