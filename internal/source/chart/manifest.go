package chart

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

	artifactHint = "Point `repo_url` and `target_revision` at a Helm chart, " +
		"or at an artifact with one tar+gzip layer, as `oras push` makes of a directory."
)

// manifest describes an artifact with one archive.
type manifest struct {
	content []byte
	layer   string // the archive's digest
	isChart bool
}

func (m manifest) digest() string { return digestOf(m.content) }

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
}

// parseManifest passes over layers that are not archives, such as a chart's provenance.
func parseManifest(at location, content []byte) (manifest, error) {
	var file struct {
		Config    descriptor   `json:"config"`
		Layers    []descriptor `json:"layers"`
		Manifests []descriptor `json:"manifests"`
	}
	switch {
	case isHTML(content):
		return manifest{}, htmlPage(at, "a manifest")
	case json.Unmarshal(content, &file) != nil:
		return manifest{}, fail(at, final, "the manifest is malformed", damagedHint)
	case len(file.Manifests) > 0:
		return manifest{}, fail(at, final, "it is an index of several manifests, like an image for several platforms",
			artifactHint)
	}
	var archives []descriptor
	for _, layer := range file.Layers {
		if layer.MediaType == chartLayerType {
			archives = []descriptor{layer}
			break
		}
		if strings.HasSuffix(layer.MediaType, "tar+gzip") || strings.HasSuffix(layer.MediaType, "tar.gzip") {
			archives = append(archives, layer)
		}
	}
	if len(archives) != 1 {
		return manifest{}, fail(at, final, fmt.Sprintf("it has %d tar+gzip layers, not one", len(archives)), artifactHint)
	}
	if !validDigest.MatchString(archives[0].Digest) {
		return manifest{}, fail(at, final, "its layer has no SHA-256 digest", damagedHint)
	}
	// Before 3.7, Helm gave the layer a general type.
	isChart := archives[0].MediaType == chartLayerType || file.Config.MediaType == chartConfigType
	return manifest{content: content, layer: archives[0].Digest, isChart: isChart}, nil
}
