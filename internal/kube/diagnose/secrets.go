package diagnose

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// secretsOf returns the texts to mask in the log of pod, or the name of a Secret that cannot be read.
func (i inquiry) secretsOf(ctx context.Context, pod *corev1.Pod) (texts []string, unread string) {
	required := secretNames(pod.Spec)
	for _, name := range slices.Sorted(maps.Keys(required)) {
		secret, err := i.client.Get(ctx, cluster.Secrets, pod.Namespace, name)
		// A pod that has run had its required Secrets, even if they are gone now.
		if err != nil || secret == nil && required[name] {
			return nil, name
		}
		if secret == nil {
			continue
		}
		for _, value := range object.ContentsOf(secret) {
			texts = append(texts, value)
			// A log may have a value without its last newline, or only some of its lines.
			for line := range strings.Lines(value) {
				texts = append(texts, strings.TrimSpace(line))
			}
		}
	}
	return texts, ""
}

// secretNames returns the Secrets that a pod refers to, and whether it cannot start without each.
func secretNames(pod corev1.PodSpec) map[string]bool {
	required := map[string]bool{}
	add := func(name string, optional *bool) {
		if name != "" {
			required[name] = required[name] || optional == nil || !*optional
		}
	}
	for _, reference := range pod.ImagePullSecrets {
		add(reference.Name, new(true))
	}
	for _, volume := range pod.Volumes {
		switch {
		case volume.Secret != nil:
			add(volume.Secret.SecretName, volume.Secret.Optional)
		case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
			add(volume.CSI.NodePublishSecretRef.Name, nil)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.Secret != nil {
					add(source.Secret.Name, source.Secret.Optional)
				}
			}
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, source := range container.EnvFrom {
			if source.SecretRef != nil {
				add(source.SecretRef.Name, source.SecretRef.Optional)
			}
		}
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				add(from.SecretKeyRef.Name, from.SecretKeyRef.Optional)
			}
		}
	}
	return required
}
