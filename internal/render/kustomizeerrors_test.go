package render_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: " + marker + "}\n"

// Each case fails in the directory app, and is built from there, from an overlay
// and through a component, since the library wraps errors differently in each.
func TestKustomizeErrors(t *testing.T) {
	const at = "app/kustomization.yaml: "
	with := func(more string) files {
		return files{"app/kustomization.yaml": "resources: [s.yaml]\n" + strings.ReplaceAll(more, "SECRET", marker), "app/s.yaml": secret}
	}
	file := func(text string) files {
		return with("").with(files{"app/s.yaml": strings.ReplaceAll(text, "SECRET", marker)})
	}
	// A kustomization that cannot be read is also placed at the entry that includes it.
	unreadable := []string{"an unknown field", "invalid YAML"}
	for name, e := range map[string]example{
		"a missing file": {
			files: with("crds:\n- gone.yaml"),
			err:   "app/kustomization.yaml:3: app/gone.yaml does not exist; app holds kustomization.yaml, s.yaml",
		},
		"an unknown field": {
			files: with("resource: [a]"),
			err:   `app/kustomization.yaml:2: invalid kustomization: unknown field "resource"`,
		},
		"invalid YAML": {
			files: with("a: b: SECRET"),
			err:   "app/kustomization.yaml:2: invalid YAML: mapping values are not allowed in this context",
		},
		"an empty one": {
			files: files{"app/kustomization.yaml": "kind: Kustomization"},
			err:   at + "kustomization.yaml is empty",
		},
		"an invalid resource": {
			files: file(secret + "---\na: b\nc: d: SECRET"),
			err:   "app/s.yaml:7: invalid YAML: mapping values are not allowed in this context",
		},
		"an unknown anchor": {
			files: file(secret + "data: *SECRET"),
			err:   "app/s.yaml:1: invalid YAML: a value starts with * but names no anchor",
		},
		"no kind": {
			files: file("password: SECRET"),
			err:   "app/s.yaml:1: the document has no kind",
		},
		"no name": {
			files: file("\nkind: Secret\nstringData: {a: SECRET}"),
			err:   "app/s.yaml:2: the Secret has no metadata.name",
		},
		"a bare value": {
			files: file("SECRET"),
			err:   "app/s.yaml:1: the document has no kind",
		},
		"text after ---": {
			files: file(secret + "--- {kind: A, metadata: {name: a}, a: SECRET}\n"),
			err:   "app/kustomization.yaml:1: s.yaml: invalid document separator",
		},
		"a repeated key": {
			files: file(secret + "stringData: {password: SECRET}"),
			err:   at + `the Secret s: yaml: mapping key "stringData" already defined at line 4`,
		},
		"a repeated object": {
			files: file(secret + "---\n" + secret),
			err:   "app/kustomization.yaml:1: s.yaml: may not add resource with an already registered id: Secret.v1.[noGrp]/s.[noNs]",
		},
		"a clash of namespaces": {
			files: with("namespace: x").with(files{"app/s.yaml": secret + "---\n" + strings.Replace(secret, "name: s", "name: s, namespace: b", 1)}),
			err:   at + "namespace transformation produces ID conflict",
		},
		"a literal": {
			files: with("secretGenerator: [{name: g, literals: [a=SECRET, SECRET]}]"),
			err:   at + "loading KV pairs: an entry of a generator's literals is not key=value",
		},
		"an env file": {
			files: with("secretGenerator: [{name: g, envs: [e]}]").with(files{"app/e": "a=" + marker + "\xff"}),
			err:   at + "loading KV pairs: env source files: [e]: line (hidden) has invalid utf8 bytes",
		},
		"a merge into nothing": {
			files: with("secretGenerator: [{name: g, behavior: merge, literals: [a=SECRET]}]"),
			err:   at + "a generator's id Secret g does not exist; cannot merge or replace",
		},
		"a generator's clash": {
			files: with("secretGenerator: [{name: s, literals: ['a=}: id SECRET']}]"),
			err:   at + "a generator's id Secret s exists; can not use behavior: 'unspecified', behavior must be merge or replace",
		},
		"an unparsable patch": {
			files: with(`patches: [{patch: "stringData: {a: SECRET}\n` + "`" + `: SECRET"}]`),
			err:   at + "PatchTransformer: unable to parse SM or JSON patch from an inline patch",
		},
		"a patch and a path": {
			files: with(`patches: [{patch: SECRET, path: s.yaml}]`),
			err:   at + "PatchTransformer: patch and path can't be set at the same time",
		},
		"a patch of nothing": {
			files: with(`patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: x}, data: {a: SECRET}}'}]`),
			err:   at + `no resource matches strategic merge patch "Secret.v1.[noGrp]/x.[noNs]": no matches for Id Secret.v1.[noGrp]/x.[noNs]; failed to find unique target for patch Secret.v1.[noGrp]/x.[noNs]`,
		},
		"a patch of no target": {
			files: with(`patches: [{patch: '[{"op": "add", "path": "/a", "value": "SECRET"}]'}]`),
			err:   at + "must specify a target",
		},
		"a patch of wrong type": {
			files: with(`patches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: [SECRET]}'}]`),
			err:   at + "wrong node kind: expected MappingNode but got SequenceNode",
		},
		"a failing JSON patch": {
			files: with(`patches: [{target: {name: s}, patch: '[{"op": "test", "path": "/kind", "value": "SECRET"}]'}]`),
			err:   at + "testing value /kind failed: test failed",
		},
		"an old JSON patch": {
			files: with(`patchesJson6902: [{target: {name: s}, patch: '[SECRET'}]`),
			err:   at + "PatchJson6902Transformer: a JSON patch cannot be decoded",
		},
		"an old patch": {
			files: with(`patchesStrategicMerge: ["stringData: {a: SECRET}"]`),
			err:   at + "an inline patch is invalid: missing Resource metadata",
		},
		"an old one-line patch": {
			files: with(`patchesStrategicMerge: ["password: SECRET"]`),
			err:   at + "an inline patch is invalid: missing Resource metadata",
		},
		"a replacement's index": {
			files: with("replacements: [{source: {name: s, fieldPath: stringData.password, options: {delimiter: ':', index: 3}}, targets: [{select: {name: s}}]}]"),
			err:   at + "options.index 3 is out of bounds",
		},
		"a replacement's path": {
			files: with("replacements: [{source: {name: s, fieldPath: stringData.password.a}, targets: [{select: {name: s}}]}]"),
			err:   at + "error looking up replacement source: wrong node kind: expected MappingNode but got ScalarNode",
		},
		"a replacement's value": {
			files: with("replacements: [{sourceValue: SECRET, targets: [{select: {name: s}, fieldPaths: [a.b]}]}]"),
			err:   at + `unable to find field "a.b" in replacement target`,
		},
		"an inline generator": {
			files: with("generators: ['{apiVersion: builtin, kind: SecretGenerator, literals: [a=SECRET]}']"),
			err:   at + "the inline configuration: missing metadata.name",
		},
		"a label on a value": {
			files: with("labels: [{pairs: {a: b}, fields: [{path: stringData/password/a, create: true}]}]"),
			err:   at + "considering field 'stringData/password/a' of object Secret.v1.[noGrp]/s.[noNs]: expected sequence or mapping node",
		},
	} {
		e.files = e.files.with(files{
			"overlay/kustomization.yaml":   "resources: [../app]",
			"component/kustomization.yaml": "kind: Component\nresources: [../overlay]",
			"top/kustomization.yaml":       "components: [../component]",
		})
		for _, dir := range []string{"app", "overlay", "top"} {
			e.source = spec.Source{Path: dir}
			want := e.err
			switch {
			case dir != "app" && slices.Contains(unreadable, name):
				want = "overlay/kustomization.yaml:1: " + want
			case name == "a repeated key":
				// The library finds this only when it prints the finished build.
				want = dir + strings.TrimPrefix(want, "app")
			}
			t.Run(name+" from "+dir, func(t *testing.T) {
				_, err := e.render(t)
				checkError(t, err, want)
				same(t, "the whole message", err.Error(), want)
			})
		}
	}
}
