package record

import (
	"encoding/base64"
	"strconv"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestWhichObjectsHaveAPassword(t *testing.T) {
	const certificate, key = "-----BEGIN CERTIFICATE-----", "-----BEGIN RSA PRIVATE KEY-----"
	form := func(kind string, values []string) map[string]any {
		data := map[string]any{}
		for i, value := range values {
			if kind == "Secret" {
				value = base64.StdEncoding.EncodeToString([]byte(value))
			}
			data[strconv.Itoa(i)] = value
		}
		return map[string]any{"apiVersion": "v1", "kind": kind, "data": data}
	}
	type texts = []string
	for name, test := range map[string]struct {
		kind        string
		real, shown texts
		want        bool
	}{
		"a generated value":         {"Secret", texts{"a"}, texts{"(generated)"}, true},
		"a transformed one":         {"Secret", texts{"a"}, texts{"5e884898"}, true},
		"one in a ConfigMap":        {"ConfigMap", texts{"password=a"}, texts{"password=(generated)"}, true},
		"a checksum in a ConfigMap": {"ConfigMap", texts{"a"}, texts{"5e884898"}, false},
		"a source's value":          {"Secret", texts{"a"}, texts{"a"}, false},
		"a sensitive value":         {"Secret", texts{"a"}, texts{"(sensitive)"}, false},
		"a certificate and its key": {"Secret", texts{certificate, key}, texts{"(generated)", "(generated)"}, false},
		"a key alone":               {"Secret", texts{key}, texts{"(generated)"}, true},
	} {
		forms := Forms{Manifest: form(test.kind, test.real), Shown: form(test.kind, test.shown)}
		if got := DataOf(forms).HasPassword; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhichWorkloadsHaveAPassword(t *testing.T) {
	type fields = map[string]any
	generated := []any{fields{"value": "(generated)"}}
	for holder, want := range map[string]bool{"spec": true, "metadata": false} {
		shown := fields{"spec": fields{"template": fields{holder: generated}}}
		forms := Forms{Manifest: fields{"apiVersion": "apps/v1", "kind": "Deployment"}, Shown: shown}
		if got := DataOf(forms).HasInlinePassword; got != want {
			t.Errorf("in a pod's %s: got %t", holder, got)
		}
	}
}

func TestWhichWorkloadsMountAForeignClaim(t *testing.T) {
	type fields = map[string]any
	pod := func(claim string) fields {
		return fields{"spec": fields{"volumes": []any{fields{"persistentVolumeClaim": fields{"claimName": claim}}}}}
	}
	workload := func(claim string) fields { return fields{"spec": fields{"template": pod(claim)}} }
	for name, test := range map[string]struct {
		manifest fields
		want     bool
	}{
		"a Pod":            {pod("existing"), true},
		"a workload":       {workload("existing"), true},
		"a CronJob":        {fields{"spec": fields{"jobTemplate": workload("existing")}}, true},
		"a rendered claim": {workload("own"), false},
		"no claim":         {workload(""), false},
	} {
		rec := Record{Entries: []*Entry{
			{Item: Item{ID: object.ID{Namespace: "shop"}}, Forms: Forms{Manifest: test.manifest}},
			{Item: Item{ID: object.ID{Kind: object.Claim.Kind, Namespace: "shop", Name: "own"}}},
		}}
		rec.CompleteData()
		if got := rec.Entries[0].Data.MountsForeignClaim; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
