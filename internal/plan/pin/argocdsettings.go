package pin

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// ArgoCDSettings returns what argocd-cm in the control namespace says. A render without a cluster has only the pin.
func (c Clusters) ArgoCDSettings(ctx context.Context) (argocm.Settings, error) {
	namespace := c.scope.Root.ControlNamespace
	question := settingsQuestion + namespace
	if c.scope.Offline && c.pinner.given.Answers[question] == nil {
		return argocm.Settings{}, nil
	}
	return Ask(ctx, c.pinner, question, func() (argocm.Settings, error) {
		client, err := c.outside.Clusters.Client(ctx, cluster.Home)
		if err != nil {
			return argocm.Settings{}, err
		}
		stored, err := client.Get(ctx, cluster.ConfigMaps, namespace, argocm.Name)
		switch {
		case cluster.LacksRight(err):
			settings, _ := argocm.FromData(nil)
			settings.Warnings = []string{"The provider may not read " + namespace + "/" + argocm.Name +
				", so the plan is as under Argo CD's defaults. Let it get that ConfigMap, or set argocd_settings."}
			return settings, nil
		case err != nil:
			return argocm.Settings{}, err
		case stored == nil:
			return argocm.FromData(nil)
		}
		return argocm.FromData(object.Map(stored.Object, "data"))
	})
}
