package acceptance

import (
	"fmt"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestPlatformExample(t *testing.T) {
	w := parallel(t)
	server, err := chartserver.StartRepository(chartserver.Options{Anonymous: true, PlainHTTP: true})
	w.must(err)
	t.Cleanup(server.Stop)
	w.must(server.Publish(files{
		"Chart.yaml":                "apiVersion: v2\nname: external-dns\nversion: 1.19.0",
		"values.yaml":               "serviceAccount: {annotations: {}}",
		"templates/deployment.yaml": workload("Deployment", "external-dns", "external-dns:1"),
		"templates/account.yaml": `apiVersion: v1
kind: ServiceAccount
metadata:
  name: external-dns
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
`,
	}))
	w.must(server.Publish(files{
		"Chart.yaml":             "apiVersion: v2\nname: traefik\nversion: 37.1.0",
		"templates/service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: traefik}, spec: {type: LoadBalancer, ports: [{port: 80}]}}",
	}))
	w.create(sample.Object(w.expand("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: @NAME@}, provisioner: example.com/none}")))
	w.useExample("platform", fmt.Sprintf("cluster = { host = %q, ca_certificate = %q }\ntoken = %q\n"+
		"charts = { external_dns = %[4]q, traefik = %[4]q }\nformer_default_class = \"@NAME@\"\n",
		home.Host, home.CACertificate, home.Token, server.URL))
	w.write("cloud.tf", readFile(t, "../../../examples/platform/cloud.tf"))
	w.terraform("fmt", "-check", "-diff", "main.tf", "cloud.tf")
	const account, class = "serviceaccount/external-dns --namespace=external-dns", "storageclass/@NAME@"
	const role, isDefault = `.metadata.annotations.eks\.amazonaws\.com/role-arn`, `.metadata.annotations.storageclass\.kubernetes\.io/is-default-class`

	output := w.apply()
	w.says(output, "Deployment.apps external-dns/external-dns", "Service traefik/traefik",
		fmt.Sprintf("ingress_address = %q", w.get("service/traefik --namespace=traefik", ".status.loadBalancer.ingress[0].ip")))
	w.equal(w.get(class, isDefault), "false")
	w.planIsEmpty()

	output = w.apply("-var", "role_name=renamed")
	w.says(output, "ServiceAccount external-dns/external-dns")
	w.neverSays(output, `- "external-dns: Deployment`)
	w.equal(w.get(account, role), "arn:aws:iam::111122223333:role/renamed")

	w.destroy("-var", "role_name=renamed")
	w.lacks(account)
	w.equal(w.get(class, isDefault), "")
}
