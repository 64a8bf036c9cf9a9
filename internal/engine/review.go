package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/dryrun"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Review asks what the cluster has to say about a plan.
type Review struct {
	ID string
	// PriorID is empty for a create. ReplacedID is then that of the resource which goes first, if any.
	PriorID, ReplacedID string
	// Outline stands in for a record that is lost, and may be nil.
	Outline     *record.Record
	Rendering   *plan.Rendering
	Adoption    adopt.Mode
	Predecessor owner.Predecessor
	// Takeover is what the apply will remove of the predecessor.
	Takeover plan.Takeover
	// Resumable are the ids of failed creates, one of which a create may be about to resume under another name.
	Resumable []string
	// Yielding are the ids of the resources that this run makes leave their objects to whoever renders them.
	Yielding []string
	// Drifted asks for a look at the objects that the plan does not change, too.
	Drifted bool
	// DryRun asks the API server to check the objects that change.
	DryRun bool
	// Realize makes the real render of Rendering. Only an adoption calls it.
	Realize func(context.Context) (*plan.Real, error)
}

// Finding is something that a reviewer should know before the apply.
type Finding struct {
	tree.Warning
	// Refusal reports that the apply will fail on it, unless something else changes the cluster first.
	Refusal bool
	// Leftover names the object, if the finding is that a create deletes it.
	Leftover string
}

// Review sets a planned tree against the cluster, and changes nothing. Its error is for the objects of other owners.
func (e *Engine) Review(ctx context.Context, request Review) ([]Finding, error) {
	stored, err := e.load(ctx, cmp.Or(request.PriorID, request.ID))
	if err != nil {
		return nil, err
	}
	t := request.Rendering.Tree
	r := newReview(request, cmp.Or(stored, request.Outline, &record.Record{ID: request.ID}))
	r.read(ctx, readerFor(e.clusters, t.Root.Engine))
	r.dropSharedCRDs()
	if err := r.checkOwners(e.controllers); err != nil {
		return nil, err
	}
	r.checkChanges(ctx)
	r.checkAdoptions(ctx)
	r.findings = append(r.findings, reviewRecord(request, stored)...)
	if t.Root.Engine.Delegates() {
		before := cmp.Or(request.Outline, &record.Record{})
		after := recordOf(t, plan.TargetOf(t, before.Items(), before.Applications))
		for _, warning := range e.inquiry(t.Root.Engine).StraysOfApply(ctx, before, after) {
			r.findings = append(r.findings, Finding{Warning: warning})
		}
	}
	slices.SortFunc(r.findings, func(a, b Finding) int { return cmp.Compare(a.Detail, b.Detail) })
	return r.findings, nil
}

// ReviewDestroy names what a controller would delete with a resource, beyond the objects of its outline.
func (e *Engine) ReviewDestroy(ctx context.Context, outline *record.Record) []tree.Warning {
	if outline == nil || !outline.Engine.Delegates() {
		return nil
	}
	inquiry := e.inquiry(outline.Engine)
	inquiry.Reader.ExpectClusters(outline)
	return inquiry.StraysOfDestroy(ctx, outline)
}

// review is one plan that is set against the cluster.
type review struct {
	request  Review
	record   *record.Record
	entries  map[object.ID]*record.Entry
	target   plan.Target
	adoption adopt.Policy

	// tasks are the objects and hooks to look at, and changed holds those that the plan changes.
	tasks   []*write.Task
	changed map[*write.Task]bool
	live    *live.Snapshot

	lock     sync.Mutex
	findings []Finding
}

func newReview(request Review, rec *record.Record) *review {
	t := request.Rendering.Tree
	target := plan.TargetOf(t, nil, nil)
	ids := []string{request.ID, cmp.Or(request.ReplacedID, request.ID)}
	r := &review{
		request: request, record: rec, entries: rec.EntriesByID(), target: target, changed: map[*write.Task]bool{},
		adoption: adopt.Policy{
			Names:           slices.Concat(rec.Names(), request.Resumable, request.Yielding, ids),
			Mode:            request.Adoption,
			Predecessor:     request.Predecessor,
			ControllerNames: adopt.ControllerNames(rec.Items(), target.Items),
		},
	}
	for i, obj := range t.Objects {
		task := &write.Task{Item: target.Items[i], Forms: record.Forms{Manifest: obj.Object}, Origin: obj.Origin}
		entry := r.entry(task.ID)
		r.changed[task] = entry.Baseline == nil || !reflect.DeepEqual(entry.AsShown(), task.Manifest)
		if r.changed[task] || request.Drifted {
			r.tasks = append(r.tasks, task)
		}
	}
	for i, one := range target.Hooks {
		isRecorded := slices.ContainsFunc(rec.Hooks, func(was record.Hook) bool {
			return was.ID == one.ID && reflect.DeepEqual(was.AsShown(), one.Manifest)
		})
		manifest := hook.Named(one)
		if isRecorded || one.IsDelegated() || object.HoldsPlaceholder(manifest.GetName()) {
			continue
		}
		task := &write.Task{
			Item: one.RealItem(manifest.GetName()), Forms: record.Forms{Manifest: manifest.Object}, Origin: t.Hooks[i].Origin,
		}
		r.tasks = append(r.tasks, task)
		r.changed[task] = true
	}
	return r
}

// read gets the objects of the tasks, and their Namespaces. It drops the workloads that only a controller can reach.
func (r *review) read(ctx context.Context, reader live.Reader) {
	r.tasks = slices.DeleteFunc(r.tasks, func(task *write.Task) bool {
		return task.IsDelegated() && !reader.Clusters.Fleet.Reaches(ctx, task.Cluster)
	})
	items := map[object.ID]record.Item{}
	for _, task := range r.tasks {
		namespace := object.NamespaceID(task.Cluster, task.Namespace)
		if _, isListed := items[namespace]; task.Namespace != "" && !isListed {
			items[namespace] = record.Item{ID: namespace, APIVersion: "v1"}
		}
		items[task.ID] = task.Item
	}
	var err error
	if r.live, err = reader.Get(ctx, slices.Collect(maps.Values(items))); err != nil {
		r.add(r.request.Rendering.Root.Name(), warncode.UncheckedObjects, err.Error(), false)
	}
}

// checkOwners refuses the objects of other owners.
func (r *review) checkOwners(controllers delegate.Controllers) error {
	var errs []error
	// taken holds, by application, the errors about objects that the resource has had.
	taken := map[string][]error{}
	for _, task := range r.tasks {
		obj, entry := r.liveOf(task), r.entry(task.ID)
		if obj != nil && task.IsHandedOver() {
			r.checkHanded(controllers[task.HandedTo], task, obj)
		}
		if r.adoption.Predecessor.Has(obj) {
			continue
		}
		err := cmp.Or(
			r.adoption.Check(task.Item, entry, obj),
			checkHandedAdoption(r.request.Rendering.Tree, r.adoption.Names, task, entry, obj),
		)
		if err != nil && entry.UID != "" {
			taken[task.Path()] = append(taken[task.Path()], fmt.Errorf("%s: %w", task.Origin, err))
		} else if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", task.Origin, err))
		}
	}
	// An error would also stop a destroy, which is a way to give up such objects.
	for path, refusals := range taken {
		r.add(path, warncode.ObjectRefused, hint.Explain(errors.Join(refusals...)), true)
	}
	return errors.Join(errs...)
}

// checkHandedAdoption refuses a controller's object that cannot be taken over safely. obj may be nil.
func checkHandedAdoption(
	t *tree.Tree, names owner.Names, task *write.Task, entry *record.Entry, obj *unstructured.Unstructured,
) error {
	if obj == nil || !task.IsHandedOver() || names.Owns(obj, entry.UID) {
		return nil
	}
	return handover.CheckAdoption(t, task.Manifest, obj)
}

// checkHanded says what about a controller's object would stop the apply, and what the object would lose if it is
// adopted. For an object that the resource has applied before, drift shows that loss.
func (r *review) checkHanded(controller delegate.Controller, task *write.Task, obj *unstructured.Unstructured) {
	if err := controller.Check(obj); err != nil {
		r.add(task.Path(), warncode.ObjectRefused, fmt.Sprintf("%v. %s", err, hint.Of(err)), true)
	}
	if r.entry(task.ID).Baseline != nil {
		return
	}
	// The dry run reports a rule of ignore_differences that fails.
	surplus, _ := live.WithSurplus(nil, task.Item, task.Manifest, obj, r.target.Applications.Rules(task.Item))
	for _, change := range surplus {
		detail := fmt.Sprintf("%s has %s, and the configuration does not.", task.ID, change.Path)
		r.add(task.Path(), warncode.AdoptionLosesField, detail, false)
	}
}

// checkChanges tells what would become of each changed object that the provider writes.
func (r *review) checkChanges(ctx context.Context) {
	var written []*write.Task
	// The server would check an instance of a changed CRD against the old schema.
	redefined := map[object.ID]bool{}
	for _, task := range r.tasks {
		if r.changed[task] && task.Defines != "" {
			redefined[object.ID{Cluster: task.Cluster, Name: task.Defines}] = true
		}
		if r.changed[task] && !task.IsDelegated() && !r.adoption.LeavesAlone(task.Item, r.entry(task.ID), r.liveOf(task)) {
			written = append(written, task)
		}
	}
	hasEarlyHook := map[string]bool{}
	for _, one := range hook.At(r.target.Hooks, object.PreInstall, object.PreUpgrade, object.PreSync, object.Sync) {
		hasEarlyHook[one.Path()] = true
	}

	checker := &dryrun.Checker{ID: r.request.ID, Live: r.live}
	_ = parallel.Each(written, func(task *write.Task) error {
		change := dryrun.Change{
			Task:            task,
			Entry:           r.entry(task.ID),
			Live:            r.liveOf(task),
			Former:          r.request.Takeover.Former[task.ID],
			Applications:    r.target.Applications,
			IsReplacement:   r.request.PriorID == "" && r.record.Phase() != record.Creating,
			HasPlaceholders: r.request.Rendering.HasPlaceholders(),
			FollowsHook:     hasEarlyHook[task.Path()],
		}
		var findings []dryrun.Finding
		if r.request.DryRun && !redefined[object.ID{Cluster: task.Cluster, Name: task.GroupKind().String()}] {
			findings = checker.Check(ctx, change)
		}
		if foreseen := change.Foreseen(); foreseen != nil {
			findings = append(findings, *foreseen)
		}
		for _, finding := range findings {
			r.add(task.Path(), finding.Code, finding.Detail, finding.IsCertain)
		}
		return nil
	})
}

func (r *review) entry(id object.ID) *record.Entry { return cmp.Or(r.entries[id], &record.Entry{}) }

// liveOf returns nil also for an object that is on its way out, since the apply waits for that.
func (r *review) liveOf(task *write.Task) *unstructured.Unstructured {
	obj, namespace := r.live.Get(task.ID), r.live.Get(object.NamespaceID(task.Cluster, task.Namespace))
	if isTerminating(obj) || isTerminating(namespace) {
		return nil
	}
	return obj
}

func isTerminating(obj *unstructured.Unstructured) bool {
	return obj != nil && obj.GetDeletionTimestamp() != nil
}

func (r *review) add(path string, code warncode.Code, detail string, isRefusal bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	warning := tree.Warning{Path: path, Code: code, Detail: detail}
	r.findings = append(r.findings, Finding{Warning: warning, Refusal: isRefusal})
}
