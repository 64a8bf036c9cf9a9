package hidden

import (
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
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// lookups answers the lookup calls in one render of one application, from the application's destination.
type lookups struct {
	node    *tree.Node
	prior   Prior
	ledger  index
	cluster Cluster
	tag     func(value string) string
	// vault is nil in the shown render.
	vault *Vault
	// reveal are own objects that may be found although the ledger does not have them as visible.
	reveal []object.ID
	// rotates reports that the ledger's visible objects are withheld too, since they have the old passwords.
	rotates bool

	// withheld and revealed are the application's own objects that were looked up, and found those of others.
	withheld, revealed, found []object.ID
	// unrecorded are the revealed objects of which the record has no manifest, and which are read from the cluster.
	unrecorded      []object.ID
	hasPlaceholders bool
	warnings        []string
}

// lookupAnswer is what a lookup has found, with placeholders for the data of Secrets. It is stored as a pin.
type lookupAnswer struct {
	Objects []map[string]any `json:"objects,omitempty"`
	// Recorded names, by position, the objects that are given in the shown form which the record has of them.
	Recorded map[int]object.ID `json:"recorded,omitempty"`
	// Refused reports that the application may not look in that namespace.
	Refused bool `json:"refused,omitempty"`
}

func (l *lookups) lookup(ctx context.Context, query render.LookupQuery) (map[string]any, error) {
	kind := schema.FromAPIVersionAndKind(query.APIVersion, query.Kind)
	id := object.ID{
		Cluster: l.node.Cluster, Group: kind.Group, Kind: kind.Kind, Namespace: query.Namespace, Name: query.Name,
	}
	applied, err := l.applied(ctx)
	if err != nil {
		return nil, err
	}
	if own, isOwn := ownObject(applied, l.node, id); isOwn {
		found, err := l.lookUpOwn(ctx, applied, own)
		if err != nil || !slices.Contains(l.unrecorded, own) {
			return found, err
		}
	}
	answer, err := l.lookUpOthers(ctx, kind, id)
	if err != nil {
		return nil, err
	}
	items := make([]any, len(answer.Objects))
	for i, found := range answer.Objects {
		l.concealCredentials(found)
		items[i] = found
		l.found = append(l.found, object.IDOf(id.Cluster, &unstructured.Unstructured{Object: found}))
	}
	switch {
	case query.Name == "" && !answer.Refused:
		return map[string]any{"apiVersion": query.APIVersion, "kind": query.Kind + "List", "items": items}, nil
	case len(items) == 0:
		return nil, nil
	}
	return answer.Objects[0], nil
}

// applied returns what the resource has applied. A create has applied nothing, unless it resumes a failed create.
func (l *lookups) applied(ctx context.Context) (Prior, error) {
	if l.prior.ID != "" {
		return l.prior, nil
	}
	rec, err := l.cluster.Record(ctx)
	if rec == nil || rec.Phase() != record.Creating {
		return l.prior, err
	}
	return Prior{Items: rec.Items(), Applications: rec.Applications, Ledger: rec.Ledger}, nil
}

// ownObject reports whether one of an application's charts has rendered the object that a lookup names, also under
// a former path of the application. It returns the object's recorded identity.
func ownObject(applied Prior, node *tree.Node, id object.ID) (object.ID, bool) {
	clusterScoped := id
	clusterScoped.Namespace = ""
	_, isKnownPath := applied.Applications[node.Path]
	for _, item := range applied.Items {
		isNamed := item.ID == id || item.ID == clusterScoped
		isFromChart := item.Templated && !item.IsDelegated() && item.Role != record.Left
		if isNamed && isFromChart {
			hasMoved := !isKnownPath && applied.Applications[item.Paths[0]].Releases == node.Spec.Releases()
			return item.ID, hasMoved || slices.Contains(item.Paths, node.Path)
		}
	}
	return object.ID{}, false
}

// lookUpOwn answers from the record, so that an edit by hand is drift and not a new password.
func (l *lookups) lookUpOwn(ctx context.Context, applied Prior, id object.ID) (map[string]any, error) {
	if slices.Contains(l.prior.Renewal.Objects, id) {
		return nil, nil
	}
	isVisible := !l.rotates && slices.Contains(applied.Ledger.Visible, id)
	if !isVisible && !slices.Contains(l.reveal, id) {
		l.withheld = append(l.withheld, id)
		return nil, nil
	}
	l.revealed = append(l.revealed, id)
	forms, err := l.recordedForms(ctx, id)
	if forms.Manifest == nil {
		l.unrecorded = append(l.unrecorded, id)
	}
	if forms.Shown != nil {
		l.hasPlaceholders = true
	}
	if l.vault == nil {
		return forms.AsShown(), err
	}
	return forms.Manifest, err
}

// lookUpOthers answers from the pins or the cluster. In the real render the answer has its real values.
func (l *lookups) lookUpOthers(ctx context.Context, kind schema.GroupVersionKind, id object.ID) (lookupAnswer, error) {
	// The question has the namespaces, since another application may ask the same and be allowed.
	question := pin.LookupQuestion + fmt.Sprintf("%s %s %v", kind.GroupVersion(), id, l.namespaces())
	answer, err := pin.Ask(ctx, l.cluster.Pinner, question, func() (lookupAnswer, error) {
		answer, err := l.read(ctx, kind, id)
		for _, found := range answer.Objects {
			l.conceal(found)
		}
		return answer, err
	})
	if err != nil {
		return answer, err
	}
	if answer.Refused {
		l.warnings = append(l.warnings, fmt.Sprintf(
			"A chart looks up %s, outside the application's namespace, and finds nothing.",
			strings.TrimSpace(id.String())))
	} else {
		isFound := id.Name != "" && len(answer.Objects) > 0
		isMarked := isFound && owner.Of(&unstructured.Unstructured{Object: answer.Objects[0]}) != ""
		l.cluster.Pinner.NoteLookup(question, pin.Lookup{ID: id, IsFound: isFound, IsMarked: isMarked})
	}
	hasSecrets := kind.GroupKind() == object.Secret && len(answer.Objects) > 0
	if hasSecrets || len(answer.Recorded) > 0 {
		l.hasPlaceholders = true
	}
	switch {
	case l.vault == nil:
		return answer, nil
	case hasSecrets:
		return l.withRealData(ctx, kind, id, answer)
	}
	return l.withRealForms(ctx, answer)
}

// recordedForms returns the forms in which the resource has applied an object. They are empty if it has not.
func (l *lookups) recordedForms(ctx context.Context, id object.ID) (record.Forms, error) {
	rec, err := l.cluster.Record(ctx)
	if rec == nil || l.prior.Lost {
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
func (l *lookups) namespaces() []string {
	namespaces := []string{l.node.Spec.Destination.DefaultNamespace()}
	for _, src := range l.node.Spec.Sources {
		if src.Helm != nil && src.Helm.Namespace != "" {
			namespaces = append(namespaces, src.Helm.Namespace)
		}
	}
	return namespaces
}

// read asks the cluster. A kind that the cluster does not serve has no objects.
func (l *lookups) read(ctx context.Context, kind schema.GroupVersionKind, id object.ID) (lookupAnswer, error) {
	client, err := l.cluster.Fleet.Client(ctx, id.Cluster)
	if err != nil {
		return lookupAnswer{}, err
	}
	served, err := client.Resource(ctx, kind)
	switch {
	case errors.Is(err, cluster.ErrNotServed):
		return lookupAnswer{}, nil
	case err != nil:
		return lookupAnswer{}, err
	case !served.Namespaced:
		id.Namespace = ""
	case !slices.Contains(l.namespaces(), id.Namespace):
		return lookupAnswer{Refused: true}, nil
	}
	var found []unstructured.Unstructured
	if id.Name == "" {
		query := cluster.Query{Resource: served, Namespace: id.Namespace, Labels: "!" + owner.RecordKey}
		found, _, err = client.List(ctx, query)
	} else {
		var live *unstructured.Unstructured
		live, err = client.Get(ctx, served, id.Namespace, id.Name)
		if live != nil {
			found = append(found, *live)
		}
	}
	if err != nil {
		return lookupAnswer{}, err
	}
	return l.answerWith(ctx, id.Cluster, found)
}

// answerWith leaves out the provider's records and the application's own objects. If another application of the
// resource has put hidden values into an object, the answer has that object as the plan has shown it.
func (l *lookups) answerWith(ctx context.Context, in string, found []unstructured.Unstructured) (lookupAnswer, error) {
	applied, err := l.applied(ctx)
	if err != nil {
		return lookupAnswer{}, err
	}
	answer := lookupAnswer{Recorded: map[int]object.ID{}}
	for i := range found {
		live := &found[i]
		id := object.IDOf(in, live)
		_, isOwn := ownObject(applied, l.node, id)
		isFromRecord := isOwn && !slices.Contains(l.unrecorded, id)
		if isFromRecord || live.GetLabels()[owner.RecordKey] != "" {
			continue
		}
		live.SetManagedFields(nil)
		delete(object.Map(live.Object, "metadata", "annotations"), corev1.LastAppliedConfigAnnotation)
		forms, err := l.recordedForms(ctx, id)
		if err != nil {
			return lookupAnswer{}, err
		}
		if forms.Shown != nil && id.GroupKind() != object.Secret {
			answer.Recorded[len(answer.Objects)] = id
			live.Object = forms.Shown
		}
		answer.Objects = append(answer.Objects, live.Object)
	}
	return answer, nil
}

// conceal replaces the data of a Secret, in place, with the placeholder of a generated value. A chart that reuses
// a password or else generates one then renders alike both ways. The application's own Secret keeps its tags.
func (l *lookups) conceal(fields map[string]any) {
	obj := &unstructured.Unstructured{Object: fields}
	id := object.IDOf(l.node.Cluster, obj)
	object.VisitSecretValues(obj, func(holder map[string]any, key string) {
		if holder[key] == "" {
			return
		}
		tag, wasShown := l.ledger.tagOf(secretField(id, key))
		if !wasShown || !slices.Contains(l.unrecorded, id) {
			tag = l.tag(object.NameValue(obj, key, holder[key]))
		}
		holder[key] = base64.StdEncoding.EncodeToString([]byte(object.WithTag(object.Generated, tag)))
	})
}

// concealCredentials gives the shown render placeholders, in place, for the credentials outside a Secret's data.
// A chart may put them under any name, where no mask would find them.
func (l *lookups) concealCredentials(fields map[string]any) {
	if l.vault != nil || !concealsLookups(l.prior.Ledger) {
		return
	}
	object.ReplaceCredentials(&unstructured.Unstructured{Object: fields}, func(place, text string) string {
		l.hasPlaceholders = true
		return object.WithTag(object.Sensitive, l.tag(place+text))
	})
}

// withRealForms replaces the shown forms in an answer by those that were applied.
func (l *lookups) withRealForms(ctx context.Context, answer lookupAnswer) (lookupAnswer, error) {
	for i, id := range answer.Recorded {
		forms, err := l.recordedForms(ctx, id)
		if err != nil {
			return answer, err
		}
		if forms.Manifest != nil {
			answer.Objects[i] = forms.Manifest
		}
	}
	return answer, nil
}

// withRealData returns the pinned Secrets with their live data, which must be what the plan was made with.
func (l *lookups) withRealData(
	ctx context.Context, kind schema.GroupVersionKind, id object.ID, pinned lookupAnswer,
) (lookupAnswer, error) {
	now, err := l.read(ctx, kind, id)
	if err != nil {
		return now, err
	}
	var answer lookupAnswer
	for _, shown := range pinned.Objects {
		name := object.String(shown, "metadata", "name")
		i := slices.IndexFunc(now.Objects, func(live map[string]any) bool {
			return object.String(live, "metadata", "name") == name
		})
		if i < 0 {
			// In a replacement, the Secrets of the replaced instance have gone since the plan.
			continue
		}
		live := &unstructured.Unstructured{Object: now.Objects[i]}
		concealed := live.DeepCopy().Object
		l.conceal(concealed)
		if object.Canonical(concealed["data"]) != object.Canonical(shown["data"]) {
			err := fmt.Errorf("the Secret %s/%s, which a chart looks up, has changed since the plan", id.Namespace, name)
			return answer, l.vault.fail(hint.With(err, "Nothing was changed. Plan again."))
		}
		l.vault.noteSecrets(object.ContentsOf(live))
		shown["data"] = live.Object["data"]
		answer.Objects = append(answer.Objects, shown)
	}
	return answer, nil
}
