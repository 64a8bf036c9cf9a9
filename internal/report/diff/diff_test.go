package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

type fields = map[string]any

func TestYAMLMeansWhatTheObjectSays(t *testing.T) {
	var list []any
	for _, text := range []string{
		"", " ", "a ", "true", "No", "null", "~", "1", "1.5", "1e3", "0x1F", "1_000", "12:30", "1.2.3", "100m", "1Gi", "2026-01-01", "a: b", "a #b", "a:", "- a", "--flag=1", "---",
		"*a", "&a", "{a}", "[a]", "'a'", `"a"`, "é", "a\tb", "\n", "a\nb", "a\nb\n", "a\n\n", " a\nb\n", "\n a\n", "(sensitive)", "$(A)", ".inf",
	} {
		list = append(list, text, fields{"k": text, "name": "x"}, fields{strings.ReplaceAll(text, "\n", ""): int64(1)})
	}
	want := fields{"list": append(list, []any{[]any{int64(1), nil}, fields{}, []any{}}, 1.5, true)}
	text := strings.Join(texts(yamlLines(want)), "\n") + "\n"
	if got, err := (object.Document{Text: []byte(text)}).Value(); err != nil || object.Canonical(got) != object.Canonical(want) {
		t.Errorf("got %s, %v from:\n%s", object.Canonical(got), err, text)
	}
}

func TestManyEditsGiveBothSidesAndNoMore(t *testing.T) {
	before, after := fields{}, fields{}
	for i := range 3000 {
		key := fmt.Sprintf("key%04d", i)
		if before[key], after[key] = "same", "same"; i%10 == 0 {
			after[key] = "other"
		}
	}
	diff := Objects(&unstructured.Unstructured{Object: before}, &unstructured.Unstructured{Object: after}, Options{Context: 5})
	for op, side := range map[byte]fields{'+': before, '-': after} {
		var got []string
		for _, line := range diff {
			if line.Op != op && line.Op != '@' {
				got = append(got, line.Text)
			}
		}
		if want := texts(yamlLines(side)); !slices.Equal(got, want[:len(want)-4]) || diff.Count(op) != 300 {
			t.Errorf("%d lines have %c, and %d do not", diff.Count(op), op, len(got))
		}
	}
}
