package standin

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
)

// resourceResult is what a sync says of one object.
type resourceResult struct {
	resourceStatus
	HookType  object.Event `json:"hookType,omitempty"`
	HookPhase string       `json:"hookPhase"`
	Message   string       `json:"message,omitempty"`
}

// report adds an object's result to the sync's, in place of an earlier one.
func (s syncing) report(obj live, status, phase, message string) {
	result := resourceResult{resourceStatus: statusOf(obj, ""), HookPhase: phase, Message: message}
	for _, hookType := range []object.Event{object.PreSync, object.Sync, object.PostSync} {
		if object.RunsAt(obj, phases[hookType]...) {
			result.HookType = hookType
		}
	}
	whole := s.Echoes[statePath+".syncResult"].(fields)
	results, _ := whole["resources"].([]resourceResult)
	results = slices.DeleteFunc(results, func(other resourceResult) bool {
		other.Status = ""
		return other.resourceStatus == result.resourceStatus
	})
	result.Status = status
	whole["resources"] = append(results, result)
}

var phases = map[object.Event][]object.Event{
	object.PreSync:  {object.PreSync, object.PreInstall, object.PreUpgrade},
	object.Sync:     {object.Sync},
	object.PostSync: {object.PostSync, object.PostInstall, object.PostUpgrade},
}

// wavesOf groups objects by phase and wave.
func wavesOf(objects []live) (waves [][]live) {
	for _, phase := range []object.Event{object.PreSync, object.Sync, object.PostSync} {
		members := slices.DeleteFunc(slices.Clone(objects), func(obj live) bool {
			return !object.RunsAt(obj, phases[phase]...) && (object.IsHook(obj) || phase != object.Sync)
		})
		waves = append(waves, order.Group(members, func(obj live) int {
			wave, _ := object.WaveOf(obj)
			return wave
		})...)
	}
	return waves
}

func (s syncing) applyWave(ctx context.Context, wave []live, isLast bool) error {
	hooks := slices.DeleteFunc(slices.Clone(wave), func(obj live) bool { return !object.IsHook(obj) })
	if err := s.removeHooks(ctx, hooks); err != nil {
		return err
	}
	for _, obj := range wave {
		if err := s.applyOne(ctx, obj); err != nil {
			s.report(obj, "SyncFailed", "Failed", err.Error())
			return err
		}
		s.report(obj, synced, "Running", "")
	}
	if isLast && len(hooks) == 0 {
		return nil
	}
	err := s.await(ctx, func() (bool, error) {
		for len(wave) > 0 {
			obj := wave[0]
			result, err := s.healthOf(ctx, obj)
			s.Variables["object"] = idOf(obj).Group + "/" + obj.GetKind() + "/" + obj.GetName()
			switch {
			case err != nil:
				return false, err
			case result.Status.IsSettled():
				s.report(obj, synced, "Succeeded", "")
				wave = wave[1:]
			case result.Status == health.Degraded:
				s.report(obj, synced, "Failed", result.Reason)
				return false, syncFailure{"hook-failed", errors.New(result.Reason)}
			case object.IsHook(obj):
				return false, s.end(ctx, "hook-running")
			default:
				return false, s.end(ctx, "wave-running")
			}
		}
		return true, nil
	})
	if errors.Is(err, errTerminated) {
		return cmp.Or(s.removeHooks(ctx, hooks), err)
	}
	return err
}

func (s syncing) applyOne(ctx context.Context, obj live) error {
	how := argoApplying(obj, s.Sync.SyncOptions)
	current, err := s.get(ctx, obj)
	if current != nil && slices.Contains(s.Sync.SyncOptions, "RespectIgnoreDifferences=true") {
		obj = obj.DeepCopy()
		ignored := decode[ignore.Rules](fieldAt(s.obj, "spec.ignoreDifferences")).For(idOf(obj))
		err = ignored.Preserve(obj.Object, current.Object, nil)
	}
	if err == nil && current != nil && !how.clientSide {
		err = s.migrateFields(ctx, current)
	}
	if err != nil {
		return err
	}
	return s.applyAll(ctx, []live{obj}, how)
}

// migrateFields takes over the fields that a client-side kubectl apply has set.
func (s syncing) migrateFields(ctx context.Context, current live) error {
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(current, sets.New("kubectl-client-side-apply"), argoManager)
	if patch == nil {
		return err
	}
	client, err := s.clientFor(ctx, current)
	if err == nil {
		_, err = client.Patch(ctx, current.GetName(), types.JSONPatchType, patch, metav1.PatchOptions{})
	}
	return err
}

func (s syncing) removeHooks(ctx context.Context, hooks []live) error {
	for _, hook := range hooks {
		if err := s.remove(ctx, hook, metav1.DeletePropagationBackground); err != nil {
			return err
		}
	}
	return nil
}
