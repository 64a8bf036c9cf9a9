package tree

import (
	"context"
	"encoding/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// Environment is what a tree depends on outside its sources. Its answers do not change during an expansion.
type Environment interface {
	render.Fetcher
	Render(ctx context.Context, node *Node, capabilities render.Capabilities) (render.Result, error)
	Capabilities(ctx context.Context, cluster string) (render.Capabilities, error)

	// Configured returns the clusters that the provider's configuration names.
	Configured() []spec.Cluster
	// Registered returns the clusters whose Secrets are in a cluster, in the usual
	// namespaces or the given one, apart from those that this tree would prune.
	Registered(ctx context.Context, cluster, namespace string) ([]spec.Cluster, error)
	// IsOffline reports that no cluster can be asked, so that a destination which is
	// not known may still exist.
	IsOffline() bool

	// Pinned and Access serve the generators that ask a forge. token is nil
	// unless the configuration itself names the Secret.
	Pinned(
		ctx context.Context, key string, ask func(context.Context) (json.RawMessage, error),
	) (json.RawMessage, error)
	Access(ctx context.Context, webURL string, token *Token) (appset.Access, error)

	// PluginRows answers a plugin generator.
	PluginRows(ctx context.Context, query appset.PluginQuery) (json.RawMessage, error)
	ArgoCDSettings(ctx context.Context) (argocm.Settings, error)

	// Applied returns the manifest that was recorded for the application at path, or nil.
	Applied(path string) map[string]any
}

// Token is where a forge's token is, in the home cluster.
type Token struct{ Namespace, Name, Key string }
