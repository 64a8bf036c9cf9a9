package cli

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"

// nameFluxRootsAlike gives a cluster one name on both sides. A name has as much of the path as tells it from the
// other clusters, so adding or removing one would otherwise make its namesake look deleted.
func nameFluxRootsAlike(base, target []*root) {
	for _, before := range base {
		for _, after := range target {
			if before.Flux == nil || after.Flux == nil || before.Flux.Path() != after.Flux.Path() {
				continue
			}
			longer := before.Flux.Name
			if len(after.Flux.Name) > len(longer) {
				longer = after.Flux.Name
			}
			before.renameCluster(longer)
			after.renameCluster(longer)
		}
	}
}

func (r *root) renameCluster(name string) {
	r.Flux.Name = name
	r.Root = tree.FluxRoot(r.Flux)
}
