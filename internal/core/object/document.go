package object

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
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

// Split cuts a YAML stream into documents. The caller has decoded it, with ReadText if it is a file.
// As in Helm, text may follow the separator on its line, since templates often trim the line break away.
func Split(file string, text []byte) []Document {
	var documents []Document
	current := Document{Origin: Origin{File: file, Line: 1}}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		// Files that were joined may each have brought a byte-order mark.
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		if rest, found := cutSeparator(line); found {
			// Blank documents are dropped, or a file of nothing but separators would take far more memory than its size.
			if len(bytes.TrimSpace(current.Text)) > 0 {
				documents = append(documents, current.splitJSON()...)
			}
			current = Document{Origin: Origin{File: file, Line: number}}
			line = bytes.TrimLeft(rest, " \t")
		} else if bytes.HasPrefix(line, []byte("%YAML")) || bytes.HasPrefix(line, []byte("%TAG")) {
			// A directive would be left without the separator that must follow it.
			line = []byte("\n")
		}
		current.Text = append(current.Text, line...)
	}
	return append(documents, current.splitJSON()...)
}

// cutSeparator also takes "...", after which the parser would read no further.
func cutSeparator(line []byte) (rest []byte, found bool) {
	if rest, found := bytes.CutPrefix(line, []byte("...")); found {
		after := bytes.TrimSpace(rest)
		if len(after) == 0 {
			return rest, true
		}
		// A comment needs a space before it.
		return rest, after[0] == '#' && rest[0] != '#'
	}
	rest, found = bytes.CutPrefix(line, []byte("---"))
	return rest, found && !bytes.HasPrefix(rest, []byte("-"))
}

// splitJSON cuts up JSON objects that follow one another, of which the parser would read only the first.
func (d Document) splitJSON() []Document {
	if !startsWithBrace(d.Text) || json.Valid(d.Text) {
		return []Document{d}
	}
	var documents []Document
	rest := d
	for {
		decoder := json.NewDecoder(bytes.NewReader(rest.Text))
		err := decoder.Decode(new(json.RawMessage))
		end := decoder.InputOffset()
		if err != nil || !startsWithBrace(rest.Text[end:]) {
			return append(documents, rest)
		}
		first := rest.Text[:end:end]
		documents = append(documents, Document{Text: first, Origin: rest.Origin})
		rest = Document{Text: rest.Text[end:], Origin: rest.originAt(1 + bytes.Count(first, []byte("\n")))}
	}
}

func startsWithBrace(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

// Single returns the one document of a file of settings. Empty documents do not count.
func Single(file string, data []byte) (Document, error) {
	text, err := ReadText(file, data)
	if err != nil {
		return Document{}, err
	}
	documents := Split(file, text)
	filled := slices.DeleteFunc(slices.Clone(documents), Document.IsEmpty)
	switch len(filled) {
	case 0:
		return documents[0], nil
	case 1:
		return filled[0], nil
	}
	return Document{}, hint.With(fmt.Errorf("%s: a second YAML document starts, and would not be read", filled[1].Start()),
		"Join the documents, or remove one.")
}

// Start returns the origin of the first line that is neither blank nor a comment.
func (d Document) Start() Origin { return d.originAt(max(d.firstLine(), 1)) }

// IsEmpty reports whether the document has nothing but comments.
func (d Document) IsEmpty() bool { return d.firstLine() == 0 }

// firstLine is 0 if there are only comments.
func (d Document) firstLine() int {
	number := 0
	for line := range bytes.Lines(d.Text) {
		number++
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			return number
		}
	}
	return 0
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
		err := limit.CheckYAML(text)
		if err == nil {
			text, err = yaml.YAMLToJSON(text)
		}
		if err != nil {
			return nil, d.syntaxError(err)
		}
	}
	var value any
	if err := kubejson.Unmarshal(text, &value); err != nil {
		if strings.Contains(err.Error(), "exceeded max depth") {
			return nil, d.syntaxError(err)
		}
		return nil, d.syntaxError(errors.New("a number is out of range"))
	}
	if err := limit.CheckNesting(value); err != nil {
		return nil, d.syntaxError(err)
	}
	return value, nil
}
