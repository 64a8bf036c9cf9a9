package acceptance

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func TestArgoCDUnprunedObjectOutOfReachStaysInTheRecord(t *testing.T) {
	w := withArgoCD(t)
	far, err := apiproxy.Start(w.cluster.Host, w.cluster.CACertificate)
	w.must(err)
	t.Cleanup(far.Stop)
	far.SetRule(func(apiproxy.Request) apiproxy.Fault { return apiproxy.Fault{Status: http.StatusForbidden} })
	w.kubectlWith(fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {name: "@NAME@-far", labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: "@NAME@-far", server: %q, config: '{"bearerToken": "refused", "tlsClientConfig": {"caData": %q}}'}
`, far.URL, encode(far.CACertificate)), "create", "--namespace=argocd", "--filename=-")
	t.Cleanup(func() { w.delete("secret/@NAME@-far --namespace=argocd") })

	// The stand-in delivers to no other cluster, so it is a failed apply that leaves the record with an object there.
	atHome := application(onArgoCD, keep, "sync_policy = { prune = false }")
	w.commit(files{"app/objects.yaml": configMap("settings", "1")})
	w.configure(strings.Replace(atHome, "destination = {", `destination = { name = "@NAME@-far",`, 1))
	w.says(w.fails(applyNow, "What was applied stays"), "A destination is out of reach")
	w.configure(atHome)
	w.apply()

	packed, err := base64.StdEncoding.DecodeString(w.get("secret/gitops.@NAME@ --namespace=argocd", ".data.record"))
	w.must(err)
	stored, err := compact.Unmarshal[record.Record](packed)
	w.must(err)
	var left []string
	for _, entry := range stored.Entries {
		if entry.Role == record.Left {
			left = append(left, entry.Name+" on "+entry.Cluster)
		}
	}
	w.equal(strings.Join(left, "; "), "settings on @NAME@-far")
}
