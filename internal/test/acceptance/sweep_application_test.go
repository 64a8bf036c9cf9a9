package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// sweptPhase is a command, with the sources that it finds and the objects that it leaves.
type sweptPhase struct {
	name, command string
	root, child   string
	// before and after are the application's objects, as objects lists them.
	before, after string
}

const (
	sweptCreated = "namespace; old map[value:1]; settings map[dropped:1 value:1]; shared map[value:1]; web shop:1"
	sweptUpdated = "added map[value:2]; namespace; settings map[value:2]; shared map[value:1]; web shop:2"
)

var sweptPhases = []sweptPhase{
	{
		name: "create", command: applyNow, after: sweptCreated,
		root:  stream(strings.Replace(configMap("settings", "1"), "{value:", `{dropped: "1", value:`, 1), inWave("1", deployment("shop:1"))),
		child: stream(configMap("shared", "1"), configMap("old", "1")),
	},
	{
		name: "update", command: applyNow, before: sweptCreated, after: sweptUpdated,
		root:  stream(configMap("settings", "2"), inWave("1", deployment("shop:2"))),
		child: stream(configMap("shared", "1"), configMap("added", "2")),
	},
	{name: "destroy", command: destroyNow, before: sweptUpdated},
}

var generatedHook = withAnnotation(strings.Replace(job("migrate", "fine"), "name: migrate", "generateName: migrate-", 1), "argocd.argoproj.io/hook: PreSync")

// sweptApplication has two waves, a child and a hook, and a control namespace of its own.
type sweptApplication struct {
	*workspace
	test   *testing.T
	proxy  *apiproxy.Proxy
	client kubernetes.Interface
}

func newSweptApplication(t *testing.T) *sweptApplication {
	// A killed provider leaves its socket behind, and the path of a socket has to be short.
	dir, err := os.MkdirTemp("", "sweep")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &sweptApplication{workspace: newWorkspace(t, dir), test: t, client: kubernetes.NewForConfigOrDie(home.Config)}
	s.env = []string{"TMPDIR=" + dir}
	s.proxy = s.behindProxy(t)
	s.issueToken(home.Token)
	s.usePlugin(s.proxy, "echo $PPID >provider.pid")
	s.write("source/root/fixed.yaml", stream(generatedHook, strings.Replace(inWave("1", child("child", "child")), "@REPO@", "@DIR@/source", 1)))
	s.configure(withSources(`[{ repo_url = "@DIR@/source", path = "root" }]`,
		`control_namespace = "@NAME@-control"`, "sync_policy = { prune = true, delete_data = true }", `timeouts = { create = "3m", update = "3m", delete = "3m" }`))
	return s
}

// killProvider ends the process that last ran the workspace's credential plugin.
func (s *sweptApplication) killProvider() {
	text, _ := os.ReadFile(filepath.Join(s.dir, "provider.pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	var provider *os.Process
	if err == nil {
		provider, err = os.FindProcess(pid)
	}
	if err == nil {
		err = provider.Kill()
	}
	if err != nil {
		s.test.Errorf("killing the provider: %v", err)
	}
}

// live takes the application through a phase, and through its fault unless that is nil.
func (s *sweptApplication) live(phase sweptPhase, fault *sweptFault) {
	s.startsProvider = fault != nil && fault.kind == killFault
	if phase.root != "" {
		s.write("source/root/objects.yaml", phase.root)
		s.write("source/child/objects.yaml", phase.child)
	}
	if fault == nil || !s.succeedsDespite(phase, *fault) {
		if fault != nil && fault.kind == killFault && s.hasFinishedWithoutState() {
			s.fails(applyNow, "already has an application", "terraform import")
			s.terraform("import", "gitops_application.test", s.expand("@NAME@-control/@NAME@"))
		}
		s.terraform(strings.Fields(phase.command)...)
	}
	s.equal(s.objects(), phase.after)
	if phase.command == destroyNow {
		s.equal(s.state().ID+strings.Join(slices.Concat(s.records(), s.leases()), "; "), "")
		return
	}
	s.planIsEmpty()
	jobs, err := s.client.BatchV1().Jobs(s.name).List(s.test.Context(), metav1.ListOptions{})
	s.must(err)
	if len(jobs.Items) != 1 {
		s.test.Fatalf("the hook has left %d Jobs, want that of its last run", len(jobs.Items))
	}
}

// hasFinishedWithoutState reports a create that was killed after it had stored its finished record.
// To the next run, that is the application of another state.
func (s *sweptApplication) hasFinishedWithoutState() bool {
	fleet := cluster.NewFleet(cluster.Connection{ConfigPaths: []string{home.Kubeconfig}}, nil)
	client, err := fleet.Client(s.test.Context(), cluster.Home)
	s.must(err)
	rec, err := store.Store{Client: client}.Load(s.test.Context(), s.expand("@NAME@-control/@NAME@"))
	s.must(err)
	return s.state().ID == "" && rec != nil && !rec.Unfinished
}

// succeedsDespite runs the command of a phase into a fault, and checks what it leaves if it fails.
func (s *sweptApplication) succeedsDespite(phase sweptPhase, fault sweptFault) bool {
	s.test.Logf("%s: %s", phase.name, fault)
	struck := false
	s.proxy.SetRule(fault.rule(s, &struck))
	output, code := s.try(strings.Fields(phase.command)...)
	s.proxy.SetRule(nil)
	s.test.Cleanup(func() {
		if s.test.Failed() {
			s.test.Logf("The %s with its fault ended:\n%s", phase.name, output[max(0, len(output)-1500):])
		}
	})
	switch {
	case !struck:
		s.test.Fatal("the write was never made")
	case fault.kind == passingFault && code != 0:
		s.test.Fatal("a passing fault has failed the command")
	case fault.kind == killFault && code == 0:
		s.test.Fatal("the command has outlived the provider")
	case fault.kind != killFault && code != 0 && s.state().Status != "incomplete":
		// Unless state says otherwise, things are as they were.
		s.equal(s.objects(), phase.before)
		if s.state().ID == "" {
			s.equal(strings.Join(s.records(), "; "), "")
		}
	}
	return code == 0
}

// objects lists the namespace and, with their values, the objects in it. Nothing outlives the namespace.
func (s *sweptApplication) objects() string {
	ctx := s.test.Context()
	if _, err := s.client.CoreV1().Namespaces().Get(ctx, s.name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
		return ""
	}
	found := []string{"namespace"}
	configMaps, err := s.client.CoreV1().ConfigMaps(s.name).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name!=kube-root-ca.crt"})
	s.must(err)
	for _, item := range configMaps.Items {
		found = append(found, fmt.Sprint(item.Name, " ", item.Data))
	}
	deployments, err := s.client.AppsV1().Deployments(s.name).List(ctx, metav1.ListOptions{})
	s.must(err)
	for _, item := range deployments.Items {
		found = append(found, item.Name+" "+item.Spec.Template.Spec.Containers[0].Image)
	}
	slices.Sort(found)
	return strings.Join(found, "; ")
}

func (s *sweptApplication) records() (names []string) {
	secrets, err := s.client.CoreV1().Secrets(s.name+"-control").List(s.test.Context(), metav1.ListOptions{})
	s.must(err)
	for _, item := range secrets.Items {
		names = append(names, "Secret "+item.Name)
	}
	return names
}

func (s *sweptApplication) leases() (names []string) {
	leases, err := s.client.CoordinationV1().Leases(s.name+"-control").List(s.test.Context(), metav1.ListOptions{})
	s.must(err)
	for _, item := range leases.Items {
		names = append(names, "Lease "+item.Name)
	}
	return names
}
