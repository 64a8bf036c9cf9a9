// Package plan renders a resource at pinned revisions and sets the result against
// what was observed. It knows nothing of Terraform, and writes to no cluster.
//
// Run.Render makes the shown render, Propose says what applying it would do, and Run.Realize makes the real
// render for the apply. Refresh turns an observation of the cluster into the state that the next plan starts from.
package plan

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/download"
)

// Run is what the renders of one Terraform run, or of one command, share.
type Run struct {
	Sources      *source.Store
	Charts       *chart.Store
	Downloads    *download.Store
	Clusters     *cluster.Fleet
	Overrides    []pin.Override
	Installation Installation
	// Command is nil under Terraform.
	Command *pin.Command

	// began is about when Terraform began this plan or this apply. Only NewRun sets it.
	began    time.Time
	logins   pin.Logins
	arrivals arrivals
	outlook  outlook
	previews pin.PreviewLog
	// drafts holds the last *draft of each resource, by id. A refresh and its plan ask for the same render, and so
	// do the second plan and its apply.
	drafts sync.Map
	// nested holds the last *Nested of each resource, likewise.
	nested  sync.Map
	renders atomic.Int64
	// discovering lets only the first refresh ask ahead for the cluster's APIs.
	discovering sync.Once
}

// Options are the provider's settings that a run needs.
type Options struct {
	CacheDir     string
	Repositories []source.Credential
	Overrides    []pin.Override
	// OpenURLs are prefixes below which files are fetched from any address, as below Repositories without a login.
	OpenURLs     []string
	Installation Installation
}

// NewRun returns a run that has done nothing yet.
func NewRun(clusters *cluster.Fleet, options Options) *Run {
	logins := pin.Logins{Configured: options.Repositories, Clusters: clusters}
	charts := chart.NewStore(chart.Options{CacheDir: options.CacheDir, Logins: logins.Finders()})
	open := slices.Clone(options.Repositories)
	for _, prefix := range options.OpenURLs {
		open = append(open, source.Credential{URL: prefix})
	}
	return &Run{
		Sources:      source.NewStore(source.Options{CacheDir: options.CacheDir, Credentials: options.Repositories}),
		Charts:       charts,
		Downloads:    download.NewStore(charts, open),
		Installation: options.Installation,
		Clusters:     clusters,
		began:        time.Now(),
		Overrides:    options.Overrides,
		logins:       logins,
	}
}

func (r *Run) outside() pin.Outside {
	return pin.Outside{
		Sources: r.Sources, Charts: r.Charts, Clusters: r.Clusters, Overrides: r.Overrides, Command: r.Command,
		Previews: &r.previews, Downloads: r.Downloads,
	}
}

// Renders returns how often the run has rendered the sources of an application.
func (r *Run) Renders() int64 { return r.renders.Load() }

// RefusesApply reports whether any override is a preview that may not be applied.
func (r *Run) RefusesApply() bool { return slices.ContainsFunc(r.Overrides, pin.Override.RefusesApply) }

// CheckRepository returns an error unless the repository of a Secret answers to the Secret's login.
func (r *Run) CheckRepository(ctx context.Context, secret *unstructured.Unstructured) error {
	repoURL, login := r.logins.OfSecret(secret)
	return r.Charts.Check(ctx, repoURL, login)
}

// Record returns the stored record of id, or nil.
func (r *Run) Record(ctx context.Context, id string) (*record.Record, error) {
	client, err := r.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return nil, err
	}
	return store.Store{Client: client}.Load(ctx, id)
}

// Live returns the object that has a manifest's type and name, in the cluster and the namespace of id.
// It returns nil if there is none.
func (r *Run) Live(
	ctx context.Context, id object.ID, manifest *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	client, err := r.Clusters.Client(ctx, id.Cluster)
	if err != nil {
		return nil, err
	}
	served, err := client.Resource(ctx, manifest.GroupVersionKind())
	if errors.Is(err, cluster.ErrNotServed) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return client.Get(ctx, served, id.Namespace, manifest.GetName())
}
