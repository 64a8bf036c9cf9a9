package delegate

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

var errNoSubject = errors.New("the controller has no object for the application")

// subjectOf returns an application or a set as its controller has it. entriesAt gives the objects of a path.
func subjectOf(
	ctx context.Context, clusters cluster.Access,
	path string, application record.Application, entriesAt func(path string) []*record.Entry,
) (subject Subject, err error) {
	subject.Revisions = application.Reviewed.Revisions
	for _, entry := range entriesAt(path) {
		if entry.IsHandedOver() {
			subject.Objects = append(subject.Objects, manifestOf(entry))
		} else if application.IsSet() {
			subject.Generated = append(subject.Generated, manifestOf(entry))
		}
	}
	// A nested application is a workload of its parent, and lives on the parent's destination.
	where := cluster.Home
	for _, entry := range entriesAt(record.Parent(path)) {
		isItself := entry.GroupKind() == application.Identity.GroupKind() && entry.Name == application.Identity.Name
		if isItself && entry.AppliedBy.Nests() {
			subject.Objects = []*unstructured.Unstructured{manifestOf(entry)}
			where = entry.Cluster
		}
	}
	if subject.Objects == nil {
		return subject, errNoSubject
	}
	subject.Client, err = clusters.Client(ctx, where)
	return subject, err
}

// manifestOf returns an object as the plan shows it. For an entry of a lost record that is only its identity.
func manifestOf(entry *record.Entry) *unstructured.Unstructured {
	if entry.Manifest != nil {
		return &unstructured.Unstructured{Object: entry.AsShown()}
	}
	manifest := &unstructured.Unstructured{}
	manifest.SetGroupVersionKind(entry.GroupVersionKind())
	manifest.SetNamespace(entry.Namespace)
	manifest.SetName(entry.Name)
	return manifest
}
