package direct

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestReachOfHooks(t *testing.T) {
	set := record.Application{Identity: object.ID{Group: spec.SetKind.Group, Kind: spec.SetKind.Kind}}
	applications := record.Applications{"root/set": set}
	for name, c := range map[string]struct {
		hook, owner string
		want        bool
	}{
		"a sibling":                          {"root/a", "root/b", true},
		"the parent":                         {"root/a", "root", true},
		"into a set":                         {"root/a", "root/set/one", true},
		"within one application of a set":    {"root/set/one/a", "root/set/one/b", true},
		"another application of a set":       {"root/set/one", "root/set/two", false},
		"one whose name only starts like it": {"root/set/one", "root/set/one-more", false},
		"out of a set":                       {"root/set/one", "root/a", false},
	} {
		t.Run(name, func(t *testing.T) {
			item := record.Item{Paths: []string{c.owner}}
			if got := isWithin(item, topOfReach(applications, c.hook)); got != c.want {
				t.Errorf("got %t, want %t", got, c.want)
			}
		})
	}
}
