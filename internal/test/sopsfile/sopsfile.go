// Package sopsfile writes files as SOPS encrypts them for an age key, without the SOPS library.
// The tests of package decrypt hold its output to that library.
package sopsfile

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
)

const (
	modified  = "2026-01-01T00:00:00Z"
	nonceSize = 32
)

// Key encrypts files. As under `sops edit`, a value that stays keeps its ciphertext.
type Key struct {
	identity *age.X25519Identity
	dataKey  []byte
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewKey makes a key.
func NewKey() Key {
	dataKey := sha256.Sum256([]byte(rand.Text()))
	return Key{identity: must(age.GenerateX25519Identity()), dataKey: dataKey[:]}
}

// Identity is the value for SOPS_AGE_KEY.
func (k Key) Identity() string { return k.identity.String() }

var yamlLine = regexp.MustCompile(`^( *)([\w./-]+):(?: (.+))?$`)

// YAML encrypts one document of block mappings, indented by two spaces, with plain scalars. Only the values below
// a key that matches encryptedRegex are encrypted.
func (k Key) YAML(encryptedRegex, text string) string {
	var encrypted strings.Builder
	var path []string
	mac := sha512.New()
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		match := yamlLine.FindStringSubmatch(line)
		indent, key, value := match[1], match[2], match[3]
		path = append(path[:len(indent)/2], key)
		plaintext, valueType := typed(value)
		mac.Write([]byte(plaintext))
		if value != "" && slices.ContainsFunc(path, regexp.MustCompile(encryptedRegex).MatchString) {
			line = indent + key + ": " + k.encrypt(plaintext, valueType, strings.Join(path, ":")+":")
		}
		encrypted.WriteString(line + "\n")
	}
	return encrypted.String() + fmt.Sprintf(
		"sops:\n  age:\n    - {recipient: %s, enc: %q}\n  lastmodified: %q\n  mac: %s\n  encrypted_regex: %q\n"+
			"  version: 3.10.2\n",
		k.identity.Recipient(), k.encryptedDataKey(), modified,
		k.encrypt(fmt.Sprintf("%X", mac.Sum(nil)), "str", modified), encryptedRegex)
}

// typed returns a scalar as SOPS encrypts it, with the name of its type.
func typed(value string) (plaintext, valueType string) {
	if _, err := strconv.Atoi(value); err == nil {
		return value, "int"
	}
	if value == "true" || value == "false" {
		return strings.ToUpper(value[:1]) + value[1:], "bool"
	}
	return value, "str"
}

func (k Key) encrypt(plaintext, valueType, path string) string {
	nonce := sha256.Sum256([]byte(string(k.dataKey) + path + plaintext))
	gcm := must(cipher.NewGCMWithNonceSize(must(aes.NewCipher(k.dataKey)), nonceSize))
	sealed := gcm.Seal(nil, nonce[:], []byte(plaintext), []byte(path))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("ENC[AES256_GCM,data:%s,iv:%s,tag:%s,type:%s]",
		encode(sealed[:len(plaintext)]), encode(nonce[:]), encode(sealed[len(plaintext):]), valueType)
}

func (k Key) encryptedDataKey() string {
	var armored bytes.Buffer
	outer := armor.NewWriter(&armored)
	inner := must(age.Encrypt(outer, k.identity.Recipient()))
	must(inner.Write(k.dataKey))
	must(0, errors.Join(inner.Close(), outer.Close()))
	return armored.String()
}
