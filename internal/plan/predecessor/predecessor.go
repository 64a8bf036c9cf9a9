// Package predecessor reads what a resource is moved from, or imported from, as it runs in the cluster.
package predecessor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/helmstore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Clues are what another provider's state tells of a predecessor, and the cluster does not. They hold no secret.
type Clues struct {
	// InstalledAt, a Unix time, tells a release from its namesake in another cluster. It is 0 if it is not known.
	InstalledAt int64 `json:"installedAt,omitempty"`
	// Plain are the paths of the release's values that the state had in clear, or nil if there was no state.
	Plain map[string]bool `json:"plain,omitzero"`
	// Sensitive are the paths of the release's values, or of the object's fields, that the state had as sensitive.
	Sensitive []string `json:"sensitive,omitempty"`
	// Manifest is that of a predecessor which is one object, as ObjectClues has masked it.
	Manifest map[string]any `json:"manifest,omitempty"`
}

// Running is a predecessor as the cluster has it. It holds real values, and is never stored.
type Running struct {
	Cluster string
	// Release is the latest revision of a Helm release, or zero.
	Release helmstore.Revision
	Objects []Object
	// Secrets are texts that no plan may show.
	Secrets Secrets
}

// Object is an object or a hook of a predecessor.
type Object struct {
	record.Item
	// Manifest has the fields that the predecessor has stated, with their live values.
	Manifest map[string]any
	// Live is nil for a hook that has left nothing, and for a workload that only a controller can reach.
	Live *unstructured.Unstructured
}

// Name tells an object from the others of a predecessor or a tree. A chart may use one id for several hooks.
func Name(id object.ID, manifest map[string]any) string {
	return id.String() + object.Canonical(object.EventsOf(&unstructured.Unstructured{Object: manifest}))
}

// Search is the search for one predecessor.
type Search struct {
	Clusters *cluster.Fleet
	From     owner.Predecessor
	Clues    Clues
	// ID is that of the resource, if an apply that did not finish has marked objects with it.
	ID string
}

// Find looks in the home cluster, and then in the provider's other clusters. It returns nil if none has the
// predecessor. Only the home cluster has to answer.
func (s Search) Find(ctx context.Context) (*Running, error) {
	running, homeErr := s.In(ctx, cluster.Home)
	for _, other := range s.Clusters.Configured() {
		if running == nil && !other.IsHome() {
			running, _ = s.In(ctx, other.Name)
		}
	}
	if running == nil {
		return nil, homeErr
	}
	return running, nil
}

// In returns the predecessor as one cluster has it, or nil.
func (s Search) In(ctx context.Context, clusterName string) (*Running, error) {
	client, err := s.Clusters.Client(ctx, clusterName)
	if err != nil {
		return nil, err
	}
	if s.From.Release != "" {
		return s.release(ctx, client)
	}
	if s.Clues.Manifest == nil {
		return nil, nil
	}
	manifest := &unstructured.Unstructured{Object: object.Unstructured(s.Clues.Manifest)}
	manifest.SetName(s.From.Object.Name)
	objects, err := s.read(ctx, client, []object.Manifest{{Unstructured: manifest}}, nobody)
	if len(objects) == 0 {
		return nil, err
	}
	secrets := secretsOfObject(objects[0].Manifest, s.Clues.Sensitive)
	return &Running{Cluster: client.Name, Objects: objects, Secrets: secrets}, nil
}

func nobody(string) bool { return false }

// isHelm knows the field managers of the command and of the Terraform provider, which are their programs' names.
func isHelm(manager string) bool { return strings.Contains(manager, "helm") }

func (s Search) release(ctx context.Context, client *cluster.Client) (*Running, error) {
	revisions, err := helmstore.Running(ctx, client, s.From.Namespace, s.From.Release)
	if len(revisions) == 0 {
		return nil, err
	}
	latest := revisions[0]
	if s.Clues.InstalledAt != 0 && s.Clues.InstalledAt != latest.InstalledAt() {
		return nil, nil
	}
	isInstaller := isHelm
	if !latest.IsDeployed() {
		// Helm may have written any of the revisions to an object.
		isInstaller = nobody
	}
	objects, err := s.read(ctx, client, manifestsOf(revisions), isInstaller)
	if err != nil {
		return nil, err
	}
	running := &Running{Cluster: client.Name, Release: latest, Objects: objects}
	for _, revision := range revisions {
		running.Secrets.add(SecretsOf(revision.Values, s.Clues, objects))
	}
	return running, nil
}

// manifestsOf returns the objects of some revisions, each with the fields of all, and the hooks of the latest.
func manifestsOf(revisions []helmstore.Revision) []object.Manifest {
	byID := map[object.ID]object.Manifest{}
	for _, revision := range slices.Backward(revisions) {
		var manifests []object.Manifest
		for _, file := range revision.Chart.Files {
			if strings.HasPrefix(file.Name, "crds/") {
				manifests = append(manifests, decode(file.Name, string(file.Data))...)
			}
		}
		for _, manifest := range append(manifests, decode("", revision.Manifest)...) {
			id := object.IDOf("", manifest.Unstructured)
			if earlier, found := byID[id]; found {
				manifest.Object = object.MergeValues(earlier.Object, manifest.Object)
			}
			byID[id] = manifest
		}
	}
	var all []object.Manifest
	for _, id := range slices.SortedFunc(maps.Keys(byID), object.ID.Compare) {
		all = append(all, byID[id])
	}
	for _, hook := range revisions[0].Hooks {
		for _, manifest := range decode("", hook.Manifest+"\n") {
			if len(object.EventsOf(manifest.Unstructured)) > 0 {
				all = append(all, manifest)
			}
		}
	}
	return all
}

// decode returns the objects of a text in the form that a render gives them. Helm has installed nothing else of it.
func decode(file, text string) (manifests []object.Manifest) {
	for _, document := range object.Split(file, object.Text([]byte(text))) {
		found, _ := document.Manifests()
		manifests = append(manifests, found...)
	}
	for i := range manifests {
		// An object that a source may not have is shown all the same, and a render of it has its own error.
		_, _ = admit.Manifests(manifests[i : i+1])
	}
	return manifests
}

// read returns the manifests that are hooks, or whose objects exist and are still the predecessor's.
func (s Search) read(
	ctx context.Context, client *cluster.Client, manifests []object.Manifest, isInstaller func(string) bool,
) ([]Object, error) {
	objects := make([]*Object, len(manifests))
	for i, manifest := range manifests {
		objects[i] = &Object{Item: record.Item{File: manifest.Origin.File}, Manifest: manifest.Object}
	}
	err := parallel.Each(objects, func(obj *Object) error { return s.complete(ctx, client, obj, isInstaller) })
	if err != nil {
		return nil, err
	}
	var found []Object
	for _, obj := range objects {
		if obj.Live != nil || obj.Role == record.Hooked {
			found = append(found, *obj)
		}
	}
	return found, nil
}

// complete fills in an object that has only its manifest and its file.
func (s Search) complete(
	ctx context.Context, client *cluster.Client, obj *Object, isInstaller func(string) bool,
) error {
	manifest := &unstructured.Unstructured{Object: obj.Manifest}
	live, err := s.locate(ctx, client, manifest)
	if err != nil {
		return err
	}
	obj.ID = object.IDOf(client.Name, manifest)
	obj.Name = cmp.Or(obj.Name, manifest.GetGenerateName())
	obj.APIVersion = manifest.GetAPIVersion()
	if object.IsHook(manifest) {
		obj.Role = record.Hooked
	}
	if live == nil || live.GetDeletionTimestamp() != nil || !s.isOwn(live) {
		return nil
	}
	if obj.IsInCRDsDirectory() {
		// Helm never upgrades these.
		isInstaller = nobody
	}
	if obj.Role != record.Hooked && live.GetAPIVersion() == obj.APIVersion {
		obj.Manifest = drift.AsRunning(obj.Manifest, live, isInstaller)
	}
	obj.Live = live
	obj.Markers = object.MarkersOf(live)
	obj.Data = record.DataOf(record.Forms{Manifest: obj.Manifest})
	// Nothing tells which of a release's Secrets have a generated value.
	isTLS := live.Object["type"] == "kubernetes.io/tls"
	obj.Data.HasPassword = s.From.Release != "" && obj.GroupKind() == object.Secret && !isTLS
	if definition, isCRD := object.DefinitionOf(live); isCRD {
		obj.Defines = definition.Kind.String()
	}
	return nil
}

// locate gives a manifest its namespace, and returns its live object in any version, or nil.
func (s Search) locate(
	ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	served, err := client.Resource(ctx, manifest.GroupVersionKind())
	if errors.Is(err, cluster.ErrNotServed) {
		var versions []cluster.Resource
		if versions, err = client.Versions(ctx, object.KindOf(manifest)); len(versions) == 0 {
			return nil, err
		}
		served = versions[0]
	}
	if err != nil {
		return nil, err
	}
	namespace := ""
	if served.Namespaced {
		namespace = cmp.Or(manifest.GetNamespace(), s.From.Namespace, "default")
	}
	manifest.SetNamespace(namespace)
	if manifest.GetName() == "" {
		return nil, nil
	}
	return client.Get(ctx, served, namespace, manifest.GetName())
}

func (s Search) isOwn(live *unstructured.Unstructured) bool {
	return s.From.Has(live) || s.ID != "" && owner.IsMarked(live, s.ID)
}
