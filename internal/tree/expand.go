package tree

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// maxPasses limits how often a tree is expanded. Only a pass that finds something new is followed by another.
const maxPasses = 6

// Draft is a rendered tree whose objects have no place yet.
type Draft struct {
	root Root
	// nodes has each node before its children.
	nodes []*draftNode
}

// draftNode is a node, and what expanding it gave.
type draftNode struct {
	*Node
	parent   *draftNode
	children []*draftNode

	manifests    []object.Manifest
	hooks        []object.Manifest
	declarations []record.Declaration
	excluded     []object.ID
	warnings     []Warning
	gaps         []gap.Gap
	skipped      []Skipped
	err          error

	usedCapabilities bool

	// fluxObject is set on the node of one of Flux's objects, and fluxRoot if its cluster's root is known.
	fluxObject *object.Manifest
	fluxRoot   *flux.Root
	// unexpanded are the excluded objects of Flux's among its own.
	unexpanded []object.ID
}

func (n *draftNode) warn(code warncode.Code, details ...string) {
	for _, detail := range details {
		n.warnings = append(n.warnings, Warning{Path: n.Path, Code: code, Detail: detail})
	}
}

// leaveOut notes parts of the node that are not rendered.
func (n *draftNode) leaveOut(gaps ...gap.Gap) {
	for _, missing := range gaps {
		missing.Path = n.Path
		n.gaps = append(n.gaps, missing)
		n.warn(warncode.NotCompared, missing.String())
	}
}

func (n *draftNode) flatten() []*draftNode {
	nodes := []*draftNode{n}
	for _, child := range n.children {
		nodes = append(nodes, child.flatten()...)
	}
	return nodes
}

// expander makes the passes over one tree.
type expander struct {
	root Root
	env  Environment
	// facts are what earlier passes have found.
	facts      *facts
	references references
	// renders holds what each application gave in the last pass.
	renders *sync.Map
	// slots limits how many nodes are rendered at once.
	slots chan struct{}
	// nodes and size count for one pass. Past a limit nothing more is rendered, and that is the only fault.
	nodes, size atomic.Int64
	tooLarge    atomic.Pointer[Error]
}

// Expand renders the tree below root. Its error joins one *Error for each node that has a fault.
//
// One part of a tree can bring a CRD or a cluster that another part asks about. So the
// tree is expanded again while that finds new ones, and renders as it will once applied.
func Expand(ctx context.Context, root Root, env Environment) (*Draft, error) {
	return newExpander(root, env).run(ctx)
}

func newExpander(root Root, env Environment) *expander {
	memo := root.Review.memo()
	return &expander{
		root: root, env: env, facts: &memo.facts, renders: &memo.renders,
		slots: make(chan struct{}, 4*runtime.GOMAXPROCS(0)),
	}
}

func (e *expander) run(ctx context.Context) (*Draft, error) {
	draft, err := e.settle(ctx)
	if err != nil {
		return nil, err
	}
	draft.checkFlux()
	var errs []error
	for _, n := range draft.nodes {
		switch {
		case n.err == nil:
		case e.root.Review != nil:
			n.Failure = n.err
		case n.isUnderFlux():
			// The provider applies nothing of it, and so can do without it.
			n.Failure = n.err
			n.leaveOut(gap.Of("", n.err))
		default:
			errs = append(errs, &Error{Path: n.Path, Err: n.err})
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return draft, nil
}

// settle makes passes over the tree until one finds nothing new.
func (e *expander) settle(ctx context.Context) (*Draft, error) {
	for pass := 1; ; pass++ {
		e.nodes.Store(0)
		e.size.Store(0)
		top := e.rootNode()
		e.expand(ctx, top)
		if err := e.tooLarge.Load(); err != nil {
			return nil, errors.Join(err)
		}
		draft := &Draft{root: e.root, nodes: top.flatten()}
		hasNewFacts := e.facts.learn(draft) && pass < maxPasses
		isOpen := e.references.learn(draft)
		if isOpen && pass == maxFluxPasses {
			draft.failUnsettled()
			return draft, nil
		}
		if !hasNewFacts && !isOpen {
			return draft, nil
		}
	}
}

func (e *expander) rootNode() *draftNode {
	if e.root.Flux != nil {
		return e.fluxRootNode(nil, e.root.Flux)
	}
	n := &Node{Path: e.root.Name(), Origin: object.Origin{File: "the configuration"}}
	if set := e.root.Set; set != nil {
		n.Set = set
		n.Identity = e.identity(idOf(spec.SetKind, set.Namespace, set.Name))
	} else {
		n.Spec = *e.root.Application
		n.Identity = e.identity(idOf(spec.ApplicationKind, n.Spec.Namespace, n.Spec.Name))
	}
	return &draftNode{Node: n}
}

func idOf(kind schema.GroupKind, namespace, name string) object.ID {
	return object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// identity returns the Identity of a node whose manifest has id.
func (e *expander) identity(id object.ID) object.ID {
	if id.Namespace == spec.ArgoCDNamespace || id.Namespace == e.root.ControlNamespace {
		id.Namespace = ""
	}
	return id
}

func (e *expander) expand(ctx context.Context, n *draftNode) {
	if n.err != nil || n.Held {
		return
	}
	if e.root.Review.withholds(n.Path) {
		n.err = ErrWithheld
		return
	}
	n.err = checkDepth(n)
	if n.err != nil {
		return
	}
	e.slots <- struct{}{}
	if e.tooLarge.Load() == nil {
		n.err = n.kind().expand(ctx, e, n)
	}
	if err := e.count(n); err != nil {
		e.tooLarge.CompareAndSwap(nil, &Error{Path: n.Path, Err: err})
	}
	<-e.slots
	if e.tooLarge.Load() != nil {
		return
	}
	var group sync.WaitGroup
	for _, child := range n.children {
		n.Children = append(n.Children, child.Node)
		group.Go(func() { e.expand(ctx, child) })
	}
	group.Wait()
}

const growthHint = "Look for an application that renders another like itself under a new name, " +
	"or leave this one out with exclude_applications."

func checkDepth(n *draftNode) error {
	depth := 0
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		depth++
	}
	if depth > limit.TreeDepth {
		return hint.With(fmt.Errorf("the tree is more than %d levels deep", limit.TreeDepth), growthHint)
	}
	return nil
}

// count adds what a node has brought. Children count before they are rendered, so that a refusal is quick.
func (e *expander) count(n *draftNode) error {
	if e.nodes.Add(int64(len(n.children))) > limit.Applications {
		return hint.With(fmt.Errorf("the tree has more than %d applications", limit.Applications), growthHint)
	}
	var values []any
	for _, manifest := range slices.Concat(n.manifests, n.hooks) {
		values = append(values, manifest.Object)
	}
	for _, child := range n.children {
		values = append(values, child.Manifest)
	}
	// The error is about nesting, which was checked when the values were parsed.
	size, _ := limit.Size(values, limit.TreeSize)
	if e.size.Add(size) > limit.TreeSize {
		return limit.Exceeded("the tree's objects have more than %s", limit.MiB(limit.TreeSize))
	}
	return nil
}
