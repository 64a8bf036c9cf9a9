package object

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Redact removes the contents of obj, if it is a Secret, from a message about it.
// Admission policies are free to repeat what they refuse.
func Redact(message string, obj *unstructured.Unstructured) string {
	return RedactTexts(message, ContentsOf(obj))
}

// RedactTexts removes texts from a message: as they are, quoted, and in base64.
func RedactTexts(message string, texts []string) string { return Redactor(texts)(message) }

// Redactor is RedactTexts for many messages.
func Redactor(texts []string) func(message string) string {
	var forms []string
	for _, text := range texts {
		quoted := strconv.Quote(text)
		forms = append(forms, text, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(text)))
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var replacements []string
	for _, form := range forms {
		// Anything shorter occurs in every sentence, and replacing it would give it away.
		if len(form) >= 4 {
			replacements = append(replacements, form, Sensitive)
		}
	}
	return strings.NewReplacer(replacements...).Replace
}

// Hidden returns, as text, the strings and numbers of real that shown does not have in the same place.
func Hidden(real, shown any) []string {
	var texts []string
	switch real := real.(type) {
	case map[string]any:
		other, _ := shown.(map[string]any)
		for key, item := range real {
			texts = append(texts, Hidden(item, other[key])...)
		}
	case []any:
		other, _ := shown.([]any)
		for i, item := range real {
			var counterpart any
			if i < len(other) {
				counterpart = other[i]
			}
			texts = append(texts, Hidden(item, counterpart)...)
		}
	case string, int64, float64:
		if real != shown {
			texts = append(texts, fmt.Sprint(real))
		}
	}
	return texts
}

// ReplaceTexts returns a copy of value in which replace has changed the keys, the strings and the numbers.
func ReplaceTexts(value any, replace func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		replaced := make(map[string]any, len(value))
		// Two keys may become one, and the same of them has to win every time.
		for _, key := range slices.Sorted(maps.Keys(value)) {
			replaced[replace(key)] = ReplaceTexts(value[key], replace)
		}
		return replaced
	case []any:
		replaced := make([]any, len(value))
		for i, item := range value {
			replaced[i] = ReplaceTexts(item, replace)
		}
		return replaced
	case string, int64, float64:
		text := fmt.Sprint(value)
		if replaced := replace(text); replaced != text {
			return replaced
		}
	}
	return value
}
