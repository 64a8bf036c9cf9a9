package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// The tests here send the same refresh or plan down the fast path and to the framework's server, and want the same
// response. Neither server has a connection to a cluster.

// recordEngine finds one record, or none. Refresh and plan call none of the methods that it leaves out.
type recordEngine struct {
	lifecycle.Engine
	record *record.Record
	err    error
}

func (e recordEngine) Home(context.Context) (record.Home, error) {
	return record.Home{Identity: "1"}, e.err
}

func (e recordEngine) Observe(context.Context, string, *record.Record) (*record.Observation, error) {
	if e.record == nil {
		return nil, nil
	}
	return &record.Observation{Record: e.record, Warnings: []string{"a note"}}, nil
}

func (e recordEngine) Review(context.Context, engine.Review) ([]engine.Finding, error) {
	return nil, nil
}

func configuredServer(t *testing.T, e recordEngine) *server {
	s := NewServer("test", nil).(*server)
	providerType := providerSchema().Type().TerraformType(t.Context())
	config := encode(t, nullAttributes(providerType).object(providerType))
	if _, err := s.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: config}); err != nil {
		t.Fatal(err)
	}
	// This replaces whatever connection the environment has given.
	data := s.provider.data.Load()
	data.run = plan.NewRun(cluster.NewFleet(cluster.Connection{}, nil), plan.Options{CacheDir: t.TempDir()})
	data.applications = lifecycle.NewApplications(data.run, e, lifecycle.Options{})
	return s
}

func encode(t *testing.T, value tftypes.Value) *tfprotov6.DynamicValue {
	t.Helper()
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if err != nil {
		t.Fatal(err)
	}
	return &encoded
}

// encodeResource takes attributes in the JSON of a state, or "" for null.
func encodeResource(t *testing.T, of *shape, fields string, unknown ...string) *tfprotov6.DynamicValue {
	t.Helper()
	value := tftypes.NewValue(of.valueType, nil)
	if fields != "" {
		decoded, err := tfprotov6.RawState{JSON: []byte("{" + fields + "}")}.Unmarshal(of.valueType)
		if err != nil {
			t.Fatal(err)
		}
		values := attributesOf(decoded)
		values.setUnknown(unknown...)
		value = values.object(of.valueType)
	}
	encoded, err := tfprotov6.NewDynamicValue(of.valueType, value)
	if err != nil {
		t.Fatal(err)
	}
	return &encoded
}

func encodePrivate(t *testing.T, memory plan.Memory) []byte {
	var response resource.ReadResponse
	private := newLike(response.Private)
	saveMemory(t.Context(), private, memory, &response.Diagnostics)
	stored, _ := private.GetKey(t.Context(), memoryKey)
	text, err := json.Marshal(map[string][]byte{memoryKey: stored})
	if err != nil || response.Diagnostics.HasError() {
		t.Fatal(err, response.Diagnostics)
	}
	return text
}

// response is what Terraform reads of a response to either call.
type response struct {
	state       *tfprotov6.DynamicValue
	identity    *tfprotov6.ResourceIdentityData
	private     []byte
	diagnostics []*tfprotov6.Diagnostic
}

// describe gives equal text for responses that Terraform cannot tell apart. After an error it reads only the diagnostics.
func (r response) describe(t *testing.T, of *shape) string {
	var lines []string
	failed := false
	for _, d := range r.diagnostics {
		lines = append(lines, fmt.Sprintf("%s: %s: %s at %v", d.Severity, d.Summary, d.Detail, d.Attribute))
		failed = failed || d.Severity == tfprotov6.DiagnosticSeverityError
	}
	if failed {
		return strings.Join(lines, "\n")
	}
	state, err := r.state.Unmarshal(of.valueType)
	identity := tftypes.NewValue(of.identityType, nil)
	if err == nil && r.identity != nil {
		identity, err = r.identity.IdentityData.Unmarshal(of.identityType)
	}
	if err != nil {
		t.Fatal(err)
	}
	values := attributesOf(state)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := values[name]; !value.IsFullyKnown() {
			lines = append(lines, name+" is unknown")
		} else if !value.IsNull() {
			lines = append(lines, fmt.Sprintf("%s = %v of the type %s", name, plain(value), value.Type()))
		}
	}
	return strings.Join(append(lines, fmt.Sprint("identity: ", plain(identity)), "private: "+string(r.private)), "\n")
}

// compare makes a call to both servers. want is part of the response, and shows that the case is what its name says.
func compare(t *testing.T, of *shape, e recordEngine, want string, call func(tfprotov6.ProviderServer) response) {
	fast := call(configuredServer(t, e)).describe(t, of)
	framework := call(configuredServer(t, e).frameworkServer).describe(t, of)
	if fast != framework {
		t.Errorf("the fast path gives:\n%s\n\nand the framework:\n%s", fast, framework)
	}
	if !strings.Contains(framework, want) {
		t.Errorf("%q is not in:\n%s", want, framework)
	}
}

const (
	// An application without objects can be planned from its pins alone.
	emptyShop = `"name": "shop", "sources": [{"objects": ["# nothing"]}], "sync_policy": {"allow_empty": true}`
	exports   = `, "id": "gitops-system/shop", "instance_id": "mine", "rendered": {}, "revisions": {}, "status": "synced",
		"drift": [], "health": "Healthy"`
)

func appliedShop() plan.Memory {
	root := object.ID{Group: spec.ApplicationKind.Group, Kind: spec.ApplicationKind.Kind, Name: "shop"}
	return plan.Memory{
		ID: "gitops-system/shop", Applied: object.Digest(map[string]string{}),
		Applications: record.Applications{"shop": {Identity: root}},
		Ledger:       record.Ledger{Sensitive: hidden.Sensitive{WriteOnlyVersion: "0"}.Digest(object.Mask{})},
		Pins:         pin.Pins{Capabilities: map[string]cluster.Capabilities{cluster.Home: {KubeVersion: "v1.33.0"}}},
	}
}

func shopIdentity(t *testing.T, of *shape) *tfprotov6.ResourceIdentityData {
	identity := &tfsdk.ResourceIdentity{Raw: tftypes.NewValue(of.identityType, nil)}
	setIdentity(identity, "gitops-system/shop")
	return &tfprotov6.ResourceIdentityData{IdentityData: encode(t, identity.Raw)}
}

func TestARefreshIsAsByTheFramework(t *testing.T) {
	recordOf := func(id string) recordEngine {
		entry := &record.Entry{Item: record.Item{ID: object.ID{Kind: "ConfigMap", Name: "a"}, Paths: []string{"shop"}}}
		entry.Manifest = map[string]any{"data": "é"}
		return recordEngine{record: &record.Record{ID: id, Instance: "mine", Applies: 1, Entries: []*record.Entry{entry}}}
	}
	of := shapeOf(applicationKind{})
	applied := encodePrivate(t, appliedShop())
	identity := shopIdentity(t, of)
	for _, test := range []struct {
		name     string
		engine   recordEngine
		private  []byte
		identity *tfprotov6.ResourceIdentityData
		want     string
	}{
		{"objects and a warning", recordOf("gitops-system/shop"), applied, identity, `shop: ConfigMap a:{"data":"é"}`},
		{"no private state and no identity", recordOf("gitops-system/shop"), nil, nil, "name:shop"},
		{"a new identity", recordOf("gitops-system/store"), applied, identity, "name:store"},
		{"gone", recordEngine{}, applied, identity, "The application is gone"},
		{"an error", recordEngine{err: errors.New("no answer")}, applied, identity, "ERROR: Cannot refresh"},
		{"bootstrapped", recordEngine{}, encodePrivate(t, plan.Memory{Bootstrapped: true}), identity, "status = synced"},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := &tfprotov6.ReadResourceRequest{
				TypeName: "gitops_application", CurrentState: encodeResource(t, of, emptyShop+exports),
				CurrentIdentity: test.identity, Private: test.private,
			}
			if configuredServer(t, test.engine).open(req.TypeName, req.CurrentState, test.identity, test.private) == nil {
				t.Fatal("the call does not take the fast path")
			}
			compare(t, of, test.engine, test.want, func(s tfprotov6.ProviderServer) response {
				resp, err := s.ReadResource(t.Context(), req)
				if err != nil {
					t.Fatal(err)
				}
				return response{resp.NewState, resp.NewIdentity, resp.Private, resp.Diagnostics}
			})
		})
	}
}

func TestAPlanIsAsByTheFramework(t *testing.T) {
	const writeOnly = `, "sensitive_values_wo": "{}"`
	set := func(listType string) string {
		return `"name": "shop", "template": {"name": "a", "sources": [{"objects": ["# nothing"]}]},
			"sync_policy": {"bootstrap_only": true}, "generators": {"value": [{"list": {"elements": []}}], "type": ` +
			fmt.Sprintf(listType, `["object", {"list": ["object", {"elements": ["list", "string"]}]}]`) + `}`
	}
	bootstrapped := plan.Memory{Bootstrapped: true}
	for _, test := range []struct {
		name string
		kind resourceKind
		// prior has the arguments in state, or is empty for a create.
		prior, config string
		unknown       []string
		memory        plan.Memory
		want          string
	}{
		{"no change", applicationKind{}, emptyShop, emptyShop, nil, appliedShop(), "health = Healthy"},
		{"a write-only value is no change", applicationKind{}, emptyShop, emptyShop + writeOnly, nil, appliedShop(), "health = Healthy"},
		{"a changed argument", applicationKind{}, emptyShop, emptyShop + `, "wait": false`, nil, appliedShop(), "health is unknown"},
		{"an unknown argument", applicationKind{}, emptyShop, emptyShop, []string{"sources"}, appliedShop(), "rendered is unknown"},
		{"an unknown name", applicationKind{}, emptyShop, emptyShop, []string{"name"}, appliedShop(), "\nid is unknown"},
		{"a create", applicationKind{}, "", emptyShop + writeOnly, []string{"sources"}, plan.Memory{}, `private: {"memory"`},
		{"a replacement", applicationKind{}, "", emptyShop, []string{"sources"}, appliedShop(), "instance_id is unknown"},
		{"an error", applicationKind{}, "", emptyShop, nil, plan.Memory{}, "no Kubernetes connection"},
		{"a set", setKind{}, set(`["list", %s]`), set(`["list", %s]`), nil, bootstrapped, "status = synced"},
		{"a tuple for a list", setKind{}, set(`["list", %s]`), set(`["tuple", [%s]]`), nil, bootstrapped, "of the type tftypes.List"},
	} {
		t.Run(test.name, func(t *testing.T) {
			of := shapeOf(test.kind)
			req := &tfprotov6.PlanResourceChangeRequest{
				TypeName:         typeName + test.kind.typeName(),
				PriorState:       encodeResource(t, of, ""),
				Config:           encodeResource(t, of, test.config, test.unknown...),
				ProposedNewState: encodeResource(t, of, test.config, test.unknown...),
			}
			if test.prior != "" {
				req.PriorState = encodeResource(t, of, test.prior+exports)
				req.ProposedNewState = encodeResource(t, of, test.config+exports, test.unknown...)
				req.PriorIdentity = shopIdentity(t, of)
			}
			if test.prior == test.config && test.unknown == nil {
				req.ProposedNewState = req.PriorState
			}
			if !reflect.ValueOf(test.memory).IsZero() {
				req.PriorPrivate = encodePrivate(t, test.memory)
			}
			if configuredServer(t, recordEngine{}).open(req.TypeName, req.PriorState, req.PriorIdentity, req.PriorPrivate) == nil {
				t.Fatal("the call does not take the fast path")
			}
			compare(t, of, recordEngine{}, test.want, func(s tfprotov6.ProviderServer) response {
				resp, err := s.PlanResourceChange(t.Context(), req)
				if err != nil || len(resp.RequiresReplace) > 0 || resp.Deferred != nil {
					t.Fatal(err, resp)
				}
				return response{resp.PlannedState, resp.PlannedIdentity, resp.PlannedPrivate, resp.Diagnostics}
			})
		})
	}
}
