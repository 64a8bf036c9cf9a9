package direct

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestObjectsHooksAndChildrenShareTheirWaves(t *testing.T) {
	annotated := func(id, wave, hook string) *record.Entry {
		entry := sample.Entry(id, "shop")
		annotations := map[string]string{"argocd.argoproj.io/sync-wave": wave}
		if hook != "" {
			annotations["argocd.argoproj.io/hook"] = hook
		}
		entry.Object().SetAnnotations(annotations)
		return entry
	}
	hook := func(id, wave, event string) record.Hook {
		entry := annotated(id, wave, event)
		return record.Hook{Item: entry.Item, Forms: entry.Forms}
	}
	namespace := &write.Task{Item: sample.Item("Namespace implicit", "shop")}
	namespace.Role = record.Implicit
	tasks := []*write.Task{
		write.TaskOf(annotated("Service shop/ten", "10", "")), write.TaskOf(sample.Entry("Service shop/plain", "shop")),
		write.TaskOf(annotated("Service shop/negative", "-1", "")), namespace,
	}
	hooks := []record.Hook{
		hook("Job.batch shop/job", "2", "Sync"), hook("ConfigMap shop/settings", "2", "Sync"), hook("Job.batch shop/before", "5", "PreSync"),
	}
	applications := record.Applications{"shop/a": {Wave: 2}, "shop/b": {}}

	var got []string
	for _, w := range wavesOf(tasks, hooks, []string{"shop/a", "shop/b"}, applications) {
		members := []string{fmt.Sprint(w.number)}
		for _, one := range w.earlyHooks {
			members = append(members, "early:"+one.Name)
		}
		for _, task := range w.tasks {
			members = append(members, task.Name)
		}
		for _, one := range w.lateHooks {
			members = append(members, "late:"+one.Name)
		}
		got = append(got, strings.Join(append(members, w.children...), " "))
	}
	want := []string{fmt.Sprint(order.FirstWave, " implicit"), "-1 negative", "0 plain shop/b", "2 early:settings late:job shop/a", "10 ten"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
