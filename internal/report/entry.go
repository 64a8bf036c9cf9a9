package report

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Entry is one key and value of a rendered map.
type Entry struct {
	Path string
	ID   object.ID
	// Number tells apart the entries of one path that have one ID, as hooks may.
	Number string
	Text   string
}

// Entries takes a rendered map apart, in the order of its applications' tree.
func Entries(rendered map[string]string) []*Entry {
	entries := make([]*Entry, 0, len(rendered))
	for key, text := range rendered {
		entries = append(entries, ParseEntry(key, text))
	}
	slices.SortFunc(entries, func(a, b *Entry) int {
		if a.Path != b.Path {
			return comparePaths(a.Path, b.Path)
		}
		if a.ID != b.ID {
			return a.ID.Compare(b.ID)
		}
		return strings.Compare(a.Number, b.Number)
	})
	return entries
}

// comparePaths keeps a/b next to a, before a-b.
func comparePaths(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
}

// ParseEntry takes one key of a rendered map apart.
func ParseEntry(key, text string) *Entry {
	e := &Entry{Text: text}
	place, name, _ := strings.Cut(key, ": ")
	e.Path, e.ID.Cluster, _ = strings.Cut(place, "@")
	kind, name, _ := strings.Cut(name, " ")
	e.ID.Kind, e.ID.Group, _ = strings.Cut(kind, ".")
	if i := strings.LastIndex(name, " ("); i > 0 && strings.TrimLeft(name[i+2:], "0123456789") == ")" {
		name, e.Number = name[:i], name[i:]
	}
	e.ID.Name = name
	if namespace, rest, found := strings.Cut(name, "/"); found {
		e.ID.Namespace, e.ID.Name = namespace, rest
	}
	return e
}

// Object decodes the entry. The object of a nil entry, or of a digest, has no fields.
func (e *Entry) Object() *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	if e == nil || kubejson.Unmarshal([]byte(e.Text), &obj.Object) != nil {
		obj.Object = nil
	}
	return obj
}

// isSameAs also holds between an object and its digest.
func (e *Entry) isSameAs(other *Entry) bool {
	switch {
	case object.IsDigest(e.Text) == object.IsDigest(other.Text):
		return e.Text == other.Text
	case object.IsDigest(e.Text):
		return other.isSameAs(e)
	}
	return object.DigestText(e.Text) == other.Text
}

func (e *Entry) isNode() bool { return spec.IsNodeKind(e.ID.GroupKind()) }
