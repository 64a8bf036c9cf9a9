package report

import (
	"path"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// node is an application of one of the trees.
type node struct {
	*pair
	path string
}

func (n node) parent() node { return node{n.pair, record.Parent(n.path)} }

// findRenames pairs the applications that go with those that come.
func (c *comparison) findRenames() {
	var coming []node
	for _, p := range c.pairs {
		for _, path := range p.after.paths() {
			if !p.before.has(path) {
				coming = append(coming, node{p, path})
			}
		}
	}
	for _, p := range c.pairs {
		for _, path := range p.before.paths() {
			if p.after.has(path) {
				continue
			}
			old := node{p, path}
			var best node
			highest := 0
			for _, candidate := range coming {
				if _, isTaken := c.former[candidate]; isTaken || !p.canGiveTo(candidate.pair) {
					continue
				}
				if score := c.likeness(old, candidate); score > highest {
					best, highest = candidate, score
				}
			}
			if highest > 0 {
				c.former[best] = old
				c.successor[old] = best
			}
		}
	}
}

// likeness is 0 for applications that have nothing to do with each other.
func (c *comparison) likeness(old, candidate node) int {
	const certain = 1 << 30
	sameName := path.Base(old.path) == path.Base(candidate.path)
	followsParent := sameName && c.successor[old.parent()] == candidate.parent()
	areRootsOfOneTree := old.parent() == candidate.parent() && old.parent().path == ""
	switch {
	case followsParent || areRootsOfOneTree:
		return certain
	case sameName:
		return certain - 1
	}
	own, shared := 0, 0
	for _, e := range old.before.byPath[old.path] {
		if e != old.before.declarations[old.path] {
			own++
		}
		if candidate.after.bySlot[e.slotAt(candidate.path)] != nil && len(old.before.byID[e.ID]) == 1 {
			shared++
		}
	}
	if 2*shared >= own && shared > 0 {
		return 1 + shared
	}
	// A chart names its objects after the application, so they may all be new.
	stated := c.specOf(old.before.declarations[old.path])
	if stated != "" && stated == c.specOf(candidate.after.declarations[candidate.path]) {
		return 1
	}
	return 0
}

func (c *comparison) specOf(declaration *Entry) string {
	text, known := c.specs[declaration]
	if !known {
		if stated := declaration.Object().Object["spec"]; stated != nil {
			text = object.Canonical(stated)
		}
		c.specs[declaration] = text
	}
	return text
}

// formerOf returns what an application was before, which is itself unless it is renamed.
func (c *comparison) formerOf(n node) node {
	if old, isRenamed := c.former[n]; isRenamed {
		return old
	}
	return n
}

// isRenamedItself leaves out an application whose path only changes with an ancestor's.
func (c *comparison) isRenamedItself(n node) bool {
	old := c.formerOf(n)
	return old != n && (path.Base(old.path) != path.Base(n.path) || c.formerOf(n.parent()) != old.parent())
}
