package delegate

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// handover is one attempt at an application or a set under a controller.
type handover struct {
	driver  *Driver
	session *session.Session
	unit    walk.Unit
	path    string
	// handed are the objects that the provider writes for the controller.
	handed    []*write.Task
	workloads workloads
	log       *waitLog
}

func newHandover(d *Driver, unit walk.Unit, path string) *handover {
	s := d.config.Session
	h := &handover{
		driver: d, session: s, unit: unit, path: path,
		workloads: workloads{session: s, path: path, hooks: d.config.Hooks},
		log:       &waitLog{next: ReporterOf(s), running: unit.Running},
	}
	for _, task := range d.config.Batch.Of(path) {
		if task.IsDelegated() {
			h.workloads.tasks = append(h.workloads.tasks, task)
		} else {
			h.handed = append(h.handed, task)
		}
	}
	return h
}

// run writes what the controller is handed, has it deliver, and goes on to the children.
func (h *handover) run(ctx context.Context, awaited bool, below *children) error {
	isFrozen, err := h.writeHanded(ctx)
	if err != nil {
		return err
	}
	work, isWanted := h.driver.config.WorkOf(h.path)
	if !isWanted && !isFrozen {
		return below.syncAll()
	}
	subject, err := h.subject(ctx)
	if errors.Is(err, cluster.ErrUnknownCluster) {
		h.log.Warn(h.path + " is an application of an Argo CD that the provider cannot reach. " +
			"It follows its own sync policy, and was not awaited.")
		return nil
	}
	if err != nil {
		return err
	}
	if err := h.deliver(ctx, h.delivery(subject, work, awaited), below); err != nil {
		return err
	}
	for _, task := range h.handed {
		if task.Role == record.Rendered {
			h.session.Progress.Done(task.ID.String())
		}
	}
	return nil
}

// writeHanded writes the controller's objects. isFrozen reports that it acts on them only at a delivery.
func (h *handover) writeHanded(ctx context.Context) (isFrozen bool, err error) {
	config := h.driver.config
	for _, task := range h.handed {
		if obj := h.session.Live.Get(task.ID); obj != nil {
			if err := config.Controller.Check(obj); err != nil {
				return false, err
			}
		}
	}
	if freezer, canFreeze := config.Controller.(Freezer); canFreeze {
		if isFrozen, err = h.freeze(ctx, freezer); err != nil {
			return isFrozen, err
		}
	}
	for _, tier := range write.Tiers(h.handed) {
		if err := config.Batch.Ensure(ctx, tier); err != nil {
			return isFrozen, err
		}
	}
	return isFrozen, nil
}

// freeze keeps the controller from acting between the writes, if there will be more than one.
func (h *handover) freeze(ctx context.Context, freezer Freezer) (isFrozen bool, err error) {
	var changed []*unstructured.Unstructured
	for _, task := range h.handed {
		isCurrent, err := h.driver.config.Batch.Writer.KeepIfCurrent(task)
		if err != nil {
			return false, err
		}
		if !isCurrent {
			changed = append(changed, task.Object())
		}
	}
	if len(changed) < 2 {
		return false, nil
	}
	subject, err := h.subject(ctx)
	if err != nil {
		return false, err
	}
	isFrozen, err = freezer.Freeze(ctx, subject, changed)
	if isFrozen {
		// Only a delivery ends a freeze, so a rollback has to make one.
		h.driver.markStarted(h.path)
	}
	return isFrozen, err
}

func (h *handover) subject(ctx context.Context) (Subject, error) {
	entriesAt := func(path string) (entries []*record.Entry) {
		for _, task := range h.driver.config.Batch.Of(path) {
			entries = append(entries, &record.Entry{Item: task.Item, Forms: task.Forms})
		}
		return entries
	}
	return subjectOf(ctx, h.session.Reader.Clusters, h.path, h.session.Record().Applications[h.path], entriesAt)
}

// delivery returns the request to the controller, but for the calls back into the walk.
func (h *handover) delivery(subject Subject, work Work, awaited bool) Delivery {
	applications, config := h.session.Record().Applications, h.driver.config
	application := applications[h.path]
	d := Delivery{
		Subject:  subject,
		Reporter: h.log,
		Work:     work,
		Policy:   application.Policy,
		Wait:     awaited,
		Watched:  !h.session.Live.IsUnknownCluster(application.Cluster),
		Starting: func() { h.driver.markStarted(h.path) },
		IsAtWork: h.workloads.isAtWork,
	}
	if config.PrunesNothing {
		d.Policy.Prune = false
	}
	d.Leaving, d.Has = prunable(applications, h.path, h.driver.known[h.path], config.Batch)
	for _, task := range h.handed {
		if before := task.Before(); before != nil {
			d.Before = append(d.Before, before)
		}
	}
	if d.Watched {
		d.Drifted = h.workloads.drifted(work)
	}
	return d
}

// deliver calls the controller, and watches the workloads meanwhile. A controller waits for what cannot recover
// until its own deadline, and then only names it.
func (h *handover) deliver(ctx context.Context, d Delivery, below *children) error {
	config := h.driver.config
	syncing, cancel := context.WithCancelCause(h.unit.Running)
	defer cancel(nil)
	stopMonitoring := config.Waiter.Monitor(syncing, h.workloads.progressing, func(failure error) {
		cancel(workloadError{failure})
	})
	defer stopMonitoring()

	// ownErr is a failure of the provider's part of the delivery, which needs no explaining.
	var ownErr error
	d.Needs = below.startEarly
	d.Applied = func(synced bool) error {
		stopMonitoring()
		ownErr = h.afterApplied(ctx, synced || d.Work != Verify, d.Wait, below)
		return ownErr
	}
	err := config.Controller.Deliver(syncing, d)
	if err != nil && ownErr == nil {
		return h.explain(syncing, err)
	}
	return err
}

func (h *handover) afterApplied(ctx context.Context, wereWritten, awaited bool, below *children) error {
	if err := h.workloads.record(ctx, wereWritten); err != nil {
		return err
	}
	if awaited {
		if err := h.driver.config.Batch.Writer.Await(h.unit.Running, h.workloads.tasks); err != nil {
			return err
		}
	}
	return below.syncAll()
}

// workloadError is a failure that the provider has found before the controller.
type workloadError struct{ error }

// explain adds to a controller's error the root causes of what is not ready.
func (h *handover) explain(syncing context.Context, err error) error {
	if syncing.Err() != nil {
		ended := session.WhyEnded(syncing)
		if found, isWorkloads := errors.AsType[workloadError](ended); isWorkloads {
			return found.error
		}
		if session.IsCalledOff(ended) {
			return ended
		}
		err = wait.Unfinished(ended, h.log.lines())
	}
	message := err.Error()
	if h.driver.hasStarted(h.path) {
		looking, cancel := session.Afterwards(syncing, wait.ExplainingTime)
		defer cancel()
		for _, unready := range h.workloads.unready(looking) {
			message += "\n" + h.driver.config.Waiter.Explain(looking, unready)
		}
	}
	next := cmp.Or(hint.Of(err), "Correct it, and apply again.")
	return hint.With(errors.New(h.session.Redact(message)), "%s", next)
}
