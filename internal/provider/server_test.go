package provider

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func TestTheFastPathHasNothingToSkip(t *testing.T) {
	var check func(name string, value reflect.Value)
	check = func(name string, value reflect.Value) {
		features := []string{"Blocks", "Default", "PlanModifiers"}
		if strings.Count(name, ".") > 1 {
			features = append(features, "Computed", "WriteOnly")
		}
		for _, feature := range features {
			if field := value.FieldByName(feature); field.IsValid() && !field.IsZero() {
				t.Errorf("%s has %s, which server does not carry out", name, feature)
			}
		}
		if nested := value.FieldByName("NestedObject"); nested.IsValid() {
			check(name, nested)
		} else if below := value.FieldByName("Attributes"); below.IsValid() {
			for key, attribute := range below.Interface().(map[string]schema.Attribute) {
				check(name+"."+key, reflect.ValueOf(attribute))
			}
		}
	}
	for name, shape := range NewServer("test", nil).(*server).shapes {
		check(name, reflect.ValueOf(shape().schema))
	}
}

func TestStateIsReadAsByTheFramework(t *testing.T) {
	s := NewServer("test", nil).(*server)
	for _, text := range []string{
		`{"id": "a/b", "rendered": {"key": "{\"é\": 1}"}, "drift": [], "wait": false, "retired": 1, "template": {"name": "x", "retired": 1}}`,
		`{"rendered": {}, "generators": {"value": [{"list": {"n": 1}}], "type": ["tuple", [["object", {"list": ["object", {"n": "number"}]}]]]}}`,
		`{"rendered": null, "generators": null}`,
		`{"rendered": []}`,
	} {
		request := &tfprotov6.UpgradeResourceStateRequest{TypeName: "gitops_application_set", RawState: &tfprotov6.RawState{JSON: []byte(text)}}
		got, gotErr := s.UpgradeResourceState(t.Context(), request)
		want, wantErr := s.frameworkServer.UpgradeResourceState(t.Context(), request)
		if gotErr != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v and %v, want %+v and %v", text, got, gotErr, want, wantErr)
		}
	}
}

func TestStateOfAnEarlierReleaseIsMaskedBeforeAnyPlan(t *testing.T) {
	s := NewServer("test", nil).(*server)
	const rendered = `"rendered": {"a: ConfigMap a/b": "{\"data\":{\"password\":\"hunter2\"}}"}`
	for text, isMasked := range map[string]bool{
		`{` + rendered + `, "drift": ["Secret a/b-hf678c7m2b was deleted"]}`: true,
		`{` + rendered + `, "sensitive_parameters": null}`:                   false,
	} {
		request := &tfprotov6.UpgradeResourceStateRequest{TypeName: "gitops_application", RawState: &tfprotov6.RawState{JSON: []byte(text)}}
		got, err := s.UpgradeResourceState(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if state := string(got.UpgradedState.MsgPack); strings.Contains(state, "hunter2") == isMasked || strings.Contains(state, "hf678c7m2b") {
			t.Errorf("%s: got %q", text, state)
		}
	}
}
