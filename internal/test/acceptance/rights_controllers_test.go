package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// unreadWorkloads is the error for credentials that end at the control namespace.
const unreadWorkloads = `in the namespace "@NAME@"`

// underController returns a workspace with the roles of a controller's example, and none yet on the workloads.
func underController(t *testing.T, w *workspace, example string) *restricted {
	r := restrict(t, w, example)
	r.createNamespace("@NAME@")
	return r
}

// refusesWithoutWorkloads checks that a command which may not read the workloads says so, and leaves all objects alone.
func (r *restricted) refusesWithoutWorkloads(token, command string) {
	r.t.Helper()
	earlier := len(r.proxy.Requests())
	r.as(token).fails(command, "cannot list resource", unreadWorkloads, "Give the credentials that right")
	for _, request := range r.proxy.Requests()[earlier:] {
		if request.IsWrite() && request.Resource != "leases" && request.Status != http.StatusForbidden {
			r.t.Errorf("terraform %s has made the request %s %s", command, request.Method, request.Path)
		}
	}
}

// onlyOptionalIsRefused checks the requests from the one at that position on.
func (r *restricted) onlyOptionalIsRefused(from int) {
	r.t.Helper()
	for _, request := range r.proxy.Requests()[from:] {
		isOptional := request.DryRun || request.Resource == "namespaces" || request.Namespace == "" && request.Method == http.MethodGet
		if request.Status == http.StatusForbidden && !isOptional {
			r.t.Errorf("%s %s is refused", request.Method, request.Path)
		}
	}
}

func TestArgoCDWithTheLeastRights(t *testing.T) {
	r := underController(t, withArgoCD(t), "argocd.yaml")
	nested := strings.Replace(child("below", "below", "project: default"), "metadata: {", "metadata: {finalizers: [resources-finalizer.argocd.argoproj.io], ", 1)
	r.commit(rowChart("shop:1"))
	r.commit(files{"app/objects.yaml": stream(deployment("slow:1"), configMap("old", "1"), nested), "below/map.yaml": configMap("below", "1")})
	r.configure(clusterToken + application(onArgoCD))

	r.says(r.as(r.planner).savePlan(), "Some objects cannot be checked before the apply", unreadWorkloads)
	r.refusesWithoutWorkloads(r.applier, applyNow)

	r.grant("workloads.yaml", "@NAME@")
	granted := len(r.proxy.Requests())
	set := strings.NewReplacer(`"test"`, `"rows"`, `name       = "@NAME@"`, `name = "@NAME@-rows"`).Replace(chartSet("argocd", "a"))
	r.configure(clusterToken + application(onArgoCD) + set + fmt.Sprintf(
		"resource \"gitops_helm_source\" \"charts\" {\nname = \"@NAME@\"\n%s\nurl = %q\n}", onArgoCD, r.handover().registry.URL+"/@NAME@"))
	r.ship()
	r.has("deployment/web", "deployment/a", "configmap/below")

	r.patch("configmap/below", `{"data":{"value":"edited"}}`)
	r.commit(files{"app/objects.yaml": stream(deployment("slow:2"), nested)})
	r.says(r.ship(), "ConfigMap @NAME@/below: .data.value was changed")
	r.equal(r.get("deployment/web", image)+r.get("configmap/below", ".data.value"), "slow:21")
	r.lacks("configmap/old")

	r.commit(files{"app/objects.yaml": stream(deployment("invalid:3"), nested)})
	r.as(r.applier).fails(applyNow, "InvalidImageName", "The last successful apply was restored")
	r.as(r.applier).destroy("-target=gitops_application_set.rows", "-target=gitops_helm_source.charts")
	r.onlyOptionalIsRefused(granted)

	r.configure(clusterToken + application(onArgoCD))
	r.kubectl("delete rolebinding @NAME@-plan-workloads @NAME@-apply-workloads")
	r.refusesWithoutWorkloads(r.planner, "plan")
	r.refusesWithoutWorkloads(r.applier, destroyNow+" -refresh=false")

	r.grant("workloads.yaml", "@NAME@")
	granted = len(r.proxy.Requests())
	r.as(r.applier).destroy()
	r.lacks(theApplication, "deployments", "configmap/below", "secret/gitops.@NAME@ --namespace=argocd")
	r.onlyOptionalIsRefused(granted)
}

func TestFluxWithTheLeastRights(t *testing.T) {
	r := underController(t, withFlux(t), "flux.yaml")
	server := ownRepository(t)
	release := func(version, image string) {
		r.publishTo(server, version, webChart(image))
		r.commit(files{"app/map.yaml": configMap("plain", version)})
	}
	release("1.0.0", "slow:1")
	r.configure(clusterToken + application(onFlux))

	r.says(r.as(r.planner).savePlan(), "Some objects cannot be checked before the apply", unreadWorkloads)
	r.refusesWithoutWorkloads(r.applier, applyNow)

	r.grant("workloads.yaml", "@NAME@")
	granted := len(r.proxy.Requests())
	r.configure(clusterToken + fmt.Sprintf("resource \"gitops_helm_source\" \"charts\" {\nname = \"@NAME@-charts\"\n%s\nurl = %q\nca_certificate = %q\n}\n", onFlux, server.URL, server.CACertificate) +
		withSources(`[{ repo_url = gitops_helm_source.charts.url, chart = "@NAME@", target_revision = "1.x" }, { repo_url = "@REPO@", path = "app", target_revision = "main" }]`,
			onFlux, `sensitive_values = "password: hunter2"`))
	r.ship()
	r.has("deployment/web", "configmap/plain")

	r.delete("configmap/settings")
	release("1.1.0", "slow:2")
	r.says(r.ship(), `drift = [ - "ConfigMap @NAME@/settings was deleted", ]`)
	r.equal(r.get("deployment/web", image)+" "+r.get("configmap/plain configmap/settings", ".items[*].data.value"), "slow:2 1.1.0 hunter2")

	release("1.2.0", "invalid:3")
	r.as(r.applier).fails(applyNow, "InvalidImageName", "The last successful apply was restored")
	r.as(r.applier).destroy()
	r.lacks(theRelease, "deployment/web", "configmap/plain", "secret/gitops.@NAME@ --namespace=flux-system")
	r.has("namespace/@NAME@")
	r.onlyOptionalIsRefused(granted)
}
