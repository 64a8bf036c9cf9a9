package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Image is a container image that objects change to.
type Image struct {
	// Before is empty for one that takes no other's place.
	Before, After Reference
	Changes       []*Change
}

// Reference is an image as a manifest names it.
type Reference string

// Repository is the reference without its tag and its digest.
func (r Reference) Repository() string {
	name, _, _ := strings.Cut(string(r), "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon]
	}
	return name
}

// Version is the tag and the digest.
func (r Reference) Version() string {
	return cmp.Or(strings.TrimLeft(string(r)[len(r.Repository()):], ":@"), "latest")
}

// changedImages returns each move of an image once, and those that take no other's place last.
func changedImages(applications []*Application) (images []Image) {
	positions := map[[2]Reference]int{}
	for _, application := range applications {
		// An image may pass to an object with another name, as a Job's does.
		var former []Reference
		for _, change := range application.Changes {
			former = append(former, slices.Sorted(maps.Values(imagesOf(change.ID, change.Before)))...)
		}
		for _, change := range application.Changes {
			for _, move := range imageMoves(change, former) {
				if _, isKnown := positions[move]; !isKnown {
					positions[move] = len(images)
					images = append(images, Image{Before: move[0], After: move[1]})
				}
				images[positions[move]].Changes = append(images[positions[move]].Changes, change)
			}
		}
	}
	rank := func(image Image) int {
		if image.Before == "" {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(images, func(a, b Image) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.After, b.After))
	})
	return images
}

// imageMoves returns the old and the new reference of each image that an object gets. former are the images that the
// changed objects of its application had.
func imageMoves(change *Change, former []Reference) (moves [][2]Reference) {
	before, after := imagesOf(change.ID, change.Before), imagesOf(change.ID, change.After)
	for _, place := range slices.Sorted(maps.Keys(after)) {
		was, now := before[place], after[place]
		if was == "" && slices.Contains(former, now) {
			continue
		}
		isRelated := func(old Reference) bool { return old.Repository() == now.Repository() }
		if i := slices.IndexFunc(former, isRelated); was == "" && i >= 0 {
			was = former[i]
		}
		if move := [2]Reference{was, now}; was != now && !slices.Contains(moves, move) {
			moves = append(moves, move)
		}
	}
	return moves
}

// imagesOf returns the images in an object's spec by their place. Operators' resources name them as pods do.
func imagesOf(id object.ID, fields map[string]any) map[string]Reference {
	images := map[string]Reference{}
	var visit func(place string, value any)
	visit = func(place string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				visit(place+"."+key, inner)
			}
		case []any:
			for i, item := range value {
				named, _ := item.(map[string]any)
				visit(place+"["+cmp.Or(object.String(named, "name"), strconv.Itoa(i))+"]", item)
			}
		case string:
			namesImage := strings.HasSuffix(place, ".image") || strings.HasSuffix(place, ".imageName")
			// A policy has patterns and variables there.
			if namesImage && value != "" && !strings.ContainsAny(value, "*?{") {
				images[place] = Reference(value)
			}
		}
	}
	if id.GroupKind() != object.CRD {
		visit("spec", fields["spec"])
	}
	return images
}

// Restarts reports whether the change replaces pods that run.
func (c *Change) Restarts() bool {
	before, after := object.Map(c.Before, "spec"), object.Map(c.After, "spec")
	isIdle := before["replicas"] == int64(0) || after["replicas"] == int64(0)
	if before == nil || after == nil || isIdle {
		return false
	}
	differs := func(field string) bool { return !object.SameButForZeros(before[field], after[field]) }
	switch c.ID.GroupKind().String() {
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "Rollout.argoproj.io":
		waits := after["paused"] == true || object.String(after, "updateStrategy", "type") == "OnDelete"
		return c.Is(Recreated) || !waits && differs("template")
	case "Pod":
		return c.Is(Recreated) || !c.Is(Rerun) && differs("containers")
	}
	// An operator rolls the pods of a resource whose image changes.
	return !object.IsBuiltIn(c.ID.Group) && (differs("image") || differs("imageName"))
}
