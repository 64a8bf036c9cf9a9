package argocd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	setRefresh = "argocd.argoproj.io/application-set-refresh"
	setError   = "ErrorOccurred"
)

// generate returns once a set has been reconciled at its present spec, and has the Applications of the plan.
func (c Controller) generate(ctx context.Context, set *control.Object, d delegate.Delivery) error {
	d.Starting()
	d.Await(set.String(), "Argo CD has yet to generate its applications")
	fault := func() string { return control.Decode[state](set.Unstructured).fault(setError) }
	// A set that fails keeps the annotation. An error from before may also be about its earlier spec.
	before := fault()
	if before != "" {
		if err := set.Annotate(ctx, map[string]string{setRefresh: "true"}); err != nil {
			return err
		}
		changed, err := set.AwaitFor(ctx, settlingTime, func() bool { return fault() != before })
		if err != nil {
			return err
		}
		if !changed {
			return refusal(set, before)
		}
	}
	// The first answer may come from work that began before the spec was written.
	for range 2 {
		if err := request(ctx, c.sets, set, setRefresh, "true", func() bool { return fault() != "" }); err != nil {
			return err
		}
		if fault() != "" {
			return refusal(set, fault())
		}
	}
	generated, err := generatedBy(ctx, set)
	if err != nil {
		return err
	}
	for _, wanted := range d.Generated {
		if generated[wanted.GetName()] == nil {
			return hint.With(fmt.Errorf("%s has not generated %s, which the plan showed", set, wanted.GetName()),
				"Its generators see something else by now, or in Argo CD. Plan again.")
		}
		delete(generated, wanted.GetName())
	}
	maps.DeleteFunc(generated, func(_ string, application *control.Object) bool {
		return application.GetDeletionTimestamp() != nil
	})
	if len(generated) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(generated)), ", ")
		d.Warn(fmt.Sprintf("%s also has applications that the plan did not show: %s.", set, names))
	}
	d.Await(set.String(), "")
	return d.Applied(true)
}

// generatedBy returns the Applications of a set, by name.
func generatedBy(ctx context.Context, set *control.Object) (map[string]*control.Object, error) {
	resource, err := set.Client.Resource(ctx, spec.ApplicationKind.WithVersion(set.Resource.Version))
	if err != nil {
		return nil, err
	}
	all, _, err := set.Client.List(ctx, cluster.Query{Resource: resource, Namespace: set.GetNamespace()})
	generated := map[string]*control.Object{}
	for i := range all {
		if metav1.IsControlledBy(&all[i], set) {
			generated[all[i].GetName()] = &control.Object{Unstructured: &all[i], Client: set.Client, Resource: resource}
		}
	}
	return generated, err
}
