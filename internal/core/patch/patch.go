// Package patch decides what becomes of the fields that a gitops_patch sets in another's object: whether it may
// have them, what they were before, and what is left once it lets go of them.
package patch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const managerPrefix = owner.FieldManager + "-patch-"

// NewManager returns a field manager that no other patch has. By it, patches of different states tell each other apart.
func NewManager() string { return managerPrefix + strings.ToLower(rand.Text()[:8]) }

// Validate refuses a manifest that a server-side apply would not carry out as its author means it.
func Validate(manifest *unstructured.Unstructured) error {
	if _, hasStatus := manifest.Object["status"]; hasStatus {
		return hint.With(errors.New("it has a status, which only the object's controller writes"), "Leave that out.")
	}
	stated := statedFields(manifest)
	if len(stated) == 0 {
		return hint.With(errors.New("it only names an object"), "Add the fields to set.")
	}
	for _, path := range stated {
		if value, _ := path.Get(manifest.Object); value == nil {
			return hint.With(fmt.Errorf("%s is null", path), "A patch sets fields, and removes none. Give it a value.")
		}
	}
	return nil
}

// statedFields returns what a manifest sets, as far as that can be told without a schema.
func statedFields(manifest *unstructured.Unstructured) []field.Path {
	content := manifest.DeepCopy().Object
	for _, path := range field.Identity {
		path.Remove(content)
	}
	if len(object.Map(content, "metadata")) == 0 {
		delete(content, "metadata")
	}
	stated := field.Set{}
	for _, name := range slices.Sorted(maps.Keys(content)) {
		stated.AddAll(field.Names(name), content[name])
	}
	return stated.Leaves()
}

// Overlap returns a field that two manifests of one object certainly both set, or nil. Only the server knows
// whether it merges two lists whose items have no names.
func Overlap(a, b *unstructured.Unstructured) field.Path {
	for _, path := range statedFields(a) {
		switch value, _ := path.Get(b.Object); value.(type) {
		case nil, []any, map[string]any:
		default:
			if !path.IsKey() {
				return path
			}
		}
	}
	return nil
}

// CheckFree refuses fields that another patch or an application has. The two would undo each other at every apply.
func CheckFree(manager string, fields field.Set, live *unstructured.Unstructured) error {
	for position, entry := range live.GetManagedFields() {
		isOtherPatch := strings.HasPrefix(entry.Manager, managerPrefix) && entry.Manager != manager
		isApplication := owner.IsProviderApply(entry)
		if !isOtherPatch && !isApplication {
			continue
		}
		theirs := field.SetOf(entry)
		for _, path := range fields.Leaves() {
			if held, isHeld := theirs.At(path); !isHeld || !held.IsLeaf() || path.IsKey() {
				continue
			}
			if isApplication {
				return hint.With(fmt.Errorf("%s is set by the application %s", path, owner.Of(live)),
					"Nothing was changed. Change the field in that application's source.")
			}
			return hint.With(fmt.Errorf("%s is %w", path, ErrOtherPatch),
				"Nothing was changed. Set the field in one patch only. If the other's state is lost, free its fields:\n"+
					"  %s", freeingCommand(live, position, entry.Manager))
		}
	}
	return nil
}

// ErrOtherPatch is the end of a sentence about a field.
var ErrOtherPatch = errors.New("set by another gitops_patch")

func freeingCommand(live *unstructured.Unstructured, position int, manager string) string {
	target := strings.ToLower(object.KindOf(live).String()) + " " + live.GetName()
	if live.GetNamespace() != "" {
		target += " -n " + live.GetNamespace()
	}
	entry := fmt.Sprintf("/metadata/managedFields/%d", position)
	return fmt.Sprintf(`kubectl patch %s --type=json -p '[{"op":"test","path":"%s/manager","value":%q},`+
		`{"op":"replace","path":"%[2]s/manager","value":"a-lost-patch"}]'`, target, entry, manager)
}
