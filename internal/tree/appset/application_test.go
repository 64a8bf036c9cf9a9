package appset

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestApplication(t *testing.T) {
	const (
		row        = "generators: [{list: {elements: [{a: x, count: 2}]}}]\n"
		preserving = "syncPolicy: {preserveResourcesOnDeletion: true}\n"
		named      = "template: {metadata: {name: app}}\n"
	)
	for _, c := range []struct{ name, set, want, wantError string }{
		{name: "strings and keys, unknown fields too",
			set:  row + preserving + `template: {metadata: {name: "{{ .a }}", labels: {"{{ .a }}": "{{ .count }}"}}, spec: {novel: [{"k{{ .a }}": "a: {{ .a }}", limit: 3, gone: null}]}}`,
			want: `{metadata: {name: x, labels: {x: "2"}}, spec: {novel: [{kx: "a: x", limit: 3}]}}`},
		{name: "the set's namespace and a finalizer", set: row + "template: {metadata: {name: app, namespace: other, finalizers: []}}",
			want: "{metadata: {name: app, finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {}}"},
		{name: "any finalizer keeps that one off", set: row + "template: {metadata: {name: app, finalizers: [own]}}", want: "{metadata: {name: app, finalizers: [own]}, spec: {}}"},
		{name: "an empty row is not rendered", set: "generators: [{list: {elements: [{}]}}]\n" + `template: {metadata: {name: app}, spec: {project: "{{ .a }}"}}`,
			want: `{metadata: {name: app}, spec: {project: "{{ .a }}"}}`},
		{name: "generator template", set: preserving + `generators: [{list: {elements: [{a: x}], template: {metadata: {name: "", labels: {b: "{{ .a }}"}},
			  spec: {project: own, info: [], syncPolicy: {automated: {}, syncOptions: [Own]}, source: {helm: {skipCrds: false, valuesObject: {own: 1}}}}}}}]
			template: {metadata: {name: app, labels: {a: base, b: base}},
			  spec: {project: base, info: [base], syncPolicy: {syncOptions: [Base]}, source: {path: p, helm: {skipCrds: true, valuesObject: {base: 1}}}}}`,
			want: `{metadata: {name: app, labels: {a: base, b: x}},
			  spec: {project: own, info: [base], syncPolicy: {automated: {}, syncOptions: [Own]}, source: {path: p, helm: {skipCrds: true, valuesObject: {own: 1}}}}}`},
		{name: "patch", set: row + `template: {metadata: {name: app, labels: {a: b, c: d}}, spec: {project: p, sources: [{path: a}], source: {helm: {valuesObject: {m: {a: 1}}}}}}
			templatePatch: |
			  metadata: {namespace: other, labels: {c: null}, finalizers: [own]}
			  spec:
			    {{- if .count }}
			    revisionHistoryLimit: {{ .count }}
			    {{- end }}
			    project: stolen
			    sources: [{path: b}]
			    source: {helm: {valuesObject: {m: {b: 2}}}}`,
			want: `{metadata: {name: app, labels: {a: b}, finalizers: [own, resources-finalizer.argocd.argoproj.io]},
			  spec: {project: p, revisionHistoryLimit: 2, sources: [{path: b}], source: {helm: {valuesObject: {m: {a: 1, b: 2}}}}}}`},
		{name: "patch directive, in JSON", set: row + preserving + "template: {metadata: {name: app}, spec: {source: {path: a}}}\n" +
			`templatePatch: '{"spec": {"project": "new", "source": {"$patch": "replace", "chart": "c"}}}'`, want: "{metadata: {name: app}, spec: {source: {chart: c}}}"},
		{name: "patch that renders to nothing", set: row + preserving + named + `templatePatch: "{{ if false }}a: b{{ end }}"`, want: "{metadata: {name: app}, spec: {}}"},
		{name: "patch is no YAML", set: row + named + `templatePatch: "a: ["`, wantError: "generators[0] (elements[0]): rendered templatePatch:1: invalid YAML"},
		{name: "patch is no map", set: row + named + `templatePatch: "[a]"`, wantError: "templatePatch is not a map"},
		{name: "patch empties spec", set: row + named + `templatePatch: "spec:"`, wantError: "no spec"},
		{name: "patch with odd finalizers", set: row + named + `templatePatch: "metadata: {finalizers: [[a]]}"`, wantError: "templatePatch"},
		{name: "patch makes a label a number", set: row + named + `templatePatch: "metadata: {labels: {c: {{ .count }} }}"`, wantError: "labels.c is not a string"},
		{name: "labels are no map", set: row + "template: {metadata: {name: app, labels: [a]}}", wantError: "labels is not a map"},
		{name: "no name", set: row + "template: {metadata: 1, spec: []}", wantError: "template.metadata.name is empty"},
		{name: "keys collide", set: row + `template: {metadata: {name: app, labels: {x: a, "{{ .a }}": b}}}`, wantError: `two keys render as "x"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := Generate(t.Context(), parseSet(t, "goTemplate: true\n"+c.set), world{})
			if c.wantError != "" {
				checkFailure(t, result, err, c.wantError)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var want map[string]any
			if err := yaml.Unmarshal([]byte(strings.ReplaceAll(c.want, "\t", "")), &want); err != nil {
				t.Fatal(err)
			}
			want["apiVersion"], want["kind"] = "argoproj.io/v1alpha1", "Application"
			object.Map(want, "metadata")["namespace"] = "argocd"
			if got, want := object.Canonical(result.Applications[0].DeepCopy().Object), object.Canonical(want); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

const threeGenerators = `goTemplate: true
	template: {metadata: {name: "{{ .name }}", labels: {seen: "{{ set . \"mark\" 1 | keys }}"}}}
	generators:
	- list: {elements: [{name: z}, {name: dev}]}
	- matrix: {generators: [{git: {repoURL: r, files: [{path: "*.yaml"}]}}, {list: {elements: [{b: c}]}}]}
	- clusters: {selector: {matchLabels: {env: dev}}}`

func TestApplicationsAreSortedWithTheirOriginsAndDuplicates(t *testing.T) {
	result, err := Generate(t.Context(), parseSet(t, threeGenerators), world{clusters: fleet, files: repository(map[string]string{"c/eu.yaml": "name: eu"})})
	var got []string
	for _, application := range result.Applications {
		got = append(got, application.GetName()+" "+application.Origin.String())
	}
	want := []string{"dev generators[0] (elements[1])", "dev generators[2] (cluster dev)", "eu generators[1] (c/eu.yaml, elements[0])", "z generators[0] (elements[0])"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestOneFailingGeneratorFailsAll(t *testing.T) {
	failure := errors.New("no route")
	result, err := Generate(t.Context(), parseSet(t, threeGenerators), world{failure: failure})
	if !errors.Is(err, failure) || err.Error() != "generators[1].matrix.generators[0].git: no route" || result.Applications != nil {
		t.Errorf("got %v and %d applications", err, len(result.Applications))
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Generate(cancelled, parseSet(t, threeGenerators), world{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}

func TestConcurrentRunsAgreeAndLeaveTheSetAlone(t *testing.T) {
	set, env := parseSet(t, threeGenerators), world{clusters: fleet, files: repository(map[string]string{"eu.yaml": "name: eu"})}
	before := object.Digest(set)
	outputs := make([]string, 8)
	var runs sync.WaitGroup
	for i := range outputs {
		runs.Go(func() {
			result, err := Generate(t.Context(), set, env)
			if err != nil {
				t.Error(err)
			}
			outputs[i] = object.Canonical(result)
		})
	}
	runs.Wait()
	if distinct := slices.Compact(outputs); len(distinct) != 1 || object.Digest(set) != before {
		t.Errorf("the runs give %q, and leave the set as %s", distinct, object.Canonical(set))
	}
}
