package predecessor

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// A predecessor's objects were rendered with real values, so no placeholder says where a secret has gone. They are
// searched for what the state had as sensitive, for what is plainly a credential, and for the data of Secrets.

// shortestValue is the least length of a secret value that is looked for. A shorter text occurs by chance.
const shortestValue = 4

// Secrets are the texts to mask in a predecessor's objects.
type Secrets struct {
	// Paths are those of the release's values that have a secret. A list counts as one value.
	Paths []string
	// values are the texts at those paths, and contents the data of Secrets.
	values, contents []string
}

func (s *Secrets) add(other Secrets) {
	s.Paths = append(s.Paths, other.Paths...)
	s.values = append(s.values, other.values...)
	s.contents = append(s.contents, other.contents...)
}

// SecretsOf returns the secrets among some objects, and among the values that they were rendered with.
func SecretsOf(values map[string]any, clues Clues, objects []Object) Secrets {
	var secrets Secrets
	var public strings.Builder
	for _, obj := range objects {
		if obj.GroupKind() == object.Secret {
			secrets.contents = append(secrets.contents, object.ContentsOf(&unstructured.Unstructured{Object: obj.Manifest})...)
		} else {
			public.WriteString(object.Canonical(obj.Manifest))
		}
	}
	credentials := object.CredentialsOf(&unstructured.Unstructured{Object: map[string]any{"values": values}})
	isSecret := func(text string) bool {
		isPartOfSecret := slices.ContainsFunc(secrets.contents, func(content string) bool {
			return len(text) >= shortestValue && strings.Contains(content, text)
		})
		return slices.Contains(secrets.contents, text) ||
			isPartOfSecret && !strings.Contains(public.String(), text) ||
			slices.ContainsFunc(credentials, func(found string) bool { return strings.Contains(text, found) })
	}
	VisitValues(values, func(path string, value any) {
		texts := slices.DeleteFunc(object.Hidden(value, nil), func(text string) bool { return text == "" })
		if !clues.hides(path) {
			texts = slices.DeleteFunc(texts, func(text string) bool { return !isSecret(text) })
		}
		if len(texts) > 0 {
			secrets.Paths = append(secrets.Paths, path)
			secrets.values = append(secrets.values, texts...)
		}
	})
	return secrets
}

// hides reports whether the state has not had a release's value in clear.
func (c Clues) hides(path string) bool {
	isRelated := func(other string) bool { return isWithin(path, other) || isWithin(other, path) }
	return slices.ContainsFunc(c.Sensitive, isRelated) || c.Plain != nil && !c.Plain[path]
}

func isWithin(path, ancestor string) bool { return strings.HasPrefix(path+".", ancestor+".") }

// VisitValues visits, in order, whatever is not a map among some values. A path has a dot between its keys.
func VisitValues(values map[string]any, visit func(path string, value any)) {
	mapValues(values, "", func(path string, value any) (any, bool) {
		visit(path, value)
		return nil, false
	})
}

// mapValues returns a copy of values with what change gives for each that is not a map, if change keeps that.
func mapValues(
	values map[string]any, prefix string, change func(path string, value any) (changed any, isKept bool),
) map[string]any {
	mapped := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, _ := values[key].(map[string]any)
		if len(inner) == 0 {
			if changed, isKept := change(prefix+key, values[key]); isKept {
				mapped[key] = changed
			}
		} else if inner = mapValues(inner, prefix+key+".", change); len(inner) > 0 {
			mapped[key] = inner
		}
	}
	return mapped
}

// Without returns a release's values without those that have a secret.
func (s Secrets) Without(values map[string]any) map[string]any {
	return mapValues(values, "", func(path string, value any) (any, bool) {
		return value, !slices.Contains(s.Paths, path)
	})
}

func secretsOfObject(manifest map[string]any, sensitive []string) Secrets {
	var secrets Secrets
	VisitValues(manifest, func(path string, value any) {
		if (Clues{Sensitive: sensitive}).hides(path) {
			secrets.values = append(secrets.values, object.Hidden(value, nil)...)
		}
	})
	return secrets
}

// ObjectClues returns the clues to one object, of which the fields at some paths are sensitive. Its live object has
// the values that they mask.
func ObjectClues(manifest *unstructured.Unstructured, sensitive []string) Clues {
	clues := Clues{Sensitive: sensitive}
	masked := decode("", object.Canonical(manifest.Object))
	if len(masked) != 1 {
		return clues
	}
	object.Mask{}.Conceal("", masked[0].Unstructured)
	clues.Manifest = mapValues(masked[0].Object, "", func(path string, value any) (any, bool) {
		if clues.hides(path) {
			return object.Sensitive, true
		}
		return value, true
	})
	return clues
}

// Masker returns a function that gives a copy of a manifest without the secrets. It leaves what names the object.
func (s Secrets) Masker() func(manifest map[string]any) map[string]any {
	values := credential.NewKnown(s.values, shortestValue)
	contents := credential.NewKnown(s.contents, object.ShortestKnown)
	placeholder := func(string) string { return object.Sensitive }
	mask := func(text string) string { return values.Replace(contents.Replace(text, placeholder), placeholder) }
	return func(manifest map[string]any) map[string]any {
		original := &unstructured.Unstructured{Object: manifest}
		if object.KindOf(original) == object.CRD {
			return manifest
		}
		masked := &unstructured.Unstructured{Object: maskTexts(manifest, mask).(map[string]any)}
		masked.SetGroupVersionKind(original.GroupVersionKind())
		masked.SetNamespace(original.GetNamespace())
		masked.SetName(original.GetName())
		return masked.Object
	}
}

// maskTexts is object.ReplaceTexts without the keys, by which a masked object is set against its real form.
func maskTexts(value any, mask func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, item := range value {
			masked[key] = maskTexts(item, mask)
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = maskTexts(item, mask)
		}
		return masked
	}
	return object.ReplaceTexts(value, mask)
}
