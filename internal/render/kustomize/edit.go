package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// edit changes k as the `kustomize edit` commands that Argo CD runs would.
func (k *kustomization) edit(edits spec.Kustomize) error {
	k.NamePrefix = cmp.Or(edits.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(edits.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(edits.Namespace, k.Namespace)
	for _, patch := range edits.Patches {
		k.Patches = append(k.Patches, patchOf(patch))
	}
	k.addComponents(edits.Components, edits.IgnoreMissingComponents)
	return cmp.Or(
		k.setImages(edits.Images),
		k.setReplicas(edits.Replicas),
		k.addLabels(edits),
		addPairs(&k.CommonAnnotations, edits.CommonAnnotations, edits.ForceCommonAnnotations, "annotation"),
	)
}

func patchOf(patch spec.KustomizePatch) types.Patch {
	converted := types.Patch{Path: patch.Path, Patch: patch.Patch}
	if len(patch.Options) > 0 {
		converted.Options = &types.PatchArgs{
			AllowNameChange: patch.Options["allowNameChange"],
			AllowKindChange: patch.Options["allowKindChange"],
		}
	}
	if target := patch.Target; target != nil {
		converted.Target = &types.Selector{
			ResId: resid.ResId{
				Gvk:       resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind},
				Name:      target.Name,
				Namespace: target.Namespace,
			},
			LabelSelector:      target.LabelSelector,
			AnnotationSelector: target.AnnotationSelector,
		}
	}
	return converted
}

func (k *kustomization) addComponents(components []string, ignoreMissing bool) {
	for _, component := range components {
		if ignoreMissing && !looksRemote(component) {
			// Any other failure comes up again when the component is prepared.
			if _, _, err := k.locate(component); errors.Is(err, fs.ErrNotExist) {
				continue
			}
		}
		if !slices.Contains(k.Components, component) {
			k.Components = append(k.Components, component)
		}
	}
}

// setImages takes [<name>=]<image>[:<tag>][@<digest>]. A * for a part keeps
// what the kustomization has for it.
func (k *kustomization) setImages(overrides []string) error {
	if len(overrides) == 0 {
		return nil
	}
	existing := map[string]types.Image{}
	for _, image := range k.Images {
		existing[image.Name] = image
	}
	images := maps.Clone(existing)
	for _, override := range overrides {
		image, err := ParseImage(override)
		if err != nil {
			return err
		}
		old := existing[image.Name]
		image.NewName = keptIfStar(image.NewName, old.NewName)
		image.NewTag = keptIfStar(image.NewTag, old.NewTag)
		image.Digest = keptIfStar(image.Digest, old.Digest)
		images[image.Name] = image
	}
	byName := func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) }
	k.Images = slices.SortedFunc(maps.Values(images), byName)
	return nil
}

// ParseImage reads one of the images of a source.
func ParseImage(override string) (types.Image, error) {
	var image types.Image
	if name, replacement, renames := strings.Cut(override, "="); renames {
		image.Name = name
		image.NewName, image.NewTag, image.Digest = util.SplitImageName(replacement)
	} else {
		image.Name, image.NewTag, image.Digest = util.SplitImageName(override)
	}
	if image.Name == "" || image.NewName+image.NewTag+image.Digest == "" {
		return image, hint.With(fmt.Errorf("the image override %q names no image, or nothing to change in it", override),
			"Write it as name:tag, name@digest or name=new-name:tag.")
	}
	return image, nil
}

func keptIfStar(part, old string) string {
	if part == "*" {
		return old
	}
	return part
}

func (k *kustomization) setReplicas(overrides []spec.KustomizeReplica) error {
	for _, override := range overrides {
		count, err := override.Count.Int64()
		if err != nil || count < 0 {
			return hint.With(fmt.Errorf("the replica count of %s is %q", override.Name, override.Count),
				"Set it to a whole number.")
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == override.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: override.Name, Count: count})
	}
	return nil
}

func (k *kustomization) addLabels(edits spec.Kustomize) error {
	if len(edits.CommonLabels) > 0 && edits.LabelIncludeTemplates && !edits.LabelWithoutSelector {
		return hint.With(errors.New("label_include_templates needs label_without_selector"),
			"Set both, or neither: labels that reach selectors reach templates too.")
	}
	if !edits.LabelWithoutSelector {
		//nolint:staticcheck // CommonLabels is the field that `kustomize edit` sets.
		return addPairs(&k.CommonLabels, edits.CommonLabels, edits.ForceCommonLabels, "label")
	}
	for _, key := range slices.Sorted(maps.Keys(edits.CommonLabels)) {
		pair := map[string]string{key: edits.CommonLabels[key]}
		entry := k.labelEntry(key, edits.LabelIncludeTemplates)
		if err := addPairs(&entry.Pairs, pair, edits.ForceCommonLabels, "label"); err != nil {
			return err
		}
	}
	return nil
}

// labelEntry returns the entry of labels for a key that is to stay out of
// selectors: the one that has the key, else the first of its sort, else a new one.
func (k *kustomization) labelEntry(key string, includeTemplates bool) *types.Label {
	fits := func(entry types.Label) bool {
		return !entry.IncludeSelectors && entry.IncludeTemplates == includeTemplates
	}
	index := slices.IndexFunc(k.Labels, func(entry types.Label) bool {
		_, hasKey := entry.Pairs[key]
		return hasKey && fits(entry)
	})
	if index < 0 {
		index = slices.IndexFunc(k.Labels, fits)
	}
	if index < 0 {
		index = len(k.Labels)
		k.Labels = append(k.Labels, types.Label{IncludeTemplates: includeTemplates})
	}
	return &k.Labels[index]
}

func addPairs(into *map[string]string, pairs map[string]string, force bool, what string) error {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if _, exists := (*into)[key]; exists && !force {
			return hint.With(fmt.Errorf("the kustomization already sets the %s %s", what, key),
				"Set force_common_%ss to replace it.", what)
		}
		if *into == nil {
			*into = map[string]string{}
		}
		(*into)[key] = pairs[key]
	}
	return nil
}
