package render_test

import (
	"errors"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestDirectorySelection(t *testing.T) {
	tree := files{
		"app/.hidden/h.yaml": configMap("h"),
		"app/a.yaml":         configMap("a"),
		"app/b.yml":          configMap("b"),
		"app/c.json":         jsonConfigMap("c"),
		"app/d.jsonnet":      jsonConfigMap("d"),
		"app/e.YAML":         configMap("e"),
		"app/linked":         "-> ../outside",
		"app/sub/f.yaml":     configMap("f"),
		"outside/o.yaml":     configMap("o"),
	}
	run(t, map[string]example{
		"extensions":          {files: tree, names: "a b c d", origins: "app/a.yaml:1 app/b.yml:1 app/c.json:1 app/d.jsonnet", warning: "app/e.YAML is left out"},
		"any extension":       {files: tree, source: directory(spec.Directory{DisableExtensionFilter: true}), names: "a b c d e"},
		"recurse":             {files: tree, source: directory(spec.Directory{Recurse: true}), names: "h a b c d f", warning: "app/e.YAML"},
		"* crosses /":         {files: tree, source: directory(spec.Directory{Recurse: true, Include: "*.yaml"}), names: "h a f", warning: "app/e.YAML"},
		"braces":              {files: tree, source: directory(spec.Directory{Recurse: true, Include: "{sub/*,b.yml}"}), names: "b f"},
		"exclude wins":        {files: tree, source: directory(spec.Directory{Include: "*.y*ml", Exclude: "{a,e}.*"}), names: "b"},
		"an unclosed brace":   {files: tree, source: directory(spec.Directory{Include: "b.yml", Exclude: "b.yml{"}), names: "b"},
		"a malformed include": {files: tree, source: directory(spec.Directory{Include: "[a"}), warning: "include pattern"},
		"a malformed exclude": {files: tree, source: directory(spec.Directory{Exclude: "[a"}), names: "a b c d", warning: "exclude pattern"},
		"a linked file":       {files: files{"app/a.yaml": "-> ../o", "o": configMap("o")}, names: "o"},
		"a dangling link":     {files: files{"app/a.yaml": "-> gone"}, warning: "app/a.yaml leads to no file"},
		"git's own files":     {files: files{"app/.git/a.yaml": configMap("a")}, source: directory(spec.Directory{Recurse: true})},
	})
}

func TestDirectoryFiles(t *testing.T) {
	yaml := func(text string) files { return files{"app/a.yaml": text} }
	json := func(text string) files { return files{"app/a.json": text} }
	run(t, map[string]example{
		"the skip marker":      {files: yaml(configMap("a") + "# +argocd:skip-file-rendering")},
		"kind-less":            {files: yaml("a: b\n---\nkind: A"), skipped: "app/a.yaml"},
		"invalid":              {files: yaml("a: *" + marker), skipped: "app/a.yaml"},
		"invalid, with a kind": {files: yaml(configMap("a") + "a: b: c"), err: "app/a.yaml:5: invalid YAML"},
		"after a good one":     {files: yaml("kind: A\n---\na: b"), err: "app/a.yaml:3: the document has no kind"},
		"Argo CD's settings":   {files: files{"app/.argocd-source.yaml": "directory: {recurse: true}", "app/b/b.yaml": configMap("b")}, names: "b"},
		"kind-less JSON":       {files: json(`{"a": 1}`), err: "app/a.json:1: the document has no kind"},
		"an empty JSON object": {files: json(`{}`), err: "no kind"},
		"a JSON array":         {files: json("[" + jsonConfigMap("a") + "]"), err: "no kind"},
		"two JSON objects":     {files: json(jsonConfigMap("a") + "\n" + jsonConfigMap("b")), err: "app/a.json:2: invalid JSON"},
		"items of any kind":    {files: yaml("kind: Thing\nitems: [" + jsonConfigMap("a") + "," + jsonConfigMap("b") + "]"), names: "a b"},
		"null items":           {files: yaml("kind: List\nitems: null")},
	})
}

func TestDirectoryTellsKindlessFromInvalid(t *testing.T) {
	result, err := example{files: files{"app/a.yaml": "a: b", "app/b.yaml": "a: b: c"}}.render(t)
	if err != nil || len(result.Skipped) != 2 {
		t.Fatalf("got %v, %v", result, err)
	}
	if !errors.Is(result.Skipped[0].Cause, object.ErrNoKind) || errors.Is(result.Skipped[1].Cause, object.ErrNoKind) {
		t.Errorf("got %v", result.Skipped)
	}
}

func TestJsonnet(t *testing.T) {
	program := func(text string) files { return files{"app/a.jsonnet": text} }
	out := func(data string) string { return "{kind: 'ConfigMap', metadata: {name: 'out'}, data: " + data + "}" }
	with := func(inputs spec.Jsonnet) spec.Source {
		return directory(spec.Directory{Jsonnet: &inputs, Recurse: true})
	}
	run(t, map[string]example{
		"a flat array":   {files: program("[" + jsonConfigMap("a") + "," + jsonConfigMap("b") + "]"), names: "a b"},
		"a nested array": {files: program("[[" + jsonConfigMap("a") + "]]"), err: "app/a.jsonnet: the document has no kind"},
		"variables": {
			files: program("function(c, d) " + out("[std.extVar('a'), std.extVar('b'), c, d]")),
			source: with(spec.Jsonnet{
				ExtVars: []spec.JsonnetVariable{{Name: "a", Value: "1+1"}, {Name: "b", Value: "1+1", Code: true}},
				TLAs:    []spec.JsonnetVariable{{Name: "c", Value: "$ARGOCD_APP_NAME"}, {Name: "d", Value: "[1]", Code: true}},
			}),
			fields: data(`["1+1",2,"shop",[1]]`),
		},
		"imports": {
			files: files{
				"app/sub/a.jsonnet": out("[import 'near', import 'top', importstr 'lib', import 'near']"),
				"app/sub/near":      "1", "app/near": "0", "app/top": "2", "vendor/lib": "3", "app/lib": "0",
			},
			source: with(spec.Jsonnet{Libs: []string{"vendor"}}), fields: data(`[1,2,"3",1]`),
		},
		"a missing import":   {files: program("\nimport 'b'"), err: "app/a.jsonnet:2: Jsonnet: app/b does not exist"},
		"an escaping import": {files: program("importstr '../../b'"), err: "leads out of the repository"},
		"an absolute import": {files: program("importstr '/app/a.jsonnet'"), err: "is absolute"},
		"escaping libs":      {files: program("[]"), source: with(spec.Jsonnet{Libs: []string{".."}}), err: "leads out of the repository"},
		"a syntax error":     {files: program("{\na: 1 '" + marker + "'}"), err: "app/a.jsonnet:2: Jsonnet: "},
		"an error in an import": {
			files: program("(import 'b').f").with(files{"app/b": "{\n\nf: error 'no region'}"}), err: "app/b:3: Jsonnet: no region",
		},
		"a syntax error in an import": {files: program("import 'b'").with(files{"app/b": "{\n\n:"}), err: "app/b:3: Jsonnet: "},
		"a failed assertion":          {files: program("std.assertEqual('" + marker + "', 1)"), err: "app/a.jsonnet:1: Jsonnet: Assertion failed"},
		"a value that is no number":   {files: program("std.parseInt('" + marker + "')"), err: "app/a.jsonnet:1: Jsonnet: "},
		"a variable in an error": {
			files: program("error 'bad ' + std.extVar('a')"), err: "app/a.jsonnet:1: Jsonnet: bad ",
			source: with(spec.Jsonnet{ExtVars: []spec.JsonnetVariable{{Name: "a", Value: marker}}}),
		},
		"endless recursion": {files: program("local f(x) = 1 + f(x); f(1)"), err: "max stack frames exceeded"},
	})
}
