package object

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
)

// Origin is where an object was written.
type Origin struct {
	File string
	// Line counts from 1, and is 0 where a tool has made the object.
	Line int
}

func (o Origin) String() string {
	if o.Line == 0 {
		return o.File
	}
	return o.File + ":" + strconv.Itoa(o.Line)
}

// Document is one YAML or JSON document of a file.
type Document struct {
	Text []byte
	// Origin is that of the first line of Text.
	Origin Origin
}

// Text returns data as UTF-8 without a byte-order mark.
func Text(data []byte) []byte {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return data
	}
	return text
}

// Split cuts a YAML stream into documents. As in Helm, text may follow the
// separator on its line, since templates often trim the line break away.
func Split(file string, data []byte) []Document {
	var documents []Document
	current := Document{Origin: Origin{File: file, Line: 1}}
	number := 0
	for line := range bytes.Lines(Text(data)) {
		number++
		if rest, found := bytes.CutPrefix(line, []byte("---")); found && !bytes.HasPrefix(rest, []byte("-")) {
			documents = append(documents, current)
			current = Document{Origin: Origin{File: file, Line: number}}
			line = bytes.TrimLeft(rest, " \t")
		} else if bytes.HasPrefix(line, []byte("%YAML")) || bytes.HasPrefix(line, []byte("%TAG")) {
			// A directive would be left without the separator that must follow it.
			line = []byte("\n")
		}
		current.Text = append(current.Text, line...)
	}
	return append(documents, current)
}

// Start returns the origin of the first line that is neither blank nor a comment.
func (d Document) Start() Origin {
	skipped := 0
	for line := range bytes.Lines(d.Text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return d.originAt(skipped + 1)
		}
		skipped++
	}
	return d.Origin
}

func (d Document) originAt(line int) Origin {
	if d.Origin.Line == 0 {
		return d.Origin
	}
	return Origin{File: d.Origin.File, Line: d.Origin.Line + line - 1}
}

// Value parses the document as kubectl does: YAML 1.1, integers of 64 bits, and
// the last of a repeated key. An empty document is nil.
func (d Document) Value() (any, error) {
	text := d.Text
	if !json.Valid(text) {
		var err error
		if text, err = yaml.YAMLToJSON(text); err != nil {
			return nil, d.syntaxError(err)
		}
	}
	var value any
	if err := kubejson.Unmarshal(text, &value); err != nil {
		return nil, d.syntaxError(errors.New("a number is out of range"))
	}
	return value, nil
}

var yamlErrorLine = regexp.MustCompile(`line (\d+): `)

func (d Document) syntaxError(err error) error {
	origin, cause := d.Start(), strings.TrimPrefix(err.Error(), "yaml: ")
	if match := yamlErrorLine.FindStringSubmatchIndex(cause); match != nil {
		line, _ := strconv.Atoi(cause[match[2]:match[3]])
		origin, cause = d.originAt(line), cause[match[1]:]
	}
	return hint.With(fmt.Errorf("%s: invalid YAML: %s", origin, WithoutQuotedInput(cause)),
		"Correct the syntax there. Values that start with a special character need quotes.")
}

// The YAML parser's messages that repeat their input, which may be a password.
var quotingMessages = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`unknown anchor '.*' referenced`), "a value starts with * but names no anchor"},
	{regexp.MustCompile(`anchor '.*' value contains itself`), "an anchor contains itself"},
	{regexp.MustCompile(`(?s)(invalid map key|unsupported map key).*`), "a key is not a string (is this an unrendered {{ template }}?)"},
	{regexp.MustCompile("(?s)(cannot (?:decode|unmarshal) !!\\w+) `.*`"), "$1"},
}

// WithoutQuotedInput removes from a YAML parser's message the input that it repeats.
func WithoutQuotedInput(message string) string {
	for _, quoting := range quotingMessages {
		message = quoting.pattern.ReplaceAllString(message, quoting.replacement)
	}
	return message
}
