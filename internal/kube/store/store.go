// Package store keeps records in Secrets of the home cluster.
//
// A record's first Secret, its head, holds the start of it and names the chunks that hold the rest. Chunks are
// named by their content and written first, so that one write switches from the old record to the new.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Store reads and writes the records in one cluster.
type Store struct{ Client *cluster.Client }

// Load returns the record of id, or nil if the server says that there is none.
func (s Store) Load(ctx context.Context, id string) (*record.Record, error) {
	namespace, _ := record.SplitID(id)
	head, err := s.get(ctx, namespace, Name(id))
	if head == nil {
		return nil, err
	}
	return decode(head, s.getter(ctx))
}

// List returns the records of a namespace, without those that are unreadable.
func (s Store) List(ctx context.Context, namespace string) ([]*record.Record, error) {
	var heads *corev1.SecretList
	err := s.Client.Read(ctx, func() (err error) {
		heads, err = s.Client.Secrets(namespace).List(ctx, metav1.ListOptions{LabelSelector: headSelector})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the records: %w", err)
	}
	return decodeReadable(heads.Items, s.getter(ctx))
}

func (s Store) getter(ctx context.Context) secretGetter {
	return func(namespace, name string) (*corev1.Secret, error) { return s.get(ctx, namespace, name) }
}

// get returns nil for a Secret that is not found.
func (s Store) get(ctx context.Context, namespace, name string) (secret *corev1.Secret, err error) {
	err = s.Client.Read(ctx, func() (err error) {
		secret, err = s.Client.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the record: %w", err)
	}
	return secret, nil
}

// Save stores rec, unless another run has written it since it was loaded.
func (s Store) Save(ctx context.Context, rec *record.Record) error {
	head, chunks, err := encode(rec)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		if _, err := s.put(ctx, chunk); err != nil {
			return err
		}
	}
	if head, err = s.put(ctx, head); err != nil {
		return err
	}
	hadChunks := rec.Stored.Chunked
	rec.Stored = storedAs(head, len(chunks))
	if !hadChunks {
		return nil
	}
	return s.deleteChunks(ctx, rec.ID, namesOf(chunks))
}

// put creates a Secret, or updates it if it has a version. Finding it there already is no fault.
func (s Store) put(ctx context.Context, secret *corev1.Secret) (stored *corev1.Secret, err error) {
	secrets := s.Client.Secrets(secret.Namespace)
	err = s.Client.Write(ctx, func() (err error) {
		if secret.ResourceVersion == "" {
			stored, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
		} else {
			stored, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
		}
		return err
	})
	if err == nil {
		return stored, nil
	}
	// Whatever the answer, the server may have taken the write.
	stored, _ = s.get(ctx, secret.Namespace, secret.Name)
	if stored != nil && maps.EqualFunc(stored.Data, secret.Data, bytes.Equal) {
		return stored, nil
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return nil, hint.With(errors.New("another run has written the record in the meantime"),
			"Let that run finish and plan again. Two resources must not have the same name and control_namespace.")
	}
	return nil, fmt.Errorf("writing the record: %w", err)
}

// Delete removes a record, unless another run has written it since it was loaded.
func (s Store) Delete(ctx context.Context, rec *record.Record) error {
	// Only the head leads to the chunks, so it goes last. It must not name chunks that are gone, so it is emptied first.
	if rec.Stored.Chunked {
		rec = &record.Record{
			ID: rec.ID, Instance: rec.Instance, Clusters: rec.Clusters, Unfinished: true,
			Stored: record.Stored{Version: rec.Stored.Version},
		}
		if err := s.Save(ctx, rec); err != nil {
			return err
		}
	}
	if err := s.deleteChunks(ctx, rec.ID, nil); err != nil {
		return err
	}
	unchanged := &metav1.Preconditions{ResourceVersion: &rec.Stored.Version}
	return s.deleteSecret(ctx, rec.ControlNamespace(), Name(rec.ID), unchanged)
}

func (s Store) deleteChunks(ctx context.Context, id string, except []string) error {
	namespace, _ := record.SplitID(id)
	chunks, err := s.Client.ListMetadata(ctx, cluster.Query{
		Resource: cluster.Secrets, Namespace: namespace,
		Labels: chunkLabel + "," + owner.RecordKey + "=" + owner.Hash(id),
	})
	for _, chunk := range chunks {
		if !slices.Contains(except, chunk.GetName()) {
			err = errors.Join(err, s.deleteSecret(ctx, namespace, chunk.GetName(), nil))
		}
	}
	return err
}

func (s Store) deleteSecret(ctx context.Context, namespace, name string, preconditions *metav1.Preconditions) error {
	err := s.Client.Write(ctx, func() error {
		return s.Client.Secrets(namespace).Delete(ctx, name, metav1.DeleteOptions{Preconditions: preconditions})
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting the record: %w", err)
	}
	return nil
}
