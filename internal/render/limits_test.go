package render_test

import (
	"encoding/binary"
	"fmt"
	"path"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit/limittest"
)

const (
	tooMuchWork    = "templates print and handle more than 512 MiB, which is the limit"
	tooLarge       = "a value in a template has more than 64 MiB"
	tooDeep        = "more than 1000 levels deep"
	tooManyAliases = "YAML aliases add more than 16 MiB"
)

func TestTemplateLimits(t *testing.T) {
	const (
		big   = `{{ $a := repeat 1000000 "x" }}`
		half  = `{{ $a := repeat 34000000 "x" }}`
		loop  = `{{ $a := dict }}{{ $_ := set $a "a" $a }}`
		twice = `{{ $a := list 1 }}{{ range until 60 }}{{ $a = list $a $a }}{{ end }}`
	)
	limittest.Capped(t, func(t *testing.T) {
		bomb := files{"app/bomb": limittest.AliasBomb()}
		for code, want := range map[string]string{
			`{{ define "a" }}{{ if . }}{{ template "a" (rest .) }}{{ template "a" (rest .) }}{{ $_ := "` + strings.Repeat("x", 1<<16) +
				`" }}{{ end }}{{ end }}{{ template "a" (until 60) }}`: tooMuchWork,
			`{{ define "a" }}` + strings.Repeat("{{ if 1 }}", 900) + `{{ include "a" . }}` + strings.Repeat("{{ end }}", 901) + `{{ include "a" . }}`: "more than 100000 frames",
			strings.Repeat("{{ if 1 }}", 2000) + strings.Repeat("{{ end }}", 2000):                                                                    tooDeep,
			strings.Repeat("{{ if 1 }}", 100_001):                                      "more than 100000 actions",
			`{{ tpl (repeat 200000 "{{ if 1 }}") . }}`:                                 "more than 100000 actions",
			`{{ tpl "{{ until 1000000000000 }}" . }}`:                                  tooLarge,
			half + `{{ $a }}{{ $a }}`:                                                  "the chart prints more than 64 MiB",
			big + `{{ range 10000 }}{{ $_ := toString $a }}{{ end }}`:                  tooMuchWork,
			half + strings.Repeat(`{{ $a = print $a $a }}`, 40):                        tooLarge,
			big + `{{ replace "x" $a $a }}`:                                            tooLarge,
			big + `{{ regexReplaceAll "x" $a $a }}`:                                    tooLarge,
			big + `{{ regexReplaceAll ".+" $a (repeat 10000 "$0") }}`:                  tooLarge,
			big + `{{ join $a (until 10000) }}`:                                        tooLarge,
			big + `{{ wrapWith 1 $a $a }}`:                                             tooLarge,
			big + `{{ printf (repeat 10000 "%[1]s") $a }}`:                             tooLarge,
			`{{ printf "%999999d" (until 10000) }}`:                                    tooLarge,
			`{{ repeat 1000000000000 "x" }}`:                                           tooLarge,
			`{{ nindent 1000000000000 "x" }}`:                                          tooLarge,
			`{{ until 1000000000000 }}`:                                                tooLarge,
			`{{ untilStep 9223372036854775806 9223372036854775807 2 }}`:                tooLarge,
			`{{ seq -1000000000000 }}`:                                                 tooLarge,
			`{{ randAlpha 1000000000000 }}`:                                            tooLarge,
			`{{ repeat 30000000 "x" | splitList "" }}`:                                 tooLarge,
			`{{ print "a=" (repeat 5000000 "[") | fromToml }}`:                         tooLarge,
			`{{ $a := until 1000000 }}{{ concat` + strings.Repeat(" $a", 1000) + ` }}`: tooMuchWork,
			`{{ range 10000 }}{{ $_ := $.Files.Get "bomb" }}{{ end }}`:                 tooMuchWork,
			`{{ .Files.Get "bomb" | fromYaml }}`:                                       tooManyAliases,
			twice + `{{ $a }}`:                                                         tooLarge,
			twice + `{{ toJson $a }}`:                                                  tooLarge,
			loop + `{{ $a }}`:                                                          tooDeep,
			loop + `{{ $a | deepCopy }}`:                                               tooDeep,
			loop + `{{ eq $a $a }}`:                                                    tooDeep,
			loop + `{{ dict $a 1 }}`:                                                   tooDeep,
			loop + `{{ merge $a $a }}`:                                                 tooDeep,
		} {
			t.Run(code[max(0, len(code)-50):], example{files: chart(code).with(bomb), err: want}.check)
		}
		t.Run("an empty loop", example{files: chart(`{{ range 1000000000000 }}{{ end }}`), budget: limit.Budget{Steps: 1000}, err: "more than 1000 steps"}.check)
		t.Run("a real render names the limit too", example{files: chart(`{{ until 1000000000000 }}`), env: render.Environment{Real: true}, err: tooLarge}.check)
		t.Run("a loop that is never printed", example{files: chart(loop + `{{ $_ := merge (dict "b" 1) $a }}{{ len $a.a.a }}`), fields: data("1")}.check)
	})
}

func TestYAMLLimitsHoldInEveryReader(t *testing.T) {
	limittest.Capped(t, func(t *testing.T) {
		for name, c := range map[string]struct{ text, want string }{
			"long aliases": {limittest.AliasBomb(), tooManyAliases},
			"many aliases": {limittest.Laughs(), tooManyAliases},
			"UTF-16":       {utf16Of(limittest.Laughs(), binary.LittleEndian, true), tooManyAliases},
			"nesting":      {"b: &b 1\nc: *b\na: " + strings.Repeat("[", 1100) + strings.Repeat("]", 1100), tooDeep},
			"size":         {"a: " + strings.Repeat("x", limit.DocumentSize), "a YAML document has more than 16 MiB"},
		} {
			for reader, e := range map[string]example{
				"a manifest":       {files: files{"app/a.yaml": c.text}},
				"an override":      {files: files{"app/.argocd-source.yaml": c.text}},
				"Chart.yaml":       {files: files{"app/Chart.yaml": c.text}},
				"Chart.lock":       {files: chart("{}").with(files{"app/Chart.lock": c.text})},
				"values.yaml":      {files: chart("{}").with(files{"app/values.yaml": c.text})},
				"a value file":     {files: chart("{}").with(files{"app/v": c.text}), source: helm(spec.Helm{ValueFiles: []string{"v"}})},
				"a CRD":            {files: chart("{}").with(files{"app/crds/a.yaml": c.text})},
				"a chart's output": {files: chart("{}").with(files{"app/templates/a.yaml": c.text})},
				"a kustomization":  {files: files{"app/kustomization.yaml": c.text}},
				"a resource":       {files: kustomization("").with(files{"app/web.yaml": c.text})},
				"a patch":          {files: kustomization("patches: [{path: p}]").with(files{"app/p": c.text})},
				"a transformer":    {files: kustomization("transformers: [p]").with(files{"app/p": c.text})},
				"a chart's patch":  {files: chart("{}"), source: patches(spec.KustomizePatch{Patch: c.text})},
				"an inline patch":  {files: kustomization(""), source: kustomize(spec.Kustomize{Patches: []spec.KustomizePatch{{Patch: c.text}}})},
			} {
				e.err = c.want
				t.Run(name+" in "+reader, e.check)
			}
		}
		for _, depth := range []int{1100, 1_000_000} {
			t.Run("JSON", example{files: files{"app/a.yaml": strings.Repeat("[", depth) + strings.Repeat("]", depth)}, err: tooDeep}.check)
		}
	})
}

func TestLimitsOnRepetition(t *testing.T) {
	bases, aliases, dependencies, links := files{}, files{}, files{}, chart("{}")
	dir := "app"
	for level := range 30 {
		name, next := fmt.Sprint("l", level), fmt.Sprint("l", level+1)
		bases[name+"/kustomization.yaml"] = "resources: [../" + next + ", ../" + next + "/.]"
		dependency := "{name: " + next + ", version: 1.0.0, repository: 'file://../" + next + "', alias: "
		dependencies[name+"/Chart.yaml"] = chartYAML(name) + "dependencies: [" + dependency + "a}, " + dependency + "b}]"
		aliases[dir+"/Chart.yaml"] = dependencies[name+"/Chart.yaml"]
		dir += "/charts/" + next
		if level < 12 {
			links[name+"/a"], links[name+"/b"] = "-> ../"+next, "-> ../"+next
		}
	}
	bases["l30/kustomization.yaml"], dependencies["l30/Chart.yaml"], aliases[dir+"/Chart.yaml"] = "namePrefix: a", chartYAML("l30"), chartYAML("l30")
	links["app/link"], links["l12/file"] = "-> ../l0", strings.Repeat("x", 1<<20)
	limittest.Capped(t, func(t *testing.T) {
		run(t, map[string]example{
			"bases":        {files: bases, source: spec.Source{Path: "l0"}, err: "more than 10000 kustomizations"},
			"aliases":      {files: aliases, err: "more than 2000 subcharts"},
			"dependencies": {files: dependencies, source: spec.Source{Path: "l0"}, err: "more than 2000 subcharts"},
			// Indented, each number takes nearly a kilobyte.
			"Jsonnet's output": {
				files: files{"app/a.jsonnet": strings.Repeat("[", 300) + "std.range(0, 75000)" + strings.Repeat("]", 300)}, err: "it prints more than 64 MiB",
			},
			"one file": {files: files{"app/a.yaml": strings.Repeat("#", limit.FileSize+1)}, err: "app/a.yaml: the file has more than 64 MiB"},
		})
		t.Run("links", func(t *testing.T) {
			app, env := example{}.application()
			env.Fetcher = fetcher{repoURL: uncopied{links.fs(), []byte(links["l12/file"])}}
			_, err := render.Application(t.Context(), app, env)
			checkError(t, err, "reads more than 512 MiB")
		})
	})
}

// uncopied gives the same bytes for every read of its one large file, which is named "file".
type uncopied struct {
	fstest.MapFS
	large []byte
}

func (u uncopied) ReadFile(name string) ([]byte, error) {
	if path.Base(name) == "file" {
		return u.large, nil
	}
	return u.MapFS.ReadFile(name)
}

func TestLimitsOnWhatKustomizePrints(t *testing.T) {
	limittest.Capped(t, testLimitsOnWhatKustomizePrints)
}

func testLimitsOnWhatKustomizePrints(t *testing.T) {
	// JSON takes six bytes for each of these, so that eleven copies are too many.
	large := strings.Repeat("<", 1<<20)
	generators, objects := "generatorOptions: {disableNameSuffixHash: true}\nconfigMapGenerator:\n", ""
	for i := range 11 {
		generators += fmt.Sprintf("- {name: m%d, files: [large]}\n", i)
		objects += configMap(fmt.Sprint("m", i)) + "---\n"
	}
	toAll := patches(spec.KustomizePatch{Target: &spec.PatchTarget{}, Patch: configMap("any") + "data: {a: " + large + "}"})
	run(t, map[string]example{
		"a build":           {files: files{"app/kustomization.yaml": generators, "app/large": large}, err: "app/kustomization.yaml: the build prints more than 64 MiB"},
		"a chart's patches": {files: chart("{}").with(files{"app/templates/out.yaml": objects}), source: toAll, err: "helm.patches: the patched objects have more than 64 MiB"},
	})
}

func TestTheObjectsOfAllSourcesAreCounted(t *testing.T) {
	// Indented, each number takes nearly a kilobyte.
	deep := strings.Repeat("[", 900) + strings.Repeat("0,", 300_000) + "0" + strings.Repeat("]", 900)
	half := spec.Source{Objects: []string{`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": ` + deep + "}"}}
	run(t, map[string]example{
		"one source":  {source: half, names: "a"},
		"two sources": {source: half, more: []spec.Source{half}, err: "the application's objects have more than 512 MiB"},
	})
}

func TestWorkersAreStopped(t *testing.T) {
	const doubling = "{source: {kind: Deployment, fieldPath: spec}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.a%d], options: {create: true}}]},"
	replacements := "replacements: ["
	for i := range 60 {
		replacements += fmt.Sprintf(doubling, i)
	}
	var copies string
	for i := range 18 {
		copies += fmt.Sprintf("- {op: copy, from: /data, path: /data/a%d}\n", i)
	}
	// The time of a merge grows with the square of this.
	var pairs strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&pairs, "a%d: b, ", i)
	}
	keys := pairs.String()
	patched := func(patch string) example {
		return example{files: chart("{a: " + strings.Repeat("x", 1<<16) + "}"), source: patches(spec.KustomizePatch{Target: &spec.PatchTarget{}, Patch: patch})}
	}
	inlineValues := example{files: files{
		"app/kustomization.yaml":    "helmCharts: [{name: web, valuesInline: {a: b}}]",
		"app/charts/web/Chart.yaml": chartYAML("web"), "app/charts/web/values.yaml": "{" + keys + "}",
	}}
	program := func(code string) example { return example{files: files{"app/a.jsonnet": code}} }
	little, brief := limit.Budget{Time: time.Minute, Memory: 64 << 20}, limit.Budget{Time: 200 * time.Millisecond}
	limittest.Capped(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			example example
			budget  limit.Budget
			want    string
		}{
			"Kustomize's memory":  {example{files: kustomization(replacements + "]")}, little, "Kustomize needs more than 64 MiB of memory"},
			"a patch's memory":    {patched(copies), little, "helm.patches: Kustomize needs more than 64 MiB of memory"},
			"a patch's time":      {patched(configMap("any") + "data: {" + keys + "}"), brief, "takes more than 200ms"},
			"valuesInline's time": {inlineValues, brief, "valuesInline: rendering takes more than 200ms"},
			"one allocation":      {program("std.length(std.range(0, 2e9))"), little, "Jsonnet needs more than 64 MiB of memory"},
			"many allocations":    {program("std.makeArray(2e9, function(i) i)"), little, "Jsonnet needs more than 64 MiB of memory"},
			"the stack":           {program(strings.Repeat("[", 100_000)), limit.Budget{}, "more than 128 MiB of stack"},
			"Jsonnet's time":      {program("local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(100)"), brief, "takes more than 200ms"},
			"a template's time":   {example{files: chart(`{{ range 900000 }}{{ $_ := derivePassword 1 "long" "a" "b" "c" }}{{ end }}`)}, brief, "takes more than 200ms"},
		} {
			t.Run(name, func(t *testing.T) {
				c.example.budget = c.budget
				_, err := c.example.render(t)
				checkError(t, err, c.want)
			})
		}
		run(t, map[string]example{
			"Jsonnet still works":   {files: files{"app/a.jsonnet": jsonConfigMap("a")}, names: "a"},
			"Kustomize still works": {files: kustomization(""), names: "web"},
		})
	})
}
