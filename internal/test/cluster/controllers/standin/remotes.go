package standin

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"syscall"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// remotes reads repositories for a render. It asks the server each time, since a store remembers its answers.
type remotes struct {
	*site
	login func(url string) source.Credential
}

func (r remotes) credential(url string) source.Credential {
	credential := r.login(url)
	credential.URL = url
	credential.CACertificate = r.authorities + "\n" + credential.CACertificate
	return credential
}

func (r remotes) charts() *chart.Store {
	login := func(_ context.Context, url string) ([]chart.Login, error) {
		c := r.credential(url)
		return []chart.Login{{
			Username:      c.Username,
			Password:      c.Password,
			CACertificate: c.CACertificate,
			Insecure:      c.Insecure,
			PlainHTTP:     c.PlainHTTP,
		}}, nil
	}
	return chart.NewStore(chart.Options{
		CacheDir: r.cacheDir,
		Logins:   []func(context.Context, string) ([]chart.Login, error){login},
	})
}

func (r remotes) Fetch(ctx context.Context, url, revision string) (snapshot render.Snapshot, err error) {
	store := source.NewStore(source.Options{CacheDir: r.cacheDir, Credentials: []source.Credential{r.credential(url)}})
	if snapshot.Revision, err = store.Resolve(ctx, url, revision); err == nil {
		snapshot.FS, err = store.Open(ctx, url, snapshot.Revision)
	}
	if err != nil && strings.HasPrefix(url, "http") {
		// The controllers have a git of their own, which words a server that is down as Go does.
		_, fault := r.download(ctx, url+"/info/refs?service=git-upload-pack")
		if errors.Is(fault, syscall.ECONNREFUSED) {
			return snapshot, fault
		}
	}
	return snapshot, err
}

func (r remotes) download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	credential := r.credential(url)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(credential.CACertificate))
	if credential.Username != "" {
		request.SetBasicAuth(credential.Username, credential.Password)
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	client := http.Client{Transport: transport}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("failed to fetch %s : %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

func (r remotes) SameRepository(a, b string) bool { return source.Canonical(a) == source.Canonical(b) }

func (r remotes) Chart(ctx context.Context, url, name, version string) (render.Chart, error) {
	store := r.charts()
	pin, err := store.Resolve(ctx, url, name, version)
	if err != nil {
		return render.Chart{}, err
	}
	archive, err := store.Archive(ctx, url, name, pin)
	return render.Chart{Archive: archive, Version: pin.Version}, err
}

func (r remotes) Artifact(ctx context.Context, url, revision string) (render.Snapshot, error) {
	store := r.charts()
	pin, err := store.ResolveArtifact(ctx, url, revision)
	if err != nil {
		return render.Snapshot{}, err
	}
	files, err := store.OpenArtifact(ctx, url, pin)
	return render.Snapshot{FS: files, Revision: pin.Digest}, err
}

// resolve returns the commit, chart version or digest that a source names.
func (r remotes) resolve(ctx context.Context, from spec.Source) (string, error) {
	if from.Chart != "" {
		pulled, err := r.Chart(ctx, from.RepoURL, from.Chart, from.TargetRevision)
		return pulled.Version, err
	}
	fetch := r.Fetch
	if strings.HasPrefix(from.RepoURL, "oci://") {
		fetch = r.Artifact
	}
	snapshot, err := fetch(ctx, from.RepoURL, from.TargetRevision)
	return snapshot.Revision, err
}

// fixedFiles answers every fetch with the same files.
type fixedFiles struct{ files fs.FS }

func (a fixedFiles) Fetch(context.Context, string, string) (render.Snapshot, error) {
	return render.Snapshot{FS: a.files}, nil
}

func (fixedFiles) SameRepository(a, b string) bool { return a == b }
