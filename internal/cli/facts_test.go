package cli

import (
	"strings"
	"testing"
)

func TestDiffNamesCommitsAndRisks(t *testing.T) {
	const budget = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}}"
	c := newClone(t, files{
		"root.yaml":            strings.Replace(application("shop", "shop"), "path:", "helm: {values: 'size: 2'}, path:", 1),
		"shop/Chart.yaml":      "{apiVersion: v2, name: shop, version: 1.0.0}",
		"shop/values.yaml":     "size: 1",
		"shop/templates/a.yml": configMap("shop", "one"),
	})
	c.commit(files{"shop/values.yaml": "replicas: 1", "shop/templates/b.yml": budget})
	const line = "diff --base HEAD~1 --target HEAD root.yaml"
	c.run(succeeded, line).says("Commits\n    this repository ", "shop sets size, which the chart shop no longer has", "removed in Kubernetes 1.25")
	c.run(succeeded, line+" --kube-version 1.24 --format json").says(`"rule": "dropped-value"`).neverSays("removed-api")
	c.run(succeeded, line+" --app other").neverSays("no longer has")
	c.run(failed, line+" --format json --max-length 9").says("--max-length does not go with --format json")
}
