package plan

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// lookupAnswer is what a lookup has found, with placeholders for the data of Secrets.
type lookupAnswer struct {
	Objects []map[string]any `json:"objects,omitempty"`
	// Recorded holds, by position, those that are shown as the record has them.
	Recorded map[int]object.ID `json:"recorded,omitempty"`
	// Refused reports that the application may not look there.
	Refused bool `json:"refused,omitempty"`
}

// lookup answers a template's lookup from the application's destination.
func (a *attempt) lookup(ctx context.Context, query render.LookupQuery) (map[string]any, error) {
	kind := schema.FromAPIVersionAndKind(query.APIVersion, query.Kind)
	id := object.ID{Cluster: a.node.Cluster, Group: kind.Group, Kind: kind.Kind, Namespace: query.Namespace, Name: query.Name}
	known, err := a.known(ctx)
	if err != nil {
		return nil, err
	}
	if own, isOwn := a.own(known, id); isOwn {
		return a.lookUpOwn(ctx, known, own)
	}
	// The key has the namespaces, since another application may ask the same and be allowed.
	key := fmt.Sprintf("lookup %s %s %v", query.APIVersion, id, a.namespaces())
	answer, err := pinned(ctx, a.pinner, key, func() (lookupAnswer, error) {
		answer, err := a.read(ctx, kind, id)
		a.conceal(answer.Objects)
		return answer, err
	})
	if err != nil {
		return nil, err
	}
	if answer.Refused {
		a.warnings = append(a.warnings, fmt.Sprintf("A chart looks up %s, outside the application's namespace, and finds nothing.", strings.TrimSpace(id.String())))
	}
	if kind.GroupKind() == object.Secret && len(answer.Objects) > 0 {
		a.substituted = true
		if a.vault != nil {
			if answer, err = a.readSecrets(ctx, kind, id, answer); err != nil {
				return nil, err
			}
		}
	}
	if a.substituted = a.substituted || len(answer.Recorded) > 0; a.vault != nil {
		for i, recorded := range answer.Recorded {
			if forms, err := a.recorded(ctx, recorded); err != nil {
				return nil, err
			} else if forms.Manifest != nil {
				answer.Objects[i] = forms.Manifest
			}
		}
	}
	items := make([]any, len(answer.Objects))
	for i, found := range answer.Objects {
		items[i] = found
		a.found = append(a.found, object.IDOf(id.Cluster, &unstructured.Unstructured{Object: found}))
	}
	switch {
	case query.Name == "" && !answer.Refused:
		return map[string]any{"apiVersion": query.APIVersion, "kind": query.Kind + "List", "items": items}, nil
	case len(items) == 0:
		return nil, nil
	}
	return answer.Objects[0], nil
}

// known returns what the resource has applied. A create has nothing, unless it resumes a failed one.
func (a *attempt) known(ctx context.Context) (Memory, error) {
	if a.given.ID != "" {
		return a.given, nil
	}
	rec, err := a.record(ctx)
	if rec == nil || rec.Phase() != record.Creating {
		return a.given, err
	}
	return Memory{Items: rec.Items(), Applications: rec.Applications, Ledger: rec.Ledger}, nil
}

// own returns the identity of an object that one of the application's charts has rendered,
// also under the application's former path. What others have made is there to be found.
func (a *attempt) own(known Memory, id object.ID) (object.ID, bool) {
	scoped := id
	scoped.Namespace = ""
	_, hasBeenHere := known.Applications[a.node.Path]
	for _, item := range known.Items {
		if (item.ID == id || item.ID == scoped) && item.Templated && !item.IsDelegated() && item.Role != record.Left && !known.Lost {
			return item.ID, slices.Contains(item.Paths, a.node.Path) || !hasBeenHere && known.Applications[item.Paths[0]].Releases == a.node.Spec.Releases()
		}
	}
	return object.ID{}, false
}

// lookUpOwn answers from the record, so that an edit by hand is drift and not a new password.
func (a *attempt) lookUpOwn(ctx context.Context, known Memory, id object.ID) (map[string]any, error) {
	if !slices.Contains(a.reveal, id) && (a.isRotating() || !slices.Contains(known.Visible, id)) {
		a.hidden = append(a.hidden, id)
		return nil, nil
	}
	a.revealed = append(a.revealed, id)
	forms, err := a.recorded(ctx, id)
	if a.substituted = a.substituted || forms.Shown != nil; a.vault == nil {
		return forms.AsShown(), err
	}
	return forms.Manifest, err
}

// recorded returns the forms in which the resource has applied an object or a hook, if it has.
func (a *attempt) recorded(ctx context.Context, id object.ID) (record.Forms, error) {
	rec, err := a.record(ctx)
	if rec == nil {
		return record.Forms{}, err
	}
	for _, entry := range rec.Entries {
		if entry.ID == id {
			return entry.Forms, nil
		}
	}
	return record.Forms{}, nil
}

// namespaces are those in which the application may look.
func (a *attempt) namespaces() []string {
	namespaces := []string{a.node.Spec.Destination.DefaultNamespace()}
	for _, source := range a.node.Spec.Sources {
		if source.Helm != nil && source.Helm.Namespace != "" {
			namespaces = append(namespaces, source.Helm.Namespace)
		}
	}
	return namespaces
}

// read asks the cluster. A kind that it does not serve has no objects.
func (a *attempt) read(ctx context.Context, kind schema.GroupVersionKind, id object.ID) (lookupAnswer, error) {
	client, err := a.run.Clusters.Client(ctx, id.Cluster)
	if err != nil {
		return lookupAnswer{}, err
	}
	resource, err := client.Resource(ctx, kind)
	switch {
	case errors.Is(err, cluster.ErrNotServed):
		return lookupAnswer{}, nil
	case err != nil:
		return lookupAnswer{}, err
	case !resource.Namespaced:
		id.Namespace = ""
	case !slices.Contains(a.namespaces(), id.Namespace):
		return lookupAnswer{Refused: true}, nil
	}
	var found []unstructured.Unstructured
	if id.Name == "" {
		found, _, err = client.List(ctx, cluster.Query{Resource: resource, Namespace: id.Namespace, Labels: "!" + owner.RecordKey})
	} else if live, getErr := client.Get(ctx, resource, id.Namespace, id.Name); live != nil {
		found = append(found, *live)
	} else {
		err = getErr
	}
	if err != nil {
		return lookupAnswer{}, err
	}
	return a.answerWith(ctx, id.Cluster, found)
}

// answerWith leaves out the records and the application's own objects. Another of the
// resource's objects that holds hidden values is given as the plan has shown it.
func (a *attempt) answerWith(ctx context.Context, cluster string, found []unstructured.Unstructured) (lookupAnswer, error) {
	answer := lookupAnswer{Recorded: map[int]object.ID{}}
	known, err := a.known(ctx)
	for i := range found {
		live, id := &found[i], object.IDOf(cluster, &found[i])
		if _, isOwn := a.own(known, id); isOwn || live.GetLabels()[owner.RecordKey] != "" {
			continue
		}
		live.SetManagedFields(nil)
		delete(object.Map(live.Object, "metadata", "annotations"), corev1.LastAppliedConfigAnnotation)
		if forms, recordErr := a.recorded(ctx, id); forms.Shown != nil && id.GroupKind() != object.Secret {
			answer.Recorded[len(answer.Objects)], live.Object = id, forms.Shown
		} else {
			err = cmp.Or(err, recordErr)
		}
		answer.Objects = append(answer.Objects, live.Object)
	}
	return answer, err
}

// conceal replaces the data of Secrets, in place, with the placeholder of a generated
// value. A chart that reuses a password or else generates one then renders alike both ways.
func (a *attempt) conceal(objects []map[string]any) {
	for _, fields := range objects {
		obj := &unstructured.Unstructured{Object: fields}
		object.VisitSecretValues(obj, func(holder map[string]any, key string) {
			if holder[key] != "" {
				placeholder := object.WithTag(object.Generated, a.tag(object.NameValue(obj, key, holder[key])))
				holder[key] = base64.StdEncoding.EncodeToString([]byte(placeholder))
			}
		})
	}
}

// readSecrets returns the pinned Secrets with their real data, which must be what the plan was made with.
func (a *attempt) readSecrets(ctx context.Context, kind schema.GroupVersionKind, id object.ID, pinned lookupAnswer) (lookupAnswer, error) {
	now, err := a.read(ctx, kind, id)
	if err != nil {
		return now, err
	}
	var answer lookupAnswer
	for _, shown := range pinned.Objects {
		name := object.Map(shown, "metadata")["name"]
		// One that is gone was the predecessor's, in a replacement.
		i := slices.IndexFunc(now.Objects, func(live map[string]any) bool { return object.Map(live, "metadata")["name"] == name })
		if i < 0 {
			continue
		}
		live := &unstructured.Unstructured{Object: now.Objects[i]}
		concealed := live.DeepCopy().Object
		if a.conceal([]map[string]any{concealed}); object.Canonical(concealed["data"]) != object.Canonical(shown["data"]) {
			return answer, a.vault.fail(hint.With(fmt.Errorf("the Secret %s/%s, which a chart looks up, has changed since the plan", id.Namespace, name), "Nothing was changed. Plan again."))
		}
		a.vault.note(object.ContentsOf(live)...)
		shown["data"] = live.Object["data"]
		answer.Objects = append(answer.Objects, shown)
	}
	return answer, nil
}
