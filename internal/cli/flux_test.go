package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
)

// fluxObject writes one of Flux's objects in the namespace flux-system. fields are the inside of a flow mapping.
func fluxObject(kind, name, fields string) string {
	version := map[string]string{
		"Kustomization": "kustomize.toolkit.fluxcd.io/v1", "HelmRelease": "helm.toolkit.fluxcd.io/v2",
		"ArtifactGenerator": "source.extensions.fluxcd.io/v1beta1", "ExternalSecret": "external-secrets.io/v1",
	}[kind]
	if strings.HasPrefix(kind, "ResourceSet") || kind == "FluxInstance" {
		version = "fluxcd.controlplane.io/v1"
	} else if version == "" {
		version = "source.toolkit.fluxcd.io/v1"
	}
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: flux-system}\nspec: {%s}\n",
		version, kind, name, fields)
}

const ownSource = "sourceRef: {kind: GitRepository, name: flux-system}"

func fluxKustomization(name, path, more string) string {
	return fluxObject("Kustomization", name, ownSource+", prune: true, path: "+path+", "+more)
}

func fluxRelease(name, more string) string {
	return fluxObject("HelmRelease", name, "chart: {spec: {chart: chart, "+ownSource+"}}, "+more)
}

func fluxData(kind, name, data string) string {
	field := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[kind]
	return fmt.Sprintf("---\napiVersion: v1\nkind: %s\nmetadata: {name: %s, namespace: flux-system}\n%s: {%s}\n",
		kind, name, field, data)
}

// fluxRepository has the cluster prod, and a chart that prints its values.
func fluxRepository(more files) files {
	all := files{
		"clusters/prod/flux-system/gotk-sync.yaml": fluxObject("GitRepository", "flux-system", "url: '"+remote+"', ref: {branch: main}") +
			fluxKustomization("flux-system", "./clusters/prod", ""),
		"chart/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
		"chart/values.yaml": "own: kept\n",
		"chart/templates/out.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\n" +
			"data: {values: {{ toJson .Values | quote }}, version: {{ .Chart.Version | quote }}}\n",
	}
	maps.Copy(all, more)
	return all
}

func TestFluxExample(t *testing.T) {
	example, written := os.DirFS("../../examples/flux-repository"), files{}
	err := fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(example, name)
			written[name] = string(data)
		}
		return err
	})
	c := newClone(t, written)
	c.must(err)
	c.run(succeeded, "diff --exit-code").says("production (clusters/production/flux-system/gotk-sync.yaml)", "staging (")

	const settings = "clusters/production/settings.yaml"
	c.write(files{settings: strings.Replace(written[settings], "1.4.2", "1.4.3", 1)})
	c.run(hasChanges, "diff --exit-code").
		says("production/apps.flux-system.ks/shop.shop.hr", "Deployment.apps shop/shop", "shop:1.4.2", "shop:1.4.3").
		neverSays("staging/apps", "Not compared", "is known to read")
	c.run(succeeded, "render clusters/staging").
		says("shop:1.5.0", "replicas: 1", "value: shop.staging.example.com", "ResourceQuota shop/pods").
		neverSays("production", "Warning")
}

func TestFluxBuilds(t *testing.T) {
	const apps = "clusters/prod/apps.yaml"
	inShop := "targetNamespace: shop, "
	deployment := "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n" +
		"spec: {template: {spec: {containers: [{name: web, image: 'web:1'}]}}}\n"
	for name, c := range map[string]struct {
		files     files
		code      int
		says, not []string
	}{
		"a generated kustomization": {
			files: files{
				apps: fluxKustomization("apps", "apps", inShop), "apps/a.yml": configMap("a", ""), "apps/b.json": configMap("b", ""),
				"apps/deep/c.yaml": configMap("c", ""), "apps/own/kustomization.yaml": "resources: [d.yaml, ../../e.yaml]",
				"apps/own/d.yaml": configMap("d", ""), "apps/own/unlisted.yaml": configMap("unlisted", ""), "e.yaml": configMap("e", ""),
			},
			says: []string{"shop/a", "shop/c", "shop/d", "shop/e", "kustomize.toolkit.fluxcd.io/name: apps"},
			not:  []string{"shop/b", "unlisted", "config.kubernetes.io/origin"},
		},
		"the edits of the spec": {
			files: files{
				apps: fluxKustomization("apps", "apps", inShop+"namePrefix: new-, images: [{name: web, newTag: '3'}], "+
					"components: [../extra, ../absent], ignoreMissingComponents: true, commonMetadata: {labels: {team: a}}"),
				"apps/kustomization.yaml":  "namePrefix: old-\nresources: [web.yaml]\nimages: [{name: web, newName: mirror/web, newTag: '2'}]",
				"apps/web.yaml":            deployment,
				"extra/kustomization.yaml": "kind: Component\nresources: [a.yaml]", "extra/a.yaml": configMap("a", ""),
			},
			says: []string{"shop/new-web", "shop/new-a", "image: mirror/web:3", "\n    team: a\n  name: new-web"}, not: []string{"old-"},
		},
		"only components, and no namespace for them": {
			files: files{
				apps: fluxKustomization("apps", "apps", "components: [../extra]"), "apps/README.md": "",
				"extra/kustomization.yaml": "kind: Component\nresources: [a.yaml]", "extra/a.yaml": fluxData("ConfigMap", "a", ""),
			},
			says: []string{"namespace: _placeholder"}, not: []string{"config.kubernetes.io/origin"},
		},
		"a patch that reaches a child's child": {
			files: files{
				apps:            fluxKustomization("apps", "apps", `patches: [{target: {kind: HelmRelease}, patch: '[{"op": "add", "path": "/spec/values", "value": {"a": 1}}]'}]`),
				"apps/web.yaml": fluxRelease("web", ""),
			},
			says: []string{`{"a":1,"own":"kept"}`},
		},
		"variables": {
			files: files{
				apps: fluxKustomization("apps", "apps", inShop+"postBuild: {substitute: {B: inline}, substituteFrom: "+
					"[{kind: ConfigMap, name: one}, {kind: ConfigMap, name: two}, {kind: Secret, name: login}, {kind: Secret, name: made}]}") +
					fluxKustomization("settings", "settings", ""),
				"settings/all.yaml": fluxData("ConfigMap", "one", "A: first, B: first, COUNT: '3'") + fluxData("ConfigMap", "two", "A: second") +
					fluxData("Secret", "login", "P: hunter2") + fluxObject("ExternalSecret", "e", "target: {name: made}, data: [{secretKey: E}]"),
				"apps/a.yaml": configMap("a", "${A^} ${B} ${C:=default} $A $${A} ${P} ${E:=x}"),
				"apps/b.yaml": strings.Replace(deployment, "{template:", "{replicas: '${COUNT}', template:", 1),
				"apps/c.yaml": strings.Replace(configMap("c", "${KEPT}"), "name: c", "name: c, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}", 1),
			},
			says: []string{"Second inline default $A ${A} (sensitive)-f240ec1f (not-known)-22b08592", "replicas: 3", "${KEPT}", "${E}: ", "which an ExternalSecret makes"},
			not:  []string{"hunter2"},
		},
		"variables that the Kustomization applies itself, and that nothing does": {
			files: files{
				apps:          fluxKustomization("apps", "apps", "postBuild: {substituteFrom: [{kind: ConfigMap, name: own}, {kind: Secret, name: outside}]}"),
				"apps/a.yaml": fluxData("ConfigMap", "own", "A: one") + fluxData("ConfigMap", "b", "v: '${A} ${B}'"),
			},
			says: []string{"v: one (not-known)", "names the Secret flux-system/outside, which is not in the tree"},
		},
		"a root that patches itself": {
			files: files{
				"clusters/prod/flux-system/kustomization.yaml": `{resources: [gotk-sync.yaml], patches: [{target: {kind: Kustomization}, ` +
					`patch: '[{"op": "add", "path": "/spec/postBuild", "value": {"substitute": {"A": "one"}}}]'}]}`,
				apps: fluxData("ConfigMap", "a", "v: '${A}'"),
			},
			says: []string{"v: one"},
		},
		"ignore rules": {
			files: files{
				apps: fluxKustomization("apps", "apps", inShop), ".sourceignore": "*.draft.yaml", "apps/.sourceignore": "!b.draft.yaml",
				"apps/a.draft.yaml": configMap("a", ""), "apps/b.draft.yaml": configMap("b", ""),
			},
			says: []string{"shop/b"}, not: []string{"shop/a"},
		},
		"a file that Flux drops by default": {
			files: files{
				apps: fluxKustomization("apps", "apps", inShop), "apps/logo.png": "x",
				"apps/kustomization.yaml": "configMapGenerator: [{name: a, files: [logo.png]}]",
			},
			code: failed, says: []string{"The repository has apps/logo.png, and Flux ignores it"},
		},
		"an include, and generated artifacts": {
			files: files{
				apps: fluxObject("GitRepository", "whole", "url: '"+remote+"', ref: {name: refs/heads/main}, "+
					"include: [{repository: {name: flux-system}, fromPath: teams/a, toPath: lent}]") +
					fluxObject("Kustomization", "lent", "targetNamespace: lent, path: lent, sourceRef: {kind: GitRepository, name: whole}") +
					fluxObject("ArtifactGenerator", "g", "sources: [{alias: repo, kind: GitRepository, name: flux-system}], pathPattern: '@repo/teams/{team}', "+
						"artifacts: [{name: 'team-{team}', copy: [{from: '@repo/teams/{team}/**', to: '@artifact/x/', exclude: ['*.off.yaml']}, "+
						"{from: '@repo/over.yaml', to: '@artifact/x/a.yaml', strategy: Merge}]}]") +
					fluxObject("Kustomization", "made", "targetNamespace: made, path: x, sourceRef: {kind: ExternalArtifact, name: team-a}"),
				"teams/a/a.yaml": configMap("a", "plain"), "teams/a/b.off.yaml": configMap("b", ""), "over.yaml": "data: {more: merged}",
			},
			says: []string{"ConfigMap lent/a", "ConfigMap lent/b", "ConfigMap made/a", "more: merged"}, not: []string{"ConfigMap made/b"},
		},
		"the order of values": {
			files: files{apps: fluxRelease("web", "values: {b: inline, top: inline, deep: {x: inline}}, valuesFrom: [{kind: ConfigMap, name: v}, "+
				"{kind: ConfigMap, name: absent, optional: true}, {kind: Secret, name: s}, "+
				"{kind: ConfigMap, name: v, valuesKey: one, targetPath: deep.x}, {kind: ConfigMap, name: v, valuesKey: one, targetPath: top}]") +
				fluxData("ConfigMap", "v", "values.yaml: '{a: from, b: from}', one: '7'") + fluxData("Secret", "s", "values.yaml: '{s: hunter2, t: true}'")},
			says: []string{`{"a":"from","b":"inline","deep":{"x":7},"own":"kept","s":"(sensitive)-9d55bf48","t":true,"top":"inline"}`}, not: []string{"hunter2"},
		},
		"valuesFiles, names and post-renderers": {
			files: files{
				apps: fluxObject("HelmRelease", strings.Repeat("a", 50), inShop+"chart: {spec: {chart: chart, valuesFiles: [prod.yaml], "+ownSource+"}}, "+
					"postRenderers: [{kustomize: {images: [{name: web, newTag: '2'}], patches: [{target: {kind: ConfigMap}, "+
					`patch: '[{"op": "add", "path": "/data/patched", "value": "x"}]'}]}}]`),
				"prod.yaml": "only: this", "chart/templates/web.yaml": deployment,
			},
			says: []string{`{"only":"this"}`, "1.0.0+1", "ConfigMap shop/shop-" + strings.Repeat("a", 35) + "-", "patched: x", "image: web:2"},
		},
		"one name for two kinds, and another cluster": {
			files: files{
				apps:          fluxKustomization("web", "apps", inShop) + fluxRelease("web", "kubeConfig: {secretRef: {name: edge}}, install: {crds: Skip}"),
				"apps/a.yaml": configMap("a", ""), "chart/crds/a.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}",
			},
			says: []string{"prod/web.flux-system.ks@prod: ", "prod/web.flux-system.hr@edge.flux-system.prod: "}, not: []string{"CustomResourceDefinition"},
		},
		"a ResourceSet": {
			files: files{apps: fluxObject("ResourceSet", "teams", "inputs: [{team: A Team}], inputsFrom: [{name: more}, {name: pulls}], "+
				`resources: [{apiVersion: v1, kind: Namespace, metadata: {name: '<< inputs.team | slugify >>'}}], `+
				`resourcesTemplate: '{apiVersion: v1, kind: ConfigMap, metadata: {name: once, namespace: x}, data: {<< inputs.provider.name >>: "{{ kept }}"}}'`) +
				fluxObject("ResourceSetInputProvider", "more", "type: Static, defaultValues: {team: b}") +
				fluxObject("ResourceSetInputProvider", "pulls", "type: GitHubPullRequest")},
			says: []string{"Namespace a-team", "Namespace b", "teams: '{{ kept }}'", "pulls has the type GitHubPullRequest"}, not: []string{"more: "},
		},
		"bad input": {
			files: files{
				apps: fluxKustomization("unset", "apps", "postBuild: {substitute: {B: b}}") +
					fluxKustomization("charts", "charts", "") +
					fluxKustomization("a", "fine", inShop+"dependsOn: [{name: b}, {name: nothing}]") + fluxKustomization("b", "fine", inShop+"dependsOn: [{name: a}]") +
					fluxKustomization("nowhere", "fine", "") +
					fluxRelease("values", "valuesFrom: [{kind: ConfigMap, name: absent}]") +
					fluxObject("Kustomization", "bucket", "sourceRef: {kind: Bucket, name: b}") +
					fluxObject("Kustomization", "typo", "sourceRef: {kind: GitRepository, name: flux}") +
					fluxObject("GitRepository", "loop", "url: x, include: [{repository: {name: loop}}]") +
					fluxObject("Kustomization", "loop", "sourceRef: {kind: GitRepository, name: loop}"),
				"apps/a.yaml": configMap("a", "${A}"), "fine/a.yaml": configMap("fine", ""), "charts/kustomization.yaml": "helmCharts: [{name: web}]",
			},
			code: failed,
			says: []string{
				"ConfigMap shop/fine", apps + ": Kustomization flux-system/unset: apps/a.yaml: ConfigMap a: postBuild sets no variable for ${A}",
				"helmCharts, which Flux does not build", "depends on the Kustomization flux-system/nothing", "cycle of dependsOn, and so is never applied: a, b, a",
				"fine/a.yaml: ConfigMap fine has no namespace", "HelmRelease flux-system/values: valuesFrom: the ConfigMap flux-system/absent is not in the tree",
				"it reads the Bucket flux-system/b", "the GitRepository flux-system/flux is not in the tree", "a cycle: the GitRepository flux-system/loop",
			},
			not: []string{"Conflict", "If  is"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, fluxRepository(c.files))
			clone.printsWhatWorks = true
			clone.run(c.code, "render .").says(c.says...).neverSays(c.not...)
		})
	}
}

func TestFluxRoots(t *testing.T) {
	apps := fluxKustomization("apps", "./apps", "targetNamespace: shop")
	sync := "sync: {url: 'oci://registry.invalid/fleet', kind: OCIRepository, ref: latest, path: flux}"
	for name, c := range map[string]struct {
		files     files
		dir, root string
	}{
		"a bootstrap from outside": {files: files{"clusters/eu/prod/apps.yaml": apps, "clusters/base/apps.yaml": apps}, root: "prod"},
		"a file at the top":        {files: files{"sync.yaml": apps, "notes.yaml": "no: manifest"}, root: "cluster"},
		"a FluxInstance": {
			files: files{
				"flux/apps.yaml": apps,
				"flux/flux.yaml": fluxObject("FluxInstance", "flux", "sync: {url: '"+remote+"', ref: refs/heads/main, path: flux}"),
			},
			root: "flux",
		},
		"the chart's values, and an artifact of one directory": {
			files: files{"k8s/values.yaml": "instance: {" + sync + "}", "k8s/flux/apps.yaml": strings.Replace(apps, "GitRepository", "OCIRepository", 1)},
			dir:   "k8s/", root: "flux",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[c.dir+"apps/a.yaml"] = configMap("a", "before")
			clone := newClone(t, c.files)
			clone.write(files{c.dir + "apps/a.yaml": configMap("a", "after")})
			clone.run(succeeded, "diff").says("Roots: "+c.root+" (", c.root+"/apps.flux-system.ks", "value: after").
				neverSays("Not compared", "base", "is known to read")
		})
	}
}

func TestFluxDiff(t *testing.T) {
	const apps, login = "clusters/prod/apps.yaml", "clusters/prod/login.yaml"
	c := newClone(t, fluxRepository(files{
		apps: fluxKustomization("apps", "apps", "targetNamespace: shop, postBuild: {substituteFrom: [{kind: Secret, name: login}]}") +
			fluxRelease("web", ""),
		login:         fluxData("Secret", "login", "A: hunter1, B: hunter2"),
		"apps/a.yaml": configMap("a", "${A}"), "apps/b.yaml": configMap("b", "${B}"),
	}))
	c.write(files{login: fluxData("Secret", "login", "A: hunter1, B: hunter3")})
	c.run(succeeded, "diff").says("ConfigMap shop/b", "(sensitive, new value)").neverSays("ConfigMap shop/a", "hunter")

	c.write(files{"apps/a.yaml": configMap("a", "${UNSET}"), "chart/values.yaml": "own: changed"})
	c.run(failed, "diff").says("postBuild sets no variable for ${UNSET}", "changed").neverSays("ConfigMap shop/b")
}
