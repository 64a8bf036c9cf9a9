package report_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/planfile"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// outline is the model in one line.
func outline(r *report.Report) string {
	var parts []string
	for _, a := range r.Applications {
		if a.Action != report.Unchanged && a.Action != report.Changed {
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s %s %s", a.Label, a.Action, a.Former))+"]")
		}
		for _, c := range a.Changes {
			if c.ID.Kind != "Application" {
				parts = append(parts, c.ID.Name+" "+string(c.Action))
			}
		}
	}
	return strings.Join(parts, ", ")
}

func TestWhatAPlanDoes(t *testing.T) {
	const root = "gitops_application.root"
	one, two, claim := configMap("one", "1"), configMap("two", "2"), annotated("PersistentVolumeClaim", "data", "")
	flat := rendered{}.with("root", one)
	full := fields{"id": "ns/root", "rendered": flat.with("root", claim)}
	incomplete := fields{"id": "ns/root", "rendered": flat, "status": "incomplete"}
	shrinks := func(manifest string, settings fields) fields {
		settings["rendered"] = flat
		return planOf(changeOf(root, "update", fields{"rendered": flat.with("root", manifest)}, settings))
	}
	handOver := func(adopt bool, takersProvider string) fields {
		plan := planOf(update(flat.with("root", two), flat), changeOf(`module.m["a.b"].gitops_application.taker[0]`, "update",
			fields{"rendered": rendered{}.with("taker", claim)}, fields{"rendered": rendered{}.with("taker", claim).with("taker", two), "adopt": adopt}))
		set(plan["resource_changes"].([]fields)[1], "type", "gitops_application")
		return set(plan, "configuration", fields{"root_module": fields{
			"resources":    []fields{{"address": root, "provider_config_key": "gitops"}},
			"module_calls": fields{"m": fields{"module": fields{"resources": []fields{{"address": "gitops_application.taker", "provider_config_key": takersProvider}}}}},
		}})
	}
	drifted := fields{"rendered": rendered{}.with("root", configMap("one", "edited")), "drift": []string{"ConfigMap shop/one: data.value was changed"}}
	refresh := []fields{changeOf(root, "update", fields{"rendered": flat}, drifted)}
	digest := rendered{"root: ConfigMap shop/one": "sha256:abc"}
	ownDigest := rendered{"root: ConfigMap shop/one": object.Digest(report.Entries(flat)[0].Object().Object)}
	byDefault := func(engine fields) fields {
		return set(shrinks(claim, fields{}), "configuration", fields{
			"root_module":     fields{"resources": []fields{{"address": root, "provider_config_key": "gitops"}}},
			"provider_config": fields{"gitops": fields{"expressions": fields{"engine": engine}}, "other": fields{"expressions": fields{"engine": []fields{}}}},
		})
	}
	release := func(version string) rendered {
		return flat.with("root", "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: root, namespace: flux-system}, spec: {version: "+version+"}}")
	}
	tree := flat.child("root/a", two)
	options := func(options ...string) fields { return fields{"sync_policy": fields{"sync_options": options}} }
	edits := func(manifest string, settings fields) fields {
		settings["rendered"] = flat.with("root", strings.Replace(manifest, "name:", "labels: {a: b}, name:", 1))
		return planOf(changeOf(root, "update", fields{"rendered": flat.with("root", manifest)}, settings))
	}
	forcing := func(value string) rendered {
		return flat.with("root", strings.Replace(declaration("a", "a"), "syncPolicy: {", "syncPolicy: {syncOptions: [Force=true, Replace=true], ", 1)).with("root/a", configMap("two", value))
	}
	argoKeeps, helmKeeps := annotated("ConfigMap", "k", "argocd.argoproj.io/sync-options: Prune=false"), annotated("ConfigMap", "k", "helm.sh/resource-policy: keep")
	fluxKeeps := annotated("ConfigMap", "k", "kustomize.toolkit.fluxcd.io/prune: disabled")
	by := func(engine string, before, after rendered) fields {
		return planOf(changeOf(root, "update", fields{"engine": engine, "rendered": before}, fields{"engine": engine, "rendered": after}))
	}
	cascading := tree.with("root", strings.Replace(declaration("a", "a"), "labels:", "finalizers: [resources-finalizer.argocd.argoproj.io], labels:", 1))
	once := fields{"rendered": flat, "sync_policy": fields{"bootstrap_only": true}}
	neverPrunes := options("Prune=true")
	neverPrunes["manifest"] = strings.Replace(declaration("root", "."), "syncPolicy: {", "syncPolicy: {syncOptions: [Prune=false], ", 1)
	hook := annotated("Job", "hook", "helm.sh/hook: 'pre-install,pre-upgrade'") + "\n---\n" + annotated("Job", "once", "helm.sh/hook: pre-install")
	beside := func(engine, annotations string) fields {
		hooked := flat.with("root", annotated("Job", "hook", annotations))
		return by(engine, hooked, hooked.with("root", two))
	}
	crd := "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}"
	mixed := release("a").with("root", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: root-2, namespace: flux-system}}")
	leaves := func(rest rendered, manifest string) fields { return by("flux", rest.with("root", manifest), rest) }
	withCRD := fields{"engine": "flux", "rendered": release("a").with("root", crd)}
	keptCRD := strings.Replace(crd, "name: crd", "name: crd, annotations: {helm.sh/resource-policy: keep}", 1)

	for name, c := range map[string]struct {
		plan          fields
		outline, says string
	}{
		"nothing":                    {planOf(changeOf(root, "no-op", full, full)), "", "No changes: 1 application compared"},
		"create":                     {planOf(changeOf(root, "create", nil, full)), "[root added], one added, data added", "1 added, 0 changed"},
		"destroy":                    {planOf(changeOf(root, "delete", full, nil)), "[root removed], one deleted, data kept", "no longer managed: it may hold data"},
		"replace":                    {planOf(changeOf(root, "delete,create", full, full)), "one re-created", "Re-created (1)"},
		"resume":                     {planOf(changeOf(root, "delete,create", incomplete, full)), "data added", "resumes it in place"},
		"create first":               {planOf(changeOf(root, "create,delete", full, full)), "", "create_before_destroy"},
		"forget":                     {planOf(changeOf(root, "forget", full, nil)), "", "Its objects stay"},
		"deposed":                    {planOf(set(changeOf(root, "delete", full, nil), "deposed", "1")), "", "failed replacement"},
		"moved":                      {planOf(set(changeOf(root, "no-op", full, full), "previous_address", "gitops_application.old")), "", "was gitops_application.old"},
		"import":                     {planOf(set(changeOf(root, "update", full, full), "change.importing", fields{"id": "x"})), "", "is imported"},
		"unknown":                    {planOf(set(changeOf(root, "update", full, fields{}), "change.after_unknown", fields{"rendered": true})), "", "not known until apply"},
		"errored":                    {set(planOf(), "errored", true), "", "GitOps plan\n\nPlanning failed: this report is partial\n\n"},
		"another provider":           {planOf(changeOf("aws_vpc.main", "delete", fields{"drift": 1}, nil)), "", "aws_vpc.main is of another provider, and is not shown here: delete"},
		"OpenTofu":                   {planOf(set(update(flat, flat.with("root", two)), "provider_name", "registry.opentofu.org/terraformprovidergitops/gitops")), "two added", ""},
		"Helm source":                {planOf(changeOf("gitops_helm_source.s", "create", nil, fields{"rendered": rendered{}.with("s", "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {url: oci://r}}")})), "[s added], s added", "url: oci://r"},
		"patch":                      {planOf(changeOf("gitops_patch.p", "create", nil, fields{"rendered": flat})), "one changed", "value"},
		"patch is destroyed":         {planOf(changeOf("gitops_patch.p", "delete", fields{"rendered": flat}, nil)), "one changed", "value"},
		"prune":                      {shrinks(two, fields{}), "two deleted", "Deleted (1)"},
		"pruning is off":             {shrinks(two, fields{"sync_policy": fields{"prune": false}}), "two kept", "not pruned"},
		"a manifest never prunes":    {shrinks(two, fields{"manifest": strings.Replace(declaration("root", "."), "true", "false", 1)}), "two kept", "not pruned"},
		"delete_data":                {shrinks(claim, fields{"sync_policy": fields{"delete_data": true}}), "data deleted", ""},
		"keep":                       {shrinks(annotated("ConfigMap", "k", "helm.sh/resource-policy: keep"), fields{}), "k kept", "resource-policy"},
		"an option keeps":            {shrinks(two, options("Prune=false")), "two kept", "Prune=false"},
		"an option prunes":           {shrinks(two, neverPrunes), "two deleted", ""},
		"the resource forces":        {edits(two, options("Force=true", "Replace=true")), "two re-created", "Re-created (1)"},
		"a child forces":             {planOf(update(forcing("1"), forcing("2"))), "two re-created", ""},
		"force alone":                {edits(two, options("Force=true")), "two changed", "re-created if the change is to an immutable field"},
		"an object opts out":         {edits(annotated("ConfigMap", "k", "argocd.argoproj.io/sync-options: Force=false"), options("Force=true", "Replace=true")), "k changed", ""},
		"a claim is not forced":      {edits(annotated("PersistentVolumeClaim", "data", "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'"), fields{}), "data changed", ""},
		"child goes":                 {planOf(update(tree, flat)), "[root/a removed], two deleted", ""},
		"child is excluded":          {planOf(set(update(tree, flat), "change.after.exclude_applications", []string{"a"})), "[root/a removed], two kept", "excluded"},
		"object moves":               {planOf(update(tree.with("root/a", claim), flat.with("root", two).child("root/a", claim))), "two moved", "moves here from root/a"},
		"shared object stays":        {planOf(update(tree.with("root/a", one), tree)), "one removed", "it stays with root"},
		"other cluster":              {planOf(update(flat, rendered{}.with("root@eu", one))), "one deleted, one added", "shop/one on eu"},
		"child is renamed":           {planOf(update(tree, flat.child("root/b", two))), "[root/b renamed root/a]", ""},
		"root is renamed":            {planOf(update(tree, rendered{}.with("top", one).child("top/a", two))), "[top renamed root]", ""},
		"child changes parent":       {planOf(update(tree.child("root/b", claim), flat.child("root/b", claim).child("root/b/a", two))), "[root/b/a renamed root/a]", ""},
		"release is renamed":         {planOf(update(tree, flat.with("root", declaration("b", "a")).with("root/b", configMap("b-two", "2")))), "[root/b renamed root/a], two deleted, b-two added", ""},
		"unrelated children":         {planOf(update(tree, flat.child("root/b", claim))), "[root/a removed], two deleted, [root/b added], data added", ""},
		"adopted":                    {handOver(true, "gitops"), "two moved", ""},
		"not adopted":                {handOver(false, "gitops"), "two deleted, two added", ""},
		"adopted elsewhere":          {handOver(true, "gitops.eu"), "two deleted, two added", ""},
		"hooks":                      {planOf(update(flat.with("root", hook), flat.with("root", hook).with("root", two))), "hook runs again, two added", ""},
		"Argo CD's phase":            {beside("direct", "argocd.argoproj.io/hook: PostSync, helm.sh/hook: pre-install"), "hook runs again, two added", ""},
		"it replaces Helm's":         {beside("direct", "argocd.argoproj.io/hook: SyncFail, helm.sh/hook: pre-upgrade"), "two added", ""},
		"a deletion does not":        {beside("direct", "argocd.argoproj.io/hook: PostDelete, helm.sh/hook: pre-upgrade"), "hook runs again, two added", ""},
		"no phase":                   {beside("direct", "argocd.argoproj.io/hook: AfterSync, helm.sh/hook: pre-install"), "two added", ""},
		"Argo CD always installs":    {beside("argocd", "helm.sh/hook: post-install"), "hook runs again, two added", ""},
		"drift stays":                {set(planOf(changeOf(root, "no-op", drifted, drifted)), "resource_drift", refresh), "one drifted", "leaves as it is:\n      data.value was changed\n    @@ data @@"},
		"refresh only":               {set(planOf(), "resource_drift", refresh), "one drifted", "-   value: edited"},
		"drift was in state":         {planOf(changeOf(root, "update", drifted, fields{"rendered": flat})), "one drifted", "the drift, and any change in the source"},
		"Argo CD":                    {planOf(changeOf(root, "delete", fields{"engine": "argocd", "rendered": flat.with("root", claim).with("root", declaration("root", "."))}, nil)), "[root removed], one deleted, data deleted", "Deleted (3)"},
		"Flux":                       {planOf(set(update(release("a"), release("b")), "change.after.engine", "flux")), "root changed", "+   version: b"},
		"the provider's engine":      {byDefault(fields{"constant_value": "flux"}), "data deleted", "the controller does not spare it"},
		"it is direct":               {byDefault(fields{"constant_value": "direct"}), "data kept", ""},
		"it is a variable":           {byDefault(fields{"references": []string{"var.engine"}}), "data deleted", "if a controller applies it"},
		"Argo CD prunes Helm's keep": {by("argocd", flat.with("root", helmKeeps), flat), "k deleted", "the controller does not spare it"},
		"Argo CD's own marker":       {by("argocd", flat.with("root", argoKeeps), flat), "k kept", "Prune=false"},
		"Argo CD, no finalizer":      {by("argocd", tree, flat), "[root/a removed], two kept", "lacks the finalizer"},
		"Argo CD cascades":           {by("argocd", cascading, flat), "[root/a removed], two deleted", ""},
		"Flux, Argo CD's marker":     {by("flux", flat.with("root", argoKeeps), flat), "k deleted", ""},
		"Flux's own marker":          {by("flux", flat.with("root", fluxKeeps), flat), "k kept", "prune: disabled"},
		"a release, Flux's marker":   {by("flux", release("a").with("root", fluxKeeps), release("a")), "k deleted", ""},
		"a release, Helm's marker":   {by("flux", release("a").with("root", helmKeeps), release("a")), "k kept", "Helm keeps"},
		"a release's CRD":            {leaves(release("a"), crd), "crd deleted", "unless it is in a chart's crds/"},
		"its CRD, Helm's marker":     {leaves(release("a"), keptCRD), "crd kept", "Helm keeps"},
		"its CRD, replaced":          {planOf(changeOf(root, "delete,create", withCRD, withCRD)), "one re-created, crd re-created, root re-created", "replaced; unless it is in a chart's crds/"},
		"a Kustomization's CRD":      {leaves(flat, crd), "crd deleted", "the controller does not spare it"},
		"both, Helm's marker":        {leaves(mixed, helmKeeps), "k deleted", "unless a HelmRelease applies it, which the plan does not tell: Helm keeps"},
		"both, Flux's marker":        {leaves(mixed, fluxKeeps), "k deleted", "unless a Kustomization applies it, which the plan does not tell: it has kustomize"},
		"both, no marker":            {leaves(mixed, two), "two deleted", "shop/two in root\n"},
		"back to direct":             {planOf(changeOf(root, "update", fields{"engine": "argocd", "rendered": full["rendered"]}, fields{"rendered": flat})), "data kept", ""},
		"bootstrap is destroyed":     {planOf(changeOf(root, "delete", once, nil)), "[root removed], one kept", "next owner"},
		"bootstrap is replaced":      {planOf(changeOf(root, "delete,create", once, once)), "", "changes no object that exists"},
		"becomes its digest":         {planOf(update(flat, ownDigest)), "", ""},
		"was its digest":             {planOf(update(ownDigest, flat)), "", ""},
		"a digest comes":             {planOf(update(rendered{}.with("root", two), digest.with("root", two))), "one added", "only a digest"},
		"equal digests":              {planOf(update(digest, digest.with("root", two))), "two added", ""},
		"digest before":              {planOf(update(digest, flat)), "one changed", "+ kind: ConfigMap"},
		"digest goes":                {planOf(update(digest.with("root", two), rendered{}.with("root", two))), "one deleted", ""},
	} {
		r := reportOf(t, c.plan, report.Options{})
		if text := written(t, r, format.Text{}, 0); outline(r) != c.outline || !strings.Contains(text, c.says) {
			t.Errorf("%s: got %q, want %q and %q in:\n%s", name, outline(r), c.outline, c.says, text)
		}
	}
}

func TestSelectingAndIgnoring(t *testing.T) {
	tree := func(version string, replicas int) rendered {
		return rendered{}.child("root/a", configMap("a", version)).child("root/a/deep", deployment("x", "shop:"+version, replicas)).child("root/b", configMap("b", version))
	}
	selector := func(text string) labels.Selector { parsed, _ := labels.Parse(text); return parsed }
	lines := func(text string) []*regexp.Regexp { return []*regexp.Regexp{regexp.MustCompile(text)} }
	for want, options := range map[string]report.Options{
		"a changed, web changed: 1":            {Applications: []string{"a"}},
		"web changed: 2":                       {Applications: []string{"root/*/d*"}},
		"b changed: 2":                         {Selector: selector("app=b")},
		"a changed, b changed: 1":              {IgnoreKinds: report.Kinds{"*.APPS"}},
		"web changed, b changed: 1":            {Selector: selector("app!=a")},
		": 3":                                  {IgnoreLines: lines("value:|image:|replicas:")},
		"a changed, web changed, b changed: 0": {IgnoreLines: lines("image:")},
	} {
		r := reportOf(t, planOf(update(tree("1", 1), tree("2", 2))), options)
		if got := fmt.Sprintf("%s: %d", outline(r), r.Hidden); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNothingSensitiveIsPrinted(t *testing.T) {
	secret := func(password string) rendered {
		return rendered{}.with("root", "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {user: hunter0}, stringData: {password: "+password+"}}")
	}
	change := update(secret("hunter1"), secret("hunter2"))
	for _, name := range []string{"sensitive_values", "password", "manifest", "name"} {
		set(change, "change.after."+name, "hunter3")
	}
	set(change, "change.after.sources", []fields{{"objects": []string{"hunter4"}}})
	r := reportOf(t, set(planOf(change), "variables", fields{"token": fields{"value": "hunter5"}}), report.Options{})
	for _, f := range []format.Format{format.Markdown{}, format.Text{}, format.HTML{}} {
		if text := written(t, r, f, 0); strings.Contains(text, "hunter") || strings.Count(text, "new value") != 1 {
			t.Errorf("%T:\n%s", f, text)
		}
	}
}

var notPlans = map[string]string{
	"PK\x03\x04hunter":                         "binary format",
	" \n":                                      "empty",
	"Terraform will perform hunter":            "not a plan in JSON",
	`{"@level":"info"}` + "\n" + `{"a":1}`:     "plan -json",
	`{"format_version":"1.2","hunter`:          "cut short",
	`{"version":4,"resources":[]}`:             "not a Terraform plan",
	`{"format_version":"1.0","values":{}}`:     "a state",
	`{"format_version":"2.0","errored":true}`:  "format \"2.0\"",
	"[command]/usr/bin/terraform-bin show\n{}": "wrapper",
	`{"format_version":"1.2","resource_changes":[{"type":"gitops_cluster","change":{"after":{"rendered":"hunter"}}}]}`: "not those of this provider",
}

func TestWhatIsNoPlanIsNamed(t *testing.T) {
	for input, want := range notPlans {
		if _, err := planfile.Read([]byte(input)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") || hint.Of(err) == "" {
			t.Errorf("%q gave %v, want %q", input, err, want)
		}
	}
	utf16 := []byte{0xff, 0xfe}
	for _, c := range []byte(`{"format_version":"1.2","planned_values":{}}` + "\r\n") {
		utf16 = append(utf16, c, 0)
	}
	if _, err := planfile.Read(utf16); err != nil {
		t.Errorf("UTF-16: %v", err)
	}
}

func FuzzPlan(fz *testing.F) {
	for input := range notPlans {
		fz.Add([]byte(input))
	}
	for _, plan := range []fields{nestedPlan(), driftPlan(), hostilePlan(), planOf(update(rendered{"": "", "/: ": "1", "a//b@: . (2)": "[]"}, rendered{"a": "null"}))} {
		text, _ := json.Marshal(plan)
		fz.Add(text)
	}
	fz.Fuzz(func(t *testing.T, data []byte) {
		input, err := planfile.Read(data)
		if err != nil {
			return
		}
		for _, f := range []format.Format{format.Markdown{}, format.Text{}, format.HTML{}} {
			if text, err := format.Write(report.Compare(input.Input, report.Options{Context: 1}), f, 12_000); err == nil && len(text) > 12_000 || strings.Contains(text, "\x1b") {
				t.Errorf("%T: %q", f, text)
			}
		}
	})
}
