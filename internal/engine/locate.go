package engine

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Locate returns the clusters that the names of some recorded destinations lead to now.
func (e *Engine) Locate(
	ctx context.Context, engine spec.Engine, recorded map[string]record.Cluster,
) (map[string]record.Cluster, error) {
	reader := readerFor(e.clusters, engine)
	reader.ExpectClusters(&record.Record{Clusters: recorded})
	var items []record.Item
	for name := range recorded {
		var item record.Item
		item.Cluster = name
		items = append(items, item)
	}
	return reader.Identify(ctx, items)
}
