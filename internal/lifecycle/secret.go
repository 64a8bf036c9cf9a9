package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// Secrets is the life cycle of the resources that are one Secret in Argo CD's format, such as a cluster or a Helm
// source. They have no record. The run's applications use such a Secret as soon as it is planned.
type Secrets struct {
	Run *plan.Run
	// Fetch has the controller of a Secret's companion fetch it now, and waits for the result.
	Fetch func(ctx context.Context, client *cluster.Client, companion *unstructured.Unstructured) error
	// AllowClusterChange accepts a connection that reaches another cluster than the one in state.
	AllowClusterChange bool
}

// SecretState is the exports and the private state of such a resource.
type SecretState struct {
	Observed
	Memory standalone.Memory
}

// Withdraw tells the run that an applied Secret will be gone, unless Plan is called for the same Secret.
func (s Secrets) Withdraw(prior standalone.Secret) { s.Run.Clusters.Withdraw(prior.ID()) }

// Plan lets the run's other resources use a Secret before it exists.
func (s Secrets) Plan(secret standalone.Secret) { s.Run.Clusters.Plan(secret.Object()) }

// PlanUnknown tells the run that a Secret cannot be known before the apply. what names the missing value.
func (s Secrets) PlanUnknown(secret standalone.Secret, what string) {
	s.Run.Clusters.PlanUnknown(secret.Labels[spec.SecretTypeLabel], what)
}

// Live returns the Secret as the cluster has it, or nil.
func (s Secrets) Live(ctx context.Context, secret standalone.Secret) (*unstructured.Unstructured, error) {
	client, err := s.Run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return nil, err
	}
	return client.Get(ctx, cluster.Secrets, secret.Namespace, secret.Name)
}

// CheckHome refuses a connection that reaches the wrong cluster. If it accepts another cluster than the one in memory,
// it warns, and reports that the Secret counts as gone.
func (s Secrets) CheckHome(
	ctx context.Context, secret standalone.Secret, memory standalone.Memory, out *Messages,
) (isGone bool, err error) {
	if memory.Home.Host == "" {
		return false, nil
	}
	home, err := s.home(ctx)
	if err == nil && !s.AllowClusterChange {
		err = checkSameHome(memory.Home, home, func() (bool, error) {
			live, err := s.Live(ctx, secret)
			return live != nil && owner.IsMarked(live, secret.Owner), err
		})
	}
	if err != nil || !memory.Home.Differs(home) {
		return false, err
	}
	out.WarnOfRun(warncode.OtherCluster, fmt.Sprintf(
		"%s was applied to %s, and the provider now reaches %s. Nothing is deleted on either.",
		secret.ID(), memory.Home, home))
	return true, nil
}

func (s Secrets) home(ctx context.Context) (record.Home, error) {
	client, err := s.Run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return record.Home{}, err
	}
	return client.AsHome(ctx)
}

// Import returns the memory of an imported Secret and of its logins.
func (s Secrets) Import(
	ctx context.Context, secret standalone.Secret, engine spec.Engine, live *unstructured.Unstructured,
) (standalone.Memory, error) {
	client, err := s.Run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return standalone.Memory{}, err
	}
	// The password decides which logins there are, and state does not have it.
	secret.Private = nil
	if password := spec.SecretValue(live, "password"); password != "" {
		secret.Private = map[string]string{"password": password}
	}
	secret = standalone.WithControllerLogins(secret, engine)
	memory := standalone.Resume(secret, live)
	memory.Logins, err = standalone.ResumeLogins(ctx, client, secret)
	return memory, err
}

// Refresh compares a live Secret, and its companion, with what was applied.
func (s Secrets) Refresh(
	ctx context.Context, secret standalone.Secret, memory standalone.Memory, live *unstructured.Unstructured,
) (SecretState, error) {
	client, err := s.Run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return SecretState{}, err
	}
	if memory.Home, err = client.AsHome(ctx); err != nil {
		return SecretState{}, err
	}
	rendered, ofSecret := standalone.Observe(secret, memory, live)
	ofCompanion, err := memory.Companion.Observe(ctx, client, secret.Path, rendered)
	if err != nil {
		return SecretState{}, err
	}
	ofLogins, err := memory.Logins.Observe(ctx, client, secret, rendered)
	return SecretState{Observed{Rendered: rendered, Drift: slices.Concat(ofSecret, ofCompanion, ofLogins)}, memory}, err
}

// Apply writes a Secret and its companion. prior is nil for a create. Once the Secret is written, Apply returns a
// state even with an error.
func (s Secrets) Apply(
	ctx context.Context, secret standalone.Secret, prior *standalone.Secret, memory standalone.Memory,
) (*SecretState, error) {
	client, err := s.Run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return nil, err
	}
	if memory.Home, err = client.AsHome(ctx); err != nil {
		return nil, err
	}
	isRenamed := prior != nil && prior.ID() != secret.ID()
	if memory, err = standalone.Apply(ctx, client, secret, memory, prior != nil && !isRenamed); err != nil {
		return nil, err
	}
	formerOwner := cmp.Or(prior, &secret).Owner
	memory.Logins, err = memory.Logins.Apply(ctx, client, secret, formerOwner)
	if err == nil {
		memory.Companion, err = standalone.ApplyCompanion(ctx, client, secret, memory.Companion, formerOwner)
	}
	if err == nil && isRenamed {
		err = s.remove(ctx, client, *prior)
	}
	if err == nil && secret.Companion != nil {
		err = s.Fetch(ctx, client, &unstructured.Unstructured{Object: secret.Companion})
	}
	return &SecretState{Observed{Rendered: secret.Rendered()}, memory}, err
}

// Destroy deletes a Secret and its companion.
func (s Secrets) Destroy(ctx context.Context, secret standalone.Secret, memory standalone.Memory) error {
	client, err := s.Run.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return err
	}
	if err := memory.Companion.Delete(ctx, client, secret.Owner); err != nil {
		return err
	}
	if err := memory.Logins.Delete(ctx, client, secret.Owner); err != nil {
		return err
	}
	return s.remove(ctx, client, secret)
}

// remove has the run read and cache a Secret before deleting it, since a set may yet have to prune what is on the
// Secret's cluster.
func (s Secrets) remove(ctx context.Context, client *cluster.Client, secret standalone.Secret) error {
	s.Withdraw(secret)
	secretType := secret.Labels[spec.SecretTypeLabel]
	if _, err := s.Run.Clusters.StoredSecrets(ctx, cluster.Home, secretType, []string{secret.Namespace}); err != nil {
		return err
	}
	return standalone.Delete(ctx, client, secret)
}
