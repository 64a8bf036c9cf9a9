package health

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func parse(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	live := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), live); err != nil {
		t.Fatal(err)
	}
	return live
}

// expect takes a status, and after a colon a part of the reason.
func expect(t *testing.T, got Result, want string) {
	t.Helper()
	if status, reason, _ := strings.Cut(want, ": "); string(got.Status) != status || !strings.Contains(got.Reason, reason) {
		t.Errorf("got %s: %s, want %s", got.Status, got.Reason, want)
	}
}

// Each file in testdata has cases by "<apiVersion> <kind>". A case is what to expect,
// and the rest of a manifest, whose generation is 2.
func TestRules(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	facts := Facts{BindsOnFirstUse: func(class string) bool { return class == "late" }}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var kinds map[string][]map[string]any
		if err := yaml.UnmarshalStrict(content, &kinds); err != nil {
			t.Fatal(file, err)
		}
		for kind, cases := range kinds {
			for _, fields := range cases {
				t.Run(kind, func(t *testing.T) {
					want := object.String(fields, "want")
					fields["apiVersion"], fields["kind"], _ = strings.Cut(kind, " ")
					manifest, err := yaml.Marshal(fields)
					if err != nil {
						t.Fatal(err)
					}
					live := parse(t, string(manifest))
					live.SetNamespace("shop")
					live.SetGeneration(2)
					expect(t, Of(live, facts), want)
				})
			}
		}
	}
}

func TestHooks(t *testing.T) {
	for manifest, want := range map[string]string{
		`{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}`:                                        "Healthy",
		`{apiVersion: batch/v1, kind: Job}`:                                                                  "Progressing",
		`{apiVersion: v1, kind: Pod, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`: "Progressing",
		`{apiVersion: v1, kind: Pod, status: {phase: Succeeded}}`:                                            "Healthy",
		`{apiVersion: v1, kind: Pod, status: {phase: Failed}}`:                                               "Degraded",
		`{apiVersion: argoproj.io/v1alpha1, kind: Workflow}`:                                                 "Progressing",
		`{apiVersion: argoproj.io/v1alpha1, kind: Workflow, status: {phase: Failed}}`:                        "Degraded",
	} {
		t.Run(manifest, func(t *testing.T) { expect(t, OfHook(parse(t, manifest)), want) })
	}
}

func TestOldFailure(t *testing.T) {
	missed := func(generation, at string) *unstructured.Unstructured {
		return parse(t, `{kind: Deployment, metadata: {generation: `+generation+`}, status: {conditions: [{reason: ProgressDeadlineExceeded, lastUpdateTime: `+at+`}]}}`)
	}
	before := missed("1", "early")
	if !IsOldFailure(before, missed("2", "early")) {
		t.Error("the failure of the last generation counts against the new one")
	}
	if IsOldFailure(before, missed("2", "late")) || IsOldFailure(before, before) || IsOldFailure(nil, before) {
		t.Error("a failure of this generation does not count")
	}
}
