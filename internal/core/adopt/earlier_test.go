package adopt_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestTracesOfAnEarlierAdoption(t *testing.T) {
	day := func(number int) time.Time { return time.Date(2026, 1, number, 0, 0, 0, 0, time.UTC) }
	const key, none = "data: {a: x}", "{false []}"
	const live = `data: {a: x, b: z}
metadata:
  creationTimestamp: %q
  managedFields:
  - {manager: %s, operation: Apply, time: %q, fieldsV1: {"f:data": {"f:a": {}}}}
  - {manager: other, operation: Update, time: %q, subresource: %q, fieldsV1: {"f:data": {"f:b": {}}}}`
	for name, c := range map[string]struct {
		// The record is of day 5.
		created, ours, theirs int
		manifest, subresource string
		isTemplated           bool
		want                  string
	}{
		"older than the record":      {created: 1, ours: 5, theirs: 7, manifest: key, want: "{false [.data.b]}"},
		"adopted by a later apply":   {created: 6, ours: 7, theirs: 6, manifest: key, want: "{false [.data.b]}"},
		"stated whole":               {created: 1, ours: 5, theirs: 1, manifest: "data: {a: x, b: z}", want: none},
		"ours, and added to later":   {created: 5, ours: 7, theirs: 6, manifest: key, want: none},
		"ours, and added to at once": {created: 5, ours: 5, theirs: 5, manifest: key, want: none},
		"restored from a backup":     {created: 4, ours: 1, theirs: 2, manifest: key, want: none},
		"scaled":                     {created: 1, ours: 5, theirs: 7, manifest: key, subresource: "scale", want: none},
		"only metadata":              {created: 1, ours: 5, theirs: 1, manifest: "kind: A", want: "{true []}"},
		"only metadata, of a chart":  {created: 1, ours: 5, theirs: 1, manifest: "kind: A", isTemplated: true, want: "{false [.data.b]}"},
	} {
		stamp := func(number int) string { return day(number).Format(time.RFC3339) }
		obj := sample.Object(fmt.Sprintf(live, stamp(c.created), owner.FieldManager, stamp(c.ours), stamp(c.theirs), c.subresource))
		entry := &record.Entry{Item: record.Item{Templated: c.isTemplated}, Forms: record.Forms{Manifest: sample.Object(c.manifest).Object}}
		if got := fmt.Sprint(adopt.TracesOf(entry, obj, day(5))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
