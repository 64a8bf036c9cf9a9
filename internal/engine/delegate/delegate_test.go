package delegate

import (
	"context"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

type detaching struct{ Controller }

func (detaching) Detach(context.Context, *cluster.Client, *unstructured.Unstructured) error {
	return nil
}

func TestBetweenWhichEnginesWorkloadsCanPass(t *testing.T) {
	controllers := Controllers{spec.ArgoCD: detaching{}, spec.Flux: struct{ Controller }{}}
	refused := map[string]bool{"flux to direct": true, "flux to argocd": true, "argocd to flux": true}
	engines := []spec.Engine{spec.Direct, spec.ArgoCD, spec.Flux}
	for _, from := range engines {
		for _, to := range engines {
			name := from.Name() + " to " + to.Name()
			if got := controllers.CanTransfer(from, to); got == refused[name] {
				t.Errorf("%s: got %t", name, got)
			}
		}
	}
}

func workload(id string, paths ...string) *record.Entry {
	return sample.With(sample.Entry(id, paths...), func(entry *record.Entry) { entry.AppliedBy = spec.ArgoCD })
}

func TestWhatAControllerMayPrune(t *testing.T) {
	const id = "ConfigMap shop/settings"
	had := func(change func(*record.Entry)) *record.Entry { return sample.With(workload(id, "shop"), change) }
	for name, c := range map[string]struct {
		had, wanted         *record.Entry
		isLeaving, isPruned bool
	}{
		"what stays":                     {workload(id, "shop"), workload(id, "shop"), false, true},
		"what leaves":                    {workload(id, "shop"), nil, true, true},
		"what moves to a sibling":        {workload(id, "shop"), workload(id, "sibling"), false, false},
		"what has Prune=false":           {had(func(e *record.Entry) { e.Markers.SyncOptions = []string{"Prune=false"} }), nil, false, true},
		"what a hook has left":           {had(func(e *record.Entry) { e.Role = record.Hooked }), nil, false, true},
		"what is on its former cluster":  {had(func(e *record.Entry) { e.Cluster = "former" }), nil, false, false},
		"what the plan has never listed": {workload("ConfigMap shop/other", "shop"), workload("ConfigMap shop/other", "shop"), false, false},
	} {
		var tasks []*write.Task
		if c.wanted != nil {
			tasks = append(tasks, write.TaskOf(c.wanted))
		}
		applications := record.Applications{"shop": {Policy: spec.DefaultPolicy()}}
		// The record and the plan both list it.
		leaving, has := prunable(applications, "shop", []record.Item{c.had.Item, c.had.Item}, write.NewBatch(nil, tasks))
		want := "[]"
		if c.isLeaving {
			want = "[" + id + "]"
		}
		if got := fmt.Sprint(leaving); got != want || has(sample.ID(id)) != c.isPruned {
			t.Errorf("%s: %s leave, and it is known: %t", name, got, has(sample.ID(id)))
		}
	}
}

func TestWhenAControllerIsToldWhatWasLastApplied(t *testing.T) {
	for name, c := range map[string]struct {
		engine    spec.Engine
		option    string
		isChanged bool
		want      string
	}{
		"a change under Argo CD": {spec.ArgoCD, "", true, `{"apiVersion":"v1","kind":"Service","metadata":{"name":"web"}}`},
		"no change":              {spec.ArgoCD, "", false, ""},
		"server-side apply":      {spec.ArgoCD, "ServerSideApply=true", true, ""},
		"a change under Flux":    {spec.Flux, "", true, ""},
	} {
		task := write.TaskOf(sample.Entry("Service web", "shop"))
		task.AppliedBy, task.Markers.SyncOptions = c.engine, []string{c.option}
		if c.isChanged {
			task.Manifest["spec"] = map[string]any{}
		}
		if got := lastApplied(nil, sample.Entry("Service web", "shop"), task); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// The race detector is this test's main judge. The workload is on a cluster that only the controller reaches.
func TestApplicationsRecordASharedWorkloadSideBySide(t *testing.T) {
	task := write.TaskOf(workload("ConfigMap shop/shared", "set/a", "set/b"))
	task.Cluster = "elsewhere"
	reader := live.Reader{Clusters: cluster.NewFleet(cluster.Connection{}, nil).Access().For(spec.ArgoCD)}
	snapshot, err := reader.List(t.Context(), "control/set", []record.Item{task.Item})
	if err != nil {
		t.Fatal(err)
	}
	opening := session.Opening{Record: &record.Record{ID: "control/set"}, Reader: reader, Live: snapshot}
	s, err := new(session.Lock).Open(t.Context(), opening)
	if err != nil {
		t.Fatal(err)
	}
	err = parallel.All(task.Paths, func(path string) error {
		return workloads{session: s, path: path, tasks: []*write.Task{task}}.record(t.Context(), true)
	})
	if entry := s.Inventory.Entry(task.ID); err != nil || !entry.IsRecorded() || entry.Absent {
		t.Errorf("got %v and %+v, want an entry that is not known to be absent", err, entry)
	}
}
