package cli

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// followRevisions has the Flux roots of a render read their checkouts as the target of a diff does: the working tree
// stands for the default branch and the current one, and git has any other revision. A root outside a checkout
// keeps its directory.
func followRevisions(ctx context.Context, run *plan.Run, roots []*root) {
	byDir := map[string][]*root{}
	for _, r := range roots {
		if r.Flux != nil {
			byDir[r.Flux.RepoURL] = append(byDir[r.Flux.RepoURL], r)
		}
	}
	for dir, found := range byDir {
		clone, err := checkoutAt(ctx, dir)
		if err != nil {
			continue
		}
		url := fileURL(clone.top)
		// A checkout need not have an origin.
		origin, _ := git(ctx, clone.top, "config", "--get", "remote.origin.url")
		run.Sources.SetUpstream(url, origin)
		for _, override := range clone.revisionOverrides(ctx) {
			override.RepoURL = url
			run.Overrides = append(run.Overrides, override)
		}
		for _, r := range found {
			r.Flux.RepoURL = url
			r.Root = tree.FluxRoot(r.Flux)
		}
	}
}

// revisionOverrides say where each revision of the checkout is read. The caller sets their RepoURL.
func (c *checkout) revisionOverrides(ctx context.Context) []pin.Override {
	head := &side{name: "HEAD", commit: c.commit(ctx, "HEAD")}
	workingTree := &side{dir: c.top}
	followed := workingTree.redirect(c, c.followed(ctx, head, workingTree))
	return append([]pin.Override{followed}, c.mirrors(ctx)...)
}
