package argocd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// agreeWithRestatement is for a root that manages itself: its source holds a manifest of the root. Each sync
// writes that manifest over the root, so the handed object has to agree with it, or the provider and Argo CD
// would undo each other for ever.
func agreeWithRestatement(t *tree.Tree, handed *tree.Object) error {
	i := slices.IndexFunc(t.Declarations, func(d record.Declaration) bool { return d.ID == handed.ID })
	if i < 0 {
		return nil
	}
	restated := unstructured.Unstructured{Object: object.Unstructured(t.Declarations[i].Manifest)}
	ours, theirs := mapAt(handed.Object, "spec"), mapAt(restated.Object, "spec")
	var differing []string
	// The plan was rendered from the configuration's sources, for its destination.
	if !object.SameButForZeros(sourcesOf(ours), sourcesOf(theirs)) {
		differing = append(differing, "spec.sources")
	}
	if !isSameDestination(destinationOf(ours), destinationOf(theirs)) {
		differing = append(differing, "spec.destination")
	}
	isTurnedOff := t.Root.Policy.Automated != nil && !*t.Root.Policy.Automated
	if isTurnedOff && object.Map(theirs, "syncPolicy", "automated") != nil {
		differing = append(differing, "spec.syncPolicy.automated")
	}
	for _, name := range []string{"source", "sources", "destination"} {
		delete(ours, name)
	}
	// An apply's own sync has its options, and a destroy adds the finalizer.
	if object.Map(theirs, "syncPolicy")["syncOptions"] != nil {
		delete(object.Map(ours, "syncPolicy"), "syncOptions")
	}
	if finalizers := restated.GetFinalizers(); len(finalizers) > 0 {
		handed.SetFinalizers(finalizers)
	}
	differing = append(differing, unite(ours, theirs, "spec")...)
	if len(differing) == 0 {
		return nil
	}
	err := fmt.Errorf("the source has %s too, and each sync would write that over the configuration's %s",
		handed.ID, strings.Join(differing, ", "))
	return hint.With(err,
		"Make the two agree, as with manifest = file(...), or take that file out of the source. "+translation.UseDirect)
}

func isSameDestination(a, b spec.Destination) bool {
	bothHome := a.IsHome() && b.IsHome()
	return a.DefaultNamespace() == b.DefaultNamespace() && (a == b || bothHome)
}

// unite adds to ours the fields that only theirs has, and returns those on which they differ.
func unite(ours, theirs map[string]any, path string) (differing []string) {
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		switch own, other := object.Map(ours, name), object.Map(theirs, name); {
		case ours[name] == nil:
			ours[name] = theirs[name]
		case own != nil && other != nil:
			differing = append(differing, unite(own, other, path+"."+name)...)
		case !object.SameButForZeros(ours[name], theirs[name]):
			differing = append(differing, path+"."+name)
		}
	}
	return differing
}

func sourcesOf(fields map[string]any) []any {
	if sources, _ := fields["sources"].([]any); len(sources) > 0 {
		return sources
	}
	return []any{fields["source"]}
}

func destinationOf(fields map[string]any) spec.Destination {
	text := func(name string) string { return object.String(fields, "destination", name) }
	return spec.Destination{Name: text("name"), Server: text("server"), Namespace: text("namespace")}
}
