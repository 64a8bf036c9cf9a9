package drift

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// Spared are the fields that a write leaves as the cluster has them, although its manifest says otherwise.
// The zero value spares none.
type Spared struct {
	// drifted fields still count as drift after the write. patched fields were set by a hook, and do not.
	drifted, patched []field.Path
	// sent are the fields of the last apply.
	sent field.Set
}

// Spare chooses the fields that an update from the manifest last to next leaves in live: those of drifted, and those
// that are as a hook has patched them. A field is not spared if its source changes. b and live may be nil.
func (b *Baseline) Spare(last, next map[string]any, live *unstructured.Unstructured, drifted []Change) Spared {
	if b == nil || live == nil {
		return Spared{}
	}
	hasNewSource := func(change Change) bool { return !change.Path.IsSameIn(last, next) }
	// An edit such as another port number removes one item and adds one. Half of it would not be a valid object.
	isOverwritten := slices.ContainsFunc(drifted, func(change Change) bool {
		return change.Verb != Changed && hasNewSource(change)
	})
	spared := Spared{sent: b.Fields}
	for _, change := range drifted {
		if !hasNewSource(change) && (change.Verb == Changed || !isOverwritten) {
			spared.drifted = append(spared.drifted, change.Path)
		}
	}
	for _, path := range b.Patched {
		sent, _ := path.Get(last)
		isAsPatched := isVacant(path.Last(), sent) || path.IsSameIn(b.accepted(last), live.Object)
		if isAsPatched && path.IsSameIn(last, next) {
			spared.patched = append(spared.patched, path)
		}
	}
	return spared
}

// Manifest returns what to write in place of manifest: the same, with the spared fields of live.
func (s Spared) Manifest(manifest map[string]any, live *unstructured.Unstructured) map[string]any {
	if len(s.drifted)+len(s.patched) == 0 {
		return manifest
	}
	return withFields(manifest, live.Object, slices.Concat(s.drifted, s.patched))
}

// Accept is the package's Accept for a write that has spared these fields.
func (s Spared) Accept(manifest map[string]any, answer *unstructured.Unstructured) *Baseline {
	if len(s.drifted) > 0 {
		answer = &unstructured.Unstructured{Object: withFields(answer.Object, manifest, s.drifted)}
	}
	baseline := Accept(manifest, answer)
	baseline.Patched = s.patched
	// A removed field that stays removed was not sent, so the server does not count it as ours.
	for _, path := range slices.Concat(s.drifted, s.patched) {
		below, wasSent := s.sent.At(path)
		if _, isOurs := baseline.Fields.At(path); isOurs || !wasSent {
			continue
		}
		baseline.Fields.Add(path)
		for _, leaf := range below.Leaves() {
			baseline.Fields.Add(slices.Concat(path, leaf))
		}
		baseline.Fields = within(baseline.Fields, manifest)
		baseline.accept(manifest, answer)
	}
	return baseline
}

// WithPatches returns a baseline against which patches, which a hook has made to live, are no drift.
func (b *Baseline) WithPatches(manifest map[string]any, live *unstructured.Unstructured, patches []Change) *Baseline {
	next := &Baseline{Fields: b.Fields, Tolerated: slices.Clone(b.Tolerated), Patched: slices.Clone(b.Patched)}
	var overwritten []field.Path
	for _, patch := range patches {
		if patch.Verb == Added {
			next.Tolerated = append(next.Tolerated, patch.Path)
		}
		if _, isSent := patch.Path.Get(manifest); !isSent {
			continue
		}
		overwritten = append(overwritten, patch.Path)
		if !slices.ContainsFunc(next.Patched, patch.Path.HasPrefix) {
			next.Patched = append(next.Patched, patch.Path)
		}
	}
	next.accept(manifest, &unstructured.Unstructured{Object: withFields(b.accepted(manifest), live.Object, overwritten)})
	return next
}

// withFields returns a copy of obj in which some fields are as source has them, or are absent as they are there.
func withFields(obj, source map[string]any, paths []field.Path) map[string]any {
	obj = runtime.DeepCopyJSON(obj)
	for _, path := range paths {
		if path.Copy(obj, source) {
			continue
		}
		// An empty parent may have a meaning, as the handler of a probe has.
		for parent := path.Parent(); len(parent) > 0; parent = parent.Parent() {
			value, _ := parent.Get(obj)
			if _, isInSource := parent.Get(source); !isInSource && field.IsEmpty(value) {
				parent.Remove(obj)
			}
		}
	}
	return obj
}
