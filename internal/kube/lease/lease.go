// Package lease keeps two runs from working on one application at once.
//
// No clocks are compared. A Lease has expired when another run has seen it unchanged
// for its duration, and its holder stops writing well before that can be so.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
)

var (
	duration = pace.Wait(15 * time.Second)
	// validity leaves time for a write that is under way to arrive.
	validity = pace.Wait(10 * time.Second)
	renewal  = pace.Wait(3 * time.Second)
	polling  = pace.Wait(500 * time.Millisecond)
)

// ErrLost means that another run may have the application now.
var ErrLost = hint.With(errors.New("this run has lost its Lease, and has stopped writing"),
	"Another run has taken over, or the Lease was deleted. Let that run finish, and plan again.")

// Lease is held until Release, or until it is lost.
type Lease struct {
	client          *cluster.Client
	namespace, name string
	holder          string

	// stored belongs to whoever acquires, renews or releases, one after the other.
	stored         *coordinationv1.Lease
	renewed        atomic.Pointer[time.Time]
	lost, released atomic.Bool

	stopRenewing func()
}

// Acquire takes a Lease, and makes its namespace if that is missing. While another run
// holds it, waiting is told of that run. The context that it returns ends if the Lease is
// lost. The caller must put Guard before every write that the Lease protects.
func Acquire(
	ctx context.Context, client *cluster.Client, namespace, name string, waiting func(holder string),
) (context.Context, *Lease, error) {
	host, _ := os.Hostname()
	l := &Lease{client: client, namespace: namespace, name: name, holder: host + "/" + strings.ToLower(rand.Text()[:10])}
	if err := l.acquire(ctx, waiting); err != nil {
		return ctx, nil, fmt.Errorf("taking the Lease %s/%s: %w", namespace, name, err)
	}
	held, lose := context.WithCancelCause(ctx)
	// Cleaning up after a timeout needs the Lease too.
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var group sync.WaitGroup
	group.Go(func() { l.keep(renewing, lose) })
	l.stopRenewing = func() {
		stop()
		group.Wait()
	}
	return held, l, nil
}

// Release ends the Lease, and its guard of writes. If that fails, it expires.
func (l *Lease) Release(ctx context.Context) error {
	l.stopRenewing()
	wasReleased := l.released.Swap(true)
	if wasReleased || l.lost.Load() {
		return nil
	}
	return l.delete(ctx)
}

func (l *Lease) acquire(ctx context.Context, waiting func(holder string)) error {
	var seen sighting
	for {
		if seen.isFree(time.Now()) {
			switch err := l.write(ctx, seen.stored); {
			case err == nil:
				return nil
			case seen.stored == nil && apierrors.IsNotFound(err):
				if err := l.client.EnsureControlNamespace(ctx, l.namespace); err != nil {
					return err
				}
				continue
			case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
				waiting("the deletion of its namespace")
			case !isOvertaken(err):
				return err
			}
		}
		now, err := l.read(ctx)
		switch {
		case err != nil && ctx.Err() == nil:
			return err
		case err != nil:
		case l.isOurs(now):
			// The answer to our write was lost.
			seen = sighting{stored: now}
			continue
		default:
			seen = seen.next(now, time.Now())
		}
		if seen.stored != nil {
			waiting(holderOf(seen.stored))
		}
		if err := cluster.Pause(ctx, polling); err != nil {
			if seen.stored != nil {
				err = hint.With(fmt.Errorf("another run, %s, still holds it", holderOf(seen.stored)),
					"Nothing was changed. Let that run finish, and plan again.")
			}
			return err
		}
	}
}

// sighting is another run's Lease, or nil, and since when it has been seen unchanged.
type sighting struct {
	stored *coordinationv1.Lease
	since  time.Time
}

func (s sighting) next(stored *coordinationv1.Lease, now time.Time) sighting {
	if stored != nil && s.stored != nil && stored.ResourceVersion == s.stored.ResourceVersion {
		return s
	}
	return sighting{stored, now}
}

func (s sighting) isFree(now time.Time) bool { return s.stored == nil || now.Sub(s.since) > duration }

func isOvertaken(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

func holderOf(stored *coordinationv1.Lease) string {
	if stored == nil || stored.Spec.HolderIdentity == nil {
		return ""
	}
	return *stored.Spec.HolderIdentity
}

func (l *Lease) isOurs(stored *coordinationv1.Lease) bool { return holderOf(stored) == l.holder }

// read returns nil if there is no Lease.
func (l *Lease) read(ctx context.Context) (stored *coordinationv1.Lease, err error) {
	err = l.client.Read(ctx, func() (err error) {
		stored, err = l.client.Leases(l.namespace).Get(ctx, l.name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return stored, err
}

// write claims the Lease in place of over, or makes it if that is nil.
func (l *Lease) write(ctx context.Context, over *coordinationv1.Lease) error {
	return l.client.Write(ctx, func() (err error) {
		now := time.Now()
		claim := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: l.name},
			Spec: coordinationv1.LeaseSpec{
				HolderIdentity:       &l.holder,
				LeaseDurationSeconds: new(int32(duration / time.Second)),
				RenewTime:            &metav1.MicroTime{Time: now},
			},
		}
		leases := l.client.Leases(l.namespace)
		if over == nil {
			claim, err = leases.Create(ctx, claim, metav1.CreateOptions{})
		} else {
			// With the UID, an update cannot make a Lease again that was deleted.
			claim.ResourceVersion, claim.UID = over.ResourceVersion, over.UID
			claim, err = leases.Update(ctx, claim, metav1.UpdateOptions{})
		}
		if err == nil {
			l.stored = claim
			l.renewed.Store(&now)
		}
		return err
	})
}

// change makes a write that depends on the stored Lease, again if an earlier one went unanswered.
func (l *Lease) change(ctx context.Context, write func(context.Context) error) error {
	if err := write(ctx); !isOvertaken(err) {
		return err
	}
	now, err := l.read(ctx)
	if err != nil {
		return err
	}
	if !l.isOurs(now) {
		return ErrLost
	}
	l.stored = now
	return write(ctx)
}

// renew gives up on a request that hangs, in time for another.
func (l *Lease) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, validity/2)
	defer cancel()
	return l.change(ctx, func(ctx context.Context) error { return l.write(ctx, l.stored) })
}

func (l *Lease) keep(ctx context.Context, lose context.CancelCauseFunc) {
	for pause := renewal; cluster.Pause(ctx, pause) == nil; {
		switch err := l.renew(ctx); {
		case errors.Is(err, ErrLost):
			l.lost.Store(true)
			lose(ErrLost)
			return
		case err != nil:
			pause = polling
		default:
			pause = renewal
		}
	}
}

// Guard is a cluster.WriteGuard. It waits while the Lease is in doubt, and refuses once it is lost.
func (l *Lease) Guard(ctx context.Context) error {
	for !l.lost.Load() {
		if l.released.Load() || time.Since(*l.renewed.Load()) < validity {
			return nil
		}
		if err := cluster.Pause(ctx, polling); err != nil && !l.lost.Load() {
			return fmt.Errorf("the Lease %s/%s cannot be renewed: %w", l.namespace, l.name, err)
		}
	}
	return ErrLost
}

func (l *Lease) delete(ctx context.Context) error {
	err := l.change(ctx, func(ctx context.Context) error {
		return l.client.Write(ctx, func() error {
			return l.client.Leases(l.namespace).Delete(ctx, l.name, metav1.DeleteOptions{
				Preconditions: &metav1.Preconditions{UID: &l.stored.UID, ResourceVersion: &l.stored.ResourceVersion},
			})
		})
	})
	if err == nil || errors.Is(err, ErrLost) {
		return nil
	}
	return fmt.Errorf("deleting the Lease %s/%s: %w", l.namespace, l.name, err)
}
