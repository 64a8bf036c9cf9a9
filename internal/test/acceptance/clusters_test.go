package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

// perCluster is a set with one ConfigMap on each cluster that has the label addon=<workspace>.
func perCluster(more ...string) string {
	return fmt.Sprintf(`resource "gitops_application_set" "test" {
  name              = "@NAME@"
  control_namespace = "@NAME@-control"
  generators        = [{ clusters = { selector = { match_labels = { addon = "@NAME@" } } } }]
  template = {
    name        = "addon-{{ .name }}"
    destination = { server = "{{ .server }}", namespace = "@NAME@" }
    sources     = [{ objects = [%q] }]
  }
  %s
}
`, configMap("addon", "{{ .metadata.annotations.vpc }}"), strings.Join(more, "\n"))
}

// addOnSet is the like as a manifest, of the directory addon.
func addOnSet() string {
	return strings.NewReplacer(`{git: {repoURL: "@REPO@", revision: main, directories: [{path: "apps/*"}]}}`, `{clusters: {selector: {matchLabels: {addon: "@NAME@"}}}}`,
		"{{path.basename}}", "{{name}}", "{{path}}", "addon", `server: "https://kubernetes.default.svc"`, `name: "{{name}}"`).Replace(setManifest())
}

func argoConfig(cluster *testcluster.Cluster) string {
	return fmt.Sprintf(`{"bearerToken": %q, "tlsClientConfig": {"caData": %q}}`, cluster.Token, encode(cluster.CACertificate))
}

func TestProviderClusters(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	member := func(name string) string {
		return fmt.Sprintf(`%s = { config_path = %q, labels = { addon = "@NAME@" }, annotations = { vpc = "far" } }`, name, other.Kubeconfig)
	}
	configure := func(members ...string) {
		w.provider = `clusters = { in-cluster = { labels = { addon = "@NAME@" }, annotations = { vpc = "near" } }, ` + strings.Join(members, ", ") + " }"
		w.configure(perCluster())
	}
	configure(member("far"))
	w.apply()
	w.says(w.state().keys(), "@NAME@/addon-far@far: ConfigMap @NAME@/addon", "@NAME@/addon-in-cluster: ConfigMap @NAME@/addon")
	w.equal(w.get("configmap/addon", ".data.value")+w.on(other).get("configmap/addon", ".data.value"), "nearfar")
	w.planIsEmpty()

	w.on(other).delete("configmap/addon")
	w.says(w.apply(), `drift = [ - "ConfigMap @NAME@/addon on far was deleted", ]`)
	before := w.on(other).uid("configmap/addon")

	configure(strings.Replace(member("far"), other.Kubeconfig, home.Kubeconfig, 1))
	w.fails(destroyNow, other.Host, "the destination far now reaches "+home.Host, "allow_cluster_change")

	// One cluster under a new name, while the old one still reaches it.
	configure(member("distant"), fmt.Sprintf("far = { config_path = %q }", other.Kubeconfig))
	w.apply()
	w.equal(w.on(other).uid("configmap/addon"), before)

	configure()
	w.says(w.apply(), "no longer knows the cluster distant")
	w.on(other).has("configmap/addon")
	w.planIsEmpty()
}

func TestClusterResourceSwitchesAnAddOnOnInTheSamePlan(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	configure := func(addon, vpc string) {
		w.configure(fmt.Sprintf(`resource "terraform_data" "vpc" { input = "computed" }
		resource "gitops_cluster" "far" {
			name              = "far"
			control_namespace = "@NAME@-control"
			server            = %q
			config_wo         = file("config.json")
			config_wo_version = 1
			labels            = { addon = %q }
			annotations       = { vpc = %s }
		}
		`, other.Host, addon, vpc) + perCluster("depends_on = [gitops_cluster.far]", "sync_policy = { allow_empty = true }"))
	}
	const theSecret = "secret/cluster-far --namespace=@NAME@-control"
	w.write("config.json", argoConfig(other))
	configure("@NAME@", "terraform_data.vpc.output")
	w.says(w.apply(), `a value of gitops_cluster "far" is not known yet`)
	w.equal(w.on(other).get("configmap/addon", ".data.value"), "computed")

	configure("off", `"one"`)
	w.apply()
	w.on(other).lacks("configmap/addon")

	configure("@NAME@", `"two"`)
	w.says(w.savePlan(), `+ "@NAME@/addon-far@far: ConfigMap @NAME@/addon"`)
	w.applyPlan()
	w.equal(w.on(other).get("configmap/addon", ".data.value"), "two")

	// With the cluster unchanged, the apply has only its stored Secret.
	w.on(other).delete("configmap/addon")
	w.savePlan()
	w.applyPlan()
	w.on(other).has("configmap/addon")

	w.patch(theSecret, `{"metadata":{"labels":{"addon":"edited","extra":"x"}},"stringData":{"config":"marker-edited"}}`)
	plan := w.plan()
	w.equal(plan.actions, "no-op")
	w.says(plan.output, ".metadata.labels.addon was changed by kubectl-patch", ".metadata.labels.extra was added", ".data.config was changed")
	w.applyPlan()
	w.equal(w.get(theSecret, ".metadata.labels.extra} {.data.config"), encode(argoConfig(other)))
	w.planIsEmpty()
	w.neverLeaks(plan.output+plan.json+w.read("terraform.tfstate"), other.Token, argoConfig(other), "marker-edited")

	w.terraform("state", "rm", "gitops_cluster.far")
	w.fails(applyNow, "exists and belongs to cluster:@NAME@-control/far", "import")
	w.terraform("import", "gitops_cluster.far", w.name+"-control/far")
	w.apply()
	w.planIsEmpty()

	w.destroy()
	w.on(other).lacks("configmap/addon")
	w.lacks(theSecret)
}

func TestClusterSecretOfTheTreeFeedsGeneratorsAndRunsNoProgram(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	const program = `{"execProviderConfig": {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": ["@DIR@/ran"]}}`
	registration := fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {name: far, labels: {argocd.argoproj.io/secret-type: cluster, addon: "@NAME@"}}
stringData: {name: far, server: %q, config: %q}
`, other.Host, program)
	const here = `control_namespace = "@NAME@"`
	w.commit(files{"app/cluster.yaml": registration, "app/set.yaml": addOnSet(), "addon/a.yaml": configMap("addon", "1")})
	w.provider = fmt.Sprintf("clusters = { far = { config_path = %q } }", other.Kubeconfig)
	w.configure(application(here))
	w.apply()
	w.on(other).has("configmap/addon")
	w.planIsEmpty()

	stranger := w.sibling()
	stranger.provider = ""
	stranger.configure(strings.Replace(inline("test", "stranger", configMap("b", "1"), here), "destination = {", `destination = { name = "far",`, 1))
	stranger.fails("plan", "a program that a Secret names is never run", "the provider's clusters")
	if _, err := os.Stat(w.dir + "/ran"); err == nil {
		t.Error("the program ran")
	}
}

func TestRemovedClusterResourceIsPrunedInTheSameApply(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	configure := func(names string) {
		w.configure(fmt.Sprintf(`resource "gitops_cluster" "all" {
			for_each          = toset(%s)
			name              = each.key
			control_namespace = "@NAME@-control"
			server            = each.key == "far" ? %q : null
			config_wo         = each.key == "far" ? %q : null
			labels            = { addon = "@NAME@" }
			annotations       = { vpc = each.key }
		}
		`, names, other.Host, argoConfig(other)) + perCluster("depends_on = [gitops_cluster.all]"))
	}
	configure(`["far", "in-cluster"]`)
	w.apply()
	configure(`["in-cluster"]`)
	w.says(w.plan().changed(), "-@NAME@/addon-far@far: ConfigMap @NAME@/addon")
	w.applyPlan()
	w.on(other).lacks("configmap/addon")
	w.planIsEmpty()
}

func TestOneClusterUnderTwoNamesIsAConflict(t *testing.T) {
	w := parallel(t)
	w.provider = fmt.Sprintf(`clusters = {
		in-cluster = { labels = { addon = "@NAME@" }, annotations = { vpc = "a" } }
		hub        = { config_path = %q, labels = { addon = "@NAME@" }, annotations = { vpc = "b" } }
	}`, home.Kubeconfig)
	w.configure(perCluster())
	w.fails("plan", "ConfigMap @NAME@/addon is defined twice", "addon-hub", "addon-in-cluster")
}

func TestClusterSecretCountsForAsLongAsItStays(t *testing.T) {
	w := parallel(t)
	registration := "apiVersion: v1\nkind: Secret\nmetadata: {name: hub, labels: {argocd.argoproj.io/secret-type: cluster, addon: '@NAME@'}}\n" +
		"stringData: {name: hub, server: 'https://kubernetes.default.svc'}\n"
	w.commit(files{
		"app/clusters.yaml": child("clusters", "clusters", prunes), "clusters/hub.yaml": registration, "clusters/stays.yaml": service,
		"app/set.yaml": addOnSet(), "addon/a.yaml": configMap("addon", "1"),
	})
	more := []string{`control_namespace = "@NAME@"`, "sync_policy = { allow_empty = true }"}
	for _, exclude := range []string{"", `exclude_applications = ["*-clusters"]`, ""} {
		w.configure(application(append(more, exclude)...))
		w.apply()
		w.has("configmap/addon")
	}
	w.commit(nil, "clusters/hub.yaml")
	w.apply()
	w.lacks("configmap/addon")
	w.planIsEmpty()
}

func TestOneClustersPasswordBecomesAnothers(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	configure := func(farPassword string) {
		w.provider = fmt.Sprintf(`clusters = {
			in-cluster = { labels = { addon = "@NAME@" }, annotations = { vpc = "hunter1" } }
			far        = { config_path = %q, labels = { addon = "@NAME@" }, annotations = { vpc = %q } }
		}`, other.Kubeconfig, farPassword)
		w.configure(strings.Replace(perCluster(), fmt.Sprintf("%q", configMap("addon", "{{ .metadata.annotations.vpc }}")),
			`"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: '{{ .metadata.annotations.vpc }}'}}"`, 1))
	}
	configure("hunter2")
	w.apply()
	w.planIsEmpty()
	configure("hunter1")
	w.says(w.apply(), `"(sensitive)" -> "(sensitive `)
	w.equal(w.on(other).get("secret/login", ".data.password"), encode("hunter1"))
}
