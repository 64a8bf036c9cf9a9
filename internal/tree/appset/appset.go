// Package appset turns an ApplicationSet into its Applications, as Argo CD's
// controller does: generators make rows, and each row fills in the template.
package appset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset/forge"
)

// Cluster is a destination, as the clusters generator sees it.
type Cluster struct {
	spec.Cluster
	// Implicit marks in-cluster without a Secret. It has no metadata, and matches only an empty selector.
	Implicit bool
}

// SecretRef names the key of a Secret that holds a forge's token.
type SecretRef struct{ Name, Key string }

// Access is what it takes to reach a forge.
type Access = forge.Access

// Environment is all that generators read.
type Environment interface {
	// Files returns a repository at a pinned revision. ReadDir shows symbolic
	// links as such, and only fs.ErrNotExist means absent.
	Files(ctx context.Context, repoURL, revision string) (fs.FS, error)
	// Clusters returns every cluster, under unique names, the implicit one included.
	Clusters(ctx context.Context) ([]Cluster, error)
	// KnowsAllClusters is false if Argo CD may have more clusters than Clusters returns.
	KnowsAllClusters() bool
	// Access returns the credentials for the API at apiURL. webURL is that of the
	// repository or organization, and ref is the generator's tokenRef or nil.
	Access(ctx context.Context, apiURL, webURL string, ref *SecretRef) (Access, error)
	// PluginRows returns, as a pinned JSON list, the rows that a plugin generator's service has.
	PluginRows(ctx context.Context, query PluginQuery) (json.RawMessage, error)
	// Pinned returns the answer to the forge query that key describes: from a
	// pin, or else from ask. Neither key nor answer holds a secret.
	Pinned(ctx context.Context, key string, ask func(context.Context) (json.RawMessage, error)) (json.RawMessage, error)
}

// Result is what a set generates.
type Result struct {
	// Applications are sorted by name; two of one name are both there. Origin.File
	// names the generator and its row: "generators[0] (clusters/eu.yaml)".
	Applications []object.Manifest
	Warnings     []string
	// Gaps are the generators that may have other rows in a cluster.
	Gaps []gap.Gap
}

// Generate runs the generators and renders the template. If anything fails it
// returns no application, since a shorter list would read as a deletion.
func Generate(ctx context.Context, set spec.Set, env Environment) (Result, error) {
	if err := set.Validate(); err != nil {
		return Result{}, err
	}
	return limit.InTime(ctx, func(ctx context.Context) (Result, error) { return generate(ctx, set, env) })
}

func generate(ctx context.Context, set spec.Set, env Environment) (Result, error) {
	g := &generation{set: set, env: env, renderer: newRenderer(ctx, set), answers: map[string]json.RawMessage{}}
	var applications []object.Manifest
	for i, generator := range set.Generators {
		at := fmt.Sprintf("generators[%d]", i)
		rows, err := g.rows(ctx, at, generator)
		if err != nil {
			return Result{}, err
		}
		if err := checkRowCount(at, len(applications)+len(rows)); err != nil {
			return Result{}, err
		}
		template := overlayTemplate(set.Template, generator.Template())
		for _, row := range rows {
			origin := object.Origin{File: row.in(at)}
			meter.Reset(g.renderer.meter)
			application, err := g.application(template, row.parameters)
			if err != nil {
				return Result{}, fmt.Errorf("%s: %w", origin, err)
			}
			applications = append(applications, object.Manifest{Unstructured: application, Origin: origin})
			g.collectWarnings(origin.File)
		}
	}
	byName := func(a, b object.Manifest) int { return cmp.Compare(a.GetName(), b.GetName()) }
	slices.SortStableFunc(applications, byName)
	return Result{Applications: applications, Warnings: g.warnings, Gaps: g.gaps}, nil
}

// generation is one call of Generate. Calls share nothing.
type generation struct {
	set      spec.Set
	env      Environment
	renderer *renderer
	// answers spares a matrix from asking a forge the same for each of its rows.
	answers  map[string]json.RawMessage
	warnings []string
	gaps     []gap.Gap
}

// rows returns those rows of a generator that its selector keeps.
func (g *generation) rows(ctx context.Context, at string, generator spec.Generator) (rows []row, err error) {
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	switch {
	case generator.List != nil:
		rows, err = g.listRows(at+".list", *generator.List)
	case generator.Clusters != nil:
		rows, err = g.clusterRows(ctx, at+".clusters", *generator.Clusters)
	case generator.Git != nil:
		rows, err = g.gitRows(ctx, at+".git", *generator.Git)
	case generator.Matrix != nil:
		rows, err = g.matrixRows(ctx, at+".matrix", *generator.Matrix)
	case generator.Merge != nil:
		rows, err = g.mergeRows(ctx, at+".merge", *generator.Merge)
	case generator.PullRequest != nil:
		rows, err = g.pullRequestRows(ctx, at+".pullRequest", *generator.PullRequest)
	case generator.SCMProvider != nil:
		rows, err = g.repositoryRows(ctx, at+".scmProvider", *generator.SCMProvider)
	case generator.Plugin != nil:
		rows, err = g.pluginRows(ctx, at+".plugin", *generator.Plugin)
	}
	if err == nil {
		err = checkRowCount(at, len(rows))
	}
	if err != nil || generator.Selector.IsEmpty() {
		return rows, err
	}
	return slices.DeleteFunc(rows, func(r row) bool { return !generator.Selector.Matches(flatten(r.parameters)) }), nil
}

func checkRowCount(at string, rows int) error {
	if rows > limit.Rows {
		return fmt.Errorf("%s: %w", at, limit.Exceeded("there are more than %d rows", limit.Rows))
	}
	return nil
}

// countRow adds a row that has been made to the size of the set.
func (g *generation) countRow(made row) error {
	size, err := limit.Size(made.parameters, limit.SetSize)
	return cmp.Or(err, g.renderer.count(int(size)))
}

// collectWarnings passes on what the renderer has noticed since the last call.
func (g *generation) collectWarnings(where string) {
	for _, warning := range g.renderer.takeWarnings() {
		g.warnings = append(g.warnings, where+": "+warning)
	}
}
