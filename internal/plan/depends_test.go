package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestWhichLookupsHaveToWaitForOtherResources(t *testing.T) {
	others := writes{
		changed:    []object.ID{sample.ID("Secret shop/db"), sample.ID("StorageClass.storage.k8s.io fast")},
		namespaces: []object.ID{sample.ID("Namespace shop")},
		producers:  []object.ID{sample.ID("Certificate.cert-manager.io web/tls")},
	}
	own := []*tree.Object{{ID: sample.ID("Secret web/own")}}
	missing := func(id string) pin.Lookup { return pin.Lookup{ID: sample.ID(id)} }
	found := func(id string) pin.Lookup { return pin.Lookup{ID: sample.ID(id), IsFound: true} }
	for name, c := range map[string]struct {
		lookup           pin.Lookup
		hasUnknown, want bool
	}{
		"what another creates":              {missing("Secret shop/db"), false, true},
		"what another changes":              {found("Secret shop/db"), false, true},
		"a list that has it":                {missing("Secret shop/"), false, true},
		"another name":                      {missing("Secret shop/cache"), false, false},
		"a needless namespace":              {missing("StorageClass.storage.k8s.io shop/fast"), false, true},
		"a namespace that is created":       {missing("Namespace shop"), false, true},
		"a namespace that exists":           {found("Namespace shop"), false, false},
		"what a controller may make":        {missing("Secret web/tls"), false, true},
		"its own object":                    {missing("Secret web/own"), true, false},
		"what an unknown resource may make": {missing("Secret shop/cache"), true, true},
		"what no resource has":              {found("Secret shop/cache"), true, false},
	} {
		if got := mayBeOutdated(c.lookup, own, others, c.hasUnknown); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
