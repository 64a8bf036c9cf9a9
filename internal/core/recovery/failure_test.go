package recovery_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatIsDoneAboutAFailure(t *testing.T) {
	create := &record.Record{}
	update := &record.Record{Applies: 1, Good: &record.Record{}}
	const engineChanged = "The engine has changed, so nothing was rolled back. "
	for name, c := range map[string]struct {
		failure recovery.Failure
		want    recovery.Response
		reason  string
	}{
		"a create":                    {recovery.Failure{Record: create}, recovery.UndoCreate, ""},
		"a create under a controller": {recovery.Failure{Record: &record.Record{Engine: spec.Flux}}, recovery.UndoCreate, ""},
		"an update":                   {recovery.Failure{Record: update}, recovery.UndoUpdate, ""},
		"on_failure = keep":           {recovery.Failure{Record: update, AskedToKeep: true}, recovery.Keep, ""},
		"an obstacle":                 {recovery.Failure{Record: create, Obstacle: "It is in the way."}, recovery.Keep, "It is in the way. "},
		"a lost record": {
			recovery.Failure{Record: &record.Record{Applies: 1}}, recovery.Keep, "The record has no successful apply to go back to. ",
		},
		"a change of engine": {
			recovery.Failure{Record: &record.Record{Applies: 1}, FormerEngine: spec.ArgoCD}, recovery.Keep, engineChanged,
		},
		"its second attempt": {
			recovery.Failure{Record: &record.Record{Applies: 1, Good: &record.Record{Engine: spec.ArgoCD}}}, recovery.Keep, engineChanged,
		},
	} {
		var wantAftermath string
		if c.want == recovery.Keep {
			wantAftermath = c.reason + recovery.Kept
		}
		if got, aftermath := recovery.Respond(c.failure); got != c.want || aftermath != wantAftermath {
			t.Errorf("%s: got %d and %q, want %d and %q", name, got, aftermath, c.want, wantAftermath)
		}
	}
}

func always(history recovery.History) recovery.Histories {
	return func(object.ID) recovery.History { return history }
}

func TestWhatKeepsAControllerFromRollingBack(t *testing.T) {
	workload := func(id string, engine spec.Engine, file string) record.Item {
		item := sample.Item(id, "shop")
		item.AppliedBy, item.File = engine, file
		if file != "" {
			item.Release.Object = "shop"
		}
		return item
	}
	const crd = "CustomResourceDefinition.apiextensions.k8s.io widgets"
	service, claim := workload("Service shop/web", spec.ArgoCD, ""), workload("PersistentVolumeClaim shop/data", spec.ArgoCD, "")
	running := func(entries ...*record.Entry) *record.Record {
		return &record.Record{Applications: record.Applications{"shop": {Synced: "1"}}, Entries: entries}
	}
	existed := recovery.History{Live: sample.Object("{}")}
	madeEarlier := recovery.History{Live: existed.Live, Entry: &record.Entry{Added: true}}
	const wasThere, cannotSee = "was there before, and", "cannot see whether"
	for name, c := range map[string]struct {
		good    *record.Record
		item    record.Item
		history recovery.History
		want    string
	}{
		"a new workload":                        {nil, service, recovery.History{Missing: true}, ""},
		"what a create has adopted":             {nil, service, existed, wasThere},
		"what an update has adopted":            {running(), service, existed, wasThere},
		"what the good render has too":          {running(sample.Entry("Service shop/web", "shop")), service, existed, ""},
		"what another application had":          {running(sample.Entry("Service shop/web", "other")), service, existed, wasThere},
		"what an unfinished update has made":    {running(), service, madeEarlier, ""},
		"what an unfinished create has made":    {nil, service, madeEarlier, wasThere},
		"a CRD under Argo CD":                   {nil, workload(crd, spec.ArgoCD, ""), existed, ""},
		"a CRD of a Kustomization":              {nil, workload(crd, spec.Flux, ""), existed, wasThere},
		"a CRD in a chart's crds":               {nil, workload(crd, spec.Flux, "chart/crds/a.yaml"), existed, ""},
		"a CRD in a chart's templates":          {nil, workload(crd, spec.Flux, "chart/templates/a.yaml"), existed, wasThere},
		"a create on an unreachable cluster":    {nil, service, recovery.History{Unseen: true}, cannotSee},
		"an update on an unreachable cluster":   {running(), service, recovery.History{Unseen: true}, ""},
		"a new claim on an unreachable cluster": {running(), claim, recovery.History{Unseen: true}, cannotSee},
	} {
		got := recovery.Obstacle(c.good, []record.Item{c.item}, always(c.history))
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
