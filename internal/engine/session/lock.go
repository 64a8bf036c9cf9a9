// Package session is the frame of every apply, sync and destroy: the Lease that keeps other runs out,
// the open record, and the guard against writing over an object that another resource has taken meanwhile.
package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// A Lease that stays expires, so deleting it is not worth a long wait.
const unlockingTime = 5 * time.Second

// Lock is a run's exclusive right to one resource.
type Lock struct {
	// Clusters refuses every write once a Lease is lost.
	Clusters cluster.Access
	// Records writes through Clusters.
	Records  store.Store
	Progress *progress.Tracker
	Warnings *Warnings

	leases []*lease.Lease
}

// Acquire waits for the Lease of each id. The first id names the resource in the lines that go to report.
// The context that it returns ends if a Lease is lost, and its requests outlast an outage.
// The caller must call End, even after an error.
func Acquire(
	ctx context.Context, clusters cluster.Access, report func(line string), ids ...string,
) (context.Context, *Lock, error) {
	_, name := record.SplitID(ids[0])
	lock := &Lock{Clusters: clusters, Progress: startProgress(name, report), Warnings: &Warnings{}}
	ctx = cluster.OutlastOutages(ctx, func(fault error) { lock.Progress.Fault(cluster.Summarize(fault)) })
	home, err := clusters.Client(ctx, cluster.Home)
	if err != nil {
		return ctx, lock, err
	}
	// Every run takes its Leases in the same order, so that two renames cannot wait for each other.
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if ctx, err = lock.take(ctx, home, id); err != nil {
			return ctx, lock, err
		}
	}
	lock.Records.Client, err = lock.Clusters.Client(ctx, cluster.Home)
	return ctx, lock, err
}

// startProgress masks the hashes in the names of objects, as a plan does: the lines end up in the same logs.
func startProgress(name string, report func(line string)) *progress.Tracker {
	return progress.Start(name, func(line string) { report(object.WithoutHashes(line)) })
}

func (l *Lock) take(ctx context.Context, home *cluster.Client, id string) (context.Context, error) {
	defer l.Progress.Await("the Lease", "")
	namespace, _ := record.SplitID(id)
	ctx, taken, err := lease.Acquire(ctx, home, namespace, store.Name(id), func(holder string) {
		l.Progress.Await("the Lease", "held by "+holder)
	})
	if cluster.LacksRight(err) {
		l.Warnings.Addf(warncode.NoLease.Label("The credentials may not use Leases in %s, "+
			"so only Terraform's state lock keeps two runs apart."), namespace)
		return ctx, nil
	}
	if err != nil {
		return ctx, err
	}
	l.leases = append(l.leases, taken)
	l.Clusters = l.Clusters.Guarded(taken.Guard)
	return ctx, nil
}

// End gives up the Leases, reports the outcome of the work, and returns its warnings.
func (l *Lock) End(ctx context.Context, outcome error) []string {
	unlocking, cancel := Afterwards(ctx, unlockingTime)
	defer cancel()
	_ = l.unlock(unlocking)
	if outcome != nil {
		l.Progress.End("failed")
	} else {
		l.Progress.End("done")
	}
	return l.Warnings.sorted()
}

func (l *Lock) unlock(ctx context.Context) (err error) {
	for _, taken := range slices.Backward(l.leases) {
		err = errors.Join(err, taken.Release(ctx))
	}
	return err
}
