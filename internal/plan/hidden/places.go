package hidden

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// LiveFunc returns the live object for a manifest in a cluster, or nil if it does not exist.
type LiveFunc func(context.Context, object.ID, *unstructured.Unstructured) (*unstructured.Unstructured, error)

// Standing tells what the objects of a tree hold before an apply.
type Standing struct {
	Prior Prior
	// Record may be nil.
	Record *record.Record
	Live   LiveFunc
	// Compared returns an object as the prior state and the plan have it. It is asked only if the record is lost.
	Compared func(*tree.Object) (before, after map[string]any)
}

// origin says where the standing text of a place is known from.
type origin int

const (
	// nowhere means that the object or the field does not exist yet.
	nowhere origin = iota
	// fromRecord means that the resource has applied the text.
	fromRecord
	// fromOwnObject means that the resource has applied the live object, and has lost its record.
	fromOwnObject
	// fromAdopted means that the live object, or its field, is new to the resource.
	fromAdopted
)

// place is a field into which a real render has put a hidden value.
type place struct {
	// position is that of its object among the tree's objects and hooks.
	position int
	path     string
	// shown and rendered are what the two renders have there, and standing is what the cluster has.
	shown, rendered, standing string
	origin                    origin
	// isUnchanged reports that the plan shows no change of the field.
	isUnchanged bool
	// isSecretData reports that the texts are a Secret's, and so in base64.
	isSecretData bool
}

func (p place) differs() bool { return p.origin != nowhere && p.rendered != p.standing }

// placesOf returns the places of a paired tree. It asks the cluster only if readsLive is set.
func (s Standing) placesOf(ctx context.Context, paired *tree.Tree, readsLive bool) ([]place, error) {
	entries := s.Record.EntriesByID()
	var all []place
	for position, obj := range slices.Concat(paired.Objects, paired.Hooks) {
		if obj.Real == nil {
			continue
		}
		places := hiddenPlaces(position, obj)
		entry := entries[obj.ID]
		wasApplied := entry != nil && entry.UID != "" && !entry.IsDelegated()
		if wasApplied && !s.Prior.Lost {
			fill(places, entry.Manifest, fromRecord)
			markUnchanged(places, entry.AsShown(), obj.Object)
		}
		hasGaps := slices.ContainsFunc(places, func(p place) bool { return p.origin == nowhere })
		if readsLive && hasGaps && obj.Real.GetName() != "" {
			if err := s.fillFromCluster(ctx, places, obj); err != nil {
				return nil, err
			}
		}
		all = append(all, places...)
	}
	return all, nil
}

func (s Standing) fillFromCluster(ctx context.Context, places []place, obj *tree.Object) error {
	live, err := s.Live(ctx, obj.ID, obj.Real)
	if live == nil || err != nil {
		return err
	}
	isOwn := func(item record.Item) bool { return item.ID == obj.ID && !item.IsDelegated() }
	if !s.Prior.Lost || !slices.ContainsFunc(s.Prior.Items, isOwn) {
		fill(places, live.Object, fromAdopted)
		return nil
	}
	fill(places, live.Object, fromOwnObject)
	before, after := s.Compared(obj)
	markUnchanged(places, before, after)
	return nil
}

func hiddenPlaces(position int, obj *tree.Object) []place {
	shown, real := textsOf(obj.Object), textsOf(obj.Real.Object)
	var places []place
	for _, path := range slices.Sorted(maps.Keys(real)) {
		if real[path] != shown[path] {
			places = append(places, place{
				position: position, path: path, shown: shown[path], rendered: real[path],
				isSecretData: isSecretData(obj.ID, path),
			})
		}
	}
	return places
}

func isSecretData(id object.ID, path string) bool {
	return id.GroupKind() == object.Secret && strings.HasPrefix(path, "\ndata\n")
}

// fill gives the places that have no standing text the one that an object has.
func fill(places []place, fields map[string]any, from origin) {
	texts := textsOf(fields)
	for i, p := range places {
		if p.origin == nowhere && texts[p.path] != "" {
			places[i].standing = texts[p.path]
			places[i].origin = from
		}
	}
}

func markUnchanged(places []place, before, after map[string]any) {
	was, is := textsOf(before), textsOf(after)
	for i, p := range places {
		places[i].isUnchanged = is[p.path] != "" && is[p.path] == was[p.path]
	}
}

// textsOf returns the strings of an object by their paths.
func textsOf(fields map[string]any) map[string]string {
	texts := map[string]string{}
	visitTexts(fields, "", func(path, text string, _ func(string)) { texts[path] = text })
	return texts
}

// textVisitor is given a string, its path, and the means to replace it.
type textVisitor func(path, text string, replace func(string))

// visitTexts visits the strings below a map or a list. A path has a list's item by its name, if it has one.
func visitTexts(value any, path string, visit textVisitor) {
	step := func(name string, item any, replace func(string)) {
		if text, isText := item.(string); isText {
			visit(path+"\n"+name, text, replace)
		} else {
			visitTexts(item, path+"\n"+name, visit)
		}
	}
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			step(key, item, func(text string) { value[key] = text })
		}
	case []any:
		for i, item := range value {
			name := strconv.Itoa(i)
			if fields, _ := item.(map[string]any); object.String(fields, "name") != "" {
				name = "name=" + object.String(fields, "name")
			}
			step(name, item, func(text string) { value[i] = text })
		}
	}
}

// decoded returns "" for a text that is not base64.
func decoded(text string) string {
	content, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(content)
}

// holds reports whether a text has a part, as it is or under base64.
func holds(text, part string) bool {
	for ; text != ""; text = decoded(text) {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
