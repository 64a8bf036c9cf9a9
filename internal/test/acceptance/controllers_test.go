package acceptance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers"
)

// unwatchedNamespace exists, and on ownSite no controller answers the objects in it.
// Argo CD watches only argocd there, and Flux only flux-system.
const unwatchedNamespace = "default"

// handover has the chart servers that the controllers and the workspaces' providers trust. They need no login.
type handover struct{ repository, registry *chartserver.Server }

func (h handover) servers() controllers.Servers {
	return controllers.Servers{Git: gitServer, Charts: []*chartserver.Server{h.repository, h.registry}}
}

// site is a cluster for Argo CD and Flux, so that the others stay without their CRDs. Each part starts on first use.
type site struct {
	cluster      func() (*testcluster.Cluster, error)
	argoCD, flux func() (controllers.Provided, error)
}

var (
	realControllers controllers.Setting
	chartServers    func() (handover, error)
	// sharedSite is the cluster of the kubeconfig, if the setting has one, and otherwise ownSite.
	ownSite, sharedSite *site
)

// workspaceNames finds the objects of any run's workspaces.
var workspaceNames = regexp.MustCompile(`\bapp\d{3}\b`)

// cleanups are run from the last to the first.
type cleanups struct {
	mutex sync.Mutex
	all   []func()
}

func (c *cleanups) add(cleanup func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.all = append(c.all, cleanup)
}

func (c *cleanups) run() {
	for _, cleanup := range slices.Backward(c.all) {
		cleanup()
	}
}

func prepareHandover(ctx context.Context, dir string) (stop func()) {
	atEnd := &cleanups{}
	chartServers = sync.OnceValues(func() (servers handover, err error) {
		options := chartserver.Options{Anonymous: true, Address: realControllers.Address}
		if servers.repository, err = chartserver.StartRepository(options); err != nil {
			return servers, err
		}
		atEnd.add(servers.repository.Stop)
		if servers.registry, err = chartserver.StartRegistry(options); err == nil {
			atEnd.add(servers.registry.Stop)
		}
		return servers, err
	})
	ownSite = newSite(ctx, filepath.Join(dir, "own"), atEnd.add, testcluster.Start)
	sharedSite = ownSite
	if realControllers.Kubeconfig != "" {
		sharedSite = newSite(ctx, filepath.Join(dir, "borrowed"), atEnd.add, borrow)
		borrowed := sharedSite.cluster
		sharedSite.cluster = sync.OnceValues(func() (*testcluster.Cluster, error) {
			cluster, err := borrowed()
			if err != nil {
				return nil, err
			}
			atEnd.add(func() {
				if err := cluster.Clear(ctx, workspaceNames); err != nil {
					fmt.Fprintln(os.Stderr, "cleaning up:", err)
				}
			})
			// A run that was killed has left its objects.
			return cluster, cluster.Clear(ctx, workspaceNames)
		})
	}
	return atEnd.run
}

func borrow(ctx context.Context, dir string) (*testcluster.Cluster, error) {
	return testcluster.Borrow(ctx, dir, realControllers.Kubeconfig, realControllers.Address)
}

type provideController func(context.Context, *testcluster.Cluster, string, controllers.Servers) (controllers.Provided, error)

func newSite(ctx context.Context, dir string, atEnd func(func()), start func(context.Context, string) (*testcluster.Cluster, error)) *site {
	s := &site{cluster: sync.OnceValues(func() (*testcluster.Cluster, error) {
		cluster, err := start(ctx, filepath.Join(dir, "cluster"))
		if err == nil {
			atEnd(cluster.Stop)
		}
		return cluster, err
	})}
	once := func(name string, provide provideController) func() (controllers.Provided, error) {
		return sync.OnceValues(func() (provided controllers.Provided, err error) {
			servers, err := chartServers()
			if err != nil {
				return provided, err
			}
			cluster, err := s.cluster()
			if err != nil {
				return provided, err
			}
			if provided, err = provide(ctx, cluster, filepath.Join(dir, name), servers.servers()); err == nil {
				atEnd(provided.Stop)
			}
			return provided, err
		})
	}
	s.argoCD, s.flux = once("argocd", realControllers.ProvideArgoCD), once("flux", realControllers.ProvideFlux)
	return s
}

// siteOf returns a site that lasts as long as a test.
func siteOf(t *testing.T) *site {
	return newSite(t.Context(), t.TempDir(), t.Cleanup, testcluster.Start)
}

// withArgoCD is parallel, on a cluster where Argo CD or its stand-in watches the namespace argocd.
// "make test-controllers" runs the tests that have ArgoCD or Flux in their names.
func withArgoCD(t *testing.T) *workspace {
	t.Helper()
	return withControllers(t, sharedSite, sharedSite.argoCD)
}

// withFlux is parallel, on a cluster where Flux or its stand-in watches the namespace flux-system.
func withFlux(t *testing.T) *workspace {
	t.Helper()
	return withControllers(t, sharedSite, sharedSite.flux)
}

// needsRealControllers skips a test of something that the stand-ins do not do. It comes first in the test.
func needsRealControllers(t *testing.T) {
	t.Helper()
	if !realControllers.AreReal() {
		t.Skipf("needs the real controllers: set %s and run \"make test-controllers\"", controllers.Variable)
	}
}

func withControllers(t *testing.T, s *site, start func() (controllers.Provided, error)) *workspace {
	t.Helper()
	w := parallel(t)
	runAgainst(t, start)
	w.moveTo(s)
	return w
}

// runAgainst starts a site's Argo CD or Flux, and says which it is.
func runAgainst(t *testing.T, start func() (controllers.Provided, error)) {
	t.Helper()
	provided, err := start()
	if err != nil {
		t.Fatal(err)
	}
	t.Log("running against", provided.Description)
}

// moveTo makes a site's cluster the workspace's home.
func (w *workspace) moveTo(s *site) {
	w.t.Helper()
	cluster, err := s.cluster()
	w.must(err)
	servers := w.handover()
	w.isRemote = realControllers.AreReal()
	w.looksRemote = true
	w.cluster, w.connection = cluster, fmt.Sprintf("{ config_path = %q }", cluster.Kubeconfig)
	w.provider = fmt.Sprintf("repositories = [\n{ url = %q, ca_certificate = %q },\n{ url = %q, ca_certificate = %q },\n{ url = %q, ca_certificate = %q },\n]\n",
		w.gitHost(), gitServer.CACertificate,
		servers.repository.URL, servers.repository.CACertificate, servers.registry.URL, servers.registry.CACertificate)
}

func (w *workspace) handover() handover {
	w.t.Helper()
	servers, err := chartServers()
	w.must(err)
	return servers
}

// useExample makes an example the configuration, as it is. An override gives its provider the servers' authorities.
func (w *workspace) useExample(name, variables string) {
	w.t.Helper()
	config, err := os.ReadFile(filepath.Join("../../../examples", name, "main.tf"))
	w.must(err)
	w.write("main.tf", string(config))
	w.write("override.tf", "provider \"gitops\" {\ncache_dir = \"@DIR@/cache\"\n"+w.provider+"}\n")
	w.write("terraform.tfvars", variables)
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
