package provider

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// recordOnlyServer is an API server that keeps one Secret, lists no ConfigMaps, and forbids all else.
type recordOnlyServer struct {
	lock        sync.Mutex
	secret      []byte
	contentType string
}

func (s *recordOnlyServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if strings.Contains(r.URL.Path, "/secrets") {
		if r.Method == http.MethodPost {
			s.secret, _ = io.ReadAll(r.Body)
			s.contentType = r.Header.Get("Content-Type")
		}
		w.Header().Set("Content-Type", s.contentType)
		_, _ = w.Write(s.secret)
		return
	}
	answer, isAllowed := map[string]string{
		"/version": `{"gitVersion": "v1.33.0"}`,
		"/api":     `{"versions": ["v1"]}`,
		"/apis":    `{"groups": []}`,
		"/api/v1": `{"groupVersion": "v1", "resources": [` +
			`{"name": "configmaps", "kind": "ConfigMap", "namespaced": true, "verbs": ["get", "list", "patch"]}]}`,
		"/api/v1/namespaces/shop/configmaps": `{"apiVersion": "v1", "kind": "ConfigMapList", "items": []}`,
	}[r.URL.Path]
	w.Header().Set("Content-Type", "application/json")
	if !isAllowed {
		w.WriteHeader(http.StatusForbidden)
		answer = `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Forbidden", "code": 403, ` +
			`"message": "it is forbidden: User \"test\" cannot get resource \"any\" in API group \"\""}`
	}
	_, _ = io.WriteString(w, answer)
}

// failedSync syncs a ConfigMap whose name has the hash of a password, with the right to neither that nor a Lease.
func failedSync(t *testing.T, ignored ...warncode.Code) diag.Diagnostics {
	const id = "gitops-system/shop"
	apiServer := httptest.NewServer(&recordOnlyServer{})
	defer apiServer.Close()
	clusters := cluster.NewFleet(cluster.Connection{Host: apiServer.URL}, nil)
	client, err := clusters.Client(t.Context(), cluster.Home)
	if err != nil {
		t.Fatal(err)
	}
	manifest := sample.Object(
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: db-hf678c7m2b, namespace: shop}, data: {password: hunter2}}")
	item := record.Item{ID: object.IDOf("", manifest), APIVersion: "v1", Role: record.Rendered, Paths: []string{"shop"}}
	entry := &record.Entry{Item: item, Forms: record.Forms{Manifest: manifest.Object}}
	rec := &record.Record{ID: id, Entries: []*record.Entry{entry}}
	if err := (store.Store{Client: client}).Save(t.Context(), rec); err != nil {
		t.Fatal(err)
	}

	a := &syncAction{&configured{engine: engine.New(clusters, nil), warnings: warningPolicy{ignored: ignored}}}
	var described action.SchemaResponse
	a.Schema(t.Context(), action.SchemaRequest{}, &described)
	configType := described.Schema.Type().TerraformType(t.Context())
	config := nullAttributes(configType)
	config.setText(idAttribute, id)
	resp := action.InvokeResponse{SendProgress: func(action.InvokeProgressEvent) {}}
	a.Invoke(t.Context(), action.InvokeRequest{Config: tfsdk.Config{Raw: config.object(configType)}}, &resp)
	return resp.Diagnostics
}

func TestTheErrorOfASyncHasNoHashOfAMaskedValue(t *testing.T) {
	got := fmt.Sprint(failedSync(t).Errors())
	if !strings.Contains(got, "shop/db-"+object.Sensitive) || strings.Contains(got, "hf678c7m2b") {
		t.Errorf("got %s", got)
	}
}

func TestASyncFollowsIgnoreWarnings(t *testing.T) {
	if got := failedSync(t).Warnings(); len(got) != 1 || warncode.In(got[0].Summary()) != warncode.NoLease {
		t.Errorf("got %v, want the warning about the Lease", got)
	}
	if got := failedSync(t, warncode.NoLease).Warnings(); len(got) > 0 {
		t.Errorf("got %v, want no warning", got)
	}
}
