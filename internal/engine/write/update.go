package write

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/intent"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Update is one write over a live object. It leaves what a create of the request would, apart from the fields of
// others, or fails.
type Update struct {
	At live.Endpoint
	// Entry is what the record has of the object, and may be empty.
	Entry *record.Entry
	Live  *unstructured.Unstructured
	// Request and Reclaimed are from RequestOver.
	Request   *unstructured.Unstructured
	Reclaimed []metav1.ManagedFieldsEntry
}

func (u Update) reference() *reference {
	obj := u.Live
	if u.Reclaimed != nil {
		obj = obj.DeepCopy()
		obj.SetManagedFields(u.Reclaimed)
	}
	return &reference{at: u.At, update: intent.NewUpdate(u.Entry.Manifest, u.Request, obj)}
}

// Try is the dry run of the update. A dry run cannot take over fields to remove them. isExact is false where the
// apply would, so that an invalid result says nothing.
func (u Update) Try(ctx context.Context) (isExact bool, err error) {
	dryRun, ref := u.At.Client.DryRun(), u.reference()
	request := ref.update.Request
	answer, err := dryRun.Apply(ctx, u.At.Resource, request)
	if apierrors.IsInvalid(err) && len(ImmutableFields(err)) == 0 {
		if _, areExcluded := ref.obstacles(err); areExcluded || len(ref.staleDefaults(ctx)) > 0 {
			return false, err
		}
	}
	if err != nil {
		return u.Reclaimed == nil, ref.explain(ctx, err)
	}
	paths, created := ref.deviations(ctx, answer)
	if len(paths) == 0 {
		return true, nil
	}
	_, err = dryRun.Apply(cluster.WithoutWarnings(ctx), u.At.Resource, intent.With(request, created, paths))
	if apierrors.IsInvalid(err) && u.Reclaimed == nil {
		return true, keptFields(paths)
	}
	return true, nil
}

// run makes the update. version, unless it is empty, is the resourceVersion to insist on.
func (u Update) run(
	ctx context.Context, s *session.Session, task *Task, version string,
) (*unstructured.Unstructured, error) {
	ref := u.reference()
	request := ref.update.Request
	sender := &sender{session: s, at: u.At, item: task.Item, latest: ref.update.Live, version: version}
	// Stale defaults leave in the same write, since each write of a workload may start a rollout.
	if stale := ref.staleDefaults(ctx); len(stale) > 0 || u.Reclaimed != nil {
		if err := sender.takeOver(ctx, stale); err != nil {
			return nil, err
		}
	}
	err := sender.apply(ctx, request)
	if excluded, areExcluded := ref.obstacles(err); areExcluded {
		if err := sender.takeOver(ctx, excluded); err != nil {
			return nil, err
		}
		err = sender.apply(ctx, request)
	}
	if err != nil {
		return nil, ref.explain(ctx, err)
	}
	if err := verify(ctx, ref, sender); err != nil {
		return nil, err
	}
	if ref.unanswered != nil {
		s.Warnings.Addf("%s may keep values from its previous manifest. The dry run that checks for them failed: %v",
			task.ID, task.Redact(ref.unanswered, u.Live))
	}
	return sender.latest, nil
}

// verify sets the server's answer against the intent, and mends what it can.
func verify(ctx context.Context, ref *reference, sender *sender) error {
	request := ref.update.Request
	remnants := ref.update.Remnants(sender.latest)
	if len(remnants) > 0 {
		if err := sender.apply(ctx, intent.Without(request, remnants)); err != nil {
			return err
		}
	}
	// These go first, since the defaults of the spec depend on them.
	if stashed := ref.update.Stashed(sender.latest); len(stashed) > 0 {
		if err := sender.remove(ctx, stashed); err != nil {
			return err
		}
	}
	converted := ref.staleConversions(ctx, sender.latest)
	if len(converted) > 0 {
		if err := sender.takeOver(ctx, converted); err != nil {
			return err
		}
	}
	if len(remnants)+len(converted) > 0 || ref.update.HasLostMap(sender.latest) {
		if err := sender.apply(ctx, request); err != nil {
			return err
		}
	}
	paths, created := ref.deviations(ctx, sender.latest)
	if len(paths) == 0 {
		return nil
	}
	// A value that the server puts back into an empty field may give way to one that is stated.
	err := sender.apply(ctx, intent.With(request, created, paths))
	if err != nil && !apierrors.IsInvalid(err) {
		return err
	}
	if kept := intent.Differing(paths, sender.latest, created); len(kept) > 0 {
		return keptFields(kept)
	}
	return nil
}

// sender makes the writes of one update, each over the result of the one before.
type sender struct {
	session *session.Session
	at      live.Endpoint
	item    record.Item

	latest *unstructured.Unstructured
	// version is empty if the applies insist on none.
	version string
}

// takeOver stores the managedFields of the latest object, with paths as the provider's alone.
func (s *sender) takeOver(ctx context.Context, paths []field.Path) error {
	patch := cluster.MetadataPatch{
		ResourceVersion: s.latest.GetResourceVersion(), ManagedFields: drift.TakeOver(s.latest, paths),
	}
	patched, err := s.at.Client.PatchMetadata(ctx, s.at.Resource, s.latest, patch)
	if err == nil {
		s.latest, s.version = patched, patched.GetResourceVersion()
	}
	return err
}

// remove drops fields that no manager holds.
func (s *sender) remove(ctx context.Context, paths []field.Path) error {
	metadata := map[string]any{"resourceVersion": s.latest.GetResourceVersion()}
	patch := map[string]any{"metadata": metadata}
	for _, path := range paths {
		path.Set(patch, nil)
	}
	patched, err := s.at.Client.Merge(ctx, s.at.Resource, s.latest, patch)
	if err == nil {
		s.latest, s.version = patched, patched.GetResourceVersion()
	}
	return err
}

func (s *sender) apply(ctx context.Context, request *unstructured.Unstructured) error {
	if s.version != "" {
		request.SetResourceVersion(s.version)
	}
	answer, err := Submit(ctx, s.session, s.at, s.item, request)
	if err != nil {
		return err
	}
	s.latest = answer
	// A request that has copied ignored fields insists on a version by itself.
	if request.GetResourceVersion() != "" {
		s.version = answer.GetResourceVersion()
	}
	return nil
}
