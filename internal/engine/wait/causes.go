package wait

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/diagnose"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A glance is a look at the pods of an object that is not ready, for the progress and for what cannot recover.
const (
	// What is ready within the first pause costs no glance.
	firstGlance, rarestGlance = 2 * time.Second, 10 * time.Second
	objectsPerGlance          = 5
	// Hundreds of waits must not add to the load of a cluster that is busy with their objects.
	betweenGlances = 100 * time.Millisecond
)

const (
	// The errors of a session give the root causes of this many objects, and only list the others.
	objectsExplained = 10
	// ExplainingTime limits the search for a root cause, which goes on after a timeout.
	ExplainingTime = 15 * time.Second
)

// Unready is an object that is not ready.
type Unready struct {
	Name   string
	Client *cluster.Client
	Object *unstructured.Unstructured
	// Reason is the object's own status, without hidden values.
	Reason string

	// cause is what the last glance has found.
	cause string
}

// diagnoser rations the requests that look for causes.
type diagnoser struct {
	redact    func(string) string
	explained atomic.Int32
	// turn lets one wait at a time take a glance.
	turn chan struct{}
}

func newDiagnoser(redact func(string) string) *diagnoser {
	return &diagnoser{redact: redact, turn: make(chan struct{}, 1)}
}

// glanceInTurn finds nothing if ctx ends first.
func (d *diagnoser) glanceInTurn(ctx context.Context, unready func() Unready) diagnose.Cause {
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return diagnose.Cause{}
	}
	now := unready()
	cause := diagnose.Glance(ctx, now.Client, now.Object, d.redact)
	time.AfterFunc(betweenGlances, func() { <-d.turn })
	return cause
}

// explain gives an object's status, and below that its root cause.
func (d *diagnoser) explain(ctx context.Context, unready Unready) string {
	var cause diagnose.Cause
	if d.explained.Add(1) <= objectsExplained {
		looking, cancel := session.Afterwards(ctx, ExplainingTime)
		defer cancel()
		cause = diagnose.Explain(looking, unready.Client, unready.Object, d.redact)
	}
	text := unready.Reason
	for _, detail := range append([]string{cmp.Or(cause.Summary, unready.cause)}, cause.Details...) {
		if detail != "" {
			text += "\n  " + strings.ReplaceAll(detail, "\n", "\n  ")
		}
	}
	return text
}

// failure returns the error about an object that cannot become ready. opening starts its sentence.
func (d *diagnoser) failure(ctx context.Context, opening string, unready Unready) error {
	return hint.With(fmt.Errorf("%s: %s", opening, d.explain(ctx, unready)), "Correct it, and apply again.")
}

// Explain names an object, and gives its status and its root cause.
func (w *Waiter) Explain(ctx context.Context, unready Unready) string {
	return unready.Name + ": " + w.diagnoser.explain(ctx, unready)
}
