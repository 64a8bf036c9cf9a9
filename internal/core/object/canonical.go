package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

// Canonical writes a value that was decoded from JSON in one fixed form:
// compact, with sorted keys, and without escapes for HTML.
func Canonical(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		// Whatever came from JSON goes back to it.
		panic(fmt.Sprintf("object: a %T is not JSON: %v", value, err))
	}
	return escape(strings.TrimSuffix(text.String(), "\n"), isUnsafeInYAML)
}

// isUnsafeInYAML matters because the API server reads an apply as YAML, which refuses
// these characters or, for U+0085, takes it for a line break.
func isUnsafeInYAML(r rune) bool {
	switch r {
	case 0xfeff, 0xfffe, 0xffff:
		return true
	}
	return r >= 0x7f && r <= 0x9f
}

// Printable is Canonical in a form that Unicode normalisation leaves as it is.
// Terraform normalises every string, which would change what the text says.
// The form also keeps control characters from reaching the terminal through a plan.
func Printable(value any) string {
	text := Canonical(value)
	if hasRawControl(value) {
		// Terraform takes a text apart only if it starts with a bracket, and else quotes it.
		text = " " + text
	}
	if norm.NFC.IsNormalString(text) {
		return text
	}
	return escape(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// hasRawControl finds what Terraform would pass to the terminal: a control character in a
// string of several lines, also within a string that is itself JSON.
func hasRawControl(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			if hasRawControl(item) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, hasRawControl)
	case string:
		// JSON can have a line break in a string only as an escape, so a text without one need not be decoded.
		if strings.Contains(value, `\`) && hasRawControl(embeddedJSON(value)) {
			return true
		}
		isRawControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		isMultiline := strings.Contains(value, "\n")
		return isMultiline && strings.ContainsFunc(strings.ReplaceAll(value, "\r\n", ""), isRawControl)
	}
	return false
}

// embeddedJSON returns the object or array that text starts with, or nil.
func embeddedJSON(text string) any {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	var inner any
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&inner); err != nil {
		return nil
	}
	return inner
}

// escape writes the fragile characters as JSON's escapes. None below DEL may be fragile.
func escape(text string, isFragile func(rune) bool) string {
	if !strings.ContainsFunc(fromFirstUnusual(text), isFragile) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if !isFragile(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// fromFirstUnusual drops the characters below DEL that a text starts with. Most texts have no others,
// and a loop over bytes is several times as fast as a call for each character.
func fromFirstUnusual(text string) string {
	for i := range len(text) {
		if text[i] >= unicode.MaxASCII {
			return text[i:]
		}
	}
	return ""
}

// Digest returns the SHA-256 of the canonical form of a value.
func Digest(value any) string { return DigestText(Canonical(value)) }

// DigestOfTexts is Digest without holding the canonical form, which for a rendered map may be very large.
func DigestOfTexts(texts map[string]string) string {
	if len(texts) == 0 {
		return Digest(texts)
	}
	hash := sha256.New()
	separator := "{"
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		hash.Write([]byte(separator + Canonical(key) + ":"))
		hash.Write([]byte(Canonical(texts[key])))
		separator = ","
	}
	hash.Write([]byte("}"))
	return digestPrefix + hex.EncodeToString(hash.Sum(nil))
}

const digestPrefix = "sha256:"

// DigestText returns the SHA-256 of a text.
func DigestText(text string) string {
	sum := sha256.Sum256([]byte(text))
	return digestPrefix + hex.EncodeToString(sum[:])
}

// IsDigest tells a digest from JSON.
func IsDigest(text string) bool { return strings.HasPrefix(text, digestPrefix) }
