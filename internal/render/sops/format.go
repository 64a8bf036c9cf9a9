package sops

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Format is the layout of an encrypted file, by the name that SOPS has for it.
type Format string

// The formats of SOPS.
const (
	YAML   Format = "yaml"
	JSON   Format = "json"
	Dotenv Format = "dotenv"
	INI    Format = "ini"
	// Binary is any other file. It is encrypted as JSON, under the one key data.
	Binary Format = "binary"
)

const (
	// Prefix starts each encrypted value.
	Prefix = "ENC[AES256_GCM,data:"
	// MetadataKey is where SOPS keeps a document's recipients and its MAC.
	MetadataKey = "sops"
	// OperatorKind is the kind that the SOPS operator decrypts in the cluster.
	OperatorKind = "SopsSecret"
)

var (
	// ciphertext matches an encrypted value. Its groups are the data and the type.
	ciphertext     = regexp.MustCompile(`ENC\[AES256_GCM,data:([^,\]\s]*),[^\]\s]*type:(\w+)\]`)
	dotenvMAC      = regexp.MustCompile(`(?m)^sops_mac=ENC\[`)
	dotenvMetadata = regexp.MustCompile(`(?m)^sops_.*\n?`)
	iniMetadata    = regexp.MustCompile(`(?m)^\[sops\]\r?\n(?:[^\[\n].*\n?|\n)*`)
	anyMAC         = regexp.MustCompile(`mac\\?"?\s*[:=]\s*\\?["']?ENC\[`)
)

// IsEncrypted reports whether a file is encrypted, or some of its documents are.
func IsEncrypted(name string, data []byte) bool {
	data = object.Text(data)
	return bytes.Contains(data, []byte(Prefix)) && slices.ContainsFunc(split(SecretInput, name, data), part.isEncrypted)
}

// part is what one run of SOPS has written, or else a plain document beside that.
type part struct {
	text []byte
	// format is empty for a plain document.
	format Format
	// documents are those of YAML and JSON.
	documents []document
}

// document is an encrypted document without the metadata of SOPS.
type document struct {
	fields map[string]any
	mac    string
	line   int
}

func (p part) isEncrypted() bool { return p.format != "" }

func (p part) hidesIdentity() bool {
	return slices.ContainsFunc(p.documents, func(d document) bool { return HidesIdentity(d.fields) })
}

// split tells the format by the contents, since a source may give a file any name.
func split(use Use, name string, data []byte) []part {
	var parts []part
	for _, written := range object.Split(name, data) {
		found, isEncrypted := parse(use, written)
		last := len(parts) - 1
		switch {
		case !isEncrypted:
			parts = append(parts, part{text: written.Text})
		case last >= 0 && parts[last].isEncrypted() && parts[last].documents[0].mac == found.mac:
			// One MAC covers all the documents that were encrypted together.
			parts[last].text = appendDocuments(parts[last].text, written.Text)
			parts[last].documents = append(parts[last].documents, found)
		default:
			parts = append(parts, part{text: written.Text, format: formatOf(name, data, found), documents: []document{found}})
		}
	}
	isStructured := use == Manifests || use == HelmValues || slices.ContainsFunc(parts, part.isEncrypted)
	switch {
	case isStructured:
	case dotenvMAC.Match(data):
		return []part{{text: data, format: Dotenv}}
	case anyMAC.Match(iniMetadata.Find(data)):
		return []part{{text: data, format: INI}}
	}
	return parts
}

// parse reports whether a document is encrypted, and is to be opened. It leaves faults of syntax to the file's reader.
func parse(use Use, written object.Document) (_ document, isEncrypted bool) {
	value, _ := written.Value()
	fields, _ := value.(map[string]any)
	mac := object.String(fields, MetadataKey, "mac")
	staysEncrypted := use == Manifests && (fields["kind"] == nil || fields["kind"] == OperatorKind)
	if mac == "" || staysEncrypted {
		return document{}, false
	}
	delete(fields, MetadataKey)
	return document{fields: fields, mac: mac, line: written.Start().Line}, true
}

func formatOf(name string, data []byte, first document) Format {
	if !json.Valid(data) {
		return YAML
	}
	_, hasData := first.fields["data"].(string)
	if hasData && len(first.fields) == 1 && path.Ext(name) != ".json" {
		return Binary
	}
	return JSON
}

// appendDocuments joins two YAML streams, of which the first may be empty.
func appendDocuments(stream, more []byte) []byte {
	if len(bytes.TrimSpace(stream)) == 0 {
		return more
	}
	return slices.Concat(bytes.TrimSuffix(stream, []byte("\n")), []byte("\n---\n"), more)
}
