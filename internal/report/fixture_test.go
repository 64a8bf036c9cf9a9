package report_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/planfile"
)

type fields = map[string]any

// rendered builds a rendered map.
type rendered map[string]string

// with returns a copy that has a manifest in YAML under an application's path.
func (r rendered) with(path, manifest string) rendered {
	manifests, err := object.Decode("fixture", []byte(manifest))
	if err != nil {
		panic(err)
	}
	next := rendered{}
	maps.Copy(next, r)
	path, cluster, _ := strings.Cut(path, "@")
	for _, m := range manifests {
		next[object.IDOf(cluster, m.Unstructured).Key(path)] = object.Printable(m.Object)
	}
	return next
}

// child adds an application at path, with its declaration in its parent.
func (r rendered) child(path string, manifests ...string) rendered {
	i := strings.LastIndex(path, "/")
	return r.with(path[:i], declaration(path[i+1:], path[i+1:])).with(path, strings.Join(manifests, "\n---\n"))
}

func declaration(name, dir string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd, labels: {app: %[1]s}},
  spec: {source: {repoURL: "https://git.example.com/acme/deploy", path: %s}, syncPolicy: {automated: {prune: true}}}}`, name, dir)
}

func deployment(namespace, image string, replicas int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: %s}, spec: {replicas: %d, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "registry.example.com/%s", ports: [{containerPort: 8080}], resources: {requests: {cpu: 100m}}}]}}}}`,
		namespace, replicas, image)
}

func configMap(name, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: shop}, data: {value: %s}}`, name, object.Canonical(value))
}

func annotated(kind, name, annotations string) string {
	version := map[bool]string{true: "batch/v1", false: "v1"}[kind == "Job"]
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: shop, annotations: {%s}}}`, version, kind, name, annotations)
}

// changeOf is an item of resource_changes.
func changeOf(address, actions string, before, after fields) fields {
	parts := strings.Split(strings.Split(address, "[")[0], ".")
	return fields{
		"address": address, "mode": "managed", "type": parts[len(parts)-2], "provider_name": "registry.terraform.io/terraformprovidergitops/gitops",
		"change": fields{"actions": strings.Split(actions, ","), "before": before, "after": after, "after_unknown": fields{"health": true}},
	}
}

func update(before, after rendered) fields {
	return changeOf("gitops_application.root", "update", fields{"rendered": before}, fields{"rendered": after})
}

func planOf(changes ...fields) fields {
	return fields{"format_version": "1.2", "planned_values": fields{}, "resource_changes": changes}
}

func set(target fields, path string, value any) fields {
	names := strings.Split(path, ".")
	object.Map(target, names[:len(names)-1]...)[names[len(names)-1]] = value
	return target
}

func reportOf(t *testing.T, plan fields, options report.Options) *report.Report {
	t.Helper()
	text, err := json.Marshal(plan)
	if err != nil {
		t.Fatal(err)
	}
	input, err := planfile.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	options.Title, options.Context = "GitOps plan", 3
	return report.Compare(input.Input, options)
}

func written(t *testing.T, r *report.Report, f format.Format, maxLength int) string {
	t.Helper()
	text, err := format.Write(r, f, maxLength)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func nestedPlan() fields {
	shop := func(image string) (tree rendered) {
		tree = tree.child("root/fleet")
		for _, region := range []string{"eu-north", "eu-west", "us-east"} {
			tree = tree.child("root/fleet/shop-"+region, deployment("shop-"+region, image, 2))
		}
		return tree.child("root/monitoring", deployment("monitoring", "grafana:12.1.0", 1))
	}
	const forced = "argocd.argoproj.io/sync-options: 'Force=true,Replace=true', seed: "
	hook := annotated("Job", "migrate", "helm.sh/hook: pre-upgrade")
	secret := `{apiVersion: v1, kind: Secret, metadata: {name: database, namespace: shop}, data: {user: (sensitive), password: %s}}`
	before := shop("shop:1.0.0").
		child("root/legacy", configMap("legacy", "on"), annotated("PersistentVolumeClaim", "uploads", "")).
		child("root/orders", configMap("settings", "timeout = 30\nretries = 3\nlog = info\n"), hook, annotated("Job", "seed", forced+"a"), fmt.Sprintf(secret, "(sensitive)")).
		child("root/mail", configMap("mail", "smtp"))
	after := shop("shop:1.1.0").
		child("root/orders", configMap("settings", "timeout = 30\nretries = 5\nlog = info\n"), hook, annotated("Job", "seed", forced+"b"), fmt.Sprintf(secret, "(sensitive 3fa1c2d4e5b60789)")).
		with("root", declaration("mailer", "mail")).with("root/mailer", configMap("mail", "smtp")).
		child("root/search", configMap("search", "1"))
	const source = "https://git.example.com/acme/deploy@main"
	change := update(before, after)
	set(change, "change.before.revisions", fields{source: strings.Repeat("4c1d", 10)})
	set(change, "change.after.revisions", fields{source: strings.Repeat("9e7b", 10)})
	return planOf(change)
}

func driftPlan() fields {
	applied := rendered{}.with("shop", deployment("shop", "shop:1.0.0", 2)).with("shop", configMap("gone", "1")).
		with("shop", configMap("edited", "1")).with("shop", configMap("committed", "1"))
	live := applied.with("shop", deployment("shop", "shop:1.0.0", 9)).with("shop", configMap("edited", "by hand"))
	delete(live, "shop: ConfigMap shop/gone")
	refreshed := fields{"rendered": live, "status": "drifted", "drift": []string{
		"ConfigMap shop/edited: data.value was changed by kubectl-edit", "ConfigMap shop/gone was deleted", "Deployment.apps shop/web: spec.replicas was changed by kubectl",
	}}
	after := applied.with("shop", deployment("shop", "shop:1.1.0", 2)).with("shop", configMap("committed", "2"))
	plan := planOf(changeOf("gitops_application.shop", "update", refreshed, fields{"rendered": after}))
	return set(plan, "resource_drift", []fields{changeOf("gitops_application.shop", "update", fields{"rendered": applied}, refreshed)})
}

func conflictPlan() fields {
	render := fields{"address": "module.check.data.gitops_render.all", "mode": "data", "type": "gitops_render", "values": fields{"conflicts": []string{
		"ConfigMap shop/settings is defined twice: by root/a, in a/settings.yaml:1, and by root/b, in b/settings.yaml:1",
	}}}
	return set(planOf(), "prior_state", fields{"values": fields{"root_module": fields{"child_modules": []fields{{"resources": []fields{render}}}}}})
}

func longPlan(applications int) fields {
	before, after := rendered{}.child("root/old", configMap("old", "1")), rendered{}
	for i := range applications {
		path, name := fmt.Sprintf("root/app%02d", i), fmt.Sprintf("settings%02d", i)
		before, after = before.child(path, configMap(name, "old")), after.child(path, configMap(name, strings.Repeat(name+"\n", 1+i%20)))
	}
	return planOf(update(before, after.child("root/new", configMap("new", strings.Repeat("new\n", 40)))))
}

const hostileText = "</details></pre></code><script>document.title='owned'</script><img src=x onerror=alert(1)> ``` `` | @everyone #1 " +
	"[click](https://evil.example.com) www.evil.example.com **bold** $x$ &lt; \x1b[2J\x1b]0;owned\a \u202egnp \u009b\r"

func hostilePlan() fields {
	value := "```\n````\n" + hostileText + "\n\n# heading\n/approve\n"
	manifest := func(value string) string {
		return object.Printable(fields{"kind": "Role", "data": fields{hostileText: fields{"a": value}}})
	}
	name := "Role" + "<b>" + " " + strings.ReplaceAll(hostileText, "/", "") + "\n# name"
	before := fields{
		"rendered": rendered{"root@<i>`: " + name: manifest("```\n````\n"), "root: ClusterRole `x` @everyone": manifest("x")},
		"drift":    []string{"ClusterRole `x` @everyone: data." + hostileText + " was changed by " + hostileText, "1. " + hostileText},
	}
	after := fields{"rendered": rendered{"root@<i>`: " + name: manifest(value), "root/<u>*a*</summary>: ConfigMap a/b": manifest("x")}, "revisions": fields{hostileText: hostileText}}
	plan := conflictPlan()
	plan["prior_state"] = fields{"values": fields{"root_module": fields{"resources": []fields{{"type": "gitops_render", "values": fields{"conflicts": []string{"- " + hostileText}}}}}}}
	return set(plan, "resource_changes", []fields{changeOf(`gitops_application.root["`+hostileText+`"]`, "update", before, after)})
}
