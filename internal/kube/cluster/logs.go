package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// LogTail returns the last lines of a container's log. It fails if they come to
// maxBytes or more, since the server would cut off their end, in the middle of a line.
func (c *Client) LogTail(ctx context.Context, namespace, pod, container string, lines, maxBytes int64) (string, error) {
	options := &corev1.PodLogOptions{Container: container, TailLines: &lines, LimitBytes: &maxBytes}
	log, err := c.api.core.Pods(namespace).GetLogs(pod, options).Do(ctx).Raw()
	if err != nil {
		return "", c.Explain(fmt.Errorf("reading the log of pod %s: %w", pod, err))
	}
	if int64(len(log)) >= maxBytes {
		return "", fmt.Errorf("the last %d lines of the log of pod %s exceed %d bytes", lines, pod, maxBytes)
	}
	return string(log), nil
}
