package hidden

import (
	"encoding/json"
	"errors"
	"maps"
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Generated holds generated values by rotation, and then by the call that asked for them.
type Generated = map[string]map[string]json.RawMessage

// Vault holds the real values during a real render. It is safe for concurrent use.
type Vault struct {
	stored record.Vault
	// generated is the present rotation's part of stored.Generated.
	generated map[string]json.RawMessage

	lock sync.Mutex
	// fresh are the calls whose values this render has generated.
	fresh []string
	// secrets are the real values, to be kept out of messages.
	secrets []string
	failure error
}

// OpenVault takes from a resource's record, which may be nil, the values that the plan shows no change of.
// ofReplaced are the generated values of the instance that a create replaces.
func OpenVault(config Config, prior Prior, rec *record.Record, ofReplaced Generated) (*Vault, error) {
	var stored record.Vault
	switch {
	case rec != nil:
		stored = rec.Vault
		if rec.Engine.Delegates() && !config.Root.Engine.Delegates() {
			// The controller has applied values of its own, which are inherited from the live objects.
			stored.Generated = nil
		}
	case prior.ID == "":
		stored.Generated = ofReplaced
	case len(prior.Ledger.Calls) > 0 && !prior.Lost && prior.Home.Identity != "":
		return nil, hint.With(errors.New("the record, which holds the generated values, has gone since the plan"),
			"Nothing was changed. Restore it, or plan again to make them anew.")
	}
	if !keepsWriteOnly(config.Sensitive, prior, rec) {
		stored.WriteOnly = config.Sensitive.WriteOnly
	}
	v := &Vault{stored: stored, generated: map[string]json.RawMessage{}}
	// The render adds to copies, so that the record stays as it was loaded.
	maps.Copy(v.generated, stored.Generated[config.Rotation])
	v.stored.Generated = Generated{}
	maps.Copy(v.stored.Generated, stored.Generated)
	v.stored.Generated[config.Rotation] = v.generated
	v.noteSecrets(object.Hidden([]any{config.Sensitive.Values, stored.WriteOnly}, nil))
	return v, nil
}

// keepsWriteOnly reports whether the plan has shown the write-only values as unchanged. The plan of a create that
// resumes a record has shown nothing as unchanged.
func keepsWriteOnly(sensitive Sensitive, prior Prior, rec *record.Record) bool {
	if rec == nil || prior.ID == "" {
		return false
	}
	return rec.Ledger.WriteOnlyVersion == sensitive.WriteOnlyVersion &&
		object.Canonical(rec.Ledger.WriteOnly) == object.Canonical(sensitive.WriteOnlyShape)
}

// Stored returns what the record has to keep.
func (v *Vault) Stored() record.Vault { return v.stored }

// Secrets returns the texts that no message may contain.
func (v *Vault) Secrets() []string {
	v.lock.Lock()
	defer v.lock.Unlock()
	return v.secrets
}

// Failure returns the cause of a failed render, if that is safe to show, and else nil. The render's own error has
// lost its details, since they could contain a real value.
func (v *Vault) Failure() error {
	v.lock.Lock()
	defer v.lock.Unlock()
	return v.failure
}

func (v *Vault) fail(err error) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.failure = err
	return err
}

func (v *Vault) noteSecrets(texts []string) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.secrets = append(v.secrets, texts...)
}

// keep returns the value of a call, and generates it if the vault has none.
func (v *Vault) keep(call string, generate func() (json.RawMessage, error)) (json.RawMessage, error) {
	v.lock.Lock()
	value := v.generated[call]
	v.lock.Unlock()
	if value == nil {
		// Generating a key takes long, so it happens outside the lock.
		fresh, err := generate()
		if err != nil {
			return nil, err
		}
		value = v.add(call, fresh)
	}
	var decoded any
	if kubejson.Unmarshal(value, &decoded) == nil {
		v.noteSecrets(object.Hidden(decoded, nil))
	}
	return value, nil
}

// add returns the value that a call has in the end: another goroutine may have added one first.
func (v *Vault) add(call string, value json.RawMessage) json.RawMessage {
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.generated[call] == nil {
		v.generated[call] = value
		v.fresh = append(v.fresh, call)
	}
	return v.generated[call]
}
