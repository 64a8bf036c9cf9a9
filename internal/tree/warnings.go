package tree

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
)

// report notes the warnings and the skipped files of a render.
func (n *draftNode) report(output *rendered, engine spec.Engine) {
	n.usedCapabilities = output.UsedCapabilities
	n.warn(warncode.Rendering, output.Warnings...)
	n.leaveOut(output.Gaps...)
	n.warn(warncode.RepeatedKey, output.repeats...)
	for _, skipped := range output.Skipped {
		n.skipped = append(n.skipped, Skipped{Path: n.Path, File: skipped.File, Cause: skipped.Cause})
	}
	var hooks []string
	for _, hook := range output.unknownHooks {
		name := cmp.Or(hook.GetName(), hook.GetGenerateName())
		hooks = append(hooks, fmt.Sprintf("%s %s (%s)", hook.GetKind(), name, hook.Origin))
	}
	if len(hooks) > 0 {
		n.warn(warncode.HookNotRun,
			"These name no phase that Argo CD knows, so they are neither run nor applied:\n"+strings.Join(hooks, "\n"))
	}
	if n.Spec.HasNamespaceMetadata && !engine.Capabilities().TakesManifest {
		n.warn(warncode.FieldWithoutEffect,
			"managedNamespaceMetadata is not applied. Add a Namespace with those labels and annotations to the source.")
	}
	n.checkOptions(n.Origin, n.Spec.Policy.SyncOptions)
	for _, manifest := range output.Manifests {
		n.checkOptions(manifest.Origin, object.MarkersOf(manifest.Unstructured).SyncOptions)
		if _, err := object.WaveOf(manifest.Unstructured); err != nil {
			n.warn(warncode.InvalidWave, fmt.Sprintf("%s: %v, so the object is in wave 0.", manifest.Origin, err))
		}
	}
}

func (n *draftNode) checkOptions(origin object.Origin, options []string) {
	for _, option := range options {
		if !spec.IsSyncOption(option) {
			n.warn(warncode.UnknownSyncOption, fmt.Sprintf("%s: Argo CD has no sync option %q.", origin, option))
		}
	}
}

// idleWarnings names the fields of a node's manifest that nothing will act on.
func (n *Node) idleWarnings(engine spec.Engine) (warnings []Warning) {
	fields := n.Spec.Idle
	if n.Set != nil {
		fields = n.Set.Idle
	}
	for _, field := range fields {
		if !field.OfSync || !engine.Capabilities().TakesManifest {
			warnings = append(warnings, Warning{Path: n.Path, Code: warncode.FieldWithoutEffect, Detail: field.Sentence})
		}
	}
	return warnings
}
