package acceptance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func argoHook(phases, more, manifest string) string {
	return withAnnotation(manifest, fmt.Sprintf("argocd.argoproj.io/hook: %q, %s", phases, more))
}

func wave(number int) string { return fmt.Sprintf(`argocd.argoproj.io/sync-wave: "%d"`, number) }

// history returns what has happened to the namespace's ConfigMaps since a version, such as "ADDED a", once it has count of those.
func (w *workspace) history(version string, count int) string {
	w.t.Helper()
	client, err := kubernetes.NewForConfig(w.cluster.Config)
	w.must(err)
	watcher, err := client.CoreV1().ConfigMaps(w.name).Watch(context.Background(), metav1.ListOptions{
		ResourceVersion: version, LabelSelector: "terraform-provider-gitops/owner", TimeoutSeconds: new(int64(60)),
	})
	w.must(err)
	defer watcher.Stop()
	var events []string
	for event := range watcher.ResultChan() {
		if obj, isObject := event.Object.(*corev1.ConfigMap); isObject {
			if events = append(events, string(event.Type)+" "+obj.Name); len(events) == count {
				break
			}
		}
	}
	return strings.Join(events, ", ")
}

// mark makes the namespace, and returns a version to ask for its history from.
func (w *workspace) mark() string {
	w.t.Helper()
	w.createNamespace("@NAME@")
	return w.kubectl("create configmap mark --output=jsonpath={.metadata.resourceVersion}")
}

// setInReverse follows the waves 0 to 9. Its steps are not in the order of its elements.
const setInReverse = `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: "@NAME@-set", annotations: {argocd.argoproj.io/sync-wave: "10"}}
spec:
  generators: [{list: {elements: [{env: dev}, {env: test}, {env: prod}]}}]
  strategy:
    type: RollingSync
    deletionOrder: Reverse
    rollingSync:
      steps:
      - matchExpressions: [{key: env, operator: In, values: [test]}]
      - matchExpressions: [{key: env, operator: In, values: [prod]}]
      - matchExpressions: [{key: env, operator: In, values: [dev]}]
  template:
    metadata: {name: "@NAME@-{{env}}", labels: {env: "{{env}}"}}
    spec:
      source: {repoURL: "@REPO@", targetRevision: main, path: "{{env}}"}
      destination: {namespace: "@NAME@"}
`

func TestTenChildrenAndASetApplyInOrderAndAreDestroyedInReverse(t *testing.T) {
	w := parallel(t)
	version := w.mark()
	repository := files{"app/set.yaml": setInReverse}
	var added, deleted []string
	for number, name := range strings.Fields("h c j a f d i b g e") {
		repository["app/"+name+".yaml"] = withAnnotation(child(name, name), wave(number))
		repository[name+"/objects.yaml"] = stream(withAnnotation(configMap(name+"2", ""), wave(5)), withAnnotation(configMap(name+"1", ""), wave(-5)))
		added, deleted = append(added, "ADDED "+name+"1", "ADDED "+name+"2"), append(deleted, "DELETED "+name+"1", "DELETED "+name+"2")
	}
	for _, name := range []string{"test", "prod", "dev"} {
		repository[name+"/objects.yaml"] = configMap(name, "")
		added = append(added, "ADDED "+name)
		deleted = append(deleted, "DELETED "+name)
	}
	w.commit(repository)
	w.configure(application())
	w.apply()
	w.destroy()
	slices.Reverse(deleted)
	w.equal(w.history(version, len(added)+len(deleted)), strings.Join(slices.Concat(added, deleted), ", "))
}

func TestHooksOfArgo(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	const succeeded, failed = ", argocd.argoproj.io/hook-delete-policy: HookSucceeded", ", argocd.argoproj.io/hook-delete-policy: HookFailed"
	hooks := stream(
		argoHook("PreSync", wave(2)+failed, job("a-second", "fine")),
		argoHook("PreSync", wave(1)+succeeded+", helm.sh/hook: post-install", job("z-first", "fine")),
		argoHook("Sync", wave(1), job("between", "fine")),
		argoHook("PostSync", "", job("after", "fine")),
		argoHook("SyncFail", "", job("alarm", "fine")),
		argoHook("PreDelete", "", job("leaving", "fine")),
		argoHook("PostDelete", "", job("left", "fine")),
		job("wave-zero", "fine"),
	)
	w.deploy(stream(hooks, service, withAnnotation(job("wave-two", "fine"), wave(2))), keep)
	w.equal(w.ran(), "z-first a-second wave-zero between wave-two after")
	w.lacks("job/z-first")
	w.has("job/a-second")

	// A heal writes what has drifted, and nothing else.
	w.delete("service/web")
	earlier := len(proxy.Requests())
	w.apply()
	var written []string
	for _, r := range proxy.Requests()[earlier:] {
		if r.IsWrite() && r.Namespace != "gitops-system" {
			written = append(written, r.Resource+"/"+r.Name)
		}
	}
	w.equal(strings.Join(written, " "), "services/web")

	// The delete policies follow the outcome of the whole sync, and not the hook's own.
	w.commit(files{"app/objects.yaml": stream(hooks, deployment("invalid"))})
	w.fails(applyNow, "InvalidImageName")
	w.equal(w.ran(), "z-first a-second alarm")
	w.has("job/z-first")
	w.lacks("job/a-second")

	w.destroy()
	w.equal(w.ran(), "leaving left")
	w.lacks("jobs")
}

func TestSyncOptions(t *testing.T) {
	w := parallel(t)
	const late = "argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true, " + `argocd.argoproj.io/sync-wave: "1"`
	w.commit(files{"app/objects.yaml": stream(withContainer(deployment("shop:1"), "typo: 1"), withAnnotation(custom("Cart", "one", "{}"), late))})
	w.configure(application(`sync_policy = { sync_options = ["Validate=false", "PrunePropagationPolicy=orphan"] }`))
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("namespace/@NAME@")
	w.kubectlWith(crd("Cart", "Cluster", anySpec), "apply", "--filename=-")
	apply.succeeds()
	w.says(apply.output.String(), "no field .spec.template.spec.containers.typo")
	cart := w.uid("carts.@NAME@.example.com/one")
	w.planIsEmpty()

	w.commit(files{"app/objects.yaml": withAnnotation(custom("Cart", "one", "{}"), late)})
	w.apply()
	w.equal(w.uid("carts.@NAME@.example.com/one"), cart)
	w.lacks("deployment/web")
	w.says(w.names("replicasets"), "web-")
	w.planIsEmpty()
}

func TestNewDestinationIsReadyBeforeTheOldOneIsPruned(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1"), "wait = false")
	w.commit(files{"app/objects.yaml": deployment("invalid")})
	w.configure(strings.Replace(application("wait = false"), `namespace = "@NAME@"`, `namespace = "@NAME@-new"`, 1))
	w.fails(applyNow, "Deployment.apps @NAME@-new/web has failed")
	w.equal(w.get("deployment/web", image), "shop:1")
	w.lacks("namespace/@NAME@-new")
}
