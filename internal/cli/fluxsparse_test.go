package cli

import "testing"

// sparse writes a GitRepository with a sparseCheckout, and a Kustomization that builds its directory apps.
func sparse(entries string) string {
	return fluxObject("GitRepository", "sparse", "url: '"+remote+"', ref: {branch: main}, sparseCheckout: ["+entries+"]") +
		fluxObject("Kustomization", "apps", "path: apps, targetNamespace: shop, prune: true, "+
			"sourceRef: {kind: GitRepository, name: sparse}")
}

func sparseRepository(entries string) files {
	return fluxRepository(files{
		"clusters/prod/apps.yaml": sparse(entries), ".sourceignore": "hidden.yaml",
		"apps/a/a.yaml": configMap("first", ""), "apps/a/hidden.yaml": configMap("hidden", ""),
		"apps/ab/a.yaml": configMap("longer", ""), "apps/b/a.yaml": configMap("second", ""), "other/a.txt": "",
	})
}

func TestFluxSparseCheckout(t *testing.T) {
	for name, c := range map[string]struct {
		entries   string
		code      int
		says, not []string
	}{
		"no entry": {says: []string{"shop/first", "shop/second"}, not: []string{"shop/hidden"}},
		"the root": {entries: "./", says: []string{"shop/first", "shop/second"}, not: []string{"shop/hidden"}},
		"a directory, without the .sourceignore above it": {
			entries: "./apps/a/", says: []string{"shop/first", "shop/hidden"}, not: []string{"shop/longer", "shop/second"},
		},
		"a prefix":           {entries: "apps/a", says: []string{"shop/first", "shop/longer"}, not: []string{"shop/second"}},
		"an absent entry":    {entries: "apps, gone", code: failed, says: []string{"the repository has no directory gone"}},
		"a leading slash":    {entries: "/apps", code: failed, says: []string{"the repository has no directory /apps"}},
		"a path outside all": {entries: "other", code: failed, says: []string{"Add it to spec.sparseCheckout"}},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, sparseRepository(c.entries))
			clone.printsWhatWorks = true
			clone.run(c.code, "render .").says(c.says...).neverSays(c.not...)
		})
	}
}

func TestFluxSparseCheckoutDiff(t *testing.T) {
	c := newClone(t, sparseRepository("apps/a, apps/b, other"))
	c.write(files{"clusters/prod/apps.yaml": sparse("apps/a, other")})
	c.run(succeeded, "diff").says("ConfigMap shop/second").neverSays("shop/first")

	c.git("checkout", "--", ".")
	c.git("rm", "-r", "other")
	c.run(failed, "diff").says("the repository has no directory other")
}
