package standin

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// destinationOf returns the stand-in as it works on the cluster that an Application names.
func (a *argo) destinationOf(ctx context.Context, app live) (*argo, error) {
	wanted := decode[spec.Destination](fieldAt(app, "spec.destination"))
	if wanted.IsHome() {
		return a, nil
	}
	selector := spec.SecretTypeLabel + "=" + spec.ClusterSecretType
	list, err := a.home.all(secrets).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	for _, secret := range list.Items {
		if spec.SecretValue(&secret, "name") == wanted.Name || spec.SecretValue(&secret, "server") == wanted.Server {
			return a.workingOn(ctx, &secret)
		}
	}
	return nil, fmt.Errorf("no cluster Secret is for %s%s", wanted.Name, wanted.Server)
}

func (a *argo) workingOn(ctx context.Context, secret live) (*argo, error) {
	server := spec.SecretValue(secret, "server")
	if known, found := a.destinations.Load(server); found {
		return known.(*argo), nil
	}
	config := decode[struct {
		BearerToken     string
		TLSClientConfig struct{ CAData []byte }
	}](json.RawMessage(spec.SecretValue(secret, "config")))
	there := *a.home
	if err := there.connect(ctx, server, config.BearerToken, string(config.TLSClientConfig.CAData)); err != nil {
		return nil, err
	}
	known, _ := a.destinations.LoadOrStore(server, &argo{
		site: &there, home: a.home, comparisons: a.comparisons, operations: a.operations,
		targets: a.targets, destinations: a.destinations, workloads: map[schema.GroupKind]cache.Store{},
	})
	return known.(*argo), nil
}
