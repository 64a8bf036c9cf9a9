package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

const (
	shownLines   = 20
	maxLineBytes = 300
	// More is read than shown, so that a secret of many lines is whole when it is redacted.
	readLines    = 200
	maxReadBytes = 1 << 20
)

// log returns the end of the one log that says most, or how to get it.
func (i inquiry) log(ctx context.Context, pods []*corev1.Pod) []string {
	pod, container := containerToShow(pods)
	if pod == nil {
		return nil
	}
	leftOut := func(why string) []string {
		command := fmt.Sprintf("kubectl logs --namespace %s %s --container %s", pod.Namespace, pod.Name, container)
		return []string{"the log is left out, since " + why + ": " + command}
	}
	secrets, unread := i.secretsOf(ctx, pod)
	if unread != "" {
		return leftOut(fmt.Sprintf("Secret %s cannot be read to mask its values", unread))
	}
	log, err := i.client.LogTail(ctx, pod.Namespace, pod.Name, container, readLines, maxReadBytes)
	if err != nil {
		return leftOut("it cannot be read")
	}
	// The caller's redaction may change a part of a secret, and the rest of that secret must not show.
	for _, secret := range secrets {
		secrets = append(secrets, i.redact(secret))
	}
	redact := func(text string) string { return object.RedactTexts(i.redact(text), secrets) }
	log = strings.TrimRight(clean(log, redact), " \t\n")
	if log == "" {
		return nil
	}
	lines := strings.Split(log, "\n")
	shown := fmt.Sprintf("end of the log of pod %s, container %s:", pod.Name, container)
	for _, line := range lines[max(0, len(lines)-shownLines):] {
		shown += "\n  " + cut(line, maxLineBytes)
	}
	return []string{shown}
}

// containerToShow returns the newest container that has failed, or else one that still runs.
func containerToShow(pods []*corev1.Pod) (*corev1.Pod, string) {
	for _, pod := range pods {
		if f := faultOf(pod); f.rank > starting && f.container != "" {
			return pod, f.container
		}
	}
	for _, pod := range pods {
		// A sidecar runs too, but the work is done in the containers.
		for _, status := range slices.Concat(pod.Status.ContainerStatuses, lastFirst(pod.Status.InitContainerStatuses)) {
			if status.State.Running != nil {
				return pod, status.Name
			}
		}
	}
	return nil, ""
}

func lastFirst(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	reversed := slices.Clone(statuses)
	slices.Reverse(reversed)
	return reversed
}
