package spec

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func setYAML[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// setWith reads a minimal set whose spec has the given fields besides, or instead of, its own.
func setWith(t *testing.T, fields string) (Set, error) {
	t.Helper()
	return SetFromManifest(setYAML[map[string]any](t, "{metadata: {name: fleet}, spec: {generators: [], template: {}, "+fields+"}}"))
}

func checkSetError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || hint.Of(err) == "" || !strings.Contains(err.Error()+" | "+hint.Of(err), want) {
		t.Errorf("got %v | %s; want %q, with a next step", err, hint.Of(err), want)
	}
}

func TestSetApplicationsSync(t *testing.T) {
	for policy, want := range map[string][2]bool{
		"null": {true, true}, "sync": {true, true}, "create-update": {true, false}, "create-delete": {false, true}, "create-only": {false, false},
	} {
		set, err := setWith(t, "syncPolicy: {applicationsSync: "+policy+"}")
		if got := [2]bool{set.MayUpdate, set.MayDelete}; err != nil || got != want {
			t.Errorf("%s allows updates and deletion %v, %v; want %v", policy, got, err, want)
		}
	}
}

func TestSetErrors(t *testing.T) {
	step := func(fields string) string {
		return "strategy: {type: RollingSync, rollingSync: {steps: [{" + fields + "}]}}"
	}
	for fields, want := range map[string]string{
		"generators: null":                       "generators is missing",
		"template: null":                         "template is missing",
		"goTemplate: maybe":                      "goTemplate",
		"goTemplateOptions: [missingkey=never]":  "goTemplateOptions[0]",
		"syncPolicy: {applicationsSync: create}": `applicationsSync: "create" is not allowed`,
		"strategy: {type: Rolling}":              "strategy.type",
		"strategy: {type: RollingSync, deletionOrder: Back, rollingSync: {steps: [{}]}}": "deletionOrder",
		step("matchLabels: {a: b}"):                            `steps[0]: unknown key "matchLabels"`,
		step("matchExpressions: [{key: a, operator: Exists}]"): `steps[0].matchExpressions[0].operator: "Exists"`,
		step("maxUpdate: -1"):                                  "steps[0].maxUpdate",
		step("maxUpdate: half"):                                "steps[0].maxUpdate",
		step(`maxUpdate: "2"`):                                 "without quotes",
		step("maxUpdate: 1.5"):                                 "maxUpdate",
	} {
		t.Run(fields, func(t *testing.T) {
			_, err := setWith(t, fields)
			checkSetError(t, err, want)
		})
	}
}

func TestSetGeneratorErrors(t *testing.T) {
	matrix := func(second string) string { return "{matrix: {generators: [{list: {}}, " + second + "]}}" }
	for _, c := range []struct{ generator, want string }{
		{"list", "generators[0] is not a map"},
		{"{clusters: null}", "generators[0] names no generator"},
		{"{cluster: {}}", `generators[0]: unknown key "cluster" | Did you mean "clusters"?`},
		{"{helm: {}}", "The keys here are: "},
		{"{list: {}, clusters: {}}", "more than one generator: clusters and list"},
		{"{clusterDecisionResource: {configMapRef: c}}", "the clusterDecisionResource generator is not supported"},
		{matrix("{plugin: {configMapRef: {}}}"), "generators[0].matrix.generators[1].plugin.configMapRef.name is missing"},
		{matrix("{git: {repoUrl: r}}"), `generators[0].matrix.generators[1].git: unknown key "repoUrl" | Did you mean "repoURL"?`},
		{matrix("{list: {}}, {list: {}}"), "exactly two generators, not 3"},
		{matrix(""), "exactly two generators, not 1"},
		{matrix(matrix(matrix("{list: {}}"))), "nest only one level"},
		{"{merge: {mergeKeys: [k], generators: [{list: {}}]}}", "at least two"},
		{"{merge: {generators: [{list: {}}, {list: {}}]}}", "mergeKeys is missing"},
		{"{list: {elements: [a]}}", "elements[0] is not a map"},
		{"{list: {elements: {a: b}}}", "elements is not a list"},
		{"{clusters: {values: {replicas: 2}}}", "values.replicas is not a string"},
		{"{clusters: {selector: {matchExpressions: [{key: k, operator: in, values: [v]}]}}}", `clusters.selector.matchExpressions[0].operator: "in"`},
		{"{list: {}, selector: {matchExpressions: [{key: k, operator: In}]}}", "In has 0 values"},
		{"{list: {}, selector: {matchExpressions: [{key: k, operator: Exists, values: [v]}]}}", "Exists has 1 values"},
		{"{git: {repoURL: r}}", "neither directories nor files"},
		{"{git: {files: [{path: a}]}}", "git.repoURL is missing"},
		{"{pullRequest: {}}", "names no Git host"},
		{"{pullRequest: {bitbucket: {owner: o}}}", "the bitbucket Git host is not supported"},
		{"{pullRequest: {gitea: {owner: o, repo: r}}}", "gitea.api is missing"},
		{"{pullRequest: {github: {owner: o, repo: r, appSecretName: s}}}", "appSecretName is not supported"},
		{"{pullRequest: {github: {owner: o, repo: r, tokenRef: {key: k}}}}", "tokenRef.secretName is missing"},
		{"{pullRequest: {gitlab: {project: p, pullRequestState: open}}}", "pullRequestState"},
		{"{pullRequest: {gitlab: {project: p}, filters: [{titleMatch: '(?!a)'}]}}", "filters[0].titleMatch"},
		{"{scmProvider: {awsCodeCommit: {}}}", "the awsCodeCommit Git host is not supported"},
		{"{scmProvider: {gitlab: {group: g, caRef: {configMapName: c, key: k}}}}", "caRef is not supported"},
		{"{scmProvider: {gitlab: {group: g}, cloneProtocol: git}}", "cloneProtocol"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := setWith(t, "generators: ["+c.generator+"]")
			checkSetError(t, err, c.want)
		})
	}
}

func TestSetSurvivesJSON(t *testing.T) {
	const generators = `[{merge: {mergeKeys: [k], template: {spec: {novel: 1}}, generators: [
		{list: {elements: [{a_b: {c: null}}], elementsYaml: "[]"}, selector: {matchLabels: {a: b}}},
		{matrix: {generators: [{clusters: {flatList: true}}, {git: {repoURL: r, files: [{path: p, exclude: true}], requeueAfterSeconds: 5}}]}},
		{scmProvider: {gitlab: {group: g, includeSharedProjects: false}, filters: [{labelMatch: ""}]}}]}}]`
	set, err := setWith(t, "generators: "+generators+`, template: {spec: {novel: 2}}, templatePatch: p, goTemplate: true, goTemplateOptions: [missingkey=zero],
		applyNestedSelectors: true, preservedFields: {labels: [a]}, syncPolicy: {preserveResourcesOnDeletion: true},
		strategy: {type: RollingSync, deletionOrder: Reverse, rollingSync: {steps: [{maxUpdate: 0}]}}`)
	if err != nil {
		t.Fatal(err)
	}
	want := setYAML[any](t, "{name: fleet, generators: "+generators+`, template: {spec: {novel: 2}}, templatePatch: p, goTemplate: true,
		goTemplateOptions: [missingkey=zero], preserveResources: true, mayUpdate: true, mayDelete: true, reverseDeletion: true, steps: [{maxUpdate: 0}]}`)
	var got any
	if err := json.Unmarshal([]byte(object.Canonical(set)), &got); err != nil || object.Canonical(got) != object.Canonical(want) {
		t.Errorf("got  %s, %v\nwant %s", object.Canonical(got), err, object.Canonical(want))
	}
}

func TestGeneratorsFromSnakeCase(t *testing.T) {
	for _, c := range []struct{ name, given, want, wantError string }{
		{name: "the user's keys stay",
			given: `{merge: {merge_keys: [my_key], generators: [{list: {elements: [{repo_url: {match_labels: null}}], elements_yaml: e}},
				{clusters: {flat_list: true, values: {repo_url: a}, selector: {match_labels: {my_label: b}}}}]}}`,
			want: `{merge: {mergeKeys: [my_key], generators: [{list: {elements: [{repo_url: {match_labels: null}}], elementsYaml: e}},
				{clusters: {flatList: true, values: {repo_url: a}, selector: {matchLabels: {my_label: b}}}}]}}`},
		{name: "nulls go", given: "{list: null, git: {repo_url: r, path_param_prefix: p, revision: null, values: {a: null}, files: [null]}}",
			want: "{git: {repoURL: r, pathParamPrefix: p, values: {}, files: []}}"},
		{name: "scalars convert", given: `{pull_request: {gitlab: {project: 12345678, insecure: "true", token_ref: {secret_name: s, key: k}}, requeue_after_seconds: "5", values: {a: true}}}`,
			want: `{pullRequest: {gitlab: {project: "12345678", insecure: true, tokenRef: {secretName: s, key: k}}, requeueAfterSeconds: 5, values: {a: "true"}}}`},
		{name: "template",
			given: `{scm_provider: {template: {metadata: {labels: {my_label: a}}, spec: {sync_policy: {automated: {self_heal: true}},
				sources: [{repo_url: r, helm: {skip_crds: true, values_object: {image_tag: 1}}, kustomize: {common_labels: {my_label: a}}}]}}}}`,
			want: `{scmProvider: {template: {metadata: {labels: {my_label: a}}, spec: {syncPolicy: {automated: {selfHeal: true}},
				sources: [{repoURL: r, helm: {skipCrds: true, valuesObject: {image_tag: 1}}, kustomize: {commonLabels: {my_label: a}}}]}}}}`},
		{name: "Argo CD's spelling", given: "{git: {repoURL: r}}", wantError: `generators[0].git: unknown key "repoURL" | Did you mean "repo_url"?`},
		{name: "typo in a template", given: "{list: {template: {spec: {source: {target_revison: a}}}}}", wantError: `Did you mean "target_revision"?`},
		{name: "template without spec", given: "{list: {template: {sources: []}}}", wantError: "The keys here are: metadata, spec."},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := GeneratorsFromSnakeCase(setYAML[[]any](t, "["+c.given+"]"))
			if c.wantError != "" {
				checkSetError(t, err, c.wantError)
			} else if want := object.Canonical(setYAML[any](t, "["+c.want+"]")); err != nil || object.Canonical(got) != want {
				t.Errorf("got  %s, %v\nwant %s", object.Canonical(got), err, want)
			}
		})
	}
}
