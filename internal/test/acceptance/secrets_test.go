package acceptance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
)

func secret(name, fields string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\n%s\n", name, fields)
}

func TestSecretsAreMaskedAndChangesShow(t *testing.T) {
	w := parallel(t)
	w.env = []string{"TF_LOG=TRACE", "TF_LOG_PATH=" + filepath.Join(w.dir, "log")}
	var seen strings.Builder
	review := func() savedPlan {
		plan := w.plan()
		seen.WriteString(plan.output + plan.json + w.applyPlan() + w.read("terraform.tfstate") + w.planIsEmpty())
		return plan
	}
	login := func(password string) files {
		return files{"app/secret.yaml": secret("login", "data: {user: "+encode("marker-user")+"}\nstringData: {password: "+password+"}")}
	}
	w.commit(login("marker-first"))
	w.configure(application())
	w.says(review().output, `+ password = "(sensitive)"`, `+ user = "(sensitive)"`)
	w.equal(w.get("secret/login", ".data.password"), encode("marker-first"))
	w.planIsEmpty("-refresh=false")

	for _, password := range []string{"marker-second", "marker-third", "marker-first"} {
		w.commit(login(password))
		output := review().output
		w.says(output, `~ password = "(sensitive`)
		w.neverSays(output, "~ user")
		w.equal(w.get("secret/login", ".data.password"), encode(password))
	}

	w.patch("secret/login", `{"stringData":{"password":"marker-by-hand","extra":"marker-extra"}}`)
	w.says(review().drift(), ".data.password was changed by kubectl-patch", ".data.extra was added")
	w.equal(w.get("secret/login", ".data"), fmt.Sprintf(`{"password":%q,"user":%q}`, encode("marker-first"), encode("marker-user")))

	w.commit(files{"app/secret.yaml": secret("login", "stringData: {user: marker-user}")})
	review()
	w.equal(w.get("secret/login", ".data.password"), "")
	w.neverLeaks(seen.String()+w.destroy()+w.read("log"), "marker-user", "marker-first", "marker-second", "marker-third", "marker-by-hand", "marker-extra")
}

func TestErrorsDoNotRepeatASecret(t *testing.T) {
	w := parallel(t)
	faults := map[string]struct{ fields, password, says string }{
		"a-number":       {"stringData: {pin: 8675309123}", "8675309123", "stringData.pin that is not a string"},
		"not-base64":     {"data: {password: marker!raw}", "marker!raw", "data.password that is not base64"},
		"like-an-alias":  {"stringData: {password: *marker-alias}", "marker-alias", "names no anchor"},
		"a-wrong-tag":    {"stringData: {password: !!int marker-tag}", "marker-tag", "invalid YAML"},
		"a-template":     {"stringData: {password: {{ marker-braces }}}", "marker-braces", "invalid YAML"},
		"not-even-a-map": {"stringData: marker-bare", "marker-bare", "not a map"},
	}
	written := files{}
	var resources string
	for label, fault := range faults {
		written[label+"/secret.yaml"] = secret("login", fault.fields)
		resources += labelled(label, fmt.Sprintf(`[{ repo_url = "@REPO@", path = %q }]`, label))
	}
	w.commit(written)
	w.configure(resources)
	output, errs := w.eachFails("plan", len(faults))
	for label, fault := range faults {
		w.says(errs[label], fault.says)
		w.neverLeaks(output, fault.password)
	}
}

func TestAdmissionCannotRepeatASecret(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectlWith(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: "@NAME@"}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "@NAME@"}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
  validations: [{expression: "false", messageExpression: "'too weak: ' + string(object.data.password)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: "@NAME@"}
spec: {policyName: "@NAME@", validationActions: [Deny]}
`, "create", "--filename=-")
	w.untilRefused("create secret generic probe --dry-run=server --from-literal=password=x")
	w.commit(files{"app/secret.yaml": secret("login", "stringData: {password: marker-weak}")})
	w.configure(application())
	w.neverLeaks(w.fails(applyNow, "too weak: (sensitive)")+w.read("terraform.tfstate"), "marker-weak")
}

func TestInlineSecretIsNotPrinted(t *testing.T) {
	w := parallel(t)
	w.write("secret.yaml", secret("login", "stringData: {password: marker-inline}"))
	w.configure(withSources(`[{ objects = [file("secret.yaml")] }]`))
	w.neverLeaks(w.apply()+w.destroy(), "marker-inline")
}

// privateState returns what the provider keeps unseen in state, unpacked.
func (w *workspace) privateState() string {
	w.t.Helper()
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	w.must(json.Unmarshal([]byte(w.read("terraform.tfstate")), &state))
	var all strings.Builder
	for _, resource := range state.Resources {
		var private struct{ Memory []byte }
		var stored struct{ Packed []byte }
		w.must(json.Unmarshal(resource.Instances[0].Private, &private))
		w.must(json.Unmarshal(private.Memory, &stored))
		memory, err := compact.Unmarshal[json.RawMessage](stored.Packed)
		w.must(err)
		all.Write(memory)
	}
	return all.String()
}
