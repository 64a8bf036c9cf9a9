package cli

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const emptyChart = "apiVersion: v2\nname: any\nversion: 1.0.0\n"

func TestDiffFindsRootsThatAToolRenders(t *testing.T) {
	shop := application("shop", "shop")
	asJSON, err := yaml.YAMLToJSON([]byte(shop))
	if err != nil {
		t.Fatal(err)
	}
	for tool, written := range map[string]files{
		"chart": {
			"boot/Chart.yaml":  emptyChart + "dependencies: [{name: any, version: 1.0.0, repository: 'file://../lib'}]",
			"boot/values.yaml": "any: {path: shop}", "lib/Chart.yaml": emptyChart,
			"lib/templates/shop.yaml": strings.Replace(shop, `path: "shop"`, "path: {{ .Values.path }} ", 1),
		},
		"kustomization": {
			"boot/kustomization.yaml": "resources: [../base]\npatches: [{target: {kind: Application}, patch: '- {op: replace, path: /spec/source/path, value: shop}'}]",
			"base/kustomization.yaml": "resources: [shop.yaml]", "base/shop.yaml": application("shop", "patched"),
		},
		"Jsonnet": {"boot/main.jsonnet": "[import 'shop.libsonnet']", "lib/shop.libsonnet": string(asJSON)},
	} {
		t.Run(tool, func(t *testing.T) {
			written["shop/map.yaml"] = configMap("shop", "one")
			c := newClone(t, written)
			c.run(succeeded, "diff --exit-code").says("Roots: boot (the " + tool + " in boot).")
			c.commit(files{"shop/map.yaml": configMap("shop", "two")})
			c.run(succeeded, "diff --base HEAD~").says("boot/shop", "-   value: one", "+   value: two")
			c.run(succeeded, "diff --base HEAD~ --target HEAD --redirect-revision HEAD boot").says("+   value: two")
			c.run(succeeded, "render boot --override", remote+"=.").says("# boot/shop: ConfigMap")
		})
	}
}

func TestAChartThatManagesItselfHasItsOwnSettings(t *testing.T) {
	self := strings.Replace(application("boot", "boot"), "source: {", "source: {helm: {values: 'value: tuned'}, ", 1)
	c := newClone(t, files{
		"boot/Chart.yaml": emptyChart, "boot/templates/self.yaml": self, "boot/templates/shop.yaml": application("shop", "shop"),
		"boot/templates/map.yaml": configMap("boot", "{{ .Values.value }}"), "shop/map.yaml": configMap("shop", "one"),
	})
	c.run(succeeded, "diff --exit-code").says("No changes: 2 applications")
	c.write(files{"boot/templates/map.yaml": configMap("boot", "{{ .Values.value }} again")})
	c.run(succeeded, "diff").says("+   value: tuned again")
	c.write(files{"boot/templates/map.yaml": "{{ fail `no` }}"})
	c.run(failed, "diff").says("Error: application boot").neverSays("Deleted", "Removed")
}

func TestADirectoryThatOnlyMayBeARoot(t *testing.T) {
	c := newClone(t, usual())
	c.write(files{"needy/Chart.yaml": emptyChart, "needy/templates/app.yaml": application(`"{{ required "a name" .Values.name }}"`, "shop")})
	c.run(succeeded, "diff").says("the chart in needy may render Applications", "a name")
	c.run(failed, "diff needy")
	c.run(succeeded, "render . --override", remote+"=.").says("Warning: not taken for a root", "name: shop")

	c.commit(files{"needy/values.yaml": "name: extra", "needy/values-prod.yaml": "name: one"})
	c.write(files{"needy/values-prod.yaml": "name: two"})
	c.run(succeeded, "diff").says("needy (changed: needy/values-prod.yaml)").neverSays("No changes")
}

func TestAnApplicationThatLeavesATreeIsRemovedAlthoughItsFileStays(t *testing.T) {
	written := usual()
	written["apps/kustomization.yaml"] = "resources: [shop.yaml, mail.yaml]"
	c := newClone(t, written)
	c.commit(files{"apps/kustomization.yaml": "resources: [shop.yaml]"})
	c.run(succeeded, "diff --base HEAD~").says("Deleted (1)\n    ConfigMap mail/mail in root/mail").neverSays("renamed")
	c.run(succeeded, "diff --base HEAD --target HEAD~").says("mail: added").neverSays("renamed")
}

func TestRootsThatOverlapOnBothSidesAreNoChange(t *testing.T) {
	c := newClone(t, files{
		"base/kustomization.yaml": "resources: [shop.yaml]", "base/shop.yaml": application("shop", "shop"), "shop/map.yaml": configMap("shop", "one"),
		"eu/kustomization.yaml": "resources: [../base]", "us/kustomization.yaml": "resources: [../base]",
	})
	c.run(succeeded, "diff --exit-code").says("Roots: eu (the kustomization in eu), us (", "The roots overlap on both sides")
}

func TestStatedRootsThatOverlapOnBothSidesAreAConflict(t *testing.T) {
	c := newClone(t, files{
		"one.yaml": application("one", "shop"), "two.yaml": application("two", "shop"), "shop/map.yaml": configMap("shop", "one"),
	})
	c.run(hasChanges, "diff --exit-code").says("is defined twice").neverSays("The roots overlap")
}

func TestAChangeInADirectoryRootLeavesNoGap(t *testing.T) {
	c := newClone(t, files{
		"boot/Chart.yaml": emptyChart, "boot/templates/shop.yaml": application("shop", "shop"),
		"shop/map.yaml": configMap("shop", "one"),
	})
	c.write(files{"boot/templates/map.yaml": configMap("boot", "one")})
	c.run(succeeded, "diff").says("+   value: one").neverSays("Not compared", thisSide)
}
