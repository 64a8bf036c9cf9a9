package recovery_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhichTakeoverCanBeWithdrawnFromAController(t *testing.T) {
	items := []record.Item{
		sample.Item("Application.argoproj.io argocd/shop", "shop"),
		sample.Item("Application.argoproj.io argocd/child", "shop"),
		sample.Item("Service shop/web", "shop/child"),
	}
	items[0].HandedTo = spec.ArgoCD
	items[1].AppliedBy, items[2].AppliedBy = spec.ArgoCD, spec.ArgoCD
	missing, there := recovery.History{Missing: true}, recovery.History{Live: sample.Object("{}")}
	trackedBy := func(name string) recovery.History {
		return recovery.History{Live: sample.Object(`{metadata: {annotations: {argocd.argoproj.io/tracking-id: "` + name + `:x"}}}`)}
	}
	applications := record.Applications{"shop/child": {}}
	for name, c := range map[string]struct {
		root, child, workload recovery.History
		isSet, want           bool
	}{
		"all is new":                         {root: missing, child: missing, workload: missing},
		"a running workload":                 {root: missing, child: missing, workload: there, want: true},
		"running applications":               {root: there, child: trackedBy("shop"), workload: trackedBy("child"), want: true},
		"one of them would prune another's":  {root: there, child: trackedBy("shop"), workload: there},
		"one of them would prune a child":    {root: there, child: missing, workload: missing},
		"it would prune an adopted child":    {root: there, child: there, workload: trackedBy("child")},
		"a new parent of a running one":      {root: missing, child: there, workload: trackedBy("child"), want: true},
		"whose child would prune another's":  {root: missing, child: there, workload: there},
		"a new set of a running application": {root: missing, child: there, workload: trackedBy("child"), isSet: true},
		"a workload out of sight":            {root: there, child: there, workload: recovery.History{Unseen: true}},
		"an earlier attempt has had it": {
			root: missing, child: missing, workload: recovery.History{Live: there.Live, Entry: &record.Entry{}},
		},
	} {
		items[0].Kind = spec.ApplicationKind.Kind
		if c.isSet {
			items[0].Kind = spec.SetKind.Kind
		}
		histories := map[string]recovery.History{"shop": c.root, "child": c.child, "web": c.workload}
		historyOf := func(id object.ID) recovery.History { return histories[id.Name] }
		if got := recovery.CanWithdraw(items, applications, historyOf); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
