package controllers

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// guest is the tests' stay with a controller that runs already. It is taught to trust their servers as a user would teach it.
type guest struct {
	installation
	product, namespace, host string
	// canary is a repository for the controller to fetch, and commit what it finds there.
	canary *url.URL
	commit string
}

func arrive(cluster *testcluster.Cluster, git *gitserver.Server, product, namespace string) (*guest, error) {
	g := &guest{product: product, namespace: namespace, host: cluster.Host}
	repo, err := git.NewRepo(canaryName + "-" + namespace)
	if err != nil {
		return nil, err
	}
	if g.commit, err = repo.Commit(map[string]string{"README.md": "no objects"}); err != nil {
		return nil, err
	}
	if g.canary, err = url.Parse(repo.HTTPSURL()); err != nil {
		return nil, err
	}
	return g, g.connect(cluster)
}

func joinArgoCD(ctx context.Context, cluster *testcluster.Cluster, servers Servers) (Provided, error) {
	g, err := arrive(cluster, servers.Git, "Argo CD", ArgoCDNamespace)
	if err != nil {
		return Provided{}, err
	}
	trust := func(ctx context.Context, authorities *string) error {
		patch := object.Canonical(map[string]any{"data": map[string]*string{g.canary.Hostname(): authorities}})
		_, err := g.resource(newObject("v1", "ConfigMap", g.namespace, "", nil)).Patch(ctx, authoritiesName, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		return err
	}
	if err := trust(ctx, new(strings.Join(servers.authorities(), "\n"))); err != nil {
		return Provided{}, g.absent(err)
	}
	canary := newObject(argoAPIVersion, "Application", g.namespace, canaryName, map[string]any{"spec": map[string]any{
		"project":     "default",
		"source":      map[string]any{"repoURL": g.canary.String(), "targetRevision": "main", "path": "."},
		"destination": map[string]any{"server": spec.HomeClusterServer, "namespace": metav1.NamespaceDefault},
	}})
	return g.stay(ctx, canary, "argocd.argoproj.io/refresh", func() string { return "hard" }, []string{"status", "sync", "revision"},
		func(ctx context.Context) error { return trust(ctx, nil) })
}

func joinFlux(ctx context.Context, cluster *testcluster.Cluster, servers Servers) (Provided, error) {
	g, err := arrive(cluster, servers.Git, "Flux", FluxNamespace)
	if err != nil {
		return Provided{}, err
	}
	// The provider names this in each GitRepository that its url covers. A Helm source brings its own authority.
	encode := base64.StdEncoding.EncodeToString
	authority := newObject("v1", "Secret", g.namespace, "testcluster-git", map[string]any{"data": map[string]any{
		"url": encode([]byte("https://" + g.canary.Host)), "ca.crt": encode([]byte(servers.Git.CACertificate)),
	}})
	authority.SetLabels(map[string]string{spec.SecretTypeLabel: spec.RepositorySecretType})
	if err := g.apply(ctx, authority); err != nil {
		return Provided{}, g.absent(err)
	}
	canary := newObject("source.toolkit.fluxcd.io/v1", "GitRepository", g.namespace, canaryName, map[string]any{"spec": map[string]any{
		"url": g.canary.String(), "interval": "1h", "ref": map[string]any{"branch": "main"}, "secretRef": map[string]any{"name": authority.GetName()},
	}})
	return g.stay(ctx, canary, "reconcile.fluxcd.io/requestedAt", func() string { return time.Now().Format(time.RFC3339Nano) }, []string{"status", "artifact", "revision"},
		func(ctx context.Context) error { return g.delete(ctx, authority) })
}

func (g *guest) absent(err error) error {
	return fmt.Errorf("%s has no %s in the namespace %s: %w", g.host, g.product, g.namespace, err)
}

// stay returns once the controller has fetched the canary, which it is asked to through an annotation. leave undoes its trust.
func (g *guest) stay(ctx context.Context, canary *unstructured.Unstructured, annotation string, value func() string, revision []string, leave func(context.Context) error) (Provided, error) {
	stop := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if err := leave(ctx); err != nil {
			fmt.Fprintf(os.Stderr, "%s in %s may still trust the tests' servers: %v\n", g.product, g.host, err)
		}
	}
	if err := g.apply(ctx, canary); err != nil {
		stop()
		return Provided{}, g.absent(err)
	}
	// A kubelet takes a minute or more to mount a changed ConfigMap.
	var asked time.Time
	complaint := errors.New("it has not answered")
	err := await(ctx, func(ctx context.Context) error {
		if time.Since(asked) > 3*time.Second {
			canary.SetAnnotations(map[string]string{annotation: value()})
			if asked = time.Now(); g.apply(ctx, canary) != nil {
				return complaint
			}
		}
		live, err := g.resource(canary).Get(ctx, canaryName, metav1.GetOptions{})
		if err == nil && strings.HasSuffix(object.String(live.Object, revision...), g.commit) {
			return nil
		} else if err == nil && object.Map(live.Object, "status")["conditions"] != nil {
			complaint = errors.New(object.Canonical(object.Map(live.Object, "status")["conditions"]))
		}
		return complaint
	}, func() bool { return true })
	if err = errors.Join(err, g.delete(context.WithoutCancel(ctx), canary)); err != nil {
		stop()
		return Provided{}, fmt.Errorf("%s in %s does not fetch %s. Is it running, and is %s an address at which it reaches this machine? %w",
			g.product, g.host, g.canary, AddressVariable, err)
	}
	return Provided{Description: g.describe(ctx), Stop: stop}, nil
}

func (g *guest) delete(ctx context.Context, obj *unstructured.Unstructured) error {
	return g.resource(obj).Delete(ctx, obj.GetName(), metav1.DeleteOptions{})
}

// describe takes the versions from the images.
func (g *guest) describe(ctx context.Context) string {
	var images []string
	pods, err := g.client.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(g.namespace).List(ctx, metav1.ListOptions{})
	if err == nil {
		for _, pod := range pods.Items {
			for _, container := range object.Maps(object.Map(pod.Object, "spec")["containers"]) {
				images = append(images, object.String(container, "image"))
			}
		}
	}
	if slices.Sort(images); len(images) == 0 {
		images = []string{"no pod shows its version"}
	}
	return fmt.Sprintf("the %s of %s (%s)", g.product, g.host, strings.Join(slices.Compact(images), ", "))
}
