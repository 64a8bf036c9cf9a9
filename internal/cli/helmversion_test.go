package cli

import "testing"

func TestChartsRenderWithHelm4(t *testing.T) {
	c := newClone(t, files{
		"root.yaml":             application("shop", "shop"),
		"shop/Chart.yaml":       "{apiVersion: v2, name: shop, version: 1.0.0}",
		"shop/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {{ mustToYaml (dict \"k\" \"new\") | nindent 2 }}",
	})
	c.run(succeeded, "render root.yaml --override", remote+"=.").says("k: new")
	c.run(failed, "render root.yaml --helm-version v3 --override", remote+"=.").says("needs Helm 4", "Set --helm-version to v4")
	c.run(failed, "render root.yaml --helm-version 4").says("not v3 or v4")
}
