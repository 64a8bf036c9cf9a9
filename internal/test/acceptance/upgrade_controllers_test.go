package acceptance

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/standin"
)

// handedKinds are the kinds that a fixture keeps of Argo CD and Flux. Owners come before what they own.
const handedKinds = "applicationsets,applications,gitrepositories,helmrepositories,helmcharts,helmreleases,kustomizations"

// testUpgradeUnderControllers only plans, since no controller answers the restored objects.
func testUpgradeUnderControllers(w stagedFixture) {
	w.kubectl("set image deployment/web deployment/queue main=edited")
	w.kubectl("scale deployment/web --replicas=2")
	w.kubectl("set image deployment/portal main=edited --namespace=@NAME@-portal")
	w.patch("configmap/child", `{"data":{"colour":"red"}}`)
	w.patch("helmrepository/charts --namespace=flux-system", `{"spec":{"interval":"1m"}}`)
	w.delete("configmap/dev configmap/once")

	// The stored baselines and rules find each edit, and nothing else.
	plan := w.plan("-var=stage=stored")
	w.equal(plan.changedResources(w.workspace), "update gitops_application.halfway; update gitops_application.portal; update gitops_application.queue; "+
		"update gitops_application.shop; update gitops_application_set.fleet; update gitops_helm_source.charts")
	const edited = ": .spec.template.spec.containers[name=main].image was changed by kubectl-set"
	w.says(plan.json, "Deployment.apps @NAME@/web"+edited, "Deployment.apps @NAME@/queue"+edited, "Deployment.apps @NAME@-portal/portal"+edited,
		"ConfigMap @NAME@/child: .data.colour was changed", "ConfigMap @NAME@/dev was deleted", "flux-system/charts: .spec.interval was changed")
	w.neverSays(plan.json, ".spec.replicas was changed")
	w.neverLeaks(plan.output, "fixture-token", "fixture-licence", w.secretValue("login", "password"))
}

// moveToOwnCluster keeps a fixture from the shared controllers, which cannot reach its sources.
// It is restored on a cluster with their CRDs, where nothing changes the stored statuses yet.
func (w *workspace) moveToOwnCluster(t *testing.T) {
	start := testcluster.StartAPIServer
	if *fixtureToWrite != "" || w.name == allEngines {
		start = testcluster.Start
	}
	cluster, err := start(t.Context(), t.TempDir())
	w.must(err)
	t.Cleanup(cluster.Stop)
	w.cluster, w.connection = cluster, fmt.Sprintf("{ config_path = %q }", cluster.Kubeconfig)
	if *fixtureToWrite != "" {
		return
	}
	for _, product := range []standin.Product{standin.ArgoCD, standin.Flux} {
		crds, err := product.CRDs()
		w.must(err)
		for _, crd := range crds {
			w.create(crd)
		}
	}
	w.awaitCondition("customresourcedefinitions", "Established")
}

// startControllers serves the sources where HTTP_PROXY points. The stand-ins run in this
// process, which has read that variable before any test.
func (w stagedFixture) startControllers(t *testing.T) {
	port, isLoopback := strings.CutPrefix(os.Getenv("HTTP_PROXY"), "http://127.0.0.1:")
	if !isLoopback {
		t.Fatal("to write this fixture, set HTTP_PROXY=http://127.0.0.1:PORT, with any free port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	w.must(err)
	proxy := &httptest.Server{Listener: listener, Config: &http.Server{Handler: w.sources}}
	proxy.Start()
	t.Cleanup(proxy.Close)
	// git reads only this spelling.
	w.must(os.Setenv("http_proxy", proxy.URL))
	w.provide(t, realControllers)
}

// provide runs Argo CD and Flux on the fixture's cluster until the test ends.
func (w stagedFixture) provide(t *testing.T, setting controllers.Setting) {
	for _, provide := range []provideController{setting.ProvideArgoCD, setting.ProvideFlux} {
		provided, err := provide(t.Context(), w.cluster, t.TempDir(), controllers.Servers{Git: gitServer})
		w.must(err)
		t.Cleanup(provided.Stop)
	}
}
