package helm

import (
	"bytes"
	"slices"
	"unicode"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Reader is what reads a chart's output. Under Helm 4 that decides the white space at the end of a document,
// which is part of a final block scalar.
type Reader int

// The readers of a chart's output.
const (
	// TemplateCommand is `helm template`, which ends each document with a line break, and trims the last manifest.
	TemplateCommand Reader = iota
	// Installer is `helm install`, which ends each document with a line break.
	Installer
	// PostRenderer gets each document as the template has left it.
	PostRenderer
)

// document is one document of a template's output, parsed.
type document struct {
	object.Document
	template string
	value    any
	err      error
}

func (d *document) parse(text []byte) {
	d.Text = text
	d.value, d.err = d.Value()
}

func (d *document) fields() map[string]any {
	fields, _ := d.value.(map[string]any)
	return fields
}

// documentsOf splits a template's output as Helm does. It stops after the first document that is invalid.
func (r rendering) documentsOf(template, output string) []*document {
	var documents []*document
	text, skippedLines := trimLeft([]byte(output))
	for _, part := range object.Split("", object.Text(text)) {
		text, blankLines := trimLeft(part.Text)
		part.Origin.Line += skippedLines + blankLines
		switch {
		case r.library.trimsDocuments():
			text = trimmed(text)
		case r.release.Reader != PostRenderer:
			text = append(text, '\n')
		}
		parsed := &document{Document: part, template: template}
		parsed.parse(text)
		documents = append(documents, parsed)
		if parsed.err != nil {
			break
		}
	}
	return documents
}

func trimmed(text []byte) []byte { return append(bytes.TrimSpace(text), '\n') }

func trimLeft(text []byte) (rest []byte, lines int) {
	rest = bytes.TrimLeftFunc(text, unicode.IsSpace)
	return rest, bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
}

// trimLastManifest trims the document that `helm template` prints last before the hooks.
func (r rendering) trimLastManifest(documents []*document) {
	if r.library.trimsDocuments() || r.release.Reader != TemplateCommand {
		return
	}
	var last *document
	for _, candidate := range documents {
		_, isHook := annotation(candidate.fields(), helmHookAnnotation)
		if isHook || len(bytes.TrimSpace(candidate.Text)) == 0 {
			continue
		}
		if last == nil || !isInstalledBefore(candidate, last) {
			last = candidate
		}
	}
	if last != nil {
		last.parse(trimmed(last.Text))
	}
}

// isInstalledBefore compares two documents by kind. Helm puts the kinds that it does not know last, by name.
func isInstalledBefore(a, b *document) bool {
	kindA, kindB := object.String(a.fields(), "kind"), object.String(b.fields(), "kind")
	rankA, rankB := slices.Index(releaseutil.InstallOrder, kindA), slices.Index(releaseutil.InstallOrder, kindB)
	switch {
	case rankA < 0 && rankB < 0:
		return kindA < kindB
	case rankA < 0 || rankB < 0:
		return rankB < 0
	}
	return rankA < rankB
}
