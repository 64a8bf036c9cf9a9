package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

func TestBorrowedIsUnknownIfAnUpdateMayAdopt(t *testing.T) {
	none := tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, nil)
	for name, test := range map[string]struct {
		adopt   any
		isKnown bool
	}{
		"adopt is not set": {nil, true},
		"adopt is on":      {true, false},
		"adopt is unknown": {tftypes.UnknownValue, false},
	} {
		planned := attributes{"adopt": tftypes.NewValue(tftypes.Bool, test.adopt)}
		state := attributes{borrowedAttribute: none, leftoversAttribute: none}
		planned.setPlannedLists(lifecycle.Planned{ObjectsUnknown: true}, state, false)
		if got := planned[borrowedAttribute]; got.IsKnown() != test.isKnown {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
