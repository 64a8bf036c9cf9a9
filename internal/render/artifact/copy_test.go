package artifact

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func TestCopySteps(t *testing.T) {
	tarball, err := chartserver.Pack("in", map[string]string{"t": "t"})
	if err != nil {
		t.Fatal(err)
	}
	input := Set{}
	for name, text := range map[string]string{
		"apps/top.yaml": "a: 1", "apps/sub/mid.yaml": "a: 1", "apps/sub/deep/low.yaml": "a: 1",
		"over/top.yaml": "b: 2\n---\nc: 3", "over/sub/mid.yaml": "b: 2",
		"x": "x", "packed/deep/a.TGZ": string(tarball),
	} {
		input[name] = NewFile([]byte(text))
	}
	const contents = "{from: '@r/apps/**', to: '@artifact/'}"
	for name, c := range map[string]struct {
		steps, want, fault string
		holds              map[string]string
	}{
		"a star matches directories": {
			steps: "{from: '@r/apps/*', to: '@artifact/'}", want: "apps/sub/deep/low.yaml apps/sub/mid.yaml apps/top.yaml",
		},
		"two stars are one":   {steps: "{from: '@r/apps/**/*.yaml', to: '@artifact/'}", want: "apps/sub/mid.yaml"},
		"contents":            {steps: contents, want: "sub/deep/low.yaml sub/mid.yaml top.yaml"},
		"contents of a glob":  {steps: "{from: '@r/o*/**', to: '@artifact/'}", want: "over/sub/mid.yaml over/top.yaml"},
		"a directory itself":  {steps: "{from: '@r/apps/sub/', to: '@artifact/d'}", want: "d/sub/deep/low.yaml d/sub/mid.yaml"},
		"the root":            {steps: "{from: '@r/', to: '@artifact/d', exclude: [apps, over, packed]}", want: "d/x"},
		"a file, by new name": {steps: "{from: '@r/x', to: '@artifact/y'}", want: "y"},
		"a file, into an existing directory": {
			steps: "{from: '@r/over/**', to: '@artifact/d/'}, {from: '@r/x', to: '@artifact/d'}",
			want:  "d/sub/mid.yaml d/top.yaml d/x",
		},
		"a file, into an empty directory": {
			steps: "{from: '@r/over', to: '@artifact/', exclude: ['*.yaml']}, {from: '@r/x', to: '@artifact/over'}",
			want:  "over/x",
		},
		"only matched files are merged": {
			steps: contents + ", {from: '@r/over/**', to: '@artifact/', strategy: Merge}",
			want:  "sub/deep/low.yaml sub/mid.yaml top.yaml",
			holds: map[string]string{"top.yaml": "a: 1\nb: 2\nc: 3\n", "sub/mid.yaml": "b: 2"},
		},
		"exclusions, from the glob's start and from the root": {
			steps: "{from: '@r/apps/**', to: '@artifact/', exclude: [sub/deep, apps/top.yaml]}", want: "sub/mid.yaml",
		},
		"an exclusion above the match": {
			steps: "{from: '@r/apps/*.yaml', to: '@artifact/', exclude: [apps]}", want: "apps/top.yaml",
		},
		"an excluded file": {steps: "{from: '@r/x', to: '@artifact/', exclude: [x]}"},
		"all is excluded":  {steps: "{from: '@r/apps/*.yaml', to: '@artifact/', exclude: ['*']}", fault: "is excluded"},
		"optional steps": {
			steps: "{from: '@r/apps/*', to: '@artifact/', exclude: ['*'], optional: true}, " +
				"{from: '@r/no', to: '@artifact/', optional: true}, {from: '@r/no*', to: '@artifact/', optional: true}",
		},
		"Extract at any depth":   {steps: "{from: '@r/**', to: '@artifact/d', strategy: Extract}", want: "d/in/t"},
		"Extract of a directory": {steps: "{from: '@r/packed', to: '@artifact/', strategy: Extract}", fault: "a directory"},
		"Extract of other files": {steps: "{from: '@r/x', to: '@artifact/', strategy: Extract}", fault: "only a .tar.gz"},
		"braces are no glob":     {steps: "{from: '@r/{x,y}', to: '@artifact/'}", fault: "matches no file"},
		"a file in the way": {
			steps: "{from: '@r/x', to: '@artifact/sub'}, " + contents, fault: "@artifact/sub is a file",
		},
		"a directory in the way": {
			steps: "{from: '@r/x', to: '@artifact/top.yaml/'}, " + contents, fault: "@artifact/top.yaml is a directory",
		},
		"a bad strategy":  {steps: "{from: '@r/x', to: '@artifact/', strategy: merge}", fault: `the strategy "merge"`},
		"a bad glob":      {steps: "{from: '@r/[', to: '@artifact/'}", fault: "not a valid glob"},
		"a bad exclusion": {steps: "{from: '@r/x', to: '@artifact/', exclude: ['[']}", fault: "not a valid glob"},
		"a way out":       {steps: "{from: '@r/x', to: '@artifact/../y'}", fault: "leads out"},
	} {
		t.Run(name, func(t *testing.T) {
			recipe := spec.Recipe{Name: "made"}
			if err := yaml.Unmarshal([]byte("["+c.steps+"]"), &recipe.Copy); err != nil {
				t.Fatal(err)
			}
			made, err := Generate("made", recipe, map[string]Set{"r": input})
			if (err != nil) != (c.fault != "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Fatalf("the error is %v, want %q", err, c.fault)
			}
			if got := strings.Join(made.Names(), " "); got != c.want {
				t.Fatalf("the artifact has %q, want %q", got, c.want)
			}
			for file, want := range c.holds {
				if got, err := made[file].Read(); string(got) != want {
					t.Errorf("%s holds %q, %v; want %q", file, got, err, want)
				}
			}
		})
	}
}
