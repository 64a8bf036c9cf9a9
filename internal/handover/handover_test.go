package handover_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

type environment struct {
	sensitive  map[string]any
	parameters map[string]string
}

func (environment) Revision(context.Context, spec.Source) (string, error) { return "lent", nil }

func (environment) RefName(_ context.Context, _, revision string) (string, error) {
	return map[string]string{"main": "refs/heads/main", "v1": "refs/tags/v1"}[revision], nil
}

func (environment) Repositories(context.Context) ([]spec.Repository, error) {
	return []spec.Repository{
		{Secret: "repo-charts", URL: "registry.example.com/charts", HelmRepository: "charts", HasLogin: true, PullSecret: "pull-repo-charts"},
		{Secret: "app", URL: "https://github.com/Acme", HasLogin: true, IsGitHubApp: true},
		{Secret: "git", URL: "https://git.example.com/acme", HasLogin: true},
	}, nil
}

func (e environment) SensitiveValues() map[string]any { return e.sensitive }

func (e environment) SensitiveParameters() map[string]string { return e.parameters }

const repository = "repoURL: 'https://git.example.com/acme/deploy'"

func TestTranslate(t *testing.T) {
	const directory, chart, kustomize = render.Directory, render.Helm, render.Kustomize
	for name, c := range map[string]struct {
		engine     spec.Engine
		tool       render.Tool
		source     string
		more, file string
		policy     spec.PolicyOverride
		sensitive  map[string]any
		// want are parts of the handed objects' JSON, or of the error. One after a ! must be absent.
		want []string
	}{
		"unknown fields pass": {spec.ArgoCD, directory, repository + ", path: app", "revisionHistoryLimit: 3", "", spec.PolicyOverride{}, nil,
			[]string{`"revisionHistoryLimit":3`, `"project":"default"`, `"finalizers":["resources-finalizer.argocd.argoproj.io"]`, "!automated"}},
		"the policy beats the manifest": {spec.ArgoCD, directory, repository + ", path: app", "syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [CreateNamespace=true]}", "",
			spec.PolicyOverride{Prune: new(false), CreateNamespace: new(false)}, nil, []string{`"automated":{"prune":false,"selfHeal":true}`, `["CreateNamespace=false"]`}},
		"automation is turned off": {spec.ArgoCD, directory, repository + ", path: app", "syncPolicy: {automated: {}}", "", spec.PolicyOverride{Automated: new(false)}, nil, []string{"!automated"}},
		"sensitive values lie over others": {spec.ArgoCD, chart, repository + ", path: app, helm: {valuesObject: {db: {user: a, password: b}}}", "", "", spec.PolicyOverride{},
			map[string]any{"db": map[string]any{"password": "c"}}, []string{`"values":"db:\n  password: c\n  user: a\n"`, "!valuesObject"}},
		"a parameter would beat them": {spec.ArgoCD, chart, repository + ", path: app, helm: {parameters: [{name: db.password, value: b}]}", "", "", spec.PolicyOverride{},
			map[string]any{"db": map[string]any{"password": "c"}}, []string{"the parameter db.password would beat"}},
		"a directory on disk": {spec.ArgoCD, directory, "repoURL: ./app, path: .", "", "", spec.PolicyOverride{}, nil, []string{"a directory of this machine"}},
		"a login in the URL":  {spec.Flux, directory, "repoURL: 'https://ci:hunter2@git.example.com/a', path: .", "", "", spec.PolicyOverride{}, nil, []string{"has a login", "!hunter2"}},
		"a short SSH address": {spec.Flux, kustomize, "repoURL: 'git@git.example.com:other/deploy.git', path: app, kustomize: {images: ['a=b:1']}", "", "", spec.PolicyOverride{}, nil,
			[]string{`"url":"ssh://git@git.example.com/other/deploy.git"`, `"ref":{"commit":"abc"}`, `"images":[{"name":"a","newName":"b","newTag":"1"}]`, "!secretRef"}},
		"a tag is followed": {spec.Flux, directory, repository + ", path: app, targetRevision: v1, directory: {recurse: true}", "", "", spec.PolicyOverride{Automated: new(true)}, nil,
			[]string{`"ref":{"name":"refs/tags/v1"}`, `"secretRef":{"name":"git"}`, `/app/**/*.yaml`, "!only the files"}},
		"only some files are followed": {spec.Flux, directory, repository + ", path: app, targetRevision: main, directory: {exclude: b.yaml}", "", "", spec.PolicyOverride{Automated: new(true)}, nil,
			[]string{"/app/a.yaml", "flux-fixed-files"}},
		"a range is followed": {spec.Flux, kustomize, repository + ", path: app, targetRevision: 1.x", "", "", spec.PolicyOverride{Automated: new(true)}, nil, []string{`"ref":{"semver":"1.x"}`}},
		"HEAD is not":         {spec.Flux, kustomize, repository + ", path: app", "", "", spec.PolicyOverride{Automated: new(true)}, nil, []string{"following HEAD cannot"}},
		"a Helm source is used": {spec.Flux, chart, "repoURL: 'registry.example.com/charts', chart: shop", "", "", spec.PolicyOverride{}, nil,
			[]string{`"sourceRef":{"kind":"HelmRepository","name":"charts"},"version":"abc"`, `!"type":"oci"`}},
		"its login serves a URL below": {spec.Flux, chart, "repoURL: 'registry.example.com/charts/team', chart: shop", "", "", spec.PolicyOverride{}, nil,
			[]string{`"secretRef":{"name":"repo-charts"},"type":"oci","url":"oci://registry.example.com/charts/team"`}},
		"values from files are not shown": {spec.Flux, chart, repository + ", path: app, helm: {valueFiles: [prod.yaml]}", "", "", spec.PolicyOverride{}, nil,
			[]string{`"valuesFrom":[{"kind":"Secret","name":"shop-values"}]`, `"reconcileStrategy":"Revision"`, "!fromValues"}},
		"a patch in flow style": {spec.Flux, kustomize, repository + ", path: app, kustomize: {patches: [{target: {kind: A}, patch: '[{op: remove, path: /a}]'}]}", "", "", spec.PolicyOverride{}, nil,
			[]string{`[{\"op\":\"remove\",\"path\":\"/a\"}]`}},
		"an artifact":              {spec.Flux, directory, "repoURL: 'oci://registry.example.com/deploy', path: .", "", "", spec.PolicyOverride{}, nil, []string{`"kind":"OCIRepository"`, `"ref":{"digest":"abc"}`}},
		"an artifact with a login": {spec.Flux, directory, "repoURL: 'oci://registry.example.com/charts/deploy', path: .", "", "", spec.PolicyOverride{}, nil, []string{`"secretRef":{"name":"pull-repo-charts"}`}},
		"a GitHub App and a branch": {spec.Flux, directory, "repoURL: 'https://github.com/acme/a', path: ., targetRevision: main", "", "", spec.PolicyOverride{}, nil,
			[]string{`"provider":"github"`, `"ref":{"branch":"main","commit":"abc"}`, `"timeout":"5m"`}},
		"Azure's user":                 {spec.ArgoCD, directory, "repoURL: 'https://acme@dev.azure.com/acme/p/_git/a', path: .", "", "", spec.PolicyOverride{}, nil, []string{"https://acme@dev.azure.com", "!has a login"}},
		"Azure's token":                {spec.ArgoCD, directory, "repoURL: 'https://hunter2@dev.azure.com/acme/p/_git/a', path: .", "", "", spec.PolicyOverride{}, nil, []string{"has a login", "!hunter2"}},
		"oci:// is the whole artifact": {spec.Flux, chart, "repoURL: 'oci://registry.example.com/shop', chart: ignored", "", "", spec.PolicyOverride{}, nil, []string{`"kind":"OCIRepository"`, "!ignored"}},
		"Jsonnet":                      {spec.Flux, directory, repository + ", path: app", "", "app/a.jsonnet", spec.PolicyOverride{}, nil, []string{"app/a.jsonnet, which is JSON or Jsonnet, cannot"}},
		"a ref":                        {spec.Flux, "", repository + ", ref: values", "", "", spec.PolicyOverride{}, nil, []string{"as for $ref, cannot"}},
	} {
		t.Run(name, func(t *testing.T) {
			manifest, err := spec.OnlyManifest(fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n  sources: [{%s}]\n  %s", c.source, c.more), spec.ApplicationKind)
			if err != nil {
				t.Fatal(err)
			}
			application, err := spec.FromManifest(manifest.Object)
			if err != nil {
				t.Fatal(err)
			}
			objects, _ := object.Decode(cmp.Or(c.file, "app/a.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}"))
			node := &tree.Node{Path: "shop", Spec: application, Sources: []render.Resolved{
				{Source: application.Sources[0], Tool: c.tool, Revision: "abc", Manifests: objects, Values: map[string]any{"fromValues": true}},
			}}
			handed := &tree.Tree{
				Root:  tree.Root{Application: &application, Manifest: manifest.Object, Engine: c.engine, Policy: c.policy, ControlNamespace: "control"},
				Nodes: []*tree.Node{node}, Reviewed: map[string]record.Reviewed{"shop": {Revisions: []string{"abc"}, TunesFetch: true}},
			}
			got := fmt.Sprint(handover.Translate(t.Context(), handed, environment{sensitive: c.sensitive})) + fmt.Sprint(handed.Warnings)
			for _, obj := range handed.Objects {
				got += object.Canonical(obj.Object)
			}
			for _, want := range c.want {
				if part, isUnwanted := strings.CutPrefix(want, "!"); strings.Contains(got, part) == isUnwanted {
					t.Errorf("want %s in %s", want, got)
				}
			}
		})
	}
}

func decodeApplication(t *testing.T, fields string) (map[string]any, spec.Application) {
	t.Helper()
	manifest, err := spec.OnlyManifest("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop}, spec: {"+fields+"}}", spec.ApplicationKind)
	if err != nil {
		t.Fatal(err)
	}
	application, err := spec.FromManifest(manifest.Object)
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Object, application
}

func TestFluxKeepsACommitOnlyIfItsObjectsFitThat(t *testing.T) {
	_, application := decodeApplication(t, "source: {"+repository+", path: app, helm: {valueFiles: [prod.yaml]}}")
	review := func(revision, file string, tool render.Tool, values map[string]any, before record.Reviewed) record.Reviewed {
		objects, _ := object.Decode(file, []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}"))
		node := &tree.Node{Path: "shop", Spec: application, Sources: []render.Resolved{{Source: application.Sources[0], Tool: tool, Revision: revision, Manifests: objects, Values: values}}}
		all, err := handover.Review(t.Context(), &tree.Tree{Root: tree.Root{Engine: spec.Flux}, Nodes: []*tree.Node{node}},
			func(string) record.Reviewed { return before }, object.Mask{Key: []byte("key")}, environment{})
		if err != nil {
			t.Fatal(err)
		}
		return all["shop"]
	}
	directory := review("old", "a.yaml", render.Directory, nil, record.Reviewed{})
	chart := review("old", "a.yaml", render.Helm, map[string]any{"name": 1}, record.Reviewed{})
	for name, c := range map[string]struct {
		got  record.Reviewed
		want string
	}{
		"the same directory": {review("new", "a.yaml", render.Directory, nil, directory), "old"},
		"a renamed file":     {review("new", "b.yaml", render.Directory, nil, directory), "new"},
		"another tool":       {review("new", "a.yaml", render.Kustomize, nil, directory), "new"},
		"a renamed template": {review("new", "b.yaml", render.Helm, map[string]any{"name": 1}, chart), "old"},
		"a renamed value":    {review("new", "a.yaml", render.Helm, map[string]any{"title": 1}, chart), "new"},
	} {
		if c.got.Revisions[0] != c.want {
			t.Errorf("%s: got %s, want %s", name, c.got.Revisions[0], c.want)
		}
	}
}

func TestEveryControllerHasATranslator(t *testing.T) {
	manifest, application := decodeApplication(t, "source: {"+repository+", path: app}")
	for _, engine := range slices.DeleteFunc(spec.Engines(), func(engine spec.Engine) bool { return !engine.Delegates() }) {
		node := &tree.Node{Path: "shop", Spec: application, Sources: []render.Resolved{{Source: application.Sources[0], Tool: render.Kustomize}}}
		handed := &tree.Tree{
			Root:  tree.Root{Application: &application, Manifest: manifest, Engine: engine}.ForEngine(),
			Nodes: []*tree.Node{node}, Reviewed: map[string]record.Reviewed{"shop": {Revisions: []string{"abc"}}},
		}
		if err := handover.Translate(t.Context(), handed, environment{}); err != nil || len(handed.Objects) == 0 {
			t.Errorf("%s is handed %d objects: %v", engine, len(handed.Objects), err)
		}
		for _, obj := range handed.Objects {
			steering := engine.Capabilities().Steering[obj.ID.Kind]
			if obj.HandedTo != engine || len(steering) == 0 {
				t.Errorf("%s is handed to %q, and is steered by %v", obj.ID, obj.HandedTo, steering)
			}
		}
	}
}

func TestCheckAdoption(t *testing.T) {
	const release = "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}"
	installed := func(name, namespace, storage, chart string) string {
		return fmt.Sprintf("%s, status: {storageNamespace: %s, history: [{name: %s, namespace: %s, chartName: %s}]}", release, storage, name, namespace, chart)
	}
	planned := &tree.Tree{Nodes: []*tree.Node{{Spec: spec.Application{Name: "shop"}, Sources: []render.Resolved{{ChartName: "web"}}}}}
	manifest := map[string]any{"spec": map[string]any{"releaseName": "shop", "targetNamespace": "a", "storageNamespace": "a"}}
	for name, c := range map[string]struct{ live, want string }{
		"the same release":  {installed("shop", "a", "a", "web"), "<nil>"},
		"not installed yet": {release, "<nil>"},
		"another name":      {installed("old", "a", "a", "web"), "the name of the release"},
		"another namespace": {installed("shop", "b", "a", "web"), "the namespace of the release"},
		"another storage":   {installed("shop", "a", "b", "web"), "the storage namespace of the release"},
		"another chart":     {installed("shop", "a", "a", "old"), "would change from old to web"},
		"another cluster":   {release + ", spec: {kubeConfig: {secretRef: {name: a}}}", "has a kubeConfig"},
		"an Application":    {"apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop}", "<nil>"},
	} {
		live, err := object.Decode("live.yaml", []byte("{"+c.live+"}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(handover.CheckAdoption(planned, manifest, live[0].Unstructured)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestARootThatManagesItself(t *testing.T) {
	const source = "source: {" + repository + ", path: app}"
	for restatement, want := range map[string]string{
		source + ", syncPolicy: {automated: {prune: true}, syncOptions: [A=b]}":       `"syncPolicy":{"automated":{"prune":true},"syncOptions":["A=b"]}`,
		"sources: [{" + repository + ", path: app}], destination: {name: in-cluster}": `{"destination":{"name":"in-cluster"},"project":"default","sources":[`,
		"source: {" + repository + ", path: app, targetRevision: other}, project: a":  "over the configuration's spec.sources, spec.project",
	} {
		manifest, application := decodeApplication(t, source)
		restated, _ := decodeApplication(t, restatement)
		id := object.ID{Group: spec.ApplicationKind.Group, Kind: spec.ApplicationKind.Kind, Namespace: "argocd", Name: "shop"}
		handed := &tree.Tree{
			Root:  tree.Root{Application: &application, Manifest: manifest, Engine: spec.ArgoCD, ControlNamespace: id.Namespace, Policy: spec.PolicyOverride{CreateNamespace: new(true)}},
			Nodes: []*tree.Node{{Path: "shop", Spec: application}}, Declarations: []record.Declaration{{Path: "shop", ID: id, Manifest: restated}},
		}
		got := fmt.Sprint(handover.Translate(t.Context(), handed, environment{}))
		for _, obj := range handed.Objects {
			got += object.Canonical(obj.Object)
		}
		if !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}
