package hidden

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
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
	// settled is that part as the last finished apply has left it.
	settled map[string]json.RawMessage
	// setAside holds, by call, values that stand in for newly generated ones.
	setAside map[string]json.RawMessage
	// histories say, by slot, what the shown render has found each call to be.
	histories map[string]history
	// inherited holds, by slot, the values that take the place of any others.
	inherited map[string]json.RawMessage

	lock sync.Mutex
	// fresh holds the keys whose values this render has generated.
	fresh map[string]bool
	// used holds, by slot, the calls of this render.
	used map[string]use
	// secrets are the real values, to be kept out of messages.
	secrets []string
	failure error
}

// use is a call of a real render, with its value.
type use struct {
	call
	history history
	value   json.RawMessage
	isFresh bool
}

// OpenVault takes from a resource's record, which may be nil, the values that the plan shows no change of.
// ofReplaced are the generated values of the instance that a create replaces, and shown is the shown render's usage.
func OpenVault(config Config, prior Prior, rec *record.Record, ofReplaced Generated, shown Usage) (*Vault, error) {
	var stored record.Vault
	switch {
	case rec != nil:
		stored = rec.Vault
		// A controller has applied values of its own, which are inherited from the live objects.
		leavesController := rec.Engine.Delegates() && !config.Root.Engine.Delegates()
		if leavesController || prior.Lost {
			stored.Generated = nil
		}
	case prior.ID == "":
		stored.Generated = ofReplaced
	case len(prior.Ledger.Calls) > 0 && !prior.Lost && prior.Home.Identity != "":
		return nil, hint.With(errors.New("the record, which holds the generated values, has gone since the plan"),
			"Nothing was changed. Plan again, with a refresh.")
	}
	if !keepsWriteOnly(config.Sensitive, prior, rec) {
		stored.WriteOnly = config.Sensitive.WriteOnly
	}
	v := &Vault{stored: stored, histories: map[string]history{}, fresh: map[string]bool{}, used: map[string]use{}}
	for _, given := range shown.answers {
		v.histories[given.Slot] = given.history
	}
	resumesRenewal := rec != nil && rec.Unfinished && stored.Generated[record.Renewed(config.Rotation)] != nil
	v.openRotation(config.Rotation, resumesRenewal || len(shown.Renewing()) > 0)
	if prior.ID == "" {
		// The plan of a create cannot know that an authority has no key to sign with.
		maps.DeleteFunc(v.generated, func(_ string, value json.RawMessage) bool { return isKeyless(value) })
	}
	v.noteSecrets(object.Hidden([]any{config.Sensitive.InState(), stored.WriteOnly}, nil))
	return v, nil
}

// openRotation chooses the values to render with. The render adds to copies, so that the record stays as it was loaded.
func (v *Vault) openRotation(rotation string, isRenewal bool) {
	v.stored.Generated = record.Merged(v.stored.Generated)
	v.settled = v.stored.Generated[rotation]
	name := rotation
	if isRenewal {
		name = record.Renewed(rotation)
	} else {
		delete(v.stored.Generated, record.Renewed(rotation))
	}
	v.generated = record.Merged(v.settled, v.stored.Generated[name])
	v.stored.Generated[name] = v.generated
}

// FallBackOn gives the vault the values that a destroy has set aside. They count as fresh, so that a value which
// stands in a live object comes first. Certificates are regenerated.
func (v *Vault) FallBackOn(setAside map[string]json.RawMessage) {
	v.setAside = record.Merged(setAside)
	maps.DeleteFunc(v.setAside, func(_ string, value json.RawMessage) bool {
		_, isPair := pairIn(value)
		return isPair
	})
}

// HasNewPassword reports whether the last render has generated anything but certificates. If so, the chart may have
// asked for a value that was set aside in a way that the vault does not recognise.
func (v *Vault) HasNewPassword() bool {
	return slices.ContainsFunc(v.uses(), func(u use) bool {
		_, isPair := pairIn(u.value)
		return u.isFresh && !isPair && v.setAside[u.Key] == nil
	})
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
func (v *Vault) Stored() record.Vault {
	stored := v.stored
	stored.Purposes = map[string]string{}
	for _, u := range v.used {
		stored.Purposes[u.Key] = u.Purpose
	}
	return stored
}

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
func (v *Vault) keep(c call, generate func() (json.RawMessage, error)) (json.RawMessage, error) {
	value := v.use(c, nil)
	if value == nil && v.setAside[c.Key] != nil {
		value = v.use(c, v.setAside[c.Key])
	}
	if value == nil {
		// Generating a key takes long, so it happens outside the lock.
		fresh, err := generate()
		if err != nil {
			return nil, err
		}
		value = v.use(c, fresh)
	}
	var decoded any
	if kubejson.Unmarshal(value, &decoded) == nil {
		v.noteSecrets(object.Hidden(decoded, nil))
	}
	return value, nil
}

// use gives a call its value. That is fresh, which may be nil, only if the call has no other: another goroutine may
// have given it one first.
func (v *Vault) use(c call, fresh json.RawMessage) json.RawMessage {
	v.lock.Lock()
	defer v.lock.Unlock()
	history := v.histories[c.Slot]
	value := v.generated[c.Key]
	switch {
	case v.inherited[c.Slot] != nil:
		value = v.inherited[c.Slot]
	case value == nil, history == renewed && bytes.Equal(value, v.settled[c.Key]):
		value = fresh
		v.fresh[c.Key] = true
	}
	if value != nil {
		v.generated[c.Key] = value
		v.used[c.Slot] = use{call: c, history: history, value: value, isFresh: v.fresh[c.Key]}
	}
	return value
}

// uses returns what the last render has taken from the vault, in a fixed order.
func (v *Vault) uses() []use {
	return slices.SortedFunc(maps.Values(v.used), func(a, b use) int { return cmp.Compare(a.Slot, b.Slot) })
}

// startOver prepares another render, which gets the inherited values, by slot, and no fresh value of the last one.
func (v *Vault) startOver(inherited map[string]json.RawMessage) {
	maps.DeleteFunc(v.generated, func(key string, _ json.RawMessage) bool { return v.fresh[key] })
	v.inherited = inherited
	v.fresh = map[string]bool{}
	v.used = map[string]use{}
}
