package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// scopes finds a kind in the cluster, or among the CRDs of the run's other resources.
type scopes struct {
	run *Run
	// promised are the resource's api_versions.
	promised []string
	// unreached are the clusters that only a controller connects to.
	unreached []string
}

func (s scopes) IsNamespaced(ctx context.Context, name string, kind schema.GroupVersionKind) (bool, error) {
	if slices.Contains(s.unreached, name) {
		return offlineScopes{}.IsNamespaced(ctx, name, kind)
	}
	client, err := s.run.Clusters.Client(ctx, name)
	if err != nil {
		return false, err
	}
	if definition, found := s.run.arriving.find(name, kind); found {
		return definition.Namespaced, nil
	}
	// Another provider may have installed it earlier in this apply.
	if resource, err := client.FreshResource(ctx, kind, time.Now()); !errors.Is(err, cluster.ErrNotServed) {
		return resource.Namespaced, err
	}
	groupVersion := kind.GroupVersion().String()
	promised := slices.Contains(s.promised, groupVersion) || slices.Contains(s.promised, groupVersion+"/"+kind.Kind)
	definition, found, unknown := s.run.arriving.await(ctx, name, kind)
	if found {
		return definition.Namespaced, nil
	} else if promised || unknown {
		return false, hint.With(fmt.Errorf("the kind %s of %s %w", kind.Kind, groupVersion, cluster.ErrPending),
			"Add whatever installs its CRD to depends_on.")
	}
	return false, unknownKind(ctx, client, kind)
}

func unknownKind(ctx context.Context, client *cluster.Client, kind schema.GroupVersionKind) error {
	unknown := fmt.Errorf("%w %s in %s", tree.ErrUnknownKind, kind.Kind, kind.GroupVersion())
	served, _ := client.Versions(ctx, kind.GroupKind())
	var versions []string
	for _, resource := range served {
		versions = append(versions, resource.APIVersion())
	}
	if len(versions) > 0 {
		return hint.With(unknown, "Change apiVersion to one that it serves: %s.", strings.Join(versions, ", "))
	}
	return hint.With(unknown, "Check the spelling of apiVersion and kind. If another resource installs its CRD in this apply, "+
		"add that one to depends_on and, unless it is of this provider, add %q to api_versions. If an earlier wave does, give the object the sync option SkipDryRunOnMissingResource=true.", kind.GroupVersion().String())
}
