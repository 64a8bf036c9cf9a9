package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/diagnose"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A controller waits for what cannot recover until its own deadline, and then only names it. The engine looks at the workloads meanwhile.

// unready returns the workloads and hooks of the application that are not ready. With onlyTouched,
// it passes over those that the controller has yet to get to, whose faults are what it is about to mend.
func (h *handing) unready(ctx context.Context, onlyTouched bool) []*awaited {
	var items []record.Item
	for _, s := range h.delegated {
		if s.Group == "apps" || s.Group == "batch" || s.GroupKind() == object.Pod || !onlyTouched && !object.IsBuiltIn(s.Group) {
			items = append(items, s.Item)
		}
	}
	for _, hook := range h.target.Hooks {
		if name := hook.Object().GetName(); hook.Paths[0] == h.path && name != "" {
			items = append(items, hook.RealItem(name))
		}
	}
	// What cannot be read is left to the controller's word.
	now, _ := h.surveyByName(ctx, items)
	var all []*awaited
	for _, item := range items {
		live, before := now.get(item.ID), h.survey.get(item.ID)
		if live == nil || onlyTouched && before != nil && before.GetUID() == live.GetUID() && before.GetGeneration() == live.GetGeneration() {
			continue
		}
		result := health.Of(live, h.facts(item.Cluster))
		if where, _ := now.where(item.ID); !result.Status.IsSettled() && (!onlyTouched || result.Status == health.Progressing) {
			all = append(all, &awaited{name: item.ID.String(), failed: item.ID.String() + " has failed", where: where, live: live, reason: h.redact(result.Reason)})
		}
	}
	return all
}

// watchOver tells the progress of the workloads, and calls fail for one that cannot recover, until stop is called.
func (h *handing) watchOver(ctx context.Context, fail context.CancelCauseFunc) (stop func()) {
	watching, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		var told []*awaited
		untell := func() {
			for _, obj := range told {
				h.progress.Await(obj.name, "")
			}
		}
		defer untell()
		for pause := firstGlance; cluster.Pause(watching, pause) == nil; pause = min(2*pause, rarestGlance) {
			now := h.unready(watching, true)
			untell()
			told = now[:min(len(now), objectsPerGlance)]
			for _, obj := range told {
				cause := diagnose.Glance(watching, obj.where.client, obj.live, h.redact)
				if h.progress.Await(obj.name, cmp.Or(cause.Summary, obj.reason)); cause.Fatal && watching.Err() == nil {
					fail(&workloadError{(&wait{operation: h.operation, failure: obj}).verdict(watching, nil)})
					return
				}
			}
		}
	})
	return func() {
		cancel()
		group.Wait()
	}
}

// workloadError is a failure that the engine has found before the controller.
type workloadError struct{ error }

func (h *handing) isAtWork(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) bool {
	id := object.ID{Cluster: h.record.Applications[h.path].Cluster, Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
	now, err := h.surveyByName(ctx, []record.Item{{ID: id, APIVersion: kind.GroupVersion().String(), Paths: []string{h.path}}})
	if err != nil || now.get(id) == nil {
		return err != nil
	}
	status := health.Of(now.get(id), h.facts(id.Cluster)).Status
	return !health.RunsOnce(now.get(id)) || status == health.Progressing || status == health.Suspended
}

// explain adds to a controller's error the root causes of what is not ready.
func (h *handing) explain(syncing context.Context, err error) error {
	message, next := err.Error(), hint.Of(err)
	if syncing.Err() != nil {
		ended := whyEnded(syncing)
		if found, isFound := errors.AsType[*workloadError](ended); isFound {
			return found.error
		} else if errors.Is(ended, errStopped) || errors.Is(ended, lease.ErrLost) {
			return ended
		}
		var lines []string
		for thing, reason := range h.waits.Range {
			lines = append(lines, fmt.Sprintf("%s: %s", thing, reason))
		}
		slices.Sort(lines)
		message, next = fmt.Sprintf("%v while waiting for:\n%s", ended, strings.Join(lines, "\n")), "Correct it, and apply again. Raise timeouts if it only needs longer."
	}
	if _, hasStarted := h.started.Load(h.path); hasStarted {
		looking, cancel := afterwards(syncing, explainingTime)
		defer cancel()
		for _, obj := range h.unready(looking, false) {
			message += "\n" + obj.name + ": " + (&wait{operation: h.operation}).explain(looking, obj)
		}
	}
	return hint.With(errors.New(h.redact(message)), "%s", cmp.Or(next, "Correct it, and apply again."))
}
