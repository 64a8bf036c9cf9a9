package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ImportState takes the arguments of the last apply from the record. The refresh that follows finds the rest.
func (r *treeResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id, engine := r.importedID(req, &resp.Diagnostics)
	if id == "" {
		return
	}
	namespace, name := record.SplitID(id)
	stateType := resp.State.Raw.Type()
	rec, err := r.recordToImport(ctx, id)
	if errors.Is(err, errNoRecord) && engine == string(spec.ArgoCD) {
		if err = r.importRunning(ctx, id, resp); err == nil {
			return
		}
	}
	if err == nil && engine != "" && engine != rec.Engine.Name() {
		err = hint.With(fmt.Errorf("%s has the engine %s", id, rec.Engine.Name()), "Import it as %s:%s, and change the engine afterwards.", rec.Engine.Name(), id)
	}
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
	r.setEngine(state, rec.Engine, namespace)
	resp.State.Raw = state.object(stateType)
	setIdentity(resp.Identity, id)
}

var errNoRecord = errors.New("the cluster has no record")

// importRunning takes an Application or a set that something else has made. Like a moved resource, it has no id until its first apply.
func (r *treeResource) importRunning(ctx context.Context, id string, resp *resource.ImportStateResponse) error {
	namespace, name := record.SplitID(id)
	kind := spec.ApplicationKind
	if r.kind == (setKind{}) {
		kind = spec.SetKind
	}
	manifest, err := r.run.Running(ctx, kind, namespace, name)
	if err != nil {
		return err
	}
	text, err := yaml.JSONToYAML([]byte(object.Canonical(manifest.Object)))
	state := nullAttributes(resp.State.Raw.Type())
	state.setText("manifest", string(text))
	r.setEngine(state, spec.ArgoCD, namespace)
	resp.State.Raw = state.object(resp.State.Raw.Type())
	saveMemory(ctx, resp.Private, plan.Memory{Predecessor: owner.Predecessor{Object: object.IDOf("", manifest)}}, &resp.Diagnostics)
	setIdentity(resp.Identity, id)
	return err
}

func (r *treeResource) recordToImport(ctx context.Context, id string) (*record.Record, error) {
	if err := r.checkConnectionIsKnown(); err != nil {
		return nil, err
	}
	rec, err := r.run.Record(ctx, id)
	if err != nil {
		return nil, err
	} else if rec == nil {
		return nil, hint.With(fmt.Errorf("%w of %s", errNoRecord, id),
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
	id, engine := r.importedID(req, &resp.Diagnostics)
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
	for _, known := range spec.EngineNames {
		if engine == "" && spec.EngineNamed(known).ControlNamespace() == namespace {
			engine = known
		}
	}
	r.setEngine(state, spec.EngineNamed(cmp.Or(engine, r.defaultEngine)), namespace)
	resp.State.Raw = state.object(resp.State.Raw.Type())
	setIdentity(resp.Identity, id)
}

func (c *configured) checkConnectionIsKnown() error {
	if len(c.unknown) == 0 {
		return nil
	}
	return hint.With(errors.New("the provider's "+strings.Join(c.unknown, " and ")+" is not known yet"), "First apply what it depends on, with -target.")
}
