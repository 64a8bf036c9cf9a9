package kustomize

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// builtInGenerator is the configuration of Kustomize's SecretGenerator or ConfigMapGenerator.
type builtInGenerator struct {
	types.TypeMeta
	types.SecretArgs
	Metadata types.ObjectMeta `json:"metadata"`
}

// asBuiltInGenerator returns the configuration that generates an object. Only a generator can merge one into another.
func (b *builder) asBuiltInGenerator(
	k *kustomization, manifest object.Manifest, behavior string, needsHash bool,
) ([]byte, error) {
	kind := manifest.GetKind()
	if kind != object.Secret.Kind && kind != "ConfigMap" {
		return nil, hint.With(fmt.Errorf("%s: a %s asks for a hash or a merge", manifest.Origin, kind),
			"Only a Secret or a ConfigMap can. Remove the annotation.")
	}
	if needsHash {
		if err := b.opener().Check(sops.HashedKSOPS, kind+" "+manifest.GetName()); err != nil {
			return nil, err
		}
	}
	generator := builtInGenerator{
		TypeMeta: types.TypeMeta{APIVersion: konfig.BuiltinPluginApiVersion, Kind: kind + "Generator"},
		Metadata: types.ObjectMeta{Name: manifest.GetName(), Namespace: manifest.GetNamespace()},
	}
	generator.Type = object.String(manifest.Object, "type")
	generator.Behavior = behavior
	generator.Options = &types.GeneratorOptions{
		Labels: manifest.GetLabels(), Annotations: manifest.GetAnnotations(),
		DisableNameSuffixHash: !needsHash, Immutable: manifest.Object["immutable"] == true,
	}
	contents, err := contentsOf(manifest)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(contents)) {
		generator.FileSources = append(generator.FileSources, key+"="+b.generate(k, "ksops", contents[key]))
	}
	return json.Marshal(generator)
}

// contentsOf returns the decoded values of a Secret or a ConfigMap.
func contentsOf(manifest object.Manifest) (map[string][]byte, error) {
	encoded, plain := "data", "stringData"
	if manifest.GetKind() != object.Secret.Kind {
		encoded, plain = "binaryData", "data"
	}
	contents := map[string][]byte{}
	for _, field := range []string{encoded, plain} {
		for key, value := range object.Map(manifest.Object, field) {
			text, isText := value.(string)
			var err error
			contents[key] = []byte(text)
			if field == encoded && !object.HoldsPlaceholder(text) {
				contents[key], err = base64.StdEncoding.DecodeString(text)
			}
			if err != nil || !isText && value != nil {
				return nil, hint.With(fmt.Errorf("%s: the value at %s.%s is invalid", manifest.Origin, field, key),
					"Write it as a string, and under %s in base64.", encoded)
			}
		}
	}
	return contents, nil
}
