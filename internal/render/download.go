package render

import (
	"context"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Downloader supplies the files that sources name by URL. It pins and caches them, and decides what may be fetched.
type Downloader interface {
	Download(ctx context.Context, url string) ([]byte, error)
}

// download counts the file against the application's limits.
func (r renderer) download(ctx context.Context, url string) ([]byte, error) {
	if r.env.Downloader == nil {
		return nil, hint.With(fmt.Errorf("%s: a file by URL is not supported here", repository.DisplayURL(url)),
			"Commit a copy of the file.")
	}
	content, err := r.env.Downloader.Download(ctx, url)
	if err != nil {
		return nil, err
	}
	return content, r.reading.Downloaded(len(content))
}
