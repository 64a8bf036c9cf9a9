package chart

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

	artifactHint = "Point `repo_url` and `target_revision` at a Helm chart, " +
		"or at an artifact with one tar+gzip layer, as `oras push` makes of a directory."
)

// maxIndexEntries bounds the manifests that are fetched to find the chart in an image index.
const maxIndexEntries = 16

// manifest describes an artifact with one archive.
type manifest struct {
	// id is the digest of the manifest, or of the image index that leads to it.
	id      string
	layer   string // the archive's digest
	isChart bool
}

func (m manifest) digest() string { return m.id }

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	// Platform is nil unless an image index gives one.
	Platform *platform `json:"platform"`
}

type platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
}

// manifestFile is a manifest or an image index.
type manifestFile struct {
	Config    descriptor   `json:"config"`
	Layers    []descriptor `json:"layers"`
	Manifests []descriptor `json:"manifests"`
}

// manifest reads the manifest with a digest, or the chart's manifest if that digest is of an image index.
// A location's selector chooses the manifest and the layer in place of these rules.
func (c *cache) manifest(
	ctx context.Context, at location, digest string, download func(digest string) ([]byte, error),
) (manifest, error) {
	read := func(digest string) (file manifestFile, err error) {
		content, err := c.get(ctx, digest, func() ([]byte, error) { return download(digest) })
		if err == nil && json.Unmarshal(content, &file) != nil {
			err = fail(at, final, "the manifest is malformed", damagedHint)
		}
		return file, err
	}
	file, err := read(digest)
	if err != nil {
		return manifest{}, err
	}
	if at.selector != nil {
		return at.selector.describe(at, digest, file, read)
	}
	if len(file.Manifests) == 0 {
		return file.describe(at, digest)
	}
	var charts []manifest
	for _, entry := range file.Manifests[:min(len(file.Manifests), maxIndexEntries)] {
		child, err := read(entry.Digest)
		if err != nil {
			return manifest{}, err
		}
		// The other entries are signatures, attestations and images.
		if m, err := child.describe(at, digest); err == nil && m.isChart && !slices.Contains(charts, m) {
			charts = append(charts, m)
		}
	}
	if len(charts) != 1 {
		return manifest{}, fail(at, final, fmt.Sprintf("it is an image index with %d charts, not one", len(charts)),
			artifactHint)
	}
	return charts[0], nil
}

// describe passes over layers that are not archives, such as a chart's provenance.
func (f manifestFile) describe(at location, id string) (manifest, error) {
	archives := f.layersOf(chartLayerType)
	archives = archives[:min(1, len(archives))]
	if len(archives) == 0 {
		archives = f.layersOf("tar+gzip", "tar.gzip")
	}
	if len(archives) == 0 {
		// This comes last, since oras gives that type to any file.
		archives = f.layersOf("tar")
	}
	if len(archives) != 1 {
		return manifest{}, fail(at, final, fmt.Sprintf("it has %d tar or tar+gzip layers, not one", len(archives)),
			artifactHint)
	}
	if !validDigest.MatchString(archives[0].Digest) {
		return manifest{}, fail(at, final, "its layer has no SHA-256 digest", damagedHint)
	}
	// Before 3.7, Helm gave the layer a general type.
	isChart := archives[0].MediaType == chartLayerType || f.Config.MediaType == chartConfigType
	return manifest{id: id, layer: archives[0].Digest, isChart: isChart}, nil
}

// layersOf returns the layers whose media type has one of the endings.
func (f manifestFile) layersOf(endings ...string) []descriptor {
	return slices.DeleteFunc(slices.Clone(f.Layers), func(layer descriptor) bool {
		return !slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(layer.MediaType, ending) })
	})
}
