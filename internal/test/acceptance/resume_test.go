package acceptance

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// Terraform replaces a create that has failed, here one that has adopted an object.
func TestReplacingAFailedCreateDeletesNothingThatWasRunning(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectlWith(service, "create", "--filename", "-")
	made := w.uid("service/web")
	failing := stream(service, job("migrate", "failing"))
	w.commit(files{"app/objects.yaml": failing})
	w.configure(application("adopt = true", `on_failure = "keep"`))
	w.fails(applyNow, "has failed", "What was applied stays")

	w.configure(`resource "terraform_data" "late" { input = "gitops-system" }` + "\n" +
		inline("test", "@NAME@", failing, "control_namespace = terraform_data.late.output"))
	w.says(w.fails(applyNow, "has failed"), "has taken over objects that were there before it")

	w.configure(inline("test", "@NAME@-new", service))
	w.apply()
	w.equal(w.uid("service/web"), made)
	w.lacks("job/migrate", theRecord)
}

func TestResumingAKilledCreateDeletesOnlyWhatItHasMadeAndThePlanNames(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectl("create configmap theirs --from-literal=value=1")
	w.configure(inline("test", "@NAME@", service))
	w.savePlan()
	w.configure(inline("test", "@NAME@", stream(configMap("theirs", "1"), job("migrate", "failing")), "adopt = true", `on_failure = "keep"`))
	w.fails(applyNow, "has failed")
	// A run that is killed leaves the same record, and no state.
	w.must(os.Remove(filepath.Join(w.dir, "terraform.tfstate")))

	w.configure(inline("test", "@NAME@", service))
	w.fails("apply "+planFile, "inconsistent final plan", "leftovers")
	w.has("job/migrate")
	w.must(os.RemoveAll(filepath.Join(w.dir, "terraform.tfstate")))
	w.says(w.savePlan(), "ConfigMap @NAME@/theirs stays in the cluster", "Job.batch @NAME@/migrate is deleted")
	w.applyPlan()
	w.has("configmap/theirs")
	w.lacks("job/migrate")
	w.planIsEmpty()
}

func TestKilledRenameIsFoundWithWhatItsHooksHaveLeft(t *testing.T) {
	w := parallel(t)
	objects := stream(service, argoHook("PreSync", "", configMap("hooked", "1")))
	w.configure(inline("test", "@NAME@", objects))
	w.apply()
	state := w.read("terraform.tfstate")
	w.configure(inline("test", "@NAME@-new", objects))
	w.apply()
	// This is the state after a run that is killed before Terraform has stored its result.
	w.write("terraform.tfstate", state)
	w.says(w.apply(), "0 added, 1 changed, 0 destroyed")
	w.equal(w.state().ID, "gitops-system/@NAME@-new")
	w.destroy()
	w.lacks("service/web", "configmap/hooked")
}

func TestRetryDoesNotTakeARemovedJobForASuccess(t *testing.T) {
	w := parallel(t)
	w.configure(inline("test", "@NAME@", stream(job("migrate", "failing", "ttlSecondsAfterFinished: 0"), inWave("1", service)), "wait = false",
		`sync_policy = { retry = { limit = 1, backoff = { duration = "3s" } } }`))
	w.fails(applyNow, "Job.batch @NAME@/migrate has failed")
}

// The first attempt ends at the refusal, before it has looked at the Job.
func TestRetryRunsAJobAgainThatItNeverGotToAwait(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	refusal := apiproxy.Fault{Status: http.StatusUnprocessableEntity, Do: func() {
		w.waitUntil("the Job has run", func() bool {
			return w.names("events --field-selector=reason=SuccessfulCreate") != ""
		})
		w.awaitGone("job/migrate")
	}}
	proxy.SetRule(func(r apiproxy.Request) (fault apiproxy.Fault) {
		if r.IsWrite() && r.Resource == "deployments" {
			fault, refusal = refusal, fault
		}
		return fault
	})
	w.configure(inline("test", "@NAME@", stream(job("migrate", "failing", "ttlSecondsAfterFinished: 0"), deployment("shop:1"), inWave("1", service)), "wait = false",
		`sync_policy = { retry = { limit = 1, backoff = { duration = "10ms" } } }`))
	w.fails(applyNow, "Job.batch @NAME@/migrate has failed")
}

func TestObjectThatAnotherMakesDuringTheWaitIsRefused(t *testing.T) {
	w := parallel(t)
	w.configure(inline("test", "@NAME@", stream(gated(job("first", "fine")), inWave("1", configMap("shared", "1")), inWave("2", job("last", "failing")))))
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("namespace/@NAME@")
	w.awaitCreated("job/first")
	other := w.sibling()
	other.configure(inline("test", "@NAME@-other", configMap("shared", "theirs")))
	other.apply()
	w.openGate()
	apply.fails("it was made while this apply waited, and belongs to gitops-system/@NAME@-other")
	w.equal(w.get("configmap/shared", ".data.value"), "theirs")
}

func TestBootstrapLeavesAHooksObjectThatExists(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectl("create configmap hooked --from-literal=value=theirs")
	w.deploy(stream(service, argoHook("PreSync", "", configMap("hooked", "1"))), "sync_policy = { bootstrap_only = true }")
	w.equal(w.get("configmap/hooked", ".data.value"), "theirs")
}
