// Package standin answers for Argo CD and Flux where the real controllers are missing.
//
// A stand-in renders with the provider's own packages, writes the workloads under the
// real controller's field manager and marks, and picks the recorded sequence that
// fits the result. So it shows that an engine speaks the protocol, and cannot show that
// the controller renders the same objects. The reason at the end of a message is its own.
//
// Argo CD's has no forge or cluster generator, progressive sync, deletion hook or periodic
// refresh, reaches another cluster only with a bearer token, and never rewrites a spec.
// A sync window is closed if it denies.
// Flux's has no Helm hook, rollback, substitution, semver git ref or source in another namespace,
// takes a dependency that exists for ready, and stores no Helm release. Neither generates values.
package standin

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

// Product is Argo CD or Flux.
type Product struct {
	namespace string
	kinds     []kind
	run       func(*site)
	// track and sequence name one of its recordings.
	track    recording.Track
	sequence string
}

// The products.
var (
	ArgoCD = Product{
		"argocd", []kind{applications, applicationSets, projects}, runArgoCD, recording.Operation, "synced",
	}
	Flux = Product{
		"flux-system",
		[]kind{gitRepositories, helmRepositories, ociRepositories, helmCharts, helmReleases, kustomizations},
		runFlux, recording.HelmRelease, "installed",
	}
)

// RecordedFrom names the programs whose statuses are played.
func (p Product) RecordedFrom() (string, error) {
	sequence, err := p.track.Load(p.sequence)
	return sequence.RecordedFrom, err
}

// site is what the loops of one stand-in share.
type site struct {
	// life ends when the stand-in stops.
	life    context.Context
	running *sync.WaitGroup
	log     *log.Logger

	namespace   string
	client      dynamic.Interface
	apis        *cluster.Client
	authorities string
	cacheDir    string
}

// Start answers the objects in the product's namespace, once its CRDs are served. Its cache and log are in workDir.
func (p Product) Start(
	ctx context.Context, home *testcluster.Cluster, workDir string, authorities []string,
) (stop func(), err error) {
	s := &site{
		running:     &sync.WaitGroup{},
		namespace:   p.namespace,
		authorities: strings.Join(authorities, "\n"),
		cacheDir:    filepath.Join(workDir, "cache"),
	}
	if err := s.connect(ctx, home.Host, home.Token, home.CACertificate); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(workDir, 0o700); err != nil {
		return nil, err
	}
	logFile, err := os.Create(filepath.Join(workDir, "stand-in.log"))
	if err != nil {
		return nil, err
	}
	s.log = log.New(logFile, "", log.Ltime)
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	s.life = life
	p.run(s)
	return func() {
		end()
		s.running.Wait()
		_ = logFile.Close()
	}, nil
}

func (s *site) connect(ctx context.Context, host, token, authority string) (err error) {
	s.client, err = dynamic.NewForConfig(&rest.Config{
		Host: host, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(authority)}, QPS: -1,
		WarningHandler: rest.NoWarnings{}, // about the names of the real controllers' finalizers
	})
	if err == nil {
		connection := cluster.Connection{Host: host, Token: token, CACertificate: authority}
		s.apis, err = cluster.NewFleet(connection, nil).Client(ctx, cluster.Home)
	}
	return err
}

// live is an object of the cluster.
type live = *unstructured.Unstructured

// decode reads the part of an object that a type describes. A field of another type stays zero.
func decode[T any](value any) (typed T) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &typed)
	return typed
}

func fieldAt(obj live, path string) any {
	if obj == nil {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, recording.Steps(path)...)
	return value
}

func textAt(obj live, path string) string {
	text, _ := fieldAt(obj, path).(string)
	return text
}
