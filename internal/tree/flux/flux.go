// Package flux reads the objects by which Flux applies others, and resolves their references. The result is an
// application that package render builds. It also finds the roots of a Flux repository.
package flux

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "sigs.k8s.io/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	operatorGroup = "fluxcd.controlplane.io"
	// systemName is that of Flux's namespace, and of the source and the Kustomization that a bootstrap makes.
	systemName = "flux-system"
)

var (
	instanceKind    = schema.GroupKind{Group: operatorGroup, Kind: "FluxInstance"}
	resourceSetKind = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSet"}
	providerKind    = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSetInputProvider"}
	generatorKind   = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
	configMapKind   = schema.GroupKind{Kind: "ConfigMap"}
)

// nodeKinds are the kinds that apply other objects.
var nodeKinds = map[schema.GroupKind]struct {
	// short is kubectl's name for the kind.
	short   string
	resolve func(*resolution) error
}{
	spec.Kustomization.GroupKind(): {"ks", (*resolution).kustomization},
	spec.HelmRelease.GroupKind():   {"hr", (*resolution).helmRelease},
	resourceSetKind:                {"rset", (*resolution).resourceSet},
	instanceKind:                   {"fluxinstance", (*resolution).instance},
}

// IsNodeKind reports whether objects of a kind apply others.
func IsNodeKind(kind schema.GroupKind) bool {
	_, isNode := nodeKinds[kind]
	return isNode
}

// PathName returns an object's part of a path. It does not depend on which other objects there are.
func PathName(id object.ID) string {
	return id.Name + "." + id.Namespace + "." + nodeKinds[id.GroupKind()].short
}

// Node is one of Flux's objects, resolved.
type Node struct {
	// Application is what it applies.
	Application spec.Application
	// KubeConfig names the connection to the cluster that it applies to. It is empty for its own cluster.
	KubeConfig string
	// DependsOn are the objects that it waits for, and Sources those that its files come through, the nearest first.
	DependsOn, Sources []object.ID
	// Reads are the other objects that it refers to, and Files where the tree has all of those.
	Reads       []object.ID
	Files       []string
	APIVersion  string
	IsSuspended bool
	// Gaps are the values that cannot be known.
	Gaps []gap.Gap
}

// Scope is what the references of an object may lead to.
type Scope struct {
	// Cluster is the one that the object is in.
	Cluster string
	Index   *Index
	// Root is that of the cluster, and may be nil.
	Root *Root
	// IsSettled reports that the Index is not going to grow. Until then, a reference to nothing gives ErrWaiting.
	IsSettled bool
	// Live is asked for what the settled Index lacks. It is nil without a cluster.
	Live Live
	// Mask may be nil, where nothing is compared.
	Mask Masker
}

// Live returns an object of the cluster, or nil if there is none.
type Live func(ctx context.Context, id object.ID, apiVersion string) (*unstructured.Unstructured, error)

// ErrWaiting is the error of an object that refers to what another part of the tree may yet bring.
var ErrWaiting = errors.New("it refers to an object that is not rendered yet")

// ErrNotInTree ends the error of a reference to nothing.
var ErrNotInTree = errors.New("is not in the tree")

// Resolve reads an object whose kind is a node's. Even with an error, the Node has what the object depends on.
func Resolve(ctx context.Context, manifest object.Manifest, scope Scope) (Node, error) {
	id := object.IDOf(scope.Cluster, manifest.Unstructured)
	r := &resolution{Scope: scope, ctx: ctx, manifest: manifest, id: id}
	r.node.APIVersion = manifest.GetAPIVersion()
	r.node.Files = []string{manifest.Origin.File}
	r.node.Application = spec.Application{
		Name: id.Name, Namespace: id.Namespace, Flux: &r.build,
		Policy: spec.Policy{Prune: true, SelfHeal: true, AllowEmpty: true},
	}
	err := nodeKinds[id.GroupKind()].resolve(r)
	err = cmp.Or(gap.Unavailable(r.liveErr), err)
	source := r.build.Artifact.Source()
	if r.build.Kustomize != nil {
		source.Path = path.Join(source.Path, artifact.Clean(r.build.Kustomize.Path))
	}
	r.node.Application.Sources = []spec.Source{source}
	if err == nil && object.HoldsPlaceholder(object.Canonical([]any{r.build.Artifact, source})) {
		err = gap.Unavailable(errors.New("its source or its path has a value that cannot be known"))
	}
	return r.node, err
}

// resolution is the work on one object.
type resolution struct {
	Scope
	ctx      context.Context
	manifest object.Manifest
	id       object.ID

	node  Node
	build spec.FluxBuild
	// liveErr is why the cluster could not be asked.
	liveErr error
}

// reference names another object. Its namespace is by default that of the object which has it.
type reference struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// consumerSpec has the fields that a Kustomization and a HelmRelease share.
type consumerSpec struct {
	Suspend        bool                `json:"suspend"`
	DependsOn      []reference         `json:"dependsOn"`
	CommonMetadata spec.CommonMetadata `json:"commonMetadata"`
	KubeConfig     struct {
		SecretRef    reference `json:"secretRef"`
		ConfigMapRef reference `json:"configMapRef"`
	} `json:"kubeConfig"`
}

func (r *resolution) consume(fields consumerSpec) {
	r.node.IsSuspended = fields.Suspend
	for _, dependency := range fields.DependsOn {
		r.node.DependsOn = append(r.node.DependsOn, r.idOf(r.id.GroupKind(), r.id.Namespace, dependency))
	}
	if name := cmp.Or(fields.KubeConfig.SecretRef.Name, fields.KubeConfig.ConfigMapRef.Name); name != "" {
		r.node.KubeConfig = name + "." + r.id.Namespace
	}
	r.build.Metadata = fields.CommonMetadata
	r.build.OriginLabels = originLabels(r.id.Group, r.id)
}

func originLabels(prefix string, id object.ID) map[string]string {
	return map[string]string{prefix + "/name": id.Name, prefix + "/namespace": id.Namespace}
}

// WithoutOriginLabels returns an object's fields without the labels that name the Kustomization or the
// HelmRelease that applies it. Two of those can share an object that is the same otherwise.
func WithoutOriginLabels(manifest object.Manifest) map[string]any {
	fields := manifest.DeepCopy().Object
	for _, group := range []string{spec.Kustomization.Group, spec.HelmRelease.Group} {
		for label := range originLabels(group, object.ID{}) {
			delete(object.Map(fields, "metadata", "labels"), label)
		}
	}
	return fields
}

// find returns the object that a reference leads to, and notes its file.
func (r *resolution) find(id object.ID) (object.Manifest, bool) {
	manifest, found := r.Index.Find(id)
	if found {
		r.node.Files = append(r.node.Files, manifest.Origin.File)
	}
	return manifest, found
}

// findLive looks in the cluster, once the tree is known to lack an object.
func (r *resolution) findLive(id object.ID, apiVersion string) (object.Manifest, bool) {
	if r.Live == nil || !r.IsSettled {
		return object.Manifest{}, false
	}
	obj, err := r.Live(r.ctx, id, apiVersion)
	r.liveErr = cmp.Or(r.liveErr, err)
	return object.Manifest{Unstructured: obj, Origin: object.Origin{File: "the cluster"}}, obj != nil
}

// ignore keeps from drift the fields that Flux is told to leave.
func (r *resolution) ignore(rules []ignoreRule) {
	for _, rule := range rules {
		// A target may be a pattern or a selector. Too wide a rule only hides drift, and too narrow a one never heals.
		ignored := spec.IgnoreDifference{Group: "*", Kind: "*", JSONPointers: rule.Paths}
		if plainKind.MatchString(rule.Target.Kind) {
			ignored.Kind = rule.Target.Kind
		}
		r.node.Application.IgnoreDifferences = append(r.node.Application.IgnoreDifferences, ignored)
	}
}

type ignoreRule struct {
	Paths  []string         `json:"paths"`
	Target spec.PatchTarget `json:"target"`
}

var plainKind = regexp.MustCompile(`^\w+$`)

// idOf returns the identity of what an object of a namespace refers to.
func (r *resolution) idOf(kind schema.GroupKind, namespace string, to reference) object.ID {
	return object.ID{
		Cluster: r.Cluster, Group: kind.Group, Kind: kind.Kind, Namespace: cmp.Or(to.Namespace, namespace), Name: to.Name,
	}
}

// name is an identity in a message, which is about one cluster.
func name(id object.ID) string {
	return "the " + id.Kind + " " + id.Namespace + "/" + object.Mask{}.ShownID(id).Name
}

// specOf decodes an object's spec. It matches the case of keys, as the API server does.
func specOf[Spec any](manifest object.Manifest) (fields Spec, err error) {
	err = kubejson.UnmarshalCaseSensitivePreserveInts([]byte(object.Canonical(manifest.Object["spec"])), &fields)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s has the wrong type", strings.TrimSuffix("spec."+mismatch.Field, "."))
	}
	return fields, hint.With(err, "Check it against Flux's reference for the %s. "+
		"Where that asks for a string, quote a number or a boolean.", manifest.GetKind())
}
