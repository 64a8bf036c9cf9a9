package cli

import (
	"strings"
	"testing"
)

// bootstrap returns a gotk-sync.yaml. source has the fields of its GitRepository, apart from the URL.
func bootstrap(path, source string) string {
	return fluxObject("GitRepository", "flux-system", "url: '"+remote+"', "+source) + fluxKustomization("flux-system", path, "")
}

const prodSync = "clusters/prod/flux-system/gotk-sync.yaml"

func TestFluxClusterOutlivesItsName(t *testing.T) {
	for name, line := range map[string]string{
		"a namesake is added":   "diff --base HEAD~1 --target HEAD",
		"a namesake is removed": "diff --base HEAD --target HEAD~1",
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t, files{
				"clusters/eu/prod/flux-system/gotk-sync.yaml": bootstrap("clusters/eu/prod", "ref: {branch: main}"),
				"clusters/eu/prod/a.yaml":                     fluxData("ConfigMap", "untouched", ""),
			})
			c.commit(files{"clusters/us/prod/flux-system/gotk-sync.yaml": bootstrap("clusters/us/prod", "ref: {branch: main}")})
			c.run(succeeded, line).says("us-prod", "eu-prod (").neverSays("untouched")
		})
	}
}

func TestFluxSourceThatIsAssumed(t *testing.T) {
	const file = "clusters/prod/apps.yaml"
	apps := fluxKustomization("apps", "apps", "targetNamespace: shop")
	c := newClone(t, files{file: apps, "apps/a.yaml": configMap("a", "")})
	c.run(succeeded, "render .").neverSays("Warning")

	c.write(files{file: strings.Replace(apps, "name: flux-system}", "name: flux-sistem}", 1)})
	for _, line := range []string{"diff", "render ."} {
		c.run(succeeded, line).says("GitRepository flux-system/flux-sistem", "taken for this repository")
	}
}

func TestFluxRootThatIncludes(t *testing.T) {
	including := func(name string) string {
		return "ref: {branch: main}, include: [{repository: {name: " + name + "}, fromPath: lent, toPath: clusters/prod/lent}]"
	}
	source := func(name, more string) string {
		return fluxObject("GitRepository", name, "url: '"+stoppedHost+"/other', "+more)
	}
	for name, c := range map[string]struct {
		files files
		code  int
		says  string
	}{
		"a source that it applies": {files: files{"clusters/prod/other.yaml": source("other", "")}, says: "ConfigMap flux-system/lent"},
		"through another source": {
			files: files{"clusters/prod/other.yaml": source("other", including("third")) + source("third", "")},
			says:  "ConfigMap flux-system/lent",
		},
		"a source that a child applies": {
			files: files{"clusters/prod/all.yaml": fluxKustomization("sources", "sources", ""), "sources/other.yaml": source("other", "")},
			says:  "ConfigMap flux-system/lent",
		},
		"a source that only another cluster has": {
			files: files{
				"clusters/dev/flux-system/gotk-sync.yaml": bootstrap("clusters/dev", "ref: {branch: main}"),
				"clusters/dev/other.yaml":                 source("other", ""),
			},
			code: failed, says: "the GitRepository flux-system/other is not in the tree",
		},
		"a cycle": {files: files{"clusters/prod/other.yaml": source("other", including("other"))}, code: failed, says: "a cycle"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[prodSync] = bootstrap("clusters/prod", including("other"))
			c.files["other/lent/a.yaml"] = fluxData("ConfigMap", "lent", "")
			newClone(t, c.files).run(c.code, "render clusters/prod --override "+stoppedHost+"/other=other").says(c.says)
		})
	}
}

func TestFluxRenderReadsTheRevisionThatIsFollowed(t *testing.T) {
	const file = "clusters/prod/a.yaml"
	for ref, want := range map[string]string{
		"tag: v1": "committed", "semver: 1.x": "committed", "branch: stable": "committed",
		"branch: main": "edited", "branch: current": "edited",
	} {
		t.Run(ref, func(t *testing.T) {
			c := newClone(t, files{prodSync: bootstrap("clusters/prod", "ref: {"+ref+"}"), file: fluxData("ConfigMap", "a", "v: committed")})
			c.git("tag", "v1")
			c.git("tag", "1.0.0")
			c.git("branch", "stable")
			c.git("checkout", "-b", "current")
			c.write(files{file: fluxData("ConfigMap", "a", "v: edited")})
			c.run(succeeded, "render .").says("v: " + want)
		})
	}
}

func TestFluxRootInABucket(t *testing.T) {
	for name, text := range map[string]string{
		"a FluxInstance": fluxObject("FluxInstance", "flux", "sync: {kind: Bucket, url: 'https://s3.invalid', ref: fleet, path: flux}"),
		"a bootstrap":    strings.ReplaceAll(bootstrap("flux", ""), "GitRepository", "Bucket"),
	} {
		t.Run(name, func(t *testing.T) {
			newClone(t, files{"flux/flux.yaml": text}).run(failed, "render .").says("it reads the Bucket flux-system/flux-system")
		})
	}
}

func TestFluxClustersHaveDistinctNames(t *testing.T) {
	repository := files{"apps/a.yaml": configMap("a", "one")}
	for _, dir := range []string{"a/prod", "b/prod", "a-prod"} {
		repository["clusters/"+dir+"/apps.yaml"] = fluxKustomization("apps", "apps", "")
	}
	newClone(t, repository).run(succeeded, "render .").says("@a-prod:", "@a-prod-2:", "@b-prod:").neverSays("overlap")
}

func TestFluxDirectoryThatAClusterApplies(t *testing.T) {
	const link = "clusters/prod/link.yaml"
	addons := fluxKustomization("addons", "./clusters/addons", "")
	repository := func(more files) files {
		more["clusters/prod/apps.yaml"] = fluxKustomization("apps", "apps", "targetNamespace: shop")
		more["clusters/addons/extra.yaml"] = fluxKustomization("extra", "extra", "targetNamespace: shop")
		more["apps/a.yaml"], more["extra/b.yaml"] = configMap("a", ""), configMap("b", "")
		return more
	}
	for name, c := range map[string]struct {
		files     files
		isCluster bool
	}{
		"from a guessed root":  {files: files{link: addons}},
		"from a declared root": {files: files{link: addons, prodSync: bootstrap("clusters/prod", "ref: {branch: main}")}},
		"through another directory": {
			files: files{link: fluxKustomization("link", "link", ""), "link/addons.yaml": addons},
		},
		"from outside every cluster": {files: files{"bootstrap/addons.yaml": addons}, isCluster: true},
		"to another cluster": {
			files:     files{link: fluxKustomization("addons", "clusters/addons", "kubeConfig: {secretRef: {name: spoke}}")},
			isCluster: true,
		},
		"with a place for a bootstrap": {
			files: files{link: addons, "clusters/addons/flux-system/gotk-sync.yaml": "# empty"}, isCluster: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := newClone(t, repository(c.files)).run(succeeded, "render .")
			if c.isCluster {
				result.says("@addons:")
			} else {
				result.says("extra.flux-system.ks@prod:").neverSays("@addons:")
			}
		})
	}
	t.Run("named by the user", func(t *testing.T) {
		newClone(t, repository(files{link: addons})).run(succeeded, "render clusters/addons").says("@addons:")
	})
	t.Run("no longer", func(t *testing.T) {
		c := newClone(t, repository(files{link: addons}))
		c.write(files{link: "# disabled"})
		c.run(succeeded, "diff").says("ConfigMap shop/b").neverSays("addons (")
	})
}
