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

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// guest connects the tests to a controller that runs already. It makes the controller trust the tests' servers,
// by the settings that a user would change.
type guest struct {
	installation
	product, namespace, host string
	// canary is a repository for the controller to fetch, and commit what it finds there.
	canary *url.URL
	commit string
}

func newGuest(cluster *testcluster.Cluster, git *gitserver.Server, product, namespace string) (*guest, error) {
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
	g, err := newGuest(cluster, servers.Git, "Argo CD", ArgoCDNamespace)
	if err != nil {
		return Provided{}, err
	}
	trust := func(ctx context.Context, authorities *string) error {
		patch := object.Canonical(map[string]any{"data": map[string]*string{g.canary.Hostname(): authorities}})
		configMaps := g.resource(newObject("v1", "ConfigMap", g.namespace, "", nil))
		_, err := configMaps.Patch(ctx, authoritiesName, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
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
	probe := fetchProbe{
		canary:       canary,
		annotation:   "argocd.argoproj.io/refresh",
		value:        func() string { return "hard" },
		revisionPath: []string{"status", "sync", "revision"},
	}
	return g.verify(ctx, probe, func(ctx context.Context) error { return trust(ctx, nil) })
}

func joinFlux(ctx context.Context, cluster *testcluster.Cluster, servers Servers) (Provided, error) {
	g, err := newGuest(cluster, servers.Git, "Flux", FluxNamespace)
	if err != nil {
		return Provided{}, err
	}
	// The provider names this Secret in each GitRepository that the Secret's url covers.
	// A Helm source brings its own authority.
	encode := base64.StdEncoding.EncodeToString
	authority := newObject("v1", "Secret", g.namespace, "testcluster-git", map[string]any{"data": map[string]any{
		"url": encode([]byte("https://" + g.canary.Host)), "ca.crt": encode([]byte(servers.Git.CACertificate)),
	}})
	authority.SetLabels(map[string]string{spec.SecretTypeLabel: spec.RepositorySecretType})
	if err := g.apply(ctx, authority); err != nil {
		return Provided{}, g.absent(err)
	}
	canary := newObject("source.toolkit.fluxcd.io/v1", "GitRepository", g.namespace, canaryName,
		map[string]any{"spec": map[string]any{
			"url": g.canary.String(), "interval": "1h", "ref": map[string]any{"branch": "main"},
			"secretRef": map[string]any{"name": authority.GetName()},
		}})
	probe := fetchProbe{
		canary:       canary,
		annotation:   "reconcile.fluxcd.io/requestedAt",
		value:        func() string { return time.Now().Format(time.RFC3339Nano) },
		revisionPath: []string{"status", "artifact", "revision"},
	}
	return g.verify(ctx, probe, func(ctx context.Context) error { return g.delete(ctx, authority) })
}

func (g *guest) absent(err error) error {
	return fmt.Errorf("%s has no %s in the namespace %s: %w", g.host, g.product, g.namespace, err)
}

// fetchProbe is an object that makes a controller fetch the canary repository.
type fetchProbe struct {
	canary *unstructured.Unstructured
	// Setting the annotation to the value asks the controller to fetch again.
	annotation string
	value      func() string
	// revisionPath is where the controller reports the commit that it has fetched.
	revisionPath []string
}

// verify returns once the controller has fetched the canary repository. distrust undoes the controller's trust.
func (g *guest) verify(ctx context.Context, probe fetchProbe, distrust func(context.Context) error) (Provided, error) {
	stop := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if err := distrust(ctx); err != nil {
			fmt.Fprintf(os.Stderr, "%s in %s may still trust the tests' servers: %v\n", g.product, g.host, err)
		}
	}
	if err := g.apply(ctx, probe.canary); err != nil {
		stop()
		return Provided{}, g.absent(err)
	}
	fetchErr := await(ctx, g.hasFetched(probe), func() bool { return true })
	deleteErr := g.delete(context.WithoutCancel(ctx), probe.canary)
	if err := errors.Join(fetchErr, deleteErr); err != nil {
		stop()
		return Provided{}, fmt.Errorf("%s in %s does not fetch %s. "+
			"Is it running, and is %s an address at which it reaches this machine? %w",
			g.product, g.host, g.canary, AddressVariable, err)
	}
	return Provided{Description: g.describe(ctx), Stop: stop}, nil
}

// hasFetched keeps asking for a fetch, because a kubelet takes a minute or more to mount a changed ConfigMap.
func (g *guest) hasFetched(probe fetchProbe) check {
	var asked time.Time
	complaint := errors.New("it has not answered")
	return func(ctx context.Context) error {
		if time.Since(asked) > 3*time.Second {
			asked = time.Now()
			probe.canary.SetAnnotations(map[string]string{probe.annotation: probe.value()})
			if err := g.apply(ctx, probe.canary); err != nil {
				return complaint
			}
		}
		live, err := g.resource(probe.canary).Get(ctx, canaryName, metav1.GetOptions{})
		if err != nil {
			return complaint
		}
		if strings.HasSuffix(object.String(live.Object, probe.revisionPath...), g.commit) {
			return nil
		}
		if conditions := object.Map(live.Object, "status")["conditions"]; conditions != nil {
			complaint = errors.New(object.Canonical(conditions))
		}
		return complaint
	}
}

func (g *guest) delete(ctx context.Context, obj *unstructured.Unstructured) error {
	return g.resource(obj).Delete(ctx, obj.GetName(), metav1.DeleteOptions{})
}

// describe takes the versions from the images.
func (g *guest) describe(ctx context.Context) string {
	var images []string
	pods, err := g.resource(newObject("v1", "Pod", g.namespace, "", nil)).List(ctx, metav1.ListOptions{})
	if err == nil {
		for _, pod := range pods.Items {
			for _, container := range object.Maps(object.Map(pod.Object, "spec")["containers"]) {
				images = append(images, object.String(container, "image"))
			}
		}
	}
	slices.Sort(images)
	if len(images) == 0 {
		images = []string{"no pod shows its version"}
	}
	return fmt.Sprintf("the %s of %s (%s)", g.product, g.host, strings.Join(slices.Compact(images), ", "))
}
