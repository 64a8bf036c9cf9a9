package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// The checks here keep a slip in a source from pruning all that the source has rendered before.

// checkSkipped refuses to skip a file that has had objects. Argo CD passes over YAML that does not look like
// Kubernetes, and so does the provider, unless the file once did.
func checkSkipped(skipped []tree.Skipped, memory Memory) error {
	var errs []error
	for _, file := range skipped {
		if id, found := recordedFrom(file, memory); found {
			err := hint.With(fmt.Errorf("%w; the file held %s", file.Cause, id),
				"Correct the file, or delete it to prune its objects.")
			errs = append(errs, &tree.Error{Path: file.Path, Err: err})
		}
	}
	return errors.Join(errs...)
}

// recordedFrom returns an object or a child application that came from a file.
func recordedFrom(file tree.Skipped, memory Memory) (object.ID, bool) {
	for _, item := range memory.Items {
		if item.File == file.File && item.Role == record.Rendered && slices.Contains(item.Paths, file.Path) {
			return item.ID, true
		}
	}
	for path, child := range memory.Applications {
		if record.Parent(path) == file.Path && !child.Gone && strings.HasPrefix(child.File, file.File+":") {
			return child.Identity, true
		}
	}
	return object.ID{}, false
}

// checkEmptied refuses a set that has had applications and now generates none, and a
// nested application that has had objects and now renders none.
func checkEmptied(t *tree.Tree, memory Memory) error {
	had := countContents(t.Root, memory)
	var errs []error
	for _, node := range t.Nodes {
		if had[node.Path] == 0 {
			continue
		}
		if node.Empty != nil {
			errs = append(errs, &tree.Error{Path: node.Path, Err: node.Empty})
		}
		isEmptySet := node.Set != nil && len(node.Children) == 0
		if isEmptySet && node.Spec.Policy.Prune && !node.Spec.Policy.AllowEmpty {
			err := hint.With(fmt.Errorf("the set generates no applications, and has had %d", had[node.Path]),
				"Check its generators. If it is meant to be empty, set sync_policy.allow_empty: that removes them all.")
			errs = append(errs, &tree.Error{Path: node.Path, Err: err})
		}
	}
	return errors.Join(errs...)
}

// countContents returns, by path, how many children and objects each application and set has had.
func countContents(root tree.Root, memory Memory) map[string]int {
	counts := map[string]int{}
	for path, application := range memory.Applications {
		if !application.Gone && !root.Spares(path) {
			counts[record.Parent(path)]++
		}
	}
	for _, item := range memory.Items {
		// A controller's own objects stand for applications, which are counted above.
		isControllers := item.IsHandedOver() || item.IsDelegated() && spec.IsNodeKind(item.GroupKind())
		if item.Role != record.Rendered || isControllers {
			continue
		}
		for _, path := range item.Paths {
			counts[path]++
		}
	}
	return counts
}
