package flux

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// dataReference is an entry of substituteFrom or of valuesFrom.
type dataReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Optional   bool   `json:"optional"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Literal    bool   `json:"literal"`
}

// data is what is known of a ConfigMap or a Secret.
type data struct {
	id object.ID
	// values has object.NotKnown for a key that a controller fills in. It has a Secret's values in clear.
	values map[string]string
	// isMissing reports that nothing in the tree is the object, or makes it.
	isMissing bool
	// isLive reports that it was read from the cluster. No plan changes it, so its masks need not follow its values.
	isLive bool
	// hasOtherKeys reports that it may have keys beyond those of values.
	hasOtherKeys bool
	// maker is what makes the object in the cluster, if the tree does not have the object itself.
	maker string
}

// String names the object, and says why it is not known.
func (d data) String() string {
	switch {
	case d.isMissing:
		return name(d.id) + ", which is not in the tree"
	case d.maker != "":
		return name(d.id) + ", which " + d.maker + " makes"
	}
	return name(d.id)
}

func (d data) isSecret() bool { return d.id.GroupKind() == object.Secret }

// copyFrom has the Flux Operator fill a ConfigMap or a Secret from another.
const copyFrom = operatorGroup + "/copyFrom"

// data reads what a reference names, in the namespace of the object that has it.
func (r *resolution) data(from dataReference) (data, error) {
	kind := schema.GroupKind{Kind: from.Kind}
	if kind != configMapKind && kind != object.Secret {
		return data{}, hint.With(fmt.Errorf("%s has the kind %q", from.Name, from.Kind), "Write ConfigMap or Secret.")
	}
	id := r.idOf(kind, r.id.Namespace, reference{Name: from.Name})
	r.node.Reads = append(r.node.Reads, id)
	manifest, found := r.find(id)
	if found && manifest.GetAnnotations()[copyFrom] != "" {
		var original reference
		original.Namespace, original.Name, _ = strings.Cut(manifest.GetAnnotations()[copyFrom], "/")
		id = r.idOf(kind, "", original)
		manifest, found = r.find(id)
	}
	if found {
		return dataOf(id, manifest), nil
	}
	if made, isMade := r.madeSecret(id); isMade {
		return made, nil
	}
	if !r.IsSettled {
		return data{}, ErrWaiting
	}
	if manifest, found := r.findLive(id, "v1"); found {
		d := dataOf(id, manifest)
		d.isLive = true
		return d, nil
	}
	return data{id: id, isMissing: true, hasOtherKeys: true}, nil
}

func dataOf(id object.ID, manifest object.Manifest) data {
	d := data{id: id, values: map[string]string{}}
	for key, value := range object.Map(manifest.Object, "data") {
		if d.isSecret() {
			d.values[key] = spec.SecretValue(manifest.Unstructured, key)
		} else {
			d.values[key], _ = value.(string)
		}
	}
	return d
}

// madeSecret returns the keys of a Secret that an ExternalSecret or a SealedSecret of the tree makes.
func (r *resolution) madeSecret(id object.ID) (data, bool) {
	if id.GroupKind() != object.Secret {
		return data{}, false
	}
	made := data{id: id, values: map[string]string{}}
	keys := map[string]any{}
	secret := reference{Name: id.Name}
	if sealed, found := r.Index.Find(r.idOf(sealedSecretKind, id.Namespace, secret)); found {
		made.maker = "a SealedSecret"
		maps.Copy(keys, object.Map(sealed.Object, "spec", "encryptedData"))
		maps.Copy(keys, object.Map(sealed.Object, "spec", "template", "data"))
	} else if external, found := r.Index.Find(r.idOf(externalSecretKind, id.Namespace, secret)); found {
		made.maker = "an ExternalSecret"
		keys, made.hasOtherKeys = externalKeys(object.Map(external.Object, "spec"))
	}
	for key := range keys {
		made.values[key] = object.NotKnown
	}
	return made, made.maker != ""
}

// externalKeys returns the keys that an ExternalSecret's spec names, and whether its Secret may have others.
func externalKeys(fields map[string]any) (keys map[string]any, hasOthers bool) {
	template := object.Map(fields, "target", "template")
	keys = map[string]any{}
	maps.Copy(keys, object.Map(template, "data"))
	hasOthers = template["templateFrom"] != nil
	if len(keys) > 0 && template["mergePolicy"] != "Merge" {
		return keys, hasOthers
	}
	for _, entry := range object.Maps(fields["data"]) {
		keys[object.String(entry, "secretKey")] = nil
	}
	return keys, hasOthers || fields["dataFrom"] != nil
}

// isPlaceholder matches what already stands for a value, as for one that is encrypted with SOPS.
var isPlaceholder = regexp.MustCompile(`^\((sensitive|generated|not-known)\)(-[0-9a-f]{8})?$`)

// shown returns what a render gets for a value. A Secret's is masked before a template can transform it.
// Booleans and empty strings stay, since they decide which objects a chart renders.
//
// Each place has a placeholder of its own. Otherwise two names or two keys that are made from different values would
// become one, and a switch from one value to another would not show.
func (r *resolution) shown(d data, place, value string) string {
	if value == object.NotKnown {
		return object.Derive(value, name(d.id), place)
	}
	isSwitch := slices.Contains([]string{"", "true", "false"}, value)
	if !d.isSecret() || isSwitch || isPlaceholder.MatchString(value) {
		return value
	}
	use := SecretUse{Secret: name(d.id), Place: place, reader: r.id, value: value}
	if r.Mask == nil || d.isLive {
		return use.Mask("")
	}
	return r.Mask(use)
}

// SecretUse is one value of a Secret, as one of Flux's objects reads it.
type SecretUse struct {
	// Secret is the Secret's name without its hash, and Place says which of its values this is.
	Secret, Place string

	reader object.ID
	value  string
}

// Content is the same for two uses that give one reader the same value in the same place. It has the value in clear.
func (u SecretUse) Content() string {
	return object.Canonical([]any{u.reader.String(), u.Place, u.value})
}

// Mask returns a placeholder that follows the Secret's name, the place and a tag, which may be empty.
func (u SecretUse) Mask(tag string) string {
	return object.Derive(object.WithTag(object.Sensitive, tag), u.Secret, u.Place)
}

// Masker returns a placeholder that differs from the former one if the value does.
type Masker func(SecretUse) string
