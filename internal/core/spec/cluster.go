package spec

import (
	"cmp"
	"encoding/base64"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

const (
	// SecretTypeLabel tells Argo CD what one of its Secrets describes.
	SecretTypeLabel = "argocd.argoproj.io/secret-type"
	// ClusterSecretType is the value of that label on a cluster's Secret.
	ClusterSecretType = "cluster"
	// RepositorySecretType marks a repository's Secret, and CredentialsSecretType one for all URLs with a prefix.
	RepositorySecretType  = "repository"
	CredentialsSecretType = "repo-creds"
	// CACertificateKey is our own addition to a repository's Secret. Argo CD keeps authorities elsewhere.
	CACertificateKey = "caCertificate"
	// ArgoCDNamespace is where Argo CD is usually installed.
	ArgoCDNamespace = "argocd"
)

// Cluster is what is known of a destination, apart from its credentials.
type Cluster struct {
	Name        string            `json:"name"`
	Server      string            `json:"server"`
	Project     string            `json:"project,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	// Secret is the Secret that describes the cluster, if there is one.
	Secret object.ID `json:"secret,omitzero"`
}

// IsHome reports whether the cluster is the one that its Secret is in.
func (c Cluster) IsHome() bool {
	return c.Name == HomeClusterName || SameServer(c.Server, HomeClusterServer)
}

// Over returns c, with the labels and annotations of other that c lacks.
func (c Cluster) Over(other Cluster) Cluster {
	merge := func(under, over map[string]string) map[string]string {
		merged := map[string]string{}
		maps.Copy(merged, under)
		maps.Copy(merged, over)
		return merged
	}
	c.Server = cmp.Or(c.Server, other.Server)
	c.Labels = merge(other.Labels, c.Labels)
	c.Annotations = merge(other.Annotations, c.Annotations)
	return c
}

// SameServer reports whether two URLs name one API server.
func SameServer(a, b string) bool {
	plain := func(server string) string {
		return strings.TrimSuffix(strings.TrimRight(strings.ToLower(server), "/"), ":443")
	}
	return a != "" && plain(a) == plain(b)
}

// SecretValue returns one decoded value of a Secret's data, or "".
func SecretValue(secret *unstructured.Unstructured, key string) string {
	encoded, _ := object.Map(secret.Object, "data")[key].(string)
	value, _ := base64.StdEncoding.DecodeString(encoded)
	return string(value)
}

// ClusterFromSecret reads obj, if it is one of Argo CD's cluster Secrets.
func ClusterFromSecret(obj *unstructured.Unstructured) (Cluster, bool) {
	if object.KindOf(obj) != object.Secret || obj.GetLabels()[SecretTypeLabel] != ClusterSecretType {
		return Cluster{}, false
	}
	server := strings.TrimRight(strings.TrimSpace(SecretValue(obj, "server")), "/")
	cluster := Cluster{
		Name:        cmp.Or(strings.TrimSpace(SecretValue(obj, "name")), server),
		Server:      server,
		Project:     SecretValue(obj, "project"),
		Labels:      obj.GetLabels(),
		Annotations: obj.GetAnnotations(),
		Secret:      object.IDOf("", obj),
	}
	// kubectl's annotation holds a copy of the credentials.
	delete(cluster.Annotations, corev1.LastAppliedConfigAnnotation)
	return cluster, cluster.Name != ""
}
