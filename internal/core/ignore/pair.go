package ignore

import (
	"cmp"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// pairing finds a list item of one form of an object in the other form. An item without a name is known by its traits,
// since an item that is inserted before it changes its position.
type pairing struct {
	target, from map[string]any
	// ignored holds the shape of each ignored field. The values of those say nothing of which item is which.
	ignored map[string]bool
	// byList holds the pairs of each list, by its path in target.
	byList map[string][]pair
}

// pair is the positions of one item in target and in from.
type pair struct{ target, from int }

// place is the paths of one value in target and in from.
type place struct{ target, from field.Path }

func newPairing(target, from map[string]any, ignored []field.Path) *pairing {
	p := &pairing{target: target, from: from, ignored: map[string]bool{}, byList: map[string][]pair{}}
	for _, path := range ignored {
		if !path.Last().IsItem() {
			p.ignored[shapeOf(path)] = true
		}
	}
	return p
}

// shapeOf returns the names in a path, which are the same for all items of a list.
func shapeOf(path field.Path) string {
	return slices.DeleteFunc(slices.Clone(path), field.Step.IsItem).String()
}

// place follows a path of target, or else of from, in both forms.
// found is false if the path leads through an unnamed item that the other form lacks.
func (p *pairing) place(path field.Path, isOfTarget bool) (at place, found bool) {
	for _, step := range path {
		inTarget, inFrom := step, step
		if step.IsItem() && step.Keys() == nil {
			pairs := p.pairsAt(at)
			i := slices.IndexFunc(pairs, func(one pair) bool {
				if isOfTarget {
					return field.Index(one.target) == step
				}
				return field.Index(one.from) == step
			})
			if i < 0 {
				return place{}, false
			}
			inTarget, inFrom = field.Index(pairs[i].target), field.Index(pairs[i].from)
		}
		at = place{target: at.target.Child(inTarget), from: at.from.Child(inFrom)}
	}
	return at, true
}

func (p *pairing) pairsAt(list place) []pair {
	key := list.target.String()
	if _, isKnown := p.byList[key]; !isKnown {
		p.byList[key] = pairsOf(p.traitsAt(p.target, list.target), p.traitsAt(p.from, list.from))
	}
	return p.byList[key]
}

// traits are the values in an item that are not ignored, each with its shape.
type traits map[string]bool

func (p *pairing) traitsAt(obj map[string]any, list field.Path) []traits {
	var all []traits
	for _, item := range itemsAt(obj, list) {
		own := traits{}
		p.addTraits(own, shapeOf(list), item)
		all = append(all, own)
	}
	return all
}

func (p *pairing) addTraits(own traits, shape string, value any) {
	if p.ignored[shape] {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			p.addTraits(own, shape+field.Names(name).String(), child)
		}
	case []any:
		for _, item := range value {
			p.addTraits(own, shape, item)
		}
	default:
		own[shape+"="+object.Canonical(value)] = true
	}
}

// pairsOf pairs the items of two lists, those that differ least first. Two items may be the same if one has all traits
// of the other, as after defaulting, if they share a trait that no other item has, or if there is no other item.
func pairsOf(target, from []traits) []pair {
	type candidate struct {
		pair
		differences int
	}
	holders := map[string]int{}
	for _, own := range slices.Concat(target, from) {
		for trait := range own {
			holders[trait]++
		}
	}
	areAlone := len(target) == 1 && len(from) == 1
	var candidates []candidate
	for i, a := range target {
		for j, b := range from {
			shared, isTelling := 0, false
			for trait := range a {
				if b[trait] {
					shared++
					isTelling = isTelling || holders[trait] == 2
				}
			}
			if shared == min(len(a), len(b)) || isTelling || areAlone {
				candidates = append(candidates, candidate{pair{i, j}, len(a) + len(b) - 2*shared})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.differences, b.differences) })
	var pairs []pair
	isTargetPaired, isFromPaired := map[int]bool{}, map[int]bool{}
	for _, c := range candidates {
		if !isTargetPaired[c.target] && !isFromPaired[c.from] {
			isTargetPaired[c.target], isFromPaired[c.from] = true, true
			pairs = append(pairs, c.pair)
		}
	}
	return pairs
}

func itemsAt(obj map[string]any, list field.Path) []any {
	value, _ := list.Get(obj)
	items, _ := value.([]any)
	return items
}
