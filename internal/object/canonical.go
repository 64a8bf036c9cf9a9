package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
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
	return strings.TrimSuffix(text.String(), "\n")
}

// Digest returns the SHA-256 of the canonical form of a value.
func Digest(value any) string {
	sum := sha256.Sum256([]byte(Canonical(value)))
	return "sha256:" + hex.EncodeToString(sum[:])
}
