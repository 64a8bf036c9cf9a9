package controllers

import (
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

func TestSettingIsRead(t *testing.T) {
	dir := writeFiles(t, map[string]string{"kubeconfig": ""})
	kubeconfig := filepath.Join(dir, "kubeconfig")
	t.Setenv(AddressVariable, "192.0.2.7")
	for path, want := range map[string]Setting{
		"":         {Address: net.IPv4(127, 0, 0, 1)},
		dir:        {ProgramsDir: dir, Address: net.IPv4(127, 0, 0, 1)},
		kubeconfig: {Kubeconfig: kubeconfig, Address: net.IPv4(192, 0, 2, 7)},
	} {
		t.Setenv(Variable, path)
		if got, err := FromEnvironment(); err != nil || object.Canonical(got) != object.Canonical(want) {
			t.Errorf("%q gives %+v, %v, want %+v", path, got, err, want)
		}
	}
	t.Setenv(Variable, filepath.Join(dir, "absent"))
	_, err := FromEnvironment()
	wantError(t, err, Variable, "absent")
	t.Setenv(Variable, kubeconfig)
	for _, address := range []string{"0.0.0.0", "a.host"} {
		t.Setenv(AddressVariable, address)
		_, err = FromEnvironment()
		wantError(t, err, AddressVariable, address)
	}
}

// Stand-ins play the controllers that run there already.
func TestClusterIsBorrowedAndGivenBack(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	t.Parallel()
	ctx, s, setting := t.Context(), &scene{t: t}, Setting{Address: net.IPv4(127, 0, 0, 1)}
	lender, err := testcluster.Start(ctx, t.TempDir())
	s.must(err)
	t.Cleanup(lender.Stop)
	lender.Config.WarningHandler = rest.NoWarnings{}
	git, err := gitserver.Start(t.TempDir())
	s.must(err)
	t.Cleanup(git.Stop)
	shared := &stage{git: git}
	shared.client = dynamic.NewForConfigOrDie(lender.Config)
	s = newScene(t, shared, "guest")
	node := func(name string) live { return newObject("v1", "Node", "", name, nil) }
	s.create("{apiVersion: v1, kind: Node, metadata: {name: resting}, spec: {unschedulable: true}}")

	_, err = testcluster.Borrow(ctx, t.TempDir(), lender.Kubeconfig, setting.Address)
	wantError(t, err, "label namespace kube-system "+testcluster.DisposableLabel+"=true")
	s.has(node("node"), "spec.unschedulable=")

	s.patch(newObject("v1", "Namespace", "", "kube-system", nil), "{metadata: {labels: {"+testcluster.DisposableLabel+": 'true'}}}")
	borrowed, err := testcluster.Borrow(ctx, t.TempDir(), lender.Kubeconfig, setting.Address)
	s.must(err)
	t.Cleanup(borrowed.Stop)
	s.has(node("node"), "spec.unschedulable=true")
	pod := s.create("{apiVersion: v1, kind: Pod, metadata: {name: guest, namespace: default}, spec: {containers: [{name: main, image: shop}]}}")
	s.until(pod, "spec.nodeName=testcluster", "status.phase=Running")

	_, err = setting.ProvideFlux(ctx, borrowed, t.TempDir(), Servers{Git: git})
	wantError(t, err, "has no Flux in the namespace flux-system")
	// This Flux knows the git server's authority only from the Secret.
	other, err := gitserver.Start(t.TempDir())
	s.must(err)
	t.Cleanup(other.Stop)
	provide := func(provided Provided, err error) Provided {
		t.Helper()
		s.must(err)
		return provided
	}
	t.Cleanup(provide(setting.ProvideArgoCD(ctx, lender, t.TempDir(), Servers{Git: other})).Stop)
	t.Cleanup(provide(setting.ProvideFlux(ctx, lender, t.TempDir(), Servers{Git: git})).Stop)
	argo := provide(setting.ProvideArgoCD(ctx, borrowed, t.TempDir(), Servers{Git: other}))
	flux := provide(setting.ProvideFlux(ctx, borrowed, t.TempDir(), Servers{Git: other}))
	authorities, secret := newObject("v1", "ConfigMap", ArgoCDNamespace, authoritiesName, nil), newObject("v1", "Secret", FluxNamespace, "testcluster-git", nil)
	if got := object.String(s.get(authorities).Object, "data", "127.0.0.1"); got != other.CACertificate || !strings.Contains(argo.Description+flux.Description, lender.Host) {
		t.Errorf("%s trusts %q", argo.Description, got)
	}
	argo.Stop()
	flux.Stop()
	s.has(authorities, "data=")
	s.lacks(secret)

	held := s.create("{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: guest, namespace: argocd, finalizers: [example.com/for-ever]}, spec: {}}")
	s.must(borrowed.Clear(ctx, regexp.MustCompile("^guest$")))
	for _, obj := range []live{pod, held, newObject("v1", "Namespace", "", "guest", nil)} {
		if s.get(obj) != nil {
			t.Errorf("the %s is left", obj.GetKind())
		}
	}
	s.has(newObject(argoAPIVersion, "AppProject", ArgoCDNamespace, "default", nil))

	borrowed.Stop()
	s.lacks(node("testcluster"))
	s.has(node("node"), "spec.unschedulable=")
	s.has(node("resting"), "spec.unschedulable=true")
}
