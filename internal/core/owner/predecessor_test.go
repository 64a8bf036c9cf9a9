package owner

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestWhatAPredecessorHas(t *testing.T) {
	release := Predecessor{Release: "shop", Namespace: "shop"}
	single := Predecessor{Object: object.ID{Kind: "Secret", Namespace: "shop", Name: "login"}}
	for i, test := range []struct {
		from        Predecessor
		annotations map[string]string
		want        bool
	}{
		{release, map[string]string{helmReleaseKey: "shop", helmNamespaceKey: "shop"}, true},
		{release, map[string]string{helmReleaseKey: "shop", helmNamespaceKey: "other"}, false},
		{release, map[string]string{helmReleaseKey: "other", helmNamespaceKey: "shop"}, false},
		{release, map[string]string{helmReleaseKey: "shop", helmNamespaceKey: "shop", Key: "a/b"}, false},
		{release, map[string]string{"helm.sh/hook": "pre-install"}, true},
		{release, map[string]string{"helm.sh/hook": "pre-install", ArgoTrackingKey: "other:"}, false},
		{release, nil, false},
		{single, nil, true},
		{single, map[string]string{Key: "a/b"}, false},
		{Predecessor{Object: object.ID{Kind: "Secret", Namespace: "other", Name: "login"}}, nil, false},
		{Predecessor{}, map[string]string{"helm.sh/hook": "pre-install"}, false},
	} {
		live := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "login", "namespace": "shop"}}}
		live.SetAnnotations(test.annotations)
		if got := test.from.Has(live); got != test.want {
			t.Errorf("case %d: got %t", i, got)
		}
	}
}
