package acceptance

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// withLog gives the pods of a Job a log.
func withLog(job, log string) string {
	return strings.Replace(job, "  template:\n", fmt.Sprintf("  template:\n    metadata: {annotations: {%s: %q}}\n", testcluster.LogAnnotation, log), 1)
}

const theLease = "lease/gitops.@NAME@ --namespace=gitops-system"

func TestFailedCreateRemovesAllThatItMade(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": stream(
		service, claim("data"), crd("Cart", "Namespaced", anySpec), custom("Cart", "one", "{}"), secret("login", "stringData: {password: marker-password}"),
		argoHook("PostSync", "", withLog(job("smoke", "failing"), "connecting with marker-password\nno route to the database\n")),
	)})
	w.configure(application())
	output := w.fails(applyNow, "the PostSync hook Job.batch @NAME@/smoke: the Job failed", "no route to the database", "had created was deleted")
	// The plan has shown the annotation that stands in for the log.
	w.neverLeaks(output[strings.Index(output, "\nError: "):], "marker-password")
	w.equal(w.state().ID, "")
	w.lacks("namespace/@NAME@", "crd/carts.@NAME@.example.com", theRecord, theLease)
}

func TestFailedCreateSparesWhatWasThereAndWhatOthersUse(t *testing.T) {
	w := parallel(t)
	w.deploy(claim("data"))
	data := w.uid("pvc/data")
	w.destroy()
	w.commit(files{"app/objects.yaml": stream(claim("data"), service, job("migrate", "failing"))})
	w.fails(applyNow, "has failed")
	w.equal(w.state().ID+w.uid("pvc/data"), data)
	w.lacks("service/web", theRecord)

	w.kubectl("create configmap theirs")
	w.commit(files{"app/objects.yaml": stream(configMap("theirs", "1"), service, job("migrate", "failing"))})
	w.configure(application("adopt = true"))
	w.fails(applyNow, "has failed", "are as they were before")
	w.has("configmap/theirs", "pvc/data")
	w.lacks("service/web", theRecord)
	w.equal(w.state().ID+w.get("configmap/theirs", ".data}{.metadata.labels}{.metadata.annotations"), "")
}

func TestFailedCreateLeavesWhatOthersHaveComeToUse(t *testing.T) {
	w := parallel(t)
	w.configure(inline("test", "@NAME@", stream(
		strings.Replace(namespace, "@NAME@", "@NAME@-person", 1), strings.Replace(namespace, "@NAME@", "@NAME@-bare", 1),
		crd("Cart", "Cluster", anySpec), gated(job("migrate", "failing")),
	)))
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("namespace/@NAME@")
	w.awaitCreated("job/migrate")
	w.kubectl("create configmap theirs --from-literal=value=1 --namespace=@NAME@-person")
	w.kubectl("create serviceaccount theirs --namespace=@NAME@-bare")
	other := w.sibling()
	other.configure(inline("test", "@NAME@-other", stream(configMap("theirs", "1"), custom("Cart", "theirs", "{}"))))
	other.apply()
	w.openGate()
	apply.fails("has failed", "which is another application's", "which someone else has made")
	w.has("configmap/theirs", "configmap/theirs --namespace=@NAME@-person", "serviceaccount/theirs --namespace=@NAME@-bare", "carts.@NAME@.example.com/theirs")
	w.lacks("job/migrate", theRecord)
}

func TestFailedUpdateRestoresTheLastGoodRender(t *testing.T) {
	w := parallel(t)
	good := stream(deployment("shop:1"), workload("StatefulSet", "db", "db:1"), configMap("settings", "1"), configMap("old", "1"))
	w.deploy(good, `timeouts = { update = "8s" }`)
	before, web := w.state(), w.uid("deployment/web")

	w.commit(files{"app/objects.yaml": stream(
		withContainer(deployment("unpullable:2"), "env: [{name: NEW, value: x}]"), workload("StatefulSet", "db", "crashing:2"),
		configMap("settings", "2"), configMap("added", "1"), claim("added"),
	)})
	w.fails(applyNow, "Deployment.apps @NAME@/web", "pod web-", "ImagePullBackOff", "pod db-0", "CrashLoopBackOff", "The last successful apply was restored")
	w.equal(w.get("deployment/web", ".metadata.uid} {"+image+"}{.spec.template.spec.containers[0].env"), web+" shop:1")
	w.equal(w.get("pod/db-0", ".spec.containers[0].image")+" "+w.get("configmap/settings", ".data.value"), "db:1 1")
	w.has("configmap/old", "pvc/added")
	w.lacks("configmap/added")
	if after := w.state(); after.Status != "incomplete" || !maps.Equal(after.Rendered, before.Rendered) || !maps.Equal(after.Revisions, before.Revisions) {
		t.Errorf("state is %+v, want it incomplete and otherwise %+v", after, before)
	}
	w.says(w.savePlan(), `~ "@NAME@: Deployment.apps @NAME@/web" =`)
	w.commit(files{"app/objects.yaml": good})
	w.planIsEmpty()
}

func TestRollbackGoesBackPastAKeptFailure(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "1"), keep)
	w.commit(files{"app/objects.yaml": stream(configMap("settings", "2"), job("second", "failing"))})
	w.fails(applyNow, "What was applied stays")
	w.equal(w.get("configmap/settings", ".data.value"), "2")
	w.commit(files{"app/objects.yaml": stream(configMap("settings", "3"), deployment("invalid"))})
	w.configure(application(`health_checks = [{ group = "", kind = "ConfigMap", ready = "false" }]`, `timeouts = { delete = "3m" }`))
	w.fails(applyNow, "InvalidImageName", "restored")
	w.equal(w.get("configmap/settings", ".data.value"), "1")
	w.lacks("jobs", "deployment/web")
}

func TestInterruptedCreateIsRolledBack(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.commit(files{"app/objects.yaml": stream(service, deployment("unpullable"))})
	w.configure(application())
	command := w.command(strings.Fields(applyNow)...)
	w.must(command.Start())
	w.awaitCreated("deployment/web")
	w.must(command.Process.Signal(os.Interrupt))
	if command.Wait() == nil {
		t.Fatal("the apply succeeded")
	}
	w.lacks("service/web", "deployment/web", theRecord, theLease)
}

func TestFailedRollbackLeavesAllForDestroy(t *testing.T) {
	w := parallel(t)
	held := strings.Replace(configMap("held", "1"), "{name: held}", "{name: held, finalizers: [example.com/hold]}", 1)
	w.commit(files{"app/objects.yaml": stream(held, job("migrate", "failing"))})
	w.configure(application(`timeouts = { delete = "8s" }`))
	w.fails(applyNow, "Job.batch @NAME@/migrate has failed", "the rollback failed too", "finalizer example.com/hold")
	w.equal(w.state().Status, "incomplete")
	w.patch("configmap/held", `{"metadata":{"finalizers":null}}`)
	w.extendDeleteTimeout("8s")
	w.destroy()
	w.lacks("configmap/held", "jobs", theRecord)
}

func TestSetKeepsItsFinishedApplications(t *testing.T) {
	w := parallel(t)
	set := func(value, image string) string {
		return setOf(rows("a", "b", "c"), stream(configMap("'{{ .n }}'", value), job("'{{ .n }}-"+value+"'", image)),
			`rolling_sync = [{ match_expressions = [{ key = "n", operator = "In", values = ["a", "b"] }] }, { match_labels = { n = "c" } }]`)
	}
	values := func() string { return w.get("configmap/a configmap/b configmap/c", ".items[*].data.value") }
	w.configure(set("1", "fine"))
	w.apply()
	w.configure(set("2", "{{ if eq .n `b` }}failing{{ else }}slow{{ end }}"))
	w.fails(applyNow, "Job.batch @NAME@/b-2 has failed", "had finished, and stay: @NAME@/@NAME@-a.")
	w.equal(values(), "2 1 1")
	w.lacks("job/b-2", "job/c-2")

	w.configure(set("3", "failing"))
	w.fails(applyNow, "has failed")
	w.equal(values(), "2 1 1")
	w.has("job/a-2")
}

func TestRetryRepeatsAWholeAttempt(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.commit(files{"app/objects.yaml": stream(argoHook("PreSync", "", job("before", "fine")), service, argoHook("PostSync", "", job("after", "failing")))})
	const retry = `sync_policy = { retry = { limit = 2, backoff = { duration = "10ms" } } }`
	w.configure(application(retry))
	w.fails(applyNow, "the PostSync hook")
	w.equal(w.ran(), "before after before after before after")

	// Here the first attempt meets a refusal that has passed by the second.
	proxy := w.behindProxy(t)
	proxy.SetRule(failingWith(func(r apiproxy.Request) bool { return r.IsWrite() && r.Resource == "services" }, http.StatusUnprocessableEntity))
	w.says(w.deploy(stream(argoHook("PreSync", "", job("before", "fine")), service), retry), "failed, and was repeated")
	w.equal(w.ran(), "before before")
	w.has("service/web")
}

// The run has read the cluster's APIs before the CRD was there, and nothing else makes it read them again.
func TestFailedCreateLeavesACRDThatIsInUse(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.configure(inline("test", "@NAME@", stream(crd("Cart", "Cluster", anySpec), gated(job("migrate", "failing")))))
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("job/migrate")
	w.awaitCondition("crd/carts.@NAME@.example.com", "Established")
	w.kubectlWith(`{"apiVersion": "@NAME@.example.com/v1", "kind": "Cart", "metadata": {"name": "theirs"}, "spec": {"a": 1}}`,
		"create", "--raw=/apis/@NAME@.example.com/v1/carts?fieldManager=kubectl", "--filename=-")
	w.openGate()
	apply.fails("has failed", "which someone else has made")
	w.has("crd/carts.@NAME@.example.com")
}

// The claim cannot shrink, and the webhook that the update has added blocks the ConfigMap until it is removed.
func TestRollbackGoesOnPastWhatItCannotRestore(t *testing.T) {
	w := parallel(t)
	w.kubectlWith(stream(
		"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: '@NAME@'}, provisioner: example.com/disk, allowVolumeExpansion: true}",
		"apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: '@NAME@'}\nspec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], "+
			"storageClassName: '@NAME@', csi: {driver: disk.example.com, volumeHandle: one}}",
	), "create", "--filename=-")
	data := claim("data", "storageClassName: '@NAME@'")
	w.deploy(stream(data, configMap("settings", "1"), deployment("shop:1")),
		`sync_policy = { delete_data = true, sync_options = ["Force=true"] }`, `timeouts = { delete = "30s" }`)
	uid := w.uid("pvc/data")

	var isDown atomic.Bool
	webhook := w.serveWebhook(t, "Validating", "configmaps", func(*admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		if isDown.Load() {
			return nil
		}
		return &admissionv1.AdmissionResponse{Allowed: true}
	})
	w.commit(files{"app/objects.yaml": stream(
		strings.Replace(data, "1Gi", "2Gi", 1), configMap("settings", "2"), deployment("shop:2"), service, webhook, gated(job("migrate", "failing")),
	)})
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("job/migrate")
	w.patch("pvc/data", `{"status":{"capacity":{"storage":"2Gi"}}}`, "status")
	isDown.Store(true)
	w.untilRefused("create configmap probe --dry-run=server")
	w.openGate()
	apply.fails("the rollback failed too", "PersistentVolumeClaim @NAME@/data", "keep it in the source")
	w.neverSays(apply.output.String(), "deleted with its data")
	w.equal(w.get("deployment/web", image)+" "+w.get("configmap/settings", ".data.value")+" "+w.uid("pvc/data"), "shop:1 1 "+uid)
	w.lacks("service/web", "job/migrate")
	w.equal(w.state().Status, "incomplete")
}
