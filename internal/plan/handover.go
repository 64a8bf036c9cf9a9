package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// place gives a draft's objects their places and, under a controller, adds what that is handed.
// reviewed is that of the shown render for the real one, and otherwise nil.
func (p *pinner) place(ctx context.Context, d *tree.Draft, reviewed map[string]record.Reviewed) (*tree.Tree, error) {
	var known tree.Scopes = offlineScopes{}
	if !p.input.Offline {
		known = scopes{run: p.run, promised: p.input.APIVersions, unreached: p.unreached()}
	}
	t, err := d.Place(ctx, known)
	if err != nil || t.Root.Engine == spec.Direct {
		return t, err
	}
	if t.Reviewed = reviewed; reviewed == nil {
		before := func(path string) record.Reviewed { return p.given.Applications[path].Reviewed }
		if t.Reviewed, err = handover.Review(ctx, t, before, p.given.Mask, handoverEnvironment{p}); err != nil {
			return nil, err
		}
	}
	if err := p.checkHandOver(); err != nil {
		return nil, err
	}
	if err := handover.Translate(ctx, t, handoverEnvironment{p}); err != nil {
		return nil, err
	}
	for _, name := range p.unreached() {
		t.Warnings = append(t.Warnings, tree.Warning{
			Path: t.Root.Name(), Summary: "A destination is out of reach",
			Detail: "The provider cannot connect to " + name + ". Charts see the default APIs there, and drift and health are as " + t.Root.Engine.Title() + " reports them.",
		})
	}
	return t, checkInstalled(ctx, t, known)
}

// unreached returns the destinations that only the controller connects to.
func (p *pinner) unreached() (names []string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for name, capabilities := range p.used.Capabilities {
		if capabilities.KubeVersion == "" && !p.input.Offline {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *pinner) checkHandOver() error {
	engine := p.input.Root.Engine
	if engine == spec.ArgoCD && p.input.Sensitive.WriteOnlyShape != nil {
		return hint.With(errors.New("sensitive_values_wo would stand in the Application, which is no Secret"),
			`Have the chart refer to a Secret, or use sensitive_values if all who may read Applications may see them. Or use another engine.`)
	}
	for _, override := range p.previews {
		if override.AllowApply {
			return hint.With(fmt.Errorf("%s, and %s would apply the source as it is", override, engine.Title()),
				"Remove allow_apply from that entry of source_overrides, and set target_revision to apply another branch.")
		}
	}
	return nil
}

// checkInstalled refuses to hand over kinds that the cluster lacks and that nothing in this apply brings.
func checkInstalled(ctx context.Context, t *tree.Tree, known tree.Scopes) error {
	seen := map[schema.GroupVersionKind]bool{}
	for _, obj := range t.Objects {
		if kind := obj.GroupVersionKind(); obj.HandedTo != spec.Direct && !seen[kind] {
			seen[kind] = true
			if _, err := known.IsNamespaced(ctx, cluster.Home, kind); err != nil {
				return notInstalled(t.Root.Engine, kind, err)
			}
		}
	}
	return nil
}

// notInstalled turns an unknown kind into the error that an engine's CRDs are missing.
func notInstalled(engine spec.Engine, kind schema.GroupVersionKind, err error) error {
	if !errors.Is(err, tree.ErrUnknownKind) {
		return err
	}
	return hint.With(fmt.Errorf("engine = %q needs the CRDs of %s, and the cluster has no kind %s in %s", engine, engine.Title(), kind.Kind, kind.GroupVersion()),
		"Install or upgrade %s. If another resource does in this apply, add that one to depends_on and, unless it is of this provider, add %q to api_versions.",
		engine.Title(), kind.GroupVersion().String())
}

// CheckKind is checkInstalled for one kind of a resource that has no tree.
func (r *Run) CheckKind(ctx context.Context, engine spec.Engine, kind schema.GroupVersionKind) error {
	_, err := scopes{run: r}.IsNamespaced(ctx, cluster.Home, kind)
	return notInstalled(engine, kind, err)
}

type handoverEnvironment struct{ *pinner }

func (e handoverEnvironment) SensitiveValues() map[string]any { return e.sensitiveValues() }

func (e handoverEnvironment) Revision(ctx context.Context, s spec.Source) (string, error) {
	fetch := e.Fetch
	if strings.HasPrefix(s.RepoURL, "oci://") {
		fetch = e.Artifact
	}
	snapshot, err := fetch(ctx, s.RepoURL, s.TargetRevision)
	return snapshot.Revision, err
}

func (e handoverEnvironment) RefName(ctx context.Context, repoURL, targetRevision string) (string, error) {
	return pinned(ctx, e.pinner, "ref "+source.Canonical(repoURL)+"@"+targetRevision, func() (string, error) {
		return e.run.Sources.RefName(ctx, cmp.Or(overrideFor(e.run.Overrides, repoURL, targetRevision).URL, repoURL), targetRevision)
	})
}

func (e handoverEnvironment) Repositories(ctx context.Context) ([]spec.Repository, error) {
	clusters, namespace := e.run.Clusters, e.input.Root.ControlNamespace
	return pinned(ctx, e.pinner, "repositories "+namespace, func() (repositories []spec.Repository, err error) {
		if pending := clusters.Pending(spec.RepositorySecretType); pending != "" {
			return nil, fmt.Errorf("%s %w", pending, cluster.ErrPending)
		}
		byName := map[string]spec.Repository{}
		for _, secretType := range []string{spec.RepositorySecretType, spec.CredentialsSecretType} {
			stored, err := clusters.StoredSecrets(ctx, cluster.Home, secretType, []string{namespace})
			if err != nil {
				return nil, err
			}
			for _, secret := range slices.Concat(stored, clusters.PlannedSecrets(secretType)) {
				if secret.GetNamespace() == namespace && !clusters.IsWithdrawn(object.IDOf(cluster.Home, secret)) {
					byName[secret.GetName()] = spec.RepositoryFromSecret(secret)
				}
			}
		}
		return slices.SortedFunc(maps.Values(byName), func(a, b spec.Repository) int { return cmp.Compare(a.Secret, b.Secret) }), nil
	})
}
