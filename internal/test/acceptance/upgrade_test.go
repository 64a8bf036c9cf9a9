package acceptance

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/compatibility"
)

var (
	fixtureToWrite  = flag.String("write-fixture", "", "the `name` of a fixture whose state and objects TestUpgrade writes")
	fixtureProvider = flag.String("fixture-provider", "", "the `directory` with the provider that writes it, if not this build")
)

// TestUpgrade restores what each earlier release has stored, and goes on with this one.
//
// To add a fixture, copy the newest in internal/test/compatibility/testdata without its two
// JSON files, put the new name into its main.tf, add what the release has added, and run:
//
//	make test PACKAGES=./internal/test/acceptance TESTARGS='-run TestUpgrade -write-fixture NAME'
//
// A fixture whose Argo CD or Flux reads a chart server also needs HTTP_PROXY=http://127.0.0.1:PORT in the
// environment of that command, with any free port.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	fixtures, err := compatibility.Fixtures()
	if err != nil {
		t.Fatal(err)
	}
	if *fixtureToWrite != "" {
		i := slices.IndexFunc(fixtures, func(fixture compatibility.Fixture) bool { return fixture.Name == *fixtureToWrite })
		if i < 0 {
			t.Fatalf("there is no internal/test/compatibility/testdata/%s/main.tf", *fixtureToWrite)
		}
		stageFixture(t, fixtures[i]).record(t, *fixtureProvider)
		return
	}
	for _, fixture := range fixtures {
		t.Run(fixture.Name, func(t *testing.T) {
			t.Parallel()
			w := stageFixture(t, fixture)
			w.restore()
			testStoredPlans(w)
			switch {
			case fixture.Name == allEngines:
				testUpgradeOfAllEngines(t, w)
			case w.handsOver:
				testUpgradeUnderControllers(w)
			default:
				testUpgrade(w)
			}
		})
	}
}

func testStoredPlans(w stagedFixture) {
	// Only the unfinished apply is taken up again, from the stored pins as from new ones.
	for _, refresh := range []string{"-refresh=false", "-refresh=true"} {
		plan := w.plan("-var=stage=stored", refresh)
		got := plan.changedResources(w.workspace)
		if refresh == "-refresh=false" {
			got = plan.changedValues(w.workspace)
		}
		if got != "update gitops_application.halfway" {
			w.t.Fatalf("the plan with %s has %q:\n%s", refresh, got, plan.output)
		}
		w.says(plan.output, `"incomplete" -> "synced"`)
		w.neverSays(plan.output, "Notes on the refresh")
	}
}

func testUpgrade(w stagedFixture) {
	stable := func() string {
		return w.get("secret/login secret/reused deployment/web configmap/child service/halfway", ".items[*].metadata.uid} {.items[*].data") +
			w.get("deployment/web", checksum)
	}
	before, password := stable(), w.secretValue("login", "password")
	w.kubectl("scale deployment/web --replicas=2")
	output := w.apply("-var=stage=upgraded")
	w.neverSays(output, `~ password = "(generated)`)
	w.neverLeaks(output, password, "fixture-token", "fixture-licence")
	w.equal(stable(), before)
	w.equal(w.ran(), "post-upgrade")
	w.equal(w.get("deployment/web", image+"} {.spec.replicas} {.spec.template.spec.containers[0].env"), "shop:2 2")
	w.equal(w.get("configmap/dev configmap/prod", ".items[*].metadata.annotations.region"), "north north")
	w.lacks("configmap/before")
	w.planIsEmpty("-var=stage=upgraded")

	w.destroy("-var=stage=upgraded", "-refresh=false")
	w.equal(w.ran(), "pre-delete")
	w.equal(w.get(fixtureKinds+" --field-selector=metadata.name!=kube-root-ca.crt", ".items[*].kind} {.items[*].metadata.name"), "ConfigMap kept")
}

// resourceChange is what a plan does to one resource.
type resourceChange struct {
	Address string
	Change  struct {
		Actions       []string
		Before, After json.RawMessage
	}
}

func (c resourceChange) actions() string { return strings.Join(c.Change.Actions, ",") }

// changedResources lists what the plan does, to all resources.
func (p savedPlan) changedResources(w *workspace) string {
	return p.listChanges(w, func(resourceChange) bool { return false })
}

// changedValues is changedResources without the updates that change no value. Terraform plans one, and does not
// involve the provider in it, for a state whose marks lack a new sensitive attribute. A refresh adds the mark.
func (p savedPlan) changedValues(w *workspace) string {
	return p.listChanges(w, func(c resourceChange) bool {
		return c.actions() == "update" && bytes.Equal(c.Change.Before, c.Change.After)
	})
}

func (p savedPlan) listChanges(w *workspace, skips func(resourceChange) bool) string {
	var shown struct {
		Changes []resourceChange `json:"resource_changes"`
	}
	w.must(json.Unmarshal([]byte(p.json), &shown))
	var changes []string
	for _, resource := range shown.Changes {
		if resource.actions() != "no-op" && !skips(resource) {
			changes = append(changes, resource.actions()+" "+resource.Address)
		}
	}
	return strings.Join(changes, "; ")
}

func TestWhatANewerReleaseHasStoredIsLeftAlone(t *testing.T) {
	w := parallel(t)
	w.deploy(service)
	w.commit(files{"app/objects.yaml": configMap("added", "1")})
	const stateFile = "terraform.tfstate"
	state := w.read(stateFile)
	versions := func() string {
		return w.get(theRecord, ".metadata.resourceVersion") + " " + w.get("service/web", ".metadata.resourceVersion")
	}
	refused := func(command string, texts ...string) {
		t.Helper()
		before, instances := versions(), w.storedInstances(stateFile)
		w.fails(command, texts...)
		w.equal(versions(), before)
		if !maps.Equal(w.storedInstances(stateFile), instances) {
			t.Errorf("terraform %s has changed the state", command)
		}
	}

	w.write(stateFile, string(compatibility.Rewrite([]byte(state), strings.NewReplacer(`{"format":`, `{"format":9`).Replace)))
	for _, command := range []string{applyNow, destroyNow + " -refresh=false"} {
		refused(command, "private state", "it has format 9", "upgrade the provider")
	}

	w.write(stateFile, strings.Replace(state, `"schema_version": `, `"schema_version": 9`, 1))
	refused(applyNow, "managed by newer provider version")

	w.write(stateFile, state)
	w.patch(theRecord, `{"stringData":{"format":"99"}}`)
	for _, command := range []string{applyNow, destroyNow + " -refresh=false"} {
		refused(command, "has format 99", "Upgrade the provider")
	}
	w.has("service/web", theRecord)
	w.lacks("configmap/added")
}

func TestSecretIsLeftAloneWhenItsPrivateStateCannotBeRead(t *testing.T) {
	w := parallel(t)
	server := startCharts(t, chartserver.StartRepository, chartserver.Options{})
	const theSecret = "secret/repo-@NAME@ --namespace=gitops-system"
	w.configure(helmSource(server, fmt.Sprintf("password = %q", server.Password)))
	w.apply()
	before := w.get(theSecret, ".metadata.resourceVersion")
	newer := compatibility.Rewrite([]byte(w.read("terraform.tfstate")), strings.NewReplacer(`{"format":`, `{"format":9`).Replace)

	server.SetPassword("another")
	w.configure(helmSource(server, `password = "another"`))
	// A refresh would stop at it first.
	for _, command := range []string{applyNow, destroyNow} {
		w.write("terraform.tfstate", string(newer))
		w.fails(command+" -refresh=false", "private state", "it has format 9")
		w.equal(w.get(theSecret, ".metadata.resourceVersion"), before)
	}
}

// storedInstances returns the schema version and the private state of each resource in a state file.
func (w *workspace) storedInstances(file string) map[string]string {
	var state struct {
		Resources []struct {
			Name      string
			Instances []struct {
				Version int `json:"schema_version"`
				Private string
			}
		}
	}
	w.must(json.Unmarshal([]byte(w.read(file)), &state))
	instances := map[string]string{}
	for _, resource := range state.Resources {
		instances[resource.Name] = fmt.Sprint(resource.Instances)
	}
	return instances
}
