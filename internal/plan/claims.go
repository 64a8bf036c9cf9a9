package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// claims are what the other resources have, or will have: those that this run has
// planned, and those of any state that have a record in the same control namespace.
type claims struct {
	lock sync.Mutex
	// planned holds the claims and the input's digest of each planned resource, by id.
	planned map[string]plannedClaims
	// records are by control namespace.
	records map[string][]*record.Record
	// instances are those that this run has refreshed, with their ids.
	instances map[string]string
	// failed are the ids of those whose create, by the direct engine, has not finished.
	failed []string
	// fates says, by id, whether the run destroys or creates a resource.
	fates sync.Map
}

type plannedClaims struct {
	input  string
	claims map[object.ID]tree.Claim
}

// Subject is a resource whose claims are checked.
type Subject struct {
	Input
	// PriorID is empty for a create.
	PriorID string
	Memory  Memory
	// Adopt lets it take what others have.
	Adopt bool
	// Bootstrap reports that it keeps nothing, and takes nothing that is there.
	Bootstrap bool
}

// CheckClaims refuses a tree that defines something twice, or that newly claims
// what another resource has. Two owners would undo each other's work for ever.
func (r *Run) CheckClaims(ctx context.Context, s Subject, t *tree.Tree) error {
	if conflicts := append(r.aliasConflicts(ctx, t), t.Conflicts...); len(conflicts) > 0 {
		return conflictErrors(conflicts, "Remove one of the two, or leave its application out with exclude_applications. Only identical objects may be rendered twice.")
	}
	if s.Bootstrap {
		return nil
	}
	own := treeClaims(t)
	fresh := maps.Clone(own)
	for id := range recordedClaims(s.Memory.Applications, s.Memory.Items) {
		delete(fresh, id)
	}
	c := &r.claims
	c.lock.Lock()
	defer c.lock.Unlock()
	if earlier, planned := c.planned[s.ID()]; planned && earlier.input != s.Digest() {
		return hint.With(fmt.Errorf("two resources have the id %s", s.ID()), "Give one of them another name.")
	}
	if c.planned == nil {
		c.planned, c.records = map[string]plannedClaims{}, map[string][]*record.Record{}
	}
	c.planned[s.ID()] = plannedClaims{input: s.Digest(), claims: own}
	// Whatever adopt says, two resources of one run cannot both have an object.
	planned := map[string]map[object.ID]tree.Claim{}
	for id, other := range c.planned {
		planned[id] = other.claims
	}
	if err := conflictErrors(s.clashes(own, planned), "It can belong to only one resource. Remove it from one of them."); err != nil || len(fresh) == 0 {
		return err
	}
	recorded, err := c.recorded(ctx, r.Clusters, s)
	if err != nil || s.Adopt {
		return err
	}
	return conflictErrors(s.clashes(fresh, recorded), "It can belong to only one resource. Remove it from one of them or, to move it here, set adopt = true.")
}

// clashes sets claims against those of other resources, by id.
func (s Subject) clashes(claims map[object.ID]tree.Claim, others map[string]map[object.ID]tree.Claim) []tree.Conflict {
	var conflicts []tree.Conflict
	for id, theirs := range others {
		namespace, _ := record.SplitID(id)
		for key, other := range theirs {
			// Applications, like their records, are unique within a control namespace.
			if claim, both := claims[key]; both && id != s.ID() && id != s.PriorID && (namespace == s.Root.ControlNamespace || !claim.IsNode()) {
				other.Path += " of the resource " + id
				conflicts = append(conflicts, tree.Conflict{First: other, Second: claim})
			}
		}
	}
	slices.SortFunc(conflicts, func(a, b tree.Conflict) int { return a.First.ID.Compare(b.First.ID) })
	return conflicts
}

// aliasConflicts finds the objects that differ and go to one API server under two names.
func (r *Run) aliasConflicts(ctx context.Context, t *tree.Tree) []tree.Conflict {
	var conflicts []tree.Conflict
	first := map[object.ID]*tree.Object{}
	for _, obj := range t.Objects {
		id := obj.ID
		if client, err := r.Clusters.Client(ctx, id.Cluster); err == nil {
			id.Cluster = client.Host
		}
		if other := first[id]; other == nil {
			first[id] = obj
		} else if other.ID != obj.ID && !reflect.DeepEqual(other.Object, obj.Object) {
			conflicts = append(conflicts, tree.Conflict{First: other.Claim(), Second: obj.Claim()})
		}
	}
	return conflicts
}

// recorded returns the claims in the records of the subject's control namespace, by id.
func (c *claims) recorded(ctx context.Context, clusters *cluster.Fleet, s Subject) (map[string]map[object.ID]tree.Claim, error) {
	namespace := s.Root.ControlNamespace
	if _, read := c.records[namespace]; !read {
		client, err := clusters.Client(ctx, cluster.Home)
		if err != nil {
			return nil, err
		}
		records, err := store.Store{Client: client}.List(ctx, namespace)
		if err != nil {
			return nil, err
		}
		c.records[namespace] = records
	}
	others := map[string]map[object.ID]tree.Claim{}
	for _, rec := range c.records[namespace] {
		if rec.ID == s.ID() && s.PriorID == "" && c.instances[rec.Instance] == "" && !rec.IsResumable(s.Digest()) && len(s.Memory.Items) == 0 {
			return nil, record.ExistsError(rec.ID)
		}
		// What a failed create has left goes before its replacement comes, and a rename's records are one resource's.
		if rec.Phase() != record.Creating && !slices.Contains(rec.FormerIDs, s.PriorID) {
			others[rec.ID] = recordedClaims(rec.Applications, rec.Items())
		}
	}
	return others, nil
}

func treeClaims(t *tree.Tree) map[object.ID]tree.Claim {
	claims := map[object.ID]tree.Claim{}
	for _, node := range t.Nodes {
		claims[node.Identity] = node.Claim()
	}
	for _, obj := range t.Objects {
		claims[obj.ID] = obj.Claim()
	}
	return claims
}

func recordedClaims(applications record.Applications, items []record.Item) map[object.ID]tree.Claim {
	claims := map[object.ID]tree.Claim{}
	for path, application := range applications {
		if !application.Gone {
			claims[application.Identity] = tree.Claim{ID: application.Identity, Path: path, File: application.File}
		}
	}
	for _, item := range items {
		if item.Role == record.Rendered || item.Role == record.Left {
			claims[item.ID] = tree.Claim{ID: item.ID, Path: item.Paths[0], File: item.File}
		}
	}
	return claims
}

// conflictErrors reports the applications that clash and, only if none does, the
// objects: a repeated application repeats all of its objects too.
func conflictErrors(conflicts []tree.Conflict, next string) error {
	isOfObject := func(conflict tree.Conflict) bool { return !conflict.First.IsNode() }
	if ofNodes := slices.DeleteFunc(slices.Clone(conflicts), isOfObject); len(ofNodes) > 0 {
		conflicts = ofNodes
	}
	var errs []error
	for _, conflict := range conflicts {
		errs = append(errs, hint.With(errors.New(conflict.String()), "%s", next))
	}
	return errors.Join(errs...)
}
