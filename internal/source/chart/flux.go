package chart

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// FluxReader reads artifacts as Flux does for an OCIRepository.
type FluxReader struct {
	Store *Store
	// MediaType selects the first layer of that type. If it is empty, the first of all is read.
	MediaType string
	// IsTag keeps a revision such as 1.2 from being read as a range.
	IsTag bool
}

// ResolveArtifact is that of the Store, for an artifact with any number of layers.
func (r FluxReader) ResolveArtifact(ctx context.Context, ociURL, revision string) (Pin, error) {
	at, err := r.locate(ociURL)
	if err != nil {
		return Pin{}, err
	}
	pin, err := r.Store.resolveArtifact(ctx, at, revision)
	if err == nil && r.IsTag && tagOf(pin.Version) != tagOf(revision) {
		return Pin{}, hint.With(absence{fmt.Errorf("%s has no tag %q", at, revision)},
			"Set ref.tag to a tag such as %s, or give a range in ref.semver.", tagOf(pin.Version))
	}
	return pin, err
}

// OpenArtifact returns the files of the selected layer. A chart's stay in the directory that its archive has.
func (r FluxReader) OpenArtifact(ctx context.Context, ociURL string, pin Pin) (fs.FS, error) {
	at, err := r.locate(ociURL)
	if err != nil {
		return nil, err
	}
	return r.Store.openArtifact(ctx, at, pin)
}

func (r FluxReader) locate(ociURL string) (location, error) {
	at, err := parseArtifact(ociURL)
	at.selector = &layerSelector{mediaType: r.MediaType}
	return at, err
}

type layerSelector struct{ mediaType string }

// describe finds the layer in a manifest. Of an image index, it reads the entry that Flux's registry client takes.
func (s layerSelector) describe(
	at location, id string, file manifestFile, read func(digest string) (manifestFile, error),
) (_ manifest, err error) {
	if i := slices.IndexFunc(file.Manifests, isForDefaultPlatform); i >= 0 {
		if file, err = read(file.Manifests[i].Digest); err != nil {
			return manifest{}, err
		}
	}
	if len(file.Layers) == 0 {
		return manifest{}, fail(at, final, "it has no layers", "Set the OCIRepository's ref to an artifact that has files.")
	}
	var mediaTypes []string
	for _, layer := range file.Layers {
		mediaTypes = append(mediaTypes, layer.MediaType)
	}
	selected := 0
	if s.mediaType != "" {
		selected = slices.Index(mediaTypes, s.mediaType)
	}
	if selected < 0 {
		return manifest{}, unusableLayer(at,
			fmt.Sprintf("it has no layer of the type %s, only of %s", s.mediaType, strings.Join(mediaTypes, ", ")))
	}
	digest := file.Layers[selected].Digest
	if !validDigest.MatchString(digest) {
		return manifest{}, fail(at, final, "its layer has no SHA-256 digest", damagedHint)
	}
	return manifest{id: id, layer: digest}, nil
}

func isForDefaultPlatform(entry descriptor) bool {
	return entry.Platform == nil || *entry.Platform == platform{OS: "linux", Architecture: "amd64"}
}

// unusableLayer is a fault of the OCIRepository, and no outage, since Flux fails on it too.
func unusableLayer(at location, text string) error {
	return hint.With(fmt.Errorf("cannot read %s: %s", at, text),
		"Set layerSelector.mediaType to the type of a tar+gzip layer. Without it, Flux reads the first layer.")
}
