package acceptance

import (
	"os"
	"strings"
	"testing"
)

const keep = `on_failure = "keep"`

func TestFailedUpdateIsProposedAgainAndCanBeReverted(t *testing.T) {
	w := parallel(t)
	const deadline = "progressDeadlineSeconds: 8"
	w.deploy(deployment("shop:1", deadline), keep)
	w.commit(files{"app/objects.yaml": stream(deployment("unpullable:2", deadline), configMap("added", "1"))})
	w.fails(applyNow, "Progress deadline exceeded")
	w.equal(w.state().Status, "incomplete")
	for _, refresh := range []string{"-refresh=true", "-refresh=false"} {
		w.says(w.savePlan(refresh), "0 to add, 1 to change, 0 to destroy", `status = "incomplete" -> "synced"`)
	}

	// Going back shows, and removes, what the failed apply has left. The missed deadline does not count against it.
	w.commit(files{"app/objects.yaml": deployment("shop:1", deadline)})
	w.configure(application())
	w.equal(w.plan().changed(), "~@NAME@: Deployment.apps @NAME@/web; -@NAME@: ConfigMap @NAME@/added")
	w.applyPlan()
	w.equal(w.state().Health, "Healthy")
	w.lacks("configmap/added")
	w.planIsEmpty()
}

func TestFailedApplyPrunesNothing(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("old", "1"))
	w.commit(files{"app/objects.yaml": strings.Replace(service, "80", "123456", 1)})
	w.fails(applyNow, `application "@NAME@"`, "app/objects.yaml:1", "Service @NAME@/web", "123456", "Correct the object")
	w.has("configmap/old")
	w.equal(w.state().Status, "incomplete")
	w.destroy()
	w.lacks("configmap/old", theRecord)
}

func TestInterruptedOrFailedCreateIsResumedInPlace(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": stream(service, deployment("unpullable"))})
	w.configure(application(keep))
	command := w.command(strings.Fields(applyNow)...)
	w.must(command.Start())
	w.awaitCreated("deployment/web")
	w.must(command.Process.Signal(os.Interrupt))
	if command.Wait() == nil {
		t.Fatal("the apply succeeded")
	}
	w.equal(w.state().Status, "incomplete")

	running := stream(service, deployment("shop:1"))
	w.commit(files{"app/objects.yaml": stream(running, job("migrate", "failing"))})
	w.fails(applyNow, "Job.batch @NAME@/migrate has failed")
	w.equal(w.state().Status, "incomplete")
	made := w.uid("service/web")

	w.commit(files{"app/objects.yaml": stream(running, job("migrate-again", "fine"))})
	w.says(w.savePlan(), "-/+ destroy and then create replacement", "[resumed]", "the objects stay in place")
	w.applyPlan()
	w.equal(w.uid("service/web"), made)
	w.lacks("job/migrate")
	// A finished application that is tainted is really destroyed.
	w.terraform("taint", "gitops_application.test")
	w.neverSays(w.savePlan(), "[resumed]")
	w.terraform("untaint", "gitops_application.test")
	w.planIsEmpty()
}

func TestFailedRenameCanBeReverted(t *testing.T) {
	w := parallel(t)
	w.configure(inline("test", "@NAME@", service))
	w.apply()
	w.configure(inline("test", "@NAME@-new", stream(service, job("migrate", "failing"))))
	w.fails(applyNow, "has failed")
	w.configure(inline("test", "@NAME@", service))
	w.apply()
	w.lacks("job/migrate", "secret/gitops.@NAME@-new --namespace=gitops-system")
	w.planIsEmpty()
}

func TestResumedCreateThatIsRefusedStaysInState(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": stream(service, job("migrate", "failing"))})
	w.configure(application(keep))
	w.fails(applyNow, "has failed")
	w.commit(files{"app/objects.yaml": stream(service, configMap("theirs", "1"))})
	w.savePlan()
	w.kubectl("create configmap theirs")
	w.fails("apply "+planFile, "adopt")
	w.fails(destroyNow, "adopt", "destroy -refresh=false")
	w.destroy("-refresh=false")
	w.lacks("service/web", "job/migrate", theRecord)
}

func TestUpdateThatIsRetriedWithoutWaitReportsItsRevisionAndHealth(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1"), `timeouts = { update = "6s" }`, keep)
	second := w.commit(files{"app/objects.yaml": deployment("unpullable:2")})
	w.fails(applyNow, "timed out while waiting for: Deployment.apps @NAME@/web")
	w.equal(w.state().Status, "incomplete")
	w.configure(application("wait = false"))
	w.apply()
	w.equal(w.state().Revisions[w.expand("@REPO@@main")], second)
	w.equal(w.state().Status+" "+w.state().Health, "synced Progressing")
	w.planIsEmpty()
}
