package lifecycle

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

func TestRefresh(t *testing.T) {
	const unchanged, gone, refreshed = "unchanged", "gone", "refreshed"
	another, renamed := shopRecord(1), shopRecord(1)
	another.Instance = "another"
	renamed.ID = "gitops-system/store"
	failedBootstrap := shopInstance(plan.Memory{})
	failedBootstrap.BootstrapOnly = true
	for _, test := range []struct {
		name          string
		prior         Instance
		record        *record.Record
		want, message string
	}{
		{"its own record", shopInstance(plan.Memory{Home: here}), shopRecord(1), refreshed, ""},
		{"a record that a killed run has renamed", shopInstance(plan.Memory{}), renamed, refreshed, ""},
		{"an import", Instance{ID: shopID}, another, refreshed, ""},
		{"no record", shopInstance(plan.Memory{}), nil, gone, "The application is gone"},
		{"the record of another", shopInstance(plan.Memory{}), another, gone, "Another resource has the application"},
		{"another cluster", shopInstance(plan.Memory{Home: elsewhere}), shopRecord(1), unchanged, "allow_cluster_change"},
		{"a cluster made anew", shopInstance(plan.Memory{Home: remade}), shopRecord(1), gone, "[other-cluster]"},
		{"moved in", Instance{}, shopRecord(1), unchanged, ""},
		{"bootstrapped", shopInstance(plan.Memory{Bootstrapped: true, Home: here}), nil, unchanged, ""},
		{"bootstrapped elsewhere", shopInstance(plan.Memory{Bootstrapped: true, Home: elsewhere}), nil, unchanged, "allow_cluster_change"},
		{"bootstrapped and made anew", shopInstance(plan.Memory{Bootstrapped: true, Home: remade}), nil, gone, "[other-cluster]"},
		{"a failed bootstrap", failedBootstrap, shopRecord(0), refreshed, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			var messages Messages
			applications := applicationsOn(t, &scriptedEngine{record: test.record}, Options{})
			got := applications.Refresh(t.Context(), RefreshRequest{Prior: test.prior}, &messages)
			checkMessage(t, messages, test.message)
			if got.Gone != (test.want == gone) || (got.Instance != nil) != (test.want == refreshed) {
				t.Fatalf("got %+v, want %s", got, test.want)
			}
			if next := got.Instance; next != nil {
				if next.ID != test.record.ID || next.InstanceID != test.record.Instance || next.State.Memory.Home != here {
					t.Errorf("got %+v, want the names of the record and this cluster", next)
				}
			}
		})
	}
}

func TestARefreshWithoutAConnectionDropsItsPins(t *testing.T) {
	applications := applicationsOn(t, &scriptedEngine{}, Options{Unknown: []string{"kubernetes"}})
	prior := shopInstance(plan.Memory{ID: shopID, Home: here, Pins: pin.Pins{Commits: map[string]string{"a": "b"}}})
	got := applications.Refresh(t.Context(), RefreshRequest{Prior: prior}, new(Messages))
	if want := (Refreshed{Memory: &plan.Memory{ID: shopID}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want only the memory, without pins and cluster", got)
	}
}

func TestOnlyAnUnknownConnectionExcusesAnotherCluster(t *testing.T) {
	for unknown, want := range map[string]string{"kubernetes": "", "repositories": "allow_cluster_change"} {
		var messages Messages
		applications := applicationsOn(t, &scriptedEngine{}, Options{Unknown: []string{unknown}})
		applications.Refresh(t.Context(), RefreshRequest{Prior: shopInstance(plan.Memory{Home: elsewhere})}, &messages)
		checkMessage(t, messages, want)
	}
}

func TestPlan(t *testing.T) {
	const none, known, unknown, kept = "none", "known", "unknown", "kept"
	bootstrapped := shopInstance(plan.Memory{Bootstrapped: true})
	bootstrapped.State.Rendered = map[string]string{"shop: ConfigMap default/installed": "{}"}
	bootstrapOnly, broken := shopConfig(), shopConfig()
	bootstrapOnly.BootstrapOnly = true
	broken.Input.Root.Application.Sources[0].Objects = []string{"{"}
	// Claims that a resource has already are not looked for in the cluster.
	owning := shopInstance(plan.Memory{
		Items: []record.Item{{ID: object.ID{Kind: "ConfigMap", Namespace: "default", Name: "a"}, Paths: []string{"shop"}}},
		Applications: record.Applications{"shop": {
			Identity: object.ID{Group: spec.ApplicationKind.Group, Kind: spec.ApplicationKind.Kind, Name: "shop"},
		}},
	})
	for _, test := range []struct {
		name                 string
		request              PlanRequest
		before               func(*shared)
		want, calls, message string
	}{
		{name: "an update", request: PlanRequest{Config: shopConfig(), Prior: owning}, want: known, calls: "review"},
		{
			name: "an unknown argument", request: PlanRequest{Config: shopConfig(), Creating: true, Unknown: []string{"sources"}, Gap: LacksSources},
			want: unknown, message: "The value of sources is not known yet",
		},
		{
			name: "a broken source of an existing resource", request: PlanRequest{Config: broken, Prior: owning},
			want: none, message: "Cannot render application",
		},
		{
			name: "a create of what the run destroys", request: PlanRequest{Config: shopConfig(), Creating: true},
			before: func(s *shared) { _ = s.roster.noteFate(shopID, toBeDestroyed) },
			want:   none, message: changesAddress,
		},
		{
			name:    "the first plan of a replacement is reviewed",
			request: PlanRequest{Config: shopConfig(), Creating: true, Replaced: owning.State.Memory},
			want:    known, calls: "review",
		},
		{
			name:    "the plan after a replacement's destroy is not",
			request: PlanRequest{Config: shopConfig(), Creating: true, Replaced: owning.State.Memory},
			before:  func(s *shared) { s.replacements.legacies.Store(shopID, legacy{}) },
			want:    known,
		},
		{name: "a bootstrap claims nothing", request: PlanRequest{Config: bootstrapOnly, Creating: true}, want: known, calls: "review"},
		{name: "bootstrapped", request: PlanRequest{Config: bootstrapOnly, Prior: bootstrapped, Reconfigured: true}, want: kept},
		{
			name: "bootstrap_only is turned off", request: PlanRequest{Config: shopConfig(), Prior: bootstrapped, Reconfigured: true},
			want: kept, message: "Cannot turn bootstrap_only off",
		},
		{
			name:    "bootstrap_only is not known yet",
			request: PlanRequest{Config: shopConfig(), Prior: bootstrapped, Reconfigured: true, PolicyIsUnknown: true},
			want:    kept,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := &scriptedEngine{}
			applications := applicationsOn(t, e, Options{})
			if test.before != nil {
				test.before(applications.shared)
			}
			var messages Messages
			planned := applications.Plan(t.Context(), test.request, &messages)
			checkMessage(t, messages, test.message)
			checkCalls(t, e, test.calls)
			got := none
			switch {
			case planned.ObjectsUnknown:
				got = unknown
			case planned.State == nil:
			case planned.State.Rendered["shop: ConfigMap default/a"] != "":
				got = known
			case maps.Equal(planned.State.Rendered, test.request.Prior.State.Rendered):
				got = kept
			}
			if got != test.want || planned.ID != shopID {
				t.Errorf("the objects of %q are %s, want %s", planned.ID, got, test.want)
			}
			if tellsDestroy := test.request.Creating && got != none; (planned.Memory != nil) != tellsDestroy {
				t.Errorf("the planned memory is %+v", planned.Memory)
			}
		})
	}
}

func TestApply(t *testing.T) {
	broke := errors.New("it broke")
	config := func(change func(*Config)) Config {
		config := shopConfig()
		change(&config)
		return config
	}
	adopting := config(func(c *Config) { c.Adopt = true })
	bootstrapOnly := config(func(c *Config) { c.BootstrapOnly, c.Adopt = true, true })
	applied, adopted := shopInstance(plan.Memory{}), shopInstance(plan.Memory{})
	adopted.Adopt = true
	for _, test := range []struct {
		name    string
		request ApplyRequest
		engine  scriptedEngine
		// isReplacement has a destroy go before the apply.
		isReplacement  bool
		calls, message string
		adoption       adopt.Mode
		// status is empty if the apply leaves no instance.
		status                       plan.Status
		isRolledBack, isBootstrapped bool
	}{
		{
			name: "a create", request: ApplyRequest{Config: shopConfig(), Creating: true},
			engine: scriptedEngine{record: shopRecord(1)}, calls: "apply", status: plan.Synced,
		},
		{
			name: "adopt is turned on", request: ApplyRequest{Config: adopting, Prior: applied},
			engine: scriptedEngine{record: shopRecord(2)}, calls: "apply", adoption: adopt.All, status: plan.Synced,
		},
		{
			name: "adopt stays on", request: ApplyRequest{Config: adopting, Prior: adopted},
			engine: scriptedEngine{record: shopRecord(2)}, calls: "apply", adoption: adopt.New, status: plan.Synced,
		},
		{
			name: "another cluster than the plan's", message: "the plan was made for elsewhere",
			request: ApplyRequest{Config: shopConfig(), Prior: shopInstance(plan.Memory{Home: elsewhere})},
		},
		{
			name: "other objects than the plan's", message: "the sources no longer render what the plan showed",
			request: ApplyRequest{Config: shopConfig(), Prior: applied, Reviewed: map[string]string{}},
		},
		{
			name: "a rollback", request: ApplyRequest{Config: shopConfig(), Prior: applied},
			engine: scriptedEngine{record: shopRecord(1), applyErr: broke, isUndone: true},
			calls:  "apply", message: "it broke", status: plan.Incomplete, isRolledBack: true,
		},
		{
			name:    "a refused create takes no record",
			request: ApplyRequest{Config: shopConfig(), Creating: true, Reviewed: map[string]string{}},
			engine:  scriptedEngine{record: shopRecord(0)}, message: "Plan again",
		},
		{
			name: "a refused replacement keeps the failed create", isReplacement: true,
			request: ApplyRequest{Config: shopConfig(), Creating: true, Reviewed: map[string]string{}},
			engine:  scriptedEngine{record: shopRecord(0)}, message: "Plan again", status: plan.Incomplete,
		},
		{
			name: "a refused replacement takes no finished record", isReplacement: true,
			request: ApplyRequest{Config: shopConfig(), Creating: true, Reviewed: map[string]string{}},
			engine:  scriptedEngine{record: shopRecord(1)}, message: "Plan again",
		},
		{
			name: "a bootstrap", request: ApplyRequest{Config: bootstrapOnly, Creating: true},
			engine: scriptedEngine{record: shopRecord(1)},
			calls:  "apply, end bootstrap", adoption: adopt.Bootstrap, status: plan.Synced, isBootstrapped: true,
		},
		{
			name: "a failed bootstrap keeps its record", request: ApplyRequest{Config: bootstrapOnly, Creating: true},
			engine: scriptedEngine{record: shopRecord(0), applyErr: broke},
			calls:  "apply", message: "it broke", adoption: adopt.Bootstrap, status: plan.Incomplete,
		},
		{
			name: "bootstrap_only is turned on", request: ApplyRequest{Config: bootstrapOnly, Prior: applied},
			calls: "end bootstrap", status: plan.Synced, isBootstrapped: true,
		},
		{
			name: "a bootstrap cannot end", request: ApplyRequest{Config: bootstrapOnly, Prior: applied},
			engine: scriptedEngine{destroyErr: broke},
			calls:  "end bootstrap", message: "to its next owner", status: plan.Incomplete,
		},
		{
			name:    "an update after a bootstrap",
			request: ApplyRequest{Config: bootstrapOnly, Prior: shopInstance(plan.Memory{Bootstrapped: true})},
			status:  plan.Synced, isBootstrapped: true,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			applications := applicationsOn(t, &test.engine, Options{})
			if test.isReplacement {
				applications.shared.replacements.legacies.Store(shopID, legacy{})
			}
			var messages Messages
			got := applications.Apply(t.Context(), test.request, &messages)
			checkMessage(t, messages, test.message)
			checkCalls(t, &test.engine, test.calls)
			if adoption := test.engine.applied.Adoption; adoption != test.adoption {
				t.Errorf("the adoption is %v, want %v", adoption, test.adoption)
			}
			state := cmp.Or(got.Instance, &Instance{}).State
			if state.Status != test.status || state.Memory.Bootstrapped != test.isBootstrapped {
				t.Errorf("the status is %q, and bootstrapped %t", state.Status, state.Memory.Bootstrapped)
			}
			if got.RolledBack != test.isRolledBack {
				t.Errorf("rolled back: %t", got.RolledBack)
			}
		})
	}
}

func TestACreateResumesWhatItsReplacementHasLeftUnderAnotherID(t *testing.T) {
	e := &scriptedEngine{record: shopRecord(1)}
	applications := applicationsOn(t, e, Options{})
	applications.shared.replacements.legacies.Store(shopID, legacy{resumedID: "gitops-system/old", resumedInstance: "old"})
	applications.Apply(t.Context(), ApplyRequest{Config: shopConfig(), Creating: true}, new(Messages))
	if got := e.applied; got.ID != shopID || got.PriorID != "gitops-system/old" || got.Instance != "old" {
		t.Errorf("applied %s from %q as the instance %q", got.ID, got.PriorID, got.Instance)
	}
}

func TestDestroy(t *testing.T) {
	failedBootstrap := shopInstance(plan.Memory{})
	failedBootstrap.BootstrapOnly = true
	for _, test := range []struct {
		name           string
		prior          Instance
		err            error
		calls, message string
		remains        bool
	}{
		{name: "a destroy", prior: shopInstance(plan.Memory{Home: here}), calls: "destroy"},
		{name: "moved in and never applied", message: "Nothing was deleted"},
		{name: "another cluster", prior: shopInstance(plan.Memory{Home: elsewhere}), message: "allow_cluster_change", remains: true},
		{name: "a cluster made anew", prior: shopInstance(plan.Memory{Home: remade}), message: "[other-cluster]"},
		{name: "bootstrapped", prior: shopInstance(plan.Memory{Bootstrapped: true})},
		{name: "a failed bootstrap", prior: failedBootstrap, calls: "end bootstrap"},
		{
			name: "replaced by a preview", prior: shopInstance(plan.Memory{Replaced: true, Successor: shopID, Preview: true}),
			message: "its replacement is a preview", remains: true,
		},
		{
			name: "a failure", prior: shopInstance(plan.Memory{Replaced: true}), err: errors.New("it broke"),
			calls: "destroy", message: "it broke", remains: true,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := &scriptedEngine{destroyErr: test.err}
			var messages Messages
			remaining := applicationsOn(t, e, Options{}).Destroy(t.Context(), DestroyRequest{Prior: test.prior}, &messages)
			checkMessage(t, messages, test.message)
			checkCalls(t, e, test.calls)
			if test.calls != "" && e.destroyed.Replaced != test.prior.State.Memory.Replaced {
				t.Errorf("the engine was asked for %+v", e.destroyed)
			}
			var want *Instance
			if test.remains {
				want = new(shopInstance(plan.Memory{Home: test.prior.State.Memory.Home}))
				want.State.Status = plan.Incomplete
			}
			if !reflect.DeepEqual(remaining, want) {
				t.Errorf("there remains %+v, want %+v", remaining, want)
			}
		})
	}
}

func TestWhatADryRunDecides(t *testing.T) {
	findings := []engine.Finding{{Refusal: true}, {}}
	for _, test := range []struct {
		dryRun                 DryRun
		atPlan, atApply, fails bool
	}{
		{dryRun: "", atPlan: true},
		{dryRun: DryRunWarn, atPlan: true},
		{dryRun: DryRunError, atPlan: true, atApply: true, fails: true},
		{dryRun: DryRunOff},
	} {
		if test.dryRun.isSent(false) != test.atPlan || test.dryRun.isSent(true) != test.atApply {
			t.Errorf("%q is sent at plan: %t, and at apply: %t", test.dryRun, test.dryRun.isSent(false), test.dryRun.isSent(true))
		}
		warnings, refusals := test.dryRun.judge(findings)
		if (refusals != nil) != test.fails || (len(warnings) == 1) != test.fails {
			t.Errorf("%q gives %d warnings and the error %v", test.dryRun, len(warnings), refusals)
		}
	}
}
