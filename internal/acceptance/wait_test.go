package acceptance

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster"
)

func TestWaitGoesOnWhileOnlyOldPodsAreReady(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1", "replicas: 2"))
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

func TestClaimThatWaitsForItsFirstConsumer(t *testing.T) {
	w := parallel(t)
	const class = "storageClassName: " + testcluster.WaitForConsumerClass
	consumer := strings.Replace(deployment("shop:1"), "      containers:", "      volumes: [{name: data, persistentVolumeClaim: {claimName: used}}]\n      containers:", 1)
	w.deploy(stream(claim("used", class), claim("unused", class), consumer), `timeouts = { create = "2m" }`)
	w.equal(w.get("pvc/used", ".status.phase")+" "+w.get("pvc/unused", ".status.phase"), "Bound Pending")
	w.equal(w.state().Health, "Healthy")
	w.planIsEmpty()
}

func TestJobIsAwaitedToItsEnd(t *testing.T) {
	w := parallel(t)
	w.deploy(job("migrate", "slow"))
	w.equal(w.get("job/migrate", ".status.succeeded"), "1")
}

func TestJobRemovedByItsTTLIsDone(t *testing.T) {
	w := parallel(t)
	once := job("once", "shop:1", "ttlSecondsAfterFinished: 0")
	w.deploy(stream(once, configMap("settings", "1")), `timeouts = { create = "2m" }`)
	w.await("--for=delete job/once")
	w.planIsEmpty()

	// A second run would stay, since nothing may make its pod now.
	w.kubectl("create quota none --hard=pods=0")
	w.deploy(stream(once, configMap("settings", "2")), "wait = false", `ignore_differences = [{ group = "*", kind = "*", json_pointers = ["/any"] }]`)
	w.lacks("job/once")
	w.equal(w.state().Health, "Healthy")
}

func TestFailedJobIsNotDoneForBeingRemoved(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "1"))
	w.commit(files{"app/job.yaml": job("once", "failing", "ttlSecondsAfterFinished: 0")})
	for range 2 {
		w.fails(applyNow, "Job.batch @NAME@/once has failed")
		w.await("--for=delete job/once")
	}
}

func TestWithoutWaitHealthIsReportedAndPlansNothing(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("unpullable:1"), "wait = false")
	w.equal(w.state().Status+" "+w.state().Health, "synced Progressing")
	w.planIsEmpty()
}
