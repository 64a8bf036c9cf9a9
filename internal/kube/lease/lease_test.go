package lease

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestExpiryGoesByWhatWasSeen(t *testing.T) {
	start := time.Now()
	var seen sighting
	for _, c := range []struct {
		second int
		// version is empty if there is no Lease.
		version string
		isFree  bool
	}{
		{0, "1", false}, {14, "1", false}, {16, "2", false}, {30, "2", false}, {32, "2", true}, {33, "3", false}, {34, "", true}, {60, "4", false},
	} {
		var stored *coordinationv1.Lease
		if c.version != "" {
			// The holder's clock is a day behind.
			stored = &coordinationv1.Lease{
				ObjectMeta: metav1.ObjectMeta{ResourceVersion: c.version},
				Spec:       coordinationv1.LeaseSpec{RenewTime: &metav1.MicroTime{Time: start.Add(-24 * time.Hour)}},
			}
		}
		now := start.Add(time.Duration(c.second) * time.Second)
		if seen = seen.next(stored, now); seen.isFree(now) != c.isFree {
			t.Errorf("at %d s, version %q is free: %t, want %t", c.second, c.version, !c.isFree, c.isFree)
		}
	}
}

func TestHolderStopsWritingBeforeItsLeaseExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &Lease{}
		renew := func() { l.renewed.Store(new(time.Now())) }
		guard := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			return l.Guard(ctx)
		}
		renew()
		if time.Sleep(2 * renewal); guard() != nil {
			t.Error("one missed renewal stops a write")
		}
		if time.Sleep(duration - 2*renewal - time.Second); !errors.Is(guard(), context.DeadlineExceeded) {
			t.Error("a write is sent just before another run may take over")
		}
		if time.AfterFunc(time.Second, renew); guard() != nil {
			t.Error("a write that waited does not go on after a renewal")
		}
		if l.lost.Store(true); !errors.Is(guard(), ErrLost) {
			t.Error("a write is sent after the Lease is lost")
		}
	})
}
