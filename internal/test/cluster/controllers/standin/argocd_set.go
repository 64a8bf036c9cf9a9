package standin

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

const (
	setManager           = "argocd-applicationset-controller"
	setRefreshAnnotation = "argocd.argoproj.io/application-set-refresh"
)

var errNoForges = errors.New("the stand-in for Argo CD asks no forge")

// generators is what a set's generators read.
type generators struct{ remotes }

func (g generators) Files(ctx context.Context, url, revision string) (fs.FS, error) {
	snapshot, err := g.Fetch(ctx, url, revision)
	return snapshot.FS, err
}

func (generators) Clusters(context.Context) ([]appset.Cluster, error) {
	home := spec.Cluster{Name: spec.HomeClusterName, Server: spec.HomeClusterServer}
	return []appset.Cluster{{Cluster: home, Implicit: true}}, nil
}

func (generators) Access(context.Context, string, string, *appset.SecretRef) (appset.Access, error) {
	return appset.Access{}, errNoForges
}

func (generators) Pinned(
	context.Context, string, func(context.Context) (json.RawMessage, error),
) (json.RawMessage, error) {
	return nil, errNoForges
}

func (generators) PluginRows(context.Context, appset.PluginQuery) (json.RawMessage, error) {
	return nil, errors.New("the stand-in has no plugin generator")
}

func (a *argo) runSets() {
	sets := newQueue()
	a.loop(applicationSets, sets, func(before, after live) bool {
		refresh := "metadata.annotations." + setRefreshAnnotation
		isNewRefresh := differsAt(before, after, refresh) && fieldAt(after, refresh) != nil
		return isNewRefresh || differsAt(before, after, "spec")
	}, a.generate)
	a.watch(a.all(applications), func(before, after live) {
		if before != nil && differsAt(before, after, "spec") {
			if owner := metav1.GetControllerOf(before); owner != nil {
				sets.Add(owner.Name)
			}
		}
	})
}

// generate makes a set's Applications. When the set goes, the garbage collector deletes them.
func (a *argo) generate(ctx context.Context, obj live) (time.Duration, error) {
	if obj.GetDeletionTimestamp() != nil {
		return 0, nil
	}
	p := a.player(applicationSets, obj, recording.ApplicationSet, setManager)
	from, err := a.remotes(ctx)
	if err != nil {
		return 0, err
	}
	var result appset.Result
	set, err := spec.SetFromManifest(obj.Object)
	if err == nil {
		result, err = appset.Generate(ctx, set, generators{from})
	}
	if err != nil {
		return 0, p.fail(ctx, "generator-failed", err)
	}
	var generated []live
	var resources []resourceStatus
	for _, app := range result.Applications {
		app.SetNamespace(a.namespace)
		current, err := a.get(ctx, app.Unstructured)
		if err != nil {
			return 0, err
		}
		if current != nil && metav1.GetControllerOf(current) != nil && !metav1.IsControlledBy(current, obj) {
			p.Variables = variables{"application": app.GetName(), "owner": metav1.GetControllerOf(current).Name}
			return time.Second, p.end(ctx, "taken")
		}
		if err := a.writeGenerated(ctx, obj, set, app.Unstructured, current); err != nil {
			return 0, err
		}
		generated = append(generated, app.Unstructured)
		resources = append(resources, statusOf(app.Unstructured, ""))
	}
	existing, err := a.all(applications).List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	for _, app := range existing.Items {
		if set.MayDelete && metav1.IsControlledBy(&app, obj) && !includes(generated, &app) {
			if err := a.remove(ctx, &app, metav1.DeletePropagationBackground); err != nil {
				return 0, err
			}
		}
	}
	p.Facts["status.resources"] = resources
	return 0, p.end(ctx, "generated")
}

func (a *argo) writeGenerated(ctx context.Context, owner live, set spec.Set, app, current live) (err error) {
	app.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	if len(app.GetFinalizers()) == 0 && !set.PreserveResources {
		app.SetFinalizers([]string{cascadeFinalizer})
	}
	if current == nil {
		_, err = a.all(applications).Create(ctx, app, metav1.CreateOptions{FieldManager: setManager})
		return err
	}
	if !set.MayUpdate || current.GetDeletionTimestamp() != nil {
		return nil
	}
	if refresh, found := current.GetAnnotations()[refreshAnnotation]; found {
		mark(app, nil, map[string]string{refreshAnnotation: refresh})
	}
	next := current.DeepCopy()
	next.Object["spec"] = app.Object["spec"]
	next.SetLabels(app.GetLabels())
	next.SetAnnotations(app.GetAnnotations())
	next.SetFinalizers(slices.Clone(app.GetFinalizers()))
	next.SetOwnerReferences(app.GetOwnerReferences())
	return a.player(applications, current, recording.Track{}, setManager).write(ctx, next)
}

func (generators) KnowsAllClusters() bool { return true }
