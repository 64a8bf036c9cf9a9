package cli

import (
	"strings"
	"testing"
)

func TestResourceSetIDs(t *testing.T) {
	const file, unknown = "clusters/prod/set.yaml", "inputs.id: "
	set := func(inputs, name, value string) string {
		return fluxObject("ResourceSet", "set", inputs+", resources: [{apiVersion: v1, kind: ConfigMap, "+
			"metadata: {name: 'c-<< "+name+" >>', namespace: shop}, data: {value: '<< "+value+" >>'}}]")
	}
	static := func(name, value string) string {
		return fluxObject("ResourceSetInputProvider", name, "type: Static, defaultValues: {v: "+value+"}")
	}
	const own = "inputs: [{id2: a, v: first}, {id2: b, v: before}]"
	for name, c := range map[string]struct {
		text      string
		says, not []string
	}{
		"its own inputs": {text: set(own, "inputs.id", "inputs.v"), says: []string{"value: after", "c-(not-known)-", unknown}},
		"providers": {
			text: set("inputsFrom: [{name: p}, {name: q}]", "inputs.id", "inputs.v") + static("p", "first") + static("q", "before"),
			says: []string{"value: after", unknown},
		},
		"permutations": {
			text: set(own+", inputsFrom: [{name: p}], inputStrategy: {name: Permute}", "inputs.id", "inputs.set.v") + static("p", "x"),
			says: []string{"value: after", unknown},
		},
		"an id that is transformed": {text: set(own, "inputs.id | trunc 4", "inputs.v"), says: []string{unknown}},
		"an id that is not used":    {text: set(own, "inputs.id2", "inputs.v"), says: []string{"value: after"}, not: []string{unknown}},
		"an id that is stated": {
			text: set(strings.ReplaceAll(own, "id2", "id"), "inputs.id", "inputs.v"),
			says: []string{"ConfigMap shop/c-b"}, not: []string{unknown},
		},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, fluxRepository(files{file: c.text}))
			clone.write(files{file: strings.Replace(c.text, "before", "after", 1)})
			clone.run(succeeded, "diff").says(c.says...).neverSays(c.not...).neverSays("value: first")
		})
	}
}

func TestResourceSetDependencies(t *testing.T) {
	dependent := func(apiVersion, kind, name string) string {
		return fluxObject("ResourceSet", "set",
			"dependsOn: [{apiVersion: "+apiVersion+", kind: "+kind+", name: "+name+", namespace: flux-system}]")
	}
	const kustomize, operator = "kustomize.toolkit.fluxcd.io/v1", "fluxcd.controlplane.io/v1"
	for name, c := range map[string]struct{ text, warning string }{
		"on nothing":             {dependent(kustomize, "Kustomization", "nope"), "depends on the Kustomization flux-system/nope"},
		"on itself":              {dependent(operator, "ResourceSet", "set"), "is in a cycle of dependsOn"},
		"on a node":              {dependent(kustomize, "Kustomization", "flux-system"), ""},
		"on Flux's installation": {dependent(operator, "FluxInstance", "flux"), ""},
		"on another kind":        {dependent("v1", "Secret", "made"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			printed := newClone(t, fluxRepository(files{"clusters/prod/set.yaml": c.text})).run(succeeded, "render .")
			if c.warning == "" {
				printed.neverSays("Warning")
			}
			printed.says(c.warning)
		})
	}
}

func TestFluxInstancePatches(t *testing.T) {
	const (
		sync       = "sync: {url: 'https://git.invalid/fleet', ref: refs/heads/main, path: flux}"
		operations = `patch: '[{op: add, path: /spec/postBuild, value: {substitute: {A: patched}}}]'`
		merged     = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, " +
			"metadata: {name: flux-system, namespace: flux-system}, spec: {postBuild: {substitute: {A: patched}}}}"
		controller = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller}, spec: {replicas: 2}}"
	)
	for name, patches := range map[string]string{
		"no target":          "{patch: '" + merged + "'}",
		"a pattern for kind": "{target: {kind: '(Kustomization|HelmRelease)'}, " + operations + "}",
		"no kind":            "{target: {group: kustomize.toolkit.fluxcd.io}, " + operations + "}",
		"two documents":      `{patch: "` + controller + `\n---\n` + merged + `"}`,
		"beside the controllers' patches": "{patch: '" + controller + "'}, {patch: '" + merged + "'}, " +
			"{target: {kind: Deployment}, patch: '[{op: remove, path: /spec/replicas}]'}",
	} {
		t.Run(name, func(t *testing.T) {
			newClone(t, files{
				"flux/flux.yaml": fluxObject("FluxInstance", "flux", sync+", kustomize: {patches: ["+patches+"]}"),
				"flux/a.yaml":    fluxData("ConfigMap", "a", "v: '${A}'"),
			}).run(succeeded, "render .").says("v: patched").neverSays("Warning")
		})
	}
	t.Run("a patch that fails, outside the tree", func(t *testing.T) {
		newClone(t, files{
			"values.yaml": "instance: {" + sync + ", kustomize: {patches: " +
				"[{target: {kind: Kustomization}, patch: '[{op: remove, path: /spec/absent}]'}]}}",
			"flux/a.yaml": fluxData("ConfigMap", "a", "v: one"),
		}).run(succeeded, "render .").says("v: one", "Warning", "values.yaml", "kustomize.patches")
	})
}

func TestAFluxInstanceOutsideTheTreeIsCompared(t *testing.T) {
	instance := func(url, more string) files {
		sync := "sync: {url: 'https://git.invalid/" + url + "', ref: refs/heads/main, path: flux}"
		return files{"boot/flux.yaml": fluxObject("FluxInstance", "flux", sync+more), "flux/a.yaml": configMap("a", "one")}
	}
	const neverPrunes = ", kustomize: {patches: " +
		"[{target: {kind: Kustomization}, patch: '[{op: add, path: /spec/prune, value: false}]'}]}"
	clone := newClone(t, instance("fleet", ""))
	clone.run(succeeded, "diff --exit-code").says("No changes")
	clone.write(instance("other", ""))
	clone.run(hasChanges, "diff --exit-code").says("url: https://git.invalid/other")
	clone.write(instance("fleet", neverPrunes))
	clone.run(hasChanges, "diff --exit-code").says("prune: false")
}
