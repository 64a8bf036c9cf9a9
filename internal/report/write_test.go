package report_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden reports")

func TestGoldenReports(t *testing.T) {
	for name, c := range map[string]struct {
		plan      fields
		maxLength int
	}{"nested": {nestedPlan(), 0}, "drift": {driftPlan(), 0}, "conflict": {conflictPlan(), 0}, "truncated": {longPlan(30), 3000}, "hostile": {hostilePlan(), 0}} {
		r := reportOf(t, c.plan, report.Options{})
		texts := map[string]string{".md": written(t, r, format.Markdown{}, c.maxLength), ".txt": written(t, r, format.Text{}, c.maxLength)}
		if c.maxLength == 0 {
			// The style and the script are the same in every page.
			page := written(t, r, format.HTML{}, 0)
			texts[".html"] = page[strings.Index(page, "<body>"):strings.LastIndex(page, "<script>")]
		}
		for extension, got := range texts {
			isGolden(t, name+extension, got)
		}
	}
}

func isGolden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name)
	if *updateGolden {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(file); got != string(want) {
		t.Errorf("%s differs; if that is meant, run go test ./internal/report -update. Got:\n%s", file, got)
	}
}

func TestOneChangeInFortyApplicationsIsShownOnce(t *testing.T) {
	var before, after rendered
	for i := range 41 {
		name, image := fmt.Sprintf("shop%02d", i), "shop:2"
		if i == 40 {
			image = "shop:3"
		}
		before, after = before.child("root/"+name, deployment(name, "shop:1", i)), after.child("root/"+name, deployment(name, image, i))
	}
	r := reportOf(t, planOf(update(before, after)), report.Options{})
	for _, f := range []format.Format{format.Markdown{}, format.Text{}} {
		text := written(t, r, f, 0)
		if strings.Count(text, "shop:2") != 1 || strings.Count(text, "shop:3") != 1 || !strings.Contains(text, "The same change in 40 applications") || strings.Count(text, "root/shop") != 41 {
			t.Errorf("%T:\n%s", f, text)
		}
	}
}

func TestOnlyTheSameFieldIsTheSameChange(t *testing.T) {
	pod := func(namespace, main, sidecar string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %s}, spec: {containers: [{name: main, image: %s}, {name: sidecar, image: %s}]}}", namespace, main, sidecar)
	}
	before := rendered{}.child("root/a", pod("a", "x", "x")).child("root/b", pod("b", "x", "x"))
	after := rendered{}.child("root/a", pod("a", "z", "x")).child("root/b", pod("b", "x", "z"))
	if text := written(t, reportOf(t, planOf(update(before, after)), report.Options{}), format.Text{}, 0); strings.Contains(text, "The same") {
		t.Error(text)
	}
}

func TestEveryLimitIsKept(t *testing.T) {
	r := reportOf(t, longPlan(60), report.Options{})
	for _, f := range []format.Format{format.Markdown{}, format.Text{}, format.HTML{}} {
		whole := written(t, r, f, 0)
		least := map[bool]int{true: 11_000, false: 500}[f == format.HTML{}]
		if _, err := format.Write(r, f, 50); err == nil {
			t.Errorf("%T fits in 50 bytes", f)
		}
		if written(t, r, f, len(whole)) != whole {
			t.Errorf("%T is cut although it fits", f)
		}
		for limit := len(whole) - 1; limit > least; limit = limit * 9 / 10 {
			text := written(t, r, f, limit)
			switch {
			case len(text) > limit || !strings.Contains(text, "Left out") || !strings.Contains(text, "Deleted (1)"):
				t.Fatalf("%T at %d has %d bytes:\n%s", f, limit, len(text), text)
			case strings.Count(text, "```")%2 != 0 || strings.Count(text, "<details") != strings.Count(text, "</details>"):
				t.Fatalf("%T at %d is cut within a section:\n%s", f, limit, text)
			case limit > 6*least && !strings.Contains(text, "name: old"):
				t.Fatalf("%T at %d lacks the deletion:\n%s", f, limit, text)
			}
		}
	}
}

func TestOneHugeDiffLeavesRoomForTheOthers(t *testing.T) {
	before := rendered{}.child("root/a", configMap("huge", strings.Repeat("line\n", 20_000)), configMap("small", "1"))
	text := written(t, reportOf(t, planOf(update(before, rendered{}.child("root/a", configMap("small", "2")))), report.Options{}), format.Markdown{}, format.CommentLimit)
	if !strings.Contains(text, `+   value: "2"`) || !strings.Contains(text, "the diffs of 1 object") || !strings.Contains(text, "`ConfigMap shop/huge` in") {
		t.Error(text)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	r := reportOf(t, hostilePlan(), report.Options{})
	for _, f := range []format.Format{format.Markdown{}, format.Text{}, format.HTML{}} {
		if text := written(t, r, f, 0); strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%T has a control character: %q", f, text)
		}
	}
	coloured := written(t, r, format.Text{Colour: true}, 0)
	if plain := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, ""); plain == coloured || plain != written(t, r, format.Text{}, 0) {
		t.Errorf("colour is not all that differs: %q", coloured)
	}
	if fence := regexp.MustCompile("(?m)^ {0,3}```").FindString(written(t, r, format.Text{}, 0)); fence != "" {
		t.Error("the text would end a code fence around it")
	}

	var page bytes.Buffer
	forge := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
	if err := forge.Convert([]byte(written(t, r, format.Markdown{}, 0)), &page); err != nil {
		t.Fatal(err)
	}
	document, err := html.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	elements, intact := map[string]int{}, 0
	for n := range document.Descendants() {
		switch {
		case n.Type == html.ElementNode:
			elements[n.Data]++
		case n.Parent.Data == "code":
			intact += strings.Count(n.Data, visible.Line(hostileText))
		case strings.ContainsAny(n.Data, "@#<`$*") || strings.Contains(n.Data, "evil"):
			t.Errorf("outside code, where a forge makes links and mentions: %q", n.Data)
		}
	}
	for name := range elements {
		if !slices.Contains(strings.Fields("html head body h2 ul li p strong blockquote pre code details summary"), name) {
			t.Errorf("the Markdown has made an element %s", name)
		}
	}
	if elements["h2"] != 1 || elements["details"] != 2 || elements["summary"] != 2 || intact == 0 {
		t.Errorf("the elements are %v, and the text is whole %d times", elements, intact)
	}
}
