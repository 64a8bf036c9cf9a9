package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// ImportState takes the arguments of the last apply from the record. The refresh that follows finds the rest.
func (r *treeResource) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	diags := &resp.Diagnostics
	if release, isRelease := strings.CutPrefix(req.ID, lifecycle.ReleasePrefix); isRelease {
		r.importRelease(ctx, release, resp)
		return
	}
	id, isValid := r.importID(req, diags)
	if !isValid {
		return
	}
	namespace, name := record.SplitID(id.ID)
	stateType := resp.State.Raw.Type()
	imported, err := r.applications.Import(ctx, id, r.kind.manifestKind())
	var state attributes
	if err == nil {
		state, err = decodeArguments(imported.Arguments, stateType)
	}
	if err != nil {
		addError(diags, fmt.Sprintf("Cannot import application %q", name), err)
		return
	}
	if imported.Manifest != "" {
		state.setText("manifest", imported.Manifest)
		saveMemory(ctx, resp.Private, imported.Memory, diags)
	} else {
		state.setText(idAttribute, id.ID)
	}
	if imported.Manifest == "" && imported.Arguments == nil {
		var messages lifecycle.Messages
		messages.WarnOf(name, warncode.ImportWithoutConfig, "An earlier version of the provider wrote it. "+
			"Write the resource's block by hand: its first apply changes no object that is the same.")
		r.tell(diags, messages)
	}
	r.setEngine(state, imported.Engine, namespace)
	resp.State.Raw = state.object(stateType)
	setIdentity(resp.Identity, id.ID)
}

// importRelease states the arguments that a Helm release tells, for -generate-config-out.
func (r *treeResource) importRelease(ctx context.Context, id string, resp *resource.ImportStateResponse) {
	const summary = "Cannot import the Helm release"
	diags := &resp.Diagnostics
	if r.kind.manifestKind() != spec.ApplicationKind {
		addError(diags, summary, errors.New("a release is one application"), "Import it into a gitops_application.")
		return
	}
	var messages lifecycle.Messages
	release, err := r.applications.ImportRelease(ctx, id, &messages)
	stateType := resp.State.Raw.Type()
	var state attributes
	if err == nil {
		state, err = decodeArguments(releaseArguments(release), stateType)
	}
	if err != nil {
		addError(diags, summary, err)
		return
	}
	r.tell(diags, messages)
	resp.State.Raw = state.object(stateType)
	saveMemory(ctx, resp.Private, release.Memory, diags)
	setIdentity(resp.Identity, lifecycle.Instance{State: plan.State{Memory: release.Memory}}.Identity())
}

func releaseArguments(release lifecycle.ImportedRelease) json.RawMessage {
	helm := map[string]any{"release_name": release.Name}
	if release.Values != "" {
		helm["values"] = []string{release.Values}
	}
	return json.RawMessage(object.Canonical(map[string]any{
		"name":        release.Name,
		"destination": map[string]any{"namespace": release.Namespace},
		"sources":     []any{map[string]any{"chart": release.Chart, "target_revision": release.Version, "helm": helm}},
	}))
}

// ImportState leaves all but the name to the refresh that follows, which reads the Secret.
func (r *secretResource) ImportState(
	_ context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	id, isValid := r.importID(req, &resp.Diagnostics)
	if !isValid {
		return
	}
	namespace, name := record.SplitID(id.ID)
	if err := lifecycle.CheckConnectionIsKnown(r.unknown); err != nil {
		addError(&resp.Diagnostics, r.cannot("import", name), err)
		return
	}
	state := nullAttributes(resp.State.Raw.Type())
	state.setText(idAttribute, id.ID)
	state.setText("name", name)
	r.setEngine(state, id.GuessEngine(spec.EngineNamed(r.defaultEngine)), namespace)
	resp.State.Raw = state.object(resp.State.Raw.Type())
	setIdentity(resp.Identity, id.ID)
}

// importID returns what an import names, by an id or by an identity.
func (c *configured) importID(req resource.ImportStateRequest, diags *diag.Diagnostics) (lifecycle.ImportID, bool) {
	id, err := lifecycle.ParseImportID(req.ID)
	if req.ID == "" && req.Identity != nil {
		identity := attributesOf(req.Identity.Raw)
		namespace := cmp.Or(identity.text("control_namespace"), spec.EngineNamed(c.defaultEngine).ControlNamespace())
		id = lifecycle.ImportID{ID: namespace + "/" + identity.text("name")}
		err = lifecycle.ValidateID(id.ID)
	}
	if err != nil {
		addError(diags, "Invalid import id", err)
	}
	return id, err == nil
}

// setEngine states an imported resource's engine and control namespace, where the defaults would give others.
func (c *configured) setEngine(state attributes, engine spec.Engine, namespace string) {
	if spec.EngineNamed(cmp.Or(state.text("engine"), c.defaultEngine)) != engine {
		state.setText("engine", engine.Name())
	}
	if namespace != engine.ControlNamespace() && state.text("manifest") == "" {
		state.setText("control_namespace", namespace)
	}
}
