package standin

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

const kustomizeManager = "kustomize-controller"

type kustomizationSpec struct {
	Path, TargetNamespace, NamePrefix, NameSuffix, DeletionPolicy string

	Prune, Wait    bool
	Components     []string
	CommonMetadata commonMetadata
	kustomizeEdits
}

// kustomizeEdits are those that a post-renderer has too.
type kustomizeEdits struct {
	Patches []spec.KustomizePatch
	Images  []struct{ Name, NewName, NewTag, Digest string }
}

func (f *flux) kustomize(ctx context.Context, p *player) (time.Duration, error) {
	k := decode[kustomizationSpec](fieldAt(p.obj, "spec"))
	_, fetched, err := f.sourceNamed(ctx, sourceRef(p.obj))
	if err != nil {
		return 0, err
	}
	if fetched.files == nil {
		return dependencyInterval, p.play(ctx, "no-artifact")
	}
	if isWaiting, err := f.awaitsDependency(ctx, p, kustomizations); isWaiting || err != nil {
		return dependencyInterval, err
	}
	fallback := durationAt(p.obj, "spec.interval") - 30*time.Second
	timeout := max(30*time.Second, cmp.Or(durationAt(p.obj, "spec.timeout"), fallback))
	retry := durationAt(p.obj, "spec.retryInterval")
	p.Variables["revision"], p.Variables["timeout"] = fetched.revision, timeout.String()
	fetched.dir = path.Join(".", k.Path)
	if _, err := fs.Stat(fetched.files, fetched.dir); err != nil {
		return retry, p.playFailure(ctx, "no-path", err)
	}
	p.Facts["status.lastAttemptedRevision"] = fetched.revision
	objects, err := f.build(ctx, p.obj, k, fetched)
	if err != nil {
		return retry, p.playFailure(ctx, "unbuilt", err)
	}
	if err := f.applyAll(ctx, objects, applying{manager: kustomizeManager}); err != nil {
		return retry, p.playFailure(ctx, "refused", err)
	}
	if k.Prune {
		if err := f.prune(ctx, p.obj, objects, func(found live) bool { return isSpared(p.obj, found) }); err != nil {
			return 0, err
		}
	}
	p.Facts["status.inventory"] = inventoryOf(objects)
	if !k.Wait {
		p.Facts["status.lastAppliedRevision"] = fetched.revision
		return 0, p.play(ctx, "applied")
	}
	if err := p.open(ctx, "healthy"); err != nil {
		return 0, err
	}
	started := time.Now()
	err = f.awaitHealthy(ctx, objects, timeout)
	p.Variables["elapsed"] = time.Since(started).String()
	if err != nil {
		return retry, p.fail(ctx, "unhealthy", err)
	}
	p.Facts["status.lastAppliedRevision"] = fetched.revision
	return 0, p.end(ctx, "healthy")
}

func (f *flux) build(ctx context.Context, owner live, k kustomizationSpec, fetched artifact) ([]live, error) {
	if !hasKustomization(fetched.files, fetched.dir) {
		resources, err := resourcesUnder(fetched.files, fetched.dir)
		if err != nil || len(resources) == 0 {
			return nil, err
		}
		fetched = fetched.with("kustomization.yaml", fields{"resources": resources})
	}
	edits := &spec.Kustomize{
		Namespace:  k.TargetNamespace,
		NamePrefix: k.NamePrefix,
		NameSuffix: k.NameSuffix,
		Patches:    k.Patches,
		Components: k.Components,
	}
	for _, image := range k.Images {
		tag := strings.TrimSuffix(":"+image.NewTag, ":")
		digest := strings.TrimSuffix("@"+image.Digest, "@")
		replacement := cmp.Or(image.NewName, image.Name) + tag + digest
		edits.Images = append(edits.Images, image.Name+"="+replacement)
	}
	app := spec.Application{
		Name:    owner.GetName(),
		Sources: []spec.Source{{RepoURL: "artifact", Path: fetched.dir, Kustomize: edits}},
	}
	objects, err := f.render(ctx, app, fixedFiles{fetched.files}, nil)
	for _, obj := range objects {
		mark(obj, k.CommonMetadata.Labels, k.CommonMetadata.Annotations)
		mark(obj, originLabels(owner), nil)
	}
	return objects, err
}

func hasKustomization(files fs.FS, dir string) bool {
	names := []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(files, path.Join(dir, name))
		return err == nil
	})
}

// resourcesUnder lists what Flux puts in the kustomization of a directory that has none.
func resourcesUnder(files fs.FS, dir string) (resources []string, err error) {
	within, err := fs.Sub(files, dir)
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(within, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && hasKustomization(within, name) {
			resources = append(resources, name)
			return fs.SkipDir
		}
		if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" {
			resources = append(resources, name)
		}
		return err
	})
	return resources, err
}

func isSpared(owner, obj live) bool {
	const prune, name = "kustomize.toolkit.fluxcd.io/prune", "kustomize.toolkit.fluxcd.io/name"
	isProtected := obj.GetLabels()[prune] == "disabled" || obj.GetAnnotations()[prune] == "disabled"
	return isProtected || obj.GetLabels()[name] != owner.GetName()
}

func (f *flux) finalizeKustomization(ctx context.Context, obj live) error {
	k := decode[kustomizationSpec](fieldAt(obj, "spec"))
	if policy := cmp.Or(k.DeletionPolicy, "MirrorPrune"); policy == "Orphan" || policy == "MirrorPrune" && !k.Prune {
		return nil
	}
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		remaining := false
		err := f.prune(ctx, obj, nil, func(found live) bool {
			remaining = remaining || !isSpared(obj, found)
			return isSpared(obj, found)
		})
		return !remaining || k.DeletionPolicy != "WaitForTermination", err
	})
}
