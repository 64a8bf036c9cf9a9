package acceptance

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

func TestArgoCDGivesAFailedTakeoverBack(t *testing.T) {
	failsToTakeOver(t, withArgoCD(t), onArgoCD, theApplication)
}

func TestFluxGivesAFailedTakeoverBack(t *testing.T) {
	failsToTakeOver(t, withFlux(t), onFlux, theRelease)
}

func failsToTakeOver(t *testing.T, w *workspace, engine, handed string) {
	helm, err := program.Find(t.Context(), "helm")
	w.must(err)
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/all.yaml": stream(deployment("shop:1"), configMap("old", "1"))})
	w.runIn(w.dir, nil, helm, "install", w.name, filepath.Join(w.repo.Dir(), "app"), "--kubeconfig", w.cluster.Kubeconfig,
		"--namespace", w.name, "--create-namespace")
	w.kubectl("rollout status deployment/web")
	running := func() string {
		return w.get("deployment/web", ".metadata.uid} {.metadata.labels} {.spec") + w.get("configmap/old", ".data") +
			w.get("secrets --selector=owner=helm", ".items[*].metadata.labels")
	}
	before := running()

	w.commit(files{"app/templates/all.yaml": stream(withContainer(deployment("invalid:1"), withDebug), configMap("new", "1"))})
	w.configure(application(engine) + "import {\nto = gitops_application.test\nid = \"helm:@NAME@/@NAME@\"\n}")
	w.fails(applyNow, "InvalidImageName", "are as they were before")
	w.equal(running(), before)
	w.lacks(handed, "configmap/new")

	w.commit(files{"app/templates/all.yaml": deployment("shop:2")})
	w.says(w.apply(), `"shop:1" -> "shop:2"`)
	w.equal(w.get("deployment/web", image), "shop:2")
}

func TestArgoCDKeepsItsApplicationAfterAFailedTakeover(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"old/objects.yaml": deployment("shop:1"), "app/objects.yaml": stream(deployment("invalid:1"), configMap("new", "1"))})
	w.kubectlWith(strings.Replace(child("", "old", "project: default", "syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}"), "@NAME@-", "@NAME@", 1),
		"apply", "--namespace=argocd", "--filename=-")
	w.awaitField(theApplication, ".status.operationState.phase", "Succeeded")
	w.patch(theApplication, `{"spec":{"syncPolicy":null}}`)
	running := func() string {
		return w.get(theApplication, ".metadata.uid} {.metadata.labels} {.spec") + w.get("deployment/web", ".metadata.uid} {.spec")
	}
	before := running()
	w.configure(application(onArgoCD, "adopt = true"))
	w.fails(applyNow, "InvalidImageName", "are as they were before")
	w.equal(running(), before)
	w.lacks("configmap/new")
}

func TestArgoCDKeepsARunningChildOfAFailedNewParent(t *testing.T) {
	w := withArgoCD(t)
	const syncs = "syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}"
	const running = "application/@NAME@-running --namespace=argocd"
	w.commit(files{
		"old/objects.yaml":   deployment("shop:1"),
		"next/objects.yaml":  stream(deployment("invalid:1"), configMap("new", "1")),
		"other/objects.yaml": configMap("other", "1"),
		"app/children.yaml": stream(
			child("other", "other", "project: default"), inWave("1", child("running", "next", "project: default"))),
	})
	w.kubectlWith(child("running", "old", "project: default", syncs), "apply", "--namespace=argocd", "--filename=-")
	w.awaitField(running, ".status.operationState.phase", "Succeeded")
	w.patch(running, `{"spec":{"syncPolicy":null}}`)
	state := func() string {
		return w.get(running, ".metadata.uid} {.metadata.labels} {.metadata.annotations} {.spec") +
			w.get("deployment/web", ".metadata.uid} {.spec")
	}
	before := state()
	w.configure(application(onArgoCD, "adopt = true"))
	w.fails(applyNow, "InvalidImageName", "are as they were before")
	w.equal(state(), before)
	w.lacks(theApplication, "application/@NAME@-other --namespace=argocd", "configmap/new", "configmap/other")
}
