package direct

import (
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// wave is the part of an application that has one sync wave.
type wave struct {
	number int
	tasks  []*write.Task
	// earlyHooks are the Sync hooks that the wave's objects may need, and lateHooks the others.
	earlyHooks, lateHooks []record.Hook
	// children are the paths of the nested applications and sets.
	children []string
}

// wavesOf sorts an application's objects, Sync hooks and children into waves, the lowest first.
func wavesOf(tasks []*write.Task, hooks []record.Hook, children []string, applications record.Applications) []*wave {
	byNumber := map[int]*wave{}
	numbered := func(number int) *wave {
		if byNumber[number] == nil {
			byNumber[number] = &wave{number: number}
		}
		return byNumber[number]
	}
	for _, task := range tasks {
		w := numbered(task.Wave())
		w.tasks = append(w.tasks, task)
	}
	for _, one := range hook.At(hooks, object.Sync) {
		number, _ := object.WaveOf(one.Object())
		w := numbered(number)
		if order.IsNeededByOthers(one.ID) {
			w.earlyHooks = append(w.earlyHooks, one)
		} else {
			w.lateHooks = append(w.lateHooks, one)
		}
	}
	for _, path := range children {
		w := numbered(applications[path].Wave)
		w.children = append(w.children, path)
	}
	var waves []*wave
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		waves = append(waves, byNumber[number])
	}
	return waves
}
