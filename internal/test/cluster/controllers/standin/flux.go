package standin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

const (
	fluxFinalizer = "finalizers.fluxcd.io"
	requestedAt   = "metadata.annotations.reconcile.fluxcd.io/requestedAt"
	revisionPath  = "status.artifact.revision"

	// dependencyInterval is how long an object waits for a source that is not ready.
	dependencyInterval = 30 * time.Second
)

type flux struct {
	*site
	// artifacts and releases are by the UIDs of their objects.
	artifacts, releases sync.Map
}

// fluxLoop is how one of Flux's kinds is reconciled.
type fluxLoop struct {
	kind      kind
	track     recording.Track
	manager   string
	reconcile func(context.Context, *player) (time.Duration, error)
	finalize  func(context.Context, live) error
	// sourceOf names the object whose new artifact wakes this one.
	sourceOf func(live) reference
}

type reference struct{ Kind, Name string }

func sourceRef(obj live) reference { return decode[reference](fieldAt(obj, "spec.sourceRef")) }

func runFlux(s *site) {
	f := &flux{site: s}
	for _, l := range []fluxLoop{
		{
			kind:      gitRepositories,
			track:     recording.GitRepository,
			manager:   sourceManager,
			reconcile: f.fetching(fetchGit),
		},
		{
			kind:      helmRepositories,
			track:     recording.HelmRepository,
			manager:   sourceManager,
			reconcile: f.fetching(fetchIndex),
		},
		{
			kind:      ociRepositories,
			track:     recording.OCIRepository,
			manager:   sourceManager,
			reconcile: f.fetching(fetchOCI),
		},
		{helmCharts, recording.HelmChart, sourceManager, f.pullChart, nil, sourceRef},
		{kustomizations, recording.Kustomization, kustomizeManager, f.kustomize, f.finalizeKustomization, sourceRef},
		{helmReleases, recording.HelmRelease, helmManager, f.release, f.uninstall, chartRef},
	} {
		pending := newQueue()
		wakes := func(before, after live) bool { return differsAt(before, after, "metadata.generation", requestedAt) }
		answer := func(ctx context.Context, obj live) (time.Duration, error) { return f.answer(ctx, l, obj) }
		s.loop(l.kind, pending, wakes, answer)
		if l.sourceOf != nil {
			f.wakeOnArtifacts(l, pending)
		}
	}
}

func (f *flux) wakeOnArtifacts(l fluxLoop, pending queue) {
	users := f.watch(f.all(l.kind), func(_, _ live) {})
	for _, k := range []kind{gitRepositories, helmRepositories, ociRepositories, helmCharts} {
		f.watch(f.all(k), func(before, after live) {
			// A chart that is ready again counts, even with the artifact that it had.
			isChartReadyAgain := k == helmCharts && differsAt(before, after, "status.observedGeneration")
			isNew := isChartReadyAgain || differsAt(before, after, revisionPath)
			if fieldAt(after, revisionPath) == nil || !isNew {
				return
			}
			for _, user := range users.List() {
				if l.sourceOf(user.(live)) == (reference{k.name, after.GetName()}) {
					pending.Add(user.(live).GetName())
				}
			}
		})
	}
}

// answer does what all of Flux's kinds have in common.
func (f *flux) answer(ctx context.Context, l fluxLoop, obj live) (time.Duration, error) {
	p := f.player(l.kind, obj, l.track, l.manager)
	isSuspended := fieldAt(obj, "spec.suspend") == true
	if obj.GetDeletionTimestamp() != nil {
		if l.finalize != nil && !isSuspended && slices.Contains(obj.GetFinalizers(), fluxFinalizer) {
			if err := l.finalize(ctx, obj); err != nil {
				return 0, err
			}
		}
		return 0, p.removeFinalizer(ctx, fluxFinalizer)
	}
	if isOCIHelmRepository(obj) {
		return 0, nil
	}
	if err := p.addFinalizer(ctx, fluxFinalizer); err != nil {
		return 0, err
	}
	p.Echoes["status.observedGeneration"] = obj.GetGeneration()
	p.Echoes["status.lastHandledReconcileAt"] = fieldAt(obj, requestedAt)
	p.Variables["generations"] = fmt.Sprintf("%v -> %d", fieldAt(obj, "status.observedGeneration"), obj.GetGeneration())
	if isSuspended {
		if l.manager == sourceManager {
			p.track = recording.HelmChart // all sources answer alike
		}
		return 0, p.play(ctx, "suspended")
	}
	again, err := l.reconcile(ctx, p)
	return cmp.Or(again, durationAt(obj, "spec.interval")), err
}

// awaitsDependency reports whether the object depends on a missing object, and writes that to its status.
func (f *flux) awaitsDependency(ctx context.Context, p *player, k kind) (bool, error) {
	for _, dependency := range decode[[]reference](fieldAt(p.obj, "spec.dependsOn")) {
		found, err := f.get(ctx, k.named(f.namespace, dependency.Name))
		if err != nil {
			return false, err
		}
		if found == nil {
			p.Variables["dependency"] = dependency.Name
			return true, p.play(ctx, "no-dependency")
		}
	}
	return false, nil
}

func durationAt(obj live, path string) time.Duration {
	duration, _ := time.ParseDuration(textAt(obj, path))
	return duration
}

// condition returns the zero value for one that an object lacks.
func condition(obj live, conditionType string) metav1.Condition {
	for _, found := range decode[[]metav1.Condition](fieldAt(obj, "status.conditions")) {
		if found.Type == conditionType {
			return found
		}
	}
	return metav1.Condition{}
}

type inventoryEntry struct {
	ID      string `json:"id"`
	Version string `json:"v"`
}

func inventoryOf(objects []live) fields {
	entries := []inventoryEntry{}
	for _, obj := range objects {
		id := idOf(obj)
		parts := []string{id.Namespace, strings.ReplaceAll(id.Name, ":", "__"), id.Group, id.Kind}
		entries = append(entries, inventoryEntry{ID: strings.Join(parts, "_"), Version: obj.GroupVersionKind().Version})
	}
	slices.SortFunc(entries, func(a, b inventoryEntry) int { return strings.Compare(a.ID, b.ID) })
	return fields{"entries": entries}
}

// prune deletes the objects of an owner's inventory, unless they are kept or spared.
func (f *flux) prune(ctx context.Context, owner live, kept []live, isSpared func(live) bool) error {
	for _, entry := range decode[[]inventoryEntry](fieldAt(owner, "status.inventory.entries")) {
		parts := strings.Split(entry.ID, "_")
		group, kindName := parts[len(parts)-2], parts[len(parts)-1]
		name := strings.ReplaceAll(strings.Join(parts[1:len(parts)-2], "_"), "__", ":")
		apiVersion := strings.TrimPrefix(group+"/"+entry.Version, "/")
		found, err := f.get(ctx, kind{apiVersion: apiVersion, name: kindName}.named(parts[0], name))
		if err != nil {
			return err
		}
		if found != nil && !includes(kept, found) && !isSpared(found) {
			if err := f.remove(ctx, found, metav1.DeletePropagationBackground); err != nil {
				return err
			}
		}
	}
	return nil
}

// originLabels tie an object to its Kustomization or HelmRelease.
func originLabels(owner live) map[string]string {
	group := object.KindOf(owner).Group
	return map[string]string{group + "/name": owner.GetName(), group + "/namespace": owner.GetNamespace()}
}

// commonMetadata is the field of that name.
type commonMetadata struct{ Labels, Annotations map[string]string }
