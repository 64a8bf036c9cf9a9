package chartserver

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/yaml"
)

// StartRepository serves an empty Helm repository on a free port.
func StartRepository(options Options) (*Server, error) {
	return start(options, func(s *Server) backend {
		return &repository{
			server:   s,
			index:    index{APIVersion: "v1", Entries: map[string][]release{}},
			archives: map[string][]byte{},
		}
	})
}

type repository struct {
	server *Server

	mutex    sync.Mutex
	index    index
	archives map[string][]byte // by file name
}

type index struct {
	APIVersion string               `json:"apiVersion"`
	Entries    map[string][]release `json:"entries"`
}

type release struct {
	metadata
	Digest string   `json:"digest"`
	URLs   []string `json:"urls"`
}

func (r *repository) publish(name, version string, archive []byte) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	file := name + "-" + version + ".tgz"
	others := slices.DeleteFunc(r.index.Entries[name], func(other release) bool { return other.Version == version })
	r.index.Entries[name] = append(others, release{metadata{name, version}, sha256Of(archive), []string{file}})
	r.archives[file] = bytes.Clone(archive)
	return nil
}

func (r *repository) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	content, err := r.file(strings.TrimPrefix(request.URL.Path, "/charts/"))
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case content == nil:
		http.NotFound(w, request)
	default:
		w.Header().Set("ETag", `"`+sha256Of(content)+`"`)
		http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(content))
	}
}

func (r *repository) file(name string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if name == "index.yaml" {
		r.server.indexRequests.Add(1)
		return yaml.Marshal(r.index) // with the library that Helm uses, so in its layout
	}
	r.server.downloads.Add(1)
	return r.archives[name], nil
}
