package direct

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
)

// hand writes the objects that the controller is given. held reports that it waits for a delivery to act on them.
func (h *handing) hand(ctx context.Context, controller engine.Controller) (held bool, err error) {
	for _, s := range h.handed {
		if live := h.survey.get(s.ID); live != nil {
			if err := controller.Check(live); err != nil {
				return false, err
			}
		}
	}
	if holder, isHolder := controller.(engine.Holder); isHolder {
		if held, err = h.hold(ctx, holder); err != nil {
			return held, err
		}
	}
	for _, tier := range order.ForApply(h.handed, (*step).id) {
		if err := forAll(tier, func(s *step) error { return h.ensure(ctx, s) }); err != nil {
			return held, err
		}
	}
	return held, nil
}

// hold keeps the controller from acting between the writes, if there will be more than one.
func (h *handing) hold(ctx context.Context, holder engine.Holder) (held bool, err error) {
	var changed []*unstructured.Unstructured
	for _, s := range h.handed {
		if isCurrent, err := h.isCurrent(s); err != nil {
			return false, err
		} else if !isCurrent {
			changed = append(changed, s.Object())
		}
	}
	if len(changed) < 2 {
		return false, nil
	}
	subject, err := h.subject(ctx)
	if err != nil {
		return false, err
	}
	// Only a delivery ends a hold, so a rollback has to make one.
	if held, err = holder.Hold(ctx, subject, changed); held {
		h.started.Store(h.path, true)
	}
	return held, err
}

func (h *handing) subject(ctx context.Context) (engine.Subject, error) {
	return h.subjectOf(ctx, h.path, h.record.Applications[h.path], func(path string) (entries []*record.Entry) {
		for _, s := range h.byPath[path] {
			entries = append(entries, &record.Entry{Item: s.Item, Forms: s.Forms})
		}
		return entries
	})
}
