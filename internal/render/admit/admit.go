// Package admit checks rendered objects, and brings them into the form in which
// server-side apply gives what kubectl apply would have given.
package admit

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Manifests checks and rewrites, in place, the objects of one application. It
// returns warnings about what it rewrote.
func Manifests(manifests []object.Manifest) (warnings []string, err error) {
	for _, manifest := range manifests {
		found, err := admit(manifest, manifests)
		if err != nil {
			return nil, fmt.Errorf("%s: %s %w", manifest.Origin, describe(manifest), err)
		}
		for _, warning := range found {
			warnings = append(warnings, fmt.Sprintf("%s: %s %s", manifest.Origin, describe(manifest), warning))
		}
	}
	return warnings, nil
}

// admit checks and rewrites one object. Its errors and warnings, and those of the functions
// that it calls, are the rest of a sentence that starts with the object's name.
func admit(manifest object.Manifest, all []object.Manifest) (warnings []string, err error) {
	if isEncrypted(manifest) {
		return nil, hint.With(errors.New("is encrypted with SOPS, and ciphertext is never applied"),
			"Only whole files can be decrypted. Have the encrypted file read as a manifest, as a Helm value file, "+
				"or by a secretGenerator or a KSOPS generator.")
	}
	if err := checkIdentity(manifest); err != nil {
		return nil, err
	}
	object.StripServerFields(manifest.Unstructured)
	metadata := object.Map(manifest.Object, "metadata")
	for _, name := range []string{"labels", "annotations"} {
		if err := checkStrings(metadata, name, "metadata."); err != nil {
			return nil, err
		}
		// An object that was exported from a cluster must not bring an owner mark with it.
		isOurs := func(key string, _ any) bool { return strings.HasPrefix(key, owner.Prefix) }
		maps.DeleteFunc(object.Map(metadata, name), isOurs)
	}
	if object.KindOf(manifest.Unstructured) == object.Secret {
		return nil, mergeStringData(manifest.Object)
	}
	if object.IsBuiltIn(object.KindOf(manifest.Unstructured).Group) {
		return collapseRepeats(manifest, all)
	}
	return nil, nil
}

func describe(manifest object.Manifest) string {
	if strings.HasPrefix(manifest.GetKind(), sops.Prefix) {
		return "the object"
	}
	return strings.TrimSpace(manifest.GetKind() + " " + manifest.GetName())
}

func checkIdentity(manifest object.Manifest) error {
	if version, err := schema.ParseGroupVersion(manifest.GetAPIVersion()); err != nil || version.Version == "" {
		return hint.With(errors.New("has no valid apiVersion"), "Give it one, such as v1 or apps/v1.")
	}
	if err := checkKind(manifest.GroupVersionKind()); err != nil {
		return err
	}
	metadata := object.Map(manifest.Object, "metadata")
	for _, name := range []string{"name", "namespace"} {
		if _, isString := metadata[name].(string); !isString && metadata[name] != nil {
			return notAString("metadata." + name)
		}
	}
	if manifest.GetName() == "" && (manifest.GetGenerateName() == "" || !object.IsHook(manifest.Unstructured)) {
		return hint.With(errors.New("has no name"), "Set metadata.name. Only a hook may have generateName alone.")
	}
	name := manifest.GetName()
	if strings.ContainsAny(name+manifest.GetNamespace(), "/%\n") || name == "." || name == ".." {
		return hint.With(errors.New("has a name or namespace that no object can have"),
			"Correct it. Names contain no / or %%.")
	}
	return nil
}

var kindName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

// checkKind finds a misspelt kind without a cluster. A render that has no cluster to refuse
// a misspelt Secret would print it in clear.
func checkKind(kind schema.GroupVersionKind) error {
	if !kindName.MatchString(kind.Kind) {
		return hint.With(fmt.Errorf("has the kind %+q, which no cluster can serve", kind.Kind),
			"Correct it. A kind has only ASCII letters, digits and dashes.")
	}
	if object.IsBuiltIn(kind.Group) && !scheme.Scheme.Recognizes(kind) {
		for name := range scheme.Scheme.KnownTypes(kind.GroupVersion()) {
			if strings.EqualFold(name, kind.Kind) {
				return hint.With(errors.New("has its kind in the wrong letter case"), "Write %s.", name)
			}
		}
	}
	return nil
}

func notAString(path string) error {
	return hint.With(fmt.Errorf("has a value at %s that is not a string", path),
		"Quote it. YAML reads bare numbers as numbers, and yes, no, on and off as booleans.")
}

// checkStrings checks a map of strings, in which the server reads null as "".
func checkStrings(parent map[string]any, name, prefix string) error {
	values, isMap := parent[name].(map[string]any)
	if !isMap && parent[name] != nil {
		return hint.With(fmt.Errorf("has a value at %s%s that is not a map", prefix, name),
			"Write it as keys with string values.")
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if values[key] == nil {
			values[key] = ""
		} else if _, isString := values[key].(string); !isString {
			return notAString(prefix + name + "." + key)
		}
	}
	return nil
}

// mergeStringData moves stringData into data. The server never stores stringData,
// so an apply could neither remove a key from it nor show that a key had drifted. Checking
// the values here also keeps the server from repeating them in a refusal.
func mergeStringData(secret map[string]any) error {
	for _, name := range []string{"data", "stringData"} {
		if err := checkStrings(secret, name, ""); err != nil {
			return err
		}
	}
	data := map[string]any{}
	encoded := object.Map(secret, "data")
	for _, key := range slices.Sorted(maps.Keys(encoded)) {
		text, _ := encoded[key].(string)
		value, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			if !object.HoldsPlaceholder(text) {
				return hint.With(fmt.Errorf("has a value at data.%s that is not base64", key),
					"Encode it, or move it to stringData.")
			}
			// The render with the real values checks what the placeholder stands for.
			value = []byte(text)
		}
		data[key] = base64.StdEncoding.EncodeToString(value)
	}
	for key, value := range object.Map(secret, "stringData") {
		text, _ := value.(string)
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(secret, "stringData")
	if len(data) > 0 {
		secret["data"] = data
	}
	return nil
}
