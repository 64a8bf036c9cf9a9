// Package standalone manages one Secret that is a resource of its own, such as a
// cluster's or a Helm source's. It has no record: Terraform's state is enough.
//
// Its private values are sent when their version changes or they have drifted, and
// state holds nothing of them but digests under a key.
package standalone

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Secret is what a resource's configuration says of its Secret.
type Secret struct {
	// Owner is the mark on it, and Path starts its key in the rendered map.
	Owner, Path string

	Namespace, Name     string
	Labels, Annotations map[string]string
	// Public values are shown, and Private ones never.
	Public, Private map[string]string
	// Version stands for the private values in what is shown.
	Version string
	// InState reports that they are not write-only, so that Terraform itself shows their change.
	InState bool
	// Companion is an object that refers to the Secret, such as a HelmRepository, or nil.
	Companion map[string]any
}

// ID returns the identity of the Secret.
func (s Secret) ID() object.ID {
	return object.ID{Kind: object.Secret.Kind, Namespace: s.Namespace, Name: s.Name}
}

// Object returns the Secret as it is sent.
func (s Secret) Object() *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion("v1")
	obj.SetKind(object.Secret.Kind)
	obj.SetNamespace(s.Namespace)
	obj.SetName(s.Name)
	if len(s.Labels) > 0 {
		obj.SetLabels(s.Labels)
	}
	if len(s.Annotations) > 0 {
		obj.SetAnnotations(s.Annotations)
	}
	data := map[string]any{}
	for _, values := range []map[string]string{s.Public, s.Private} {
		for key, value := range values {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
	}
	obj.Object["data"] = data
	return obj
}

// Shown returns the Secret for the plan: public values in clear, and private ones as a mask.
func (s Secret) Shown() map[string]any {
	shown := s.Object().Object
	data := object.Map(shown, "data")
	for key, value := range s.Public {
		data[key] = value
	}
	for key := range s.Private {
		data[key] = object.Sensitive
		if s.Version != "" {
			data[key] = "(sensitive, version " + s.Version + ")"
		}
	}
	return shown
}

// Rendered returns the resource's rendered map.
func (s Secret) Rendered() map[string]string {
	rendered := map[string]string{s.ID().Key(s.Path): object.Printable(s.Shown())}
	if s.Companion != nil {
		rendered[object.IDOf("", &unstructured.Unstructured{Object: s.Companion}).Key(s.Path)] = object.Printable(s.Companion)
	}
	return rendered
}

// Memory is the private state of such a resource.
type Memory struct {
	Mask object.Mask `json:"mask"`
	// Shown is what was applied, as the plan showed it.
	Shown   map[string]any `json:"shown"`
	InState bool           `json:"inState,omitempty"`
	// Masked is what was applied with digests for its data, which Baseline is about.
	Masked    map[string]any  `json:"masked"`
	Baseline  *drift.Baseline `json:"baseline"`
	Companion Companion       `json:"companion,omitzero"`
}

func (m Memory) masked(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	m.Mask.Apply("", obj)
	return obj
}

// Observe returns the rendered map as live has it, and the drift.
func Observe(s Secret, memory Memory, live *unstructured.Unstructured) (rendered map[string]string, sentences []string, err error) {
	if memory.Baseline == nil {
		return s.asFound(live).Rendered(), []string{s.ID().String() + " has not been applied from this state"}, nil
	}
	changes, err := memory.Baseline.Compare(memory.Masked, memory.masked(live), nil)
	if !owner.IsMarked(live, s.Owner) {
		sentences = append(sentences, s.ID().String()+" has lost its owner mark")
	}
	for _, change := range changes {
		sentences = append(sentences, fmt.Sprintf("%s: %s", s.ID(), change))
	}
	shown := (&unstructured.Unstructured{Object: memory.Shown}).DeepCopy().Object
	drift.Overlay(shown, changes)
	return map[string]string{s.ID().Key(s.Path): object.Printable(shown)}, sentences, err
}

// Resume returns the memory of an imported Secret that the resource has applied and
// nobody else has written since. Of any other it is empty, so that the plan has an update.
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
	m.InState, m.Shown, m.Masked = s.InState, s.Shown(), m.masked(manifest).Object
	m.Baseline = drift.Accept(m.Masked, m.masked(answer))
	return m
}

// asFound returns an imported Secret, so that the plan shows what its first apply changes.
func (s Secret) asFound(live *unstructured.Unstructured) Secret {
	found := s
	found.Labels, found.Annotations, found.Public, found.Private = live.GetLabels(), live.GetAnnotations(), map[string]string{}, map[string]string{}
	for _, values := range []map[string]string{found.Labels, found.Annotations} {
		maps.DeleteFunc(values, func(key, _ string) bool { return key == owner.Key || key == corev1.LastAppliedConfigAnnotation })
	}
	for key := range object.Map(live.Object, "data") {
		if _, isPublic := s.Public[key]; isPublic {
			found.Public[key] = spec.SecretValue(live, key)
		} else {
			found.Private[key] = ""
		}
	}
	return found
}

// Apply writes the Secret, and returns the next memory. Unless the resource has it
// already, a Secret that exists is refused.
func Apply(ctx context.Context, client *cluster.Client, s Secret, memory Memory, has bool) (Memory, error) {
	live, err := client.Get(ctx, cluster.Secrets, s.Namespace, s.Name)
	if err != nil {
		return memory, err
	}
	if live != nil && !has {
		return memory, hint.With(fmt.Errorf("%s exists and %s", s.ID(), owner.Describe(live)), "Choose another name, or import it.")
	}
	if memory.Mask.Key == nil {
		memory.Mask = object.NewMask(nil)
	}
	manifest := s.Object()
	if live == nil {
		err = client.EnsureControlNamespace(ctx, s.Namespace)
	} else if memory.Baseline != nil {
		err = continueFrom(ctx, client, s, memory, manifest, live)
	}
	if err != nil {
		return memory, err
	}
	request := manifest.DeepCopy()
	owner.Mark(request, s.Owner)
	answer, err := client.Apply(ctx, cluster.Secrets, request)
	if err != nil {
		return memory, hint.With(fmt.Errorf("applying %s: %s", s.ID(), object.Redact(err.Error(), manifest)), "%s", hint.Of(err))
	}
	return memory.after(s, manifest, answer), nil
}

// continueFrom keeps in manifest the private values that the plan shows no change of,
// and takes over the fields that the apply has to remove.
func continueFrom(ctx context.Context, client *cluster.Client, s Secret, memory Memory, manifest, live *unstructured.Unstructured) error {
	changes, err := memory.Baseline.Compare(memory.Masked, memory.masked(live), nil)
	if err != nil {
		return err
	}
	// A login goes with its server, so any change of the data sends all of it.
	sameData := object.Canonical(memory.Shown["data"]) == object.Canonical(s.Shown()["data"]) && !s.InState && !memory.InState
	for key := range s.Private {
		path := field.Names("data", key)
		value, isLive := path.Get(live.Object)
		if isLive && sameData && !slices.ContainsFunc(changes, func(change drift.Change) bool { return slices.Equal(change.Path, path) }) {
			path.Set(manifest.Object, value)
		}
	}
	if managedFields := drift.Reclaim(manifest, live, memory.Baseline.Fields, memory.Masked, changes); managedFields != nil {
		_, err = client.PatchMetadata(ctx, cluster.Secrets, live, cluster.MetadataPatch{ResourceVersion: live.GetResourceVersion(), ManagedFields: managedFields})
	}
	return err
}

// Delete removes the Secret, if it is still the resource's.
func Delete(ctx context.Context, client *cluster.Client, s Secret) error {
	live, err := client.Get(ctx, cluster.Secrets, s.Namespace, s.Name)
	if live == nil || owner.Of(live) != s.Owner {
		return err
	}
	return client.Delete(ctx, cluster.Secrets, live, metav1.DeletePropagationBackground)
}
