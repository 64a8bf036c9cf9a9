package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// rank orders faults by how much they explain.
type rank int

const (
	none rank = iota
	// starting is what every pod goes through. Only events tell whether it is stuck.
	starting
	stuck
	fatal
)

// fault is what keeps one pod from being ready.
type fault struct {
	pod             *corev1.Pod
	rank            rank
	reason, message string
	// container is the one whose log may say more.
	container string
}

func (i inquiry) describe(f fault) string { return i.line("pod "+f.pod.Name, f.reason, f.message) }

// faultsOf returns the worst faults first, one for each reason.
func faultsOf(pods []*corev1.Pod) []fault {
	var all, distinct []fault
	for _, pod := range pods {
		all = append(all, faultOf(pod))
	}
	slices.SortStableFunc(all, func(a, b fault) int { return cmp.Compare(b.rank, a.rank) })
	for _, f := range all {
		isRepeat := slices.ContainsFunc(distinct, func(seen fault) bool { return seen.reason == f.reason })
		if f.rank != none && !isRepeat && len(distinct) < maxPods {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

func faultOf(pod *corev1.Pod) fault {
	worst := fault{pod: pod}
	if pod.Status.Phase == corev1.PodSucceeded {
		return worst
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if f := containerFault(pod, status); f.rank > worst.rank {
			worst = f
		}
	}
	// An eviction or a deadline is the cause of whatever the containers report.
	if pod.Status.Phase == corev1.PodFailed && (pod.Status.Reason != "" || worst.rank < stuck) {
		return fault{pod, stuck, cmp.Or(pod.Status.Reason, "Failed"), pod.Status.Message, worst.container}
	}
	if worst.rank != none {
		return worst
	}
	for _, condition := range pod.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionFalse:
		case condition.Type == corev1.PodScheduled:
			return fault{pod: pod, rank: stuck, reason: cmp.Or(condition.Reason, "Unschedulable"), message: condition.Message}
		case condition.Type == corev1.PodReady:
			worst = fault{pod: pod, rank: starting, reason: cmp.Or(condition.Reason, "NotReady"), message: condition.Message}
		}
	}
	return worst
}

func containerFault(pod *corev1.Pod, status corev1.ContainerStatus) fault {
	waiting, ended := status.State.Waiting, status.State.Terminated
	switch {
	case ended != nil && ended.ExitCode != 0:
		return fault{pod, stuck, cmp.Or(ended.Reason, "Error"), exit(status.Name, ended), status.Name}
	case status.State.Running != nil && !status.Ready:
		return fault{pod, starting, "NotReady", fmt.Sprintf("container %s is running", status.Name), status.Name}
	case waiting == nil:
		return fault{}
	case waiting.Reason == "ContainerCreating", waiting.Reason == "PodInitializing", waiting.Reason == "":
		return fault{pod: pod, rank: starting, reason: cmp.Or(waiting.Reason, "Waiting")}
	case waiting.Reason == "CrashLoopBackOff" && status.LastTerminationState.Terminated != nil:
		return fault{pod, stuck, waiting.Reason, exit(status.Name, status.LastTerminationState.Terminated), status.Name}
	case isHopeless(waiting) && isAboutCurrentImage(pod, status):
		return fault{pod: pod, rank: fatal, reason: waiting.Reason, message: waiting.Message}
	}
	return fault{pod: pod, rank: stuck, reason: waiting.Reason, message: waiting.Message}
}

func isHopeless(waiting *corev1.ContainerStateWaiting) bool {
	switch waiting.Reason {
	case "InvalidImageName", "ErrImageNeverPull":
		return true
	case "CreateContainerConfigError":
		return strings.HasPrefix(waiting.Message, "container has runAsNonRoot")
	}
	return false
}

// A pod's image can be changed in place, and its status follows later.
func isAboutCurrentImage(pod *corev1.Pod, status corev1.ContainerStatus) bool {
	return slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return c.Name == status.Name && c.Image == status.Image
	})
}

func exit(container string, ended *corev1.ContainerStateTerminated) string {
	description := fmt.Sprintf("container %s exited with code %d", container, ended.ExitCode)
	switch ended.Reason {
	case "", "Error", "Completed":
		return description
	case "StartError", "ContainerCannotRun":
		// Any other message is the container's own output, which is shown only as a masked log.
		return description + ": " + ended.Message
	}
	return fmt.Sprintf("%s (%s)", description, ended.Reason)
}

// refined replaces a bare "not yet" by the pod's last warning, such as a failed mount or probe.
func (f fault) refined(events []event) fault {
	for _, e := range events {
		if f.rank == starting && e.warning && e.reason != "FailedScheduling" {
			f.reason, f.message = e.reason, e.message
		}
	}
	return f
}
