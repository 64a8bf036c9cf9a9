package cluster

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// gatewayGuard turns a 404 that is not the API server's into a 502. An ingress that is being reloaded answers 404
// to everything, and callers take that status to mean that an object is gone.
type gatewayGuard struct{ base http.RoundTripper }

func guardAgainstGateways(base http.RoundTripper) http.RoundTripper { return gatewayGuard{base} }

// WrappedRoundTripper lets client-go reach the connections below.
func (g gatewayGuard) WrappedRoundTripper() http.RoundTripper { return g.base }

func (g gatewayGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := g.base.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusNotFound {
		return response, err
	}
	const longestStatus = 1 << 20
	body, err := io.ReadAll(io.LimitReader(response.Body, longestStatus))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	if !isFromAPIServer(response.Header, body) {
		body, _ = json.Marshal(metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
			Status:   metav1.StatusFailure, Code: http.StatusBadGateway,
			Message: "a gateway or another server answers 404 in the place of the Kubernetes API at " + request.URL.Host,
		})
		response.StatusCode = http.StatusBadGateway
		response.Header = http.Header{"Content-Type": {"application/json"}}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.ContentLength = int64(len(body))
	return response, nil
}

// isFromAPIServer knows a missing object by its Status. For a kind that it does not serve, the API server answers
// in the same plain text as any Go program, and only its Audit-Id tells the two apart.
func isFromAPIServer(header http.Header, body []byte) bool {
	if header.Get("Audit-Id") != "" || strings.HasPrefix(header.Get("Content-Type"), "application/vnd.kubernetes.") {
		return true
	}
	var answer metav1.TypeMeta
	return json.Unmarshal(body, &answer) == nil && answer.Kind == "Status"
}
