package acceptance

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/compatibility"
)

// fixtureKinds are the kinds that a fixture keeps of its namespaces.
const fixtureKinds = "secrets,configmaps,services,deployments"

// stagedFixture is a workspace with the configuration and the sources of a fixture.
type stagedFixture struct {
	*workspace
	fixture compatibility.Fixture
	head    string
	// handsOver reports that the configuration has resources of Argo CD or Flux.
	handsOver bool
	sources   http.Handler
}

var controllerEngine = regexp.MustCompile(`engine += "(argocd|flux)"`)

func stageFixture(t *testing.T, fixture compatibility.Fixture) stagedFixture {
	w := newWorkspace(t, t.TempDir())
	repository, err := fixture.Files("repository")
	w.must(err)
	chart, err := fixture.Files("chart")
	w.must(err)
	configuration, err := fixture.Read("main.tf")
	w.must(err)

	start := chartserver.StartRepository
	if strings.Contains(string(configuration), "oci://") {
		start = chartserver.StartRegistry
	}
	charts := startCharts(t, start, chartserver.Options{PlainHTTP: true})
	charts.SetPassword("fixture-login")
	w.must(charts.Publish(chart))
	w.name = fixture.Name
	staged := stagedFixture{workspace: w, fixture: fixture, handsOver: controllerEngine.Match(configuration), sources: w.sourceProxy(charts)}
	proxy := httptest.NewServer(staged.sources)
	t.Cleanup(proxy.Close)
	w.env = []string{"http_proxy=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "no_proxy=", "NO_PROXY="}
	w.provider = "repositories = []"
	if staged.handsOver {
		w.moveToOwnCluster(t)
	}
	w.configure(string(configuration))
	staged.head = w.commitRepeatably(repository)
	return staged
}

// commitRepeatably gives the same files the same commit in every run. Flux is handed the commit, so stored digests cover it.
func (w *workspace) commitRepeatably(written files) string {
	tree := w.git("rev-parse", w.commit(written)+"^{tree}")
	w.write("commit.txt", fmt.Sprintf("tree %s\nauthor %[2]s\ncommitter %[2]s\n\nFixture\n", tree, "fixture <fixture@example.test> 1700000000 +0000"))
	commit := w.git("hash-object", "-t", "commit", "-w", filepath.Join(w.dir, "commit.txt"))
	w.git("reset", "--hard", commit)
	return commit
}

// ownRepository is a URL of the fixture's repository that no other fixture has.
func (w *workspace) ownRepository() string { return "http://git.example.test/" + w.name + ".git" }

// sourceProxy gives the test's servers the same URLs in every run. Stored digests cover
// those URLs, so they cannot be replaced afterwards.
func (w *workspace) sourceProxy(charts *chartserver.Server) http.Handler {
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(gitServer.CACertificate))
	targets := map[string]string{
		"http://git.example.test/deploy.git": w.repo.HTTPSURL(),
		w.ownRepository():                    w.repo.HTTPSURL(),
		"http://charts.example.test":         strings.Replace(strings.TrimSuffix(charts.URL, "/charts"), "oci:", "http:", 1),
	}
	return &httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities}, DisableKeepAlives: true},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL, request.Out.Host = &url.URL{}, "" // any other request fails
			for name, target := range targets {
				if rest, found := strings.CutPrefix(request.In.URL.String(), name+"/"); found {
					request.Out.URL, _ = url.Parse(target + "/" + rest)
				}
			}
		},
	}
}

// record applies the fixture's configuration, and stores the state and the objects as they are.
func (w stagedFixture) record(t *testing.T, providerDir string) {
	if _, err := w.fixture.Read(compatibility.StateFile); err == nil {
		w.t.Fatalf("the fixture %s is written already, and stands for its release; add another", w.name)
	}
	if providerDir != "" {
		w.write("fixture.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides { \"terraformprovidergitops/gitops\" = %q }\n}\n", providerDir))
		w.env = append(w.env, "TF_CLI_CONFIG_FILE="+filepath.Join(w.dir, "fixture.tfrc"))
		w.startsProvider = true
	}
	kinds := "namespaces," + fixtureKinds
	if w.handsOver {
		if w.name == allEngines {
			w.startStandIns(t)
		} else {
			w.startControllers(t)
		}
		kinds += "," + handedKinds
	}
	w.apply("-var=stage=first")
	w.fails(applyNow+" -var=stage=stored", "123456")

	var listed unstructured.UnstructuredList
	w.must(listed.UnmarshalJSON([]byte(w.kubectl("get " + kinds + " --all-namespaces --output=json --show-managed-fields"))))
	cluster := compatibility.Cluster{Host: w.cluster.Host, Identity: w.uid("namespace/kube-system"), Commit: w.head}
	for i := range listed.Items {
		if w.keeps(&listed.Items[i]) {
			cluster.Objects = append(cluster.Objects, &listed.Items[i])
		}
	}
	text, err := json.MarshalIndent(cluster, "", "  ")
	w.must(err)
	w.must(os.WriteFile(filepath.Join(w.fixture.Dir, compatibility.ClusterFile), append(text, '\n'), 0o644))
	w.must(os.WriteFile(filepath.Join(w.fixture.Dir, compatibility.StateFile), []byte(w.read("terraform.tfstate")), 0o644))
}

// keeps passes the fixture's namespaces and the controllers', and what is in them, except what came with the cluster.
func (w stagedFixture) keeps(obj *unstructured.Unstructured) bool {
	namespace := cmp.Or(obj.GetNamespace(), obj.GetName())
	return (strings.HasPrefix(namespace, w.name) || namespace == controllers.ArgoCDNamespace || namespace == controllers.FluxNamespace) &&
		!slices.Contains([]string{"kube-root-ca.crt", "argocd-cm", "argocd-secret"}, obj.GetName())
}

// restore puts the objects into the cluster and the state into the workspace. Only what
// no two runs share is replaced in them: UIDs, the API server's address and the commit.
func (w stagedFixture) restore() {
	cluster, err := w.fixture.Cluster()
	w.must(err)
	state, err := w.fixture.Read(compatibility.StateFile)
	w.must(err)
	replacements := []string{cluster.Host, w.cluster.Host, cluster.Identity, w.uid("namespace/kube-system"), cluster.Commit, w.head}
	// Records come last, since they hold the UIDs of the rest.
	isRecord := func(obj *unstructured.Unstructured) bool {
		return obj.Object["type"] == "terraform-provider-gitops/record"
	}
	for _, records := range []bool{false, true} {
		for _, obj := range cluster.Objects {
			if isRecord(obj) == records {
				replacements = append(replacements, string(obj.GetUID()), w.restoreObject(obj, strings.NewReplacer(replacements...)))
			}
		}
	}
	w.write("terraform.tfstate", string(compatibility.Rewrite(state, strings.NewReplacer(replacements...).Replace)))
	w.awaitCondition("deployments", "Available")
}

// restoreObject returns the new UID. A create makes its caller the manager of all fields, so a patch puts the managers back.
func (w stagedFixture) restoreObject(stored *unstructured.Unstructured, replacer *strings.Replacer) (uid string) {
	obj := stored.DeepCopy()
	managers := slices.DeleteFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "" })
	obj.SetManagedFields(nil)
	obj.SetResourceVersion("")
	obj.SetUID("")
	text, err := obj.MarshalJSON()
	w.must(err)
	w.must(obj.UnmarshalJSON(compatibility.Rewrite(text, replacer.Replace)))
	uid = string(w.create(obj).GetUID())
	reference := obj.GetKind() + "/" + obj.GetName() + " --namespace=" + obj.GetNamespace()
	// No controller will write these again. An Application's status is no subresource, so the create has brought it.
	status := obj.Object["status"]
	hasStatusAlready := slices.Contains([]string{"Application", "Namespace", "Service"}, obj.GetKind())
	if w.handsOver && status != nil && !hasStatusAlready {
		w.patch(reference, object.Canonical(fields{"status": status}), "status")
	}
	patch, err := json.Marshal(map[string]map[string][]metav1.ManagedFieldsEntry{"metadata": {"managedFields": managers}})
	w.must(err)
	w.patch(reference, string(patch))
	return uid
}
