package direct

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
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// review is one plan that is set against the cluster.
type review struct {
	engine.Review
	record *record.Record
	// entries are the record's, and applications the plan's.
	entries      map[object.ID]*record.Entry
	applications record.Applications
	survey       *survey

	// redefined holds the kinds whose CRD the plan changes, and hooked the applications with a hook that runs before their objects.
	redefined map[definedKind]bool
	hooked    map[string]bool
	// forbidden holds the listings whose objects the credentials may not write.
	forbidden sync.Map

	lock     sync.Mutex
	findings []engine.Finding
}

// Review refuses the objects of others, and has the API server check those that change.
func (e *Engine) Review(ctx context.Context, request engine.Review) ([]engine.Finding, error) {
	ctx = reaching(ctx, request.Rendering.Root.Engine)
	records, err := e.store(ctx)
	if err != nil {
		return nil, err
	}
	rec, err := records.Load(ctx, cmp.Or(request.PriorID, request.ID))
	if err != nil {
		return nil, err
	}
	rec = cmp.Or(rec, request.Outline, &record.Record{ID: request.ID})
	t := request.Rendering.Tree
	target := plan.TargetOf(t, nil, nil)
	v := &review{Review: request, record: rec, entries: rec.EntriesByID(), applications: target.Applications, redefined: map[definedKind]bool{}, hooked: map[string]bool{}}
	steps, changed := v.stepsOf(t, target)
	steps = slices.DeleteFunc(steps, func(s *step) bool {
		return s.IsDelegated() && (s.Role == record.Hooked || !e.clusters.Reaches(ctx, s.Cluster))
	})
	items := map[object.ID]record.Item{}
	for _, s := range steps {
		if namespace := object.NamespaceID(s.Cluster, s.Namespace); s.Namespace != "" && items[namespace].Paths == nil {
			items[namespace] = record.Item{ID: namespace, APIVersion: "v1"}
		}
		items[s.ID] = s.Item
	}
	if v.survey, err = e.surveyByName(ctx, slices.Collect(maps.Values(items))); err != nil {
		v.note(t.Root.Name(), "Some objects cannot be checked before the apply", false, "%v", err)
	}

	names := slices.Concat(rec.Names(), request.Resumable, []string{request.ID, cmp.Or(request.ReplacedID, request.ID)})
	deliverers := deliverersOf(rec, t)
	var errs []error
	for _, s := range steps {
		if live := v.live(s); live != nil && s.HandedTo != spec.Direct {
			v.checkHanded(e.controllers[s.HandedTo], s, live)
		}
		switch err := cmp.Or(checkStep(names, deliverers, request.Adoption, s, v.live(s), v.entry(s.ID)), checkAdoption(t, names, s, v.live(s), v.entry(s.ID))); {
		case err == nil, request.Predecessor.Has(v.live(s)):
		case v.entry(s.ID).UID != "":
			// An error would also stop a destroy, which is a way to let go of it.
			v.note(s.Paths[0], "The apply will refuse an object", true, "%s: %v. %s", s.origin, err, hint.Of(err))
		default:
			errs = append(errs, fmt.Errorf("%s: %w", s.origin, err))
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	_ = forEach(steps, func(s *step) error {
		if changed[s] && !s.IsDelegated() && (request.Adoption != adopt.Bootstrap || v.live(s) == nil) {
			v.check(ctx, s)
		}
		return nil
	})
	for _, warning := range e.reviewStrays(ctx, request.ID, request.Outline, t) {
		v.findings = append(v.findings, engine.Finding{Warning: warning})
	}
	slices.SortFunc(v.findings, func(a, b engine.Finding) int { return cmp.Compare(a.Detail, b.Detail) })
	return v.findings, nil
}

// checkHanded says what would stop the apply, and what an adopted object would lose. Drift shows that for the others.
func (v *review) checkHanded(controller engine.Controller, s *step, live *unstructured.Unstructured) {
	if err := controller.Check(live); err != nil {
		v.note(s.Paths[0], "The apply will refuse an object", true, "%v. %s", err, hint.Of(err))
	}
	if v.entry(s.ID).Baseline != nil {
		return
	}
	// The dry run reports a rule that fails.
	surplus, _ := withSurplus(nil, s.Item, s.Manifest, live, v.applications.Rules(s.Item))
	for _, change := range surplus {
		v.note(s.Paths[0], "An adopted object will lose a field", false, "%s has %s, and the configuration does not.", s.ID, change.Path)
	}
}

// stepsOf returns the objects and hooks to look at, and those of them that the plan changes.
func (v *review) stepsOf(t *tree.Tree, target plan.Target) (steps []*step, changed map[*step]bool) {
	changed = map[*step]bool{}
	for i, obj := range t.Objects {
		s := &step{Item: target.Items[i], Forms: record.Forms{Manifest: obj.Object}, origin: obj.Origin}
		entry := v.entry(s.ID)
		if changed[s] = entry.Baseline == nil || !reflect.DeepEqual(entry.AsShown(), s.Manifest); changed[s] || v.Drifted {
			steps = append(steps, s)
		}
		if changed[s] && s.Defines != "" {
			v.redefined[definedKind{s.Cluster, s.Defines}] = true
		}
	}
	for i, hook := range target.Hooks {
		if object.RunsAt(hook.Object(), object.PreInstall, object.PreUpgrade, object.PreSync, object.Sync) {
			v.hooked[hook.Paths[0]] = true
		}
		isSame := func(was record.Hook) bool {
			return was.ID == hook.ID && reflect.DeepEqual(was.AsShown(), hook.Manifest)
		}
		if manifest := named(hook.Object()); !slices.ContainsFunc(v.record.Hooks, isSame) && !object.HoldsPlaceholder(manifest.GetName()) {
			s := &step{Item: hook.RealItem(manifest.GetName()), Forms: record.Forms{Manifest: manifest.Object}, origin: t.Hooks[i].Origin}
			steps, changed[s] = append(steps, s), true
		}
	}
	return steps, changed
}

func (v *review) entry(id object.ID) *record.Entry { return cmp.Or(v.entries[id], &record.Entry{}) }

// live returns nil also for an object that is on its way out, since the apply waits for that.
func (v *review) live(s *step) *unstructured.Unstructured {
	live, namespace := v.survey.get(s.ID), v.survey.get(object.NamespaceID(s.Cluster, s.Namespace))
	if live == nil || live.GetDeletionTimestamp() != nil || namespace != nil && namespace.GetDeletionTimestamp() != nil {
		return nil
	}
	return live
}

func (v *review) note(path, summary string, refusal bool, format string, args ...any) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.findings = append(v.findings, engine.Finding{Warning: tree.Warning{Path: path, Summary: summary, Detail: fmt.Sprintf(format, args...)}, Refusal: refusal})
}
