package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
)

// The test library also requires an empty plan after every step.
func TestLifecycle(t *testing.T) {
	w := parallel(t)
	const address = "gitops_application.test"
	first := w.commit(files{"app/objects.yaml": stream(configMap("settings", "one"), deployment("shop:1"), service)})
	config := w.withProvider(application())
	entry := tfjsonpath.New("rendered").AtMapKey(w.expand("@NAME@: ConfigMap @NAME@/settings"))
	settings := func(value string) knownvalue.Check {
		return knownvalue.StringExact(w.expand(`{"apiVersion":"v1","data":{"value":"` + value + `"},"kind":"ConfigMap","metadata":{"name":"settings","namespace":"@NAME@"}}`))
	}
	before := func(checks ...plancheck.PlanCheck) resource.ConfigPlanChecks {
		return resource.ConfigPlanChecks{PreApply: checks}
	}
	is := func(name string, want knownvalue.Check) statecheck.StateCheck {
		return statecheck.ExpectKnownValue(address, tfjsonpath.New(name), want)
	}
	resource.Test(t, resource.TestCase{
		ExternalProviders: map[string]resource.ExternalProvider{"gitops": {Source: "terraformprovidergitops/gitops"}},
		Steps: []resource.TestStep{
			{
				Config:           config,
				ConfigPlanChecks: before(plancheck.ExpectKnownValue(address, entry, settings("one"))),
				ConfigStateChecks: []statecheck.StateCheck{
					is("id", knownvalue.StringExact("gitops-system/"+w.name)),
					is("rendered", knownvalue.MapSizeExact(3)),
					is("revisions", knownvalue.MapExact(map[string]knownvalue.Check{w.expand("@REPO@@main"): knownvalue.StringExact(first)})),
					is("status", knownvalue.StringExact("synced")),
					is("drift", knownvalue.ListSizeExact(0)),
					is("health", knownvalue.StringExact("Healthy")),
				},
			},
			{
				PreConfig: func() {
					w.equal(w.get("deployment/web", ".status.readyReplicas"), "1")
					w.commit(files{"app/objects.yaml": stream(configMap("settings", "two"), deployment("shop:1"))})
				},
				Config: config,
				ConfigPlanChecks: before(
					plancheck.ExpectResourceAction(address, plancheck.ResourceActionUpdate),
					plancheck.ExpectKnownValue(address, entry, settings("two")),
					plancheck.ExpectKnownValue(address, tfjsonpath.New("rendered"), knownvalue.MapSizeExact(2)),
					plancheck.ExpectUnknownValue(address, tfjsonpath.New("health")),
				),
			},
			{
				PreConfig: func() {
					w.lacks("service/web")
					w.equal(w.get("configmap/settings", ".data.value"), "two")
				},
				ResourceName:      address,
				ImportState:       true,
				ImportStateVerify: true,
			},
		},
		CheckDestroy: func(*terraform.State) error {
			w.lacks("configmap/settings", "deployment/web", "pods", theRecord)
			return nil
		},
	})
}

func TestPlanShowsFieldsOnCreateUpdateAndDestroy(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			w := parallel(t)
			w.program = program
			w.commit(files{"app/objects.yaml": stream(deployment("shop:1"), service)})
			w.configure(application())
			w.says(w.apply(), `"@NAME@: Deployment.apps @NAME@/web" = jsonencode(`, `+ image = "shop:1"`)

			w.commit(files{"app/objects.yaml": stream(deployment("shop:2"), service)})
			output := w.savePlan()
			w.says(output, `~ image = "shop:1" -> "shop:2"`)
			w.neverSays(output, "Service")
			w.commit(files{"app/objects.yaml": stream(deployment("shop:3"), service)})
			w.applyPlan()
			w.equal(w.get("deployment/web", image), "shop:2")

			w.delete("service/web")
			w.apply()
			w.has("service/web")
			w.planIsEmpty()
			w.says(w.destroy(), `- image = "shop:3"`)
			w.lacks("deployment/web", "service/web", theRecord)
		})
	}
}

func TestCommitThatChangesNoObjectPlansNothing(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "one"))
	applied := w.state().Revisions[w.expand("@REPO@@main")]
	w.commit(files{"README.md": "words", "app/objects.yaml": "# a comment\n" + configMap("settings", "one")})
	w.planIsEmpty()

	w.delete("configmap/settings")
	w.apply()
	w.equal(w.state().Revisions[w.expand("@REPO@@main")], applied)
}

func TestApplyFromAnEmptyCacheShipsTheReviewedCommitOrNothing(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "one"))
	reviewed := w.commit(files{"app/objects.yaml": configMap("settings", "reviewed")})
	w.savePlan()
	w.commit(files{"app/objects.yaml": configMap("settings", "later")})
	w.emptyCache()
	w.applyPlan()
	w.equal(w.get("configmap/settings", ".data.value"), "reviewed")
	w.equal(w.state().Revisions[w.expand("@REPO@@main")], reviewed)

	w.planIsEmpty("-refresh=false")
	w.says(w.savePlan(), `"reviewed" -> "later"`)

	// A force push takes away the commit that has just been reviewed.
	w.git("reset", "--hard", "HEAD~")
	w.commit(files{"app/objects.yaml": configMap("settings", "forced")})
	w.git("reflog", "expire", "--expire=now", "--all")
	w.git("gc", "--prune=now", "--quiet")
	w.emptyCache()
	w.fails("apply "+planFile, "force push", "lan again")
	w.equal(w.get("configmap/settings", ".data.value"), "reviewed")
}

func TestFirstApplyNeverShipsWhatWasNotReviewed(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": configMap("settings", "reviewed")})
	w.configure(application())
	w.savePlan()
	w.commit(files{"app/objects.yaml": configMap("settings", "later")})
	w.fails("apply "+planFile, "inconsistent final plan")
	w.lacks("configmap/settings", theRecord)

	w.savePlan()
	w.commit(files{"README.md": "changes no object"})
	w.applyPlan()
	w.equal(w.get("configmap/settings", ".data.value"), "later")
}

func TestRevisionPinsTheFirstApply(t *testing.T) {
	w := parallel(t)
	reviewed := w.commit(files{"app/objects.yaml": configMap("settings", "reviewed")})
	w.configure(`data "gitops_revision" "main" {
		repo_url        = "@REPO@"
		target_revision = "main"
	}
	` + withSources(`[{ repo_url = "@REPO@", path = "app", target_revision = data.gitops_revision.main.revision }]`))
	w.says(w.savePlan(), `"@REPO@@`+reviewed+`" = "`+reviewed+`"`)
	w.commit(files{"app/objects.yaml": configMap("settings", "later")})
	w.applyPlan()
	w.equal(w.get("configmap/settings", ".data.value"), "reviewed")
}

func TestReplacementShipsTheReviewedCommit(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "reviewed"))
	old := w.uid("configmap/settings")
	w.says(w.savePlan("-replace=gitops_application.test"), "-/+ destroy and then create replacement")
	w.commit(files{"app/objects.yaml": configMap("settings", "later")})
	w.applyPlan()
	w.equal(w.get("configmap/settings", ".data.value"), "reviewed")
	w.neverSays(w.uid("configmap/settings"), old)
}

func TestCreateBeforeDestroyDeletesNothingOfItsSuccessor(t *testing.T) {
	w := parallel(t)
	const replace, createFirst = "-replace=gitops_application.test", "lifecycle { create_before_destroy = true }"
	w.deploy(configMap("settings", "one"), createFirst)
	w.deploy(stream(configMap("settings", "two"), service), createFirst)
	old := w.uid("configmap/settings")

	// A plan that is applied without its data directory is refused, and a replacement that fails is taken back.
	w.savePlan(replace)
	w.must(os.RemoveAll(filepath.Join(w.dir, ".terraform", "gitops")))
	w.fails("apply "+planFile, "the same .terraform directory")
	w.commit(files{"app/objects.yaml": stream(configMap("settings", "three"), job("migrate", "failing"))})
	w.fails(applyNow+" "+replace, "The last successful apply was restored")
	w.neverSays(w.read("terraform.tfstate"), "deposed", "tainted")

	w.commit(files{"app/objects.yaml": configMap("settings", "three")})
	w.says(w.apply(replace), "1 added, 0 changed, 1 destroyed")
	w.equal(w.uid("configmap/settings"), old)
	w.lacks("service/web")
	w.planIsEmpty()
}

func TestDestroyWithoutTheSource(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.deploy(stream(deployment("shop:1"), service))
	w.must(w.repo.Remove())
	w.fails(destroyNow, "terraform destroy -refresh=false")
	w.has("deployment/web")
	w.destroy("-refresh=false")
	w.lacks("deployment/web", "service/web", theRecord)
}

func TestRemovingTheBlockNeedsNoSource(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.deploy(service)
	w.must(w.repo.Remove())
	w.configure("")
	w.apply()
	w.lacks("service/web", theRecord)
}

const argoManifest = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "@NAME@", namespace: argocd}
spec:
  project: default
  source: {repoURL: "@REPO@", targetRevision: HEAD, path: app}
  destination: {server: "https://kubernetes.default.svc", namespace: "@NAME@"}
`

func fromManifest(more string) string {
	return "resource \"gitops_application\" \"test\" {\nmanifest = file(\"application.yaml\")\n" + more + "\n}"
}

func TestManifestPrunesOnlyWhenItSaysSo(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/a.yaml": configMap("a", "1"), "app/b.yaml": configMap("b", "1"), "app/c.yaml": configMap("c", "1")})
	w.write("application.yaml", argoManifest)
	w.configure(fromManifest(""))
	w.apply()

	w.commit(nil, "app/b.yaml")
	w.says(w.apply(), "ConfigMap @NAME@/b has left the source and is not pruned")
	w.has("configmap/b")
	w.says(w.planIsEmpty(), "ConfigMap @NAME@/b has left the source")

	w.write("application.yaml", argoManifest+"  syncPolicy: {automated: {prune: true}}\n")
	w.says(w.apply(), "More objects will be deleted", "ConfigMap @NAME@/b")
	w.lacks("configmap/b")

	w.commit(nil, "app/c.yaml")
	w.configure(fromManifest("sync_policy = { prune = false }"))
	w.apply()
	w.has("configmap/c")
	w.destroy()
	w.lacks("configmap/a", "configmap/c")
}

func TestRenameKeepsEveryObject(t *testing.T) {
	w := parallel(t)
	w.configure(inline("test", "@NAME@", service))
	w.apply()
	old := w.uid("service/web")
	w.configure(inline("test", "@NAME@-new", service, `control_namespace = "@NAME@-control"`))
	w.says(w.apply(), "0 added, 1 changed, 0 destroyed")
	w.equal(w.uid("service/web"), old)
	w.equal(w.state().ID, "@NAME@-control/@NAME@-new")
	w.lacks(theRecord)
	w.planIsEmpty()
	w.destroy()
	w.lacks("service/web")
}

func TestLostState(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "one"))
	old := w.uid("configmap/settings")

	// This is a second state too, and the state after a run that was killed before Terraform had saved it.
	w.must(os.Remove(filepath.Join(w.dir, "terraform.tfstate")))
	refusal := w.fails(applyNow, "already has an application gitops-system/@NAME@", "terraform import")
	w.says(refusal, "The apply will refuse the application")
	w.terraform("import", "gitops_application.test", "gitops-system/"+w.name)
	w.equal(w.plan().changed(), "")
	w.applyPlan()
	w.planIsEmpty()
	w.equal(w.uid("configmap/settings"), old)
}

func TestLostRecordIsMadeAgainFromState(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(service, configMap("leaves", "1")))
	old := w.uid("service/web")
	w.delete(theRecord)
	w.says(w.deploy(service), "The record is gone")
	w.equal(w.uid("service/web"), old)
	w.lacks("configmap/leaves")
	w.planIsEmpty()

	w.delete(theRecord)
	second := w.sibling()
	second.configure(application())
	second.fails(applyNow, "Service @NAME@/web belongs to an application gitops-system/@NAME@ of another state")
	w.destroy()
	w.lacks("service/web", theRecord)
}

func TestStateMakesUpForAnOlderRecord(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(service, claim("data")), deleteAll)
	backup := w.get(theRecord, ".data")
	w.deploy(stream(service, claim("data"), configMap("pruned", "1"), configMap("destroyed", "1")))
	restore := func() { w.kubectl("patch "+theRecord+" --patch", `{"data":`+backup+"}") }

	restore()
	w.says(w.deploy(stream(service, claim("data"), configMap("destroyed", "1"))),
		"The record is older than state", `- "@NAME@: ConfigMap @NAME@/pruned"`)
	w.lacks("configmap/pruned")
	w.planIsEmpty()

	restore()
	w.destroy()
	w.lacks("configmap/destroyed", theRecord)
	w.has("pvc/data")
}
