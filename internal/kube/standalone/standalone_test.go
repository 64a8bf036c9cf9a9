package standalone

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func login(url, password, version string) Secret {
	return Secret{
		Owner: "source/charts", Path: "charts", Namespace: "argocd", Name: "charts", Version: version,
		Public: map[string]string{"url": url}, Private: map[string]string{"password": password},
	}
}

// stored returns a Secret as the server has it after an apply.
func stored(s Secret) *unstructured.Unstructured {
	live := s.Object()
	live.SetUID("1")
	owner.Mark(live, s.Owner)
	live.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: owner.FieldManager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: "v1",
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:data": {"f:url": {}, "f:password": {}}}`),
	}})
	return live
}

func TestDriftAndWhichPasswordIsSent(t *testing.T) {
	first := login("a", "hunter1", "1")
	inState := login("a", "hunter2", "1")
	inState.InState = true
	edit := func(key string) func(*unstructured.Unstructured) {
		return func(live *unstructured.Unstructured) { field.Names("data", key).Set(live.Object, "aHVudGVyMw==") }
	}
	for name, c := range map[string]struct {
		edit        func(live *unstructured.Unstructured)
		next        Secret
		drift, sent string
	}{
		"the same version": {nil, login("a", "hunter2", "1"), "", "hunter1"},
		"a new version":    {nil, login("a", "hunter2", "2"), "", "hunter2"},
		"a new server":     {nil, login("b", "hunter2", "1"), "", "hunter2"},
		"a value in state": {nil, inState, "", "hunter2"},
		"an edited password": {edit("password"), login("a", "hunter2", "1"),
			"Secret argocd/charts: .data.password was changed", "hunter2"},
		"an edited URL": {edit("url"), login("a", "hunter2", "1"), "Secret argocd/charts: .data.url was changed", "hunter1"},
		"a stripped mark": {func(live *unstructured.Unstructured) { live.SetLabels(nil) }, login("a", "hunter2", "1"),
			"Secret argocd/charts has lost its owner mark", "hunter1"},
	} {
		t.Run(name, func(t *testing.T) {
			live := stored(first)
			memory := Memory{Mask: object.NewMask(nil)}.after(first, first.Object(), live)
			if c.edit != nil {
				c.edit(live)
			}
			rendered, sentences := Observe(first, memory, live)
			if got := strings.Join(sentences, "; "); got != c.drift {
				t.Errorf("the drift is %q, want %q", got, c.drift)
			}
			// The second text is how every password here starts in base64.
			if shown := object.Canonical(rendered); strings.Contains(shown, "hunter") || strings.Contains(shown, "aHVudGVy") {
				t.Errorf("a password shows in %s", shown)
			}
			manifest := c.next.Object()
			keepPrivateValues(c.next, memory, manifest, live, memory.changes(live))
			if got := spec.SecretValue(manifest, "password"); got != c.sent {
				t.Errorf("%s is sent, want %s", got, c.sent)
			}
		})
	}
}

func TestOnlyTheMarkTellsTheOwner(t *testing.T) {
	s := login("a", "b", "1")
	unmarked := stored(s)
	unmarked.SetAnnotations(nil)
	for name, c := range map[string]struct {
		owner string
		live  *unstructured.Unstructured
		want  bool
	}{
		"its own mark":   {s.Owner, stored(s), true},
		"another's mark": {"source/other", stored(s), false},
		"no mark":        {s.Owner, unmarked, false},
	} {
		if got := isOwnedBy(c.owner, c.live); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
