package acceptance

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster/controllers"
)

// unwatchedNamespace exists, and no controller answers the objects in it.
// Argo CD watches only argocd, and Flux only flux-system.
const unwatchedNamespace = "default"

// handover is the cluster that has Argo CD and Flux, so that the others stay without their CRDs.
// The controllers and the workspaces' providers trust its chart servers, which need no login.
type handover struct {
	cluster              *testcluster.Cluster
	repository, registry *chartserver.Server
}

// These start on first use.
var (
	handoverSite           func() (handover, error)
	sharedArgo, sharedFlux func() (controllers.Provided, error)
)

func prepareHandover(ctx context.Context, dir string) (stop func()) {
	var mutex sync.Mutex
	var stops []func()
	atEnd := func(stop func()) {
		mutex.Lock()
		defer mutex.Unlock()
		stops = append(stops, stop)
	}
	handoverSite = sync.OnceValues(func() (site handover, err error) {
		if site.repository, err = chartserver.StartRepository(chartserver.Options{Anonymous: true}); err != nil {
			return site, err
		}
		atEnd(site.repository.Stop)
		if site.registry, err = chartserver.StartRegistry(chartserver.Options{Anonymous: true}); err != nil {
			return site, err
		}
		atEnd(site.registry.Stop)
		if site.cluster, err = testcluster.Start(ctx, filepath.Join(dir, "cluster")); err != nil {
			return site, err
		}
		atEnd(site.cluster.Stop)
		return site, nil
	})
	once := func(name string, provide func(context.Context, *testcluster.Cluster, string, []string) (controllers.Provided, error)) func() (controllers.Provided, error) {
		return sync.OnceValues(func() (controllers.Provided, error) {
			site, err := handoverSite()
			if err != nil {
				return controllers.Provided{}, err
			}
			authorities := []string{gitServer.CACertificate, site.repository.CACertificate, site.registry.CACertificate}
			provided, err := provide(ctx, site.cluster, filepath.Join(dir, name), authorities)
			if err == nil {
				atEnd(provided.Stop)
			}
			return provided, err
		})
	}
	sharedArgo, sharedFlux = once("argocd", controllers.ProvideArgoCD), once("flux", controllers.ProvideFlux)
	return func() {
		for _, stop := range slices.Backward(stops) {
			stop()
		}
	}
}

// withArgoCD is parallel, on a cluster where Argo CD or its stand-in watches the namespace argocd.
// "make test-controllers" runs the tests that have ArgoCD or Flux in their names.
func withArgoCD(t *testing.T) *workspace {
	t.Helper()
	return withControllers(t, sharedArgo)
}

// withFlux is parallel, on a cluster where Flux or its stand-in watches the namespace flux-system.
func withFlux(t *testing.T) *workspace {
	t.Helper()
	return withControllers(t, sharedFlux)
}

// needsRealControllers skips a test of something that the stand-ins do not do. It comes first in the test.
func needsRealControllers(t *testing.T) {
	t.Helper()
	if !controllers.AreReal() {
		t.Skipf("needs the real controllers: set %s and run \"make test-controllers\"", controllers.Variable)
	}
}

func withControllers(t *testing.T, start func() (controllers.Provided, error)) *workspace {
	t.Helper()
	w := parallel(t)
	provided, err := start()
	w.must(err)
	t.Log("running against", provided.Description)
	site := w.handover()
	w.cluster, w.connection = site.cluster, fmt.Sprintf("{ config_path = %q }", site.cluster.Kubeconfig)
	w.provider = fmt.Sprintf("repositories = [\n{ url = %q, ca_certificate = %q },\n{ url = %q, ca_certificate = %q },\n{ url = %q, ca_certificate = %q },\n]\n",
		w.gitHost(), gitServer.CACertificate,
		site.repository.URL, site.repository.CACertificate, site.registry.URL, site.registry.CACertificate)
	return w
}

func (w *workspace) handover() handover {
	w.t.Helper()
	site, err := handoverSite()
	w.must(err)
	return site
}

// publishTo publishes a version of the chart @NAME@, such as to w.handover().repository. It writes the Chart.yaml.
func (w *workspace) publishTo(server *chartserver.Server, version string, chart files) {
	w.t.Helper()
	expanded := files{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", w.name, version)}
	for name, content := range chart {
		expanded[name] = w.expand(content)
	}
	w.must(server.Publish(expanded))
}
