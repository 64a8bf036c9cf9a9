package adopt_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestOverwrites(t *testing.T) {
	const (
		ports = `metadata: {managedFields: [{fieldsV1: {"f:spec": {"f:selector": {}, "f:ports": {` +
			`'k:{"port":80,"protocol":"TCP"}': {}, 'k:{"port":81,"protocol":"TCP"}': {}}}}}]}, `
		secret = "apiVersion: v1, kind: Secret, "
	)
	for name, c := range map[string]struct {
		live, wanted, shown string
		isAnswer, mayHide   bool
		want                string
	}{
		"a value": {live: "spec: {a: 5, b: 1}", wanted: "spec: {a: 1}", want: "- .spec.a: 5; + .spec.a: 1"},
		"a zero":  {live: "spec: {a: 5}", wanted: "spec: {a: 0}", want: "- .spec.a: 5; + .spec.a: 0"},
		"what the server makes of a manifest": {
			live: "spec: {cpu: 500m, rules: [{a: 1, b: default}]}, status: {a: 1}", wanted: "spec: {cpu: 0.5, rules: [{a: 1}], x: false}",
		},
		"text is no quantity": {live: "data: {v: '1'}", wanted: "data: {v: '1.0'}", want: `- .data.v: "1"; + .data.v: "1.0"`},
		"an answer is whole": {
			live: "spec: {a: 1}", wanted: "spec: {b: false}", isAnswer: true, want: "- .spec.a: 1; + .spec.b: false",
		},
		"a list that is one value": {
			live: "spec: {args: [a, b]}", wanted: "spec: {args: [a]}", want: `- .spec.args: ["a","b"]; + .spec.args: ["a"]`,
		},
		"keyed items": {
			live:   ports + "spec: {ports: [{port: 81, protocol: TCP}, {port: 80, protocol: TCP, name: a}]}",
			wanted: "spec: {ports: [{port: 80, name: b}, {port: 82}]}",
			want: `- .spec.ports[port=80,protocol=TCP].name: "a"; + .spec.ports[port=80,protocol=TCP].name: "b"; ` +
				`+ .spec.ports[port=82]: {"port":82}`,
		},
		"a selector": {
			live: ports + "spec: {selector: {a: p, b: q}}", wanted: "spec: {selector: {a: p}}", want: `- .spec.selector.b: "q"`,
		},
		"a Secret": {
			live: secret + "data: {a: YQ==, b: Yg==, c: Yw==}", wanted: secret + "data: {a: YQ==, b: eA==}", isAnswer: true,
			want: `- .data.b: "(sensitive)"; + .data.b: "(sensitive)"; - .data.c: "(sensitive)"`,
		},
		"a credential": {
			live: "data: {password: hunter2hunter2}", wanted: "data: {password: ''}",
			want: `- .data.password: "(sensitive)"; + .data.password: ""`,
		},
		"a hidden value that stays": {live: "data: {a: pin}", wanted: "data: {a: pin}", shown: "data: {a: (sensitive)}"},
		"a hidden number that changes": {
			live: "spec: {a: 4711}", wanted: "spec: {a: 4712}", shown: "spec: {a: 1}", want: `- .spec.a: "(sensitive)"; + .spec.a: 1`,
		},
		"a hidden key": {
			live: "data: {a: b}", wanted: "data: {pin: c}", shown: "data: {(sensitive): c}",
			want: `- .data: "(sensitive)"; + .data: {"(sensitive)":"c"}`,
		},
		"no real values": {
			live: "data: {a: pin}", wanted: "data: {a: b}", mayHide: true, want: `- .data.a: "(sensitive)"; + .data.a: "b"`,
		},
		"a known secret": {
			live: "data: {a: is known-secret}", wanted: "data: {a: b}", want: `- .data.a: "is (sensitive)"; + .data.a: "b"`,
		},
	} {
		comparison := adopt.Comparison{
			Live: sample.Object("{" + c.live + "}"), IsAnswer: c.isAnswer, MayHide: c.mayHide,
			Secrets: credential.NewKnown([]string{"known-secret"}, object.ShortestKnown),
		}
		comparison.Wanted.Manifest = sample.Object("{" + c.wanted + "}").Object
		if c.shown != "" {
			comparison.Wanted.Shown = sample.Object("{" + c.shown + "}").Object
		}
		lines := strings.Split(adopt.Takeover{Overwrites: comparison.Overwrites()}.String(), "\n  ")
		if got := strings.Join(lines[1:], "; "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestTakeoversAreReadBack(t *testing.T) {
	want := []adopt.Takeover{
		{Object: "Service shop/web on edge"},
		{Object: "ConfigMap shop/a", Overwrites: []adopt.Overwrite{
			{Field: ".data['a: 1']", Old: "x: 1\n  - y: 2\nSecret a/b exists, and changes:", New: int64(3)},
			{Field: ".data.gone", Old: []any{"a"}},
			{Field: ".data.new", New: false},
		}},
	}
	got := adopt.ParseTakeovers("In shop/a:\n" + want[0].String() + "\nIn shop/b:\n" + want[1].String())
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
