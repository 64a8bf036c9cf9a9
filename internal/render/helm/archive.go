package helm

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing/fstest"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// AnyVersion is the range that stands for an unstated version.
const AnyVersion = "*"

// Puller gets a chart from a Helm repository or an OCI registry.
type Puller func(ctx context.Context, repoURL, name, version string) (Archive, error)

// Archive is a chart as it was pulled. Nothing in it is trusted.
type Archive struct {
	Name, Version string
	Data          []byte
}

// place is what messages and origins call the chart's directory.
func (a Archive) place() string { return strings.TrimSuffix(a.Name+"-"+a.Version, "-") }

// Files unpacks the archive in memory, with the chart at its root.
func (a Archive) Files() (repository.Files, error) {
	contents, err := a.unpack(&archiveBudget{})
	if err != nil {
		return repository.Files{}, err
	}
	files := fstest.MapFS{}
	for _, file := range contents {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	if files["Chart.yaml"] == nil {
		return repository.Files{}, a.invalid(errors.New("it has no Chart.yaml"))
	}
	return repository.Files{FS: files, Prefix: a.place() + "/"}, nil
}

func (a Archive) unpack(budget *archiveBudget) ([]*loader.BufferedFile, error) {
	contents, err := budget.unpack(a.Data)
	if err != nil {
		return nil, a.invalid(err)
	}
	return contents, nil
}

func (a Archive) invalid(cause error) error {
	return hint.With(fmt.Errorf("%s: not a chart archive: %w", a.place(), cause),
		"Check that `helm pull` gets a usable chart of this version, or choose another version.")
}

// archiveBudget limits all the archives of one chart together. Helm's own limits
// are for one archive at a time, and count neither empty files nor archives in archives.
type archiveBudget struct {
	bytes           int64
	archives, files int
}

// unpack leaves it to Helm to refuse paths that lead out of the chart.
func (b *archiveBudget) unpack(data []byte) ([]*loader.BufferedFile, error) {
	const maxBytes = limit.ChartUnpacked
	b.archives++
	if b.archives > limit.ChartArchives {
		return nil, limit.Exceeded("the chart holds more than %d archives", limit.ChartArchives)
	}
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// Reading to the end also checks the checksum, which Helm stops short of.
	size, err := io.Copy(io.Discard, io.LimitReader(stream, maxBytes-b.bytes+1))
	if err != nil {
		return nil, fmt.Errorf("it is truncated or damaged: %w", err)
	}
	b.bytes += size
	if b.bytes > maxBytes {
		return nil, limit.Exceeded("the chart unpacks to more than %s", limit.MiB(maxBytes))
	}
	contents, err := loader.LoadArchiveFiles(bytes.NewReader(data))
	b.files += len(contents)
	if b.files > limit.ChartFiles {
		return nil, limit.Exceeded("the chart has more than %d files", limit.ChartFiles)
	}
	return contents, err
}
