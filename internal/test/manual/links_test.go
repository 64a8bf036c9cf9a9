package manual

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var checkout = os.DirFS("../../..")

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(checkout, name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := doublestar.Glob(checkout, pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return names
}

// page is where a Markdown file leads, and where in it a link may lead.
type page struct{ links, anchors []string }

var (
	explicitAnchor = regexp.MustCompile(`<a id="([^"]+)"`)
	notInAnchor    = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func parse(source []byte) page {
	var p page
	for _, found := range explicitAnchor.FindAllSubmatch(source, -1) {
		p.anchors = append(p.anchors, string(found[1]))
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			p.anchors = append(p.anchors, anchorOf(string(node.Lines().Value(source))))
		}
		return ast.WalkContinue, nil
	})
	return p
}

// anchorOf returns the anchor that GitHub and the registry give a heading.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestEveryLinkIntoTheProjectLeadsSomewhere(t *testing.T) {
	for _, name := range glob(t, "{*.md,docs/**/*.md,examples/**/*.md}") {
		for _, link := range parse(read(t, name)).links {
			target, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if !target.IsAbs() && !exists(t, name, target) {
				t.Errorf("%s links to %s, which is not there", name, link)
			}
		}
	}
}

func exists(t *testing.T, from string, target *url.URL) bool {
	t.Helper()
	file := from
	if target.Path != "" {
		file = path.Join(path.Dir(from), target.Path)
	}
	if _, err := fs.Stat(checkout, file); err != nil {
		return false
	}
	return target.Fragment == "" || slices.Contains(parse(read(t, file)).anchors, target.Fragment)
}
