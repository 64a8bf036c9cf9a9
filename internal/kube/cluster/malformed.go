package cluster

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

var (
	undeclaredField = regexp.MustCompile(`(\.\S.*): field not declared in schema`)
	listWithNull    = regexp.MustCompile(`(\.\S.*): element \d+: associative list .*null`)
	listItem        = regexp.MustCompile(`\[[^\]]*\]`)
)

// DropUndeclared removes from obj the fields that err says its schema lacks, and returns their paths.
func DropUndeclared(obj *unstructured.Unstructured, err error) (dropped []string) {
	visitMalformed(obj, err, undeclaredField, func(parent map[string]any, name, path string) {
		delete(parent, name)
		dropped = append(dropped, path)
	})
	return dropped
}

// dropNullItems removes the nulls from the lists of obj for which err refuses them, and reports whether there were
// any. A template leaves one where it writes a dash and nothing after it. In a list without keys, such as a
// container's args, a null has a meaning, and the server takes it.
func dropNullItems(obj *unstructured.Unstructured, err error) (hasDropped bool) {
	visitMalformed(obj, err, listWithNull, func(parent map[string]any, name, _ string) {
		list, _ := parent[name].([]any)
		if slices.Contains(list, nil) {
			parent[name] = slices.DeleteFunc(list, func(item any) bool { return item == nil })
			hasDropped = true
		}
	})
	return hasDropped
}

// visitMalformed visits the fields of obj whose paths fault finds in err, in every item of the lists on the way.
func visitMalformed(
	obj *unstructured.Unstructured, err error, fault *regexp.Regexp, visit func(parent map[string]any, name, path string),
) {
	if err == nil || !IsMalformed(err) {
		return
	}
	_, causes, _ := strings.Cut(err.Error(), "): ")
	var paths []string
	for _, match := range fault.FindAllStringSubmatch(causes, -1) {
		paths = append(paths, listItem.ReplaceAllString(match[1], ""))
	}
	var walk func(value any, path string)
	walk = func(value any, path string) {
		for _, item := range object.Maps(value) {
			walk(item, path)
		}
		fields, _ := value.(map[string]any)
		for name, item := range fields {
			if slices.Contains(paths, path+"."+name) {
				visit(fields, name, path+"."+name)
			} else {
				walk(item, path+"."+name)
			}
		}
	}
	walk(obj.Object, "")
}
