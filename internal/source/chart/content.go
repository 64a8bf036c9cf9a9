package chart

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

func isHTML(content []byte) bool {
	const enough = 4096 // spares a copy of a whole archive
	start := object.Text(content[:min(len(content), enough)])
	return bytes.HasPrefix(bytes.TrimSpace(start), []byte("<"))
}

// unpack opens an archive that should have a digest, if one is given. A page or a
// truncated file has the wrong digest too, but is better named for what it is.
func (l limits) unpack(at location, archive []byte, digest string, isChart bool) (fs.FS, error) {
	if isHTML(archive) {
		return nil, htmlPage(at, "an archive")
	}
	isForFlux := at.selector != nil
	options := source.ArchiveOptions{MaxBytes: l.unpacked, StripTop: isChart, MayBePlain: !isChart && !isForFlux}
	files, err := source.OpenArchive(archive, options)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fail(at, final, "the archive is truncated", damagedHint)
	case digest != "" && digestOf(archive) != digest:
		return nil, digestMismatch(at, digestOf(archive), digest)
	case errors.Is(err, source.ErrArchiveTooLarge):
		return nil, tooLarge(at, "unpacks to", l.unpacked)
	case err != nil && isForFlux:
		return nil, unusableLayer(at, "the layer that Flux reads is not a usable tar+gzip archive: "+err.Error())
	case err != nil:
		return nil, fail(at, final, "it is not a usable tar+gzip archive: "+err.Error(), damagedHint)
	}
	if _, err := fs.Stat(files, "Chart.yaml"); isChart && err != nil {
		return nil, fail(at, final, "the archive is not a chart: it has no Chart.yaml", damagedHint)
	}
	return files, nil
}
