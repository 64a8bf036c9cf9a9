// Package remove carries out the decisions of a prune, a destroy or a rollback.
// What it finds in the cluster can make it spare an object, and never makes it delete one more.
package remove

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Remover removes objects of one session.
type Remover struct {
	Session     *session.Session
	Waiter      *wait.Waiter
	Controllers delegate.Controllers
	Tenancies   *Tenancies
}

// Request is one removal.
type Request struct {
	Decisions []prune.Decision
	// Situation is what the decisions were made in.
	Situation prune.Situation
	// Wanted holds the objects that stay. An object may also be recorded under another name of its cluster.
	Wanted map[types.UID]bool
	// Continued holds the applications of which an object stays wanted, by path.
	Continued map[string]bool
}

// Remove acts on decisions in the reverse of an apply's order, between the delete hooks of the applications that
// go. Namespaces and CRDs come last, since those hooks run in the Namespaces and may use the CRDs.
func (r Remover) Remove(ctx context.Context, request Request) error {
	if len(request.Decisions) == 0 {
		return nil
	}
	s := r.Session
	if err := r.setAsideGenerated(ctx, request); err != nil {
		return err
	}
	s.Progress.Count(len(request.Decisions), "removed")
	var own, delegated, passwords []prune.Decision
	for _, decision := range request.Decisions {
		switch {
		case decision.IsDelegated():
			delegated = append(delegated, decision)
		case decision.WithNamespace:
			// It comes last, and is still there only if its Namespace was spared.
			decision.Action = prune.Orphan
			decision.Reason = prune.MayOpen + "data in its Namespace"
			passwords = append(passwords, decision)
		default:
			own = append(own, decision)
		}
	}
	tiers, containers := r.tiersOf(own)
	removal := recovery.Removal{Record: s.Record(), Situation: request.Situation, Continued: request.Continued}
	uninstalls := removal.Uninstalls(own, tiers, s.Live.IsUnknownCluster)
	for i, tier := range tiers {
		if err := r.runDeleteHooks(ctx, request, uninstalls, object.PreDelete, i); err != nil {
			return err
		}
		err := r.carryOut(ctx, request, tier)
		for _, decision := range tier {
			if !s.Inventory.Entry(decision.ID).IsRecorded() {
				removal.MarkUninstalled(decision)
			}
		}
		if err != nil {
			return err
		}
		if err := r.runDeleteHooks(ctx, request, uninstalls, object.PostDelete, i); err != nil {
			return err
		}
	}
	if err := awaitController(ctx, s, delegated); err != nil {
		return err
	}
	if err := r.carryOut(ctx, request, containers); err != nil {
		return err
	}
	return r.carryOut(ctx, request, passwords)
}

// tiersOf returns decisions in their order, and apart from them those on Namespaces and CRDs.
func (r Remover) tiersOf(decisions []prune.Decision) (tiers [][]prune.Decision, containers []prune.Decision) {
	departures := make([]order.Departure, len(decisions))
	for i, decision := range decisions {
		departures[i] = r.departureOf(decision)
	}
	for _, positions := range order.ForDelete(departures) {
		var tier []prune.Decision
		for _, i := range positions {
			if prune.IsContainer(decisions[i].ID) {
				containers = append(containers, decisions[i])
			} else {
				tier = append(tier, decisions[i])
			}
		}
		tiers = append(tiers, tier)
	}
	return tiers, containers
}

// departureOf places an object by the earliest of its applications, which is the last to go.
func (r Remover) departureOf(decision prune.Decision) order.Departure {
	s := r.Session
	obj := cmp.Or(s.Live.Get(decision.ID), s.Inventory.Entry(decision.ID).Object())
	wave, _ := object.WaveOf(obj)
	departure := order.Departure{ID: decision.ID, Defines: decision.Defines, HasFinalizers: len(obj.GetFinalizers()) > 0}
	for i, path := range decision.Paths {
		waves := append(s.Record().Applications.Waves(path), wave)
		if i == 0 || order.CompareWaves(waves, departure.Waves) < 0 {
			departure.Application, departure.Waves = path, waves
		}
	}
	return departure
}

// carryOut acts on decisions side by side, and drops from the record what is done with.
func (r Remover) carryOut(ctx context.Context, request Request, decisions []prune.Decision) error {
	s := r.Session
	return parallel.Each(decisions, func(decision prune.Decision) error {
		entry := s.Inventory.Entry(decision.ID)
		var staysRecorded bool
		err := cluster.Retry(ctx, write.RetryWindow, func(bool) (err error) {
			staysRecorded, err = r.act(ctx, request, decision)
			return err
		})
		if errors.Is(err, session.ErrTaken) {
			s.Warnings.Addf("%s is left alone: %v.", entry.ShownID(), err)
			staysRecorded = false
		} else if err != nil {
			err = fmt.Errorf("removing %s: %w", entry.ShownID(), entry.Redact(err, nil))
			return hint.With(err, "It is still in the record. Clear the cause, and run again.")
		}
		s.Progress.Done(decision.ID.String())
		if !staysRecorded {
			s.Inventory.Forget(decision.ID)
		}
		return nil
	})
}
