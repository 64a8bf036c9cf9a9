package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// roster is what a run has learned of the resources in its Terraform state. Terraform tells a provider about one
// resource at a time. It is safe for concurrent use.
type roster struct {
	lock sync.Mutex
	// members holds a member for each id whose instance has been refreshed or planned.
	members sync.Map
	// resumable are the ids of the refreshed failed creates that can go on under another id.
	resumable []string
	// fates holds a fate for each id that the run destroys or creates.
	fates sync.Map
}

func (r *roster) noteRefreshed(rec *record.Record) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if mayResumeRenamed(rec) {
		r.resumable = append(r.resumable, rec.ID)
	}
}

// member is an instance in state.
type member struct {
	instance Instance
	// isPlanned reports that Terraform has planned its update, which it does not do for a tainted instance.
	isPlanned bool
}

func (r *roster) noteMember(instance Instance, isPlanned bool) {
	r.members.Store(instance.ID, member{instance: instance, isPlanned: isPlanned})
}

// replacedBy returns the instance that the create of an id replaces. named is that instance's id, if Terraform has
// told it. Otherwise the create replaces only a tainted instance of its own id.
func (r *roster) replacedBy(id, named string) (instance Instance, isReplaced bool) {
	stored, found := r.members.Load(cmp.Or(named, id))
	known, _ := stored.(member)
	return known.instance, found && (named != "" || !known.isPlanned)
}

// resumableBy returns the ids of the failed creates that a create under an engine may resume under its own id.
func (r *roster) resumableBy(engine spec.Engine) []string {
	if engine.Delegates() {
		return nil
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.Clone(r.resumable)
}

// fate is what a run does to a resource, other than to update or replace it.
type fate int

const (
	toBeCreated fate = iota
	toBeDestroyed
)

// changesAddress is the summary of an error of noteFate.
const changesAddress = "An application changes its address"

// noteFate refuses to destroy an id at one address and create it at another. Terraform would do both at once, and the
// workloads would at best be re-created. An empty id is not known yet, and has no fate.
func (r *roster) noteFate(id string, planned fate) error {
	if id == "" {
		return nil
	}
	earlier, found := r.fates.LoadOrStore(id, planned)
	if found && earlier != planned {
		return hint.With(fmt.Errorf("this plan destroys %s at one address and creates it at another", id),
			"Add a moved block to keep its objects. To really re-create them, destroy it first, in an apply of its own.")
	}
	return nil
}

// noteCreated forgets the fate of a create that is done. Under create_before_destroy, Terraform plans the destroy of
// the replaced instance next.
func (r *roster) noteCreated(id string) { r.fates.Delete(id) }
