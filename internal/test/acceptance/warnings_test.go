package acceptance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestAWarningAppearsOnceAndCanBeIgnored(t *testing.T) {
	w := parallel(t)
	// Terraform starts one provider to plan, and another to apply.
	w.startsProvider = true
	objects := withContainer(deployment("shop:1"), "env: [{name: A, value: one}, {name: A, value: two}]")
	applied := w.deploy(objects, "wait = false")
	w.equal(fmt.Sprint(strings.Count(applied, "[repeated-key]")), "1")
	w.neverSays(applied, "similar warning")
	w.says(w.planIsEmpty(), `A list repeats a key (application "@NAME@") [repeated-key]`)

	w.provider = `ignore_warnings = ["repeated-key"]`
	w.configure(application("wait = false"))
	w.neverSays(w.planIsEmpty(), "repeats")

	w.provider = `ignore_warnings = ["objects-stay"]`
	w.configure(application())
	w.fails("plan", `the warning "objects-stay" cannot be ignored`)
}

func TestAdoptionShowsWhatItOverwrites(t *testing.T) {
	w := parallel(t)
	var same []string
	for i := range 6 {
		same = append(same, configMap(fmt.Sprint("same-", i), "1"))
	}
	passwords := func(kept, changed string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {kept: %q, changed: %q}\n", kept, changed)
	}
	w.createNamespace(w.name)
	w.kubectlWith(stream(append(same,
		deployment("shop:9", "replicas: 5"), configMap("dsn", "former-key"), passwords("kept-password", "production"),
	)...), "create", "--filename=-")
	w.commit(files{
		"app/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
		"app/templates/all.yaml": stream(append(same, service, deployment("shop:1", "replicas: 1"),
			configMap("dsn", "{{ .Values.key }}"), passwords("{{ .Values.password }}", "changeme"))...),
	})
	const values = `sensitive_values = yamlencode({ key = "present-key", password = "kept-password" })`
	w.configure(application(values))
	w.fails("plan", "6 more objects exist, and each was made by something else")

	w.configure(application(values, "adopt = true"))
	log := w.savePlan("-json")
	w.write("plan.log", log)
	command := exec.Command(providerPath, "report", "--format", "text", "--log", "plan.log", "-")
	command.Dir = w.dir
	command.Stdin = strings.NewReader(string(w.planJSON()))
	report, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, report)
	}
	w.says(string(report), "Objects: 1 added, 3 changed, 0 removed, 6 adopted unchanged",
		"- spec.replicas: 5 + spec.replicas: 1", "shop:9", "- data.changed: (sensitive)", "- data.value: (sensitive)")
	w.neverSays(log+string(report), "data.kept", "former-key", "present-key", "production", "cHJvZHVjdGlvbg")
}

func TestDestroyNamesItsWayOut(t *testing.T) {
	w := parallel(t)
	keyed := func(key string) string {
		return strings.Replace(application(`for_each = toset(["`+key+`"])`), `"@NAME@"`, `"@NAME@-${each.key}"`, 1)
	}
	w.commit(files{"app/objects.yaml": service})
	w.configure(keyed("old"))
	w.apply()

	connection := w.connection
	w.connection = "null"
	w.configure(keyed("old"))
	w.fails(destroyNow, "Cannot refresh", "terraform state rm")
	w.fails(destroyNow+" -refresh=false", "Cannot destroy", "terraform state rm")

	w.connection = connection
	w.configure(keyed("new"))
	w.fails(destroyNow, "moved block", "terraform destroy -refresh=false")
	w.destroy("-refresh=false")
	w.lacks("service/web")
}
