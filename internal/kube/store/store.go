// Package store keeps records in Secrets of the home cluster.
package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	// Format is the latest version of the stored form. Only a record that is handed over has it: a release
	// that reads directFormat alone would take a controller's objects for its own.
	Format       = 2
	directFormat = 1

	secretType = owner.Prefix + "record"
	// chunkLabel tells the Secrets that continue a record from its first one.
	chunkLabel   = owner.Prefix + "chunk"
	headSelector = owner.RecordKey + ",!" + chunkLabel
	namePrefix   = "gitops."
	// A Secret holds at most 1 MiB.
	chunkSize = 768 << 10

	formatKey  = "format"
	payloadKey = "record"
	chunksKey  = "chunks"
)

// Store keeps records in Secrets of the home cluster. A record's first Secret holds
// the start of it and names the Secrets that hold the rest. Those are named by their
// content and written first, so that one write switches from the old record to the new.
type Store struct{ Client *cluster.Client }

// Name is that of the first Secret of a record, and of the Lease that guards it.
func Name(id string) string {
	_, name := record.SplitID(id)
	return namePrefix + name
}

// Load returns the record of id, or nil if the server says that there is none.
func (s Store) Load(ctx context.Context, id string) (*record.Record, error) {
	namespace, _ := record.SplitID(id)
	head, err := s.get(ctx, namespace, Name(id))
	if head == nil {
		return nil, err
	}
	return s.open(ctx, head)
}

// get returns nil for a Secret that is not found.
func (s Store) get(ctx context.Context, namespace, name string) (secret *corev1.Secret, err error) {
	err = s.Client.Read(ctx, func() (err error) {
		secret, err = s.Client.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the record: %w", err)
	}
	return secret, nil
}

// List returns the records of a namespace. It passes over those that this release
// cannot read, which only their own resource has to report.
func (s Store) List(ctx context.Context, namespace string) ([]*record.Record, error) {
	var heads *corev1.SecretList
	err := s.Client.Read(ctx, func() (err error) {
		heads, err = s.Client.Secrets(namespace).List(ctx, metav1.ListOptions{LabelSelector: headSelector})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the records: %w", err)
	}
	var records []*record.Record
	for i := range heads.Items {
		if rec, err := s.open(ctx, &heads.Items[i]); err == nil {
			records = append(records, rec)
		}
	}
	return records, nil
}

func (s Store) open(ctx context.Context, head *corev1.Secret) (*record.Record, error) {
	location := head.Namespace + "/" + head.Name
	if head.Type != secretType {
		return nil, hint.With(fmt.Errorf("the Secret %s is not a record of this provider", location), "Choose another name or control_namespace.")
	}
	if format, _ := strconv.Atoi(string(head.Data[formatKey])); format > Format {
		return nil, hint.With(fmt.Errorf("the record %s has format %d, and this release reads up to %d", location, format, Format),
			"Upgrade the provider. The record was left as it is.")
	}
	damaged := func(cause error) error {
		return hint.With(fmt.Errorf("the record %s is damaged: %w", location, cause),
			"Restore it, or delete that Secret: the next apply then takes back the objects that the sources still render.")
	}
	payload := slices.Clip(head.Data[payloadKey])
	for _, name := range strings.Fields(string(head.Data[chunksKey])) {
		chunk, err := s.get(ctx, head.Namespace, name)
		if err != nil {
			return nil, err
		} else if chunk == nil {
			return nil, damaged(fmt.Errorf("its Secret %s is not found", name))
		}
		payload = append(payload, chunk.Data[payloadKey]...)
	}
	rec, err := compact.Unmarshal[record.Record](payload)
	if err != nil {
		return nil, damaged(err)
	}
	rec.Stored.Version, rec.Stored.Chunked = head.ResourceVersion, len(head.Data[chunksKey]) > 0
	return &rec, nil
}

// Save stores record, unless another run has written it since it was loaded.
func (s Store) Save(ctx context.Context, rec *record.Record) error {
	payload, err := compact.Marshal(rec)
	if err != nil {
		return fmt.Errorf("encoding the record: %w", err)
	}
	namespace, _ := record.SplitID(rec.ID)
	chunks := slices.Collect(slices.Chunk(payload, chunkSize))
	var names []string
	for _, chunk := range chunks[1:] {
		sum := sha256.Sum256(chunk)
		secret := newSecret(rec.ID, fmt.Sprintf("gitops-chunk.%s.%x", owner.Hash(rec.ID), sum[:12]), chunk)
		secret.Labels[chunkLabel] = "true"
		if _, err := s.put(ctx, namespace, secret); err != nil {
			return err
		}
		names = append(names, secret.Name)
	}
	head := newSecret(rec.ID, Name(rec.ID), chunks[0])
	head.Data[formatKey] = []byte(strconv.Itoa(formatOf(rec)))
	head.Data[chunksKey] = []byte(strings.Join(names, "\n"))
	head.ResourceVersion = rec.Stored.Version
	if head, err = s.put(ctx, namespace, head); err != nil {
		return err
	}
	hadChunks := rec.Stored.Chunked
	if rec.Stored.Version, rec.Stored.Chunked = head.ResourceVersion, len(names) > 0; !hadChunks {
		return nil
	}
	return s.deleteChunks(ctx, rec.ID, names)
}

// put creates a Secret, or updates it if it has a version. Finding it there already is no fault.
func (s Store) put(ctx context.Context, namespace string, secret *corev1.Secret) (stored *corev1.Secret, err error) {
	err = s.Client.Write(ctx, func() (err error) {
		if secrets := s.Client.Secrets(namespace); secret.ResourceVersion == "" {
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
	if stored, _ = s.get(ctx, namespace, secret.Name); stored != nil && maps.EqualFunc(stored.Data, secret.Data, bytes.Equal) {
		return stored, nil
	}
	return nil, writeError(err)
}

func newSecret(id, name string, payload []byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{owner.RecordKey: owner.Hash(id)}},
		Type:       secretType,
		Data:       map[string][]byte{payloadKey: bytes.Clone(payload)},
	}
}

func writeError(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return hint.With(errors.New("another run has written the record in the meantime"),
			"Let that run finish and plan again. Two resources must not have the same name and control_namespace.")
	}
	return fmt.Errorf("writing the record: %w", err)
}

// Delete removes a record, unless another run has written it since it was loaded.
func (s Store) Delete(ctx context.Context, rec *record.Record) error {
	// Only the first Secret leads to the others, so it goes last, and first lets go of them.
	if rec.Stored.Chunked {
		rec = &record.Record{ID: rec.ID, Instance: rec.Instance, Clusters: rec.Clusters, Unfinished: true, Stored: record.Stored{Version: rec.Stored.Version}}
		if err := s.Save(ctx, rec); err != nil {
			return err
		}
	}
	if err := s.deleteChunks(ctx, rec.ID, nil); err != nil {
		return err
	}
	namespace, _ := record.SplitID(rec.ID)
	return s.deleteSecret(ctx, namespace, Name(rec.ID), &metav1.Preconditions{ResourceVersion: &rec.Stored.Version})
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

func formatOf(r *record.Record) int {
	if !r.Engine.Delegates() {
		return directFormat
	}
	return Format
}
