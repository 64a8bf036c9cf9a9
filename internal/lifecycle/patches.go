package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/patch"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
)

// PatchConfig is some fields of an object that another has made.
type PatchConfig struct {
	Cluster  string
	Manifest *unstructured.Unstructured
}

// ParsePatch reads the manifest of a patch.
func ParsePatch(clusterName, text string) (PatchConfig, error) {
	manifests, err := object.Decode("manifest", []byte(text))
	if err != nil {
		return PatchConfig{}, err
	}
	if len(manifests) != 1 {
		return PatchConfig{}, hint.With(fmt.Errorf("it has %d objects", len(manifests)), "A patch is about one.")
	}
	manifest := manifests[0].Unstructured
	object.StripServerFields(manifest)
	if err := patch.Validate(manifest); err != nil {
		return PatchConfig{}, err
	}
	_, err = admit.Manifests(manifests)
	return PatchConfig{Cluster: clusterName, Manifest: manifest}, err
}

// ID returns the identity of the patched object.
func (c PatchConfig) ID() object.ID { return object.IDOf(c.Cluster, c.Manifest) }

// Rendered returns the rendered map of a patch whose fields have drifted by these changes.
func (c PatchConfig) Rendered(changes []drift.Change) map[string]string {
	shown := c.Manifest.DeepCopy()
	drift.Overlay(shown.Object, changes)
	object.Mask{}.Conceal(c.Cluster, shown)
	return map[string]string{c.ID().Key("patch"): object.Printable(shown.Object)}
}

// PatchMemory is the private state of a patch.
type PatchMemory struct {
	standalone.Patch
	Cluster string `json:"cluster,omitempty"`
	// Home identifies that cluster.
	Home record.Home `json:"home"`
}

func (m PatchMemory) config() PatchConfig {
	return PatchConfig{Cluster: m.Cluster, Manifest: &unstructured.Unstructured{Object: m.Manifest}}
}

// Patches is the life cycle of the resources that set some fields of another's object. It is safe for concurrent use.
type Patches struct {
	Clusters *cluster.Fleet
	// AllowClusterChange accepts a connection that reaches another cluster than the one in state.
	AllowClusterChange bool

	lock    sync.Mutex
	planned map[object.ID][]plannedPatch
}

type plannedPatch struct {
	manifest *unstructured.Unstructured
	isCreate bool
}

// Plan refuses a patch that sets a field of one that the run has planned before.
func (p *Patches) Plan(config PatchConfig, isCreate bool) error {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, other := range p.planned[config.ID()] {
		// Terraform plans a replacement twice: as an update, and then as a create.
		mayBeItself := isCreate && !other.isCreate && reflect.DeepEqual(other.manifest, config.Manifest)
		if path := patch.Overlap(config.Manifest, other.manifest); path != nil && !mayBeItself {
			return hint.With(fmt.Errorf("%s is also %w", path, patch.ErrOtherPatch), "Set the field in one patch only.")
		}
	}
	if p.planned == nil {
		p.planned = map[object.ID][]plannedPatch{}
	}
	p.planned[config.ID()] = append(p.planned[config.ID()], plannedPatch{config.Manifest, isCreate})
	return nil
}

// Overwrites describes, masked, the values that a patch replaces and that its last apply has not set. memory is empty
// for a create. It returns "" if there are none, or if the object cannot be read before the apply.
func (p *Patches) Overwrites(ctx context.Context, config PatchConfig, memory PatchMemory) string {
	client, err := p.Clusters.Client(ctx, config.Cluster)
	if err != nil {
		return ""
	}
	live, _ := control.Find(ctx, client, config.Manifest)
	if live == nil {
		return ""
	}
	current := live.DeepCopy()
	if live.GetUID() == memory.UID {
		// The diff of rendered shows these.
		for _, path := range memory.Baseline.Fields.Leaves() {
			if !path.IsKey() {
				path.Remove(current.Object)
			}
		}
	}
	secrets := slices.Concat(object.ContentsOf(live.Unstructured), object.ContentsOf(config.Manifest))
	comparison := adopt.Comparison{
		Live: current, Wanted: record.Forms{Manifest: config.Manifest.Object},
		Secrets: credential.NewKnown(secrets, object.ShortestKnown),
	}
	overwrites := slices.DeleteFunc(comparison.Overwrites(), func(one adopt.Overwrite) bool { return one.Old == nil })
	if len(overwrites) == 0 {
		return ""
	}
	return adopt.Takeover{Object: config.ID().String(), Overwrites: overwrites}.String()
}

// Refresh returns a patch as the cluster has it, or nil if its object has gone, and the patch with it.
func (p *Patches) Refresh(ctx context.Context, memory PatchMemory) (*Observed, error) {
	live, err := p.find(ctx, memory)
	if live == nil {
		return nil, err
	}
	config, changes := memory.config(), memory.Changes(live.Unstructured)
	observed := &Observed{Rendered: config.Rendered(changes)}
	for _, change := range changes {
		observed.Drift = append(observed.Drift, fmt.Sprintf("%s: %s", config.ID(), change))
	}
	return observed, nil
}

// find returns the object that a patch was applied to, or nil.
func (p *Patches) find(ctx context.Context, memory PatchMemory) (*control.Object, error) {
	client, err := p.Clusters.Client(ctx, memory.Cluster)
	if err != nil {
		return nil, err
	}
	home, err := client.AsHome(ctx)
	if err != nil {
		return nil, err
	}
	live, err := control.Find(ctx, client, memory.config().Manifest)
	isSameObject := live != nil && live.GetUID() == memory.UID
	if isSameObject || err != nil {
		return live, err
	}
	if p.AllowClusterChange {
		return nil, nil
	}
	return nil, checkSameHome(memory.Home, home, func() (bool, error) { return false, nil })
}

// Apply sets a patch's fields, and returns its next memory. memory is empty for a create. If the patch was of another
// object before, that is given back afterwards. If it cannot be, the patch stays where it was.
func (p *Patches) Apply(ctx context.Context, config PatchConfig, memory PatchMemory) (*PatchMemory, error) {
	if memory.UID != "" {
		// A plan without a refresh has not noticed the wrong cluster.
		if _, err := p.find(ctx, memory); err != nil {
			return nil, err
		}
	}
	client, err := p.Clusters.Client(ctx, config.Cluster)
	if err != nil {
		return nil, err
	}
	next := PatchMemory{Patch: memory.Patch, Cluster: config.Cluster}
	if next.Home, err = client.AsHome(ctx); err != nil {
		return nil, err
	}
	request := ObjectRequest{
		Kind: config.Manifest.GroupVersionKind(), Namespace: config.ID().Namespace, Name: config.ID().Name,
	}
	err = cluster.Retry(ctx, patchWindow, func(bool) error {
		live, err := lookAt(ctx, client, request, health.Predicate{})
		if err != nil {
			return err
		}
		next.Patch, err = next.Apply(ctx, live, config.Manifest)
		return err
	})
	if err != nil {
		return nil, explainPatch(err, config)
	}
	if memory.UID == "" || memory.UID == next.UID {
		return &next, nil
	}
	if err := p.Destroy(ctx, memory); err != nil {
		// State has room for the old values of one object only.
		return nil, errors.Join(fmt.Errorf("restoring %s: %w", memory.config().ID(), err), p.Destroy(ctx, next))
	}
	return &next, nil
}

// patchWindow waits for an object that a controller is about to make, and for a patch that the same apply destroys.
func patchWindow(err error) time.Duration {
	switch {
	case apierrors.IsConflict(err):
		return time.Minute
	case errors.As(err, new(notYetError)):
		return pace.Wait(30 * time.Second)
	case errors.Is(err, patch.ErrOtherPatch):
		return pace.Wait(5 * time.Second)
	}
	return 0
}

func explainPatch(err error, config PatchConfig) error {
	step := hint.Of(err)
	switch {
	case errors.As(err, new(notYetError)):
		step = "Nothing was changed: a patch creates no object. Check its name, or add what makes it to depends_on."
	case errors.Is(err, standalone.ErrBeforeLost):
		step = "Nothing was changed. To leave the fields as they are, remove the patch with terraform state rm."
	}
	return hint.With(errors.New(object.Redact(err.Error(), config.Manifest)), "%s", step)
}

// Destroy puts back what a patch has changed. It never deletes the object.
func (p *Patches) Destroy(ctx context.Context, memory PatchMemory) error {
	live, err := p.find(ctx, memory)
	if live == nil {
		return err
	}
	err = live.Try(ctx, func() error { return memory.Undo(ctx, live) })
	if err == nil || errors.Is(err, control.ErrDeleted) {
		return nil
	}
	return hint.With(errors.New(object.Redact(err.Error(), live.Unstructured)),
		"Clear the cause and run again or, to leave the fields as they are, remove the patch with terraform state rm.")
}
