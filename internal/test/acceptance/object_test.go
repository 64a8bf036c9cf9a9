package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

func liveObject(block, kind, name string, more ...string) string {
	return fmt.Sprintf(`%s "gitops_object" %[3]q {
  api_version = "v1"
  kind        = %[2]q
  name        = %[3]q
  namespace   = "@NAME@"
  %[4]s
}
`, block, kind, name, strings.Join(more, "\n"))
}

func TestLiveObjectsAreReadInTheApplyThatMakesThem(t *testing.T) {
	w := parallel(t)
	const password = "Zq81x-correct-horse"
	login := fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: login, annotations: {copy: %[1]s}}\n"+
		"stringData: {password: %[1]s}\n", password)
	w.commit(files{"app/objects.yaml": stream(service+"  type: LoadBalancer\n", login)})
	const after = "depends_on = [gitops_application.test]"
	w.configure(application() +
		liveObject("data", "Service", "web", after, `wait_for = "has(status.loadBalancer.ingress)"`) +
		liveObject("data", "Secret", "login", after) +
		liveObject("ephemeral", "Secret", "login", after) + `
resource "terraform_data" "consumer" {
  provisioner "local-exec" {
    command     = "echo $PASSWORD > consumed"
    environment = { PASSWORD = base64decode(ephemeral.gitops_object.login.object.data.password) }
  }
}
output "address" { value = data.gitops_object.web.object.status.loadBalancer.ingress[0].ip }
output "port" { value = data.gitops_object.web.object.spec.ports[0].port + 1 }
output "type" { value = data.gitops_object.login.object.type }`)

	output := w.apply()
	address := w.get("service/web", ".status.loadBalancer.ingress[0].ip")
	w.says(output, fmt.Sprintf("address = %q", address), "port = 81", `type = "Opaque"`)
	w.equal(w.read("consumed"), password+"\n")
	w.neverLeaks(output+w.planIsEmpty()+w.read("terraform.tfstate"), password)

	const briefly = `timeouts = { read = "1s" }`
	w.configure(application() +
		liveObject("data", "Service", "web", briefly, `wait_for = "spec.type == 'NodePort'"`) +
		liveObject("ephemeral", "Secret", "missing", briefly) +
		`locals { used = ephemeral.gitops_object.missing.object }`)
	output, _ = w.try("plan")
	w.says(output, "Cannot read Service @NAME@/web", "fter 1s, spec.type == 'NodePort' is false",
		"Cannot read Secret @NAME@/missing", "it does not exist", "depends_on")
}
