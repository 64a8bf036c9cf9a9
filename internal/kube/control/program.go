package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
)

// pauses are the waits for an answer, with a nudge between them. Tests do not shorten the last, since a busy
// machine would then make a running controller look absent.
var pauses = []time.Duration{pace.Wait(3 * time.Second), pace.Wait(7 * time.Second), 30 * time.Second}

// NameLabel is Kubernetes' recommended label for the name of a program.
const NameLabel = "app.kubernetes.io/name"

// nudgeKey is an annotation that means nothing, and changes only to be an event.
const nudgeKey = owner.Prefix + "nudge"

// Program is one of the programs of Argo CD or Flux. It is safe for concurrent use.
type Program struct {
	Name string
	// Pods selects its pods. They are in the namespace of its objects, or else in Namespace.
	Pods, Namespace string
	// NameSuffix, if set, ends the name label of its pods. An operator starts that with the name of its instance.
	NameSuffix string
	// Overlooks reports that the program may miss a request, and has to be nudged.
	// Argo CD does, when it writes its own, older copy of an object into its cache.
	Overlooks bool
	// heard holds when it has last answered, by cluster and namespace.
	heard sync.Map
}

type scope struct{ cluster, namespace string }

// Await is Object.Await for an answer from the program, and fails if the program is not running. The signs
// of life are an answer about any object of the namespace, a ready pod, and isBusy, which may be nil.
func (p *Program) Await(ctx context.Context, o *Object, answered, isBusy func() bool) error {
	if answered() {
		return nil
	}
	where := scope{o.Client.Name, o.GetNamespace()}
	for {
		since := time.Now()
		done, err := p.awaitOnce(ctx, o, answered)
		if done || errors.Is(err, ErrDeleted) {
			p.heard.Store(where, time.Now())
		}
		if done || err != nil {
			return err
		}
		isAtWork := isBusy != nil && isBusy()
		if isAtWork || p.hasAnswered(where, since) || p.hasReadyPod(ctx, o.Client, where.namespace) {
			continue
		}
		err = fmt.Errorf("%s is not running, or does not watch the namespace %s: it has not answered about %s in %s",
			p.Name, where.namespace, o, time.Since(since).Round(time.Second))
		return hint.With(err, "Check its pods, and that control_namespace is where it looks.")
	}
}

func (p *Program) hasAnswered(where scope, since time.Time) bool {
	last, found := p.heard.Load(where)
	return found && last.(time.Time).After(since)
}

func (p *Program) awaitOnce(ctx context.Context, o *Object, answered func() bool) (done bool, err error) {
	for i, pause := range pauses {
		if i > 0 && p.Overlooks {
			if err := o.Annotate(ctx, map[string]string{nudgeKey: Token()}); err != nil {
				return false, err
			}
		}
		if done, err = o.AwaitFor(ctx, pause, answered); done || err != nil {
			break
		}
	}
	return done, err
}

// IsNamedBy reports whether a pod that Pods selects, and that has these labels, is one of the program's.
func (p *Program) IsNamedBy(labels map[string]string) bool {
	return strings.HasSuffix(labels[NameLabel], p.NameSuffix)
}

func (p *Program) hasReadyPod(ctx context.Context, client *cluster.Client, namespace string) bool {
	resource, err := client.Resource(ctx, corev1.SchemeGroupVersion.WithKind(object.Pod.Kind))
	if err != nil {
		return false
	}
	isReady := func(pod unstructured.Unstructured) bool {
		return p.IsNamedBy(pod.GetLabels()) && health.Of(&pod, health.Facts{}).Status == health.Healthy
	}
	for _, namespace := range slices.Compact([]string{namespace, cmp.Or(p.Namespace, namespace)}) {
		query := cluster.Query{Resource: resource, Namespace: namespace, Labels: p.Pods, Fields: "status.phase=Running"}
		// Pods that cannot be listed are no sign of life.
		pods, _, _ := client.List(ctx, query)
		if slices.ContainsFunc(pods, isReady) {
			return true
		}
	}
	return false
}
