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
	tracked := recovery.History{Live: sample.Object(`{metadata: {annotations: {argocd.argoproj.io/tracking-id: "child:/Service:shop/web"}}}`)}
	for name, c := range map[string]struct {
		root, child, workload recovery.History
		want                  bool
	}{
		"all is new":                        {missing, missing, missing, false},
		"a running workload":                {missing, missing, there, true},
		"running applications":              {there, there, tracked, true},
		"one of them would prune another's": {there, there, there, false},
		"one of them would prune a child":   {there, missing, missing, false},
		"a workload out of sight":           {there, there, recovery.History{Unseen: true}, false},
		"an earlier attempt has had it":     {missing, missing, recovery.History{Live: there.Live, Entry: &record.Entry{}}, false},
	} {
		histories := map[string]recovery.History{"shop": c.root, "child": c.child, "web": c.workload}
		if got := recovery.CanWithdraw(items, func(id object.ID) recovery.History { return histories[id.Name] }); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
