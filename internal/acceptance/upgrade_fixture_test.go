package acceptance

import (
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
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/compatibility"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster/chartserver"
)

// fixtureKinds are the kinds that a fixture keeps of its namespace.
const fixtureKinds = "secrets,configmaps,services,deployments"

// stagedFixture is a workspace with the configuration and the sources of a fixture.
type stagedFixture struct {
	*workspace
	fixture compatibility.Fixture
	head    string
}

func stageFixture(t *testing.T, fixture compatibility.Fixture) stagedFixture {
	w := newWorkspace(t, t.TempDir())
	repository, err := fixture.Files("repository")
	w.must(err)
	chart, err := fixture.Files("chart")
	w.must(err)
	configuration, err := fixture.Read("main.tf")
	w.must(err)

	charts := startCharts(t, chartserver.StartRepository, chartserver.Options{PlainHTTP: true})
	charts.SetPassword("fixture-login")
	w.must(charts.Publish(chart))
	proxy := httptest.NewServer(w.sourceProxy(charts))
	t.Cleanup(proxy.Close)
	w.env = []string{"http_proxy=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "no_proxy=", "NO_PROXY="}
	w.name, w.provider = fixture.Name, "repositories = []"
	w.configure(string(configuration))
	return stagedFixture{w, fixture, w.commit(repository)}
}

// sourceProxy gives the test's servers the same URLs in every run. Stored digests cover
// those URLs, so they cannot be replaced afterwards.
func (w *workspace) sourceProxy(charts *chartserver.Server) http.Handler {
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(gitServer.CACertificate))
	targets := map[string]string{"http://git.example.test/deploy.git": w.repo.HTTPSURL(), "http://charts.example.test/charts": charts.URL}
	return &httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authorities}, DisableKeepAlives: true},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL, request.Out.Host = &url.URL{}, "" // any other request fails
			for name, target := range targets {
				if rest, found := strings.CutPrefix(request.In.URL.String(), name); found {
					request.Out.URL, _ = url.Parse(target + rest)
				}
			}
		},
	}
}

// record applies the fixture's configuration, and stores the state and the objects as they are.
func (w stagedFixture) record(providerDir string) {
	if _, err := w.fixture.Read(compatibility.StateFile); err == nil {
		w.t.Fatalf("the fixture %s is written already, and stands for its release; add another", w.name)
	}
	if providerDir != "" {
		w.write("fixture.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides { \"terraformprovidergitops/gitops\" = %q }\n}\n", providerDir))
		w.env = append(w.env, "TF_CLI_CONFIG_FILE="+filepath.Join(w.dir, "fixture.tfrc"))
	}
	w.apply("-var=stage=first")
	w.fails(applyNow+" -var=stage=stored", "123456")

	var listed unstructured.UnstructuredList
	w.must(listed.UnmarshalJSON([]byte(w.kubectl("get " + fixtureKinds + " --output=json --show-managed-fields --field-selector=metadata.name!=kube-root-ca.crt"))))
	cluster := compatibility.Cluster{Host: home.Host, Identity: w.uid("namespace/kube-system"), Commit: w.head, Objects: []*unstructured.Unstructured{{}}}
	w.must(cluster.Objects[0].UnmarshalJSON([]byte(w.kubectl("get namespace/@NAME@ --output=json --show-managed-fields"))))
	for i := range listed.Items {
		cluster.Objects = append(cluster.Objects, &listed.Items[i])
	}
	text, err := json.MarshalIndent(cluster, "", "  ")
	w.must(err)
	w.must(os.WriteFile(filepath.Join(w.fixture.Dir, compatibility.ClusterFile), append(text, '\n'), 0o644))
	w.must(os.WriteFile(filepath.Join(w.fixture.Dir, compatibility.StateFile), []byte(w.read("terraform.tfstate")), 0o644))
}

// restore puts the objects into the cluster and the state into the workspace. Only what
// no two runs share is replaced in them: UIDs, the API server's address and the commit.
func (w stagedFixture) restore() {
	cluster, err := w.fixture.Cluster()
	w.must(err)
	state, err := w.fixture.Read(compatibility.StateFile)
	w.must(err)
	replacements := []string{cluster.Host, home.Host, cluster.Identity, w.uid("namespace/kube-system"), cluster.Commit, w.head}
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
	w.await("--for=condition=Available deployments --all")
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
	uid = w.kubectlWith(string(compatibility.Rewrite(text, replacer.Replace)), "create", "--validate=false", "--filename=-", "--output=jsonpath={.metadata.uid}")
	patch, err := json.Marshal(map[string]map[string][]metav1.ManagedFieldsEntry{"metadata": {"managedFields": managers}})
	w.must(err)
	w.kubectl("patch --type=merge "+obj.GetKind()+"/"+obj.GetName()+" --patch", string(patch))
	return uid
}
