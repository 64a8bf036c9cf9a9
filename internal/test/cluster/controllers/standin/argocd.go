package standin

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

const (
	argoManager        = "argocd-controller"
	applicationManager = "argocd-application-controller"
	refreshAnnotation  = "argocd.argoproj.io/refresh"
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	cascadeFinalizer   = "resources-finalizer.argocd.argoproj.io"

	// comparisonLag keeps an old health beside a finished operation for a moment, as the real controller does.
	comparisonLag = 300 * time.Millisecond
)

// argo is the stand-in as it works on one cluster, that of its site.
type argo struct {
	*site
	// home has the Applications and the Secrets.
	home                    *site
	comparisons, operations queue
	// targets has the last render of each Application, by its UID.
	targets *sync.Map
	// destinations has an *argo for each other cluster, by its server.
	destinations *sync.Map

	mutex     sync.Mutex
	workloads map[schema.GroupKind]cache.Store
}

func runArgoCD(s *site) {
	a := &argo{
		site: s, home: s, comparisons: newQueue(), operations: newQueue(),
		targets: &sync.Map{}, destinations: &sync.Map{}, workloads: map[schema.GroupKind]cache.Store{},
	}
	s.loop(applications, a.comparisons, func(before, after live) bool {
		return after.GetAnnotations()[refreshAnnotation] != "" || differsAt(before, after, "spec")
	}, a.compare)
	s.loop(applications, a.operations, func(_, after live) bool {
		return fieldAt(after, "operation") != nil || after.GetDeletionTimestamp() != nil
	}, a.operate)
	a.runSets()
}

func differsAt(before, after live, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return !reflect.DeepEqual(fieldAt(before, path), fieldAt(after, path))
	})
}

// remotes logs in with the repository Secrets.
func (a *argo) remotes(ctx context.Context) (remotes, error) {
	selector := spec.SecretTypeLabel + " in (repository, repo-creds)"
	list, err := a.home.all(secrets).List(ctx, metav1.ListOptions{LabelSelector: selector})
	return remotes{a.site, func(url string) (credential source.Credential) {
		for _, secret := range list.Items {
			value := func(key string) string { return spec.SecretValue(&secret, key) }
			prefix := strings.TrimSuffix(value("url"), ".git")
			covers := strings.HasPrefix(url, prefix)
			if secret.GetLabels()[spec.SecretTypeLabel] == spec.RepositorySecretType {
				covers = strings.TrimSuffix(url, ".git") == prefix
			}
			if covers && len(prefix) > len(credential.URL) {
				credential = source.Credential{
					URL:           prefix,
					Username:      value("username"),
					Password:      value("password"),
					SSHPrivateKey: value("sshPrivateKey"),
					Insecure:      value("insecure") == "true",
					PlainHTTP:     value("insecureOCIForceHttp") == "true",
				}
			}
		}
		return credential
	}}, err
}

// target is what an Application's sources say at some revisions.
type target struct {
	app       spec.Application
	revisions []string
	objects   []live
}

// renderAt renders each source at the revision given for it, or else at the source's own target revision.
func (a *argo) renderAt(ctx context.Context, obj live, revisions []string) (t target, err error) {
	if t.app, err = spec.FromManifest(obj.Object); err != nil {
		return t, err
	}
	from, err := a.remotes(ctx)
	if err != nil {
		return t, err
	}
	for i := range t.app.Sources {
		pinned := &t.app.Sources[i]
		if len(revisions) == len(t.app.Sources) && revisions[i] != "" {
			pinned.TargetRevision = revisions[i]
		}
		if pinned.TargetRevision, err = from.resolve(ctx, *pinned); err != nil {
			return t, err
		}
		t.revisions = append(t.revisions, pinned.TargetRevision)
	}
	t.objects, err = a.render(ctx, t.app, from, from)
	t.objects = slices.DeleteFunc(t.objects, object.IsSkipped)
	for _, desired := range t.objects {
		if object.KindOf(desired) != object.CRD {
			mark(desired, nil, map[string]string{trackingAnnotation: trackingID(obj, desired)})
		}
		a.follow(ctx, desired)
	}
	return t, err
}

func trackingID(app, obj live) string {
	id := idOf(obj)
	if id.Namespace == "" {
		id.Namespace = textAt(app, "spec.destination.namespace")
	}
	return app.GetName() + ":" + id.Group + "/" + id.Kind + ":" + id.Namespace + "/" + id.Name
}

// follow has each change to an object of this kind reach its Application.
func (a *argo) follow(ctx context.Context, obj live) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	resource, err := a.apis.Resource(ctx, obj.GroupVersionKind())
	if err != nil || a.workloads[object.KindOf(obj)] != nil {
		return
	}
	objects := a.client.Resource(resource.GroupVersionResource)
	a.workloads[object.KindOf(obj)] = a.watch(objects, func(before, after live) {
		for _, state := range []live{before, after} {
			id := textAt(state, "metadata.annotations."+trackingAnnotation)
			if owner, _, isTracked := strings.Cut(id, ":"); isTracked {
				a.comparisons.AddAfter(owner, comparisonLag)
			}
		}
	})
}

// tracked returns the objects that carry an Application's mark.
func (a *argo) tracked(app live) (objects []live) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, store := range a.workloads {
		for _, item := range store.List() {
			obj := item.(live)
			mark := obj.GetAnnotations()[trackingAnnotation]
			namesObject := strings.HasSuffix(mark, "/"+obj.GetName()) && strings.Contains(mark, "/"+obj.GetKind()+":")
			if namesObject && strings.HasPrefix(mark, app.GetName()+":") {
				objects = append(objects, obj)
			}
		}
	}
	slices.SortFunc(objects, func(a, b live) int { return idOf(a).Compare(idOf(b)) })
	return objects
}

// extraneous returns the tracked objects that the target no longer has.
func (a *argo) extraneous(app live, t target) []live {
	return slices.DeleteFunc(a.tracked(app), func(obj live) bool {
		return object.IsHook(obj) || includes(t.objects, obj)
	})
}

func hasOption(obj live, options []string, name, value string) bool {
	return spec.Option(name, object.MarkersOf(obj).SyncOptions, options) == value
}

func argoApplying(obj live, options []string) applying {
	return applying{manager: argoManager, clientSide: !hasOption(obj, options, "ServerSideApply", "true")}
}

// finalize deletes an Application's objects, if a finalizer asks for that.
func (a *argo) finalize(ctx context.Context, p *player) (time.Duration, error) {
	i := slices.IndexFunc(p.obj.GetFinalizers(), func(name string) bool {
		return strings.HasPrefix(name, cascadeFinalizer)
	})
	if i < 0 {
		return 0, nil
	}
	a, err := a.destinationOf(ctx, p.obj)
	if err != nil {
		return 0, err
	}
	finalizer := p.obj.GetFinalizers()[i]
	propagation := metav1.DeletePropagationForeground
	if strings.HasSuffix(finalizer, "/background") {
		propagation = metav1.DeletePropagationBackground
	}
	options := decode[[]string](fieldAt(p.obj, "spec.syncPolicy.syncOptions"))
	remaining := slices.DeleteFunc(a.tracked(p.obj), func(obj live) bool {
		return object.MarkersOf(obj).Keep || hasOption(obj, options, "Delete", "false")
	})
	if len(remaining) == 0 {
		return 0, p.removeFinalizer(ctx, finalizer)
	}
	for _, obj := range remaining {
		if obj.GetDeletionTimestamp() == nil {
			if err := a.remove(ctx, obj, propagation); err != nil {
				return 0, err
			}
		}
	}
	return pollInterval, nil
}
