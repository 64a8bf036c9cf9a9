package object

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestSecretsInTemplatesAndPatches(t *testing.T) {
	const operation = "- {op: add, path: /data/k, value: «aHVudGVy»}"
	// Each text has what must be masked between « and ».
	for name, c := range map[string]struct{ target, text string }{
		"a manifest":                    {text: "data:\n  é: «aHVudGVy» # why\n  b: '«it''s»'\n  c:\nkind: Secret"},
		"line breaks":                   {text: "kind: Secret\r\ndata:\r\n  a: «one»\r\n"},
		"JSON":                          {text: `{"kind": "Secret", "data": {"a": "«o\"ne»", "b": «12»}}`},
		"several lines":                 {text: "stringData:\n  a: «|\n    one\n    two»\n  b: «one\n    two»\ntype: Opaque"},
		"two documents":                 {text: "kind: ConfigMap\ndata: {a: b}\n---\nkind: Secret\ndata: {a: «one»}\n---\ndata: {a: b}"},
		"an alias":                      {text: "x: «&a one»\nstringData: {k: *a}"},
		"a reference":                   {text: "valuesFrom: [{kind: Secret}]\ndata: {a: b}"},
		"a variable":                    {text: "stringData: {a: «x${A}», b: «two»}"},
		"a template":                    {text: "<<- range $a := inputs.all >>\n---\nstringData:\n  << $a >>: «x<< $a >>»\n<<- end >>"},
		"more keys":                     {text: "kind: Secret\ndata:\n  «a: one\n  << toYaml inputs.more >>\n  b: two»\n---\na: b"},
		"a literal in an action":        {text: "stringData:\n  «a: one\n  <<- dict \"b\" \"two\" | toYaml >>»"},
		"a literal in a variable":       {text: "<<- $p := \"«one»\" >>\n<<- if eq inputs.a \"b\" >>\nstringData:\n  a: «<< $p >>»\n<<- end >>"},
		"literals in a range":           {text: "<<- range list `«one»` «1234» >>\n---\nstringData:\n  a: «<< . | quote >>»\n<<- end >>"},
		"a variable for a name":         {text: "<<- $n := \"db\" >>\nmetadata: {name: << $n >>}\nstringData:\n  a: «<< inputs.a >>»"},
		"no YAML, and an operation":     {text: "a: : b\ntarget: {kind: Secret}\npatch: [{path: /data/k, value: «one}]»"},
		"no YAML":                       {text: "kind: Secret\ndata:\n  «a: one\n  b: : two»\n---\na: b"},
		"no YAML, and only a reference": {text: "valuesFrom: [{kind: Secret}]\nvalue: : plain"},
		"a text in text":                {text: "patches:\n- patch: «|\n    - {path: /data/k, value: one}»\n  target: {kind: Secret}"},

		"an operation":             {target: "Secret", text: operation},
		"a pattern for the kind":   {target: "(Secret|Other)", text: operation},
		"all of the data":          {target: "Secret", text: "- op: add\n  value: {a: «one»}\n  path: /data"},
		"a ResourceSet's resource": {target: "ResourceSet", text: "- {op: add, path: /spec/resources/0/data/k, value: «one»}"},
		"another field":            {target: "Secret", text: "- {op: add, path: /metadata/labels/data, value: a}"},
		"a kind of no account":     {target: "Secret", text: "kind: any\ndata: {a: «one»}"},
		"a ConfigMap":              {target: "ConfigMap", text: "- {op: add, path: /data/k, value: plain}"},
	} {
		t.Run(name, func(t *testing.T) {
			fields := map[string]any{"patch": strings.NewReplacer("«", "", "»", "").Replace(c.text)}
			if c.target != "" {
				fields["target"] = map[string]any{"kind": c.target}
			}
			obj := &unstructured.Unstructured{Object: map[string]any{"spec": fields}}
			ReplaceConcealed(obj, func(_, text string) string { return "«" + text + "»" })
			if fields["patch"] != c.text {
				t.Errorf("got\n%s\nwant\n%s", fields["patch"], c.text)
			}
		})
	}
}

func TestSecretsInPatchesThatAreNoText(t *testing.T) {
	operation := map[string]any{"op": "add", "path": "/data/k", "value": "aHVudGVy"}
	patch := map[string]any{"target": map[string]any{"name": "login"}, "patch": []any{operation}}
	Mask{}.Conceal("", &unstructured.Unstructured{Object: map[string]any{"spec": patch}})
	if operation["value"] != Sensitive {
		t.Errorf("got %v", operation)
	}
}
