package store

import (
	"encoding/base64"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// recordOfSize returns a record that gzip cannot bring below about that many bytes.
func recordOfSize(size int) *record.Record {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return &record.Record{ID: "control/shop", Spec: base64.StdEncoding.EncodeToString(noise)}
}

// secrets are encoded records, by the names of their Secrets.
type secrets map[string]*corev1.Secret

func (s secrets) add(t *testing.T, rec *record.Record) (head *corev1.Secret, chunks []*corev1.Secret) {
	t.Helper()
	head, chunks, err := encode(rec)
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range append(chunks, head) {
		s[secret.Name] = secret
	}
	return head, chunks
}

func (s secrets) get(_, name string) (*corev1.Secret, error) { return s[name], nil }

func TestARecordOfAnySizeComesBackWhole(t *testing.T) {
	for size, wantChunks := range map[int]int{0: 0, chunkSize * 9 / 10: 0, chunkSize * 11 / 10: 1, chunkSize * 21 / 10: 2} {
		rec, stored := recordOfSize(size), secrets{}
		head, chunks := stored.add(t, rec)
		head.ResourceVersion = "7"
		if len(chunks) != wantChunks {
			t.Errorf("%d bytes take %d chunks, want %d", size, len(chunks), wantChunks)
		}
		for name, secret := range stored {
			if length := len(secret.Data[payloadKey]); length > chunkSize {
				t.Errorf("%s has %d bytes", name, length)
			}
			if isChunk := secret.Labels[chunkLabel] != ""; isChunk == (name == "gitops.shop") {
				t.Errorf("%s is labelled as a chunk: %t", name, isChunk)
			}
		}
		got, err := decode(head, stored.get)
		if err != nil {
			t.Fatal(err)
		}
		if want := (record.Stored{Version: "7", Chunked: wantChunks > 0}); got.Spec != rec.Spec || got.Stored != want {
			t.Errorf("%d bytes come back as %d characters and %+v, want %d and %+v", size, len(got.Spec), got.Stored, len(rec.Spec), want)
		}
	}
}

// A save that stops after its chunks must leave the old record readable.
func TestNewChunksOverwriteNoOldOnes(t *testing.T) {
	stored := secrets{}
	_, old := stored.add(t, recordOfSize(chunkSize*11/10))
	_, changed := stored.add(t, recordOfSize(chunkSize*12/10))
	if old[0].Name == changed[0].Name {
		t.Errorf("two contents have the chunk %s", old[0].Name)
	}
}

func TestOnlyARecordUnderAControllerHasFormatTwo(t *testing.T) {
	for engine, want := range map[spec.Engine]string{spec.Direct: "1", spec.ArgoCD: "2", spec.Flux: "2"} {
		head, _ := secrets{}.add(t, &record.Record{ID: "control/shop", Engine: engine})
		if got := string(head.Data[formatKey]); got != want {
			t.Errorf("%s has format %s, want %s", engine.Name(), got, want)
		}
	}
}

func TestWhatIsUnreadable(t *testing.T) {
	for want, damage := range map[string]func(head *corev1.Secret){
		"is not a record of this provider":             func(head *corev1.Secret) { head.Type = corev1.SecretTypeOpaque },
		"has format 3, and this version reads up to 2": func(head *corev1.Secret) { head.Data[formatKey] = []byte("3") },
		"is damaged: its Secret lost is not found":     func(head *corev1.Secret) { head.Data[chunksKey] = []byte("lost") },
		"control/gitops.shop is damaged":               func(head *corev1.Secret) { head.Data[payloadKey] = []byte("text") },
	} {
		stored := secrets{}
		head, _ := stored.add(t, &record.Record{ID: "control/shop"})
		other, _ := stored.add(t, &record.Record{ID: "control/other"})
		damage(head)
		_, err := decode(head, stored.get)
		if !IsUnreadable(err) || !strings.Contains(err.Error(), want) || hint.Of(err) == "" {
			t.Errorf("got %v, want an unreadable record that %s, and a next step", err, want)
		}
		listed, err := decodeReadable([]corev1.Secret{*head, *other}, stored.get)
		if err != nil || len(listed) != 1 || listed[0].ID != "control/other" {
			t.Errorf("beside a record that %s, the list has %d records and %v", want, len(listed), err)
		}
	}
}

func TestARecordOfAnUnknownEngineIsUnreadable(t *testing.T) {
	stored := secrets{}
	head, _ := stored.add(t, &record.Record{ID: "control/shop", Engine: "later"})
	if _, err := decode(head, stored.get); !IsUnreadable(err) || hint.Of(err) != upgrade {
		t.Errorf("got %v", err)
	}
}

func TestAFailedReadOfAChunkFailsTheList(t *testing.T) {
	head, _ := secrets{}.add(t, recordOfSize(chunkSize*11/10))
	outage := errors.New("503")
	_, err := decodeReadable([]corev1.Secret{*head}, func(_, _ string) (*corev1.Secret, error) { return nil, outage })
	if !errors.Is(err, outage) {
		t.Errorf("got %v, want the failure of the read", err)
	}
}

func TestARecordThatChangesWhileItIsReadIsNotDamaged(t *testing.T) {
	stale, _ := secrets{}.add(t, recordOfSize(chunkSize*11/10))
	saved := secrets{}
	saved.add(t, &record.Record{ID: "control/shop", Spec: "new", Stored: record.Stored{Version: "2"}})
	for name, c := range map[string]struct {
		now  secrets
		want []string
	}{"saved again": {saved, []string{"new"}}, "deleted": {secrets{}, nil}} {
		listed, err := decodeReadable([]corev1.Secret{*stale}, c.now.get)
		var got []string
		for _, rec := range listed {
			got = append(got, rec.Spec)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}
