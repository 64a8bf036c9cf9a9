package drift_test

import (
	"cmp"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// reapplySparing takes the steps of an update that spares some drift, and what hooks have patched.
func (o *tracked) reapplySparing(t *testing.T, manifest string, drifted []drift.Change) {
	t.Helper()
	next := parse(t, manifest)
	spared := o.baseline.Spare(o.manifest.Object, next.Object, o.live, drifted)
	request, err := drift.Request(&unstructured.Unstructured{Object: spared.Manifest(next.Object, o.live)}, o.live, nil)
	must(t, err)
	if entries := drift.Reclaim(request, o.live, o.baseline.Fields, o.manifest.Object, o.changes(t, nil)); entries != nil {
		o.live.SetManagedFields(entries)
	}
	o.manifest = next
	o.live = applied(t, o.live, request, owner.FieldManager)
	o.baseline = spared.Accept(next.Object, o.live)
}

func TestSparedDriftOutlastsAnUpdateAndStaysDrift(t *testing.T) {
	const a, b = "{name: A, value: a}", "{name: B, value: b}"
	for name, c := range map[string]struct {
		// The update changes the image, and the fields to next if that is set.
		fields, hotfix, next string
		isOverwritten        bool
	}{
		"a changed value":           {fields: "workingDir: /a", hotfix: "workingDir: /b"},
		"an added field":            {fields: "tty: true", hotfix: "tty: true, resources: {limits: {cpu: '1'}}"},
		"an added item":             {fields: "env: [" + a + "]", hotfix: "env: [" + a + ", " + b + "]"},
		"a removed field":           {fields: "tty: true, workingDir: /a", hotfix: "tty: true"},
		"the only item removed":     {fields: "tty: true, env: [" + a + "]", hotfix: "tty: true"},
		"another order":             {fields: "env: [" + a + ", " + b + "]", hotfix: "env: [" + b + ", " + a + "]"},
		"a probe of another type":   {fields: "readinessProbe: {httpGet: {port: 80}}", hotfix: "readinessProbe: {tcpSocket: {port: 81}}"},
		"a value with a new source": {fields: "workingDir: /a", hotfix: "workingDir: /b", next: "workingDir: /c", isOverwritten: true},
		"a renumbered port with a new source": {
			fields: "ports: [{name: http, containerPort: 80}]", hotfix: "ports: [{name: http, containerPort: 83}]",
			next: "ports: [{name: http, containerPort: 80, hostPort: 80}]", isOverwritten: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, container("image: one, "+c.fields), "")
			o.live = updated(t, o.live, container("image: one, "+c.hotfix), "kubectl-edit")
			hotfixes, next := o.changes(t, nil), container("image: two, "+cmp.Or(c.next, c.fields))
			o.reapplySparing(t, next, hotfixes)
			if !c.isOverwritten {
				expectContents(t, o.live, container("image: two, "+c.hotfix))
				isSame := func(a, b drift.Change) bool { return a.String() == b.String() }
				if left := o.changes(t, nil); len(left) == 0 || !slices.EqualFunc(left, hotfixes, isSame) {
					t.Errorf("the drift is %v, want %v", left, hotfixes)
				}
				o.reapplySparing(t, next, nil)
			}
			expectContents(t, o.live, next)
			expectChanges(t, o.changes(t, nil), "")
		})
	}
}

func TestPatchesOfAHookAreNoDriftAndOutlastUpdates(t *testing.T) {
	for name, c := range map[string]struct{ fields, patched string }{
		"an added field":  {"b: 1", "b: 1, caBundle: abc"},
		"a filled field":  {"caBundle: ''", "caBundle: abc"},
		"a filled null":   {"rules: null", "rules: [1]"},
		"a changed value": {"policy: Ignore", "policy: Fail"},
		"a removed field": {"b: 1, paused: true", "b: 1"},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, widget("a: 1, "+c.fields), "")
			o.live = updated(t, o.live, widget("a: 1, "+c.patched), "kubectl-patch")
			o.baseline = o.baseline.WithPatches(o.manifest.Object, o.live, o.changes(t, nil))
			for _, version := range []string{"a: 2, ", "a: 3, "} {
				expectChanges(t, o.changes(t, nil), "")
				o.reapplySparing(t, widget(version+c.fields), nil)
				expectContents(t, o.live, widget(version+c.patched))
			}
		})
	}
}

func TestPatchedFieldGoesBackToItsSource(t *testing.T) {
	for name, c := range map[string]struct{ edited, drift, next string }{
		"after a person's edit": {"policy: other", ".spec.policy was changed by kubectl-edit", "policy: source"},
		"with a new source":     {"policy: hook", "", "policy: new"},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, widget("policy: source"), "")
			o.live = updated(t, o.live, widget("policy: hook"), "kubectl-patch")
			o.baseline = o.baseline.WithPatches(o.manifest.Object, o.live, o.changes(t, nil))
			o.live = updated(t, o.live, widget(c.edited), "kubectl-edit")
			expectChanges(t, o.changes(t, nil), c.drift)
			o.reapplySparing(t, widget(c.next), nil)
			expectContents(t, o.live, widget(c.next))
		})
	}
}
