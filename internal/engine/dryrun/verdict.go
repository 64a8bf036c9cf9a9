// Package dryrun has the API server check the objects that a plan changes, and tells what its answers mean.
package dryrun

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Finding is something that a reviewer should know of one object.
type Finding struct {
	Code   warncode.Code
	Detail string
	// IsCertain reports that the apply will fail on it, unless something else changes the cluster first.
	IsCertain bool
}

// Change is one object or hook that a plan changes.
type Change struct {
	// Task has the object as the plan shows it.
	Task *write.Task
	// Entry is what the record has of the object, and may be empty.
	Entry *record.Entry
	// Live is nil if the object does not exist.
	Live *unstructured.Unstructured
	// Former is the predecessor's manifest of the object, if the plan moves it in.
	Former map[string]any
	// Applications are the plan's.
	Applications record.Applications

	// IsReplacement reports that the plan replaces a resource, which deletes its objects first.
	IsReplacement bool
	// HasPlaceholders reports that the charts were rendered with placeholders for hidden values.
	HasPlaceholders bool
	// FollowsHook reports that a hook of the application runs before the object is written.
	FollowsHook bool
}

// isUpdate reports that the apply will write over Live.
func (c Change) isUpdate() bool {
	return c.Live != nil && c.Task.Role == record.Rendered && !c.IsReplacement
}

func (c Change) mayRecreate() bool {
	return c.isUpdate() && write.MayRecreate(c.Applications, c.Task.Item)
}

// isRecreated reports that the object asks to be re-created for every change.
func (c Change) isRecreated() bool {
	return c.mayRecreate() && c.Entry.IsRecorded() && c.Applications.IsRecreated(c.Task.Item)
}

// mayDiffer reports that the real values may give another object than the one that is checked.
func (c Change) mayDiffer() bool { return c.HasPlaceholders && c.Task.Templated }

// hasPlaceholder reports that the object itself has a placeholder, which need not be valid where its value is.
func (c Change) hasPlaceholder() bool {
	if c.Entry.Shown != nil {
		return true
	}
	isSecret := c.Task.GroupKind() == object.Secret
	return c.mayDiffer() && (isSecret || object.HoldsPlaceholder(object.Canonical(c.Task.Manifest)))
}

// Foreseen returns what is known of the change without asking the server, or nil.
func (c Change) Foreseen() *Finding {
	if !c.isRecreated() {
		return nil
	}
	detail := fmt.Sprintf("%s changes, and has the sync options Force=true and Replace=true.", c.Task.ID)
	return &Finding{Code: warncode.Recreate, Detail: detail}
}

// verdict returns what the server's refusal of a dry run means for the apply, or nil if it means nothing.
// isExact reports that the dry run was the very request that the apply will send.
func (c Change) verdict(refusal error, isExact bool) *Finding {
	if fields := write.ImmutableFields(refusal); len(fields) > 0 {
		return c.immutableVerdict(write.Immutable(fields))
	}
	if !c.isRefusedAtApply(refusal, isExact) {
		return nil
	}
	detail := fmt.Sprintf("%s: %s: %v", c.Task.Origin, c.Task.ID, c.Task.Redact(refusal, c.Live))
	if next := hint.Of(refusal); next != "" {
		detail += ". " + next
	}
	return &Finding{Code: warncode.ServerRefusal, Detail: detail, IsCertain: !c.mayDiffer()}
}

func (c Change) immutableVerdict(immutable string) *Finding {
	task := c.Task
	if !c.isUpdate() || c.isRecreated() {
		return nil
	}
	if c.mayRecreate() && c.Applications.Option(task.Item, "Force") == "true" {
		detail := fmt.Sprintf("%s: %s, and it has the sync option Force=true.", task.ID, immutable)
		return &Finding{Code: warncode.Recreate, Detail: detail}
	}
	detail := fmt.Sprintf("%s: %s: %s. %s", task.Origin, task.ID, immutable, write.HowToRecreate(task.Item))
	// The hook may be there to delete the object first.
	return &Finding{Code: warncode.ServerRefusal, Detail: detail, IsCertain: !c.mayDiffer() && !c.FollowsHook}
}

func (c Change) isRefusedAtApply(refusal error, isExact bool) bool {
	if cluster.IsUndeclared(refusal) {
		// A placeholder can have the wrong type, and cannot add a field.
		return c.Applications.Option(c.Task.Item, "Validate") != "false"
	}
	if c.hasPlaceholder() {
		return false
	}
	isInvalid := isExact && apierrors.IsInvalid(refusal)
	return isInvalid || cluster.IsMalformed(refusal) || cluster.IsDenied(refusal)
}
