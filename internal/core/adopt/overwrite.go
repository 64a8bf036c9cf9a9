package adopt

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Comparison sets an object that is to be adopted against what the resource wants of it.
type Comparison struct {
	Live *unstructured.Unstructured
	// Wanted has the real values in Manifest, and the placeholders in Shown.
	Wanted record.Forms
	// IsAnswer reports that Wanted is the server's answer to a dry run, so that a field which it lacks is removed.
	// A field that a mere manifest lacks stays, or is a default.
	IsAnswer bool
	// MayHide reports that Wanted has placeholders and no real values, so that any live value may be a hidden one.
	MayHide bool
	// Secrets are masked wherever the live object has them.
	Secrets credential.Known
}

// Overwrites returns the fields that the adoption changes, masked as a plan is.
func (c Comparison) Overwrites() []Overwrite {
	live, wanted := withoutBookkeeping(c.Live.Object), withoutBookkeeping(c.Wanted.Manifest)
	held := field.Held(c.Live.GetManagedFields())
	shownLive, shownWanted := concealed(live), concealed(withoutBookkeeping(c.Wanted.AsShown()))

	var overwrites []Overwrite
	for _, path := range differences(nil, held, live, wanted, c.IsAnswer) {
		path = withoutHiddenKeys(path, wanted, shownWanted)
		overwrite := Overwrite{Field: c.mask(path.String())}
		real, _ := path.Get(wanted)
		overwrite.New, _ = path.Get(shownWanted)
		// What stands in the place of a hidden value is likely an earlier value of the same secret.
		isHidden := c.MayHide || !reflect.DeepEqual(real, overwrite.New)
		if _, exists := path.Get(live); exists && isHidden {
			overwrite.Old = object.Sensitive
		} else if exists {
			old, _ := path.Get(shownLive)
			overwrite.Old = object.ReplaceTexts(old, c.mask)
		}
		overwrites = append(overwrites, overwrite)
	}
	return slices.CompactFunc(overwrites, func(a, b Overwrite) bool { return reflect.DeepEqual(a, b) })
}

func (c Comparison) mask(text string) string {
	return c.Secrets.Replace(text, func(string) string { return object.Sensitive })
}

// withoutBookkeeping returns a copy of an object without the server's fields and the owner mark, and with its schemas
// folded.
func withoutBookkeeping(fields map[string]any) map[string]any {
	obj := object.WithoutServerState(&unstructured.Unstructured{Object: fields})
	object.FoldSchemas(obj)
	for _, holder := range []string{"labels", "annotations"} {
		field.Names("metadata", holder, owner.Key).Remove(obj.Object)
		field.Names("metadata", holder, owner.DisclaimerKey).Remove(obj.Object)
	}
	return obj.Object
}

func concealed(fields map[string]any) map[string]any {
	obj := (&unstructured.Unstructured{Object: fields}).DeepCopy()
	object.Mask{}.Conceal("", obj)
	return obj.Object
}

// withoutHiddenKeys cuts a path before the first step that only the real object has: a hidden value may be a key.
func withoutHiddenKeys(path field.Path, real, shown map[string]any) field.Path {
	for end := 1; end < len(path); end++ {
		_, isReal := path[:end+1].Get(real)
		_, isShown := path[:end+1].Get(shown)
		if isReal && !isShown {
			return path[:end]
		}
	}
	return path
}

// differences returns the places below path where wanted is not live. held are the managed fields there, which tell
// how the items of a list are keyed. isWhole reports that whatever wanted lacks is removed.
func differences(path field.Path, held field.Set, live, wanted any, isWhole bool) (paths []field.Path) {
	steps, hasParts := partsOf(held, live, wanted)
	if !hasParts {
		if isSameValue(path, live, wanted, isWhole) {
			return nil
		}
		return []field.Path{path}
	}
	for _, step := range steps {
		liveValue, _ := step.In(live)
		wantedValue, _ := step.In(wanted)
		if wantedValue != nil || isWhole {
			replacesAll := isWhole || held.IsWholeSelector(field.Path{step})
			paths = append(paths, differences(path.Child(step), held[step], liveValue, wantedValue, replacesAll)...)
		}
	}
	return paths
}

// partsOf returns the steps into two maps or two lists. It reports false for values that are compared as a whole.
func partsOf(held field.Set, live, wanted any) (steps []field.Step, hasParts bool) {
	liveFields, isLiveMap := live.(map[string]any)
	wantedFields, isWantedMap := wanted.(map[string]any)
	if isLiveMap && isWantedMap {
		names := slices.AppendSeq(slices.Collect(maps.Keys(liveFields)), maps.Keys(wantedFields))
		slices.Sort(names)
		return field.Names(slices.Compact(names)...), true
	}
	liveItems, isLiveList := live.([]any)
	wantedItems, isWantedList := wanted.([]any)
	if !isLiveList || !isWantedList {
		return nil, false
	}
	steps = held.Steps()
	isKeyed := len(steps) > 0
	if !isKeyed && len(liveItems) != len(wantedItems) {
		return nil, false
	}
	isPaired := map[int]bool{}
	for _, step := range steps {
		isPaired[step.Position(wantedItems)] = true
	}
	for i, item := range wantedItems {
		switch {
		case !isKeyed:
			steps = append(steps, field.Index(i))
		case !isPaired[i]:
			steps = append(steps, stepToNew(item, steps[0]))
		}
	}
	return steps, true
}

// stepToNew returns the step to an item of a keyed list or a set, in the manner of the step to another of its items.
func stepToNew(item any, other field.Step) field.Step {
	fields, isMap := item.(map[string]any)
	if !isMap {
		return field.Step("v:" + object.Canonical(item))
	}
	keys := map[string]any{}
	for name := range other.Keys() {
		if fields[name] != nil {
			keys[name] = fields[name]
		}
	}
	return field.Keyed(keys)
}

// isSameValue allows for what the server makes of a manifest: it drops empty values, and writes 0.5 CPUs as 500m.
func isSameValue(path field.Path, live, wanted any, isWhole bool) bool {
	switch {
	case live == nil && !isWhole:
		return object.WithoutZeros(wanted) == nil
	case live == nil || wanted == nil:
		return field.IsEmpty(live) && field.IsEmpty(wanted)
	}
	// In these a text is only text, also if it looks like a quantity.
	isText := slices.ContainsFunc(field.Names("data", "labels", "annotations", "env", "args"), func(step field.Step) bool {
		return slices.Contains(path, step)
	})
	_, isLiveText := live.(string)
	isSameQuantity := !isText && isLiveText && field.IsQuantityOf(live, wanted)
	return isSameQuantity || reflect.DeepEqual(live, wanted)
}
