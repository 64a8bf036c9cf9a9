package acceptance

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

// readsOf counts the requests for each resource, lists apart from reads by name.
func readsOf(requests []apiproxy.Request) string {
	counts := map[string]int{}
	for _, request := range requests {
		switch {
		case request.Resource == "":
			counts["discovery"]++
		case request.Name == "":
			counts["list "+request.Resource]++
		default:
			counts[strings.ToLower(request.Method)+" "+request.Resource]++
		}
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprint(counts[key], " ", key))
	}
	return strings.Join(lines, ", ")
}

var rendersSoFar = regexp.MustCompile(`renders=(\d+)`)

func TestTheResourcesOfAPlanShareRequestsAndFetchesAndRenderOnce(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	proxy := w.behindProxy(t)
	charts, err := chartserver.StartRepository(chartserver.Options{Anonymous: true, PlainHTTP: true})
	w.must(err)
	t.Cleanup(charts.Stop)
	w.must(charts.Publish(files{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "templates/one.yaml": configMap("'{{ .Release.Name }}'", "1")}))
	w.commit(files{"app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "app/templates/one.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: {{ .Release.Name }}}\n"})
	w.configure(fmt.Sprintf(`resource "gitops_application" "many" {
  count             = 8
  name              = "n${count.index}"
  control_namespace = "@NAME@"
  destination       = { namespace = "@NAME@" }
  sync_policy       = { create_namespace = false }
  sources           = [{ repo_url = %q, chart = "shop" }, { repo_url = "@REPO@", path = "app" }]
}`, charts.URL))
	w.apply()
	fetched := func() string {
		return fmt.Sprint(charts.IndexRequests(), " indexes, ", charts.Downloads(), " download, ", w.repo.Fetches(), " fetches")
	}
	w.equal(fetched(), "2 indexes, 1 download, 2 fetches")

	before, listings := len(proxy.Requests()), w.repo.Listings()
	w.env = []string{"TF_LOG_PROVIDER=DEBUG", "TF_LOG_PATH=" + filepath.Join(w.dir, "log")}
	w.planIsEmpty()
	w.env = nil
	// Two resources read for themselves, and the rest together. Four lists of Secrets look for logins.
	w.equal(readsOf(proxy.Requests()[before:]), "3 discovery, 1 get namespaces, 2 get secrets, 3 list configmaps, 5 list secrets, 3 list serviceaccounts")
	w.equal(fmt.Sprint(fetched(), ", ", w.repo.Listings()-listings, " listing"), "3 indexes, 1 download, 2 fetches, 1 listing")
	renders := 0
	for _, match := range rendersSoFar.FindAllStringSubmatch(w.read("log"), -1) {
		count, _ := strconv.Atoi(match[1])
		renders = max(renders, count)
	}
	w.equal(fmt.Sprint(renders, " renders"), "8 renders")

	// Each kind of drift is on three resources, so that one at least is read from the shared lists.
	for i := range 8 {
		if name := fmt.Sprint("n", i); i < 3 {
			w.patch("configmap/"+name, `{"data":{"value":"2"}}`)
		} else if i < 6 {
			w.kubectl("label configmap " + name + " terraform-provider-gitops/owner-")
		}
	}
	w.delete("serviceaccount/n5 serviceaccount/n6 serviceaccount/n7")
	output := w.terraform("plan")
	for text, want := range map[string]int{`value = "2" -> "1"`: 3, "has lost its owner mark": 3, "was deleted": 3} {
		if got := strings.Count(squeeze(output), text); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", text, got, want, output)
		}
	}
}

func TestTheRequestsOfASetDoNotGrowWithIt(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	w.commit(files{"app/objects.yaml": stream(configMap("one", "1"), deployment("web"))})
	w.configure(`resource "gitops_application_set" "test" {
  name       = "@NAME@"
  generators = [{ list = { elements = [for i in range(6) : { name = "@NAME@-${i}" }] } }]
  template   = { name = "{{ .name }}", destination = { namespace = "{{ .name }}" }, sources = [{ repo_url = "@REPO@", path = "app" }] }
}`)
	w.apply()
	// Nothing is looked for in a namespace that is missing.
	w.equal(fmt.Sprint(proxy.Count(func(r apiproxy.Request) bool { return r.Method == "GET" && r.Resource == "configmaps" && r.Name != "" })), "0")
	w.equal(fmt.Sprint(proxy.Count(func(r apiproxy.Request) bool { return r.Watch }), " watch"), "1 watch")
	before := len(proxy.Requests())
	proxy.SetRule(identityAwaitsDiscovery(t))
	w.planIsEmpty()
	w.equal(readsOf(proxy.Requests()[before:]), "3 discovery, 1 get namespaces, 1 get secrets, 1 list configmaps, 1 list deployments, 1 list namespaces")
}

// identityAwaitsDiscovery fails a test whose plan spends a round trip on the cluster's identity alone.
func identityAwaitsDiscovery(t *testing.T) apiproxy.Rule {
	discovering, begin := context.WithCancel(t.Context())
	await := func() {
		select {
		case <-discovering.Done():
		case <-time.After(20 * time.Second):
			t.Error("discovery waits for the cluster's identity")
		}
	}
	return func(request apiproxy.Request) apiproxy.Fault {
		if request.Path == "/api" {
			begin()
		}
		if request.Name == "kube-system" {
			return apiproxy.Fault{Do: await}
		}
		return apiproxy.Fault{}
	}
}

func TestACreateReadsLittleOfAMissingNamespace(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	w.commit(files{"app/objects.yaml": stream(configMap("one", "1"), deployment("web"))})
	w.configure(application())
	w.apply()
	isOwnRead := func(r apiproxy.Request) bool {
		isOwn := r.Namespace == w.name || r.Name == "gitops."+w.name || r.Resource == "namespaces" && r.Name == ""
		// The Lease is read if a renewal is under way when the run ends.
		return isOwn && r.Method == "GET" && !r.Watch && r.Resource != "leases"
	}
	requests := proxy.Requests()
	write := slices.IndexFunc(requests, func(r apiproxy.Request) bool { return r.Resource == "deployments" && r.IsWrite() })
	written := requests[write].Arrived
	// On a busy machine the Deployment is not ready in two seconds, and only then may the wait look for the cause.
	isDueGlance := func(r apiproxy.Request) bool {
		isGlance := r.Resource == "pods" || r.Resource == "replicasets"
		return isGlance && r.Arrived.Sub(written) >= 2*time.Second
	}
	reads := slices.DeleteFunc(requests, func(r apiproxy.Request) bool { return !isOwnRead(r) || isDueGlance(r) })
	// Each of the two plans and the apply looks for the record.
	w.equal(readsOf(reads), "3 get secrets, 1 list deployments")
}
