package dryrun

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// updateOf returns the update of a recorded object that a chart has rendered, after some changes.
func updateOf(id string, changes ...func(*Change)) Change {
	entry := sample.Entry(id, "shop")
	entry.Templated = true
	change := Change{
		Task: write.TaskOf(entry), Entry: entry, Live: entry.Object(), Applications: record.Applications{"shop": {}},
	}
	for _, apply := range changes {
		apply(&change)
	}
	return change
}

func withOptions(options ...string) func(*Change) {
	return func(c *Change) { c.Task.Markers.SyncOptions = options }
}

func invalid(message string) error {
	faults := field.ErrorList{field.Invalid(field.NewPath("spec", "selector"), "value", message)}
	return apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "web", faults)
}

func describe(finding *Finding) string {
	switch {
	case finding == nil:
		return "nothing"
	case finding.Code == warncode.Recreate:
		return "re-created"
	case finding.IsCertain:
		return "refused"
	}
	return "may be refused"
}

const job, claim = "Job.batch shop/web", "PersistentVolumeClaim shop/data"

var recreated = withOptions("Force=true", "Replace=true")

func TestWhatARefusedDryRunMeans(t *testing.T) {
	var (
		immutable  = invalid("field is immutable")
		wrongValue = invalid("must be a number")
		wrongType  = errors.New("failed to create typed patch object: .spec.replicas: expected numeric")
		undeclared = errors.New("failed to create typed patch object: .spec.typo: field not declared in schema")
		denied     = errors.New(`admission webhook "policy" denied the request`)
	)
	hiddenValues := func(c *Change) { c.HasPlaceholders = true }
	placeholder := func(c *Change) { c.Task.Manifest["spec"] = object.WithTag(object.Sensitive, "") }
	for name, c := range map[string]struct {
		change    Change
		refusal   error
		isInexact bool
		want      string
	}{
		"an invalid value":                 {updateOf(job), wrongValue, false, "refused"},
		"the same, before fields are ours": {updateOf(job), wrongValue, true, "nothing"},
		"a denial":                         {updateOf(job), denied, true, "refused"},
		"an unknown field":                 {updateOf(job), undeclared, false, "refused"},
		"the same, with Validate=false":    {updateOf(job, withOptions("Validate=false")), undeclared, false, "nothing"},
		"a webhook that is down":           {updateOf(job), errors.New(`failed calling webhook "policy"`), false, "nothing"},
		"an outage":                        {updateOf(job), apierrors.NewServiceUnavailable(""), false, "nothing"},

		"a chart with hidden values":      {updateOf(job, hiddenValues), wrongValue, false, "may be refused"},
		"an invalid placeholder":          {updateOf(job, hiddenValues, placeholder), wrongValue, false, "nothing"},
		"a placeholder of the wrong type": {updateOf(job, hiddenValues, placeholder), wrongType, false, "nothing"},
		"an unknown field beside one":     {updateOf(job, hiddenValues, placeholder), undeclared, false, "may be refused"},
		"a Secret of such a chart":        {updateOf("Secret shop/login", hiddenValues), denied, false, "nothing"},

		"an immutable field":              {updateOf(job), immutable, false, "refused"},
		"the same, after a hook":          {updateOf(job, func(c *Change) { c.FollowsHook = true }), immutable, false, "may be refused"},
		"the same, in a replacement":      {updateOf(job, func(c *Change) { c.IsReplacement = true }), immutable, false, "nothing"},
		"the same, in a hook":             {updateOf(job, func(c *Change) { c.Task.Role = record.Hooked }), immutable, false, "nothing"},
		"the same, with Force=true":       {updateOf(job, withOptions("Force=true")), immutable, false, "re-created"},
		"the same, re-created in any way": {updateOf(job, recreated), immutable, false, "nothing"},
		"a forced claim":                  {updateOf(claim, recreated), immutable, false, "refused"},
		"a forced Namespace":              {updateOf("Namespace shop", recreated), immutable, false, "refused"},
	} {
		if got := describe(c.change.verdict(c.refusal, !c.isInexact)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichChangesAreKnownToRecreate(t *testing.T) {
	deletesData := func(c *Change) {
		c.Applications["shop"] = *sample.With(&record.Application{}, func(a *record.Application) { a.Policy.DeleteData = true })
	}
	for name, c := range map[string]struct {
		change Change
		want   string
	}{
		"both options":              {updateOf(job, recreated), "re-created"},
		"only Force":                {updateOf(job, withOptions("Force=true")), "nothing"},
		"a new object":              {updateOf(job, recreated, func(c *Change) { c.Live = nil }), "nothing"},
		"a claim":                   {updateOf(claim, recreated), "nothing"},
		"a claim, with delete_data": {updateOf(claim, recreated, deletesData), "re-created"},
	} {
		if got := describe(c.change.Foreseen()); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAVerdictRepeatsNoSecretValue(t *testing.T) {
	change := updateOf("Secret shop/login", func(c *Change) {
		c.Task.Manifest["stringData"] = map[string]any{"password": "new-password"}
		c.Live = sample.Object("{apiVersion: v1, kind: Secret, stringData: {token: live-token}}")
	})
	finding := change.verdict(errors.New("denied the request: new-password and live-token are weak"), true)
	if finding == nil || !strings.Contains(finding.Detail, "are weak") {
		t.Fatalf("got %+v", finding)
	}
	if strings.Contains(finding.Detail, "new-password") || strings.Contains(finding.Detail, "live-token") {
		t.Errorf("got %s", finding.Detail)
	}
}
