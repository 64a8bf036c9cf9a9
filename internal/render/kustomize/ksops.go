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
// It returns the entry of a new file with what is left for the library, or "" if there is no KSOPS generator.
func (b *builder) withoutKSOPS(k *kustomization, name string, text []byte) (string, error) {
	configurations, err := parseResources(text)
	if err != nil || !slices.ContainsFunc(configurations, isKSOPS) {
		// checkPlugins explains the error.
		return "", nil
	}
	var left [][]byte
	for _, configuration := range configurations {
		documents, err := b.forLibrary(k, configuration)
		if err != nil {
			return "", hint.With(fmt.Errorf("%s: %s %s: %w", name, configuration.GetKind(), configuration.GetName(), err),
				"Correct the generator. Its paths start from the kustomization's directory.")
		}
		left = append(left, documents...)
	}
	stream, err := yamlStream(left)
	return b.generate(k, "plugins", stream), err
}

// forLibrary returns the configurations that the library is to run in place of one generator or transformer.
func (b *builder) forLibrary(k *kustomization, configuration *resource.Resource) ([][]byte, error) {
	written, err := configuration.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if isKSOPS(configuration) {
		return b.runKSOPS(k, written)
	}
	return [][]byte{written}, k.checkPlugin(configuration)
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
