package plan

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// ItemOf returns the record's item for an object.
func ItemOf(obj *tree.Object) record.Item {
	item := record.Item{ID: obj.ID, APIVersion: obj.GetAPIVersion(), File: obj.Origin.File, Markers: object.MarkersOf(obj.Unstructured)}
	for _, application := range obj.Claimants {
		item.Paths = append(item.Paths, application.Path)
	}
	if definition, isCRD := object.DefinitionOf(obj.Unstructured); isCRD {
		item.Defines = definition.Kind.String()
	}
	return item
}

// Wanted returns all that a tree asks for: its objects, and then the destination
// namespaces that it may create and does not render.
func Wanted(t *tree.Tree) []record.Item {
	items := make([]record.Item, len(t.Objects))
	for i, obj := range t.Objects {
		items[i] = ItemOf(obj)
	}
	for _, application := range t.Applications {
		namespace := application.Spec.Destination.Namespace
		if namespace == "" || !application.Spec.Policy.CreateNamespace {
			continue
		}
		id := object.NamespaceID(application.Cluster, namespace)
		if i := slices.IndexFunc(items, func(item record.Item) bool { return item.ID == id }); i < 0 {
			items = append(items, record.Item{ID: id, APIVersion: "v1", Role: record.Implicit, Paths: []string{application.Path}})
		} else if items[i].Role == record.Implicit {
			items[i].Paths = append(items[i].Paths, application.Path)
		}
	}
	return items
}

// ApplicationsOf returns what the record keeps of a tree's applications.
func ApplicationsOf(t *tree.Tree) record.Applications {
	applications := record.Applications{}
	for _, application := range t.Applications {
		applications[application.Path] = record.Application{Policy: application.Spec.Policy, Ignore: application.Spec.IgnoreDifferences}
	}
	return applications
}
