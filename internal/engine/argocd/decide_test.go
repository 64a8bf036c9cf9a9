package argocd

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
)

func stateFrom(t *testing.T, text string) (s state) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// A status that looks good is no proof unless it is about this spec. Being out of sync counts only at the synced revision.
func TestJudge(t *testing.T) {
	const (
		compared = "comparedTo: {source: {path: app}}"
		healthy  = "health: {status: Healthy}"
		unsynced = "resources: [{kind: ConfigMap, name: a, status: OutOfSync}]"
		broken   = "conditions: [{type: ComparisonError, message: broken}]"
	)
	for status, want := range map[string]health.Status{
		healthy + ", sync: {revision: new, " + compared + "}":                                                                                    health.Healthy,
		healthy + ", sync: {revision: new, comparedTo: {source: {path: other}}}":                                                                 health.Degraded,
		healthy + ", sync: {revision: new, " + compared + "}, " + unsynced:                                                                       health.Degraded,
		healthy + ", sync: {revision: newer, " + compared + "}, " + unsynced:                                                                     health.Healthy,
		healthy + ", sync: {revision: new, " + compared + "}, " + broken:                                                                         health.Degraded,
		"health: {status: Progressing}, sync: {revision: new, " + compared + "}":                                                                 health.Progressing,
		"health: {status: Degraded}, sync: {revision: newer, " + compared + "}":                                                                  health.Degraded,
		"health: {status: Missing}, sync: {revision: new, " + compared + "}":                                                                     health.Progressing,
		healthy + ", sync: {revision: main, " + compared + "}, " + broken:                                                                        health.Healthy,
		healthy + ", sync: {revision: new, " + compared + "}, resources: [{kind: ConfigMap, name: a, status: OutOfSync, requiresPruning: true}]": health.Healthy,
	} {
		s := stateFrom(t, "{spec: {source: {path: app, helm: {}}}, status: {"+status+"}}")
		if got := judge(s, delegate.Delivery{Wait: true, Watched: true}, []string{"new"}, true); got.Status != want {
			t.Errorf("%s: got %v, want %s", status, got, want)
		}
	}
}

func TestIsObsolete(t *testing.T) {
	const (
		hook     = "resources: [{kind: Job, name: a, hookType: PreSync, hookPhase: Running}]"
		workload = "resources: [{kind: Deployment, name: a, hookPhase: Running}]"
		ours     = "operation: {info: [{name: terraform-provider-gitops, value: earlier}]}"
	)
	for operation, want := range map[string]bool{
		"syncResult: {revision: new, " + workload + "}":      false,
		"syncResult: {revision: old, " + workload + "}":      true,
		"syncResult: {revision: old, " + hook + "}":          false,
		ours + ", syncResult: {revision: old, " + hook + "}": true,
		ours + ", syncResult: {revision: new, " + hook + "}": false,
		"finishedAt: earlier, syncResult: {revision: new}":   true,
		"message: Sync operation blocked by sync window":     true,
	} {
		if got := isObsolete(stateFrom(t, "{status: {operationState: {phase: Running, "+operation+"}}}"), []string{"new"}); got != want {
			t.Errorf("%s: got %t, want %t", operation, got, want)
		}
	}
}

func TestWhatAnOperationWaitsForOrHasLost(t *testing.T) {
	const (
		namespace = "{kind: Namespace, name: shop, hookPhase: Running}"
		hook      = "{group: batch, kind: Job, name: migrate, hookType: PreSync, "
		missing   = "hookPhase: Error, message: 'Resource batch/Job/migrate is missing, it might have been deleted'}"
	)
	for resources, want := range map[string]string{
		namespace + ", " + hook + "hookPhase: Running}":            "1 false",
		namespace + ", " + hook + missing:                          "0 true",
		"{group: batch, kind: Job, name: migrate, " + missing:      "0 false",
		hook + missing + ", " + hook + "hookPhase: Failed}":        "0 false",
		hook + "hookPhase: Failed, message: BackoffLimitExceeded}": "0 false",
	} {
		last := stateFrom(t, "status: {operationState: {syncResult: {resources: ["+resources+"]}}}").Status.OperationState
		if got := fmt.Sprint(len(last.awaited()), last.hasLostAHook()); got != want {
			t.Errorf("%s: got %s, want %s", resources, got, want)
		}
	}
}

func TestOnlyWhatThePlanRemovesIsPruned(t *testing.T) {
	const (
		shown    = "{kind: ConfigMap, name: shown, status: OutOfSync, requiresPruning: true}"
		stranger = "{kind: ConfigMap, name: stranger, status: OutOfSync, requiresPruning: true}"
	)
	d := delegate.Delivery{Leaving: []object.ID{{Kind: "ConfigMap", Name: "shown"}}, Has: func(id object.ID) bool { return id.Name == "shown" }}
	d.Policy.Prune, d.Revisions = true, []string{"new"}
	for _, c := range []struct {
		work            delegate.Work
		resources, want string
	}{
		{delegate.Change, shown, "true[]"},
		{delegate.Change, stranger, "false[]"},
		{delegate.Restore, shown + ", " + stranger, "false[]true[{ ConfigMap  shown}]"},
		{delegate.Verify, shown + ", " + stranger, "true[{ ConfigMap  shown}]"},
		{delegate.Verify, stranger, ""},
	} {
		s, got := stateFrom(t, "{status: {sync: {revision: new}, resources: ["+c.resources+"]}}"), ""
		d.Work = c.work
		if sync := syncFor(s, d, d.Revisions); sync != nil {
			syncs, _ := sparing(s, d, *sync)
			for _, one := range syncs {
				got += fmt.Sprintf("%t%v", one.Prune, one.Resources)
			}
		}
		if got != c.want {
			t.Errorf("work %d with %s: got %s, want %s", c.work, c.resources, got, c.want)
		}
	}
}

const (
	automated  = "spec: {syncPolicy: {automated: {}}}, "
	lastSynced = "operationState: {phase: Succeeded, syncResult: {revision: %s}}"
)

func TestWhichSyncAnApplicationNeeds(t *testing.T) {
	status := func(head, synced string, more ...string) string {
		fields := append(more, "sync: {revision: "+head+"}", fmt.Sprintf(lastSynced, synced))
		return "status: {" + strings.Join(fields, ", ") + "}"
	}
	const unsynced = "resources: [{kind: Service, name: web, status: OutOfSync}]"
	const shared = "conditions: [{type: SharedResourceWarning, message: Service/web is part of two}]"
	for name, c := range map[string]struct {
		application string
		work        delegate.Work
		drifted     []object.ID
		want        string
	}{
		"a change":                           {status("new", "old"), delegate.Change, nil, "all"},
		"a change of the spec alone":         {status("new", "new"), delegate.Change, nil, "all"},
		"a change that automation has made":  {automated + status("new", "new"), delegate.Change, nil, "none"},
		"a change that automation will make": {automated + status("new", "old"), delegate.Change, nil, "all"},
		"a repeat":                           {automated + status("new", "new"), delegate.Repeat, nil, "all"},
		"a rollback":                         {status("newer", "newer"), delegate.Restore, nil, "all, without hooks"},
		"no change":                          {status("new", "new"), delegate.Verify, nil, "none"},
		"drift that the provider sees":       {status("new", "new"), delegate.Verify, []object.ID{{Kind: "Secret", Name: "login"}}, "login"},
		"drift that Argo CD sees":            {status("new", "new", unsynced), delegate.Verify, nil, "web"},
		"a later commit is no drift":         {status("newer", "new", unsynced), delegate.Verify, nil, "none"},
		"nor is a shared resource":           {status("new", "new", unsynced, shared), delegate.Verify, nil, "none"},
		"a sync that has failed":             {"status: {operationState: {phase: Failed, syncResult: {revision: new}}}", delegate.Verify, nil, "all"},
	} {
		sync := syncFor(stateFrom(t, "{"+c.application+"}"), delegate.Delivery{Work: c.work, Drifted: c.drifted}, []string{"new"})
		var got string
		switch {
		case sync == nil:
			got = "none"
		case sync.Revision != "new":
			got = "at " + sync.Revision
		case len(sync.Resources) == 1:
			got = sync.Resources[0].Name
		case sync.SyncStrategy != nil:
			got = "all, without hooks"
		case sync.Resources == nil:
			got = "all"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHowFarArgoCDIs(t *testing.T) {
	for status, want := range map[string]string{
		"":                             "arrived=false at=[] drifted=[]",
		fmt.Sprintf(lastSynced, "new"): "arrived=true at=[new] drifted=[]",
		fmt.Sprintf(lastSynced, "old"): "arrived=false at=[old] drifted=[]",
		"operationState: {phase: Failed, syncResult: {revision: new}}":                        "arrived=false at=[] drifted=[]",
		"sync: {revision: new, status: Synced}":                                               "arrived=true at=[] drifted=[]",
		"sync: {revision: newer, status: Synced}":                                             "arrived=false at=[] drifted=[]",
		"sync: {revision: new}, resources: [{kind: Service, name: web, status: OutOfSync}]":   "arrived=false at=[] drifted=[Service web]",
		"sync: {revision: newer}, resources: [{kind: Service, name: web, status: OutOfSync}]": "arrived=false at=[] drifted=[]",
	} {
		standing := stateFrom(t, "{status: {"+status+"}}").standing([]string{"new"})
		if got := fmt.Sprintf("arrived=%t at=%v drifted=%v", standing.Arrived, standing.At, standing.Drifted); got != want {
			t.Errorf("%s: got %s, want %s", status, got, want)
		}
	}
}
