package report_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/planfile"
)

// manifestOf is an object in the namespace shop. kind may have its apiVersion before it.
func manifestOf(kind, name, rest string) string {
	version, kind, hasVersion := strings.Cut(kind, " ")
	if !hasVersion {
		version, kind = "v1", version
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: %s}, %s}", version, kind, name, rest)
}

func workload(name, spec, pod, container string) string {
	return manifestOf("apps/v1 Deployment", name, fmt.Sprintf("spec: {%s template: {spec: {%s containers: [{name: main, %s}]}}}", spec, pod, container))
}

func role(kind, rules string) string {
	return manifestOf("rbac.authorization.k8s.io/v1 "+kind, "web", "rules: ["+rules+"]")
}

func binding(subjects string) string {
	return manifestOf("rbac.authorization.k8s.io/v1 RoleBinding", "web", "roleRef: {kind: Role, name: web}, subjects: ["+subjects+"]")
}

func claimSpec(size, more string) string {
	return "spec: {resources: {requests: {storage: " + size + "}}, " + more + "}"
}

func crdServing(versions string) string {
	return manifestOf("apiextensions.k8s.io/v1 CustomResourceDefinition", "jobs.example.com", "spec: {versions: ["+versions+"]}")
}

func changing(before, after string) fields {
	base := rendered{}.with("root", configMap("stays", "1"))
	return update(base.with("root", before), base.with("root", after))
}

func TestRisks(t *testing.T) {
	const privileged, next = "securityContext: {privileged: true}", "\n---\n"
	const getPods, user = "{apiGroups: [''], resources: [pods], verbs: [get]}", "{kind: User, name: ann}"
	rule := func(resources, verbs, more string) string {
		return "{apiGroups: [''], resources: [" + resources + "], verbs: [" + verbs + "], " + more + "}"
	}
	claim := func(size, more string) string {
		return manifestOf("PersistentVolumeClaim", "data", claimSpec(size, more))
	}
	set := func(size, more string) string {
		return manifestOf("apps/v1 StatefulSet", "db", "spec: {volumeClaimTemplates: [{metadata: {name: data}, "+claimSpec(size, more)+"}]}")
	}
	service := func(annotations, spec string) string {
		return manifestOf("Service", "web, annotations: {"+annotations+"}", "spec: {"+spec+"}")
	}
	job := func(annotations, command string) string {
		return manifestOf("batch/v1 Job", "seed, annotations: {"+annotations+"}", "spec: {template: {spec: {containers: [{command: ["+command+"]}]}}}")
	}
	image := func(reference string) string { return workload("web", "", "", "image: '"+reference+"'") }
	chart := func(version string) string {
		return manifestOf("ConfigMap", "c, labels: {helm.sh/chart: my-db-"+version+"}", "")
	}
	const hook, forced = "helm.sh/hook: pre-upgrade", "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'"
	const internal, balancer = "service.beta.kubernetes.io/azure-load-balancer-internal: 'true'", "type: LoadBalancer"
	plain := workload("web", "", "", "")

	for name, c := range map[string]struct{ before, after, want string }{
		"a selector":               {workload("web", "selector: {a: b},", "", ""), workload("web", "selector: {a: c},", "", ""), "immutable-field: changes spec.selector, which is immutable"},
		"a Job":                    {job("", "a"), job("", "b"), "immutable-field: changes spec.template, which is immutable"},
		"a hook":                   {job(hook, "a"), job(hook, "b"), ""},
		"a Job that is made anew":  {job(forced, "a"), job(forced, "b"), ""},
		"a default is stated":      {manifestOf("Secret", "s", ""), manifestOf("Secret", "s", "type: Opaque"), ""},
		"an address is stated":     {service("", ""), service("", "clusterIP: 10.0.0.1"), ""},
		"a Service turns headless": {service("", ""), service("", "clusterIP: None"), "immutable-field: changes spec.clusterIP, which is immutable"},
		"sealed data":              {manifestOf("ConfigMap", "c", "immutable: true, data: {a: b}"), manifestOf("ConfigMap", "c", "immutable: true"), "immutable-field: changes data, which is immutable"},
		"a template's spelling":    {set("1Gi", ""), set("1024Mi", "volumeMode: Filesystem"), ""},
		"a template shrinks":       {set("2Gi", ""), set("1Gi", ""), "immutable-field: changes spec.volumeClaimTemplates, which is immutable; claim: has a claim data that shrinks from 2Gi to 1Gi"},
		"a claim shrinks":          {claim("1Gi", ""), claim("1G", ""), "claim: shrinks from 1Gi to 1G"},
		"a claim grows":            {claim("900Mi", ""), claim("1Gi", ""), ""},
		"a claim's class":          {claim("1Gi", "storageClassName: a"), claim("1Gi", "storageClassName: b"), "claim: changes its storage class from a to b"},
		"a version goes":           {crdServing("{name: v1, served: true}, {name: v0, served: true}"), crdServing("{name: v1, served: true}, {name: v0}"), "crd-version: no longer serves v0"},
		"an unserved version goes": {crdServing("{name: v1, served: true}, {name: v0}"), crdServing("{name: v1, served: true}"), ""},
		"a removed API":            {"", manifestOf("batch/v1beta1 CronJob", "c", ""), "removed-api: uses batch/v1beta1, which was removed in Kubernetes 1.25"},
		"it was used all along":    {manifestOf("batch/v1beta1 CronJob", "c", ""), manifestOf("batch/v1beta1 CronJob", "c", "spec: {}"), ""},
		"it is left":               {manifestOf("batch/v1beta1 CronJob", "c", ""), manifestOf("batch/v1 CronJob", "c", ""), ""},
		"more verbs":               {role("Role", getPods), role("Role", rule("pods, services", "get, list", "")), "wider-rbac: now also allows list on pods; get, list on services"},
		"rules are regrouped":      {role("Role", rule("pods, services", "get", "")), role("Role", rule("services", "get", "")+","+getPods), ""},
		"a wildcard is narrowed":   {role("Role", rule("'*'", "'*'", "")), role("Role", getPods), ""},
		"names are dropped":        {role("Role", rule("pods", "get", "resourceNames: [a]")), role("Role", getPods), "wider-rbac: now also allows get on pods"},
		"a URL under a wildcard":   {role("ClusterRole", "{nonResourceURLs: ['/a/*'], verbs: [get]}"), role("ClusterRole", "{nonResourceURLs: [/a/b], verbs: [get]}"), ""},
		"a modest new role":        {"", role("Role", getPods) + next + binding(user), ""},
		"a new role with Secrets":  {"", role("ClusterRole", rule("pods, secrets", "list", "")), "wider-rbac: is new, and allows list on secrets"},
		"a new subject":            {binding(user), binding(user + ", {kind: ServiceAccount, name: ci}"), "wider-rbac: gives the Role web to ServiceAccount shop/ci"},
		"a new role for everyone":  {"", role("Role", getPods) + next + binding("{kind: Group, name: 'system:authenticated'}"), "wider-rbac: gives the Role web to Group system:authenticated"},
		"privilege":                {plain, workload("web", "", "", privileged), "privileged: runs a privileged container: main"},
		"privilege moves":          {workload("web", "", "initContainers: [{name: init, "+privileged+"}],", ""), workload("web", "", "", privileged), "privileged: runs a privileged container: main"},
		"its container is renamed": {workload("web", "", "initContainers: [{name: a, "+privileged+"}],", ""), workload("web", "", "initContainers: [{name: b, "+privileged+"}],", ""), ""},
		"bindings in any group":    {"", role("ClusterRole", "{apiGroups: ['*'], resources: [rolebindings], verbs: [create]}"), "wider-rbac: is new, and allows create on rolebindings.*"},
		"a tailnet":                {"", service("", balancer+", loadBalancerClass: tailscale"), ""},
		"privilege stays":          {workload("web", "", "", privileged), workload("web", "replicas: 2,", "", privileged), ""},
		"it is only renamed":       {workload("web", "", "", privileged), workload("web-v2", "", "", privileged), ""},
		"the host":                 {plain, workload("web", "", "hostPID: true, volumes: [{hostPath: {path: /var/}}],", ""), "privileged: gets host access: hostPID, hostPath /var"},
		"capabilities":             {plain, workload("web", "", "", "securityContext: {capabilities: {add: [CHOWN, SYS_ADMIN]}}"), "privileged: gets capabilities: SYS_ADMIN"},
		"a load balancer":          {service("", ""), service("", balancer), "public-service: becomes a LoadBalancer: public, unless the cluster has only private addresses"},
		"an internal one":          {service("", ""), service(internal, balancer), ""},
		"a private address":        {"", service("lbipam.cilium.io/ips: 192.168.1.2", balancer), ""},
		"it is no longer internal": {service(internal, balancer), service("", balancer), "public-service: becomes public: its load balancer is no longer internal or limited to some sources"},
		"a node port":              {service("", ""), service("", "type: NodePort"), "public-service: becomes reachable on every node, as a NodePort"},
		"to zero":                  {workload("web", "replicas: 3,", "", ""), workload("web", "replicas: 0,", "", ""), "scale-to-zero: scales to zero, from 3"},
		"new, at zero":             {"", workload("web", "replicas: 0,", "", ""), ""},
		"a major image":            {image("r:5000/db:16-alpine"), image("r:5000/db:17-alpine"), "major-version: goes to another major version: 16-alpine to 17-alpine"},
		"a year":                   {image("db:2025.12.1"), image("db:2026.1.0"), ""},
		"a build":                  {image("db:1234"), image("db:1240"), ""},
		"another program":          {image("db:1.0"), image("cache:7.0"), ""},
		"a major chart":            {chart("1.9.0"), chart("2.0.0"), "major-version: goes to another major version: 1.9.0 to 2.0.0"},
		"a minor chart":            {chart("1.9.0"), chart("1.10.0"), ""},
	} {
		var got []string
		for _, risk := range reportOf(t, planOf(changing(c.before, c.after)), report.Options{}).Risks {
			got = append(got, string(risk.Rule)+": "+risk.Text)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnAPIThatTheTargetStillHasIsNoRisk(t *testing.T) {
	for version, want := range map[string]int{"1.24.9": 0, "v1.25.0-gke.1": 1} {
		change := set(changing(manifestOf("batch/v1beta1 CronJob", "c", ""), manifestOf("batch/v1beta1 CronJob", "c", "spec: {}")), "change.after.kube_version", version)
		if got := reportOf(t, planOf(change), report.Options{}).Risks; len(got) != want {
			t.Errorf("%s: got %v", version, got)
		}
	}
}

func TestWhichPodsRestart(t *testing.T) {
	operated := func(spec string) string { return manifestOf("example.com/v1 Database", "db", "spec: {"+spec+"}") }
	for name, c := range map[string]struct {
		before, after string
		want          bool
	}{
		"a new template":        {workload("web", "", "", "args: [a]"), workload("web", "", "", "args: [b]"), true},
		"more replicas":         {workload("web", "replicas: 1,", "", ""), workload("web", "replicas: 2,", "", ""), false},
		"a paused rollout":      {workload("web", "", "", "args: [a]"), workload("web", "paused: true,", "", "args: [b]"), false},
		"no pods":               {workload("web", "replicas: 0,", "", "args: [a]"), workload("web", "replicas: 0,", "", "args: [b]"), false},
		"a new workload":        {"", workload("web", "", "", ""), false},
		"an operator's image":   {operated("image: a"), operated("image: b"), true},
		"an operator's setting": {operated("backups: 1"), operated("backups: 2"), false},
	} {
		changes := reportOf(t, planOf(changing(c.before, c.after)), report.Options{}).Changes()
		if got := slices.ContainsFunc(changes, (*report.Change).Restarts); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRevisionsAtTheTop(t *testing.T) {
	const url = "https://charts.example.com"
	commit := strings.Repeat("4c1d", 10)
	for name, c := range map[string]struct {
		before, after fields
		sources       []fields
		want          string
	}{
		"a pinned chart": {before: fields{url + "/db@1.0.0": "1.0.0"}, after: fields{url + "/db@1.1.0": "1.1.0"}, want: "**Charts:** `db` `1.0.0` to `1.1.0`\n"},
		"a range":        {before: fields{url + "/db@1.x": "1.0.0"}, after: fields{url + "/db@1.x": "1.2.0"}, want: "`db` `1.0.0` to `1.2.0`\n"},
		"known only at apply": {
			before:  fields{url + "/db@1.0.0": "1.0.0", url + "/git@v1": commit},
			sources: []fields{{"repo_url": url + "/", "chart": "db", "target_revision": "1.1.0"}, {"repo_url": url + "/git", "target_revision": "v2"}, {"repo_url": "https://u:hunter@x", "target_revision": "a"}},
			want:    "**Commits:** `" + url + "/git@v2` 4c1d4c1d4c to v2\n- **Charts:** `db` `1.0.0` to `1.1.0`\n",
		},
	} {
		change := set(changing(configMap("a", "1"), configMap("a", "2")), "change.before.revisions", c.before)
		set(set(change, "change.after.revisions", c.after), "change.after.sources", c.sources)
		if text := written(t, reportOf(t, planOf(change), report.Options{}), format.Markdown{}, 0); !strings.Contains(text, c.want) || strings.Contains(text, "hunter") {
			t.Errorf("%s: want %q in:\n%s", name, c.want, text)
		}
	}
}

func TestWhatAnEmptyPlanStillTells(t *testing.T) {
	for want, state := range map[string]fields{
		"[degraded] (1)\n    gitops_application.root is Degraded":         {"health": "Degraded"},
		"[heal-undone] (1)\n    gitops_application.root ConfigMap shop/a": {"drift": []string{drift.Unhealed("ConfigMap shop/a has had data.v changed by x")}},
	} {
		state["rendered"] = withValue("1")
		r := reportOf(t, planOf(changeOf("gitops_application.root", "no-op", state, state)), report.Options{})
		if text := written(t, r, format.Text{}, 0); !r.HasChanges() || !strings.Contains(text, want) || len(r.Applications) > 0 {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestJSONIsMaskedAndHasNoNullList(t *testing.T) {
	secret := func(password string) string { return manifestOf("Secret", "s", "stringData: {password: "+password+"}") }
	change := changing(secret("hunter1"), secret("hunter2")+"\n---\n"+workload("web", "", "", "image: 'hunter3/web:1'"))
	for _, plan := range []fields{withVariable(planOf(change), "hunter3"), planOf(), hostilePlan()} {
		text, err := format.JSON(reportOf(t, plan, report.Options{}))
		var top map[string]any
		if err := errors.Join(err, json.Unmarshal([]byte(text), &top)); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(text, "hunter") || strings.ContainsAny(text, "\x1b\u009b\u202e") {
			t.Error(text)
		}
		for key, value := range top {
			if value == nil {
				t.Errorf("%s is null", key)
			}
		}
	}
}

// riskyPlan is an upgrade that sets off every rule, and its log.
func riskyPlan() (plan fields, log string) {
	version := func(chart string, manifests ...string) rendered {
		labelled := strings.ReplaceAll(strings.Join(manifests, "\n---\n"), "{namespace: shop,", "{namespace: shop, labels: {helm.sh/chart: shop-"+chart+"},")
		return rendered{}.with("root", labelled)
	}
	dashboard := func(unit string) string {
		return manifestOf("ConfigMap", "dashboard", `data: {main.json: '{"title":"Orders","panels":[{"type":"graph","unit":"`+unit+`"}]}'}`)
	}
	account := manifestOf("ServiceAccount", "web", "")
	before := version("1.4.0", account, dashboard("ms"),
		workload("web", "selector: {matchLabels: {app: web}},", "", "image: 'registry.example.com/shop:1.4.0'"),
		workload("worker", "replicas: 2,", "", ""), role("Role", "{apiGroups: [''], resources: [pods], verbs: [get]}"),
		manifestOf("Service", "web", "spec: {type: ClusterIP}"), manifestOf("PersistentVolumeClaim", "uploads", claimSpec("20Gi", "")),
		crdServing("{name: v1, served: true}, {name: v1beta1, served: true}"))
	after := version("2.0.0", account, dashboard("s"),
		workload("web", "selector: {matchLabels: {app: shop}},", "hostNetwork: true,", "image: 'registry.example.com/shop:1.5.0'"),
		workload("worker", "replicas: 0,", "", ""), role("Role", "{apiGroups: [''], resources: [pods, secrets], verbs: [get]}"),
		manifestOf("Service", "web", "spec: {type: LoadBalancer}"), manifestOf("PersistentVolumeClaim", "uploads", claimSpec("10Gi", "")),
		crdServing("{name: v1, served: true}"), manifestOf("policy/v1beta1 PodDisruptionBudget", "web", ""))
	return planOf(update(before, after)), logWith(warncode.ValueDropped, "In root:", "root sets ingress.class, which the chart shop no longer has.")
}

func TestGoldenRisks(t *testing.T) {
	plan, log := riskyPlan()
	input, err := planfile.Read([]byte(object.Canonical(plan)))
	if err != nil {
		t.Fatal(err)
	}
	if err := input.AddLog("plan.log", []byte(log)); err != nil {
		t.Fatal(err)
	}
	r := report.Compare(input.Input, report.Options{Title: "GitOps plan", Context: 1})
	text, err := format.JSON(r)
	if err != nil {
		t.Fatal(err)
	}
	isGolden(t, "risks.json", text)
	isGolden(t, "risks.md", written(t, r, format.Markdown{}, 0))
	isGolden(t, "risks.txt", written(t, r, format.Text{}, 0))
}

func TestADocumentThatIsTakenApartShowsNoSecret(t *testing.T) {
	const secret = `hunter"&2`
	nested := func(value string) string {
		text := object.Canonical(fields{"config": object.Canonical(fields{"greeting": value})})
		return manifestOf("ConfigMap", "c", "data: {main.json: '"+text+"'}")
	}
	r := reportOf(t, withVariable(planOf(changing(nested("none"), nested(secret))), secret), report.Options{})
	if text := written(t, r, format.Text{}, 0); strings.Contains(text, "hunter") {
		t.Error(text)
	}
}
