package object

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
)

// ShortestKnown is the least length of a known secret that is looked for in other values.
const ShortestKnown = 8

// Conceal masks, in place, all of an object that a plan must not print: what Apply masks, the credentials outside a
// Secret's data, and the hashes against which a guess could be tested.
func (m Mask) Conceal(cluster string, obj *unstructured.Unstructured) {
	w := m.concealer(cluster, obj)
	m.Apply(cluster, obj)
	w.object(obj)
}

// ConcealRest is Conceal for an object that Apply has masked already.
func (m Mask) ConcealRest(cluster string, obj *unstructured.Unstructured) {
	m.concealer(cluster, obj).object(obj)
}

// Hiding returns a mask that also conceals the hashes of some names.
func (m Mask) Hiding(names HashedNames) Mask {
	m.names = names
	return m
}

func (m Mask) concealer(cluster string, obj *unstructured.Unstructured) *concealer {
	return &concealer{
		replace: m.replacer(cluster), own: knownOf(obj), stems: m.names.stemsFor(cluster, obj.GetNamespace()),
	}
}

// ShownID returns an identity with its name as Conceal leaves it.
func (m Mask) ShownID(id ID) ID {
	id.Name = replaceInName(id, m.names.stemsFor(id.Cluster, id.Namespace), m.replacer(id.Cluster))
	return id
}

func (m Mask) replacer(cluster string) Replacer {
	return func(place, text string) string { return sensitiveWith(m.tagIn(cluster, place+text)) }
}

// WithoutHashes masks the hashes in the names of the objects that a message is about.
func WithoutHashes(message string) string {
	return replaceSpans(message, credential.FindHashesInMessage(message), func(string) string { return Sensitive })
}

// CredentialsOf returns the credentials that obj has outside a Secret's data.
func CredentialsOf(obj *unstructured.Unstructured) (found []string) {
	ReplaceCredentials(obj, func(_, text string) string {
		found = append(found, text)
		return text
	})
	return found
}

// ReplaceCredentials is ReplaceConcealed without the hashes, so that every name stays.
func ReplaceCredentials(obj *unstructured.Unstructured, replace Replacer) {
	w := concealer{replace: replace, skipsHashes: true}
	w.object(obj)
}

// Replacer returns what is to stand for a text that must not be shown. No two texts of an object have the same place.
type Replacer func(place, text string) string

// ReplaceConcealed replaces what Conceal masks beyond Apply. It passes over masks and placeholders, and does not write
// to obj where replace returns its text.
func ReplaceConcealed(obj *unstructured.Unstructured, replace Replacer) {
	w := concealer{replace: replace, own: knownOf(obj)}
	w.object(obj)
}

func knownOf(obj *unstructured.Unstructured) credential.Known {
	return credential.NewKnown(slices.DeleteFunc(ContentsOf(obj), standsIn), ShortestKnown)
}

func replaceInName(id ID, stems []credential.Stem, replace Replacer) string {
	hashes := append(credential.FindHashInName(id.Kind, id.Name), credential.FindAfterStems(stems, id.Name)...)
	return replaceSpans(id.Name, credential.Merge(hashes), func(hash string) string {
		return replace(Canonical([]any{id.Kind, id.Namespace, strings.TrimSuffix(id.Name, hash)}), hash)
	})
}

func replaceSpans(text string, spans []credential.Span, replace func(string) string) string {
	if len(spans) == 0 {
		return text
	}
	var replaced strings.Builder
	done := 0
	for _, span := range spans {
		replaced.WriteString(text[done:span.Start] + replace(span.Of(text)))
		done = span.End
	}
	return replaced.String() + text[done:]
}

// concealer walks one object.
type concealer struct {
	replace     Replacer
	skipsHashes bool
	// stems are those of the hashed names that the object may have.
	stems []credential.Stem

	id        ID
	shownName string
	// own are the values of the object, if it is a Secret.
	own credential.Known
	// path has the keys, and the names of the list items, that lead to the value at hand. It has no positions, so that
	// a value keeps its place when an item is inserted before it.
	path []string
	// counts holds how many texts were found under each path and label.
	counts map[string]int
	// patchesSecret reports that the value at hand is in a patch that may reach a Secret.
	patchesSecret bool
}

func (w *concealer) object(obj *unstructured.Unstructured) {
	if KindOf(obj) == CRD {
		// A schema describes credentials, and holds none.
		return
	}
	w.id = IDOf("", obj)
	w.shownName = w.id.Name
	if !w.skipsHashes {
		w.shownName = replaceInName(w.id, w.stems, w.replace)
	}
	w.counts = map[string]int{}
	w.fields(obj.Object, credential.Field{})
}

// hasFreeFormKeys reports whether a map of this name has keys that its author chooses.
func hasFreeFormKeys(name string) bool {
	name = strings.ToLower(name)
	return name == "data" || strings.HasSuffix(name, "annotations") || strings.HasSuffix(name, "labels")
}

// fields walks a map, which is the value of outer.
func (w *concealer) fields(fields map[string]any, outer credential.Field) {
	variable, _ := fields["name"].(string)
	// The object's own labels and annotations are two keys deep. Any deeper ones belong to a template.
	const ownMetadataDepth = 2
	isPodMetadata := outer.Parent == "metadata" && len(w.path) > ownMetadataDepth
	isFreeForm := hasFreeFormKeys(outer.Name)
	isInSecretPatch := w.patchesSecret
	for key, value := range fields {
		field := credential.Field{Name: key, Parent: outer.Name, IsFreeForm: isFreeForm, RollsPods: isPodMetadata}
		w.patchesSecret = isInSecretPatch || key == "patch" && mayTargetSecret(Map(fields, "target"))
		switch {
		case key == "value" && isSecretOperation(fields, w.patchesSecret):
			field.Name = secretData
		case key == "value" && variable != "":
			field.Name, field.IsFreeForm = variable, true
		case key == "value":
			field.Name = outer.Name
		case key == "secretKey" && fields["remoteRef"] != nil:
			// An ExternalSecret names a key of the Secret that it makes.
			field.Name = ""
		case isSecretData(fields, key) && len(w.path) == 0 && w.id.GroupKind() == Secret:
			// Apply masks these.
			continue
		case isSecretData(fields, key):
			field.Name = secretData
		}
		w.path = append(w.path, key)
		if replaced, isReplaced := w.value(value, field); isReplaced {
			fields[key] = replaced
		}
		w.path = w.path[:len(w.path)-1]
	}
	w.patchesSecret = isInSecretPatch
}

// isSecretOperation reports whether a map is an operation of a JSON patch that sets a Secret's values.
func isSecretOperation(fields map[string]any, patchesSecret bool) bool {
	return fields["op"] != nil && isSecretPointer(String(fields, "path"), patchesSecret)
}

// secretData stands for the key of a Secret's data, where that Secret is part of another object.
const secretData = "data of a Secret"

func isSecretData(fields map[string]any, key string) bool {
	return (key == "data" || key == "stringData") && fields["kind"] == Secret.Kind
}

// items walks a list. An item goes by the name of its list, or by the flag before it.
func (w *concealer) items(items []any, list credential.Field) {
	field := list
	for i, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		w.path = append(w.path, name)
		if replaced, isReplaced := w.value(item, field); isReplaced {
			items[i] = replaced
		}
		w.path = w.path[:len(w.path)-1]

		field = list
		if text, _ := item.(string); isFlag(text) && i+1 < len(items) {
			if next, _ := items[i+1].(string); !strings.HasPrefix(next, "--") {
				field.Name = text
			}
		}
	}
}

func isFlag(text string) bool {
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ")
}

// value walks any value, and returns what is to stand for it if that is something else.
func (w *concealer) value(value any, field credential.Field) (replaced string, isReplaced bool) {
	var text string
	switch value := value.(type) {
	case map[string]any:
		w.fields(value, field)
		return "", false
	case []any:
		w.items(value, field)
		return "", false
	case string:
		text = value
	case int64, float64:
		text = fmt.Sprint(value)
	default:
		return "", false
	}
	isOwnName := text == w.id.Name && field.Name == "name"
	if isOwnName {
		return w.shownName, w.shownName != text
	}
	spans := w.find(text, field)
	labels := labelsOf(text, spans)
	replaced = replaceSpans(text, spans, func(found string) string {
		label := labels[0]
		labels = labels[1:]
		if standsIn(found) {
			return found
		}
		path := Canonical(w.path) + label
		w.counts[path]++
		return w.replace(Canonical([]any{w.id.Kind, w.id.Namespace, w.id.Name, path, w.counts[path]}), found)
	})
	return replaced, replaced != text
}

// labelsOf returns the word before each span of a text, which is usually its key. With it, a value keeps its place
// when another is inserted before it.
func labelsOf(text string, spans []credential.Span) (labels []string) {
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`{[,"'`, r) }
	done := 0
	for _, span := range spans {
		before := strings.TrimRightFunc(text[done:span.Start], isPunctuation)
		// The name of a variable, or the path of an operation, stands before this key.
		before = strings.TrimRightFunc(strings.TrimSuffix(before, "value"), isPunctuation)
		labels = append(labels, before[strings.LastIndexFunc(before, isSeparator)+1:])
		done = span.End
	}
	return labels
}

// copyOfSecret matches the copy of a Secret that a tool keeps in an annotation, as kapp does.
var copyOfSecret = regexp.MustCompile(`"(data|stringData)":\s*\{`)

func (w *concealer) find(text string, field credential.Field) []credential.Span {
	isSecretMetadata := w.id.GroupKind() == Secret && field.IsFreeForm
	isCopy := isSecretMetadata && (w.own.In(text) || copyOfSecret.MatchString(text))
	if isCopy || field.Parent == secretData || field.Name == secretData {
		return []credential.Span{{End: len(text)}}
	}
	name := field.Name
	if strings.HasSuffix(field.Parent, "Ref") || strings.HasPrefix(field.Parent, "existing") {
		// The fields of a reference name keys.
		name = ""
	}
	spans := credential.Find(name, text)
	if holdsManifests(field.Name) {
		spans = credential.Merge(append(spans, findEmbedded(text, w.patchesSecret)...))
	}
	if !w.skipsHashes {
		hashes := append(credential.FindHashes(field, text), credential.FindAfterStems(w.stems, text)...)
		spans = credential.Merge(append(spans, hashes...))
	}
	return spans
}

// standIn matches what the plan shows in place of a value, in whichever case a template has put it.
// Found text may end before the tag of a mask.
var standIn = regexp.MustCompile(`(?i)^(Bearer |Basic )?` +
	`\((sensitive|generated|changed|added by hand)(,| [0-9a-f]{16}|, new value)?\)?(-[0-9a-f]{8})?\s*$`)

func standsIn(text string) bool { return standIn.MatchString(text) }
