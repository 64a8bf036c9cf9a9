package chartserver

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type metadata struct {
	Name    string `json:"name" yaml:"name"`
	Version string `json:"version" yaml:"version"`
}

// Publish packs a chart from its files, by their paths in the chart, and publishes it.
func (s *Server) Publish(files map[string]string) error {
	chart, err := parseMetadata([]byte(files["Chart.yaml"]))
	if err != nil {
		return err
	}
	archive, err := Pack(chart.Name, files)
	if err != nil {
		return err
	}
	return s.backend.publish(chart.Name, chart.Version, archive)
}

// PublishArchive publishes a chart under the name and version in its Chart.yaml. If that
// version exists, it is replaced, and its old content can no longer be had.
func (s *Server) PublishArchive(archive []byte) error {
	chart, err := metadataOf(archive)
	if err != nil {
		return fmt.Errorf("reading the chart's archive: %w", err)
	}
	return s.backend.publish(chart.Name, chart.Version, archive)
}

// PublishAs publishes anything as a version of a chart, to test what a client makes of it.
func (s *Server) PublishAs(name, version string, content []byte) error {
	return s.backend.publish(name, version, content)
}

// Pack makes a tar+gzip archive with the files under dir. The same files give the same bytes.
func Pack(dir string, files map[string]string) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: path.Join(dir, name), Mode: 0o644, Size: int64(len(files[name]))}
		if err := packed.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(packed, files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(packed.Close(), zipped.Close())
	return archive.Bytes(), err
}

func metadataOf(archive []byte) (metadata, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return metadata{}, err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return metadata{}, fmt.Errorf("looking for Chart.yaml: %w", err)
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == "Chart.yaml" {
			text, err := io.ReadAll(files)
			if err != nil {
				return metadata{}, err
			}
			return parseMetadata(text)
		}
	}
}

func parseMetadata(text []byte) (chart metadata, err error) {
	if err = yaml.Unmarshal(text, &chart); err == nil && (chart.Name == "" || chart.Version == "") {
		err = errors.New("the chart needs a Chart.yaml with a name and a version")
	}
	return chart, err
}

func sha256Of(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
