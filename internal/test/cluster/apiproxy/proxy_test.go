package apiproxy_test

import (
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProxy(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	ctx := t.Context()
	cluster, err := testcluster.StartAPIServer(ctx, t.TempDir())
	must(t, err)
	defer cluster.Stop()
	proxy, err := apiproxy.Start(cluster.Host, cluster.CACertificate)
	must(t, err)
	defer proxy.Stop()
	direct := corev1client.NewForConfigOrDie(cluster.Config).ConfigMaps("default")
	proxied := corev1client.NewForConfigOrDie(&rest.Config{
		Host: proxy.URL, BearerToken: cluster.Token, QPS: -1, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(proxy.CACertificate)},
	}).ConfigMaps("default")
	create := func(name string, dryRun ...string) error {
		_, err := proxied.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{DryRun: dryRun})
		return err
	}
	exists := func(name string) bool {
		_, err := direct.Get(ctx, name, metav1.GetOptions{})
		return err == nil
	}

	t.Run("log and latency", func(t *testing.T) {
		const latency = 100 * time.Millisecond
		proxy.SetLatency(latency)
		started := time.Now()
		must(t, create("tried", metav1.DryRunAll))
		if took := time.Since(started); took < latency {
			t.Errorf("a request took only %s", took)
		}
		proxy.SetLatency(0)
		must(t, create("made"))
		must(t, proxied.Delete(ctx, "made", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
		must(t, proxied.Delete(ctx, "made", metav1.DeleteOptions{}))
		var got string
		for _, r := range proxy.Requests() {
			got += fmt.Sprintln(r.Method, r.Resource, r.Namespace, r.Name, r.IsWrite(), r.Status)
		}
		if want := "POST configmaps default tried false 201\nPOST configmaps default made true 201\n" +
			"DELETE configmaps default made false 200\nDELETE configmaps default made true 200\n"; got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	})

	t.Run("faults", func(t *testing.T) {
		defer proxy.SetRule(nil)
		for name, fault := range map[string]apiproxy.Fault{
			"refused-before": {Status: http.StatusForbidden}, "refused-after": {Status: http.StatusForbidden, After: true},
			"cut-before": {Cut: true}, "cut-after": {Cut: true, After: true},
		} {
			existed := make(chan bool, 1)
			fault.Do = func() { existed <- exists(name) }
			proxy.SetRule(func(apiproxy.Request) apiproxy.Fault { return fault })
			if err := create(name); err == nil || apierrors.IsForbidden(err) == fault.Cut {
				t.Errorf("%s: got the error %v", name, err)
			}
			if <-existed != fault.After || exists(name) != fault.After {
				t.Errorf("%s: the fault came on the wrong side of the write", name)
			}
		}
	})

	t.Run("watches", func(t *testing.T) {
		defer proxy.SetRule(nil)
		watcher, err := proxied.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=watched", ResourceVersion: "0"})
		must(t, err)
		must(t, create("watched"))
		if event := <-watcher.ResultChan(); event.Type != watch.Added {
			t.Errorf("got %v, want the new object", event)
		}
		proxy.EndWatches()
		if event, open := <-watcher.ResultChan(); open {
			t.Errorf("got %v, want the end", event)
		}
		proxy.SetRule(func(apiproxy.Request) apiproxy.Fault { return apiproxy.Fault{Status: http.StatusGone} })
		watcher, err = proxied.Watch(ctx, metav1.ListOptions{})
		must(t, err)
		defer watcher.Stop()
		if event := <-watcher.ResultChan(); event.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
			t.Errorf("got %v, want an expiry", event)
		}
	})

	t.Run("restart", func(t *testing.T) {
		must(t, proxy.Restart(func() {
			// The first attempt may still find the connection that was cut.
			if err := errors.Join(create("early"), create("early")); !errors.Is(err, syscall.ECONNREFUSED) {
				t.Errorf("got %v, want a refused connection", err)
			}
		}))
		must(t, create("early"))
	})
}
