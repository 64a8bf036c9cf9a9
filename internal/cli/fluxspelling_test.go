package cli

import (
	"strings"
	"testing"
)

func TestFluxSpelling(t *testing.T) {
	apps := func(more string) string { return fluxKustomization("apps", "apps", more) }
	for name, c := range map[string]struct {
		objects   string
		says, not []string
	}{
		"a typo": {
			objects: apps("targetNamspace: x"), says: []string{"spec.targetNamspace", "Write targetNamespace."},
		},
		"the wrong case": {
			objects: apps("postBuild: {substitutefrom: [{kind: ConfigMap, name: v}]}") + fluxData("ConfigMap", "v", "A: one"),
			says:    []string{"spec.postBuild.substitutefrom", "Write substituteFrom.", "v: ${A}"},
		},
		"a field of another kind": {objects: apps("values: {}"), says: []string{"spec.values"}},
		"in a list": {
			objects: fluxRelease("web", "valuesFrom: [{kind: ConfigMap, name: v, optional: true, valueKey: a}]"),
			says:    []string{"spec.valuesFrom[0].valueKey"},
		},
		"in a source": {
			objects: fluxObject("GitRepository", "other", "url: x, ref: {brnach: main}"), says: []string{"spec.ref.brnach"},
		},
		"in the operator's kinds": {
			objects: fluxObject("ResourceSet", "set", "resourceTemplate: '', wait: true"),
			says:    []string{"Write resourcesTemplate."}, not: []string{"spec.wait"},
		},
		"kinds": {
			objects: strings.Replace(apps(""), "Kustomization", "KUSTOMIZATION", 1) +
				strings.Replace(fluxRelease("web", ""), "HelmRelease", "HELMRELEASE", 1),
			says: []string{"Write the kind Kustomization", "Write the kind HelmRelease"},
		},
		"a group": {
			objects: strings.Replace(fluxRelease("web", ""), "helm.toolkit", "source.toolkit", 1),
			says:    []string{"of the group helm.toolkit.fluxcd.io"},
		},
		"real fields that no render needs": {
			objects: apps("wait: true, retryInterval: 1m, healthChecks: [{kind: A, name: a}], "+
				"commonMetadata: {labels: {any: key}}, postBuild: {substitute: {A: one}}") +
				fluxRelease("web", "maxHistory: 2, upgrade: {remediation: {retries: 3}}, values: {any: {key: 1}}") +
				fluxObject("HelmRepository", "charts", "url: x, type: oci, secretRef: {name: s}"),
			not: []string{"Flux 2.9"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, fluxRepository(files{
				"clusters/prod/apps.yaml": c.objects, "apps/a.yaml": fluxData("ConfigMap", "a", "v: '${A}'"),
			}))
			clone.run(succeeded, "render .").says(c.says...).neverSays(c.not...)
		})
	}
}

func TestSpellingOfAFluxInstance(t *testing.T) {
	instance := fluxObject("FluxInstance", "flux", "sync: {url: '"+remote+"', path: clusters/prod}, kustomize: {patchs: []}")
	for _, file := range []string{"bootstrap/flux.yaml", "clusters/prod/flux.yaml"} {
		t.Run(file, func(t *testing.T) {
			clone := newClone(t, files{file: instance, "clusters/prod/a.yaml": fluxData("ConfigMap", "a", "v: a")})
			printed := clone.run(succeeded, "render .")
			if count := strings.Count(printed.stdout+printed.stderr, "Write patches."); count != 1 {
				t.Errorf("%d warnings, want one:\n%s", count, printed.stderr)
			}
		})
	}
}
