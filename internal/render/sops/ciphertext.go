package sops

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

var (
	// encodedPrefixes are what base64 makes of the middle of Prefix, at each of its three offsets.
	encodedPrefixes = []string{encode(Prefix[0:15]), encode(Prefix[1:16]), encode(Prefix[2:17])}
	base64Word      = regexp.MustCompile(`[A-Za-z0-9+/]{20,}`)
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// HasMetadata reports whether some fields are those of a whole encrypted document.
func HasMetadata(fields map[string]any) bool { return object.Map(fields, MetadataKey)["mac"] != nil }

// HoldsCiphertext reports whether a text has an encrypted value, as it is or in base64.
func HoldsCiphertext(text string) bool {
	return strings.Contains(text, Prefix) || slices.ContainsFunc(decodedParts(text), HoldsCiphertext)
}

// HoldsLooseCiphertext is HoldsCiphertext for a value without the rest of its file. Nothing could decrypt that.
func HoldsLooseCiphertext(text string) bool {
	if !strings.Contains(text, Prefix) {
		// A file in base64 may be broken into lines.
		return slices.ContainsFunc(decodedParts(strings.ReplaceAll(text, "\n", "")), HoldsLooseCiphertext)
	}
	return strings.HasPrefix(text, Prefix) || ciphertext.MatchString(text) && !anyMAC.MatchString(text)
}

// decodedParts decodes the words of a text that may be ciphertext in base64.
func decodedParts(text string) (parts []string) {
	if !slices.ContainsFunc(encodedPrefixes, func(prefix string) bool { return strings.Contains(text, prefix) }) {
		return nil
	}
	for _, word := range base64Word.FindAllString(text, -1) {
		// What comes before a fault is worth a look too.
		decoded, _ := base64.RawStdEncoding.DecodeString(word)
		parts = append(parts, string(decoded))
	}
	return parts
}
