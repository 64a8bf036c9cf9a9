package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// vault holds the real values during the real render.
type vault struct {
	record.Vault
	// generated is the present rotation's part of Generated.
	generated map[string]json.RawMessage

	lock sync.Mutex
	// fresh are the calls whose values this render has made.
	fresh []string
	// texts are the real values, to be kept out of messages.
	texts []string
	// failure is a fault that is safe to name, which a real render's own error is not.
	failure error
}

func (v *vault) note(texts ...string) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.texts = append(v.texts, texts...)
}

func (v *vault) fail(err error) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.failure = err
	return err
}

// keep returns the value of a call, made once. Making a key takes long, so that happens outside the lock.
func (v *vault) keep(call string, generate func() (json.RawMessage, error)) (value json.RawMessage, err error) {
	v.lock.Lock()
	value = v.generated[call]
	v.lock.Unlock()
	if value == nil {
		if value, err = generate(); err != nil {
			return nil, err
		}
		v.lock.Lock()
		if v.generated[call] == nil {
			v.generated[call], v.fresh = value, append(v.fresh, call)
		}
		value = v.generated[call]
		v.lock.Unlock()
	}
	var decoded any
	if kubejson.Unmarshal(value, &decoded) == nil {
		v.note(object.Hidden(decoded, nil)...)
	}
	return value, nil
}

// record returns the resource's stored record, or nil. Only this resource's apply changes it.
func (p *pinner) record(ctx context.Context) (*record.Record, error) {
	p.recordOnce.Do(func() { p.stored, p.recordErr = p.run.Record(ctx, cmp.Or(p.given.ID, p.input.ID())) })
	return p.stored, p.recordErr
}

// Record returns the stored record of id, or nil.
func (r *Run) Record(ctx context.Context, id string) (*record.Record, error) {
	client, err := r.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return nil, err
	}
	return store.Store{Client: client}.Load(ctx, id)
}

// openVault takes from the record the values that this plan shows no change of.
func (p *pinner) openVault(ctx context.Context) error {
	rec, err := p.record(ctx)
	if err != nil {
		return err
	}
	sensitive, v := p.input.Sensitive, p.vault
	switch {
	case rec != nil:
		if v.Vault = rec.Vault; rec.Engine != spec.Direct && p.input.Root.Engine == spec.Direct {
			// These were never applied. The controller's own are inherited from the cluster.
			v.Generated = nil
		}
	case p.given.ID == "":
		v.Generated = p.run.handed(p.input.ID()).generated
	case len(p.given.Calls) > 0 && !p.given.Lost && p.given.Home.Identity != "":
		return hint.With(errors.New("the record, which holds the generated values, has gone since the plan"), "Nothing was changed. Restore it, or plan again to make them anew.")
	}
	if v.Generated = maps.Clone(v.Generated); v.Generated == nil {
		v.Generated = map[string]map[string]json.RawMessage{}
	}
	v.generated = map[string]json.RawMessage{}
	maps.Copy(v.generated, v.Generated[p.input.Rotation])
	v.Generated[p.input.Rotation] = v.generated
	// A create that resumes has shown nothing as unchanged.
	if rec == nil || p.given.ID == "" || rec.Ledger.WriteOnlyVersion != sensitive.WriteOnlyVersion ||
		object.Canonical(rec.Ledger.WriteOnly) != object.Canonical(sensitive.WriteOnlyShape) {
		v.WriteOnly = sensitive.WriteOnly
	}
	v.note(object.Hidden([]any{sensitive.Values, v.WriteOnly}, nil)...)
	return nil
}
