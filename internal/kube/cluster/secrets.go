package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// ErrPending means that an answer depends on a value that is unknown until the apply.
var ErrPending = errors.New("is not known yet")

// secretIndex holds the Secrets of Argo CD's types that a run has read or planned.
type secretIndex struct {
	secretsLock sync.Mutex
	// stored holds a *secretList for each secretQuery.
	stored sync.Map
	// planned are in the home cluster, by type and then by "<namespace>/<name>".
	planned map[string]map[string]*unstructured.Unstructured
	// withdrawn are the Secrets of the home cluster that this run removes.
	withdrawn sync.Map
	// pending describes, by type, a planned Secret that is not wholly known.
	pending map[string]string
}

type secretQuery struct{ cluster, namespace, secretType string }

func newSecretIndex() *secretIndex {
	return &secretIndex{
		planned: map[string]map[string]*unstructured.Unstructured{}, pending: map[string]string{},
	}
}

// Plan makes the run see a Secret of the home cluster as it will be once applied.
func (x *secretIndex) Plan(secret *unstructured.Unstructured) {
	x.secretsLock.Lock()
	defer x.secretsLock.Unlock()
	secretType := secret.GetLabels()[spec.SecretTypeLabel]
	if x.planned[secretType] == nil {
		x.planned[secretType] = map[string]*unstructured.Unstructured{}
	}
	x.withdrawn.Delete(object.IDOf(Home, secret))
	x.planned[secretType][secret.GetNamespace()+"/"+secret.GetName()] = secret
}

// Withdraw makes generators pass over a Secret that this run removes. It still serves as a
// connection, so that what was applied to its cluster can be pruned.
func (x *secretIndex) Withdraw(secret object.ID) { x.withdrawn.Store(secret, true) }

// IsWithdrawn reports whether this run removes a Secret of the home cluster.
func (x *secretIndex) IsWithdrawn(secret object.ID) bool {
	_, withdrawn := x.withdrawn.Load(secret)
	return withdrawn
}

// PlanUnknown notes that a Secret cannot be known before the apply.
func (x *secretIndex) PlanUnknown(secretType, description string) {
	x.secretsLock.Lock()
	defer x.secretsLock.Unlock()
	x.pending[secretType] = description
}

// Pending describes a planned Secret of a type that is not known yet, or is empty.
func (x *secretIndex) Pending(secretType string) string {
	x.secretsLock.Lock()
	defer x.secretsLock.Unlock()
	return x.pending[secretType]
}

// PlannedSecrets returns the Secrets of a type that this run has planned.
func (x *secretIndex) PlannedSecrets(secretType string) []*unstructured.Unstructured {
	x.secretsLock.Lock()
	defer x.secretsLock.Unlock()
	var secrets []*unstructured.Unstructured
	for _, key := range slices.Sorted(maps.Keys(x.planned[secretType])) {
		secrets = append(secrets, x.planned[secretType][key])
	}
	return secrets
}

// StoredSecrets returns the Secrets of a type in some namespaces of a cluster, as they were when the run first asked.
func (f *Fleet) StoredSecrets(
	ctx context.Context, cluster, secretType string, namespaces []string,
) ([]*unstructured.Unstructured, error) {
	client, err := f.Client(ctx, cluster)
	if err != nil {
		return nil, err
	}
	found, errs := make([][]*unstructured.Unstructured, len(namespaces)), make([]error, len(namespaces))
	var group sync.WaitGroup
	for i, namespace := range namespaces {
		stored, _ := f.stored.LoadOrStore(secretQuery{cluster, namespace, secretType}, &secretList{})
		group.Go(func() { found[i], errs[i] = stored.(*secretList).get(ctx, client, namespace, secretType) })
	}
	group.Wait()
	if failed := slices.IndexFunc(errs, func(err error) bool { return err != nil }); failed >= 0 {
		return slices.Concat(found[:failed]...), errs[failed]
	}
	return slices.Concat(found...), nil
}

// secretList is the answer to a secretQuery, once that has been read.
type secretList struct {
	lock    sync.Mutex
	isRead  bool
	secrets []*unstructured.Unstructured
}

func (s *secretList) get(
	ctx context.Context, client *Client, namespace, secretType string,
) ([]*unstructured.Unstructured, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.isRead {
		query := Query{Resource: Secrets, Namespace: namespace, Labels: spec.SecretTypeLabel + "=" + secretType}
		secrets, _, err := client.List(ctx, query)
		if err != nil {
			return nil, fmt.Errorf("reading the %s Secrets in %s: %w", secretType, namespace, err)
		}
		for i := range secrets {
			s.secrets = append(s.secrets, &secrets[i])
		}
		s.isRead = true
	}
	return s.secrets, nil
}
