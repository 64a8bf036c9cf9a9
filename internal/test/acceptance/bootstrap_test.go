package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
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

	w.delete("configmap/settings")
	w.says(w.deploy(stream(deployment("controller:1"), configMap("settings", "1")), once), "bootstrap_only leaves them as they are")
	w.equal(w.get("deployment/web", image)+w.get("configmap/settings", ".data.value"), "controller:21")
}

// The cluster starts empty. The chart has Argo CD's CRDs and a workload, and Argo CD starts when that has been applied.
func TestArgoCDBootstrapExample(t *testing.T) {
	w := parallel(t)
	empty := siteOf(t)
	w.moveTo(empty)
	crds, err := realControllers.ArgoCDCRDs()
	w.must(err)
	const name = "argocd-application-controller"
	const argoCD = "deployment/" + name + " --namespace=argocd"
	server := w.handover().repository
	for version, spec := range map[string]string{"1.0.0": "minReadySeconds: 1", "2.0.0": ""} {
		// Its pod tells the provider that a slow start is not a controller that is missing.
		controller := strings.ReplaceAll(workload("Deployment", name, "argocd:"+version, spec), "{app:", "{app.kubernetes.io/name:")
		chart := files{"Chart.yaml": "apiVersion: v2\nname: argo-cd\nversion: " + version, "templates/controller.yaml": controller}
		for _, crd := range crds {
			chart["crds/"+crd.GetName()+".yaml"] = object.Canonical(crd.Object)
		}
		w.must(server.Publish(chart))
	}
	w.commit(files{"apps/shop.yaml": child("shop", "shop", "project: default"), "shop/objects.yaml": configMap("shop", "1")})
	w.useExample("bootstrap", fmt.Sprintf("kubeconfig = %q\nrepo_url = \"@REPO@\"\nchart_repository = %q\n", w.cluster.Kubeconfig, server.URL))

	first := []string{"-var", "argocd_version=1.0.0"}
	w.says(w.savePlan(first...), `"apps/@NAME@-shop: ConfigMap @NAME@/shop"`, "3 to add")
	w.lacks("namespace/argocd", "customresourcedefinition/applications.argoproj.io")
	applied := w.inBackground(t, "apply "+planFile)
	w.awaitCreated("namespace/argocd")
	w.awaitCreated(argoCD)
	uid := w.uid(argoCD)
	runAgainst(t, empty.argoCD)
	applied.succeeds()
	w.has("configmap/shop")
	w.planIsEmpty(first...)

	second := []string{"-var", "argocd_version=2.0.0"}
	w.apply(second...)
	w.equal(w.uid(argoCD)+w.get(argoCD, image+"}{.spec.minReadySeconds"), uid+"argocd:2.0.0")
	w.planIsEmpty(second...)
	w.destroy(second...)
	w.has(argoCD)
}
