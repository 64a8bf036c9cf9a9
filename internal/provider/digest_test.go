package provider

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

const everySetting = `
	"control_namespace": "control", "nested": "opaque", "exclude_applications": ["legacy-*"],
	"kube_version": "1.33.0", "api_versions": ["example.com/v1"],
	"labels": {"team": "shop"}, "annotations": {"note": "a"}, "rotate_generated": "2",
	"sensitive_values": "password: secret", "sensitive_values_wo": "auth: {token: hidden, port: 1, tls: true}",
	"sensitive_values_wo_version": 3,
	"sync_policy": {
		"prune": false, "self_heal": true, "create_namespace": false, "allow_empty": true, "delete_data": true,
		"delete_crds": false, "automated": true, "sync_options": ["Force=true"], "heal_limit": 5,
		"retry": {"limit": 2, "backoff": {"duration": "1s", "factor": 3, "max_duration": "1m"}}
	}`

const everyApplicationField = `
	"project": "retail", "destination": {"name": "edge", "namespace": "web"},
	"ignore_differences": [{
		"group": "apps", "kind": "Deployment", "name": "a", "namespace": "web", "json_pointers": ["/spec/replicas"],
		"jq_path_expressions": [".spec"], "managed_fields_managers": ["hpa"]
	}],
	"sources": [
		{"repo_url": "https://charts.example.com", "chart": "shop", "target_revision": "1.x", "helm": {
			"release_name": "r", "namespace": "n", "value_files": ["$values/a.yaml"], "ignore_missing_value_files": true,
			"values": ["a: 1"], "parameters": {"b": "2"}, "string_parameters": {"c": "3"},
			"file_parameters": [{"name": "d", "path": "d.txt"}], "skip_crds": true, "skip_schema_validation": true,
			"kube_version": "1.32.0", "api_versions": ["example.com/v2"],
			"patches": [{"patch": "[]", "options": {"allowNameChange": true}, "target": {
				"group": "g", "version": "v1", "kind": "K", "name": "n", "namespace": "s",
				"label_selector": "a=b", "annotation_selector": "c=d"
			}}]
		}},
		{"repo_url": "https://git.example.com/deploy", "ref": "values"},
		{"repo_url": "https://git.example.com/deploy", "path": "base", "kustomize": {
			"name_prefix": "p-", "name_suffix": "-s", "namespace": "k", "images": ["a:1"],
			"replicas": [{"name": "a", "count": 2}], "common_labels": {"a": "b"}, "force_common_labels": true,
			"label_without_selector": true, "label_include_templates": true, "common_annotations": {"c": "d"},
			"force_common_annotations": true, "common_annotations_envsubst": true, "patches": [{"path": "p.yaml"}],
			"components": ["c"], "ignore_missing_components": true, "kube_version": "1.31.0", "api_versions": ["v1"]
		}},
		{"repo_url": "https://git.example.com/deploy", "path": "plain", "directory": {
			"recurse": true, "include": "*.yaml", "exclude": "x.yaml",
			"jsonnet": {"ext_vars": [{"name": "a", "value": "1", "code": true}], "tlas": [{"name": "b", "value": "2"}], "libs": ["lib"]}
		}},
		{"objects": ["{apiVersion: v1, kind: ConfigMap, metadata: {name: inline}}"]}
	]`

const applicationManifest = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: gitops, labels: {a: b}}
spec:
  destination: {server: "https://kubernetes.default.svc", namespace: web}
  source: {repoURL: "https://git.example.com/deploy", path: shop, helm: {valuesObject: {a: 1}, skipTests: true}}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true], retry: {limit: 1}}
`

const setManifest = `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shops, namespace: gitops}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - matrix:
      generators:
      - clusters: {selector: {matchLabels: {a: b}}, values: {c: d}}
      - git: {repoURL: "https://git.example.com/deploy", revision: main, directories: [{path: "apps/*"}, {path: apps/x, exclude: true}]}
  - merge:
      mergeKeys: [name]
      generators:
      - list: {elements: [{name: a}]}
      - git: {repoURL: "https://git.example.com/deploy", revision: main, files: [{path: "*.json"}]}
    selector: {matchExpressions: [{key: name, operator: In, values: [a]}]}
  - pullRequest: {github: {owner: acme, repo: shop, labels: [preview], tokenRef: {secretName: s, key: k}}, filters: [{branchMatch: "^a"}]}
  - scmProvider: {gitlab: {group: acme, includeSubgroups: true}, filters: [{repositoryMatch: "^a"}]}
  strategy:
    type: RollingSync
    deletionOrder: Reverse
    rollingSync: {steps: [{matchExpressions: [{key: a, operator: In, values: [b]}], maxUpdate: 1}]}
  syncPolicy: {preserveResourcesOnDeletion: true, applicationsSync: create-update}
  templatePatch: "metadata: {labels: {a: b}}"
  template:
    metadata: {name: "{{.name}}"}
    spec:
      destination: {name: in-cluster}
      source: {repoURL: "https://git.example.com/deploy", path: "{{.name}}"}
`

// Records hold the digest of their configuration, and a create resumes only a record with its own digest. So no
// release may compute another one from the same arguments. A new field needs a JSON name and omitempty.
func TestTheDigestOfAConfigurationNeverChanges(t *testing.T) {
	manifest := func(text string) string {
		quoted, _ := json.Marshal(text)
		return `"manifest": ` + string(quoted)
	}
	const fullSet = everySetting + `, "name": "shops", "preserve_resources_on_deletion": true,
		"generators": {"value": [{"list": {"elements": [{"n": "a"}]}}],
			"type": ["tuple", [["object", {"list": ["object", {"elements": ["list", ["map", "string"]]}]}]]]},
		"rolling_sync": [{"match_labels": {"a": "b"}, "max_update": "25%"}],
		"template": {"name": "{{.n}}", "labels": {"a": "b"}, "annotations": {"c": "d"}, ` + everyApplicationField + `}`
	for _, test := range []struct {
		name      string
		kind      resourceKind
		arguments string
		// want has the digest under each engine.
		want map[string]string
	}{
		{"smallest application", applicationKind{}, `"name": "shop", "sources": [{"repo_url": "https://git.example.com/deploy"}]`, map[string]string{
			"direct": "sha256:b9f5aad3e9b6d9fcc1c29f63d65db129bc40911a31034aa10c6c1df8b4c63996",
			"argocd": "sha256:09d3ab54f818c91372a62ab1cd018038c03e5b2a7c56099ebbed032b51559bc4",
			"flux":   "sha256:f3f9a63c629cfffb7ff1b276dd12637a58d9b3f34736caa87881283dac7e7ac1",
		}},
		{"full application", applicationKind{}, everySetting + `, "name": "shop", ` + everyApplicationField, map[string]string{
			"direct": "sha256:7089248ba1bc12264e8996075cc05327fe5f3aaaf95c55e4b2f18a598e0a754b",
			"argocd": "sha256:b1ac8d10080386bc46323ae4324c406f9235e7dfe0c8af49708ec006d97bae30",
			"flux":   "sha256:1167722d4eb39223e454a9dd8824fe95f61616b0b2ababd1248bb9810e5d3e5a",
		}},
		{"application manifest", applicationKind{}, manifest(applicationManifest), map[string]string{
			"direct": "sha256:adbcf0397ee6fc305c7b89d4391d4788b79605782ad7592e7706e97c68ae5e02",
			"argocd": "sha256:05f6831b62de3d37e21507a0e1691305350fa474267a0184229ca86f51be6409",
			"flux":   "sha256:eb0c5cfe3a88c51d868ffae431f076f5596e43ca248cde9fd36593b3704a2222",
		}},
		{"full set", setKind{}, fullSet, map[string]string{
			"direct": "sha256:b6ea5381d773c15629b3790b37c4543d347ef9b4c76bdd9b59e231da43043fac",
			"argocd": "sha256:ba0ef4b35e00f3f99bb1b61ebbd1edd92dd2e88aa6e6ef8b4156a7ba1bcc2af2",
			"flux":   "sha256:eb1623878f9bd32ded7abe3bc9a18d92eb3a25a5da472254272260d65983c086",
		}},
		{"set manifest", setKind{}, manifest(setManifest), map[string]string{
			"direct": "sha256:0b22fcad67eabf3146e339a61390761777c13a319d1967a6952d713a09dca80a",
			"argocd": "sha256:ee31c97d3cabea5058ad6d2bae194a243e0a5f5aa035710ca0cf67621397d670",
			"flux":   "sha256:a309b76d5930d715263bb6ef336675a5938508ff67a917f2aa5573f8c6556b4d",
		}},
	} {
		for engine, want := range test.want {
			t.Run(test.name+"/"+engine, func(t *testing.T) {
				arguments := tfprotov6.RawState{JSON: []byte(`{"engine": "` + engine + `", ` + test.arguments + `}`)}
				value, err := arguments.Unmarshal(shapeOf(test.kind).valueType)
				if err != nil {
					t.Fatal(err)
				}
				config, err := (&treeResource{kind: test.kind}).read(value)
				if err != nil {
					t.Fatal(err)
				}
				if got := config.Input.Digest(); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			})
		}
	}
}
