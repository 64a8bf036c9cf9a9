package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// checkDefinedOnce refuses a tree that defines an application or an object twice.
func checkDefinedOnce(ctx context.Context, clusters *cluster.Fleet, t *tree.Tree) error {
	hostOf := func(name string) string {
		client, err := clusters.Client(ctx, name)
		if err != nil {
			return name
		}
		return client.Host
	}
	return conflictErrors(append(aliasConflicts(t, hostOf), t.Conflicts...),
		"Remove one of the two, or leave its application out with exclude_applications. "+
			"Only identical objects may be rendered twice.")
}

// aliasConflicts finds the objects that differ and go to one API server under two names of a cluster.
func aliasConflicts(t *tree.Tree, hostOf func(clusterName string) string) []tree.Conflict {
	var conflicts []tree.Conflict
	first := map[object.ID]*tree.Object{}
	for _, obj := range t.Objects {
		id := obj.ID
		id.Cluster = hostOf(id.Cluster)
		if other := first[id]; other == nil {
			first[id] = obj
		} else if other.ID != obj.ID && !reflect.DeepEqual(other.Object, obj.Object) {
			conflicts = append(conflicts, tree.Conflict{First: other.Claim(), Second: obj.Claim()})
		}
	}
	return conflicts
}

// conflictErrors reports the applications that clash and, only if none does, the
// objects: a repeated application repeats all of its objects too.
func conflictErrors(conflicts []tree.Conflict, next string) error {
	isOfObject := func(conflict tree.Conflict) bool { return !conflict.First.IsNode() }
	if ofNodes := slices.DeleteFunc(slices.Clone(conflicts), isOfObject); len(ofNodes) > 0 {
		conflicts = ofNodes
	}
	var errs []error
	for _, conflict := range conflicts {
		group := "applications are defined twice"
		if isOfObject(conflict) {
			group = fmt.Sprintf("objects are defined twice: by %s, and by %s", conflict.First.Path, conflict.Second.Path)
		}
		errs = append(errs, hint.With(hint.Alike(errors.New(conflict.String()), group), "%s", next))
	}
	return errors.Join(errs...)
}
