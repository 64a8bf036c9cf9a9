package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	// Format is the latest version of the stored form. Only a record that is handed over has it: a version of the
	// provider that reads directFormat alone would take a controller's objects for its own.
	Format       = 2
	directFormat = 1

	secretType = owner.Prefix + "record"
	// chunkLabel tells the Secrets that continue a record from its head.
	chunkLabel   = owner.Prefix + "chunk"
	headSelector = owner.RecordKey + ",!" + chunkLabel
	namePrefix   = "gitops."
	// A Secret holds at most 1 MiB.
	chunkSize = 768 << 10

	formatKey  = "format"
	payloadKey = "record"
	chunksKey  = "chunks"
)

// upgrade is the next step for a record that a later version of the provider has written.
const upgrade = "Upgrade the provider. The record was left as it is."

// Name is the name of a record's head, and of the Lease that guards the record.
func Name(id string) string {
	_, name := record.SplitID(id)
	return namePrefix + name
}

// encode returns the Secrets of a record. The head has the start of it, and names the chunks that have the rest.
func encode(rec *record.Record) (head *corev1.Secret, chunks []*corev1.Secret, err error) {
	payload, err := compact.Marshal(rec)
	if err != nil {
		return nil, nil, fmt.Errorf("encoding the record: %w", err)
	}
	parts := slices.Collect(slices.Chunk(payload, chunkSize))
	for _, part := range parts[1:] {
		sum := sha256.Sum256(part)
		chunk := newSecret(rec.ID, fmt.Sprintf("gitops-chunk.%s.%x", owner.Hash(rec.ID), sum[:12]), part)
		chunk.Labels[chunkLabel] = "true"
		chunks = append(chunks, chunk)
	}
	format := directFormat
	if rec.Engine.Delegates() {
		format = Format
	}
	head = newSecret(rec.ID, Name(rec.ID), parts[0])
	head.ResourceVersion = rec.Stored.Version
	head.Data[formatKey] = []byte(strconv.Itoa(format))
	head.Data[chunksKey] = []byte(strings.Join(namesOf(chunks), "\n"))
	return head, chunks, nil
}

func newSecret(id, name string, payload []byte) *corev1.Secret {
	namespace, _ := record.SplitID(id)
	labels := map[string]string{owner.RecordKey: owner.Hash(id)}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels},
		Type:       secretType,
		Data:       map[string][]byte{payloadKey: bytes.Clone(payload)},
	}
}

func namesOf(secrets []*corev1.Secret) []string {
	var names []string
	for _, secret := range secrets {
		names = append(names, secret.Name)
	}
	return names
}

// secretGetter reads a Secret, and returns nil for one that is not found.
type secretGetter func(namespace, name string) (*corev1.Secret, error)

// unreadableError is a fault of what is stored, and not of the request for it.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

// IsUnreadable reports that a Secret was read, and is no record, is damaged or has a newer format.
func IsUnreadable(err error) bool {
	_, found := errors.AsType[unreadableError](err)
	return found
}

// decode returns the record that starts in head, or nil if that has been deleted meanwhile.
func decode(head *corev1.Secret, get secretGetter) (*record.Record, error) {
	if err := checkFormat(head); err != nil {
		return nil, unreadableError{err}
	}
	payload := slices.Clip(head.Data[payloadKey])
	names := strings.Fields(string(head.Data[chunksKey]))
	for _, name := range names {
		chunk, err := get(head.Namespace, name)
		if err != nil {
			return nil, err
		}
		if chunk == nil {
			return decodeLatest(head, name, get)
		}
		payload = append(payload, chunk.Data[payloadKey]...)
	}
	rec, err := compact.Unmarshal[record.Record](payload)
	if err != nil {
		return nil, damaged(head, err)
	}
	if !slices.Contains(spec.Engines(), rec.Engine) {
		// An engine without capabilities would pass for the direct one, and its workloads for the provider's own.
		err := fmt.Errorf("the record %s has the engine %s, which this version lacks", locationOf(head), rec.Engine)
		return nil, unreadableError{hint.With(err, upgrade)}
	}
	rec.CompleteData()
	rec.Stored = storedAs(head, len(names))
	return &rec, nil
}

func storedAs(head *corev1.Secret, chunks int) record.Stored {
	return record.Stored{Version: head.ResourceVersion, Chunked: chunks > 0, Created: head.CreationTimestamp.Time}
}

// decodeLatest deals with a missing chunk. A run that has saved the record since head was read has deleted
// the old chunks, so the record is damaged only if its head is still the same.
func decodeLatest(head *corev1.Secret, missing string, get secretGetter) (*record.Record, error) {
	latest, err := get(head.Namespace, head.Name)
	if latest == nil {
		return nil, err
	}
	if latest.ResourceVersion == head.ResourceVersion {
		return nil, damaged(head, fmt.Errorf("its Secret %s is not found", missing))
	}
	return decode(latest, get)
}

// decodeReadable is decode for many heads. It passes over the unreadable ones, which only their own resource
// has to report. A failed request is an error, since the record behind it may claim any object.
func decodeReadable(heads []corev1.Secret, get secretGetter) ([]*record.Record, error) {
	var records []*record.Record
	for i := range heads {
		rec, err := decode(&heads[i], get)
		if err != nil && !IsUnreadable(err) {
			return nil, err
		}
		if rec != nil {
			records = append(records, rec)
		}
	}
	return records, nil
}

func checkFormat(head *corev1.Secret) error {
	if head.Type != secretType {
		err := fmt.Errorf("the Secret %s is not a record of this provider", locationOf(head))
		return hint.With(err, "Choose another name or control_namespace.")
	}
	if format, _ := strconv.Atoi(string(head.Data[formatKey])); format > Format {
		err := fmt.Errorf("the record %s has format %d, and this version reads up to %d", locationOf(head), format, Format)
		return hint.With(err, upgrade)
	}
	return nil
}

func damaged(head *corev1.Secret, cause error) error {
	err := fmt.Errorf("the record %s is damaged: %w", locationOf(head), cause)
	return unreadableError{hint.With(err,
		"Restore it, or delete that Secret: the next apply then takes back the objects that the sources still render.")}
}

func locationOf(secret *corev1.Secret) string { return secret.Namespace + "/" + secret.Name }
