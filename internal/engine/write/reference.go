package write

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/intent"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// reference asks the API server what an update should leave. It sends only dry runs, and none for most updates.
type reference struct {
	at     live.Endpoint
	update intent.Update
	// unanswered is why a question got no answer, so that the update is not fully checked. It may be nil.
	unanswered error
}

// staleDefaults returns the live fields that follow from the previous manifest, and not from the request.
func (r *reference) staleDefaults(ctx context.Context) []field.Path {
	defaults := r.update.Defaults()
	if len(defaults) == 0 {
		return nil
	}
	after := r.withSpecOf(ctx, r.update.Live, r.update.Request)
	if after == nil || len(intent.Differing(defaults, r.update.Live, after)) == 0 {
		return nil
	}
	before := r.withSpecOf(ctx, r.update.Live, r.update.Previous)
	if before == nil {
		return nil
	}
	return r.update.Stale(defaults, before, after)
}

// staleConversions returns the fields in which answer has kept what a manifest of another API version stated.
func (r *reference) staleConversions(ctx context.Context, answer *unstructured.Unstructured) []field.Path {
	converted := r.update.Converted(answer)
	if len(converted) == 0 {
		return nil
	}
	fresh := r.withSpecOf(ctx, answer, r.update.Request)
	if fresh == nil {
		return nil
	}
	return intent.Differing(converted, answer, fresh)
}

// withSpecOf returns the live object obj as it would be with only the manifest's spec, or nil. The server
// derives all defaults anew, as in a create, and needs neither another name nor room in a quota for that.
func (r *reference) withSpecOf(
	ctx context.Context, obj, manifest *unstructured.Unstructured,
) *unstructured.Unstructured {
	dryRun := r.at.Client.DryRun()
	answer, err := dryRun.ReplaceSpec(cluster.WithoutWarnings(ctx), r.at.Resource, obj, manifest.Object["spec"])
	if err == nil {
		return answer
	}
	// Either the apply is invalid too, or the defaults are immutable, as a Job's selector is.
	if cluster.IsDenied(err) || !apierrors.IsInvalid(err) {
		r.unanswered = err
	}
	return nil
}

// created returns what a create of the request would store, or nil. The dry run has another name, and
// leaves the live object its addresses.
func (r *reference) created(ctx context.Context) *unstructured.Unstructured {
	twin := intent.Without(r.update.Request, intent.Allocations(r.update.Request))
	object.StripServerFields(twin)
	twin.SetName("dry-run-" + utilrand.String(8))
	answer, err := r.at.Client.DryRun().Create(cluster.WithoutWarnings(ctx), r.at.Resource, twin)
	if err != nil {
		r.unanswered = err
		return nil
	}
	// Admission may have copied the name into other fields.
	text := strings.ReplaceAll(object.Canonical(answer.Object), twin.GetName(), r.update.Live.GetName())
	return &unstructured.Unstructured{Object: object.Unstructured(json.RawMessage(text))}
}

// deviations returns the fields in which answer has kept a value that a create would not have, and that create.
func (r *reference) deviations(
	ctx context.Context, answer *unstructured.Unstructured,
) (paths []field.Path, created *unstructured.Unstructured) {
	unmoved := r.update.Unmoved(answer)
	if len(unmoved) == 0 {
		return nil, nil
	}
	if created = r.created(ctx); created == nil {
		// A full quota, for one, refuses the dry run. The request is then all there is to go by.
		return intent.StillHeadless(unmoved, answer), r.update.Request
	}
	return intent.Differing(unmoved, answer, created), created
}

// obstacles is intent.Update.Obstacles for an error, which may be nil.
func (r *reference) obstacles(refusal error) (paths []field.Path, areExcluded bool) {
	if len(cluster.ImmutableFields(refusal)) > 0 {
		return nil, false
	}
	return r.update.Obstacles(cluster.CausesOf(refusal))
}

// explain tells a refusal that is due to an old value from a fault of the request, which a create would have too.
func (r *reference) explain(ctx context.Context, refusal error) error {
	if paths, _ := r.obstacles(refusal); len(paths) > 0 && r.created(ctx) != nil {
		return keptFields(paths)
	}
	return refusal
}

// keptFields is the error for fields whose old values the server does not give up.
type keptFields []field.Path

func (k keptFields) Error() string { return Immutable(k.names()) }

func (k keptFields) names() []string {
	var names []string
	for _, path := range k {
		names = append(names, strings.TrimPrefix(path.String(), "."))
	}
	return slices.Compact(names)
}

// ImmutableFields returns the fields for which an update has failed, and a create would not. err may be nil.
func ImmutableFields(err error) []string {
	if kept, isKept := errors.AsType[keptFields](err); isKept {
		return kept.names()
	}
	return cluster.ImmutableFields(err)
}
