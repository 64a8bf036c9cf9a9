package sops

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// maxNumber keeps the number that stands for another within what a port or a count may be.
const maxNumber = 4096

// withPlaceholders returns the part as SOPS would decrypt it, but for its values.
func (p part) withPlaceholders() ([]byte, error) {
	switch p.format {
	case Dotenv:
		return textWithPlaceholders(dotenvMetadata.ReplaceAll(p.text, nil)), nil
	case INI:
		return textWithPlaceholders(iniMetadata.ReplaceAll(p.text, nil)), nil
	case Binary:
		return textWithPlaceholders([]byte(object.String(p.documents[0].fields, "data"))), nil
	case JSON:
		return []byte(object.Canonical(valueWithPlaceholders(p.documents[0].fields))), nil
	}
	var stream []byte
	for _, document := range p.documents {
		text, err := yaml.Marshal(valueWithPlaceholders(document.fields))
		if err != nil {
			return nil, err
		}
		// Blank lines bring the document to its own line, which messages name.
		separated := appendDocuments(stream, nil)
		blankLines := max(document.line-1-bytes.Count(separated, []byte("\n")), 0)
		stream = append(append(separated, bytes.Repeat([]byte("\n"), blankLines)...), text...)
	}
	return stream, nil
}

func textWithPlaceholders(text []byte) []byte {
	return ciphertext.ReplaceAllFunc(text, func(value []byte) []byte { return []byte(placeholderOf(string(value))) })
}

// placeholderOf changes when its value does: SOPS keeps the ciphertext of a value that an edit leaves alone.
// Its tag is a digest of the ciphertext, and so says no more than the repository does.
func placeholderOf(encrypted string) string {
	digest := sha256.Sum256([]byte(encrypted))
	return object.WithTag(object.Sensitive, hex.EncodeToString(digest[:]))
}

func valueWithPlaceholders(value any) any {
	switch value := value.(type) {
	case map[string]any:
		replaced := make(map[string]any, len(value))
		for key, item := range value {
			replaced[key] = valueWithPlaceholders(item)
		}
		return replaced
	case []any:
		replaced := make([]any, 0, len(value))
		for _, item := range value {
			if !IsComment(item) {
				replaced = append(replaced, valueWithPlaceholders(item))
			}
		}
		return replaced
	case string:
		return scalarFor(value)
	}
	return value
}

// IsComment reports whether an item of a list is an encrypted comment, of which SOPS makes an item.
func IsComment(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, Prefix) && strings.HasSuffix(text, "type:comment]")
}

// scalarFor returns a text that is not encrypted as it is, and else a value of the plaintext's type.
func scalarFor(text string) any {
	match := ciphertext.FindStringSubmatch(text)
	if match == nil || match[0] != text {
		return text
	}
	switch data, valueType := match[1], match[2]; valueType {
	case "bool":
		// A boolean decides which objects a chart renders. SOPS does not hide it: it keeps the length of a value.
		decoded, _ := base64.StdEncoding.DecodeString(data)
		return len(decoded) == len("True")
	case "int", "float":
		digest := sha256.Sum256([]byte(text))
		return 1 + int64(binary.BigEndian.Uint16(digest[:])%maxNumber)
	}
	return placeholderOf(text)
}

// placeholdersIn returns the path of each encrypted text or number, by its placeholder.
func placeholdersIn(parts []part) map[string]string {
	paths := map[string]string{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				visit(path+"."+key, item)
			}
		case []any:
			for i, item := range slices.DeleteFunc(slices.Clone(value), IsComment) {
				visit(path+"["+strconv.Itoa(i)+"]", item)
			}
		case string:
			standIn := scalarFor(value)
			_, isReadable := standIn.(bool)
			if standIn != value && !isReadable {
				paths[fmt.Sprint(standIn)] = strings.TrimPrefix(path, ".")
			}
		}
	}
	for _, p := range parts {
		for _, document := range p.documents {
			visit("", document.fields)
		}
	}
	return paths
}

// secretsIn returns the values of the part's plaintext that were encrypted.
func (p part) secretsIn(plaintext []byte) []string {
	var secrets []string
	switch p.format {
	case Binary:
		return []string{string(plaintext)}
	case Dotenv, INI:
		for line := range strings.Lines(string(plaintext)) {
			_, value, _ := strings.Cut(line, "=")
			secrets = append(secrets, strings.TrimSpace(value))
		}
		return secrets
	}
	for i, written := range object.Split("", plaintext) {
		value, _ := written.Value()
		var encrypted map[string]any
		if i < len(p.documents) {
			encrypted = p.documents[i].fields
		}
		secrets = append(secrets, object.Hidden(value, encrypted)...)
	}
	return secrets
}
