package acceptance

import (
	"strings"
	"testing"
)

func TestGettingStarted(t *testing.T) {
	const page = "templates/guides/getting-started.md"
	w := parallel(t)
	w.name = "hello"
	manifest := codeBlocks(t, page, "yaml")[0]
	w.write("app/web.yaml", manifest)
	w.write("main.tf", strings.Replace(codeBlocks(t, page, "hcl")[0], "~/.kube/config", home.Kubeconfig, 1))
	w.says(w.apply(), "hello: Deployment.apps hello/web")
	w.write("app/web.yaml", strings.Replace(manifest, "1.27", "1.28", 1))
	w.says(w.apply(), codeBlocks(t, page, "text")[0])
	w.kubectl("scale deployment/web --replicas=3")
	w.says(w.apply(), "replicas = 3 -> 1", "kubectl")
	w.says(w.destroy(), "Some objects stay in the cluster")
	w.lacks("deployment/web", theRecord)
	w.has("namespace/hello")
}
