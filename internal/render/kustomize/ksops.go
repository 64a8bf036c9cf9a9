package kustomize

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/joho/godotenv"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// The annotations by which a plugin's output asks to be treated as a built-in generator's.
const (
	hashAnnotation     = "kustomize.config.k8s.io/needs-hash"
	behaviorAnnotation = "kustomize.config.k8s.io/behavior"
)

// ksopsGenerator is the configuration of KSOPS, a plugin that prints encrypted files.
type ksopsGenerator struct {
	Files      []string      `json:"files"`
	SecretFrom []ksopsSecret `json:"secretFrom"`
}

// ksopsSecret is a Secret that KSOPS makes of encrypted files.
type ksopsSecret struct {
	Metadata    types.ObjectMeta `json:"metadata"`
	Type        string           `json:"type"`
	Files       []string         `json:"files"`
	BinaryFiles []string         `json:"binaryFiles"`
	Envs        []string         `json:"envs"`
}

func isKSOPS(configuration *resource.Resource) bool {
	return configuration.GetApiVersion() == "viaduct.ai/v1" && configuration.GetKind() == "ksops"
}

// withoutKSOPS does the work of the KSOPS generators among some configurations, and checks the others.
// It returns the entry of a file with those that are left for the library, or "" if none is for KSOPS.
func (b *builder) withoutKSOPS(k *kustomization, name string, text []byte) (string, error) {
	configurations, err := parseResources(text)
	if err != nil || !slices.ContainsFunc(configurations, isKSOPS) {
		// checkPlugins explains the error.
		return "", nil
	}
	var left [][]byte
	for _, configuration := range configurations {
		written, err := configuration.MarshalJSON()
		documents := [][]byte{written}
		switch {
		case err != nil:
		case isKSOPS(configuration):
			documents, err = b.runKSOPS(k, written)
		default:
			err = k.checkPlugin(configuration)
		}
		if err != nil {
			return "", hint.With(fmt.Errorf("%s: %s %s: %w", name, configuration.GetKind(), configuration.GetName(), err),
				"Correct the generator. Its paths start from the kustomization's directory.")
		}
		left = append(left, documents...)
	}
	stream, err := yamlStream(left)
	return b.generate(k, "plugins", stream), err
}

// runKSOPS adds a generator's objects to k's resources. For those that get a hash or merge with another,
// it returns the configurations of built-in generators instead.
func (b *builder) runKSOPS(k *kustomization, configuration []byte) (builtIns [][]byte, err error) {
	manifests, err := b.ksopsOutput(k, configuration)
	if err != nil {
		return nil, err
	}
	var resources [][]byte
	for _, manifest := range manifests {
		if sops.HidesIdentity(manifest.Object) {
			return nil, fmt.Errorf("%s: %w", manifest.Origin, sops.ErrHiddenIdentity)
		}
		annotations := object.Map(manifest.Object, "metadata", "annotations")
		needsHash, _ := strconv.ParseBool(fmt.Sprint(annotations[hashAnnotation]))
		behavior, _ := annotations[behaviorAnnotation].(string)
		delete(annotations, hashAnnotation)
		delete(annotations, behaviorAnnotation)
		if len(annotations) == 0 {
			delete(object.Map(manifest.Object, "metadata"), "annotations")
		}
		if !needsHash && behavior != "merge" && behavior != "replace" {
			resources = append(resources, []byte(object.Canonical(manifest.Object)))
			continue
		}
		builtIn, err := b.asBuiltInGenerator(k, manifest, behavior, needsHash)
		if err != nil {
			return nil, err
		}
		builtIns = append(builtIns, builtIn)
	}
	stream, err := yamlStream(resources)
	k.Resources = append(k.Resources, b.generate(k, "ksops", stream))
	return builtIns, err
}

func (b *builder) ksopsOutput(k *kustomization, configuration []byte) ([]object.Manifest, error) {
	var generator ksopsGenerator
	if json.Unmarshal(configuration, &generator) != nil || generator.Files == nil && generator.SecretFrom == nil {
		return nil, errors.New("it needs files, a list of paths, or secretFrom, a list of Secrets")
	}
	var manifests []object.Manifest
	for _, entry := range generator.Files {
		name, text, err := b.openForKSOPS(k, entry)
		if err != nil {
			return nil, err
		}
		found, err := object.Decode(name, text)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, found...)
	}
	for _, wanted := range generator.SecretFrom {
		secret, err := b.ksopsSecret(k, wanted)
		if err != nil {
			return nil, err
		}
		found, err := object.FromValue(secret, object.Origin{File: k.name()})
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, found...)
	}
	return manifests, nil
}

// openForKSOPS reads any file of the repository: Kustomize's load restrictions do not bind a plugin.
func (b *builder) openForKSOPS(k *kustomization, entry string) (name string, text []byte, err error) {
	file, _, err := k.locate(entry)
	if err != nil {
		return "", nil, err
	}
	name = k.mount.files.Name(file)
	data, err := k.mount.files.Read(file)
	if err != nil {
		return "", nil, err
	}
	if !sops.IsEncrypted(name, data) {
		return "", nil, hint.With(fmt.Errorf("%s is not encrypted with SOPS, or is damaged, so KSOPS refuses it", name),
			"Check it with `sops decrypt`. A plain manifest belongs under resources.")
	}
	text, err = b.opener().Open(sops.KSOPS, name, data)
	return name, text, err
}

func (b *builder) ksopsSecret(k *kustomization, wanted ksopsSecret) (map[string]any, error) {
	values := map[string]string{}
	for _, entry := range slices.Concat(wanted.Files, wanted.BinaryFiles) {
		key, file, hasKey := strings.Cut(entry, "=")
		if !hasKey {
			key, file = path.Base(entry), entry
		}
		_, text, err := b.openForKSOPS(k, file)
		if err != nil {
			return nil, err
		}
		values[key] = string(text)
	}
	for _, entry := range wanted.Envs {
		name, text, err := b.openForKSOPS(k, entry)
		if err != nil {
			return nil, err
		}
		variables, err := godotenv.UnmarshalBytes(text)
		if err != nil {
			// The parser's error quotes the file.
			return nil, hint.With(fmt.Errorf("%s is not a valid env file", name), "Write each line as NAME=value.")
		}
		maps.Copy(values, variables)
	}
	data := map[string]any{}
	for key, value := range values {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	secret := map[string]any{
		"apiVersion": "v1", "kind": object.Secret.Kind, "metadata": object.Unstructured(wanted.Metadata), "data": data,
	}
	if wanted.Type != "" {
		secret["type"] = wanted.Type
	}
	return secret, nil
}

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
