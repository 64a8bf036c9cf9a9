package flux

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// state is the part of any of Flux's objects that is read.
type state struct {
	Metadata struct {
		Generation int64 `json:"generation"`
	} `json:"metadata"`
	Spec struct {
		Suspend   bool      `json:"suspend"`
		Type      string    `json:"type"`
		SourceRef reference `json:"sourceRef"`
		ChartRef  reference `json:"chartRef"`
		Chart     struct {
			Spec struct {
				SourceRef reference `json:"sourceRef"`
			} `json:"spec"`
		} `json:"chart"`
		ValuesFrom []reference `json:"valuesFrom"`
	} `json:"spec"`
	Status struct {
		Conditions             []metav1.Condition `json:"conditions"`
		LastHandledReconcileAt string             `json:"lastHandledReconcileAt"`
		Artifact               struct {
			Revision string `json:"revision"`
		} `json:"artifact"`
		// ObservedSourceArtifactRevision is a HelmChart's, LastAppliedRevision a Kustomization's, and History
		// a HelmRelease's.
		ObservedSourceArtifactRevision string `json:"observedSourceArtifactRevision"`
		LastAppliedRevision            string `json:"lastAppliedRevision"`
		History                        []struct {
			Version      int    `json:"version"`
			ChartVersion string `json:"chartVersion"`
		} `json:"history"`
		Inventory struct {
			Entries []inventoryEntry `json:"entries"`
		} `json:"inventory"`
	} `json:"status"`
}

type reference struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func stateOf(live *control.Object) state { return control.Decode[state](live.Unstructured) }

// source is that of a HelmRelease or a Kustomization.
func (s state) source() reference {
	return cmp.Or(s.Spec.SourceRef, s.Spec.ChartRef, s.Spec.Chart.Spec.SourceRef)
}

// isRegistry reports a HelmRepository of an OCI registry. Such a repository has no index to fetch, and no status.
func (s state) isRegistry() bool { return s.Spec.Type == "oci" }

// condition returns a condition that is about the present generation, or nil.
func (s state) condition(conditionType string, status metav1.ConditionStatus) *metav1.Condition {
	for _, c := range s.Status.Conditions {
		if c.Type == conditionType && c.Status == status && c.ObservedGeneration == s.Metadata.Generation {
			return &c
		}
	}
	return nil
}

func (s state) isReady() bool {
	return s.condition("Ready", metav1.ConditionTrue) != nil && !s.isReconciling() && !s.isStalled()
}

func (s state) isReconciling() bool { return s.condition("Reconciling", metav1.ConditionTrue) != nil }

func (s state) isStalled() bool { return s.condition("Stalled", metav1.ConditionTrue) != nil }

// isDecided reports that an attempt at the present generation has ended.
func (s state) isDecided() bool {
	return s.isReady() || s.condition("Ready", metav1.ConditionFalse) != nil
}

// message is Flux's own word on the object.
func (s state) message() string {
	if ready := meta.FindStatusCondition(s.Status.Conditions, "Ready"); ready != nil {
		return cmp.Or(ready.Message, ready.Reason)
	}
	return "Flux has not looked at it yet"
}

// passingReasons are those of a failure that waits for another of Flux's objects.
var passingReasons = []string{"SourceNotReady", "ArtifactFailed", "DependencyNotReady", "NoSourceArtifact"}

// isPassing reports a failure that another attempt may not have.
func (s state) isPassing() bool {
	ready := meta.FindStatusCondition(s.Status.Conditions, "Ready")
	if ready == nil || ready.Status != metav1.ConditionFalse {
		return true
	}
	return slices.Contains(passingReasons, ready.Reason) || strings.Contains(ready.Message, "the object has been modified")
}

// deployed is the revision that a HelmRelease or a Kustomization has applied.
func (s state) deployed() string {
	if len(s.Status.History) > 0 && s.Status.History[0].ChartVersion != "" {
		return s.Status.History[0].ChartVersion
	}
	return s.Status.LastAppliedRevision
}

// release is the number of a HelmRelease's latest release.
func (s state) release() int {
	if len(s.Status.History) == 0 {
		return 0
	}
	return s.Status.History[0].Version
}

// isRevision reports whether one of Flux's revisions is a reviewed one. Flux writes a source's as
// [<ref>@]<algorithm>:<digest>, and adds the start of that digest to the version of a chart from it.
func isRevision(flux, reviewed string) bool {
	digest := reviewed[strings.LastIndex(reviewed, ":")+1:]
	const abbreviation = 12
	isVersion := strings.TrimPrefix(flux, "v") == strings.TrimPrefix(reviewed, "v")
	isChartFromSource := len(digest) > abbreviation && strings.Contains(flux, "+") &&
		strings.HasSuffix(flux, digest[:abbreviation])
	return isVersion || isChartFromSource || strings.HasSuffix(flux, ":"+digest)
}

// revisionIn returns one of Flux's revisions as a source's target revision.
func revisionIn(flux string, isChartFromGit bool) string {
	if isChartFromGit {
		return flux[strings.LastIndex(flux, "+")+1:]
	}
	return strings.TrimPrefix(flux[strings.LastIndex(flux, "@")+1:], "sha1:")
}

func (s state) awaitsDependency() bool {
	ready := meta.FindStatusCondition(s.Status.Conditions, "Ready")
	return ready != nil && ready.Reason == "DependencyNotReady" && !strings.Contains(ready.Message, "not found")
}
