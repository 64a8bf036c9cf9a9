package acceptance

import (
	"reflect"
	"strings"
	"testing"
)

func TestTheObjectsOfOthersNeedAdopt(t *testing.T) {
	w := parallel(t)
	other := w.sibling()
	other.configure(inline("test", "@NAME@-other", configMap("state", "1"), `control_namespace = "@NAME@"`))
	other.apply()
	w.kubectlWith(stream(
		annotated("helm", "meta.helm.sh/release-name: shop"),
		annotated("argo", `argocd.argoproj.io/tracking-id: "retail:/ConfigMap:@NAME@/argo"`),
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: flux, labels: {helm.toolkit.fluxcd.io/name: podinfo}}\n",
		deployment("shop:0", "replicas: 2"),
	), "apply", "--filename=-")
	const all = "configmap/state configmap/helm configmap/argo configmap/flux deployment/web"
	before := w.get(all, ".items[*].metadata.uid")
	w.commit(files{"app/objects.yaml": stream(configMap("state", "2"), configMap("helm", "2"), configMap("argo", "2"), configMap("flux", "2"),
		service, deployment("shop:1"))})
	w.configure(application())
	refusal := w.fails(applyNow, "state exists and belongs to @NAME@/@NAME@-other", "the Helm release shop", "the Argo CD application retail",
		"the Flux HelmRelease podinfo", "Deployment.apps @NAME@/web exists and was made by something else", "adopt = true")
	// It is the plan that refuses.
	w.neverSays(refusal, "Creating...")
	w.lacks("service/web", theRecord)
	w.equal(w.state().ID, "")

	w.configure(application("adopt = true"))
	w.apply()
	w.equal(w.get(all, ".items[*].metadata.uid"), before)
	w.equal(w.get("deployment/web", ".spec.replicas} {"+image), "2 shop:1")
	w.planIsEmpty()

	// Turning adopt on takes an object back. Having it on does not.
	other.configure(inline("test", "@NAME@-other", stream(configMap("state", "1"), service), `control_namespace = "@NAME@"`, "adopt = true"))
	other.apply()
	w.fails(applyNow, "belongs to @NAME@/@NAME@-other", "take turns")

	// The giver lets go of what another resource has adopted.
	w.says(w.destroy(), "Service @NAME@/web now belongs to @NAME@/@NAME@-other")
	w.has("service/web", "configmap/state")
	w.lacks("configmap/helm", "configmap/argo", "configmap/flux")
	// The source has never stated the replicas, so the Deployment was only borrowed.
	w.equal(w.get("deployment/web", ".spec.replicas} {"+image), "2 shop:0")
}

func TestObjectMovesBetweenResourcesInOneApply(t *testing.T) {
	w := parallel(t)
	w.configure(inline("giver", "@NAME@-giver", stream(service, configMap("a", "1"))) + inline("taker", "@NAME@-taker", configMap("b", "1")))
	w.apply()
	before := w.uid("service/web")
	w.configure(inline("giver", "@NAME@-giver", configMap("a", "1"), "depends_on = [gitops_application.taker]") +
		inline("taker", "@NAME@-taker", stream(service, configMap("b", "1")), "adopt = true"))
	w.apply()
	w.equal(w.uid("service/web"), before)
	w.planIsEmpty()
}

func TestDryRunAddsDiagnosticsAndChangesNoValue(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": stream(strings.Replace(service, "80", "123456", 1), withContainer(deployment("shop:1"), "typo: 1"), configMap("fine", "1"))})
	w.configure(application())
	checked := w.plan()
	w.says(checked.output, "The cluster would refuse an object", "Service @NAME@/web", "123456", "typo: field not declared in schema")
	w.lacks("namespace/@NAME@", "configmap/fine --namespace=default")

	w.provider = `dry_run = "error"`
	w.configure(application())
	w.fails("plan", "123456", "typo")

	w.provider = `dry_run = "off"`
	w.configure(application())
	unchecked := w.plan()
	w.neverSays(unchecked.output, "would refuse")
	if !reflect.DeepEqual(checked.after, unchecked.after) {
		t.Errorf("planned %+v with a dry run, and %+v without", checked.after, unchecked.after)
	}
}

func TestSavedPlanPrunesNothingThatItDidNotShow(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("a", "1"))
	other := w.sibling()
	other.write("terraform.tfstate", w.read("terraform.tfstate"))
	w.commit(files{"app/objects.yaml": configMap("a", "2")})
	w.savePlan()
	other.deploy(stream(configMap("a", "3"), configMap("b", "1")))
	w.fails("apply "+planFile, "another run has added ConfigMap @NAME@/b")
	w.has("configmap/b")
}
