package appset

import (
	"errors"
	"regexp"
	"strings"

	"github.com/gosimple/slug"
	"k8s.io/apimachinery/pkg/util/validation"
)

const slugLength = 50

var notInNames = regexp.MustCompile(`[^a-z0-9.-]`)

// normalize makes text fit to be the name of an object.
func normalize(text string) string {
	name := notInNames.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(cut(name, validation.DNS1123SubdomainMaxLength), "-.")
}

// branchSlug, like slugify, cuts for itself: the library's length is a global variable.
func branchSlug(branch string) string {
	return cutAtDash(slug.Make(strings.ReplaceAll(branch, "_", "-")), slugLength)
}

// slugify takes an optional length, optionally whether to cut only between words, and the text.
func slugify(arguments ...any) (string, error) {
	if len(arguments) == 0 {
		return "", nil
	}
	options := []any{slugLength, true}
	copy(options, arguments[:len(arguments)-1])
	length, isLength := options[0].(int)
	betweenWords, isFlag := options[1].(bool)
	text, isText := arguments[len(arguments)-1].(string)
	hasRightTypes := isLength && isFlag && isText
	if !hasRightTypes || length < 0 {
		return "", errors.New("it takes an optional length, an optional true or false, and a string")
	}
	if !betweenWords {
		return slug.Make(cut(normalize(text), length)), nil
	}
	return cutAtDash(slug.Make(normalize(text)), length), nil
}

func cut(text string, length int) string {
	return text[:min(len(text), length)]
}

// cutAtDash keeps as many whole words as fit. A length of 0 is no limit.
func cutAtDash(text string, length int) string {
	if length == 0 || len(text) <= length {
		return text
	}
	if dash := strings.LastIndexByte(text[:length+1], '-'); dash >= 0 {
		return text[:dash]
	}
	return text[:length]
}
