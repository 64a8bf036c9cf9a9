package tree

import (
	"errors"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// Review is what holds for a tree that a command renders to be read, and that is never applied.
// A node's fault is then its Failure, and does not fail the tree. An empty root is only a warning.
type Review struct {
	// Withheld are the paths of nodes that fail with ErrWithheld, and are not rendered.
	Withheld []string
	// KnowsAllClusters reports that the user has said which clusters there are.
	KnowsAllClusters bool
	// MaskSecret gives Flux's objects a placeholder for a Secret's value. It may be nil.
	MaskSecret flux.Masker
	// Skip returns a digest of an application's inputs if it need not be rendered, and else "". It may be nil.
	Skip func(*Node) string
	// Memo may be nil.
	Memo *Memo
}

// Memo spares an expansion the renders of an earlier one, of the same tree with other applications skipped.
type Memo struct {
	facts   facts
	renders sync.Map
}

// memo may be called on nil.
func (r *Review) memo() *Memo {
	if r == nil || r.Memo == nil {
		return &Memo{}
	}
	return r.Memo
}

// skip may be called on nil.
func (r *Review) skip(n *Node) string {
	if r == nil || r.Skip == nil {
		return ""
	}
	return r.Skip(n)
}

// ErrWithheld is the Failure of a node that a Review withholds.
var ErrWithheld = errors.New("it is withheld")

// withholds may be called on nil.
func (r *Review) withholds(path string) bool { return r != nil && slices.Contains(r.Withheld, path) }
