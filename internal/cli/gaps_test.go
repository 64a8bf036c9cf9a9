package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// unfetchable is an Application whose chart is out of reach.
func (c *clone) unfetchable(name, version string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  destination: {namespace: %[1]s}
  sources:
    - {repoURL: %q, chart: cache, targetRevision: %s, helm: {valueFiles: [$own/values/%[1]s.yaml]}}
    - {repoURL: %[4]q, ref: own}
`, name, untrustedHost(c.T), version, remote)
}

func TestASetWhoseRowsAreUnknownIsNamed(t *testing.T) {
	c := newClone(t, files{
		"fleet.yaml": perCluster, "root.yaml": application("root", "apps"),
		"apps/placed.yaml": strings.NewReplacer("fleet", "placed", "clusters:", "clusterDecisionResource:", "path: shop", "path: 'sites/{{name}}'").Replace(perCluster),
		"shop/map.yaml":    configMap("shop", "one"), "sites/eu/kustomization.yaml": "resources: [../../shop]",
	})
	c.run(hasChanges, "diff --exit-code").neverSays("No changes").says(
		"Not compared: 2, of which the change touches 0", "fleet generators[0].clusters: its clusters are not known", "--clusters",
		"root/placed apps/placed.yaml", "clusterDecisionResource generator is not supported")
	c.write(files{"shop/map.yaml": configMap("shop", "two"), "README.md": ""})
	c.run(succeeded, "diff").says("fleet (changed: shop/map.yaml)", "root/placed (changed: shop/map.yaml)",
		"known to read these changed files: README.md.")

	// The user's clusters are all that there are, so a selector may well match none.
	c.write(files{"lab.yaml": clusterSecret("lab", "test")})
	c.run(succeeded, "diff").says("its clusters are not known")
	c.run(succeeded, "diff --clusters lab.yaml").neverSays("its clusters are not known")
}

func TestSetsGetTheRepositorysOwnClusters(t *testing.T) {
	c := newClone(t, files{
		"fleet.yaml": perCluster, "shop/map.yaml": configMap("shop", "one"), "eu.yaml": clusterSecret("eu", "prod"),
		"registry/Chart.yaml": usual()["mail/Chart.yaml"], "registry/values.yaml": "env: test",
		"registry/templates/us.yaml": strings.Replace(clusterSecret("us", "ENV"), "ENV", `"{{ .Values.env }}"`, 1),
	})
	c.run(succeeded, "diff --exit-code").says("Clusters, by their Secrets: eu, us.")
	c.write(files{"shop/map.yaml": configMap("shop", "two"), "registry/values.yaml": "env: prod"})
	c.run(succeeded, "diff").says("shop-us: added", "ConfigMap shop/shop on eu: changed").neverSays("hunter", "not known")
}

func TestAChartThatIsOutOfReachCostsOnlyItsOwnDiff(t *testing.T) {
	c := newClone(t, usual())
	c.write(files{"apps/cache.yaml": c.unfetchable("cache", "1.0.0"), "values/cache.yaml": "size: 1", "shop/map.yaml": configMap("shop", "two")})
	c.run(succeeded, "diff").says("root/cache (changed: apps/cache.yaml, values/cache.yaml)", "untrusted certificate", "+   value: two")
	c.run(succeeded, "diff --format json").says(`"application": "root/cache"`, `"changed_files": [`+"\n        "+`"apps/cache.yaml"`)
	c.commit(nil)
	c.run(hasChanges, "diff --exit-code").says("3 applications compared", "none of its files (1)\n    root/cache ").neverSays("No changes")

	// What the base has of an application that the target cannot reach is not deleted.
	c.write(files{"apps/shop.yaml": c.unfetchable("shop", "2.0.0")})
	c.run(succeeded, "diff").says("root/shop (changed: apps/shop.yaml)", "chart: cache").neverSays("Deleted", "ConfigMap")
}

func TestWhatTheChangeBreaksIsAnErrorBesideTheReport(t *testing.T) {
	c := newClone(t, usual())
	c.write(files{"mail/templates/map.yaml": "{{ fail `no` }}", "shop/map.yaml": configMap("shop", "two")})
	c.run(failed, "diff").says("Error: application root/mail", "root/mail (changed: mail/templates/map.yaml)", "+   value: two").neverSays("Deleted")
	c.commit(nil)
	c.write(files{"shop/map.yaml": configMap("shop", "three")})
	c.run(succeeded, "diff").says("none of its files (1)\n    root/mail ", "+   value: three").neverSays("Error")

	// The children of a broken parent are still compared.
	c.write(files{"apps/slip.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [\n"})
	c.run(failed, "diff").says("Error: application root: ", "-   value: two").neverSays("Deleted", "removed;", "renamed", "added;")
}

func TestAnEmptyRootIsAWarning(t *testing.T) {
	c := newClone(t, files{"root.yaml": application("shop", "shop"), "shop/map.yaml": configMap("shop", "one"), "shop/README.md": ""})
	c.must(os.Remove(filepath.Join(c.Dir(), "shop/map.yaml")))
	c.run(succeeded, "diff").says("Deleted (1)", "An application is empty")
	c.run(succeeded, "render root.yaml --override", remote+"=.").says("Warning: application shop: An application is empty")
}

func TestAForkIsNotTakenForUnchanged(t *testing.T) {
	c := newClone(t, usual())
	upstream := filepath.Join(t.TempDir(), "deploy")
	c.must(os.CopyFS(filepath.Join(upstream, "mail"), os.DirFS(filepath.Join(c.Dir(), "mail"))))
	forked := strings.Replace(applicationAt(upstream, "", "forked", "mail"), "namespace: mail", "namespace: forked", 1)
	c.commit(files{"forked.yaml": forked})
	c.run(succeeded, "diff --exit-code")
	c.write(files{"mail/values.yaml": "host: relay\n"})
	c.run(succeeded, "diff").says("forked (changed: mail/values.yaml)", "give that URL as --repo")
}

func TestAChangedFileThatIsPassedOverIsNamed(t *testing.T) {
	with := func(text string) files {
		return files{"shop/locked.yaml": "\x00GITCRYPT\x00" + text, "shop/notes.yaml": "note: " + text, "shop/more.YAML": configMap("more", text)}
	}
	c := newClone(t, usual())
	c.commit(with("one"))
	c.write(with("two"))
	c.run(succeeded, "diff").neverSays("No changes").says(
		"root/shop (changed: shop/locked.yaml)", "git-crypt unlock", "changed files: shop/more.YAML, shop/notes.yaml.")
}

func TestAChartOutOfReachIsTouchedByWhatItsValuesName(t *testing.T) {
	c := newClone(t, files{
		"boot/Chart.yaml":  emptyChart + "dependencies: [{name: argocd-apps, version: 1.0.0, repository: '" + untrustedHost(t) + "'}]",
		"boot/values.yaml": "argocd-apps: {applications: {shop: {source: {repoURL: '" + remote + "', path: shop}}}}",
		"shop/map.yaml":    configMap("shop", "one"),
	})
	c.write(files{"shop/map.yaml": configMap("shop", "two")})
	c.run(succeeded, "diff").says("boot (changed: shop/map.yaml) the chart in boot may render Applications")
}

func TestAParentThatIsNotRenderedIsTouchedByItsChildrensFiles(t *testing.T) {
	chartOutOfReach := emptyChart + "dependencies: [{name: argocd-apps, version: 1.0.0, repository: '" + untrustedHost(t) + "'}]"
	values := "argocd-apps: {applications: {shop: {source: {repoURL: '" + remote + "', path: shop}}}}"
	template := strings.Replace(application("shop", "shop"), `path: "shop"`, "path: {{ required `a path` .Values.path }} ", 1)
	for name, parent := range map[string]files{
		"a chart that needs values": {"boot/Chart.yaml": emptyChart, "boot/templates/shop.yaml": template},
		"a chart with other values": {
			"boot/Chart.yaml": emptyChart, "boot/values.yaml": "path: lab", "boot/values-prod.yaml": "path: shop",
			"boot/templates/shop.yaml": template, "lab/map.yaml": configMap("lab", "one"),
		},
		"an Application's chart": {
			"root.yaml": application("boot", "boot"), "boot/Chart.yaml": chartOutOfReach, "boot/values.yaml": values,
		},
		"inline values": {
			"root.yaml":       withSource(application("boot", "boot"), fmt.Sprintf("helm: {values: %q}", values)),
			"boot/Chart.yaml": chartOutOfReach,
		},
		"Jsonnet": {
			"root.yaml":         application("boot", "boot"),
			"boot/main.jsonnet": "(import 'gone.libsonnet') { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' }",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t, parent)
			c.commit(files{
				"shop/kustomization.yaml": "resources: [../base]", "mail/kustomization.yaml": "resources: [../base]",
				"base/kustomization.yaml": "resources: [map.yaml]", "base/map.yaml": configMap("base", "one"),
				"mail.yaml": application("mail", "mail"), "cache.yaml": c.unfetchable("cache", "1.0.0"),
			})
			c.write(files{"README.md": "", ".github/ci.yaml": "on: push", "mail/kustomization.yaml": "resources: [../base/]"})
			c.run(succeeded, "diff").says("Not compared: 2, of which the change touches 0")
			c.write(files{"shop/kustomization.yaml": "resources: [../base/]", "base/map.yaml": configMap("base", "two")})
			c.run(succeeded, "diff").says("(changed: base/map.yaml, shop/kustomization.yaml)", "none of its files (1)\n    cache ")
		})
	}
}

func TestAParentThatIsNotRenderedIsTouchedByAChartThatAnotherReadsToo(t *testing.T) {
	c := newClone(t, usual())
	c.commit(files{
		"boot/Chart.yaml":          emptyChart,
		"boot/templates/mail.yaml": "{{ required `a name` .Values.name }}\n" + application("prod-mail", "mail"),
	})
	c.write(files{"mail/values.yaml": "host: smtp\nonlyInProduction: true\n"})
	c.run(succeeded, "diff").says("boot (changed: mail/values.yaml)")
}
