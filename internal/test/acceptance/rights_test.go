package acceptance

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

// restricted is a workspace whose runs have the roles of examples/rbac, and no others.
type restricted struct {
	*workspace
	proxy *apiproxy.Proxy
	// planner and applier are tokens.
	planner, applier string
}

const (
	ownControlNamespace = `control_namespace = "@NAME@-control"`
	clusterToken        = "variable \"cluster_token\" { ephemeral = true }\n"
)

func newRestricted(t *testing.T) *restricted { return restrict(t, parallel(t), "roles.yaml") }

// restrict takes the example that has the two identities.
func restrict(t *testing.T, w *workspace, example string) *restricted {
	proxy, err := apiproxy.Start(w.cluster.Host, w.cluster.CACertificate)
	w.must(err)
	t.Cleanup(proxy.Stop)
	r := &restricted{workspace: w, proxy: proxy}
	r.connection = fmt.Sprintf("{ host = %q, cluster_ca_certificate = %q, token = var.cluster_token }", r.proxy.URL, r.proxy.CACertificate)
	r.grant(example, "")
	r.planner, r.applier = r.kubectl("create token @NAME@-plan --namespace=@NAME@-control"), r.kubectl("create token @NAME@-apply --namespace=@NAME@-control")
	return r
}

// grant applies one of the examples, under names of the workspace's own.
func (r *restricted) grant(example, namespace string) {
	text, err := os.ReadFile("../../../examples/rbac/" + example)
	r.must(err)
	r.kubectlWith(strings.NewReplacer("gitops-system", "@NAME@-control", "gitops-", "@NAME@-").Replace(string(text)), "apply", "--filename=-", "--namespace="+namespace)
}

func (r *restricted) as(token string) *workspace {
	other := *r.workspace
	other.env = append(slices.Clone(r.env), "TF_VAR_cluster_token="+token)
	return &other
}

// ship plans as the one and applies as the other. It returns what the plan has printed.
func (r *restricted) ship() string {
	r.t.Helper()
	plan := r.as(r.planner).savePlan()
	r.neverSays(plan+r.as(r.applier).applyPlan(), "forbidden", "cannot be checked")
	return plan
}

// verbs lists what a token was allowed to do to a resource.
func (r *restricted) verbs(token, namespace, resource string) string {
	var verbs []string
	for _, request := range r.proxy.Requests() {
		if request.Token != token || request.Namespace != r.expand(namespace) || request.Resource != resource || request.Status == http.StatusForbidden {
			continue
		}
		switch {
		case request.Watch:
			verbs = append(verbs, "watch")
		case request.Method == http.MethodGet && request.Name == "":
			verbs = append(verbs, "list")
		case request.Method == http.MethodPost || request.Status == http.StatusCreated:
			verbs = append(verbs, "create")
		default:
			verbs = append(verbs, strings.Replace(strings.ToLower(request.Method), "put", "update", 1))
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(verbs))), " ")
}

func TestCredentialsForAFewNamespaces(t *testing.T) {
	r := newRestricted(t)
	for _, namespace := range []string{"@NAME@", "@NAME@-other"} {
		r.createNamespace(namespace)
		r.grant("namespace.yaml", namespace)
	}
	elsewhere := strings.Replace(configMap("far", "1"), "name: far", "name: far, namespace: '@NAME@-other'", 1)
	objects := stream(deployment("slow"), service, claim("data"), configMap("near", "1"), secret("login", "stringData: {password: hunter1}"))
	r.commit(files{"app/objects.yaml": stream(objects, elsewhere)})
	configure := func(stage string) {
		r.configure(clusterToken + application(ownControlNamespace) +
			fmt.Sprintf("resource \"gitops_cluster\" \"home\" {\nname = \"in-cluster\"\nlabels = { stage = %q }\n%s\n}", stage, ownControlNamespace))
	}
	configure("one")
	r.ship()
	r.has("deployment/web", "configmap/far --namespace=@NAME@-other")

	r.patch("configmap/near", `{"data":{"value":"edited"}}`)
	r.commit(files{"app/objects.yaml": strings.Replace(objects, "slow", "shop:2", 1)})
	configure("two")
	r.says(r.ship(), "ConfigMap @NAME@/near: .data.value was changed")
	r.equal(r.get("configmap/near", ".data.value"), "1")
	r.lacks("configmap/far --namespace=@NAME@-other")

	r.commit(files{"app/job.yaml": argoHook("PostSync", "", withLog(job("smoke", "failing"), "no route to the database\n")), "app/new.yaml": configMap("new", "1")})
	r.as(r.applier).fails(applyNow, "no route to the database")
	r.lacks("configmap/new")

	r.as(r.applier).destroy()
	r.lacks("deployment/web", "secrets,leases --namespace=@NAME@-control")
	r.has("namespace/@NAME@")

	for _, request := range r.proxy.Requests() {
		// Only these are tried and done without.
		isOptional := request.DryRun || request.Resource == "namespaces" || request.Resource == "storageclasses" || request.Resource == "configmaps" && request.Namespace == ""
		if request.Status == http.StatusForbidden && !isOptional {
			t.Errorf("%s %s is refused", request.Method, request.Path)
		}
	}
	// No verb of the roles is spare.
	r.equal(r.verbs(r.planner, "@NAME@-control", "secrets"), "get list")
	r.equal(r.verbs(r.planner, "@NAME@", "deployments"), "get list")
	r.equal(r.verbs(r.applier, "@NAME@", "deployments"), "create delete get list patch watch")
	r.equal(r.verbs(r.applier, "@NAME@-control", "secrets"), "create delete get list patch update")
	r.says(r.verbs(r.applier, "@NAME@-control", "leases"), "create delete")
}

func TestACustomResourceStaysWhileItsClaimsCannotBeListed(t *testing.T) {
	r := newRestricted(t)
	r.createNamespace("@NAME@")
	r.kubectlWith(crd("Store", "Namespaced", anySpec), "apply", "--filename=-")
	r.awaitField("crd/stores.@NAME@.example.com", ".status.acceptedNames.kind", "Store")
	r.kubectl("create role stores --verb=* --resource=stores.@NAME@.example.com")
	r.kubectl("create rolebinding stores --role=stores --serviceaccount=@NAME@-control:@NAME@-apply")
	w := r.as(r.applier)
	w.configure(clusterToken + inline("test", "@NAME@", custom("Store", "a", "{}"), ownControlNamespace))
	w.apply()
	w.fails(destroyNow, "stay without sync_policy.delete_data", "Give the credentials that right")
	r.has("stores.@NAME@.example.com/a")

	r.grant("namespace.yaml", "@NAME@")
	w.destroy()
	r.lacks("stores.@NAME@.example.com/a")
}

func TestPlanAndApplyOnTwoRunners(t *testing.T) {
	r := newRestricted(t)
	r.isRemote = true
	r.grant("cluster.yaml", "@NAME@")
	registry := startCharts(t, chartserver.StartRegistry, chartserver.Options{Tokens: true})
	r.provider = fmt.Sprintf("repositories = [{ url = %q, ca_certificate = %q }, { url = %q, username = %q, password = var.registry_token, ca_certificate = %q }]",
		r.repo.HTTPSURL(), gitServer.CACertificate, registry.URL, registry.Username, registry.CACertificate)
	r.configure(clusterToken + "variable \"registry_token\" { ephemeral = true }\n" + withSources(
		`[{ repo_url = "@REPO@", path = "app", target_revision = "main" }, { repo_url = "`+registry.URL+`", chart = "shop", target_revision = "1.x" }]`, ownControlNamespace))
	rotate := func(password string) {
		registry.SetPassword(password)
		r.env = []string{"TF_VAR_registry_token=" + password}
	}
	release := func(version string) {
		r.commit(files{"app/map.yaml": configMap("plain", version)})
		r.publish(registry, "shop", version, version)
	}
	for round, version := range []string{"1.0.0", "1.1.0"} {
		release(version)
		rotate("hunter-plan-" + version)
		r.neverSays(r.as(r.planner).savePlan(), "Warning: Some objects")
		archive, err := zip.OpenReader(filepath.Join(r.dir, planFile))
		r.must(err)
		for _, file := range archive.File {
			if content, _ := fs.ReadFile(archive, file.Name); strings.Contains(string(content), "hunter") || strings.Contains(string(content), r.planner) {
				t.Errorf("%s in the saved plan has a token", file.Name)
			}
		}
		r.must(archive.Close())

		// Only a resource that exists has pins.
		if round > 0 {
			release("1.2.0")
		}
		rotate("hunter-apply-" + version)
		r.must(os.RemoveAll(filepath.Join(r.dir, "cache")))
		// The state stands for a remote backend.
		runner, state := r.as(r.applier).sibling(), "terraform.tfstate"
		for _, name := range []string{planFile, state}[:1+round] {
			r.must(os.Rename(filepath.Join(r.dir, name), filepath.Join(runner.dir, name)))
		}
		downloads, planned := registry.Downloads(), len(r.proxy.Requests())
		runner.applyPlan()
		r.equal(r.get("configmap/plain configmap/shop", ".items[*].data.value"), version+" "+version)
		if registry.Downloads() == downloads || slices.ContainsFunc(r.proxy.Requests()[planned:], func(request apiproxy.Request) bool { return request.Token != r.applier }) {
			t.Error("the apply has used the plan's cache or its token")
		}
		r.must(os.Rename(filepath.Join(runner.dir, state), filepath.Join(r.dir, state)))
	}

	// The record has a namespace that these runs have made, and narrower credentials cannot see.
	r.kubectl("delete clusterrolebinding @NAME@-plan @NAME@-plan-cluster @NAME@-apply @NAME@-apply-cluster")
	r.grant("namespace.yaml", "@NAME@")
	plan := r.as(r.planner).plan()
	r.equal(plan.drift(), "")
	r.neverSays(plan.output+r.as(r.applier).applyPlan(), "forbidden", "cannot be checked")
	r.as(r.applier).destroy()
	r.lacks("configmap/shop")
	r.has("namespace/@NAME@")
}
