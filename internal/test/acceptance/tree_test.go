package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// child is an Application named <workspace>-<name>, of a path in the workspace's repository.
func child(name, path string, spec ...string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "@NAME@-%s", namespace: argocd}
spec:
  source: {repoURL: "@REPO@", targetRevision: main, path: %s}
  destination: {server: "https://kubernetes.default.svc", namespace: "@NAME@"}
  %s
`, name, path, strings.Join(spec, "\n  "))
}

const prunes = "syncPolicy: {automated: {prune: true}}"

func withAnnotation(manifest, annotation string) string {
	return strings.Replace(manifest, "metadata: {", "metadata: {annotations: {"+annotation+"}, ", 1)
}

func inWave(wave, manifest string) string {
	return withAnnotation(manifest, `argocd.argoproj.io/sync-wave: "`+wave+`"`)
}

// failsWithEach runs a command that must fail with one error for each list of texts, in any order.
func (w *workspace) failsWithEach(command string, wanted ...[]string) {
	w.t.Helper()
	output, code := w.try(strings.Fields(command)...)
	errs := strings.Split("\n"+output, "\nError: ")[1:]
	if code != 1 || len(errs) != len(wanted) {
		w.t.Fatalf("terraform %s gave code %d and %d errors, want 1 and %d:\n%s", command, code, len(errs), len(wanted), output)
	}
	for _, texts := range wanted {
		found := slices.IndexFunc(errs, func(err string) bool {
			isMissing := func(text string) bool { return !strings.Contains(squeeze(err), squeeze(w.expand(text))) }
			return !slices.ContainsFunc(texts, isMissing)
		})
		if found < 0 {
			w.t.Fatalf("no error has all of %q:\n%s", texts, output)
		}
		errs = slices.Delete(errs, found, found+1)
	}
}

func TestTreeShowsAndPinsEveryLayer(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/team.yaml":            child("team", "team"),
		"app/project.yaml":         "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: retail, namespace: argocd}\nspec: {}\n",
		"team/Chart.yaml":          chartFile,
		"team/values.yaml":         "tag: '1'",
		"team/templates/shop.yaml": strings.Replace(child("shop", "shop"), "path: shop", `path: shop, kustomize: {images: ["shop:{{ .Values.tag }}"]}`, 1),
		"shop/kustomization.yaml":  "resources: [web.yaml]",
		"shop/web.yaml":            deployment("shop"),
		"app/set.yaml":             setManifest(),
		"apps/a/a.yaml":            configMap("a", "1"),
	})
	w.configure(application())
	w.apply()
	const leaf = "@NAME@/@NAME@-team/@NAME@-shop: Deployment.apps @NAME@/web"
	const middle = "@NAME@/@NAME@-team: Application.argoproj.io argocd/@NAME@-shop"
	w.equal(w.state().keys(), "@NAME@/@NAME@-set/@NAME@-a: ConfigMap @NAME@/a; @NAME@/@NAME@-set: Application.argoproj.io argocd/@NAME@-a; "+
		leaf+"; "+middle+"; @NAME@: AppProject.argoproj.io argocd/retail; @NAME@: Application.argoproj.io argocd/@NAME@-team; "+
		"@NAME@: ApplicationSet.argoproj.io argocd/@NAME@-set")
	w.planIsEmpty()

	w.commit(files{"team/values.yaml": "tag: '2'", "apps/b/b.yaml": configMap("b", "1")})
	plan := w.plan()
	w.equal(plan.changed(), "+@NAME@/@NAME@-set/@NAME@-b: ConfigMap @NAME@/b; +@NAME@/@NAME@-set: Application.argoproj.io argocd/@NAME@-b; "+
		"~"+leaf+"; ~"+middle)
	w.says(plan.output, `~ image = "shop:1" -> "shop:2"`)
	w.commit(files{"team/values.yaml": "tag: '3'", "apps/c/c.yaml": configMap("c", "1")})
	w.applyPlan()
	w.equal(w.get("deployment/web", image), "shop:2")
	w.has("configmap/b")
	w.lacks("configmap/c")

	w.destroy()
	w.lacks("deployment/web")
}

func TestChildrenAreAddedRenamedEmptiedAndRemoved(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/a.yaml": child("a", "a"), "a/one.yaml": configMap("one", "1"), "a/two.yaml": configMap("two", "1"),
		"app/left.yaml": child("left", "left", prunes), "left/shared.yaml": configMap("shared", "1"),
		"app/right.yaml": child("right", "right", prunes), "right/same.yaml": configMap("shared", "1"),
		"app/empty.yaml": child("empty", "empty", prunes), "empty/objects.yaml": "# nothing yet\n",
	})
	w.configure(application())
	w.says(w.apply(), `An application is empty (application "@NAME@/@NAME@-empty")`)
	uids := func() string { return w.uid("configmap/one") + w.uid("configmap/two") }
	before := uids()

	w.commit(files{
		"app/a.yaml": child("renamed", "a"), "empty/objects.yaml": service,
		"app/b.yaml": child("b", "b"), "b/two.yaml": configMap("two", "1"), "b/three.yaml": configMap("three", "1"),
	}, "a/two.yaml")
	w.apply()
	w.equal(uids(), before)
	w.planIsEmpty()

	// A manifest without automated.prune keeps what leaves it, until it goes itself.
	// A shared object goes with its last claimant.
	w.commit(nil, "b/three.yaml", "app/left.yaml")
	w.says(w.apply(), "ConfigMap @NAME@/three has left the source and is not pruned")
	w.has("configmap/shared")
	w.commit(files{"right/same.yaml": configMap("other", "1")}, "app/b.yaml")
	w.apply()
	w.lacks("configmap/two", "configmap/three", "configmap/shared")
	w.has("configmap/one")
	w.planIsEmpty()

	// A child may be empty, but not become empty.
	w.commit(files{"empty/objects.yaml": "# nothing again\n"})
	w.fails("plan", `"@NAME@/@NAME@-empty"`, "allow_empty")
}

func TestMarkedExcludedAndPreservedChildrenKeepTheirObjects(t *testing.T) {
	w := parallel(t)
	marked := func(name, option string) string {
		return withAnnotation(child(name, name), "argocd.argoproj.io/sync-options: "+option)
	}
	w.commit(files{
		"app/plain.yaml":    configMap("plain", "1"),
		"app/unpruned.yaml": marked("unpruned", "Prune=false"), "unpruned/a.yaml": configMap("unpruned", "1"),
		"app/undeleted.yaml": marked("undeleted", "Delete=false"), "undeleted/a.yaml": configMap("undeleted", "1"),
		"app/excluded.yaml": child("excluded", "excluded", prunes), "excluded/a.yaml": configMap("excluded", "1"),
		"app/set.yaml":  setManifest("syncPolicy: {preserveResourcesOnDeletion: true}"),
		"apps/a/a.yaml": configMap("a", "1"), "apps/b/b.yaml": configMap("b", "1"),
	})
	w.configure(application())
	w.apply()
	excluded := w.uid("configmap/excluded")

	w.commit(files{"excluded/a.yaml": "apiVersion: v1\nkind: [\nmetadata:"}, "app/unpruned.yaml", "apps/a/a.yaml")
	w.configure(application(`exclude_applications = ["*-excluded"]`))
	w.says(w.apply(), "its application @NAME@/@NAME@-unpruned has the sync option Prune=false",
		"ConfigMap @NAME@/excluded stays in the cluster", "the set @NAME@/@NAME@-set preserves resources on deletion")
	w.has("configmap/unpruned")
	w.planIsEmpty()

	w.commit(files{"excluded/a.yaml": configMap("excluded", "2")}, "app/set.yaml")
	w.configure(application())
	w.apply()
	w.equal(w.get("configmap/excluded", ".metadata.uid} {.data.value"), excluded+" 2")
	w.planIsEmpty()

	w.destroy()
	w.has("configmap/undeleted", "configmap/a", "configmap/b")
	w.lacks("configmap/unpruned", "configmap/plain")
}

func TestRootThatListsItselfIsRenderedOnce(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/another-name.yaml":     child("self", "app"),
		"app/another-spelling.yaml": strings.Replace(child("spelt", "./app/"), `"@REPO@"`, `"@REPO@/"`, 1),
		"app/another-revision.yaml": strings.NewReplacer("@NAME@-self", "@NAME@", "main", "HEAD").Replace(child("self", "app")),
		"app/leaf.yaml":             child("leaf", "leaf"),
		"leaf/a.yaml":               configMap("a", "1"),
	})
	w.configure(application())
	w.apply()
	// The four Applications and the ConfigMap.
	w.equal(fmt.Sprint(len(w.state().Rendered)), "5")
	w.planIsEmpty()
}

func TestAllBrokenChildrenAreReportedAndNothingShrinks(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.commit(files{"app/good.yaml": child("good", "good"), "good/a.yaml": configMap("a", "1")})
	w.configure(application())
	w.apply()
	w.write("private/secret.yaml", secret("runner", "stringData: {key: marker-on-disk}"))
	w.commit(files{
		"app/good.yaml":    child("good", "absent"),
		"app/plugin.yaml":  strings.Replace(child("plugin", "good"), "path: good", "path: good, plugin: {name: sops}", 1),
		"app/nowhere.yaml": strings.Replace(child("nowhere", "good"), `server: "https://kubernetes.default.svc"`, "name: mars", 1),
		"app/local.yaml":   strings.Replace(child("local", "."), "@REPO@", "@DIR@/private", 1),
		"app/file.yaml":    strings.Replace(child("file", "good"), "@REPO@", w.repo.FileURL(), 1),
		"app/loop.yaml":    child("loop", "loop"), "loop/again.yaml": child("loop", "good"),
		"app/deep.yaml": child("deep", "deep"), "deep/Chart.yaml": chartFile, "deep/values.yaml": "level: 0",
		"deep/templates/next.yaml": strings.Replace(child("deep{{ .Values.level }}", "deep"), "path: deep", `path: deep, helm: {values: "level: {{ add1 .Values.level }}"}`, 1),
	})
	output, _ := w.try(strings.Fields(applyNow)...)
	w.equal(fmt.Sprint(strings.Count(output, "Error: Cannot render application")), "7")
	w.says(output, `"@NAME@/@NAME@-good"`, `"@NAME@/@NAME@-plugin"`, "exclude_applications",
		`"@NAME@/@NAME@-nowhere"`, "the destination mars is not a known cluster",
		"@DIR@/private is on this machine, and the configuration does not name it", w.repo.FileURL()+" is on this machine",
		`"@NAME@/@NAME@-loop/@NAME@-loop"`, "loop/again.yaml:1: a cycle", "more than 20 levels deep")
	w.has("configmap/a")
}

// The SSH program is a script here, so nothing is contacted.
func TestChildURLWithoutAColonIsSSH(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.write("git@git.example.com/acme/deploy/a.yaml", configMap("from-disk", "1"))
	w.write("ssh.sh", `echo "$@" >> @DIR@/ssh.log; exit 255`)
	w.env = []string{"GIT_SSH_COMMAND=sh " + w.dir + "/ssh.sh"}
	w.commit(files{"app/a.yaml": strings.Replace(child("a", "."), "@REPO@", "git@git.example.com/acme/deploy", 1)})
	w.configure(application())
	w.neverSays(w.fails("plan", `"@NAME@/@NAME@-a"`), "from-disk")
	w.says(w.read("ssh.log"), "git@git.example.com")
}

// Argo CD's CRD goes to the second cluster, where no other test looks for it.
func TestOpaqueApplicationsAreOrdinaryObjects(t *testing.T) {
	w := parallel(t)
	w.cluster = secondCluster(t)
	w.connection = fmt.Sprintf("{ config_path = %q }", w.cluster.Kubeconfig)
	w.kubectlWith(strings.NewReplacer("@NAME@.example.com", "argoproj.io", "name: v1", "name: v1alpha1", "- name: v1\n", "- name: v1alpha1\n").Replace(crd("Application", "Namespaced", anySpec)), "apply", "--filename=-")
	w.awaitCondition("crd/applications.argoproj.io", "Established")
	w.commit(files{"app/a.yaml": strings.Replace(child("a", "a"), ", namespace: argocd", "", 1), "a/a.yaml": configMap("a", "1")})
	w.configure(application())
	w.says(w.apply(), "Nested applications are not handed to Argo CD")
	w.lacks("applications.argoproj.io/@NAME@-a")

	w.configure(application(`nested = "opaque"`))
	w.apply()
	w.has("applications.argoproj.io/@NAME@-a", "configmap/a")
	w.equal(w.state().keys(), "@NAME@: Application.argoproj.io @NAME@/@NAME@-a")
	w.planIsEmpty()

	// Deleting the Application would have Argo CD delete the workload.
	w.configure(application(`nested = "expand"`))
	w.neverSays(w.apply(), "not handed to Argo CD")
	w.has("applications.argoproj.io/@NAME@-a", "configmap/a")
	w.planIsEmpty()
}

func TestConflictsInOneTree(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/a.yaml": child("a", "a"), "app/b.yaml": child("b", "b"), "a/shared.yaml": configMap("shared", "1"), "b/same.yaml": configMap("shared", "2")})
	w.configure(application())
	w.fails("plan", "ConfigMap @NAME@/shared is defined twice: by @NAME@/@NAME@-a, in a/shared.yaml:1, and by @NAME@/@NAME@-b, in b/same.yaml:1")

	w.commit(files{"b/same.yaml": child("a", "a")})
	w.fails("plan", "Application.argoproj.io @NAME@-a is defined twice: by @NAME@/@NAME@-a, in app/a.yaml:1, and by @NAME@/@NAME@-b/@NAME@-a, in b/same.yaml:1")
}

func TestConflictsBetweenResources(t *testing.T) {
	w := parallel(t)
	w.configure(inline("one", "@NAME@-1", configMap("shared", "one")) + inline("two", "@NAME@-2", configMap("shared", "two")) +
		inline("three", "@NAME@-3", configMap("adopted", "one"), "adopt = true") + inline("four", "@NAME@-4", configMap("adopted", "two"), "adopt = true") +
		inline("five", "@NAME@", configMap("a", "1")) + inline("six", "@NAME@", configMap("b", "1")))
	w.failsWithEach("plan",
		[]string{"ConfigMap @NAME@/shared is defined twice", "@NAME@-1", "@NAME@-2"},
		[]string{"ConfigMap @NAME@/adopted is defined twice"},
		[]string{"two resources have the id gitops-system/@NAME@"})

	w.commit(files{"app/a.yaml": child("a", "a"), "a/a.yaml": configMap("a", "1")})
	w.configure(application())
	w.apply()
	other := w.sibling()
	other.configure(inline("object", "@NAME@-other", configMap("a", "2")) + inline("name", "@NAME@-a", configMap("b", "2")))
	other.failsWithEach("plan",
		[]string{"by @NAME@/@NAME@-a of the resource gitops-system/@NAME@, in a/a.yaml, and by @NAME@-other, in objects[0]:1"},
		[]string{"Application.argoproj.io @NAME@-a is defined twice", "app/a.yaml:1"})
}

func TestCRDOfOneChildReachesAnother(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/chart.yaml": child("chart", "chart"), "chart/Chart.yaml": chartFile,
		"chart/templates/a.yaml": `{{ if not (.Capabilities.APIVersions.Has "@NAME@.example.com/v1") }}{{ fail "needs the CRD" }}{{ end }}` + "\n" + custom("Widget", "a", "{}"),
		"app/crds.yaml":          inWave("5", child("crds", "crds")), "crds/crd.yaml": crd("Widget", "Namespaced", anySpec),
	})
	w.configure(application())
	w.apply()
	w.has("widgets.@NAME@.example.com/a")
	w.planIsEmpty()
}

func TestWavesAreDecimalAndOddOptionsOnlyWarn(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/objects.yaml": stream(
			inWave("099", configMap("last", "1")), inWave("98", child("slow", "slow")), inWave("-1", configMap("first", "1")),
			inWave("soon", configMap("zero", "1")), annotated("odd", "argocd.argoproj.io/sync-options: Frobnicate=true")),
		"slow/job.yaml": job("slow", "slow"),
	})
	w.configure(application("wait = false"))
	w.says(w.apply(), `Argo CD has no sync option "Frobnicate=true"`, `"soon", which is not a whole number`)
	// Resource versions count the cluster's writes, and the Job's last was its end.
	previous := 0
	for _, object := range []string{"configmap/first", "configmap/zero", "job/slow", "configmap/last"} {
		var version int
		_, err := fmt.Sscan(w.get(object, ".metadata.resourceVersion"), &version)
		if w.must(err); version < previous {
			t.Fatalf("%s was written too early", object)
		}
		previous = version
	}
	w.equal(w.get("job/slow", ".status.succeeded"), "1")
}

func TestOverridesReachTheLeaves(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.commit(files{
		"app/a.yaml": strings.Replace(child("a", "a"), "@REPO@", "@REPO@/", 1), "a/kustomization.yaml": `resources: ["@REPO@//base?ref=main"]`,
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": configMap("a", "main"),
		"app/b.yaml": strings.Replace(child("b", "b"), "targetRevision: main", "targetRevision: v1", 1), "b/b.yaml": configMap("b", "main"),
	})
	w.git("tag", "v1")
	w.configure(application())
	w.apply()
	w.git("checkout", "--quiet", "-b", "pr")
	w.commit(files{"base/a.yaml": configMap("a", "pr"), "b/b.yaml": configMap("b", "pr")})
	override := func(fields string) {
		w.provider = "source_overrides = [{ " + fields + " }]"
		w.configure(application())
	}
	// An SSH spelling of the same repository.
	ssh := strings.Replace(strings.TrimSuffix(w.repo.HTTPSURL(), ".git"), "https://", "ssh://git@", 1)

	override(`repo_url = "@REPO@", revision = ""`)
	w.fails("plan", "Invalid source override", "is empty")
	override(`repo_url = "@REPO@", revision = null`)
	w.fails("plan", "or leave source_overrides[0] out")
	override(`repo_url = "@REPO@", revision = "absent"`)
	w.fails("plan", "source_overrides has `revision` in place of `target_revision`")

	override(`repo_url = "@REPO@", revision = "pr", target_revisions = ["master"]`)
	w.says(w.planIsEmpty(), "A preview redirects no source", "No git source is @REPO@ at master")

	override(`repo_url = "` + ssh + `", revision = "pr", target_revisions = ["main"]`)
	plan := w.plan()
	w.equal(plan.changed(), "~@NAME@/@NAME@-a: ConfigMap @NAME@/a")
	w.says(plan.output, "is read at pr, so this plan cannot be applied")
	w.neverSays(plan.output, "redirects no source")
	w.fails("apply "+planFile, "this is a preview", "allow_apply")
	w.fails(applyNow+" -replace=gitops_application.test", "Nothing was deleted")
	// Nor is anything replaced when an input of the preview is unknown.
	w.provider = `source_overrides = [{ repo_url = "@REPO@", revision = "main" }]`
	w.configure("resource \"terraform_data\" \"name\" { input = \"retail\" }\n" + application("project = terraform_data.name.output"))
	w.fails(applyNow+" -replace=gitops_application.test", "Nothing was deleted")
	w.equal(w.get("configmap/a", ".data.value"), "main")

	override(fmt.Sprintf(`repo_url = "@REPO@", path = %q, allow_apply = true`, w.repo.Dir()))
	w.apply()
	w.equal(w.get("configmap/a configmap/b", ".items[*].data.value"), "pr pr")

	override(fmt.Sprintf(`repo_url = "@REPO@", url = %q`, w.repo.FileURL()))
	listings := w.repo.Listings()
	w.neverSays(w.apply(), "overridden")
	w.equal(w.get("configmap/a configmap/b", ".items[*].data.value")+fmt.Sprint(w.repo.Listings()-listings), "main main0")
}

func TestDataSourcesNeedNoClusterAndShowBothSidesOfAClash(t *testing.T) {
	w := parallel(t)
	w.connection = "null"
	commit := w.commit(files{
		"app/a.yaml": child("a", "a"), "app/b.yaml": child("b", "b"),
		"app/c.yaml": strings.Replace(child("c", "c"), `server: "https://kubernetes.default.svc"`, "name: elsewhere", 1),
		"a/x.yaml":   configMap("x", "from-a"), "b/x.yaml": configMap("x", "from-b"),
		"c/x.yaml": stream(namespace, custom("Widget", "unknown", "{}"), secret("s", "stringData: {key: marker-offline}")),
	})
	w.write("application.yaml", argoManifest)
	oneName := setOf(`[{ list = { elements = [{ n = "a", v = "first" }, { n = "a", v = "second" }] } }]`, configMap("a", "{{ .v }}-value"))
	w.configure(strings.Replace(oneName, `resource "gitops_application_set"`, `data "gitops_render"`, 1) + `
		output "one_name" { value = data.gitops_render.test.rendered }
		data "gitops_revision" "head" { repo_url = "@REPO@" }
		output "commit" { value = "head is ${data.gitops_revision.head.revision}" }
		data "gitops_render" "manifest" { manifest = file("application.yaml") }
		data "gitops_render" "typed" {
			name                 = "typed"
			sources              = [{ repo_url = "@REPO@", path = "app" }]
			exclude_applications = ["*-b", "*-c"]
		}
		data "gitops_render" "set" {
			name       = "set"
			generators = [{ list = { elements = [{ n = "a" }] } }]
			template   = { name = "{{ .n }}", sources = [{ repo_url = "@REPO@", path = "{{ .n }}" }] }
		}
		output "all" { value = [for d in [data.gitops_render.manifest, data.gitops_render.typed, data.gitops_render.set] : [d.rendered, join(",", d.applications), d.conflicts, keys(d.revisions)]] }`)
	output := w.apply()
	w.says(output, "from-a", "from-b", `"@NAME@,@NAME@/@NAME@-a,@NAME@/@NAME@-b,@NAME@/@NAME@-c"`, `"typed,typed/@NAME@-a"`, `"set/a: ConfigMap default/x"`,
		"ConfigMap @NAME@/x is defined twice: by @NAME@/@NAME@-a, in a/x.yaml:1, and by @NAME@/@NAME@-b, in b/x.yaml:1", "@REPO@@main",
		`"@NAME@/@NAME@-c@elsewhere: Namespace @NAME@"`, "@elsewhere: Widget.@NAME@.example.com @NAME@/unknown")
	w.says(output, "first-value", "second-value", "head is "+commit)
	w.neverLeaks(output+w.read("terraform.tfstate"), "marker-offline")
}
