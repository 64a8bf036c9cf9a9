package acceptance

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/forgeserver"
)

// typedSet generates, for each row, an application whose one object is the ConfigMap of the row's n.
func typedSet(generators string, more ...string) string {
	return setOf(generators, configMap("'{{ .n }}'", "1"), more...)
}

func setOf(generators, objects string, more ...string) string {
	return fmt.Sprintf(`resource "gitops_application_set" "test" {
  name       = "@NAME@"
  generators = %s
  template = {
    name        = "@NAME@-{{ .n }}"
    labels      = { n = "{{ .n }}" }
    destination = { namespace = "@NAME@" }
    sources     = [{ objects = [%q] }]
  }
  %s
}
`, generators, objects, strings.Join(more, "\n"))
}

func renamedSet(set, name string) string {
	return strings.Replace(set, `name       = "@NAME@"`, `name = "`+name+`"`, 1)
}

func rows(names ...string) string {
	var elements []string
	for _, name := range names {
		elements = append(elements, fmt.Sprintf("{ n = %q }", name))
	}
	return "[{ list = { elements = [" + strings.Join(elements, ", ") + "] } }]"
}

// setManifest generates an application for each directory under apps, with legacy templates.
func setManifest(spec ...string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: "@NAME@-set", namespace: argocd}
spec:
  generators: [{git: {repoURL: "@REPO@", revision: main, directories: [{path: "apps/*"}]}}]
  template:
    metadata: {name: "@NAME@-{{path.basename}}"}
    spec:
      source: {repoURL: "@REPO@", targetRevision: main, path: "{{path}}"}
      destination: {server: "https://kubernetes.default.svc", namespace: "@NAME@"}
  ` + strings.Join(spec, "\n  ") + "\n"
}

const setFromFile = `resource "gitops_application_set" "test" { manifest = file("set.yaml") }`

func TestTypedSet(t *testing.T) {
	w := parallel(t)
	w.configure(typedSet(`[{ matrix = { generators = [
		{ list = { elements = [{ first_letter = "a" }, { first_letter = "b" }] } },
		{ list = { elements_yaml = "[{'n': '{{ .first_letter }}1'}]" } },
	] } }]`))
	w.apply()
	w.equal(w.state().keys(), "@NAME@/@NAME@-a1: ConfigMap @NAME@/a1; @NAME@/@NAME@-b1: ConfigMap @NAME@/b1; "+
		"@NAME@: Application.argoproj.io gitops-system/@NAME@-a1; @NAME@: Application.argoproj.io gitops-system/@NAME@-b1")
	w.planIsEmpty()

	w.delete("configmap/a1")
	w.configure(typedSet(rows("a1")))
	w.apply()
	w.has("configmap/a1")
	w.lacks("configmap/b1")

	w.configure(typedSet(rows()))
	w.fails("plan", "the set generates no applications, and has had 1", "allow_empty")
	w.configure(typedSet(rows(), "sync_policy = { allow_empty = true }"))
	w.apply()
	w.lacks("configmap/a1")
	w.configure(typedSet(rows()))
	w.apply()
	w.planIsEmpty()
}

func TestBadSets(t *testing.T) {
	w := parallel(t)
	w.commit(nil)
	for command, sets := range map[string]map[string]struct{ resource, says string }{
		"plan": {
			"missing_key":       {typedSet(`[{ list = { elements = [{ m = "a" }] } }]`), `missing key "n"`},
			"one_name_twice":    {typedSet(rows("a", "a")), "Application.argoproj.io @NAME@-a is defined twice"},
			"failing_generator": {typedSet(`[{ git = { repo_url = "@REPO@", revision = "absent", directories = [{ path = "*" }] } }]`), "absent"},
		},
		"validate": {
			"unsupported_generator": {typedSet(`[{ cluster_decision_resource = { name = "x" } }]`), "clusterDecisionResource"},
			"misspelt_key":          {typedSet(`[{ git = { repoURL = "@REPO@" } }]`), "repo_url"},
			"not_a_list":            {typedSet(`{ list = {} }`), "generators is not a list"},
			"bad_max_update":        {typedSet(rows("a"), `rolling_sync = [{ max_update = "some" }]`), "neither a count nor a percentage"},
		},
	} {
		var resources string
		var wanted [][]string
		for label, set := range sets {
			name := "@NAME@-" + strings.ReplaceAll(label, "_", "-")
			resources += strings.Replace(renamedSet(set.resource, name), `"test"`, `"`+label+`"`, 1)
			wanted = append(wanted, []string{"gitops_application_set." + label, set.says})
		}
		w.configure(resources)
		w.failsWithEach(command, wanted...)
	}
}

func TestInlineSecretOfATemplateStaysOutOfItsApplication(t *testing.T) {
	w := parallel(t)
	w.configure(setOf(rows("a"), secret("s", "stringData: {key: marker-template}")))
	w.neverLeaks(w.apply()+fmt.Sprint(w.state().Rendered), "marker-template")
	w.equal(w.get("secret/s", ".data.key"), encode("marker-template"))
}

func TestApplicationsSyncCreateOnly(t *testing.T) {
	w := parallel(t)
	createOnly := setManifest("syncPolicy: {applicationsSync: create-only}")
	w.commit(files{"apps/a/a.yaml": configMap("a", "1"), "apps/b/b.yaml": configMap("b", "1")})
	w.write("set.yaml", createOnly)
	w.configure(setFromFile)
	w.apply()

	// The application keeps its spec and still follows its source.
	w.commit(files{"apps/a/a.yaml": configMap("a", "2"), "apps/c/c.yaml": configMap("c", "1")}, "apps/b/b.yaml")
	w.write("set.yaml", strings.Replace(createOnly, `namespace: "@NAME@"`, `namespace: "@NAME@-new"`, 1))
	w.apply()
	w.equal(w.get("configmap/a", ".data.value"), "2")
	w.has("configmap/b", "configmap/c --namespace=@NAME@-new")
	w.planIsEmpty()
}

func TestRollingSync(t *testing.T) {
	w := parallel(t)
	const steps = `rolling_sync = [
		{ match_labels = { n = "a" } },
		{ match_expressions = [{ key = "n", operator = "In", values = ["b", "c"] }], max_update = "50%" },
	]`
	jobs := func(suffix, image string) string { return job("'{{ .n }}-"+suffix+"'", image) }
	w.configure(setOf(rows("a", "b", "c", "stray"), jobs("1", "slow"), steps))
	w.says(w.apply(), "Step 1: @NAME@-a Step 2: @NAME@-b, @NAME@-c (1 at a time)", "These are in no step of the rolling sync: @NAME@-stray")
	w.lacks("job/stray-1")
	for _, pair := range [][2]string{{"job/a-1", "job/b-1"}, {"job/b-1", "job/c-1"}} {
		if ended, began := w.get(pair[0], ".status.completionTime"), w.get(pair[1], ".metadata.creationTimestamp"); began < ended {
			t.Errorf("%s began at %s, before %s ended at %s", pair[1], began, pair[0], ended)
		}
	}
	w.planIsEmpty()

	w.configure(setOf(rows("a", "b", "c"), jobs("2", "{{ if eq .n `b` }}failing{{ else }}fine{{ end }}"), steps))
	w.fails(applyNow, "application @NAME@/@NAME@-b", "Job.batch @NAME@/b-2 has failed")
	w.has("job/a-2", "job/c-1")
	w.lacks("job/c-2")
}

func TestHaltedStepKeepsWhatItHasAndSurvivesARename(t *testing.T) {
	w := parallel(t)
	set := func(objects, maxUpdate string) string {
		return setOf(rows("dev", "prod"), objects,
			`rolling_sync = [{ match_labels = { n = "dev" } }, { match_labels = { n = "prod" }, max_update = `+maxUpdate+` }]`)
	}
	w.configure(set(stream(configMap("'{{ .n }}'", "1"), configMap("shared", "1")), "1"))
	w.apply()
	next := configMap("'{{ .n }}'", "2")
	w.configure(set(next, "0"))
	plan := w.plan()
	w.equal(plan.changed(), "~@NAME@/@NAME@-dev: ConfigMap @NAME@/dev; -@NAME@/@NAME@-dev: ConfigMap @NAME@/shared")
	w.says(plan.output, "A maxUpdate of 0 halts")
	w.applyPlan()
	w.equal(w.get("configmap/dev configmap/prod", ".items[*].data.value"), "2 1")
	w.planIsEmpty()

	w.configure(set(next, "1"))
	w.equal(w.plan().changed(), "~@NAME@/@NAME@-prod: ConfigMap @NAME@/prod; -@NAME@/@NAME@-prod: ConfigMap @NAME@/shared")

	w.configure(renamedSet(typedSet(rows()), "@NAME@-renamed"))
	w.fails("plan", "the set generates no applications")
	w.configure(renamedSet(set(next, "0"), "@NAME@-renamed"))
	w.apply()
	w.has("configmap/shared", "configmap/prod")
	w.planIsEmpty()
	w.destroy()
	w.lacks("configmap/dev", "configmap/prod")
}

func TestPullRequestsArePinnedAndNeverCutShort(t *testing.T) {
	w := parallel(t)
	forge := forgeserver.Start(forgeserver.GitHub)
	defer forge.Stop()
	open := func(numbers ...int) {
		var pulls []forgeserver.PullRequest
		for _, number := range numbers {
			pulls = append(pulls, forgeserver.PullRequest{Number: number, Branch: fmt.Sprint("branch", number)})
		}
		forge.SetPullRequests("acme/shop", pulls...)
	}
	forge.SetPageSize(1)
	forge.RequireToken("marker-token")
	host := strings.Join(strings.Split(forge.URL, "/")[:3], "/")
	configure := func(password, tokenRef string) {
		w.provider = fmt.Sprintf("repositories = [{ url = %q, ca_certificate = %q, password = %s }]", host, forge.CACertificate, password)
		w.configure(strings.ReplaceAll(typedSet(fmt.Sprintf(`[{ pull_request = { github = { api = %q, owner = "acme", repo = "shop", token_ref = %s } } }]`, forge.URL, tokenRef),
			`control_namespace = "@NAME@"`), ".n }}", ".branch }}"))
	}
	open(1, 2)
	configure(`"marker-token"`, "null")
	w.apply()

	w.kubectl("create secret generic forge --from-literal=token=marker-token")
	configure("null", `{ secret_name = "forge", key = "token" }`)
	w.apply()
	open(1, 2, 3)
	forge.Next(1, forgeserver.RateLimit(time.Second))
	w.savePlan()
	open(4)
	w.applyPlan()
	w.has("configmap/branch1", "configmap/branch2", "configmap/branch3")
	w.lacks("configmap/branch4")
	w.neverLeaks(w.read("terraform.tfstate"), "marker-token")

	open(1, 2, 3)
	for range 2 {
		forge.Next(1, nil)
		forge.Next(1, forgeserver.Fail(http.StatusNotFound))
	}
	w.fails(applyNow, "generators[0]", "404")
	w.has("configmap/branch2")
}

func TestNestedSetCannotSendASecretToAForge(t *testing.T) {
	w := parallel(t)
	forge := forgeserver.Start(forgeserver.GitHub)
	defer forge.Stop()
	w.commit(files{"app/set.yaml": strings.Replace(setManifest(), `{git: {repoURL: "@REPO@", revision: main, directories: [{path: "apps/*"}]}}`,
		`{pullRequest: {github: {api: "`+forge.URL+`", owner: acme, repo: shop, tokenRef: {secretName: any, key: any}}}}`, 1)})
	w.configure(application())
	w.fails("plan", "the tokenRef of a nested set is not read", "repositories")
	w.equal(fmt.Sprint(forge.Requests()), "0")
}

func TestReleasedObjectsKeepTheirNamespace(t *testing.T) {
	w := parallel(t)
	w.configure(typedSet(rows("a", "b"), deleteAll))
	w.apply()
	w.configure(typedSet(rows("a", "b"), deleteAll, `exclude_applications = ["*-b"]`))
	w.apply()
	w.says(w.destroy(), "it holds ConfigMap @NAME@/b, which was left in the cluster earlier")
	w.has("namespace/@NAME@", "configmap/b")
}

func TestGitHubAppServesAGenerator(t *testing.T) {
	w := parallel(t)
	forge := forgeserver.Start(forgeserver.GitHub)
	defer forge.Stop()
	forge.RequireToken("marker-installation")
	forge.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 1, Branch: "feature"})
	tokens := httptest.NewTLSServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/app/installations/7/access_tokens" || !strings.HasPrefix(request.Header.Get("Authorization"), "Bearer ey") {
			http.NotFound(response, request)
			return
		}
		response.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprintf(response, `{"token": "marker-installation", "expires_at": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	}))
	defer tokens.Close()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	w.must(err)
	w.provider = fmt.Sprintf(`repositories = [{ url = %q, ca_certificate = %q, github_app = { id = 1, installation_id = 7, api_url = %q, private_key = %q } }]`,
		strings.Join(strings.Split(forge.URL, "/")[:3], "/"),
		forge.CACertificate+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tokens.Certificate().Raw})),
		tokens.URL, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	w.configure(strings.ReplaceAll(typedSet(fmt.Sprintf(`[{ pull_request = { github = { api = %q, owner = "acme", repo = "shop" } } }]`, forge.URL)), ".n }}", ".branch }}"))
	w.neverLeaks(w.apply()+w.privateState(), "marker-installation")
	w.has("configmap/feature")
}
