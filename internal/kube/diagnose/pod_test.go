package diagnose

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// These are reports of a kubelet that the test cluster does not make.
func TestFaultsOfPods(t *testing.T) {
	cases := []struct {
		status, want string
		rank         rank
	}{
		{`containerStatuses: [{name: app, image: web, state: {waiting: {reason: ErrImageNeverPull}}}]`, "ErrImageNeverPull", fatal},
		{`containerStatuses: [{name: app, image: web, state: {waiting: {reason: CreateContainerConfigError, message: container has runAsNonRoot and image will run as root}}}]`,
			"CreateContainerConfigError: container has runAsNonRoot and image will run as root", fatal},
		{`containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]`,
			"CrashLoopBackOff: container app exited with code 137 (OOMKilled)", stuck},
		{`initContainerStatuses: [{name: init, state: {terminated: {reason: Error, exitCode: 2, message: its own output}}}],
		  containerStatuses: [{name: app, state: {waiting: {reason: PodInitializing}}}]`, "Error: container init exited with code 2", stuck},
		{`containerStatuses: [{name: app, state: {terminated: {reason: StartError, exitCode: 128, message: no such file}}}]`,
			"StartError: container app exited with code 128: no such file", stuck},
		{`phase: Failed, reason: Evicted, message: low on memory, containerStatuses: [{name: app, state: {terminated: {exitCode: 137}}}]`, "Evicted: low on memory", stuck},
		{`containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]`, "ContainerCreating", starting},
		{`conditions: [{type: Ready, status: "False", reason: ReadinessGatesNotReady}]`, "ReadinessGatesNotReady", starting},
		{`phase: Running, containerStatuses: [{name: app, ready: true, state: {running: {}}}]`, "", none},
		{`phase: Succeeded, conditions: [{type: Ready, status: "False"}]`, "", none},
	}
	var pods []*corev1.Pod
	for _, c := range cases {
		pod := &corev1.Pod{}
		if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{spec: {containers: [{name: app, image: web}]}, status: {%s}}", c.status), pod); err != nil {
			t.Fatal(err)
		}
		found := faultOf(pod)
		if got := (inquiry{redact: redact}).line(found.reason, found.message); got != c.want || found.rank != c.rank {
			t.Errorf("%s:\ngot %q of rank %d, want %q of rank %d", c.status, got, found.rank, c.want, c.rank)
		}
		pods = slices.Insert(pods, 0, pod, pod)
	}
	var reasons []string
	for _, found := range faultsOf(pods) {
		reasons = append(reasons, found.reason)
	}
	if want := []string{"CreateContainerConfigError", "ErrImageNeverPull", "Evicted"}; !slices.Equal(reasons, want) {
		t.Errorf("the worst faults are %v, want %v", reasons, want)
	}
}
