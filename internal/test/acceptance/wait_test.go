package acceptance

import (
	"net/http"
	"strings"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func TestWaitGoesOnWhileAJobRunsOrOnlyOldPodsAreReady(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(deployment("shop:1", "replicas: 2"), job("migrate", "slow")))
	w.equal(w.get("job/migrate", ".status.succeeded"), "1")
	w.deploy(deployment("slow:2", "replicas: 2", "strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}"))
	w.equal(w.get("deployment/web", ".status.replicas} {.status.updatedReplicas} {.status.readyReplicas"), "2 2 2")
}

func TestWaitEndsForWhatWillNotMove(t *testing.T) {
	w := parallel(t)
	const bounded = `timeouts = { create = "2m", update = "2m" }`
	objects := func(image string) string {
		return stream(
			workload("Deployment", "paused", image, "paused: true"),
			workload("Deployment", "zero", image, "replicas: 0"),
			workload("StatefulSet", "manual", image, "updateStrategy: {type: OnDelete}"),
			workload("DaemonSet", "agent", image, "updateStrategy: {type: OnDelete}"),
			job("suspended", "shop:1", "suspend: true"),
		)
	}
	w.deploy(objects("shop:1"), bounded)
	w.deploy(objects("unpullable:2"), bounded)
	w.equal(w.state().Health, "Suspended")
	w.planIsEmpty()
}

func TestUnusedClaimAndJobRemovedByItsTTLAreDone(t *testing.T) {
	w := parallel(t)
	const class = "storageClassName: " + testcluster.WaitForConsumerClass
	consumer := strings.Replace(deployment("shop:1"), "      containers:", "      volumes: [{name: data, persistentVolumeClaim: {claimName: used}}]\n      containers:", 1)
	objects := stream(claim("used", class), claim("unused", class), consumer, job("once", "shop:1", "ttlSecondsAfterFinished: 0"))
	w.deploy(stream(objects, configMap("settings", "1")), `timeouts = { create = "2m" }`)
	w.equal(w.get("pvc/used", ".status.phase")+" "+w.get("pvc/unused", ".status.phase"), "Bound Pending")
	w.equal(w.state().Health, "Healthy")
	w.awaitGone("job/once")
	w.planIsEmpty()

	// A second run of the Job would stay, since nothing may make its pod now.
	w.kubectl("create quota none --hard=pods=0")
	w.deploy(stream(objects, configMap("settings", "2")), "wait = false", `ignore_differences = [{ group = "*", kind = "*", json_pointers = ["/any"] }]`)
	w.lacks("job/once")
	w.equal(w.state().Health, "Healthy")
}

func TestFailedJobIsNotDoneForBeingRemoved(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "1"))
	w.commit(files{"app/job.yaml": job("once", "failing", "ttlSecondsAfterFinished: 0")})
	for range 2 {
		w.fails(applyNow, "Job.batch @NAME@/once has failed")
		w.awaitGone("job/once")
	}
}

func TestJobThatEndsAndGoesWhileItIsNotWatched(t *testing.T) {
	t.Parallel()
	once := func(image string) string { return gated(job("once", image, "ttlSecondsAfterFinished: 0")) }
	// acrossAGap starts an apply whose watch is away from before the Job starts until it has gone.
	acrossAGap := func(t *testing.T, manifest string, isHistoryLost bool) (*workspace, *runningCommand) {
		w := newWorkspace(t, t.TempDir())
		proxy := w.behindProxy(t)
		w.configure(inline("test", "@NAME@", stream(manifest, inWave("1", service)), keep))
		apply := w.inBackground(t, applyNow)
		apply.until("it watches", func() bool {
			return proxy.Count(func(r apiproxy.Request) bool { return r.Watch && r.Status == http.StatusOK }) > 0
		})
		hasGone := make(chan struct{})
		defer close(hasGone)
		proxy.SetRule(func(r apiproxy.Request) (fault apiproxy.Fault) {
			if r.Resource == "jobs" {
				fault.Do = func() { <-hasGone }
			}
			if r.Watch && isHistoryLost {
				fault.Status, isHistoryLost = http.StatusGone, false
			}
			return fault
		})
		proxy.EndWatches()
		w.openGate()
		w.awaitGone("job/once")
		return w, apply
	}
	sideBySide(t, 4, map[string]func(*testing.T){
		"an outcome that is lost is no success": func(t *testing.T) {
			w, apply := acrossAGap(t, once("failing"), true)
			apply.fails("Job.batch @NAME@/once has failed", "before its outcome was seen")
			w.fails(applyNow, "Job.batch @NAME@/once has failed")
			w.equal(w.ran(), "once once")
			w.lacks("service/web")
		},
		"nor is that of a hook": func(t *testing.T) {
			_, apply := acrossAGap(t, argoHook("PreSync", "", once("failing")), true)
			apply.fails("the PreSync hook Job.batch @NAME@/once", "before its outcome was seen")
		},
		"a failure is replayed": func(t *testing.T) {
			w, apply := acrossAGap(t, once("failing"), false)
			apply.fails("Job.batch @NAME@/once has failed: the Job failed")
			w.fails(applyNow, "Job.batch @NAME@/once has failed")
		},
		"a success is replayed": func(t *testing.T) {
			_, apply := acrossAGap(t, argoHook("PreSync", "", once("fine")), false)
			apply.succeeds()
		},
	})
}
