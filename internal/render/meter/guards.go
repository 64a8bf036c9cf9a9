package meter

import (
	"reflect"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
)

// guard names the Spliced method that a function's arguments go through.
type guard string

const (
	none     guard = ""
	whole    guard = "Whole"
	top      guard = "Top"
	pieces   guard = "Pieces"
	document guard = "Document"
)

// replaced maps the name of each function that the Meter replaces to the name of its method.
var replaced = splice.Replacements[*Meter]()

// Replaces reports whether the Meter has a method for a function.
func Replaces(function string) bool { return replaced[function] != "" }

// Functions returns the Meter's replacements, by the name of the function that each replaces.
func Functions(m *Meter) map[string]any {
	functions := map[string]any{}
	for function, method := range replaced {
		functions[function] = reflect.ValueOf(m).MethodByName(method).Interface()
	}
	return functions
}

// lighter holds the functions that need another guard than whole, which is safe for any.
var lighter = func() map[string]guard {
	guards := map[string]guard{}
	for g, functions := range map[guard]string{
		// These neither copy nor print what they are given.
		none: `and or not len index slice lt le gt ge include tpl required fail lookup
			default empty coalesce all any ternary
			hasKey get set unset dig list tuple first last mustFirst mustLast kindIs kindOf typeIs typeIsLike typeOf
			trunc trim trimAll trimPrefix trimSuffix contains hasPrefix hasSuffix semverCompare`,
		top: `append push prepend concat rest initial reverse compact chunk uniq without has
			keys values pluck pick omit deepEqual
			mustAppend mustPush mustPrepend mustRest mustInitial mustReverse mustCompact mustChunk
			mustUniq mustWithout mustHas mustSlice`,
		pieces:   `split splitn splitList regexSplit regexFindAll mustRegexSplit mustRegexFindAll`,
		document: `fromYaml fromYamlArray fromJson fromJsonArray mustFromJson fromToml`,
	} {
		for function := range strings.FieldsSeq(functions) {
			guards[function] = g
		}
	}
	return guards
}()

func guardOf(function string) guard {
	if g, found := lighter[function]; found || Replaces(function) {
		return g
	}
	return whole
}

// printsWhatIsCounted holds common functions whose result is a text that has been
// counted in the making, so that printing it needs no guard.
var printsWhatIsCounted = map[string]bool{
	"include": true, "tpl": true, "indent": true, "nindent": true, "printf": true, "replace": true, "join": true,
	"quote": true, "squote": true, "toYaml": true, "toJson": true, "b64enc": true, "sha256sum": true,
}

// copiesFiles reports whether a word ends in a method of Helm's .Files that makes a new text.
func copiesFiles(word string) bool {
	switch word[strings.LastIndexByte(word, '.')+1:] {
	case "Get", "Lines", "AsConfig", "AsSecrets":
		return true
	}
	return false
}
