package flux

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// ObserveNested reads Flux's objects of a nested tree, and their workloads.
func (c Controller) ObserveNested(
	ctx context.Context, reader live.Reader, t *tree.Tree, former map[string]record.Nested,
) map[string]record.NestedStanding {
	var items []record.Item
	read := func(id object.ID, apiVersion, path string) {
		if !object.HoldsPlaceholder(id.String()) && reader.Clusters.Fleet.Reaches(ctx, id.Cluster) {
			items = append(items, record.Item{ID: id, APIVersion: apiVersion, Paths: []string{path}})
		}
	}
	workloads := map[*tree.Node][]*tree.Object{}
	for _, obj := range t.Objects {
		read(obj.ID, obj.GetAPIVersion(), obj.Claimants[0].Path)
		// Whichever of its nodes has applied it last has its labels on a shared object.
		if len(obj.Claimants) == 1 {
			workloads[obj.Claimants[0]] = append(workloads[obj.Claimants[0]], obj)
		}
	}
	for path, node := range former {
		read(node.Identity, node.APIVersion, path)
	}
	nodes := slices.DeleteFunc(slices.Clone(t.Nodes), func(node *tree.Node) bool { return node.Flux == nil })
	for _, node := range nodes {
		read(node.Identity, node.Flux.APIVersion, node.Path)
	}
	slices.SortFunc(items, func(a, b record.Item) int { return a.Compare(b.ID) })
	// What cannot be read is named in the standings.
	snapshot, _ := reader.Get(ctx, slices.CompactFunc(items, func(a, b record.Item) bool { return a.ID == b.ID }))
	find := func(id object.ID) (*unstructured.Unstructured, bool) {
		_, wasRead := snapshot.ListingOf(id)
		return snapshot.Get(id), wasRead && !snapshot.IsUnreadable(id)
	}

	standings := map[string]record.NestedStanding{}
	for path, node := range former {
		obj, wasRead := find(node.Identity)
		standings[path] = record.NestedStanding{IsAbsent: wasRead && obj == nil}
	}
	for _, node := range nodes {
		standings[node.Path] = nestedStanding(node, c.programs[node.Identity.Group].Name, workloads[node], find)
	}
	return standings
}

// finder returns a live object or nil, and whether the cluster could be asked for it.
type finder func(object.ID) (obj *unstructured.Unstructured, wasRead bool)

// nestedStanding sets a node and its workloads against the cluster. applier is the field manager of its controller.
func nestedStanding(node *tree.Node, applier string, workloads []*tree.Object, find finder) record.NestedStanding {
	consumer, wasRead := find(node.Identity)
	switch {
	case !wasRead:
		return record.NestedStanding{Unread: []object.ID{node.Identity}}
	case consumer == nil:
		return record.NestedStanding{IsAbsent: true}
	}
	s := control.Decode[state](consumer)
	standing := record.NestedStanding{
		Arrived: hasArrived(node, s), WhyLasting: whyDriftLasts(consumer, s), Drift: map[object.ID]record.Observed{},
	}
	// A chart may render otherwise in the cluster, where it can look objects up.
	isExact := standing.Arrived && node.Identity.GroupKind() == spec.Kustomization.GroupKind()
	inventory := s.inventory()
	for _, workload := range workloads {
		obj, wasRead := find(workload.ID)
		var observed record.Observed
		switch {
		case !wasRead:
			standing.Unread = append(standing.Unread, workload.ID)
		case obj == nil:
			isCounted := inventory[workload.ID.GroupKind().String()+" "+workload.ID.Name]
			observed.Missing = isCounted && !health.RemovesItself(workload.Unstructured)
		case isAppliedOnce(workload) || obj.GetAPIVersion() != workload.GetAPIVersion():
		default:
			// Only a jq expression can fail, and Flux has none.
			rules := ignore.Rules(node.Spec.IgnoreDifferences).For(workload.ID)
			observed.Changes, _ = drift.Overwritten(applier, workload.Object, obj, rules)
			if isExact {
				erased, _ := drift.Erased(workload.Object, obj, rules)
				observed.Changes = append(observed.Changes, erased...)
			}
		}
		if !observed.IsClean() {
			standing.Drift[workload.ID] = observed
		}
	}
	return standing
}

// isAppliedOnce reports a workload whose later changes Flux is told to leave.
func isAppliedOnce(workload *tree.Object) bool {
	marker := func(key string) string {
		return strings.ToLower(workload.GetLabels()[key] + workload.GetAnnotations()[key])
	}
	return marker(spec.Kustomization.Group+"/ssa") == "ifnotpresent" ||
		marker(spec.HelmRelease.Group+"/driftDetection") == "disabled"
}

// hasArrived reports whether an object's status proves that it has applied the revision that a node was rendered at.
func hasArrived(node *tree.Node, s state) bool {
	if !s.isReady() || len(node.Sources) == 0 {
		return false
	}
	rendered := node.Sources[0]
	switch node.Identity.GroupKind() {
	case spec.HelmRelease.GroupKind():
		return isChartVersion(s.deployed(), rendered.ChartVersion)
	case spec.Kustomization.GroupKind():
		return rendered.Revision != "" && isRevision(s.deployed(), rendered.Revision)
	}
	return true
}

// isChartVersion allows for what Flux adds to a version and a render cannot know: the generation of a HelmChart, and
// the digest of a generated artifact, for which zeros stand.
func isChartVersion(deployed, rendered string) bool {
	const digits = 12
	version, build, _ := strings.Cut(strings.TrimPrefix(rendered, "v"), "+")
	deployedVersion, deployedBuild, _ := strings.Cut(strings.TrimPrefix(deployed, "v"), "+")
	revision, _, _ := strings.Cut(build, ".")
	namesRevision := len(revision) == digits && strings.Trim(revision, "0") != ""
	return version == deployedVersion && (!namesRevision || strings.HasPrefix(deployedBuild, revision))
}

// whyDriftLasts returns "" for an object that heals drift when it is reconciled.
func whyDriftLasts(consumer *unstructured.Unstructured, s state) string {
	mode := object.String(consumer.Object, "spec", "driftDetection", "mode")
	switch {
	case isSuspended(consumer, s):
		return "it is suspended"
	case consumer.GetKind() == spec.HelmRelease.Kind && mode != "enabled":
		return "it lacks driftDetection.mode: enabled"
	}
	return ""
}

func isSuspended(consumer *unstructured.Unstructured, s state) bool {
	return s.Spec.Suspend || consumer.GetAnnotations()[operatorGroup+"/reconcile"] == "disabled"
}
