package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// planJSON is the part of Terraform's and OpenTofu's plan that a report reads. It has
// variables and sensitive attributes in clear, which are read only to be masked.
type planJSON struct {
	FormatVersion string           `json:"format_version"`
	PlannedValues json.RawMessage  `json:"planned_values"`
	Changes       []resourceChange `json:"resource_changes"`
	Drift         []resourceChange `json:"resource_drift"`
	Deferred      []struct {
		Change resourceChange `json:"resource_change"`
	} `json:"deferred_changes"`
	Variables map[string]struct {
		Value json.RawMessage `json:"value"`
	} `json:"variables"`
	Errored    bool  `json:"errored"`
	Complete   *bool `json:"complete"`
	PriorState struct {
		Values struct {
			Root stateModule `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
	Configuration struct {
		Root      configModule              `json:"root_module"`
		Providers map[string]providerConfig `json:"provider_config"`
	} `json:"configuration"`
}

// hasPlannedParts tells a plan from a state, which terraform show prints in a like format.
func (p planJSON) hasPlannedParts() bool {
	return p.PlannedValues != nil || p.Changes != nil || p.Drift != nil
}

type providerConfig struct {
	Expressions struct {
		// Engine is raw, since another provider may have anything under this name.
		Engine json.RawMessage `json:"engine"`
	} `json:"expressions"`
}

// engine names the default engine of the provider's resources, if the configuration has one.
func (p providerConfig) engine() string {
	var expression struct {
		Value string `json:"constant_value"`
	}
	if p.Expressions.Engine == nil {
		return ""
	}
	if json.Unmarshal(p.Expressions.Engine, &expression) != nil || expression.Value == "" {
		return string(report.SomeEngine)
	}
	return expression.Value
}

type resource struct {
	Address  string `json:"address"`
	Mode     string `json:"mode"`
	Type     string `json:"type"`
	Provider string `json:"provider_name"`
}

func (r resource) isOurs() bool {
	return strings.HasPrefix(r.Type, "gitops_") && (r.Provider == "" || strings.HasSuffix(r.Provider, "gitops"))
}

type resourceChange struct {
	resource
	PreviousAddress string `json:"previous_address"`
	Deposed         string `json:"deposed"`
	Change          struct {
		Actions      []string        `json:"actions"`
		Before       json.RawMessage `json:"before"`
		After        json.RawMessage `json:"after"`
		AfterUnknown json.RawMessage `json:"after_unknown"`
		Importing    *struct{}       `json:"importing"`

		BeforeSensitive json.RawMessage `json:"before_sensitive"`
		AfterSensitive  json.RawMessage `json:"after_sensitive"`
	} `json:"change"`
}

type stateModule struct {
	Resources []struct {
		resource
		Values    json.RawMessage `json:"values"`
		Sensitive json.RawMessage `json:"sensitive_values"`
	} `json:"resources"`
	Children []stateModule `json:"child_modules"`
}

type configModule struct {
	Resources []struct {
		Address  string `json:"address"`
		Provider string `json:"provider_config_key"`
	} `json:"resources"`
	Variables map[string]struct {
		Default   json.RawMessage `json:"default"`
		Sensitive bool            `json:"sensitive"`
	} `json:"variables"`
	Calls map[string]struct {
		Expressions map[string]struct {
			Value      json.RawMessage `json:"constant_value"`
			References []string        `json:"references"`
		} `json:"expressions"`
		Module configModule `json:"module"`
	} `json:"module_calls"`
}

// providers notes the provider configuration of each resource, by its address without keys.
func (m configModule) providers(prefix string, found map[string]string) {
	for _, r := range m.Resources {
		found[prefix+r.Address] = r.Provider
	}
	for name, call := range m.Calls {
		call.Module.providers(prefix+"module."+name+".", found)
	}
}

// decodePlan never repeats its input in an error.
func decodePlan(data []byte) (*planJSON, error) {
	const next = "Give it the output of: terraform plan -out=tfplan && terraform show -json tfplan"
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, hint.With(errors.New("this is a saved plan in Terraform's binary format, not JSON"),
			"Convert it: terraform show -json FILE | terraform-provider-gitops report -")
	}
	// PowerShell redirects in UTF-16.
	data, notText := object.ReadText("the plan", data)
	if notText != nil {
		return nil, notText
	}
	data = bytes.TrimSpace(data)
	var plan planJSON
	err := json.Unmarshal(data, &plan)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case len(data) == 0:
		err = errors.New("it is empty")
	case bytes.HasPrefix(data, []byte(`{"@level"`)):
		err = errors.New("this is the log that terraform plan -json prints, not a plan")
	case bytes.HasPrefix(data, []byte("[command]")):
		return nil, hint.With(errors.New("it starts with a line from setup-terraform's wrapper"),
			"Set terraform_wrapper: false on that action.")
	case data[0] != '{':
		err = errors.New("this is not a plan in JSON")
	case isSyntax:
		err = fmt.Errorf("the JSON is broken or cut short at byte %d", syntax.Offset)
	case err != nil, plan.FormatVersion == "":
		err = errors.New("this JSON is not a Terraform plan")
	case !plan.hasPlannedParts() && !plan.Errored:
		err = errors.New("this is a state, not a plan: terraform show was given no plan file")
	case !strings.HasPrefix(plan.FormatVersion, "1."):
		return nil, hint.With(fmt.Errorf("the plan has format %.10q, and this version reads 1.x", plan.FormatVersion),
			"Upgrade the provider.")
	default:
		return &plan, nil
	}
	return nil, hint.With(err, next)
}
