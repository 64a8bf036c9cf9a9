package standin

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

const synced, outOfSync = "Synced", "OutOfSync"

type resourceStatus struct {
	Group           string `json:"group,omitempty"`
	Version         string `json:"version"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace,omitempty"`
	Name            string `json:"name"`
	Status          string `json:"status,omitempty"`
	RequiresPruning bool   `json:"requiresPruning,omitempty"`
}

func statusOf(obj live, status string) resourceStatus {
	kind := obj.GroupVersionKind()
	return resourceStatus{
		Group:     kind.Group,
		Version:   kind.Version,
		Kind:      kind.Kind,
		Namespace: obj.GetNamespace(),
		Name:      obj.GetName(),
		Status:    status,
	}
}

// comparedTarget is a render, and the part of the spec that it is of.
type comparedTarget struct {
	target
	comparedTo fields
}

// compare refreshes an Application's sync status and health.
func (a *argo) compare(ctx context.Context, obj live) (time.Duration, error) {
	p := a.player(applications, obj, recording.Comparison, applicationManager)
	p.Variables = variables{
		"project":   textAt(obj, "spec.project"),
		"namespace": textAt(obj, "spec.destination.namespace"),
		"server":    spec.HomeClusterServer,
	}
	project, err := a.projectOf(ctx, obj)
	switch {
	case err != nil:
		return 0, err
	case project == nil:
		return 0, p.end(ctx, "no-project")
	case !project.permits(obj):
		return 0, p.end(ctx, "forbidden")
	}
	var t target
	if a, err = a.destinationOf(ctx, obj); err == nil {
		t, err = a.currentTarget(ctx, p)
	}
	if err != nil {
		p.Echoes["status.sync.revision"] = textAt(obj, "spec.source.targetRevision")
		return 0, p.fail(ctx, "unreachable", err)
	}
	resources, worst, err := a.observe(ctx, obj, t)
	if err != nil {
		return 0, err
	}
	p.Facts["status.resources"] = resources
	p.Facts["status.health.status"] = worst
	p.Facts["status.sync.status"] = synced
	for name, value := range revisionFields(obj, t.revisions) {
		p.Facts["status.sync."+name] = value
	}
	if !slices.ContainsFunc(resources, func(r resourceStatus) bool { return r.Status != synced }) {
		return 0, p.end(ctx, "compared")
	}
	p.Facts["status.sync.status"] = outOfSync
	if project.isClosed(obj, false) {
		return 0, p.end(ctx, "compared")
	}
	return 0, a.automate(ctx, p, t, resources)
}

// currentTarget renders again on request, and when the spec has changed.
func (a *argo) currentTarget(ctx context.Context, p *player) (target, error) {
	comparedTo := fields{"source": fields{"repoURL": ""}}
	for _, name := range []string{"source", "sources", "destination", "ignoreDifferences"} {
		if value := normalised(fieldAt(p.obj, "spec."+name)); value != nil {
			comparedTo[name] = value
		}
	}
	p.Facts["status.sync.comparedTo"] = comparedTo
	last, found := a.targets.Load(p.obj.GetUID())
	isRefresh := p.obj.GetAnnotations()[refreshAnnotation] != ""
	if found && !isRefresh && reflect.DeepEqual(last.(comparedTarget).comparedTo, comparedTo) {
		return last.(comparedTarget).target, nil
	}
	a.targets.Delete(p.obj.GetUID())
	p.Echoes["status.reconciledAt"] = metav1.Now()
	t, err := a.renderAt(ctx, p.obj, nil)
	if err == nil {
		a.targets.Store(p.obj.GetUID(), comparedTarget{t, comparedTo})
	}
	return t, err
}

// normalised drops what Argo CD's types omit when it is empty.
func normalised(value any) any {
	switch typed := value.(type) {
	case fields:
		kept := fields{}
		for name, item := range typed {
			if name != "valuesObject" {
				item = normalised(item)
			}
			if item != nil {
				kept[name] = item
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		var kept []any
		for _, item := range typed {
			kept = append(kept, normalised(item))
		}
		if len(kept) > 0 {
			return kept
		}
	default:
		if value != "" && value != false {
			return value
		}
	}
	return nil
}

// revisionFields names revisions as an Application with one source does, or as one with a list.
func revisionFields(app live, revisions []string) fields {
	if fieldAt(app, "spec.sources") != nil || len(revisions) != 1 {
		return fields{"revision": nil, "revisions": revisions}
	}
	return fields{"revision": revisions[0], "revisions": nil}
}

// observe returns the worst health of the objects that exist.
func (a *argo) observe(
	ctx context.Context, app live, t target,
) (resources []resourceStatus, worst health.Status, err error) {
	for _, desired := range t.objects {
		if object.IsHook(desired) {
			continue
		}
		current, err := a.get(ctx, desired)
		if err != nil {
			return nil, "", err
		}
		status := outOfSync
		if current != nil {
			result, err := a.healthOf(ctx, desired)
			if err != nil {
				return nil, "", err
			}
			worst = health.Worse(cmp.Or(worst, health.Healthy), result.Status)
			if a.isSynced(ctx, app, desired, current) {
				status = synced
			}
		}
		resources = append(resources, statusOf(desired, status))
	}
	if len(resources) == 0 {
		worst = health.Healthy
	}
	for _, obj := range a.extraneous(app, t) {
		status := statusOf(obj, outOfSync)
		status.RequiresPruning = true
		resources = append(resources, status)
	}
	slices.SortFunc(resources, func(a, b resourceStatus) int {
		return slices.Compare([]string{a.Group, a.Kind, a.Namespace, a.Name},
			[]string{b.Group, b.Kind, b.Namespace, b.Name})
	})
	return resources, cmp.Or(worst, health.Missing), nil
}

// isSynced asks the server whether an apply would change the object.
func (a *argo) isSynced(ctx context.Context, app, desired, current live) bool {
	how := argoApplying(desired, decode[[]string](fieldAt(app, "spec.syncPolicy.syncOptions")))
	how.dryRun = []string{metav1.DryRunAll}
	applied, err := a.apply(ctx, desired, how)
	if err != nil {
		return false
	}
	ignored := decode[ignore.Rules](fieldAt(app, "spec.ignoreDifferences")).For(idOf(desired))
	if err := ignored.Preserve(applied.Object, current.Object, nil); err != nil {
		return false
	}
	for _, obj := range []live{applied, current} {
		object.StripServerFields(obj)
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		delete(obj.Object, "status")
		delete(obj.Object, "operation")
	}
	return reflect.DeepEqual(applied.Object, current.Object)
}

// automate starts the automated sync of an Application that is out of sync, if one is due.
func (a *argo) automate(ctx context.Context, p *player, t target, resources []resourceStatus) error {
	policy := decode[struct {
		Automated *struct {
			Enabled         *bool
			Prune, SelfHeal bool
		}
		SyncOptions []string
		Retry       *spec.Retry
	}](fieldAt(p.obj, "spec.syncPolicy"))
	automated := policy.Automated
	isEnabled := automated != nil && (automated.Enabled == nil || *automated.Enabled)
	isBusy := fieldAt(p.obj, "operation") != nil || p.obj.GetDeletionTimestamp() != nil
	needsSync := func(r resourceStatus) bool { return r.Status != synced && (automated.Prune || !r.RequiresPruning) }
	if !isEnabled || isBusy || !slices.ContainsFunc(resources, needsSync) {
		return p.end(ctx, "compared")
	}
	last := decode[fields](fieldAt(p.obj, "status.operationState.syncResult"))
	delete(last, "resources")
	wanted := decode[fields](syncResult(p.obj, t.revisions))
	if object.Canonical(normalised(last)) == object.Canonical(normalised(wanted)) {
		if textAt(p.obj, phasePath) != "Succeeded" {
			p.Variables["revisions"] = strings.Join(t.revisions, " ")
			return p.fail(ctx, "automation-failed", errors.New(textAt(p.obj, "status.operationState.message")))
		}
		if !automated.SelfHeal {
			return p.end(ctx, "compared")
		}
	}
	sync := revisionFields(p.obj, t.revisions)
	sync["prune"], sync["syncOptions"] = automated.Prune, policy.SyncOptions
	started := p.obj.DeepCopy()
	started.Object["operation"] = normalised(decode[fields](fields{
		"sync": sync, "initiatedBy": fields{"automated": true}, "retry": cmp.Or(policy.Retry, &spec.Retry{Limit: 5}),
	}))
	unstructured.RemoveNestedField(started.Object, "status", "operationState")
	if _, err := p.objects.Update(ctx, started, metav1.UpdateOptions{FieldManager: p.manager}); err != nil {
		return err
	}
	return p.end(ctx, "compared")
}
