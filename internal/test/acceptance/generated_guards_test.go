package acceptance

import (
	"strings"
	"testing"
)

func chartOf(templates ...string) files {
	return files{"app/Chart.yaml": chartFile, "app/templates/all.yaml": stream(templates...)}
}

var generatedLogin = secret("login", "stringData:\n  password: {{ randAlphaNum 20 | quote }}")

func TestFailedRotationCanBeTakenBack(t *testing.T) {
	w := parallel(t)
	w.commit(chartOf(generatedLogin, hook("pre-upgrade", "0", "", job("migrate", "{{ .Values.image }}"))))
	w.configure(withValues("image: fine"))
	w.apply()
	password := w.secretValue("login", "password")
	w.configure(withValues("image: failing", `rotate_generated = "now"`))
	w.fails(applyNow, "the Job failed", "restored")
	w.configure(withValues("image: fine"))
	w.planIsEmpty()

	w.configure(withValues("image: failing", `rotate_generated = "now"`, keep))
	w.fails(applyNow, "the Job failed")
	w.ran()
	w.configure(withValues("image: fine"))
	w.apply()
	w.equal(w.secretValue("login", "password")+" "+w.ran(), password+" migrate")
}

func TestHiddenValueNeverChangesUnshown(t *testing.T) {
	w := parallel(t)
	cut := func(length string) files {
		return chartOf(configMap("length", length), secret("login", "stringData:\n  password: {{ randAlphaNum 40 | trunc "+length+" | quote }}"))
	}
	w.commit(cut("20"))
	w.configure(application())
	w.apply()
	w.commit(cut("30"))
	w.fails(applyNow, "a hidden value of Secret @NAME@/login would change")
	w.configure(application("sensitive_values_wo_version = 1"))
	w.apply()
	if password := w.secretValue("login", "password"); len(password) != 30 {
		t.Errorf("the password has %d characters", len(password))
	}
}

func TestSensitiveValueIsAppliedWhateverATemplateMakesOfIt(t *testing.T) {
	w := parallel(t)
	w.commit(chartOf(secret("login", "stringData:\n  password: {{ .Values.password | trunc 3 | quote }}")))
	for _, password := range []string{"one", "two"} {
		w.configure(application(`sensitive_values = "password: `+password+`"`, "sync_policy = { self_heal = false }"))
		w.apply()
		w.equal(w.secretValue("login", "password"), password)
	}
}

func TestApplicationThatItsSetMayNotUpdateKeepsItsRealValues(t *testing.T) {
	w := parallel(t)
	set := strings.NewReplacer("{{path.basename}}", "leaf", `path: "{{path}}"`, `path: apps/leaf, helm: {parameters: [{name: password, value: "{{ .Values.password }}"}]}`).
		Replace(setManifest("syncPolicy: {applicationsSync: create-only}"))
	w.commit(files{"apps/leaf/Chart.yaml": chartFile, "apps/leaf/templates/a.yaml": secret("login", "stringData: {password: {{ .Values.password | quote }}}")})
	w.configure(application(`sensitive_values = "password: marker-real"`))
	for _, value := range []string{"1", "2"} {
		w.commit(chartOf(set, configMap("other", value)))
		w.apply()
		w.equal(w.secretValue("login", "password"), "marker-real")
	}
}

func TestSecretThatIsRenderedOnlyWhileAbsentStays(t *testing.T) {
	w := parallel(t)
	once := `{{ if not (lookup "v1" "Secret" .Release.Namespace "login") }}` + "\n" + generatedLogin + "{{ end }}"
	w.commit(chartOf(once, job("first", "failing")))
	w.configure(application(keep))
	w.fails(applyNow, "has failed")
	password := w.secretValue("login", "password")
	for _, more := range []string{service, secret("new", "stringData:\n  token: {{ uuidv4 }}")} {
		w.commit(chartOf(once, more))
		w.apply()
		w.equal(w.secretValue("login", "password"), password)
		w.planIsEmpty()
	}
}

func TestLookupOfASiblingShowsNoHiddenValue(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/children.yaml": stream(child("a", "a"), child("b", "b")), "a/Chart.yaml": chartFile, "b/Chart.yaml": chartFile,
		"a/templates/a.yaml": configMap("a", "{{ uuidv4 }}"),
		"b/templates/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndata:\n" + `  value: {{ lookup "v1" "ConfigMap" .Release.Namespace "a" | dig "data" "value" "" | quote }}`,
	})
	w.configure(application())
	w.apply()
	value := w.get("configmap/a", ".data.value")
	w.neverLeaks(w.apply()+w.read("terraform.tfstate")+w.privateState(), value)
	w.equal(w.get("configmap/b", ".data.value"), value)
	w.planIsEmpty()
}

func TestChecksumIsNoBareHashAndStillRolls(t *testing.T) {
	w := parallel(t)
	chart := func(password string) files {
		return files{"app/Chart.yaml": chartFile, "app/templates/web.yaml": checksummed, "app/templates/secret.yaml": secret("login", "stringData: {password: "+password+"}")}
	}
	w.configure(application())
	for _, password := range []string{"one", "two"} {
		w.commit(chart(password))
		output := w.apply()
		w.says(output, `"checksum/secret" = "(sensitive`)
		w.neverLeaks(output+w.read("terraform.tfstate"), w.get("deployment/web", checksum))
		w.planIsEmpty()
	}
}

func TestAdoptionIsAnUpgradeEvenWhenResumed(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectl("create configmap settings")
	w.kubectl("create secret generic login --from-literal=password=marker-from-helm")
	chart := func(image string) files {
		return chartOf(configMap("settings", "1"), hook("pre-install", "0", "", job("install", "fine")), hook("post-upgrade", "0", "", job("migrate", image)),
			hook("pre-install,pre-upgrade", "0", "", reusing("a")["app/templates/a"]))
	}
	w.commit(chart("failing"))
	w.configure(application("adopt = true"))
	w.fails(applyNow, "the Job failed")
	for _, image := range []string{"fine:1", "fine:2"} {
		w.commit(chart(image))
		w.apply()
		w.planIsEmpty()
	}
	w.equal(w.ran()+" "+w.secretValue("login", "password"), "migrate migrate migrate marker-from-helm")
}

func TestInstallHooksRunInANewDestinationAndNotOtherwise(t *testing.T) {
	w := parallel(t)
	w.commit(chartOf(service, hook("pre-install", "0", "", generatedLogin)))
	w.configure(application())
	w.apply()
	w.configure(application(`rotate_generated = "now"`))
	w.says(w.apply(), "Secret @NAME@/login runs only at an install")
	w.configure(strings.Replace(application(), `namespace = "@NAME@"`, `namespace = "@NAME@-new"`, 1))
	w.apply()
	w.has("secret/login --namespace=@NAME@-new")
}

func TestApplicationsTakeTurnsWithAHookOfOneName(t *testing.T) {
	w := parallel(t)
	w.configure(setOf(rows("a", "b"), hook("pre-install", "0", "hook-succeeded", job("shared", "{{ .n }}"))))
	w.apply()
	w.equal(w.ran(), "shared shared")
}

func TestDeleteHookRepeatsNoHiddenValue(t *testing.T) {
	w := parallel(t)
	w.commit(chartOf(service, hook("pre-delete", "0", "", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {a: {{ .Values.label | quote }}}}")))
	w.write("write-only.yaml", "label: marker no label")
	w.configure(application(`sensitive_values_wo = file("write-only.yaml")`))
	w.apply()
	w.neverLeaks(w.fails(destroyNow, "the pre-delete hook"), "marker no label")
}
