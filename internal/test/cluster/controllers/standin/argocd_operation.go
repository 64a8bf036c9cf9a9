package standin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

const (
	statePath = "status.operationState"
	phasePath = statePath + ".phase"
)

type operation struct {
	Sync struct {
		Revision     string
		Revisions    []string
		Prune        bool
		SyncOptions  []string
		SyncStrategy struct{ Apply *struct{} }
		Resources    []object.ID
	}
	InitiatedBy struct{ Automated bool }
	Retry       spec.Retry
}

// leavesOut reports that a sync of some resources does not name an object, or that the sync runs no hooks.
func (o operation) leavesOut(obj live) bool {
	if object.IsHook(obj) {
		return o.Sync.SyncStrategy.Apply != nil || len(o.Sync.Resources) > 0
	}
	anywhere := idOf(obj)
	anywhere.Namespace = ""
	isNamed := slices.Contains(o.Sync.Resources, idOf(obj)) || slices.Contains(o.Sync.Resources, anywhere)
	return len(o.Sync.Resources) > 0 && !isNamed
}

// syncFailure is an attempt that has ended in a recorded sequence other than "synced".
type syncFailure struct {
	sequence string
	error
}

var errTerminated = syncFailure{"terminated", errors.New("terminated")}

// syncing is one operation under way.
type syncing struct {
	*argo
	*player
	operation
}

// operate runs an Application's operation to its end, or else its deletion.
func (a *argo) operate(ctx context.Context, obj live) (time.Duration, error) {
	p := a.player(applications, obj, recording.Operation, applicationManager)
	if fieldAt(obj, "operation") == nil {
		if obj.GetDeletionTimestamp() != nil {
			return a.finalize(ctx, p)
		}
		return 0, nil
	}
	// An unfinished state is resumed, whatever the operation says.
	if phase := textAt(obj, phasePath); phase != "Running" && phase != "Terminating" {
		p.Echoes[statePath+".operation"] = fieldAt(obj, "operation")
		p.Echoes[statePath+".startedAt"] = metav1.Now()
		if err := p.open(ctx, "synced"); err != nil {
			return 0, err
		}
	}
	s := syncing{a, p, decode[operation](fieldAt(p.obj, statePath+".operation"))}
	if fieldAt(obj, "spec.sources") == nil {
		s.Sync.Revisions = []string{s.Sync.Revision}
	}
	p.Echoes[statePath+".syncResult"] = syncResult(obj, s.Sync.Revisions)
	project, err := a.projectOf(ctx, obj)
	if err != nil {
		return 0, err
	}
	if project.isClosed(obj, !s.InitiatedBy.Automated) {
		if textAt(obj, phasePath) == "Terminating" {
			return time.Second, nil
		}
		return time.Second, p.end(ctx, "window-closed")
	}
	defer func() {
		a.targets.Delete(obj.GetUID())
		a.comparisons.AddAfter(obj.GetName(), comparisonLag)
	}()
	return 0, s.run(ctx)
}

func syncResult(app live, revisions []string) fields {
	result := revisionFields(app, revisions)
	result["source"] = normalised(fieldAt(app, "spec.source"))
	result["sources"] = normalised(fieldAt(app, "spec.sources"))
	if sources, isList := result["sources"].([]any); isList {
		result["source"] = sources[0]
	}
	maps.DeleteFunc(result, func(_ string, value any) bool { return value == nil })
	return result
}

func (s syncing) run(ctx context.Context) error {
	for retries := 0; ; retries++ {
		err := s.attempt(ctx)
		s.Echoes[statePath+".finishedAt"] = metav1.Now()
		if err == nil {
			return s.end(ctx, "synced")
		}
		failure := syncFailure{"refused", err}
		errors.As(err, &failure)
		message, err := s.messageOf(failure)
		if err != nil {
			return err
		}
		pause, goesOn := s.Retry.Pause(retries + 1)
		if !goesOn || failure == errTerminated {
			if retries > 0 {
				s.Facts[statePath+".message"] = fmt.Sprintf("%s (retried %d times).", message, retries)
			}
			return s.fail(ctx, failure.sequence, failure)
		}
		s.Echoes[statePath+".retryCount"] = retries + 1
		s.Variables["attempt"] = strconv.Itoa(retries + 1)
		s.Variables["time"] = time.Now().Add(pause).Format(time.Kitchen)
		if err := s.fail(ctx, "retrying", errors.New(message)); err != nil {
			return err
		}
		due := time.Now().Add(pause)
		err = s.await(ctx, func() (bool, error) { return time.Now().After(due), nil })
		if err != nil && !errors.Is(err, errTerminated) {
			return err
		}
	}
}

func (s syncing) messageOf(failure syncFailure) (string, error) {
	sequence, err := s.track.Load(failure.sequence)
	if err != nil {
		return "", err
	}
	s.Variables["error"] = failure.Error()
	return s.Expand(fmt.Sprint(sequence.Last().Fields[statePath+".message"])), nil
}

// await gives up when the operation is to be terminated.
func (s syncing) await(ctx context.Context, isDone func() (bool, error)) error {
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		current, err := s.objects.Get(ctx, s.obj.GetName(), metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if textAt(current, phasePath) == "Terminating" {
			return false, errTerminated
		}
		return isDone()
	})
}

func (s syncing) attempt(ctx context.Context) error {
	if err := s.await(ctx, func() (bool, error) { return true, nil }); err != nil {
		return err
	}
	for _, condition := range object.Maps(fieldAt(s.obj, "status.conditions")) {
		if condition["type"] == "InvalidSpecError" {
			return syncFailure{"invalid", fmt.Errorf("InvalidSpecError: %s", condition["message"])}
		}
	}
	var t target
	var err error
	if s.argo, err = s.destinationOf(ctx, s.obj); err == nil {
		t, err = s.renderAt(ctx, s.obj, s.Sync.Revisions)
	}
	if err != nil {
		return syncFailure{"invalid", fmt.Errorf("ComparisonError: Failed to load target state: %w", err)}
	}
	s.Echoes[statePath+".syncResult"] = syncResult(s.obj, t.revisions)
	if slices.Contains(s.Sync.SyncOptions, "CreateNamespace=true") {
		if err := s.ensureNamespace(ctx, t.app.Destination.Namespace, argoManager); err != nil {
			return err
		}
	}
	selected := slices.DeleteFunc(slices.Clone(t.objects), s.leavesOut)
	waves := wavesOf(selected)
	for i, wave := range waves {
		if err := s.applyWave(ctx, wave, i == len(waves)-1); err != nil {
			return err
		}
	}
	for _, obj := range slices.Concat(slices.DeleteFunc(s.extraneous(s.obj, t), s.leavesOut), selected) {
		isPruned := !includes(t.objects, obj) && s.Sync.Prune && !hasOption(obj, s.Sync.SyncOptions, "Prune", "false")
		if isPruned || object.IsHook(obj) && object.IsDeleted(obj, object.OnSuccess) {
			if err := s.remove(ctx, obj, metav1.DeletePropagationForeground); err != nil {
				return err
			}
		}
	}
	if len(s.Sync.Resources) > 0 {
		return nil
	}
	history := object.Maps(fieldAt(s.obj, "status.history"))
	entry := syncResult(s.obj, t.revisions)
	entry["id"] = len(history)
	entry["deployedAt"] = metav1.Now()
	entry["deployStartedAt"] = fieldAt(s.obj, statePath+".startedAt")
	s.Echoes["status.history"] = append(history, entry)
	return nil
}
