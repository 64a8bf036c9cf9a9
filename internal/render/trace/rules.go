package trace

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
)

// Each of these is the rest of a sentence that starts with "an unknown value".
var (
	errCondition = errors.New("reaches a condition")
	errRange     = errors.New("reaches a range")
	errKey       = errors.New("is used as a key or a name")
	errCode      = errors.New("is run as a template, by tpl")
)

// call is a call of a function that has returned. A number, a boolean or nil in its code is nil among its arguments.
type call struct {
	function  string
	arguments []any
	result    any
}

// text returns an argument if it is a string.
func (c call) text(position int) string {
	if position >= len(c.arguments) {
		return ""
	}
	text, _ := c.arguments[position].(string)
	return text
}

func (c call) last() any { return c.arguments[len(c.arguments)-1] }

// rule says what a function does with its arguments. A function that has none is taken to inspect them.
type rule int

const (
	// carries puts its arguments, or their items, into its result, and does not look at them.
	carries rule = iota + 1
	// selects is like carries, and takes some arguments for keys.
	selects
	// merges joins maps, and may drop an entry that is null.
	merges
	// measures reads only the length or the keys of its first argument.
	measures
	// tests reads only whether its arguments are empty.
	tests
	// chooses returns one of its arguments, by which of them are empty.
	chooses
	// types reads only the type of its last argument.
	types
	// prints returns a text that has its arguments in it.
	prints
	// encodes returns a text that is not empty unless its argument is, and has no template code.
	encodes
	// computes returns a text or a number, and has no other effect.
	computes
	// parses reads a text as YAML or JSON.
	parses
)

var rules = func() map[string]rule {
	all := map[string]rule{}
	for r, functions := range map[rule]string{
		// If required stops the real render, there is no plan to contradict.
		carries: `list tuple append push prepend concat first last rest initial reverse ternary required deepCopy
			mustAppend mustPush mustPrepend mustFirst mustLast mustRest mustInitial mustReverse mustDeepCopy`,
		selects:  `dict get set unset pick omit index dig include`,
		merges:   `merge mergeOverwrite mustMerge mustMergeOverwrite`,
		measures: `len keys values hasKey`,
		tests:    `not empty all any`,
		chooses:  `default coalesce`,
		types:    `typeIs typeIsLike typeOf kindIs kindOf`,
		prints: `quote squote toString print println printf cat join indent nindent trim trimAll trimPrefix trimSuffix
			toYaml toYamlPretty toToml toJson toRawJson toPrettyJson mustToJson mustToRawJson mustToPrettyJson
			mustToYaml mustToToml`,
		encodes: `b64enc b32enc sha1sum sha256sum sha512sum adler32sum`,
		computes: `upper lower title trunc substr replace nospace kebabcase snakecase camelcase base dir urlquery
			b64dec b32dec regexReplaceAll regexReplaceAllLiteral regexFind int int64 float64 atoi add sub mul div max min`,
		parses: `fromYaml fromYamlArray fromJson fromJsonArray mustFromJson`,
	} {
		for function := range strings.FieldsSeq(functions) {
			all[function] = r
		}
	}
	return all
}()

// judge returns an error if an unknown argument of a call may decide anything. If the argument bears on the result,
// and the result does not show that, judge returns the stand-in that has to take the result's place.
func (t *Tracer) judge(c call) (standIn string, err error) {
	switch {
	case isBlindToMasks(c):
		return "", nil
	case c.function == "tpl" && unknown.In(c.text(0)):
		// Template code can change the values that other templates read.
		return "", errCode
	case c.function == "tpl":
		return "", nil
	case c.function == "splicedRange":
		return "", t.judgeRange(c.last())
	}
	switch rules[c.function] {
	case carries:
		return "", nil
	case selects:
		return "", t.judgeKeys(c)
	case merges:
		for _, key := range t.search(c.arguments...).nullable {
			t.removable[key] = true
		}
		return "", nil
	case measures:
		if slices.ContainsFunc(c.arguments, func(argument any) bool { return !t.hasKnownShape(argument) }) {
			return "", passedTo(c)
		}
		return "", nil
	case tests:
		for _, argument := range c.arguments {
			if err := t.checkTruth(argument); err != nil {
				return "", err
			}
		}
		return "", nil
	case chooses:
		err := t.checkTruth(c.result)
		if err != nil && isUnknownText(c.result) {
			// Whichever argument is chosen, it is now an unknown value.
			return unknown.Any, nil
		}
		return "", err
	case types:
		if subject, _ := c.last().(string); unknown.IsWhole(subject) || len(c.arguments) > 1 && unknown.In(c.text(0)) {
			return "", errCondition
		}
		return "", nil
	}
	return t.judgeReader(c)
}

// judgeReader judges a function that reads all of its arguments.
func (t *Tracer) judgeReader(c call) (standIn string, err error) {
	if !t.search(c.arguments...).found {
		return "", nil
	}
	switch rules[c.function] {
	case prints:
		if isUnknownText(c.result) && printsAll(c) {
			return "", nil
		}
		return unknown.Text, nil
	case encodes:
		return unknown.Encoded(c.text(0)), nil
	case computes:
		return unknown.Text, nil
	}
	return "", passedTo(c)
}

func passedTo(c call) error { return fmt.Errorf("is passed to %s", c.function) }

// judgeRange judges a range whose body may generate a value. Such a value is named after the item of a list.
func (t *Tracer) judgeRange(collection any) error {
	if !t.hasKnownShape(collection) {
		return errRange
	}
	if reflect.ValueOf(collection).Kind() == reflect.Slice && t.search(collection).found {
		t.hasUnknownItems = true
	}
	return nil
}

func (t *Tracer) judgeKeys(c call) error {
	var keys []any
	switch c.function {
	case "dict":
		for i := 0; i < len(c.arguments); i += 2 {
			keys = append(keys, c.arguments[i])
		}
	case "include":
		keys = c.arguments[:1]
	case "dig":
		keys = c.arguments[:len(c.arguments)-2]
	case "set":
		keys = c.arguments[1:2]
	default:
		keys = c.arguments[1:]
	}
	if _, isByte := c.result.(uint8); isByte && t.search(c.arguments[0]).found {
		// index has reached into a text.
		return passedTo(c)
	}
	if t.search(keys...).found {
		return errKey
	}
	return nil
}

// lossyVerb matches a format in which an argument may not be printed as it is.
var lossyVerb = regexp.MustCompile(`%[^svqd]`)

// printsAll reports whether the known parts of a printing function's result are the same for any unknown value.
func printsAll(c call) bool {
	switch c.function {
	case "printf":
		return !unknown.In(c.text(0)) && !lossyVerb.MatchString(strings.ReplaceAll(c.text(0), "%%", ""))
	case "trimAll", "trimPrefix", "trimSuffix":
		return !hasLetterOrDigit(c.text(0))
	}
	return true
}

// isBlindToMasks reports whether a call has a masked value, and does the same whatever tag its placeholder has.
func isBlindToMasks(c call) bool {
	switch {
	case c.function == "tpl" || c.function == "b64dec" || rules[c.function] == parses:
		return unknown.IsMasked(c.text(0))
	case c.function == "contains":
		return c.text(0) == "{{" && unknown.IsMasked(c.text(1))
	case c.function == "eq" || c.function == "ne":
		isMasked := unknown.IsMasked(c.text(0)) || unknown.IsMasked(c.text(1))
		isWithEmpty := c.text(0) == "" || c.text(1) == ""
		return isMasked && isWithEmpty && len(c.arguments) == 2
	}
	return false
}
