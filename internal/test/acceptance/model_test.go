package acceptance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/seed"
)

var (
	modelSteps     = flag.Int("model.steps", 3, "how many random steps a sequence of TestModel has")
	modelSequences = flag.Int("model.sequences", 1, "how many sequences TestModel runs")
)

// TestModelLosesNothing takes a chart with claims and a generated password through random steps, and checks after
// each command that nothing is lost. For a longer run: -model.steps=30 -model.sequences=4.
func TestModelLosesNothing(t *testing.T) {
	t.Parallel()
	start := seed.Value(t)
	sequences := map[string]func(*testing.T){}
	for i := range *modelSequences {
		sequences[fmt.Sprint(i)] = func(t *testing.T) {
			m := newModel(t, rand.New(rand.NewPCG(start, uint64(i))))
			for range *modelSteps {
				step := m.chooseStep()
				t.Log(step.name)
				step.take(m)
			}
			t.Log("the last apply")
			m.apply()
			m.planIsEmpty()
		}
	}
	sideBySide(t, 2, sequences)
}

// modelStep is something that a user does, or that happens to one.
type modelStep struct {
	name string
	take func(*model)
	// needsState marks a step that makes sense only for a resource whose create has finished.
	needsState bool
}

var allModelSteps = []modelStep{
	{name: "apply", take: (*model).apply},
	{name: "a failed apply", take: (*model).failApply},
	{name: "a killed apply", take: (*model).killApply},
	{name: "adopt", take: (*model).adopt},
	{name: "destroy", take: (*model).destroy, needsState: true},
	{name: "a killed destroy", take: (*model).killDestroy, needsState: true},
	{name: "replace", take: (*model).replace, needsState: true},
	{name: "rename", take: (*model).rename, needsState: true},
	{name: "rotate", take: (*model).rotate, needsState: true},
	{name: "a second state", take: (*model).applySecondState, needsState: true},
	{name: "a lost record", take: (*model).loseRecord, needsState: true},
	{name: "an older record", take: (*model).restoreRecord, needsState: true},
}

// model is a resource, and what the cluster must go on having.
type model struct {
	*sweptApplication
	random *rand.Rand

	// The chart and the configuration.
	looksUp, adopts             bool
	version, renames, rotations int
	// isInstalled reports that state has the resource, and that its create has finished.
	isInstalled bool
	// backup is an earlier record of the resource's present instance and name, or nil.
	backup *unstructured.Unstructured

	// existingBefore are the objects that were there before the resource.
	existingBefore map[string]types.UID
	// password is the one that the claims were first seen with.
	password string
}

func newModel(t *testing.T, random *rand.Rand) *model {
	m := &model{sweptApplication: newSweptApplication(t), random: random, looksUp: random.IntN(2) == 0}
	m.createNamespace("@NAME@")
	m.kubectl("create secret generic theirs --from-literal=token=theirs")
	m.kubectl("create configmap shared --from-literal=theirs=1")
	m.existingBefore = m.inventory()
	return m
}

func (m *model) chooseStep() modelStep {
	steps := slices.DeleteFunc(slices.Clone(allModelSteps), func(step modelStep) bool {
		return step.needsState && !m.isInstalled
	})
	return steps[m.random.IntN(len(steps))]
}

func (m *model) resourceName() string { return fmt.Sprintf("%s-%d", m.name, m.renames) }

func (m *model) record() string {
	return "secret/gitops." + m.resourceName() + " --namespace=@NAME@-control"
}

// release writes the next version of the chart. It prunes one object, and has the password in another file.
func (m *model) release(hookImage string) {
	m.version++
	login := generatedLogin
	if m.looksUp {
		login = reusing("login")["app/templates/login"]
	}
	objects := []string{
		database, claim("uploads"), configMap(fmt.Sprint("version-", m.version), "1"),
		hook("post-install,post-upgrade", "0", "before-hook-creation", job("check", hookImage)),
	}
	if m.adopts {
		objects = append(objects, configMap("shared", "ours"))
	}
	m.write("source/app/Chart.yaml", chartFile)
	m.write("source/app/templates/objects.yaml", stream(objects...))
	m.write("source/app/templates/login-0.yaml", "")
	m.write("source/app/templates/login-1.yaml", "")
	m.write(fmt.Sprintf("source/app/templates/login-%d.yaml", m.random.IntN(2)), login)
	m.configure(m.resource())
}

func (m *model) resource() string {
	return fmt.Sprintf(`resource "gitops_application" "test" {
  name              = %q
  control_namespace = "@NAME@-control"
  destination       = { namespace = "@NAME@" }
  sources           = [{ repo_url = %q, path = "app" }]
  adopt             = %t
  rotate_generated  = "%d"
}`, m.resourceName(), m.expand("@DIR@/source"), m.adopts, m.rotations)
}

func (m *model) apply() { m.converge() }

// converge applies the next version of the chart, which has to succeed.
func (m *model) converge(planArgs ...string) {
	m.release("fine")
	m.mustRun(planArgs...)
	m.isInstalled = true
	m.has("statefulset/db", "secret/login", fmt.Sprint("configmap/version-", m.version))
	if m.backup == nil {
		m.backup = &m.list(m.record())[0]
	}
}

func (m *model) failApply() {
	m.release("failing")
	if output, succeeded := m.run(); succeeded || !strings.Contains(output, "failed") {
		m.test.Fatalf("the hook has not failed the apply:\n%s", output)
	}
}

func (m *model) killApply() {
	m.release("fine")
	m.runAndKill()
	if m.isInstalled {
		return
	}
	// A create that was killed after its last write looks like another state's.
	if output, _ := m.try("plan"); strings.Contains(output, "terraform import") {
		_, _ = m.try("state", "rm", "gitops_application.test")
		m.terraform("import", "gitops_application.test", m.name+"-control/"+m.resourceName())
		m.isInstalled = true
	}
}

func (m *model) adopt() {
	m.adopts = true
	m.converge()
}

func (m *model) destroy() {
	m.mustRun("-destroy")
	m.isInstalled, m.backup = false, nil
	m.lacks("statefulset/db", m.record())
}

// killDestroy ends with a destroy that finishes.
func (m *model) killDestroy() {
	m.runAndKill("-destroy")
	m.destroy()
}

func (m *model) replace() {
	m.backup = nil
	m.converge("-replace=gitops_application.test")
}

func (m *model) rename() {
	m.renames++
	m.backup = nil
	m.converge()
}

// rotate is the one step that changes the password.
func (m *model) rotate() {
	m.rotations++
	former := m.password
	m.password = ""
	m.converge()
	if m.password == former {
		m.test.Fatal("the password has not changed")
	}
}

// applySecondState has another state try the same configuration, and then destroy whatever it has got.
func (m *model) applySecondState() {
	other := m.sibling()
	other.connection = fmt.Sprintf("{ config_path = %q }", home.Kubeconfig)
	// With adopt, it would ask for the objects of a lost record.
	other.configure(strings.Replace(m.resource(), "true", "false", 1))
	before := m.inventory()
	output, code := other.try(strings.Fields(applyNow)...)
	if code == 0 {
		m.test.Fatalf("a second state has taken the application:\n%s", output)
	}
	m.check(before, savedPlan{}, output+other.destroy())
}

func (m *model) loseRecord() {
	if len(m.existing(m.record())) > 0 {
		m.delete(m.record())
	}
}

// restoreRecord goes back to a record from before a rotation.
func (m *model) restoreRecord() {
	if m.backup == nil {
		m.converge()
	}
	m.rotate()
	m.loseRecord()
	restored := m.backup.DeepCopy()
	restored.SetResourceVersion("")
	restored.SetUID("")
	restored.SetManagedFields(nil)
	m.create(restored)
}

// run plans, applies that plan, and checks what is left.
func (m *model) run(planArgs ...string) (output string, succeeded bool) {
	before := m.inventory()
	plan := m.plan(planArgs...)
	output, code := m.try("apply", planFile)
	m.check(before, plan, output)
	return output, code == 0
}

func (m *model) mustRun(planArgs ...string) {
	if output, succeeded := m.run(planArgs...); !succeeded {
		m.test.Fatalf("the apply has failed:\n%s", output)
	}
}

// runAndKill kills the provider at a random write. A command with fewer writes runs to its end.
func (m *model) runAndKill(planArgs ...string) {
	remaining, after := 1+m.random.IntN(12), m.random.IntN(2) == 0
	m.proxy.SetRule(func(r apiproxy.Request) apiproxy.Fault {
		if !r.IsWrite() || isRenewal(r) {
			return apiproxy.Fault{}
		}
		remaining--
		if remaining != 0 {
			return apiproxy.Fault{}
		}
		m.test.Logf("killed at %s; after it: %t", m.describeWrite(r), after)
		return apiproxy.Fault{After: after, Do: m.killProvider, Cut: true}
	})
	defer m.proxy.SetRule(nil)
	_, succeeded := m.run(planArgs...)
	m.isInstalled = m.isInstalled || succeeded
}

// inventory returns the objects in the namespace that are not on their way out, as the plan names them.
func (m *model) inventory() map[string]types.UID {
	uids := map[string]types.UID{}
	for _, obj := range m.existing("configmaps,secrets,statefulsets,persistentvolumeclaims") {
		if obj.GetDeletionTimestamp() == nil {
			uids[object.IDOf("", &obj).String()] = obj.GetUID()
		}
	}
	return uids
}

// check holds the cluster to the invariants, after a command that has found the objects in before.
func (m *model) check(before map[string]types.UID, plan savedPlan, output string) {
	now := m.inventory()
	fail := func(format string, args ...any) {
		m.test.Fatalf("%s\n\nThe plan:\n%s\nThe apply:\n%s", fmt.Sprintf(format, args...), plan.output, output)
	}
	for id, uid := range before {
		switch {
		case now[id] == uid:
		case strings.HasPrefix(id, object.Claim.Kind):
			fail("%s is gone", id)
		case m.existingBefore[id] != "":
			fail("%s was there before the resource, and is gone", id)
		case !plan.showsDeletionOf(id):
			fail("%s is gone, and the plan did not show that", id)
		}
	}
	m.equal(m.get("configmap/shared", ".data.theirs"), "1")

	var password string
	if len(m.existing("secret/login")) > 0 {
		password = m.secretValue("login", "password")
	}
	if m.password != "" && password != m.password {
		fail("the claims have stayed, and their password is %q after %q", password, m.password)
	}
	if len(m.existing("persistentvolumeclaim/data-db-0")) > 0 {
		m.password = password
		if password == "" {
			fail("the database's claim has no password")
		}
	}
}

// showsDeletionOf reports whether an object leaves the rendered map and is not said to stay, or is named in a warning.
func (p savedPlan) showsDeletionOf(id string) bool {
	has := func(of exports) bool { return strings.Contains(of.keys()+";", " "+id+";") }
	_, warnings, _ := strings.Cut(strings.Join(strings.Fields(p.output), " "), "Warning:")
	if strings.Contains(warnings, id+" stays in the cluster") {
		return false
	}
	leaves := has(p.before) && (!has(p.after) || strings.Contains(p.actions, "delete"))
	return leaves || strings.Contains(warnings, id)
}
