package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestFleetExample(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	const example = "../../../examples/fleet"
	w.must(os.CopyFS(w.repo.Dir(), os.DirFS(filepath.Join(example, "repository"))))
	w.commit(nil)
	config, err := os.ReadFile(filepath.Join(example, "main.tf"))
	w.must(err)
	w.write("main.tf", strings.Replace(string(config), `"gitops_application_set" "fleet"`, `"gitops_application_set" "test"`, 1))
	w.write("terraform.tfvars", fmt.Sprintf("repo_url = %q\nkubeconfigs = { home = %q, us = %q }\n", w.repo.FileURL(), home.Kubeconfig, other.Kubeconfig))
	w.env = []string{"XDG_CACHE_HOME=" + filepath.Join(w.dir, "cache")}

	w.says(w.apply(), "Step 1: eu-north Step 2: eu-west, us-east (1 at a time)")
	const north, east = "deployment/web --namespace=shop-eu-north", "deployment/web --namespace=shop-us-east"
	w.on(other).has(east)
	w.lacks(east)
	w.kubectl("scale --replicas=3 " + north)
	w.planIsEmpty()

	w.git("checkout", "--quiet", "-b", "new-image")
	w.commit(files{"shop/values.yaml": "image: registry.example.com/shop:2.0.0\n"})
	plan := w.plan("-var", "preview_branch=new-image")
	w.equal(plan.changed(), "~fleet/eu-north/shop-eu-north: Deployment.apps shop-eu-north/web; ~fleet/eu-west/shop-eu-west: Deployment.apps shop-eu-west/web; "+
		"~fleet/us-east/shop-us-east@us: Deployment.apps shop-us-east/web")
	w.says(plan.output, `"registry.example.com/shop:1.0.0" -> "registry.example.com/shop:2.0.0"`)

	w.git("checkout", "--quiet", "main")
	w.git("merge", "--quiet", "new-image")
	w.apply()
	w.equal(w.get(north, image+"} {.spec.replicas"), "registry.example.com/shop:2.0.0 3")

	rival := w.sibling()
	rival.configure(strings.Replace(typedSet(rows("eu-west")), `"@NAME@-{{ .n }}"`, `"{{ .n }}"`, 1))
	rival.fails("plan", "Application.argoproj.io eu-west is defined twice", "fleet/eu-west of the resource gitops-system/fleet", "clusters/eu-west.yaml", "@NAME@/eu-west")

	w.destroy()
	w.has(north)
	w.on(other).has(east)
}

// Each cluster has an Argo CD. The home cluster's delivers a region's chart to the other, whose own delivers the shop.
func TestArgoCDAppliesWhatTheFleetExamplePlans(t *testing.T) {
	w := withControllers(t, ownSite, ownSite.argoCD)
	far := siteOf(t)
	runAgainst(t, far.argoCD)
	us, err := far.cluster()
	w.must(err)
	config := fmt.Sprintf(`{"bearerToken": %q, "tlsClientConfig": {"caData": %q}}`, us.Token, base64.StdEncoding.EncodeToString([]byte(us.CACertificate)))
	w.kubectlWith(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: us, labels: {argocd.argoproj.io/secret-type: cluster}},
stringData: {name: us, server: %q, config: %q}}`, us.Host, config), "apply", "--namespace=argocd", "--filename=-")
	t.Cleanup(func() { w.delete("secret/us --namespace=argocd") })
	w.must(os.CopyFS(w.repo.Dir(), os.DirFS("../../../examples/fleet/repository")))
	w.useExample("fleet", fmt.Sprintf("engine = \"argocd\"\nrepo_url = \"@REPO@\"\nkubeconfigs = { home = %q, us = %q }\n", w.cluster.Kubeconfig, us.Kubeconfig))

	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.commit(files{"shop/values.yaml": "image: registry.example.com/shop:" + version})
		var plan struct {
			Changes []struct {
				Change struct {
					After struct{ Rendered map[string]string }
				}
			} `json:"resource_changes"`
		}
		w.must(json.Unmarshal([]byte(w.plan().json), &plan))
		w.applyPlan()
		w.planIsEmpty()
		w.equal(w.on(us).get("deployment/web --namespace=shop-us-east", image), "registry.example.com/shop:"+version)

		planned, applied := plan.Changes[0].Change.After.Rendered, map[string]string{}
		delete(planned, "fleet: ApplicationSet.argoproj.io argocd/fleet")
		for _, generated := range w.list("applications --namespace=argocd") {
			if owner := metav1.GetControllerOf(&generated); owner == nil || owner.Name != "fleet" {
				continue
			}
			applied["fleet: "+object.IDOf("", &generated).String()] = asGenerated(generated)
			there, at := w, ""
			if name := object.String(generated.Object, "spec", "destination", "name"); name == "us" {
				there, at = w.on(us), "@"+name
			}
			there.collectApplied(applied, "fleet/"+generated.GetName(), at, generated)
		}
		w.equal(strings.Join(slices.Sorted(maps.Keys(planned)), "; "), strings.Join(slices.Sorted(maps.Keys(applied)), "; "))
		for key, text := range planned {
			if strings.HasPrefix(key, "fleet: ") {
				text = asGenerated(w.parse(text))
			}
			if text != applied[key] {
				t.Errorf("%s: the plan has\n%s\nand Argo CD has applied\n%s", key, text, applied[key])
			}
		}
		w.equal(fmt.Sprint(len(applied)), "9")
	}
}

// collectApplied adds, under the plan's keys, what Argo CD has sent for each resource of an Application, without its tracking mark.
func (w *workspace) collectApplied(applied map[string]string, path, at string, application unstructured.Unstructured) {
	w.t.Helper()
	for _, resource := range object.Maps(object.Map(application.Object, "status")["resources"]) {
		live := w.list(fmt.Sprintf("%s.%s/%s --namespace=%s", resource["kind"], object.String(resource, "group"), resource["name"], resource["namespace"]))[0]
		sent := w.parse(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation])
		annotations := sent.GetAnnotations()
		if delete(annotations, "argocd.argoproj.io/tracking-id"); len(annotations) == 0 {
			annotations = nil
		}
		sent.SetAnnotations(annotations)
		applied[path+at+": "+object.IDOf("", &sent).String()] = object.Printable(sent.Object)
		if live.GetKind() == "Application" {
			w.collectApplied(applied, path+"/"+live.GetName(), at, live)
		}
	}
}

// asGenerated is what a set's controller writes of an Application. Its Go types leave out what is empty.
func asGenerated(application unstructured.Unstructured) string {
	metadata := object.Map(application.Object, "metadata")
	return object.Canonical(object.WithoutZeros([]any{metadata["labels"], metadata["finalizers"], application.Object["spec"]}))
}

func (w *workspace) parse(text string) (obj unstructured.Unstructured) {
	w.t.Helper()
	w.must(obj.UnmarshalJSON([]byte(text)))
	return obj
}
