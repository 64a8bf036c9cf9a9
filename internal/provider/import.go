package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// ImportState takes the arguments of the last apply from the record. The refresh that follows finds the rest.
func (r *treeResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := importedID(req, &resp.Diagnostics)
	if id == "" {
		return
	}
	_, name := record.SplitID(id)
	stateType := resp.State.Raw.Type()
	rec, err := r.recordToImport(ctx, id)
	var state attributes
	if err == nil {
		state, err = decodeArguments(rec.Arguments, stateType)
	}
	if err != nil {
		addError(&resp.Diagnostics, fmt.Sprintf("Cannot import application %q", name), err)
		return
	}
	if rec.Arguments == nil {
		warn(&resp.Diagnostics, name, "The record has no configuration", "An earlier release has written it. Write the resource's block by hand: its first apply changes no object that is the same.")
	}
	state.setText(idAttribute, id)
	resp.State.Raw = state.object(stateType)
	setIdentity(resp.Identity, id)
}

func (r *treeResource) recordToImport(ctx context.Context, id string) (*record.Record, error) {
	if err := r.checkConnectionIsKnown(); err != nil {
		return nil, err
	}
	rec, err := r.run.Record(ctx, id)
	if err != nil {
		return nil, err
	} else if rec == nil {
		return nil, hint.With(fmt.Errorf("the cluster has no record of %s", id),
			"Import finds what this provider has applied. To take over objects that something else has made, set adopt = true.")
	}
	var recorded resourceKind = applicationKind{}
	if _, name := record.SplitID(id); rec.Applications[name].IsSet() {
		recorded = setKind{}
	}
	if len(rec.Applications) > 0 && recorded != r.kind {
		return nil, hint.With(fmt.Errorf("%s is a gitops%s", id, recorded.typeName()), "Import it into a resource of that type.")
	}
	return rec, nil
}

// ImportState leaves all but the name to the refresh that follows, which reads the Secret.
func (r *secretResource) ImportState(_ context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := importedID(req, &resp.Diagnostics)
	if id == "" {
		return
	}
	namespace, name := record.SplitID(id)
	if err := r.checkConnectionIsKnown(); err != nil {
		addError(&resp.Diagnostics, fmt.Sprintf("Cannot import gitops%s %q", r.kind.typeName(), name), err)
		return
	}
	state := nullAttributes(resp.State.Raw.Type())
	state.setText(idAttribute, id)
	state.setText("name", name)
	if namespace != defaultControlNamespace {
		state.setText("control_namespace", namespace)
	}
	resp.State.Raw = state.object(resp.State.Raw.Type())
	setIdentity(resp.Identity, id)
}

func (c *configured) checkConnectionIsKnown() error {
	if len(c.unknown) == 0 {
		return nil
	}
	return hint.With(errors.New("the provider's "+strings.Join(c.unknown, " and ")+" is not known yet"), "First apply what it depends on, with -target.")
}
