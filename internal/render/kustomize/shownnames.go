package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
)

// nameHash matches the suffix that Kustomize gives a generated name.
var nameHash = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// withShownNames runs a build, and gives its objects the names that they have in a build without the key.
// The hash in a generated name would else follow from the plaintext, which a plan does not know. This way it
// follows from the ciphertext, and still changes with the values.
func withShownNames(options Options, build func(Options) (helm.Output, error)) (helm.Output, error) {
	withoutKey := options
	if options.Host != nil {
		withoutKey.Host = options.Host.Fork()
	}
	output, err := build(options)
	hasHash := func(manifest object.Manifest) bool { return nameHash.MatchString(manifest.GetName()) }
	if err != nil || !options.SOPS.GavePlaintext() || !slices.ContainsFunc(output.Manifests, hasHash) {
		return output, err
	}
	withoutKey.forNames = options.SOPS.WithoutKey()
	shown, err := build(withoutKey)
	if err != nil {
		return helm.Output{}, err
	}
	takeNames(output.Manifests, shown.Manifests)
	return output, nil
}

// takeNames gives manifests, in place, the hashes and the order of their counterparts in shown.
func takeNames(manifests, shown []object.Manifest) {
	positions, unhashed := map[object.ID]int{}, map[object.ID]string{}
	for i, manifest := range shown {
		positions[object.IDOf("", manifest.Unstructured)] = i
		if nameHash.MatchString(manifest.GetName()) {
			unhashed[withoutHash(manifest)] = manifest.GetName()
		}
	}
	var renames []string
	for _, manifest := range manifests {
		_, isShown := positions[object.IDOf("", manifest.Unstructured)]
		if shownName := unhashed[withoutHash(manifest)]; !isShown && shownName != "" {
			renames = append(renames, manifest.GetName(), shownName)
		}
	}
	rename := strings.NewReplacer(renames...).Replace
	for _, manifest := range manifests {
		manifest.Object = object.ReplaceTexts(manifest.Object, rename).(map[string]any)
	}
	slices.SortStableFunc(manifests, func(a, b object.Manifest) int {
		return positions[object.IDOf("", a.Unstructured)] - positions[object.IDOf("", b.Unstructured)]
	})
}

func withoutHash(manifest object.Manifest) object.ID {
	id := object.IDOf("", manifest.Unstructured)
	id.Name = nameHash.ReplaceAllString(id.Name, "")
	return id
}
