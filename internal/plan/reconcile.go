package plan

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// A predecessor's entries and a plan's have different masks for one hidden value. The functions here choose the
// plan's text so that Terraform prints such a value only if it changes.

// sides are an object's entry in a rendered map, and the manifest that the entry stands for.
type sides struct {
	text string
	real map[string]any
}

// reconciled returns after's text, in which a hidden value differs from before's text only if it really changes.
func reconciled(before, after sides, rules ignore.Rules) string {
	var was, now map[string]any
	if kubejson.Unmarshal([]byte(before.text), &was) != nil || kubejson.Unmarshal([]byte(after.text), &now) != nil {
		return after.text
	}
	real := runtime.DeepCopyJSON(after.real)
	if len(rules) > 0 {
		// The plan has reported a rule that fails.
		_ = rules.Preserve(now, was, nil)
		_ = rules.Preserve(real, before.real, nil)
	}
	if object.KindOf(&unstructured.Unstructured{Object: now}) == object.CRD {
		return object.Printable(now)
	}
	return object.Printable(reconcile(view{was, before.real}, view{now, real}))
}

// view is one part of an object, as it is shown and as it is.
type view struct{ shown, real any }

func (v view) field(name string) view {
	shown, _ := v.shown.(map[string]any)
	real, _ := v.real.(map[string]any)
	return view{shown[name], real[name]}
}

func (v view) items() []view {
	shown, _ := v.shown.([]any)
	real, _ := v.real.([]any)
	items := make([]view, len(shown))
	for i := range shown {
		items[i].shown = shown[i]
		if len(real) == len(shown) {
			items[i].real = real[i]
		}
	}
	return items
}

// reconcile goes by real values only where one is hidden. Any other may drift between the plan and its apply.
func reconcile(before, after view) any {
	switch shown := after.shown.(type) {
	case map[string]any:
		for name := range shown {
			shown[name] = reconcile(before.field(name), after.field(name))
		}
		return shown
	case []any:
		former := before.items()
		for i, item := range after.items() {
			shown[i] = reconcile(counterpart(former, item, i), item)
		}
		return shown
	}
	text, _ := before.shown.(string)
	isMasked := strings.Contains(text, object.Sensitive) || object.IsMasked(text)
	isHidden := isMasked || !reflect.DeepEqual(after.shown, after.real)
	switch {
	case !isHidden || before.shown == nil:
		return after.shown
	case reflect.DeepEqual(before.real, after.real):
		return before.shown
	case before.shown == after.shown:
		// There is no key yet under which a tag could follow the value.
		if isMasked {
			return strings.ReplaceAll(text, object.Sensitive, object.NewValue)
		}
		return object.NewValue
	}
	return after.shown
}

// counterpart returns the item at a position or, if that has another name than other, the first with other's name.
func counterpart(items []view, other view, position int) view {
	name, _ := other.field("name").real.(string)
	isNamesake := func(item view) bool { return name == "" || item.field("name").real == name }
	if position < len(items) && isNamesake(items[position]) {
		return items[position]
	}
	if i := slices.IndexFunc(items, isNamesake); name != "" && i >= 0 {
		return items[i]
	}
	return view{}
}
