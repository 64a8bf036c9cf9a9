package report_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
)

func withVariable(plan fields, value any) fields {
	plan["variables"] = fields{"x": fields{"value": value}, "plain": fields{"value": "readable"}}
	declared := fields{"x": fields{"sensitive": true}, "plain": fields{}}
	return set(plan, "configuration", fields{"root_module": fields{"variables": declared}})
}

func withValue(value string) rendered { return rendered{}.with("root", configMap("a", value)) }

func TestWhatAPlanMarksSensitiveIsMasked(t *testing.T) {
	calling := func(expression, variable fields) func(fields) {
		return func(plan fields) {
			plan["variables"] = fields{"y": fields{"value": "hunter2"}}
			call := fields{"expressions": fields{"x": expression}, "module": fields{"variables": fields{"x": variable}}}
			plan["configuration"] = fields{"root_module": fields{"module_calls": fields{"m": call}}}
		}
	}
	for name, mark := range map[string]func(plan fields){
		"a variable":              func(plan fields) { withVariable(plan, "hunter2") },
		"part of a variable":      func(plan fields) { withVariable(plan, fields{"a": []any{"hunter2", "admin", true}}) },
		"a variable's document":   func(plan fields) { withVariable(plan, `{"db": "hunter2"}`) },
		"a module's variable":     calling(fields{"references": []string{"var.y"}}, fields{"sensitive": true}),
		"a constant for a module": calling(fields{"constant_value": "hunter2"}, fields{"sensitive": true}),
		"a module's default":      calling(fields{}, fields{"sensitive": true, "default": "hunter2"}),
		"another resource's attribute": func(plan fields) {
			other := changeOf("random_password.db", "no-op", nil, fields{"result": "hunter2", "id": "readable"})
			plan["resource_changes"] = append(plan["resource_changes"].([]fields), set(other, "change.after_sensitive", fields{"result": true}))
		},
		"a data source's document": func(plan fields) {
			source := fields{"mode": "data", "values": fields{"json": `{"db":"hunter2"}`}, "sensitive_values": fields{"json": true}}
			plan["prior_state"] = fields{"values": fields{"root_module": fields{"child_modules": []fields{{"resources": []fields{source}}}}}}
		},
	} {
		after := withValue("admin readable hunter2 "+base64.StdEncoding.EncodeToString([]byte("u:hunter2"))).
			with("root", configMap("b-hunter2", "1"))
		change := update(nil, after)
		// One sensitive value marks all of a yamlencode.
		set(change, "change.after.values", "a: readable\nb: hunter2\n")
		set(change, "change.after_sensitive", fields{"values": true})
		set(change, "change.after.revisions", fields{"https://git/hunter2@main": "c1"})
		plan := planOf(change)
		mark(plan)
		text := written(t, reportOf(t, plan, report.Options{}), format.Text{}, 0)
		if strings.Contains(text, "hunter") || !strings.Contains(text, "admin readable (sensitive) (sensitive)") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestAMaskedVariableStillShowsItsChange(t *testing.T) {
	values := func(value string) []string { return []string{"size: 1\nlogin: u-" + value + "-x\n"} }
	rotated := update(withValue("hunter1"), withValue("hunter2"))
	set(rotated, "change.before.values", values("hunter1"))
	set(rotated, "change.after.values", values("hunter2"))
	set(rotated, "change.before_sensitive", fields{"values": []bool{true}})
	set(rotated, "change.after_sensitive", fields{"values": []bool{true}})
	compact := rendered{"root: ConfigMap shop/a": object.DigestText(withValue("hunter2")["root: ConfigMap shop/a"])}

	for name, test := range map[string]struct {
		change    fields
		variable  any
		newValues int
	}{
		"a new value, of which the plan has no former one": {rotated, "hunter2", 1},
		"two values that swap":                             {update(withValue("hunter1 hunter2"), withValue("hunter2 hunter1")), []string{"hunter1", "hunter2"}, 2},
		"no change from a digest":                          {update(compact, withValue("hunter2")), "hunter2", 0},
		"an earlier release's state":                       {update(withValue("pg://u:hunter1@db"), withValue("pg://u:hunter2@db")), nil, 1},
	} {
		r := reportOf(t, withVariable(planOf(test.change), test.variable), report.Options{})
		text := written(t, r, format.Text{}, 0)
		if strings.Contains(text, "hunter") || strings.Count(text, object.NewValue) != test.newValues || r.HasChanges() != (test.newValues > 0) {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}
