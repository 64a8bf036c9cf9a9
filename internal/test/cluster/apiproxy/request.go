package apiproxy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

// Request is what the proxy knows of one request.
type Request struct {
	Arrived time.Time
	Method  string
	Path    string
	// Resource is such as "deployments", and empty for discovery.
	Resource  string
	Namespace string
	// Name is the object's name. For a create it is the name or the generateName in the body.
	Name          string
	DryRun, Watch bool
	// Token is the bearer token.
	Token string
	// Status is the answer's HTTP status. It is 0 before the answer, and for a connection that was cut.
	Status int
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead && !r.DryRun
}

// describe leaves the body of r readable.
func describe(r *http.Request) (Request, error) {
	query := r.URL.Query()
	request := Request{
		Arrived: time.Now(), Method: r.Method, Path: r.URL.Path,
		DryRun: query.Has("dryRun"), Watch: query.Get("watch") == "true" || query.Get("watch") == "1",
		Token: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "),
	}
	request.Namespace, request.Resource, request.Name = split(r.URL.Path)
	if r.Method != http.MethodPost && r.Method != http.MethodDelete {
		return request, nil
	}
	body, err := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var fields struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		DryRun   []string          `json:"dryRun"`
	}
	if json.Unmarshal(body, &fields) != nil {
		// Typed clients send protocol buffers.
		decoded, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
		switch decoded := decoded.(type) {
		case *metav1.DeleteOptions:
			fields.DryRun = decoded.DryRun
		case metav1.Object:
			fields.Metadata = metav1.ObjectMeta{Name: decoded.GetName(), GenerateName: decoded.GetGenerateName()}
		}
	}
	request.Name = cmp.Or(request.Name, fields.Metadata.Name, fields.Metadata.GenerateName)
	request.DryRun = request.DryRun || len(fields.DryRun) > 0
	return request, err
}

func split(path string) (namespace, resource, name string) {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	prefix := map[string]int{"api": 2, "apis": 3}[parts[0]]
	if prefix == 0 || len(parts) <= prefix {
		return "", "", ""
	}
	parts = parts[prefix:]
	isBelowNamespace := parts[0] == "namespaces" && len(parts) > 2
	// A Namespace's own subresources have paths of the same shape.
	if isBelowNamespace && parts[2] != "status" && parts[2] != "finalize" {
		namespace, parts = parts[1], parts[2:]
	}
	if len(parts) > 1 {
		name = parts[1]
	}
	return namespace, parts[0], name
}
