package argocd

import (
	"fmt"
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
