package kustomize

import (
	"errors"
	"fmt"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// patchTask gives one document for each object: its JSON, which is null once it
// is deleted, or nothing if no patch has selected it.
type patchTask struct {
	Objects []object.Document
	Patches []spec.KustomizePatch
}

// patchable is an object in the library's form.
type patchable struct {
	origin   object.Origin
	kind     string
	resource *resource.Resource
	patched  bool
}

func (t patchTask) run(result *outcome) error {
	all := make([]*patchable, len(t.Objects))
	for i, document := range t.Objects {
		value, err := document.Value()
		if err != nil {
			return err
		}
		node := kyaml.NewRNode(nodeOf(value))
		all[i] = &patchable{origin: document.Origin, kind: node.GetKind(), resource: &resource.Resource{RNode: *node}}
	}
	left := slices.Clone(all)
	for i, patch := range t.Patches {
		// FailedPatch is set before the patch is applied, as the library may panic.
		result.FailedPatch = i + 1
		var err error
		if left, err = applyPatch(patchOf(patch), left); err != nil {
			return err
		}
	}
	result.FailedPatch = 0
	for _, o := range all {
		document, err := o.document()
		if err != nil {
			return fmt.Errorf("%s: %w", o.origin, err)
		}
		if err := result.add(document); err != nil {
			return err
		}
	}
	return nil
}

func (o *patchable) document() ([]byte, error) {
	switch {
	case !o.patched:
		return nil, nil
	case o.resource.IsNilOrEmpty():
		return []byte("null"), nil
	}
	return o.resource.MarshalJSON()
}

// applyPatch follows the rules of the library's PatchTransformer, and returns
// the objects that the patch has not deleted.
func applyPatch(patch types.Patch, objects []*patchable) ([]*patchable, error) {
	merges, err := parseResources([]byte(patch.Patch))
	if err != nil {
		return applyJSONPatch(patch.Patch, patch.Target, objects)
	}
	if patch.Target != nil && len(merges) > 1 {
		return nil, errors.New("a patch with a target must be one document")
	}
	for _, merge := range merges {
		if patch.Options != nil && patch.Options.AllowNameChange {
			merge.AllowNameChange()
		}
		if patch.Options != nil && patch.Options.AllowKindChange {
			merge.AllowKindChange()
		}
		if objects, err = applyMerge(merge, patch.Target, objects); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func applyJSONPatch(text string, selector *types.Selector, objects []*patchable) ([]*patchable, error) {
	var operations jsonpatch.Patch
	written, err := object.Document{Text: []byte(text)}.Value()
	if err == nil {
		operations, err = jsonpatch.DecodePatch([]byte(object.Canonical(written)))
	}
	switch {
	case err != nil:
		return nil, errors.New("it is neither a JSON patch nor a strategic merge patch with a kind and a name")
	case selector == nil:
		return nil, errors.New("a JSON patch needs a target")
	}
	return changeSelected(objects, *selector, func(target *resource.Resource) error {
		// This also makes the annotations, which patches rely on being there.
		target.StorePreviousId()
		document, err := target.MarshalJSON()
		if err != nil {
			return err
		}
		if document, err = operations.Apply(document); err != nil {
			return err
		}
		patched, err := object.Document{Text: document}.Value()
		target.SetYNode(nodeOf(patched))
		return err
	})
}

func applyMerge(merge *resource.Resource, selector *types.Selector, objects []*patchable) ([]*patchable, error) {
	apply := func(target *resource.Resource) error {
		own := merge.DeepCopy()
		own.SetGvk(target.GetGvk())
		own.SetKind(merge.GetKind())
		if err := target.ApplySmPatch(own); err != nil {
			return err
		}
		if target.IsNilOrEmpty() || target.GetName() != "" {
			return nil
		}
		// The library gives an empty name to an object that has a generateName.
		return target.PipeE(kyaml.Lookup(kyaml.MetadataField), kyaml.Clear(kyaml.NameField))
	}
	if selector != nil {
		return changeSelected(objects, *selector, apply)
	}
	id := merge.OrgId()
	var named []*patchable
	for _, o := range objects {
		if slices.ContainsFunc(append(o.resource.PrevIds(), o.resource.CurId()), id.Equals) {
			named = append(named, o)
		}
	}
	if len(named) == 0 {
		return nil, fmt.Errorf("the chart has no %s %s of that apiVersion and namespace", id.Kind, id.Name)
	}
	return change(objects, named, apply)
}

func changeSelected(
	objects []*patchable, selector types.Selector, apply func(*resource.Resource) error,
) ([]*patchable, error) {
	var selected []*patchable
	for _, o := range objects {
		// One at a time, as the library's collection takes no object twice.
		single := resmap.New()
		if err := single.Append(o.resource); err != nil {
			return nil, err
		}
		matches, err := single.Select(selector)
		if err != nil {
			return nil, fmt.Errorf("its target is invalid: %w", err)
		}
		if len(matches) > 0 {
			selected = append(selected, o)
		}
	}
	return change(objects, selected, apply)
}

func change(objects, selected []*patchable, apply func(*resource.Resource) error) ([]*patchable, error) {
	for _, o := range selected {
		o.patched = true
		if err := apply(o.resource); err != nil {
			return nil, fmt.Errorf("on the %s of %s: %w", o.kind, o.origin, err)
		}
	}
	return slices.DeleteFunc(objects, func(o *patchable) bool { return o.resource.IsNilOrEmpty() }), nil
}
