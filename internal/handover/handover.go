// Package handover turns a rendered tree into one for a controller. It adds the objects that the
// controller is given, and marks all others as the controller's to apply. Each controller has a package below this one.
package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Review returns the revisions that each application is to be delivered at. Where a controller's objects
// hold the revisions, an application that has not changed keeps those of before: otherwise every commit
// to its repository would be a change in the plan.
func Review(
	ctx context.Context, t *tree.Tree, before func(path string) record.Reviewed,
	mask object.Mask, env translation.Environment,
) (map[string]record.Reviewed, error) {
	contents := map[*tree.Node][]map[string]any{}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		// State keeps the digest, and a guess at a Secret could be tested against it.
		masked := obj.DeepCopy()
		mask.Apply(obj.ID.Cluster, masked)
		for _, node := range obj.Claimants {
			contents[node] = append(contents[node], masked.Object)
		}
	}
	all := map[string]record.Reviewed{}
	for _, node := range t.Nodes {
		revisions, err := revisionsOf(ctx, node, env)
		if err != nil {
			return nil, &tree.Error{Path: node.Path, Err: err}
		}
		content := translators[t.Root.Engine].Content(t.Root, node, contents[node], mask, env)
		earlier := before(node.Path)
		isUnchanged := content != "" && content == earlier.Content
		if node.Held || isUnchanged {
			all[node.Path] = earlier
		} else {
			// An application without a digest may well be unchanged, and then keeps the objects that it has.
			isFresh := content != "" || earlier.Revisions == nil
			all[node.Path] = record.Reviewed{
				Revisions: revisions, Content: content, TunesFetch: isFresh || earlier.TunesFetch,
			}
		}
	}
	return all, nil
}

// revisionsOf returns the revision of each source of an application.
func revisionsOf(ctx context.Context, node *tree.Node, env translation.Environment) ([]string, error) {
	var revisions []string
	for _, resolved := range node.Sources {
		revision := resolved.Revision
		onlyLendsFiles := resolved.Tool == "" && resolved.Source.RepoURL != ""
		if onlyLendsFiles {
			var err error
			if revision, err = env.Revision(ctx, resolved.Source); err != nil {
				return nil, err
			}
		}
		revisions = append(revisions, revision)
	}
	return revisions, nil
}

// Translate adds the controller's objects to a placed tree, whose Reviewed the caller has set.
// Its error joins one *tree.Error for each node that has a fault.
func Translate(ctx context.Context, t *tree.Tree, env translation.Environment) error {
	if err := translation.ForEachOwned(t, checkSources); err != nil {
		return err
	}
	handed, err := translators[t.Root.Engine].Translate(ctx, t, env)
	if err != nil {
		return err
	}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		obj.AppliedBy = t.Root.Engine
	}
	for _, obj := range handed {
		if i := slices.IndexFunc(t.Objects, func(other *tree.Object) bool { return other.ID == obj.ID }); i >= 0 {
			t.Conflicts = append(t.Conflicts, tree.Conflict{First: t.Objects[i].Claim(), Second: obj.Claim()})
		}
		t.Objects = append(t.Objects, obj)
	}
	slices.SortStableFunc(t.Objects, func(a, b *tree.Object) int { return a.ID.Compare(b.ID) })
	return nil
}

// checkSources refuses what a controller cannot fetch.
func checkSources(node *tree.Node) error {
	for _, s := range node.Spec.Sources {
		switch {
		case s.RepoURL == "" || len(s.Objects) > 0:
			return hint.With(errors.New("a controller cannot read a source's objects, which only the configuration has"),
				"Commit them to a repository. "+translation.UseDirect)
		case s.Chart == "" && source.IsDirectory(s.RepoURL):
			return hint.With(fmt.Errorf("a controller cannot read %s, a directory of this machine", s.RepoURL),
				"Give the URL of a repository. "+translation.UseDirect)
		case source.HasSecret(s.RepoURL):
			return hint.With(
				fmt.Errorf("the URL of %s has a login, and the plan shows what is handed over", source.Redact(s.RepoURL)),
				"Keep the login in a repository Secret, such as that of a gitops_helm_source.")
		}
	}
	return nil
}
