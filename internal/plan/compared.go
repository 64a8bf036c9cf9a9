package plan

import (
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// comparedWith returns hidden.Standing.Compared for a tree: the entries of an object that Terraform has compared.
// An entry that state lacks, or has only the digest of another text for, is nil.
func comparedWith(prior State, t *tree.Tree) func(*tree.Object) (before, after map[string]any) {
	planned := sync.OnceValue(func() *renderedMap {
		rendered := newRenderedMap(Display{}, prior)
		// The plan has reported any error.
		_ = rendered.addTree(t)
		return rendered
	})
	return func(obj *tree.Object) (before, after map[string]any) {
		key := planned().key(obj.ID, obj.Claimants[0].Path)
		was, is := planned().prior.Rendered[key], planned().entries[key]
		if isSameEntry(was, is) {
			was = is
		}
		_ = kubejson.Unmarshal([]byte(was), &before)
		_ = kubejson.Unmarshal([]byte(is), &after)
		return before, after
	}
}
