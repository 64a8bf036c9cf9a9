package cli

import "testing"

// generated writes an ArtifactGenerator that has these steps, and a Kustomization that builds all it makes.
func generated(steps string) string {
	return fluxObject("ArtifactGenerator", "g", "sources: [{alias: repo, kind: GitRepository, name: flux-system}], "+
		"artifacts: [{name: made, copy: ["+steps+"]}]") +
		fluxObject("Kustomization", "made", "targetNamespace: shop, prune: true, sourceRef: {kind: ExternalArtifact, name: made}")
}

func TestFluxGeneratorDiffsAMatchedDirectory(t *testing.T) {
	c := newClone(t, fluxRepository(files{
		"clusters/prod/apps.yaml": generated("{from: '@repo/apps/*', to: '@artifact/'}"),
		"apps/top.yaml":           configMap("top", ""), "apps/sub/a.yaml": configMap("a", "before"),
	}))
	c.write(files{"apps/sub/a.yaml": configMap("a", "after")})
	c.run(succeeded, "diff").says("made.flux-system.ks", "ConfigMap shop/a", "value: after").neverSays("Not compared")
}

func TestFluxGeneratorIgnoresTheDefaults(t *testing.T) {
	c := newClone(t, fluxRepository(files{
		"clusters/prod/apps.yaml": generated("{from: '@repo/apps/**', to: '@artifact/'}"),
		"apps/.sourceignore":      "a.txt", "apps/.sops.yaml": "creation_rules: []",
		"apps/a.yaml": configMap("a", ""), "apps/logo.png": "",
	}))
	c.printsWhatWorks = true
	c.run(succeeded, "render .").says("ConfigMap shop/a")

	c.write(files{"apps/kustomization.yaml": "configMapGenerator: [{name: a, files: [logo.png]}]"})
	c.run(failed, "render .").says("The ArtifactGenerator copies logo.png, and Flux leaves")
}
