package chartserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
)

const (
	manifestType    = "application/vnd.oci.image.manifest.v1+json"
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	emptyConfigType = "application/vnd.oci.empty.v1+json"

	// ChartLayerType is the media type of a chart's archive.
	ChartLayerType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// ArchiveLayerType is the media type of any other tar+gzip layer.
	ArchiveLayerType = "application/vnd.oci.image.layer.v1.tar+gzip"
)

// Layer is one part of an artifact.
type Layer struct {
	MediaType string
	Content   []byte
}

// StartRegistry serves an empty OCI registry on a free port.
func StartRegistry(options Options) (*Server, error) {
	s, err := start(options, func(s *Server) backend {
		return &registry{
			server:  s,
			handler: ociregistry.New(ociregistry.Logger(silence)),
			tags:    map[taggedName]manifest{},
		}
	})
	if err == nil {
		s.URL = "oci" + s.URL[strings.Index(s.URL, "://"):]
	}
	return s, err
}

// PublishArtifact publishes layers as URL/name:tag, and returns the manifest's digest. If
// the tag exists it moves, and its old content can still be had by digest.
func (s *Server) PublishArtifact(name, tag string, layers ...Layer) (digest string, err error) {
	r, ok := s.backend.(*registry)
	if !ok {
		return "", errors.New("only a registry has artifacts")
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	pushed, err := r.push(name, tag, Layer{emptyConfigType, []byte("{}")}, layers)
	return pushed.digest, err
}

type registry struct {
	server  *Server
	handler http.Handler

	mutex sync.Mutex
	tags  map[taggedName]manifest
}

type taggedName struct{ name, tag string }

type manifest struct {
	SchemaVersion int          `json:"schemaVersion"`
	MediaType     string       `json:"mediaType"`
	Config        descriptor   `json:"config"`
	Layers        []descriptor `json:"layers"`

	digest string
}

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int    `json:"size"`
}

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if strings.HasSuffix(request.URL.Path, "/tags/list") {
		r.server.indexRequests.Add(1)
	} else if request.Method == http.MethodGet && strings.Contains(request.URL.Path, "/blobs/") {
		r.server.downloads.Add(1)
	}
	r.handler.ServeHTTP(w, request)
}

// publish pushes as Helm does, and then collects the garbage.
func (r *registry) publish(name, version string, archive []byte) error {
	config, err := json.Marshal(metadata{name, version})
	if err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	tag := strings.ReplaceAll(version, "+", "_")
	old, existed := r.tags[taggedName{name, tag}]
	pushed, err := r.push(name, tag, Layer{chartConfigType, config}, []Layer{{ChartLayerType, archive}})
	if err != nil || !existed || old.digest == pushed.digest {
		return err
	}
	err = r.send(http.MethodDelete, name+"/manifests/"+old.digest, nil)
	for _, layer := range old.Layers {
		usesLayer := func(m manifest) bool { return slices.Contains(m.Layers, layer) }
		if !slices.ContainsFunc(slices.Collect(maps.Values(r.tags)), usesLayer) {
			err = errors.Join(err, r.send(http.MethodDelete, name+"/blobs/"+layer.Digest, nil))
		}
	}
	return err
}

func (r *registry) push(name, tag string, config Layer, layers []Layer) (manifest, error) {
	var blobs []descriptor
	for _, layer := range append([]Layer{config}, layers...) {
		blob := descriptor{layer.MediaType, "sha256:" + sha256Of(layer.Content), len(layer.Content)}
		if err := r.send(http.MethodPost, name+"/blobs/uploads/?digest="+blob.Digest, layer.Content); err != nil {
			return manifest{}, err
		}
		blobs = append(blobs, blob)
	}
	m := manifest{SchemaVersion: 2, MediaType: manifestType, Config: blobs[0], Layers: blobs[1:]}
	content, err := json.Marshal(m)
	if err != nil {
		return m, err
	}
	m.digest = "sha256:" + sha256Of(content)
	r.tags[taggedName{name, tag}] = m
	return m, r.send(http.MethodPut, name+"/manifests/"+tag, content)
}

// send goes straight to the registry, past the login, the counters and any interceptor.
func (r *registry) send(method, path string, body []byte) error {
	request, err := http.NewRequest(method, r.server.origin+"/v2/charts/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", manifestType)
	response := httptest.NewRecorder()
	r.handler.ServeHTTP(response, request)
	if response.Code >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: the registry answered %d: %s", method, path, response.Code, response.Body)
	}
	return nil
}
