package acceptance

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func (w *workspace) secretValue(name, key string) string {
	w.t.Helper()
	value, err := base64.StdEncoding.DecodeString(w.get("secret/"+name, ".data."+key))
	w.must(err)
	return string(value)
}

// checksummed is a Deployment whose pods roll when templates/secret.yaml changes.
var checksummed = strings.Replace(deployment("shop:1"), "metadata: {labels:",
	`metadata: {annotations: {checksum/secret: "{{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}"}, labels:`, 1)

const checksum = ".spec.template.metadata.annotations.checksum/secret"

func withValues(values string, more ...string) string {
	return withSources(fmt.Sprintf(`[{ repo_url = "@REPO@", path = "app", helm = { values = [%q] } }]`, values), more...)
}

func TestGeneratedValuesAreMadeOnce(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/Chart.yaml": chartFile, "app/templates/web.yaml": checksummed,
		"app/templates/secret.yaml": secret("login", `stringData:
  password: {{ randAlphaNum 20 | quote }}
  certificate: {{ (genSelfSignedCert .Values.host nil nil 30).Cert | quote }}`),
		"app/templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  url: \"https://{{ .Values.user }}:{{ tpl .Values.token . }}@db\"\n  since: {{ now | date \"2006\" | quote }}\n",
		"app/values.yaml":        "host: a.example.com\nuser: first\ntoken: '{{ uuidv4 }}'\n",
	})
	live := func() [4]string {
		url := w.get("configmap/settings", ".data.url")
		return [4]string{w.secretValue("login", "password"), w.secretValue("login", "certificate"), url[strings.LastIndex(url, ":"):], w.get("deployment/web", checksum)}
	}
	// differs names the values that an apply has changed.
	before := [4]string{}
	differs := func() (names string) {
		now := live()
		for i, name := range []string{"password ", "certificate ", "token ", "checksum"} {
			if now[i] != before[i] {
				names += name
			}
		}
		before = now
		return names
	}
	w.configure(withValues(""))
	w.says(w.apply(), `password = "(generated)"`, `url = "https://first:(generated)@db"`, `since = "(generated)"`)
	differs()
	if len(before[0]) != 20 || !strings.Contains(before[1], "BEGIN CERTIFICATE") || len(before[2]) != len(":@db")+36 {
		t.Fatalf("these are not real values: %q", before)
	}
	w.planIsEmpty()
	w.planIsEmpty("-refresh=false")

	w.configure(withValues("user: second"))
	w.equal(w.plan().changed(), "~@NAME@: ConfigMap @NAME@/settings")
	w.applyPlan()
	w.says(w.get("configmap/settings", ".data.url"), "https://second:")
	w.equal(differs(), "")

	w.delete("secret/login")
	w.patch("configmap/settings", `{"data":{"url":"marker-edited"}}`)
	w.neverLeaks(w.apply(), "marker-edited")
	w.equal(differs(), "")

	w.configure(withValues("host: b.example.com"))
	w.says(w.apply(), `~ certificate = "(generated)" -> "(generated)-`, `~ "checksum/secret"`)
	w.equal(differs(), "certificate checksum")

	w.configure(withValues("host: b.example.com", `rotate_generated = "2027"`))
	w.says(w.apply(), `~ password = "(generated)" -> "(generated)-`)
	w.equal(differs(), "password certificate token checksum")
	w.planIsEmpty()

	w.apply("-replace=gitops_application.test")
	w.equal(differs(), "")

	w.must(os.Remove(filepath.Join(w.dir, "terraform.tfstate")))
	w.terraform("import", "gitops_application.test", "gitops-system/"+w.name)
	w.equal(w.plan().changed(), "")
	w.applyPlan()
	w.equal(differs(), "")

	// Without the record, only the value of a deleted object is gone.
	w.delete("configmap/settings")
	w.savePlan()
	w.delete(theRecord)
	w.fails("apply "+planFile, "has gone since the plan")
	w.neverSays(w.apply(), "~ password", "~ certificate", `~ "checksum/secret"`)
	w.equal(differs(), "token ")
	w.planIsEmpty()
}

func TestPasswordOutlivesItsData(t *testing.T) {
	w := parallel(t)
	inline := withContainer(database, "env: [{name: PASSWORD, value: {{ randAlpha 12 }} }]")
	const variable = ".spec.template.spec.containers[0].env[0].value"
	w.commit(chartOf(generatedLogin, inline, secret("tls", `stringData: {cert: {{ (genCA "ca" 9).Cert | quote }}}`)))
	w.configure(application())
	w.apply()
	password, inlinePassword := w.secretValue("login", "password"), w.get("statefulset/db", variable)
	w.says(w.savePlan("-destroy"), "Secret @NAME@/login stays in the cluster")
	w.says(w.applyPlan(), "gitops-system/gitops-generated.@NAME@")
	w.lacks("statefulset/db", "secret/tls")
	w.apply()
	w.lacks("secret/gitops-generated.@NAME@ --namespace=gitops-system")
	w.equal(w.get("statefulset/db", variable), inlinePassword)
	w.equal(w.secretValue("login", "password"), password)

	// Without the record, only the workload has its password.
	w.delete(theRecord)
	w.destroy()
	w.lacks("statefulset/db")
	w.apply()
	w.lacks("secret/gitops-generated.@NAME@ --namespace=gitops-system")
	w.equal(w.get("statefulset/db", variable), inlinePassword)
	w.equal(w.secretValue("login", "password"), password)

	// The password also stays when it leaves after its data.
	w.commit(chartOf(generatedLogin, service))
	w.apply()
	w.destroy()
	w.equal(w.secretValue("login", "password"), password)
}

var database = workload("StatefulSet", "db", "db:1", "serviceName: db", "volumeClaimTemplates: "+
	"[{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]")

func TestCertificateIsRenewedThoughItsChartReusesIt(t *testing.T) {
	w := parallel(t)
	// A certificate of no days is always due.
	tls := secret("tls", `data:
  {{- with lookup "v1" "Secret" .Release.Namespace "tls" }}
  {{- toYaml .data | nindent 2 }}
  {{- else }}
  cert: {{ (genSelfSignedCert "web" nil nil 0).Cert | b64enc }}
  password: {{ randAlphaNum 20 | b64enc }}
  {{- end }}`)
	w.commit(chartOf(tls))
	w.configure(application())
	w.apply()
	certificate, password := w.secretValue("tls", "cert"), w.secretValue("tls", "password")

	// A new call has the chart find its own objects.
	w.commit(chartOf(tls, secret("new", "stringData:\n  token: {{ uuidv4 }}")))
	w.says(w.savePlan(), "A generated certificate is renewed", "~ cert")
	w.applyPlan()
	w.neverSays(w.secretValue("tls", "cert"), certificate)
	w.equal(w.secretValue("tls", "password"), password)
}

// reusing takes the password from the cluster if it is there. Its two branches print differently, as real charts' do.
func reusing(file string) files {
	return files{"app/Chart.yaml": chartFile, "app/templates/web.yaml": strings.Replace(checksummed, "secret.yaml", file, 1), "app/templates/" + file: secret("login", `data:
  {{- $old := lookup "v1" "Secret" .Release.Namespace "login" }}
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc | quote }}{{ end }}`)}
}

func TestChartThatReusesItsPassword(t *testing.T) {
	w := parallel(t)
	w.commit(reusing("secret.yaml"))
	w.configure(application())
	w.apply()
	w.planIsEmpty()
	password := w.secretValue("login", "password")
	heal := func() {
		w.patch("secret/login", `{"stringData":{"password":"marker-edited"}}`)
		w.says(w.apply(), ".data.password was changed by kubectl-patch")
		w.equal(w.secretValue("login", "password"), password)
	}
	heal()

	// A new version of the chart makes its call from another file.
	w.commit(reusing("renamed.yaml"), "app/templates/secret.yaml")
	w.neverSays(w.apply(), "~ password")
	w.equal(w.secretValue("login", "password"), password)
	w.planIsEmpty()
	heal()

	w.delete(theRecord)
	w.neverSays(w.apply(), "~ password")
	w.equal(w.secretValue("login", "password"), password)

	w.configure(application(`rotate_generated = "now"`))
	w.apply()
	w.neverSays(w.secretValue("login", "password"), password)
	w.planIsEmpty()
}

func TestAdoptionKeepsALookedUpPassword(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectl("create secret generic login --from-literal=password=marker-from-helm")
	w.commit(reusing("secret.yaml"))
	w.configure(application("adopt = true"))
	w.neverLeaks(w.apply()+w.planIsEmpty()+w.read("terraform.tfstate"), "marker-from-helm")
	w.commit(files{"app/templates/more.yaml": service})
	w.apply()
	w.equal(w.secretValue("login", "password"), "marker-from-helm")
}

func TestLookupsHoldStillAndStayInTheirNamespace(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectl("create configmap theirs --from-literal=value=one")
	w.kubectl("create secret generic theirs --from-literal=token=marker-one")
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/a.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  value: {{ (lookup "v1" "ConfigMap" .Release.Namespace "theirs").data.value }}
  token: {{ (lookup "v1" "Secret" .Release.Namespace "theirs").data.token | b64dec | upper | quote }}
  rest: {{ (lookup "v1" "Namespace" "" "kube-system").metadata.name }} {{ len (lookup "v1" "Secret" .Release.Namespace "").items }} {{ len (lookup "v1" "Service" "default" "kubernetes") }} {{ len (lookup "absent/v1" "Thing" "" "x") }}
`})
	w.configure(application())
	output := w.apply()
	w.says(output, `token = "(GENERATED)"`, "looks up Service default/kubernetes, outside the application's namespace")
	w.equal(w.get("configmap/seen", ".data"), `{"rest":"kube-system 1 0 0","token":"MARKER-ONE","value":"one"}`)
	w.planIsEmpty()

	w.patch("configmap/theirs", `{"data":{"value":"reviewed"}}`)
	w.savePlan()
	w.patch("configmap/theirs", `{"data":{"value":"later"}}`)
	w.applyPlan()
	w.equal(w.get("configmap/seen", ".data.value"), "reviewed")

	w.patch("secret/theirs", `{"stringData":{"token":"marker-two"}}`)
	plan := w.plan()
	w.says(plan.output, `~ token = "(GENERATED)" -> "(GENERATED)-`)
	w.patch("secret/theirs", `{"stringData":{"token":"marker-three"}}`)
	w.fails("apply "+planFile, "has changed since the plan")
	output += plan.json + w.apply() + w.planIsEmpty() + w.read("terraform.tfstate")
	w.equal(w.get("configmap/seen", ".data.token"), "MARKER-THREE")
	w.neverLeaks(strings.ToLower(output), "marker-one", "marker-two", "marker-three")
}

// sensitiveChart puts each value where a Secret's mask does not reach, and transforms it.
var sensitiveChart = files{
	"app/Chart.yaml": chartFile, "app/templates/web.yaml": checksummed,
	"app/values.schema.json":    `{"properties": {"password": {"pattern": "^marker"}}}`,
	"app/templates/secret.yaml": secret("login", "stringData: {password: {{ .Values.password | quote }}, token: {{ .Values.api.token | quote }}}"),
	"app/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: exposed
  labels: {token: {{ .Values.api.label | default "none" | quote }}}
data:
  password: {{ .Values.password | upper | quote }}
  token: {{ .Values.api.token | b64enc | quote }}
  pin: {{ .Values.pin | int | quote }}
  {{- if eq .Values.password "marker-refused" }}{{ fail (upper .Values.password) }}{{ end }}
{{- if eq .Values.password "marker-more" }}
---
` + service + "{{ end }}",
}

func sensitive(version int) string {
	return application("sensitive_values = var.values", `sensitive_values_wo = file("write-only.yaml")`, fmt.Sprint("sensitive_values_wo_version = ", version)) +
		"variable \"values\" { sensitive = true }\n"
}

func TestSensitiveValuesReachTheClusterAndShowOnlyThatTheyChange(t *testing.T) {
	w := parallel(t)
	w.commit(sensitiveChart)
	set := func(password, token string, version int) {
		w.env = []string{"TF_VAR_values={password: " + password + ", pin: 8675309}"}
		w.write("write-only.yaml", "api: {token: "+token+"}")
		w.configure(sensitive(version))
	}
	rolled := ""
	review := func(password, token string, rolls bool) {
		w.t.Helper()
		w.equal(fmt.Sprint(strings.Contains(w.apply(), w.expand(`"@NAME@: Deployment.apps @NAME@/web" =`))), fmt.Sprint(rolls))
		w.equal(w.get("configmap/exposed", ".data.password} {.data.token} {.data.pin"), strings.ToUpper(password)+" "+encode(token)+" 8675309")
		now := w.get("deployment/web", checksum)
		w.equal(fmt.Sprint(now != rolled), fmt.Sprint(rolls))
		rolled = now
		w.planIsEmpty()
	}
	set("marker-a", "marker-x", 1)
	review("marker-a", "marker-x", true)
	set("marker-b", "marker-x", 1)
	review("marker-b", "marker-x", true)

	// Without a new version, not even an apply for another reason sends the new value.
	set("marker-b", "marker-y", 1)
	w.delete("configmap/exposed")
	review("marker-b", "marker-x", false)
	set("marker-b", "marker-y", 2)
	review("marker-b", "marker-y", true)

	set("marker-more", "marker-y", 2)
	w.fails(applyNow, "the real values give", "Nothing was changed")
	w.equal(w.secretValue("login", "password"), "marker-b")
}

// exposedChart has secrets outside a Secret's data, and a hash of a Secret under a key that does not say so.
var exposedChart = files{
	"templates/plain.yaml": secret("hashed", "stringData: {pin: marker-hashed}"),
	"templates/pasted.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: pasted
  annotations: {roll: {{ include (print $.Template.BasePath "/plain.yaml") . | sha256sum | quote }}}
data:
  target: plain
  url: "pg://shop:marker-in-a-url@db"
  app.ini: "user = shop\npassword = marker-in-a-file\n"
  tls: "-----BEGIN PRIVATE KEY-----\nmarker-private\n-----END PRIVATE KEY-----"
  greeting: {{ .Values.greeting | quote }}
  encoded: {{ print "to " .Values.greeting | b64enc | quote }}
  copied: {{ (lookup "v1" "ConfigMap" .Release.Namespace "theirs").data.password | quote }}
`,
	"templates/worker.yaml": withContainer(workload("Deployment", "worker", "shop:1"), "env: [{name: DB_PASSWORD, value: {{ .Values.login }}}]"),
	"templates/copy.yaml": `apiVersion: v1
kind: Secret
metadata: {name: copy, annotations: {note: "it is marker-in-metadata"}}
stringData: {pin: marker-in-metadata}
`,
}

// exposedSources are the sources of TestNothingLeaks. The variables reach the chart through ordinary Helm values.
const exposedSources = `{
    repo_url = gitops_helm_source.charts.url, chart = "shop"
    helm = { values = [yamlencode({ greeting = var.greeting })], parameters = { login = var.login } }
  }, { repo_url = "@REPO@", path = "suffixed" }, { repo_url = "@REPO@", path = "plain"`

// Every kind of secret has a marker, and goes through the life cycle and its failures.
func TestNothingLeaks(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	server := startCharts(t, chartserver.StartRegistry, chartserver.Options{Tokens: true})
	server.SetPassword("marker-registry")
	w.write("password", "marker-registry")
	chart := files{"templates/generated.yaml": secret("generated", "stringData:\n  password: {{ randAlphaNum 24 }}\n  theirs: {{ (lookup \"v1\" \"Secret\" .Release.Namespace \"theirs\").data.token | quote }}")}
	for name, content := range sensitiveChart {
		chart[strings.TrimPrefix(name, "app/")] = content
	}
	maps.Copy(chart, exposedChart)
	w.must(server.Publish(chart))
	w.createNamespace("@NAME@")
	w.kubectl("create secret generic theirs --from-literal=token=marker-looked-up")
	w.kubectl("create configmap theirs --from-literal=password=marker-in-their-map")
	var seen, states, reports strings.Builder
	var hashes []string
	step := func(password, writeOnly string, version int, succeeds bool) {
		w.t.Helper()
		w.env = []string{"TF_VAR_values={password: " + password + ", pin: 8675309}", "TF_LOG=TRACE", "TF_LOG_PATH=" + filepath.Join(w.dir, "log")}
		w.env = append(w.env, fmt.Sprint("TF_VAR_greeting=marker-greeting-", version), fmt.Sprint("TF_VAR_login=marker-login-", version))
		w.write("write-only.yaml", "api: "+writeOnly)
		w.commit(files{
			"plain/secret.yaml": secret("plain", fmt.Sprintf("stringData: {key: marker-in-git-%d}", version)),
			"suffixed/kustomization.yaml": fmt.Sprintf("secretGenerator: [{name: suffixed, literals: [pin=%[1]d]}]\n"+
				"configMapGenerator: [{name: suffixed, literals: [password=48291%[1]d]}]\ngeneratorOptions: {labels: {suffixed: 'yes'}}", version),
		})
		w.configure(helmSource(server, writeOnlyPassword) +
			strings.Replace(sensitive(version), `{ repo_url = "@REPO@", path = "app"`, exposedSources, 1) +
			"variable \"greeting\" { sensitive = true }\nvariable \"login\" { sensitive = true }\n")
		plan := w.plan()
		output, code := w.try("apply", planFile)
		if (code == 0) != succeeds {
			t.Fatalf("the apply gave code %d:\n%s", code, output)
		}
		seen.WriteString(plan.output + output + fmt.Sprint(plan.before, plan.after, w.state()))
		if succeeds {
			reports.WriteString(w.report(plan))
			name := w.get("secrets --selector=suffixed", ".items[*].metadata.name")
			hashes = append(hashes, strings.TrimPrefix(w.get("configmaps --selector=suffixed", ".items[*].metadata.name"), "suffixed-"))
			hashes = append(hashes, strings.TrimPrefix(name, "suffixed-"), w.get("configmap/pasted", ".metadata.annotations.roll"))
		}
		// Terraform itself keeps the argument sensitive_values, and the variable that it comes from.
		states.WriteString(plan.json + w.read("terraform.tfstate") + w.privateState())
	}
	step("marker-first", "{token: marker-write-only}", 1, true)
	generated := w.secretValue("generated", "password")
	w.patch("secret/login", `{"stringData":{"password":"marker-by-hand"}}`)
	w.patch("configmap/exposed", `{"data":{"password":"MARKER-FIRST-EDITED"}}`)
	w.patch("configmap/pasted", `{"data":{"target":"marker-first, marker-write-only and `+generated+`"}}`)
	step("marker-second", "{token: marker-write-only-too}", 2, true)
	w.equal(w.get("configmap/pasted", ".data.copied} {.data.url"), "marker-in-their-map pg://shop:marker-in-a-url@db")
	w.equal(w.get("deployment/worker", ".spec.template.spec.containers[0].env[0].value"), "marker-login-2")
	w.says(reports.String(), "+ greeting: (sensitive, new value)", "target: (sensitive), (sensitive) and (sensitive)")
	// Terraform's own plan prints a variable that lands under an ordinary name. Only the report knows that it is sensitive.
	w.neverLeaks(reports.String(), "marker-greeting-1", "marker-greeting-2")
	seen.WriteString(reports.String())
	w.neverLeaks(seen.String(), hashes...)
	step("marker-refused", "{token: marker-write-only}", 3, false)
	step("against-the-schema", "{token: marker-write-only}", 4, false)
	step("marker-second", "{token: marker-write-only, label: 'marker-no label'}", 5, false)
	seen.WriteString(w.destroy() + w.read("log"))
	w.must(filepath.WalkDir(filepath.Join(w.dir, "cache"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			seen.WriteString(w.read(strings.TrimPrefix(path, w.dir)))
		}
		return err
	}))
	w.neverLeaks(seen.String(), "marker-first", "MARKER-FIRST", "marker-second", "MARKER-SECOND", "MARKER-REFUSED", "against-the-schema", "8675309")
	w.neverLeaks(seen.String(), "marker-login-1", "marker-login-2", "marker-in-their-map")
	w.neverLeaks(seen.String()+states.String(), "marker-in-a-url", "marker-in-a-file", "marker-private", "marker-in-metadata")
	w.neverLeaks(seen.String()+states.String(), "marker-registry", "marker-write-only", "marker-write-only-too", "marker-no label",
		"marker-looked-up", "marker-by-hand", "marker-in-git-1", "marker-in-git-2", generated)
}
