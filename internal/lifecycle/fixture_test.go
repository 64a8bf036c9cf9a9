package lifecycle

import (
	"context"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

const shopID = "gitops-system/shop"

var here, elsewhere = record.Home{Identity: "1", Host: "here"}, record.Home{Identity: "2", Host: "elsewhere"}

// remade is the cluster that was at the address of here before.
var remade = record.Home{Identity: "0", Host: "here"}

// scriptedEngine gives the answers that a test has set, and notes what would change a cluster.
type scriptedEngine struct {
	// record is what Observe finds, and what Apply leaves.
	record               *record.Record
	applyErr, destroyErr error
	isUndone             bool

	calls     []string
	applied   engine.Apply
	destroyed engine.Destroy
}

func (e *scriptedEngine) observation() *record.Observation {
	if e.record == nil {
		return nil
	}
	return &record.Observation{Record: e.record}
}

func (e *scriptedEngine) Home(context.Context) (record.Home, error) { return here, nil }

func (e *scriptedEngine) Locate(
	_ context.Context, _ spec.Engine, recorded map[string]record.Cluster,
) (map[string]record.Cluster, error) {
	return recorded, nil
}

func (e *scriptedEngine) Observe(context.Context, string, *record.Record) (*record.Observation, error) {
	return e.observation(), nil
}

func (e *scriptedEngine) Standings(context.Context, *tree.Tree, []string) (map[string]record.Standing, error) {
	return nil, nil
}

func (e *scriptedEngine) ObserveNested(context.Context, *tree.Tree, map[string]record.Nested) map[string]record.NestedStanding {
	return nil
}

func (e *scriptedEngine) Review(context.Context, engine.Review) ([]engine.Finding, error) {
	e.calls = append(e.calls, "review")
	return nil, nil
}

func (e *scriptedEngine) ReviewDestroy(context.Context, *record.Record) []tree.Warning { return nil }

func (e *scriptedEngine) Apply(_ context.Context, request engine.Apply) (engine.Result, error) {
	e.calls = append(e.calls, "apply")
	e.applied = request
	return engine.Result{Observation: e.observation(), Undone: e.isUndone}, e.applyErr
}

func (e *scriptedEngine) Destroy(_ context.Context, request engine.Destroy) ([]string, error) {
	return e.endRecord("destroy", request)
}

func (e *scriptedEngine) EndBootstrap(_ context.Context, request engine.Destroy) ([]string, error) {
	return e.endRecord("end bootstrap", request)
}

func (e *scriptedEngine) endRecord(call string, request engine.Destroy) ([]string, error) {
	e.calls = append(e.calls, call)
	e.destroyed = request
	return nil, e.destroyErr
}

// applicationsOn returns a life cycle whose run has no connection to a cluster.
func applicationsOn(t *testing.T, e Engine, options Options) Applications {
	run := plan.NewRun(cluster.NewFleet(cluster.Connection{}, nil), plan.Options{CacheDir: t.TempDir()})
	return NewApplications(run, e, options)
}

// shopConfig is an application of one ConfigMap, which renders without a cluster.
func shopConfig() Config {
	application := &spec.Application{
		Name: "shop", Policy: spec.DefaultPolicy(),
		Sources: []spec.Source{{Objects: []string{"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}}},
	}
	root := tree.Root{Application: application, ControlNamespace: "gitops-system"}
	return Config{Input: plan.Input{Root: root, Offline: true}}
}

// shopInstance is that application in state, with some private state.
func shopInstance(memory plan.Memory) Instance {
	return Instance{ID: shopID, InstanceID: "mine", State: plan.State{Status: plan.Synced, Memory: memory}}
}

func shopRecord(applies int) *record.Record {
	return &record.Record{ID: shopID, Instance: "mine", Applies: applies, Unfinished: applies == 0}
}

// checkMessage wants no message if want is empty, and else exactly one, whose summary or detail contains it.
func checkMessage(t *testing.T, got Messages, want string) {
	t.Helper()
	if want == "" && len(got) == 0 {
		return
	}
	if want == "" || len(got) != 1 || !strings.Contains(got[0].Summary+"\n"+got[0].Detail, want) {
		t.Errorf("got the messages %+v, want %q", got, want)
	}
}

// checkError wants no error if want is empty, and else one whose explanation contains it.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	var messages Messages
	if err != nil {
		messages.Fail("", err)
	}
	checkMessage(t, messages, want)
}

func checkCalls(t *testing.T, e *scriptedEngine, want string) {
	t.Helper()
	if got := strings.Join(e.calls, ", "); got != want {
		t.Errorf("the engine's calls are %q, want %q", got, want)
	}
}
