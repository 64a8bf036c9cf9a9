package acceptance

import (
	"os"
	"strings"
	"testing"
)

const keep = `on_failure = "keep"`

func TestFailedUpdateIsProposedAgain(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1"), `timeouts = { update = "6s" }`, keep)
	w.commit(files{"app/objects.yaml": stream(deployment("unpullable:2"), configMap("added", "1"))})
	w.fails(applyNow, "timed out while waiting for: Deployment.apps @NAME@/web")
	w.equal(w.state().Status, "incomplete")
	for _, refresh := range []string{"-refresh=true", "-refresh=false"} {
		plan := w.plan(refresh)
		w.equal(plan.actions+" "+plan.before.Status+" "+plan.after.Status, "update incomplete synced")
	}

	// Going back shows, and removes, what the failed apply has left.
	w.commit(files{"app/objects.yaml": deployment("shop:1")})
	w.configure(application())
	w.equal(w.plan().changed(), "~@NAME@: Deployment.apps @NAME@/web; -@NAME@: ConfigMap @NAME@/added")
	w.applyPlan()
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

func TestFailedCreateIsResumedInPlace(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": stream(service, job("migrate", "failing"))})
	w.configure(application(keep))
	w.fails(applyNow, "Job.batch @NAME@/migrate has failed")
	w.equal(w.state().Status, "incomplete")
	made := w.uid("service/web")

	w.commit(files{"app/objects.yaml": stream(service, job("migrate-again", "fine"))})
	w.equal(w.plan().actions, "delete,create")
	w.applyPlan()
	w.equal(w.uid("service/web"), made)
	w.lacks("job/migrate")
	w.planIsEmpty()
}

func TestFailedCreateCanBeDestroyed(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": stream(service, job("migrate", "failing"))})
	w.configure(application(keep))
	w.fails(applyNow, "has failed")
	w.destroy()
	w.lacks("service/web", "job/migrate", theRecord)
}

func TestFinalizerThatBlocksDestroyIsNamedAndKept(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("held", "1"), `timeouts = { delete = "5s" }`)
	w.kubectl("patch configmap/held --field-manager=some-controller --patch", `{"metadata":{"finalizers":["example.com/hold"]}}`)
	w.fails(destroyNow, "ConfigMap @NAME@/held", "finalizer example.com/hold")
	w.equal(w.state().Status, "incomplete")
	w.patch("configmap/held", `{"metadata":{"finalizers":null}}`)
	w.destroy()
	w.lacks(theRecord)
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
	w.lacks("service/web", theRecord)
}

func TestRetriedUpdateNamesItsRevision(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1"), `timeouts = { update = "6s" }`, keep)
	second := w.commit(files{"app/objects.yaml": deployment("unpullable:2")})
	w.fails(applyNow, "timed out")
	w.configure(application("wait = false"))
	w.apply()
	w.equal(w.state().Revisions[w.expand("@REPO@@main")], second)
}

func TestRevertAfterAMissedDeadline(t *testing.T) {
	w := parallel(t)
	const deadline = "progressDeadlineSeconds: 8"
	w.deploy(deployment("shop:1", deadline), keep)
	w.commit(files{"app/objects.yaml": deployment("unpullable:2", deadline)})
	w.fails(applyNow, "Progress deadline exceeded")
	w.deploy(deployment("shop:1", deadline))
	w.equal(w.state().Health, "Healthy")
}

func TestInterruptedCreateIsResumed(t *testing.T) {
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
	w.deploy(stream(service, deployment("shop:1")))
	w.planIsEmpty()
}
