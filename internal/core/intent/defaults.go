package intent

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Defaults returns the live fields of the spec that neither manifest states, if the update may have put one out of
// date. Examples are a NetworkPolicy's policyTypes, and the serviceAccount that mirrors serviceAccountName.
func (u Update) Defaults() []field.Path {
	spec := field.Names("spec")
	if !u.hasServerLogic() || reflect.DeepEqual(decisive(valueAt(u.Previous, spec)), decisive(valueAt(u.Request, spec))) {
		return nil
	}
	return u.unstated(spec)
}

// Converted returns the fields of the answer's spec that may have come from a manifest of another API version, as an
// autoscaler's metrics do from targetCPUUtilizationPercentage. The server leaves those without a manager.
func (u Update) Converted(answer *unstructured.Unstructured) []field.Path {
	if !u.changesVersion || !u.hasServerLogic() {
		return nil
	}
	next := NewUpdate(nil, u.Request, answer)
	return slices.DeleteFunc(next.unstated(field.Names("spec")), func(path field.Path) bool {
		_, isOthers := next.holders.Others.At(path)
		return isOthers
	})
}

// Stashed returns the annotations in which the answer has kept what a manifest of a richer API version stated.
// An older version carries the fields that it lacks that way, as autoscaling/v1 does metrics and behavior.
func (u Update) Stashed(answer *unstructured.Unstructured) (paths []field.Path) {
	if !u.changesVersion || !u.hasServerLogic() {
		return nil
	}
	prefix := object.KindOf(answer).Group + ".alpha.kubernetes.io/"
	for _, name := range slices.Sorted(maps.Keys(object.Map(u.applied, "spec"))) {
		path := field.Names("metadata", "annotations", prefix+name)
		if valueAt(answer, path) != nil && valueAt(u.Request, path) == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func (u Update) unstated(parent field.Path) []field.Path {
	var paths []field.Path
	held, _ := u.holders.Ours.At(parent)
	for _, step := range stepsInto(held, valueAt(u.Live, parent)) {
		path := parent.Child(step)
		_, isDeclared := u.holders.Declared.At(path)
		switch {
		case valueAt(u.Request, path) != nil:
			paths = append(paths, u.unstated(path)...)
		case step.IsItem(), isDeclared:
		case field.IsEmpty(valueAt(u.Previous, path)):
			paths = append(paths, path)
		}
	}
	return paths
}

// everyday holds the fields that most updates change, and from which no default follows. It only saves dry runs:
// a field that is missing here is checked.
var everyday = []string{"metadata", "replicas", "env", "envFrom", "command", "args", "resources"}

// decisive returns the part of value from which defaults may follow.
func decisive(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = decisive(item)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, item := range value {
			if image, isText := item.(string); isText && name == "image" {
				fields[name] = isLatest(image)
			} else if !slices.Contains(everyday, name) {
				fields[name] = decisive(item)
			}
		}
		return fields
	}
	return value
}

// isLatest reports an image whose pull policy defaults to Always.
func isLatest(image string) bool {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	return tag == "latest" || !hasTag && !hasDigest
}

// Stale returns those of paths whose live values follow from the previous manifest, and not from the request.
// before and after are what the server makes of each when it starts from nothing. A value that someone has chosen,
// or that admission has set at the create, is in neither, and stays.
func (u Update) Stale(paths []field.Path, before, after *unstructured.Unstructured) []field.Path {
	isChosen := func(path field.Path) bool { return !path.IsSameIn(u.Live.Object, before.Object) }
	return slices.DeleteFunc(Differing(paths, u.Live, after), isChosen)
}

// Obstacles returns the live fields for which the server has refused the request, if the request states none of
// them. areExcluded reports that the request rules them all out, as the strategy Recreate does a rollingUpdate.
func (u Update) Obstacles(causes []metav1.StatusCause) (paths []field.Path, areExcluded bool) {
	areExcluded = len(causes) > 0
	for _, cause := range causes {
		// The position of an item is one in the merged list, which only the server has seen.
		names, _, isInList := strings.Cut(cause.Field, "[")
		path := field.Names(strings.Split(names, ".")...)
		if valueAt(u.Request, path) != nil || valueAt(u.Live, path) == nil {
			return nil, false
		}
		if cause.Type != metav1.CauseTypeForbidden || isInList {
			areExcluded = false
		}
		paths = append(paths, path)
	}
	return paths, areExcluded
}
