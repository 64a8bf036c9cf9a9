package drift

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestManagersAreWrittenBackAsTheLibraryReadsThem(t *testing.T) {
	const stored = `metadata:
  managedFields:
  - manager: helm
    operation: Apply
    apiVersion: apps/v1
    time: "2026-01-02T03:04:05Z"
    fieldsType: FieldsV1
    fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"web"}': {".": {}, "f:image": {}}}}}
  - {manager: kubelet, operation: Update, subresource: status, fieldsType: FieldsV1, fieldsV1: {"f:status": {}}}
`
	live := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(stored), &live.Object); err != nil {
		t.Fatal(err)
	}
	var entries []metav1.ManagedFieldsEntry
	for _, m := range managersOf(live) {
		entries = append(entries, m.entry())
	}
	if got, want := object.Canonical(entries), object.Canonical(live.GetManagedFields()); got != want || len(entries) != 2 {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
