package pin

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

var _ render.Downloader = (*Fetcher)(nil)

// Download returns a file from the web, pinned by its digest.
func (f *Fetcher) Download(ctx context.Context, url string) ([]byte, error) {
	if raw := rawFile.FindStringSubmatch(url); raw != nil {
		repoURL, revision, file := "https://github.com/"+raw[1], raw[2], raw[3]
		if overrideFor(f.outside.Overrides, repoURL, revision).isPreview() {
			return f.readPreviewed(ctx, repoURL, revision, file)
		}
	}
	name := fileName(url)
	digest, err := Ask(ctx, f.pinner, fileQuestion+name, func() (string, error) {
		return f.outside.Downloads.Resolve(ctx, url)
	})
	if err != nil {
		return nil, err
	}
	f.noteRevision(name, digest)
	return f.outside.Downloads.Read(ctx, url, digest)
}

// rawFile matches GitHub's URL for a file of a repository. A preview of that repository has to show its own version.
var rawFile = regexp.MustCompile(`^https://raw\.githubusercontent\.com/([^/]+/[^/]+)/(?:refs/heads/)?([^/]+)/([^?#]+)`)

func (f *Fetcher) readPreviewed(ctx context.Context, repoURL, revision, file string) ([]byte, error) {
	snapshot, err := f.Fetch(ctx, repoURL, revision)
	if err != nil {
		return nil, err
	}
	content, err := limit.ReadFile(snapshot.FS, file)
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s: %w", repoURL, err), "Correct the URL that names this file.")
	}
	return content, nil
}

// fileName is a URL as pins and state have it. A query may be a token, so a digest stands for it.
func fileName(url string) string {
	name, query, hasQuery := strings.Cut(web.WithoutLogins(url), "?")
	if hasQuery {
		name += "?" + object.DigestText(query)
	}
	return name
}
