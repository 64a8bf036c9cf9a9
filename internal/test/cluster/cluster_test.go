package testcluster

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// user drives a cluster with kubectl, in one namespace.
type user struct {
	t         *testing.T
	cluster   *Cluster
	namespace string
}

func (u user) try(args ...string) (string, error) {
	kubectl, err := Program(u.t.Context(), "kubectl")
	if err != nil {
		return "", err
	}
	command := exec.CommandContext(u.t.Context(), kubectl, append([]string{
		"--kubeconfig", u.cluster.Kubeconfig, "--cache-dir", u.cluster.path("kubectl"), "--namespace", u.namespace,
	}, args...)...)
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (u user) kubectl(args ...string) string {
	u.t.Helper()
	output, err := u.try(args...)
	if err != nil {
		u.t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

func (u user) create(name string) {
	u.kubectl("create", "--validate=false", "--filename", "testdata/"+name+".yaml")
}

func (u user) get(object, jsonPath string) string {
	u.t.Helper()
	return u.kubectl("get", object, "--output=jsonpath="+jsonPath)
}

func (u user) await(object, condition string) {
	u.t.Helper()
	u.kubectl("wait", object, "--timeout=60s", "--for="+condition)
}

func TestClusterActsLikeARealOne(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	t.Parallel()
	cluster, err := Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)

	// The behaviours mostly wait, so they all run at once, whatever -parallel says.
	var running sync.WaitGroup
	for name, behaviour := range behaviours {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				u := user{t, cluster, name}
				u.kubectl("create", "namespace", name)
				u.await("serviceaccount/default", "create")
				behaviour(t, u)
			})
		})
	}
	running.Wait()
}

const waitingReason = "jsonpath={.status.containerStatuses[0].state.waiting.reason}="

var behaviours = map[string]func(*testing.T, user){
	"garbage-is-collected": func(t *testing.T, u user) {
		u.kubectl("create", "deployment", "web", "--image=web", "--replicas=2")
		u.await("deployment/web", "jsonpath={.status.availableReplicas}=2")
		u.kubectl("delete", "deployment/web", "--cascade=foreground", "--timeout=60s")
		if left := u.get("pods,replicasets", "{.items[*].metadata.name}"); left != "" {
			t.Errorf("left behind: %s", left)
		}
	},
	"namespace-is-deleted": func(_ *testing.T, u user) {
		u.create("immediate-claim")
		u.kubectl("run", "web", "--image=web")
		u.await("pod/web", "condition=Ready")
		u.kubectl("delete", "namespace", u.namespace, "--timeout=60s")
	},
	"slow-image": func(t *testing.T, u user) {
		u.kubectl("run", "web", "--image=slow")
		u.await("pod/web", "condition=Ready")
		pod, err := u.cluster.client.CoreV1().Pods(u.namespace).Get(t.Context(), "web", metav1.GetOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if took := pod.Status.StartTime.Sub(pod.CreationTimestamp.Time); took < 3*time.Second {
			t.Errorf("ready after %s, want 3s", took)
		}
	},
	"unpullable-image": func(t *testing.T, u user) {
		u.kubectl("run", "web", "--image=unpullable")
		u.await("pod/web", waitingReason+"ImagePullBackOff")
		if phase := u.get("pod/web", "{.status.phase}"); phase != "Pending" {
			t.Errorf("phase is %s, want Pending", phase)
		}
		u.kubectl("set", "image", "pod/web", "web=fixed")
		u.await("pod/web", "condition=Ready")
	},
	"crashing-image": func(_ *testing.T, u user) {
		u.kubectl("run", "web", "--image=crashing")
		u.await("pod/web", waitingReason+"CrashLoopBackOff")
		u.await("pod/web", "condition=Ready=False")
	},
	"pod-has-a-log": func(t *testing.T, u user) {
		u.kubectl("run", "web", "--image=web", "--annotations="+LogAnnotation+"=one\ntwo\nthree\n")
		u.await("pod/web", "condition=Ready")
		if log := u.kubectl("logs", "web", "--tail=2", "--limit-bytes=6"); log != "two\nth" {
			t.Errorf("the log is %q", log)
		}
	},
	"jobs-end": func(_ *testing.T, u user) {
		u.create("jobs")
		u.await("job/succeeds", "condition=Complete")
		u.await("job/fails", "condition=Failed")
		u.await("job/expires", "delete")
	},
	"load-balancer-gets-an-address": func(_ *testing.T, u user) {
		u.kubectl("create", "service", "loadbalancer", "web", "--tcp=80")
		u.await("service/web", "jsonpath={.status.loadBalancer.ingress[0].ip}")
	},
	"claim-binds-and-is-reclaimed": func(_ *testing.T, u user) {
		u.create("immediate-claim")
		u.await("pvc/data", "jsonpath={.status.phase}=Bound")
		volume := u.get("pvc/data", "{.spec.volumeName}")
		u.kubectl("delete", "pvc/data", "--timeout=60s")
		u.await("pv/"+volume, "delete")
	},
	"claim-waits-for-its-consumer": func(t *testing.T, u user) {
		u.create("waiting-claim")
		// A later claim that binds shows that the provisioner has passed over this one.
		u.create("immediate-claim")
		u.await("pvc/data", "jsonpath={.status.phase}=Bound")
		if phase := u.get("pvc/waiting", "{.status.phase}"); phase != "Pending" {
			t.Errorf("phase is %s without a consumer, want Pending", phase)
		}
		u.create("consumer")
		u.await("pod/consumer", "condition=Ready")
		u.await("pvc/waiting", "jsonpath={.status.phase}=Bound")
	},
	"roles-are-aggregated": func(_ *testing.T, u user) {
		u.create("aggregated-role")
		u.await("clusterrole/whole", "jsonpath={.rules[0].resources[0]}=pods")
	},
	"unprivileged-user-is-refused": func(t *testing.T, u user) {
		output, err := u.try("--token", u.cluster.UnprivilegedToken, "get", "configmaps")
		if want := fmt.Sprintf("User %q cannot list", UnprivilegedUser); err == nil || !strings.Contains(output, want) {
			t.Errorf("got %q, want a refusal with %q", output, want)
		}
	},
}
