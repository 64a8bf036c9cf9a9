package argocd

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

func TestControllerIsKnownUnderAnyInstanceName(t *testing.T) {
	for name, want := range map[string]bool{
		"argocd-application-controller":           true,
		"openshift-gitops-application-controller": true,
		"argocd-applicationset-controller":        false,
		"argocd-server":                           false,
	} {
		if got := New().applications.IsNamedBy(map[string]string{control.NameLabel: name}); got != want {
			t.Errorf("%s counts as the application controller: %t, want %t", name, got, want)
		}
	}
}
