package hidden

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// State and records hold this digest. If a release computed another one, every resource would plan an update.
func TestTheDigestOfSensitiveValuesNeverChanges(t *testing.T) {
	writeOnly := map[string]any{"auth": map[string]any{"token": "hidden", "port": int64(1), "tls": true}}
	for name, test := range map[string]struct {
		values Sensitive
		want   string
	}{
		"none": {Sensitive{WriteOnlyVersion: "0"}, "756ef81298c5d1b9"},
		"all": {Sensitive{
			Values:    map[string]any{"password": "secret"},
			WriteOnly: writeOnly, WriteOnlyShape: Shape(writeOnly), WriteOnlyVersion: "3",
		}, "dca55e92726e9df3"},
	} {
		if got := test.values.Digest(object.Mask{Key: []byte("key")}); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
