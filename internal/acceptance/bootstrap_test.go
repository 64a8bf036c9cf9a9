package acceptance

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestBootstrapOnly(t *testing.T) {
	w := parallel(t)
	const once = `sync_policy = { bootstrap_only = true }`
	w.deploy(stream(deployment("controller:1"), configMap("settings", "1")), once)
	w.lacks(theRecord)

	// Its next owner upgrades it, and the source moves on or goes.
	w.kubectl("set image deployment/web main=controller:2")
	w.commit(nil, "app/objects.yaml")
	w.planIsEmpty()
	w.configure(application())
	w.fails("plan", "Cannot turn bootstrap_only off")
	w.configure(application(once))
	w.destroy()

	w.kubectl("delete configmap/settings")
	w.says(w.deploy(stream(deployment("controller:1"), configMap("settings", "1")), once), "bootstrap_only leaves them as they are")
	w.equal(w.get("deployment/web", image)+w.get("configmap/settings", ".data.value"), "controller:21")
}

// The example installs a stand-in for Argo CD's chart, beside the Argo CD that runs.
func TestArgoCDBootstrapExample(t *testing.T) {
	w := withArgoCD(t)
	server := w.handover().repository
	publish := func(version, spec string) {
		w.must(server.Publish(files{"Chart.yaml": "apiVersion: v2\nname: argo-cd\nversion: " + version, "templates/a.yaml": workload("Deployment", "argocd-server", "argocd:"+version, spec)}))
	}
	publish("1.0.0", "minReadySeconds: 1")
	publish("2.0.0", "")
	w.commit(files{"apps/shop.yaml": child("shop", "shop", "project: default"), "shop/objects.yaml": configMap("shop", "1")})
	config, err := os.ReadFile("../../examples/bootstrap/main.tf")
	w.must(err)
	_, rest, _ := strings.Cut(string(config), "\n}\n")
	w.configure(regexp.MustCompile(`(?s)provider "gitops" \{.*?\n\}`).ReplaceAllString(rest, ""))
	variables := func(version string) {
		w.write("terraform.tfvars", fmt.Sprintf("kubeconfig = \"\"\nrepo_url = \"@REPO@\"\nchart_repository = %q\nargocd_version = %q\n", server.URL, version))
	}
	const argoCD = "deployment/argocd-server --namespace=argocd"
	variables("1.0.0")
	w.apply()
	w.has("configmap/shop")
	uid := w.uid(argoCD)

	variables("2.0.0")
	w.apply()
	w.equal(w.uid(argoCD)+w.get(argoCD, image+"}{.spec.minReadySeconds"), uid+"argocd:2.0.0")
	w.planIsEmpty()
	w.destroy()
	w.has(argoCD)
}
