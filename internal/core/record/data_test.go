package record

import (
	"encoding/base64"
	"strconv"
	"testing"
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
