package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
)

// frameworkServer is all that the framework serves.
type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
	tfprotov6.ListResourceServer
}

// server is the framework's server, with a fast path for the three calls that a plan makes for each application:
// upgrade, refresh and plan. In those the framework walks every value a dozen times, for blocks, defaults, plan
// modifiers and semantic equality. The schemas have none of these, and the walks were half of the provider's work.
// Whatever is unusual still goes to the framework, and tests compare the two.
type server struct {
	frameworkServer
	provider *gitopsProvider
	shapes   map[string]func() *shape
}

// shape is a tree resource's schemas, and their types.
type shape struct {
	kind                    resourceKind
	schema                  schema.Schema
	identity                identityschema.Schema
	valueType, identityType tftypes.Type
}

// NewServer returns the provider as Terraform speaks to it.
func NewServer(version string, decrypt sops.Decrypter) tfprotov6.ProviderServer {
	p := &gitopsProvider{version: version, decrypt: decrypt}
	s := &server{
		frameworkServer: providerserver.NewProtocol6(p)().(frameworkServer),
		provider:        p,
		shapes:          map[string]func() *shape{},
	}
	for _, kind := range []resourceKind{applicationKind{}, setKind{}} {
		s.shapes[typeName+kind.typeName()] = sync.OnceValue(func() *shape { return shapeOf(kind) })
	}
	return s
}

func shapeOf(kind resourceKind) *shape {
	ctx := context.Background()
	r := &treeResource{kind: kind}
	var values resource.SchemaResponse
	var identity resource.IdentitySchemaResponse
	r.Schema(ctx, resource.SchemaRequest{}, &values)
	r.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &identity)
	return &shape{
		kind:         kind,
		schema:       values.Schema,
		identity:     identity.IdentitySchema,
		valueType:    values.Schema.Type().TerraformType(ctx),
		identityType: identity.IdentitySchema.Type().TerraformType(ctx),
	}
}

// ValidateResourceConfig drops the context, and with it the framework's trace of each attribute. That trace costs
// CPU time even while the log is off. A validation waits for nothing, so it need not be cancelled.
func (s *server) ValidateResourceConfig(
	_ context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return s.frameworkServer.ValidateResourceConfig(context.Background(), req)
}

func (s *server) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	find := s.shapes[req.TypeName]
	if find == nil || req.RawState == nil || req.Version != find().schema.Version {
		return s.frameworkServer.UpgradeResourceState(ctx, req)
	}
	valueType := find().valueType.(tftypes.Object)
	state, err := stateFromJSON(req.RawState.JSON, valueType)
	if err != nil {
		// The framework words the error.
		return s.frameworkServer.UpgradeResourceState(ctx, req)
	}
	encoded, err := tfprotov6.NewDynamicValue(valueType, state)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &encoded}, err
}

// stateFromJSON reads the rendered map by itself, since tftypes would scan each entry three times over.
func stateFromJSON(text []byte, valueType tftypes.Object) (tftypes.Value, error) {
	var stored map[string]json.RawMessage
	if err := json.Unmarshal(text, &stored); err != nil {
		return tftypes.Value{}, err
	}
	// Terraform stores every attribute, also a null one. This one came with the masks for credentials and hashes.
	masksSecretsOnly := stored["sensitive_parameters"] == nil
	values := attributes{}
	for name, attributeType := range valueType.AttributeTypes {
		var err error
		text := stored[name]
		switch {
		case text == nil || string(text) == "null":
			values[name] = tftypes.NewValue(attributeType, nil)
		case name == renderedAttribute:
			var rendered map[string]string
			err = json.Unmarshal(text, &rendered)
			if masksSecretsOnly {
				rendered = plan.ConcealEarlier(rendered)
			}
			values.setTextMap(name, rendered)
		default:
			values[name], err = tfprotov6.RawState{JSON: text}.UnmarshalWithOpts(attributeType,
				tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
		}
		if err != nil {
			return tftypes.Value{}, err
		}
	}
	if sentences := values.texts(driftAttribute); masksSecretsOnly && len(sentences) > 0 {
		values.setTexts(driftAttribute, convert(sentences, object.WithoutHashes))
	}
	return values.object(valueType), nil
}

// call is what a refresh and a plan have in common.
type call struct {
	shape    *shape
	resource *treeResource
	state    tfsdk.State
	identity *tfsdk.ResourceIdentity
	memory   []byte
}

// open decodes the prior instance of a refresh or a plan. It returns nil for a call that the framework has to serve:
// one for another type of resource, before the provider is configured, or with data that it cannot decode.
func (s *server) open(
	typeName string, state *tfprotov6.DynamicValue, identity *tfprotov6.ResourceIdentityData, private []byte,
) *call {
	find := s.shapes[typeName]
	data := s.provider.data.Load()
	if find == nil || data == nil || state == nil {
		return nil
	}
	memory, isAllOurs := onlyMemory(private)
	if !isAllOurs {
		return nil
	}
	shape := find()
	values, err := state.Unmarshal(shape.valueType)
	identifiers := tftypes.NewValue(shape.identityType, nil)
	if err == nil && identity != nil && identity.IdentityData != nil {
		identifiers, err = identity.IdentityData.Unmarshal(shape.identityType)
	}
	if err != nil {
		return nil
	}
	return &call{
		shape:    shape,
		resource: &treeResource{configured: data, kind: shape.kind},
		state:    tfsdk.State{Schema: shape.schema, Raw: values},
		identity: &tfsdk.ResourceIdentity{Schema: shape.identity, Raw: identifiers},
		memory:   memory,
	}
}

// onlyMemory returns the memory in a private state, and reports whether that is all of it.
// The framework has keys of its own there, as after an import.
func onlyMemory(private []byte) (memory []byte, isAll bool) {
	if len(private) == 0 {
		return nil, true
	}
	var keys map[string][]byte
	if err := json.Unmarshal(private, &keys); err != nil {
		return nil, false
	}
	return keys[memoryKey], len(keys) == 1 && keys[memoryKey] != nil
}

// answer is what the responses to a refresh and a plan have in common.
type answer struct {
	identity    *tfprotov6.ResourceIdentityData
	private     []byte
	diagnostics []*tfprotov6.Diagnostic
}

func (c *call) answer(ctx context.Context, private privateState, diags diag.Diagnostics) (a answer, err error) {
	for _, one := range diags {
		converted := &tfprotov6.Diagnostic{
			Severity: tfprotov6.DiagnosticSeverityWarning, Summary: one.Summary(), Detail: one.Detail(),
		}
		if one.Severity() == diag.SeverityError {
			converted.Severity = tfprotov6.DiagnosticSeverityError
		}
		a.diagnostics = append(a.diagnostics, converted)
	}
	if memory, _ := private.GetKey(ctx, memoryKey); len(memory) > 0 {
		if a.private, err = json.Marshal(map[string][]byte{memoryKey: memory}); err != nil {
			return a, err
		}
	}
	identity, err := tfprotov6.NewDynamicValue(c.shape.identityType, c.identity.Raw)
	a.identity = &tfprotov6.ResourceIdentityData{IdentityData: &identity}
	return a, err
}

// newLike makes a value of a type that the framework does not export.
func newLike[T any](*T) *T { return new(T) }

func (s *server) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	c := s.open(req.TypeName, req.CurrentState, req.CurrentIdentity, req.Private)
	if c == nil {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	resp := resource.ReadResponse{State: c.state, Identity: c.identity}
	resp.Private = newLike(resp.Private)
	resp.Diagnostics = resp.Private.SetKey(ctx, memoryKey, c.memory)
	c.resource.Read(ctx, resource.ReadRequest{State: c.state, Identity: c.identity, Private: resp.Private}, &resp)
	a, err := c.answer(ctx, resp.Private, resp.Diagnostics)
	if err != nil {
		return nil, err
	}
	state, err := tfprotov6.NewDynamicValue(c.shape.valueType, resp.State.Raw)
	return &tfprotov6.ReadResourceResponse{
		NewState: &state, NewIdentity: a.identity, Private: a.private, Diagnostics: a.diagnostics,
	}, err
}

func (s *server) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	c := s.open(req.TypeName, req.PriorState, req.PriorIdentity, req.PriorPrivate)
	if c == nil || req.Config == nil || req.ProposedNewState == nil {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	config, configErr := req.Config.Unmarshal(c.shape.valueType)
	proposed, proposedErr := c.proposed(req)
	if configErr != nil || proposedErr != nil || proposed.IsNull() {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	draft := tfsdk.Plan{Schema: c.shape.schema, Raw: c.firstDraft(config, proposed)}
	resp := resource.ModifyPlanResponse{Plan: draft, Identity: c.identity}
	resp.Private = newLike(resp.Private)
	resp.Diagnostics = resp.Private.SetKey(ctx, memoryKey, c.memory)
	c.resource.ModifyPlan(ctx, resource.ModifyPlanRequest{
		Config: tfsdk.Config{Schema: c.shape.schema, Raw: config},
		State:  c.state, Plan: draft, Identity: c.identity, Private: resp.Private,
	}, &resp)
	a, err := c.answer(ctx, resp.Private, resp.Diagnostics)
	if err != nil {
		return nil, err
	}
	planned, err := tfprotov6.NewDynamicValue(c.shape.valueType, resp.Plan.Raw)
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: &planned, PlannedIdentity: a.identity, PlannedPrivate: a.private, Diagnostics: a.diagnostics,
	}, err
}

// proposed returns the state that Terraform proposes. Mostly that is the prior state, which is decoded already.
func (c *call) proposed(req *tfprotov6.PlanResourceChangeRequest) (tftypes.Value, error) {
	if prior := req.PriorState.MsgPack; len(prior) > 0 && bytes.Equal(prior, req.ProposedNewState.MsgPack) {
		return c.state.Raw, nil
	}
	return req.ProposedNewState.Unmarshal(c.shape.valueType)
}

// firstDraft is the plan that the framework would start from: without write-only values
// and, if anything else has changed, with the exports unknown.
func (c *call) firstDraft(config, proposed tftypes.Value) tftypes.Value {
	planned, stated := attributesOf(proposed), attributesOf(config)
	for name, attribute := range c.shape.schema.Attributes {
		if attribute.IsWriteOnly() {
			planned[name] = tftypes.NewValue(planned[name].Type(), nil)
		}
	}
	// The objects are compared whole, so that a dynamic value is compared as the framework does it.
	if c.state.Raw.IsNull() || !c.withoutRendered(planned).Equal(c.withoutRendered(attributesOf(c.state.Raw))) {
		for name, attribute := range c.shape.schema.Attributes {
			if attribute.IsComputed() && stated[name].IsNull() {
				planned.setUnknown(name)
			}
		}
	}
	return planned.object(c.shape.valueType)
}

// withoutRendered leaves out what Terraform has only copied from state, and is slow to compare.
func (c *call) withoutRendered(values attributes) tftypes.Value {
	values = maps.Clone(values)
	values.setTextMap(renderedAttribute, nil)
	return values.object(c.shape.valueType)
}
