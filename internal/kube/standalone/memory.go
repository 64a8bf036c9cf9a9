package standalone

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Memory is the private state of a resource that is one Secret.
type Memory struct {
	Mask object.Mask `json:"mask"`
	// Shown is what was applied, as the plan showed it.
	Shown   map[string]any `json:"shown"`
	InState bool           `json:"inState,omitempty"`
	// Masked is what was applied with digests for its data, which Baseline is about.
	Masked    map[string]any  `json:"masked"`
	Baseline  *drift.Baseline `json:"baseline"`
	Companion Companion       `json:"companion,omitzero"`
	Logins    Logins          `json:"logins,omitempty"`
	// Home is the cluster that holds the Secret.
	Home record.Home `json:"home,omitzero"`
}

func (m Memory) masked(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	m.Mask.Apply("", obj)
	return obj
}

func (m Memory) applied() applied { return applied{manifest: m.Masked, baseline: m.Baseline} }

func (m Memory) changes(live *unstructured.Unstructured) []drift.Change {
	return m.applied().changes(m.masked(live))
}

// Observe returns the rendered map as live has it, and the drift.
func Observe(s Secret, memory Memory, live *unstructured.Unstructured) (map[string]string, []string) {
	if memory.Baseline == nil {
		return s.asFound(live).Rendered(), []string{s.ID().String() + " has not been applied from this state"}
	}
	var sentences []string
	if !owner.IsMarked(live, s.Owner) {
		sentences = append(sentences, s.ID().String()+" has lost its owner mark")
	}
	changes := memory.changes(live)
	rendered := map[string]string{s.ID().Key(s.Path): printWith(changes, memory.Shown)}
	return rendered, append(sentences, describe(s.ID(), changes)...)
}

// Resume returns the memory of an imported Secret that the resource has applied and
// nobody else has written since. The memory of any other Secret is empty,
// so that the plan has an update.
func Resume(s Secret, live *unstructured.Unstructured) Memory {
	isOthers := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != owner.FieldManager }
	if !owner.IsMarked(live, s.Owner) || slices.ContainsFunc(live.GetManagedFields(), isOthers) {
		return Memory{}
	}
	found := s.asFound(live)
	for key := range found.Private {
		found.Private[key] = spec.SecretValue(live, key)
	}
	return Memory{Mask: object.NewMask(nil)}.after(found, found.Object(), live)
}

// after returns the memory of an apply of manifest.
func (m Memory) after(s Secret, manifest, answer *unstructured.Unstructured) Memory {
	m.InState = s.InState
	m.Shown = s.Shown()
	m.Masked = m.masked(manifest).Object
	m.Baseline = drift.Accept(m.Masked, m.masked(answer))
	return m
}

// asFound returns an imported Secret, so that the plan shows what its first apply changes.
func (s Secret) asFound(live *unstructured.Unstructured) Secret {
	found := s
	found.Labels = withoutMarks(live.GetLabels())
	found.Annotations = withoutMarks(live.GetAnnotations())
	found.Public = map[string]string{}
	found.Private = map[string]string{}
	for key := range object.Map(live.Object, "data") {
		if _, isPublic := s.Public[key]; isPublic {
			found.Public[key] = spec.SecretValue(live, key)
		} else {
			found.Private[key] = ""
		}
	}
	return found
}

// withoutMarks removes, in place, the owner's mark and kubectl's copy of the Secret.
func withoutMarks(values map[string]string) map[string]string {
	delete(values, owner.Key)
	delete(values, corev1.LastAppliedConfigAnnotation)
	return values
}
