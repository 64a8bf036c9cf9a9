package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// claimSet is the objects and applications that one resource has, or will have.
type claimSet map[object.ID]tree.Claim

// claims keeps two resources from having one object, since they would undo each other's work for ever. It knows the
// resources that this run has planned, and those of any state that have a record in the same control namespace.
// It is safe for concurrent use.
type claims struct {
	lock sync.Mutex
	// planned and digests hold the claims and the configuration's digest of each planned resource, by id.
	planned map[string]claimSet
	digests map[string]string
	// records are by control namespace.
	records map[string][]*record.Record

	yields yields
}

// claimant is a resource whose claims are checked.
type claimant struct {
	// priorID is empty for a create.
	id, priorID string
	// digest is that of its configuration.
	digest string
	adopts bool
	wanted claimSet
	// remembered has what the resource, or the instance that it replaces, has already.
	remembered plan.Memory
}

// check notes a resource's claims, and refuses those that clash. list returns the records of a control namespace, and
// is called only if they matter.
func (c *claims) check(who claimant, list func(namespace string) ([]*record.Record, error)) error {
	c.lock.Lock()
	defer c.lock.Unlock()
	if err := c.notePlanned(who); err != nil {
		return err
	}
	// Whatever adopt says, two resources of one run cannot both have an object.
	if conflicts := who.clashes(who.wanted, c.planned); len(conflicts) > 0 {
		return conflictErrors(conflicts, "It can belong to only one resource. Remove it from one of them. "+orYield)
	}
	fresh := who.newClaims()
	if len(fresh) == 0 || who.adopts {
		return nil
	}
	namespace, _ := record.SplitID(who.id)
	if _, isListed := c.records[namespace]; !isListed {
		records, err := list(namespace)
		if err != nil {
			return err
		}
		c.records[namespace] = records
	}
	others := who.othersIn(c.records[namespace])
	for _, id := range c.yields.ids() {
		delete(others, id)
	}
	return conflictErrors(who.clashes(fresh, others),
		"It can belong to only one resource. Remove it from one of them or, to move it here, set adopt = true. "+
			"If the resource or its for_each key was only renamed, add a moved block. "+orYield)
}

const orYield = "If the first only installs it for the second, " +
	"give the first sync_policy.bootstrap_only, and put it in the second's depends_on."

// notePlanned refuses a second configuration of one id. Terraform may plan the same resource twice.
func (c *claims) notePlanned(who claimant) error {
	if c.planned == nil {
		c.planned = map[string]claimSet{}
		c.digests = map[string]string{}
		c.records = map[string][]*record.Record{}
	}
	if earlier, isPlanned := c.digests[who.id]; isPlanned && earlier != who.digest {
		return hint.With(fmt.Errorf("two resources have the id %s", who.id), "Give one of them another name.")
	}
	c.planned[who.id] = who.wanted
	c.digests[who.id] = who.digest
	return nil
}

// newClaims returns the wanted claims that the resource does not have yet.
func (who claimant) newClaims() claimSet {
	fresh := maps.Clone(who.wanted)
	for id := range recordedClaims(who.remembered.Applications, who.remembered.Items) {
		delete(fresh, id)
	}
	return fresh
}

// othersIn returns the claims of records, by id. It leaves out a failed create, whose objects go before its
// replacement comes, and the record of an unfinished rename of the claimant.
func (who claimant) othersIn(records []*record.Record) map[string]claimSet {
	others := map[string]claimSet{}
	for _, rec := range records {
		if rec.Phase() != record.Creating && !slices.Contains(rec.FormerIDs, who.priorID) {
			others[rec.ID] = recordedClaims(rec.Applications, rec.Items())
		}
	}
	return others
}

// clashes sets some of the claimant's claims against those of resources, by id.
func (who claimant) clashes(own claimSet, resources map[string]claimSet) []tree.Conflict {
	ownNamespace, _ := record.SplitID(who.id)
	var conflicts []tree.Conflict
	for id, theirs := range resources {
		if id == who.id || id == who.priorID {
			continue
		}
		namespace, _ := record.SplitID(id)
		for key, other := range theirs {
			claim, both := own[key]
			// Applications, like their records, are unique only within a control namespace.
			if !both || claim.IsNode() && namespace != ownNamespace {
				continue
			}
			other.Path += " of the resource " + id
			conflicts = append(conflicts, tree.Conflict{First: other, Second: claim})
		}
	}
	slices.SortFunc(conflicts, func(a, b tree.Conflict) int { return a.First.ID.Compare(b.First.ID) })
	return conflicts
}

func listRecords(ctx context.Context, clusters *cluster.Fleet, namespace string) ([]*record.Record, error) {
	client, err := clusters.Client(ctx, cluster.Home)
	if err != nil {
		return nil, err
	}
	return store.Store{Client: client}.List(ctx, namespace)
}

func treeClaims(t *tree.Tree) claimSet {
	all := claimSet{}
	for _, node := range t.Nodes {
		all[node.Identity] = node.Claim()
	}
	for _, obj := range t.Objects {
		item := record.Item{ID: obj.ID, File: obj.Origin.File, Templated: obj.Templated}
		if !item.IsSharedCRD() {
			all[obj.ID] = obj.Claim()
		}
	}
	return all
}

func recordedClaims(applications record.Applications, items []record.Item) claimSet {
	all := claimSet{}
	for path, application := range applications {
		if !application.Gone {
			all[application.Identity] = tree.Claim{ID: application.Identity, Path: path, File: application.File}
		}
	}
	for _, item := range items {
		isFromSource := item.Role == record.Rendered || item.Role == record.Left
		if isFromSource && !item.IsSharedCRD() {
			all[item.ID] = tree.Claim{ID: item.ID, Path: item.Paths[0], File: item.File}
		}
	}
	return all
}
