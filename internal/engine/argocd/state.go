package argocd

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// state is the part of an Application or an ApplicationSet that is read.
type state struct {
	Spec struct {
		target
		SyncPolicy struct {
			Automated *struct {
				Enabled *bool `json:"enabled"`
				Prune   bool  `json:"prune"`
			} `json:"automated"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	Operation *operation `json:"operation"`
	Status    struct {
		Conditions []condition `json:"conditions"`
		Sync       struct {
			revisions
			Status     string `json:"status"`
			ComparedTo target `json:"comparedTo"`
		} `json:"sync"`
		Health struct {
			Status string `json:"status"`
		} `json:"health"`
		Resources      []resource      `json:"resources"`
		OperationState *operationState `json:"operationState"`
	} `json:"status"`
}

// target is what an Application is compared with.
type target struct {
	sources
	Destination       map[string]any `json:"destination"`
	IgnoreDifferences []any          `json:"ignoreDifferences"`
}

type sources struct {
	Source  map[string]any `json:"source"`
	Sources []any          `json:"sources"`
}

func (s sources) equal(other sources) bool {
	if len(s.Sources) > 0 {
		return object.SameButForZeros(s.Sources, other.Sources)
	}
	return object.SameButForZeros(s.Source, other.Source)
}

// revisions are in the first field for a spec with source, and in the second for one with sources.
type revisions struct {
	Revision  string   `json:"revision,omitempty"`
	Revisions []string `json:"revisions,omitempty"`
}

func (r revisions) list() []string {
	if len(r.Revisions) > 0 {
		return r.Revisions
	}
	return []string{r.Revision}
}

func (r revisions) are(wanted []string) bool {
	return slices.EqualFunc(r.list(), wanted, func(a, b string) bool {
		return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v")
	})
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

type resourceName struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r resourceName) id() object.ID {
	return object.ID{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// resource is an entry of an Application's resources, or of those of an operation's result.
type resource struct {
	resourceName
	Version         string `json:"version"`
	Status          string `json:"status"`
	Message         string `json:"message"`
	RequiresPruning bool   `json:"requiresPruning"`
	Hook            bool   `json:"hook"`
	HookType        string `json:"hookType"`
	HookPhase       string `json:"hookPhase"`
}

func (r resource) kind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}
}

type operation struct {
	Sync        syncRequest `json:"sync"`
	Info        []info      `json:"info,omitempty"`
	InitiatedBy struct {
		Username string `json:"username,omitempty"`
	} `json:"initiatedBy"`
}

type syncRequest struct {
	revisions
	Prune        bool                `json:"prune,omitempty"`
	SyncOptions  []string            `json:"syncOptions,omitempty"`
	SyncStrategy map[string]struct{} `json:"syncStrategy,omitempty"`
	Resources    []resourceName      `json:"resources,omitempty"`
}

type info struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// token is empty for an operation that the provider has not asked for.
func (o operation) token() string {
	for _, item := range o.Info {
		if item.Name == owner.FieldManager {
			return item.Value
		}
	}
	return ""
}

type operationState struct {
	Operation  operation `json:"operation"`
	Phase      string    `json:"phase"`
	Message    string    `json:"message"`
	FinishedAt string    `json:"finishedAt"`
	SyncResult struct {
		revisions
		sources
		Resources []resource `json:"resources"`
	} `json:"syncResult"`
}

// Argo CD's words.
const (
	synced, outOfSync               = "Synced", "OutOfSync"
	running, terminating, succeeded = "Running", "Terminating", "Succeeded"
	invalidSpec, comparisonError    = "InvalidSpecError", "ComparisonError"
	deletionError                   = "DeletionError"
)

func (s state) isAutomated() bool {
	automated := s.Spec.SyncPolicy.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled)
}

// fault returns the message of the first condition of these types that holds, or "".
func (s state) fault(types ...string) string {
	for _, c := range s.Status.Conditions {
		if slices.Contains(types, c.Type) && c.Status != "False" {
			return cmp.Or(c.Message, c.Type)
		}
	}
	return ""
}

// isCompared reports whether the status is about the spec as it is now.
func (s state) isCompared() bool {
	compared := s.Status.Sync.ComparedTo
	return s.Spec.sources.equal(compared.sources) &&
		object.SameButForZeros(s.Spec.Destination["namespace"], compared.Destination["namespace"]) &&
		object.SameButForZeros(s.Spec.IgnoreDifferences, compared.IgnoreDifferences)
}

// isAt reports whether the status compares the cluster with the spec at these revisions.
func (s state) isAt(wanted []string) bool {
	return s.isCompared() && s.Status.Sync.are(wanted) && s.fault(invalidSpec, comparisonError) == ""
}

// isOperationAt reports whether the last or the present operation is for the spec at these revisions.
func (s state) isOperationAt(wanted []string) bool {
	last := s.Status.OperationState
	return last != nil && last.SyncResult.are(wanted) && s.Spec.sources.equal(last.SyncResult.sources)
}

func (s state) hasSynced(wanted []string) bool {
	return s.isOperationAt(wanted) && s.Status.OperationState.Phase == succeeded
}

// unsynced returns the resources that a sync would write. It leaves out a resource that two applications share,
// which is out of sync in one of them for ever.
func (s state) unsynced() (names []resourceName) {
	for _, r := range s.Status.Resources {
		isShared := slices.ContainsFunc(s.Status.Conditions, func(c condition) bool {
			return c.Type == "SharedResourceWarning" && strings.HasPrefix(c.Message, r.Kind+"/"+r.Name+" ")
		})
		if r.Status == outOfSync && !r.RequiresPruning && !isShared {
			names = append(names, r.resourceName)
		}
	}
	return names
}

// awaited returns what the present operation waits for.
func (o *operationState) awaited() []resource {
	return slices.DeleteFunc(slices.Clone(o.SyncResult.Resources), func(r resource) bool {
		// The one that CreateNamespace has made stays Running for good.
		return r.HookPhase != running || r.id().GroupKind() == object.Namespace
	})
}

func (o *operationState) isBlocked() bool {
	return o != nil && o.Phase == running && strings.Contains(o.Message, "blocked by sync window")
}

// hasLostAHook reports that all that has failed is a hook that has gone before its outcome was seen.
func (o *operationState) hasLostAHook() bool {
	failed := o.failed()
	return len(failed) > 0 && !slices.ContainsFunc(failed, func(r resource) bool {
		return r.HookType == "" || !strings.Contains(r.Message, "is missing, it might have been deleted")
	})
}

func (o *operationState) failed() []resource {
	return slices.DeleteFunc(slices.Clone(o.SyncResult.Resources), func(r resource) bool {
		return r.Status != "SyncFailed" && r.HookPhase != "Failed" && r.HookPhase != "Error"
	})
}

// failure gives the operation's message, and those of the resources that it does not repeat.
func (o *operationState) failure() string {
	text := o.Message
	for _, r := range o.failed() {
		text += "\n  " + r.id().String()
		if !strings.Contains(o.Message, r.Message) {
			text += ": " + r.Message
		}
	}
	return text
}

// contains reports whether live has all of wanted, in which a placeholder stands for any value.
func contains(live, wanted any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range wanted {
			if !contains(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, wanted, contains)
	case string:
		return live == wanted || object.HoldsPlaceholder(wanted)
	}
	return live == wanted
}

func hasSpec(live, manifest *unstructured.Unstructured) bool {
	return contains(live.Object["spec"], object.WithoutZeros(manifest.Object["spec"]))
}
