package acceptance

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// serveWebhook runs an admission webhook, and returns the Validating or Mutating configuration
// that sends it the workspace's objects of one resource. If admit returns nil, the connection is cut.
func (w *workspace) serveWebhook(t *testing.T, kind, resource string, admit func(*admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse) string {
	t.Helper()
	pair, err := loopbackcert.New("webhook")
	w.must(err)
	certificate, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	w.must(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) == nil {
			review.Response = admit(review.Request)
		}
		if review.Response == nil {
			panic(http.ErrAbortHandler)
		}
		review.Response.UID = review.Request.UID
		answer.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(answer).Encode(review)
	}))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{certificate}}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() {
		w.kubectl("delete --ignore-not-found " + kind + "WebhookConfiguration/@NAME@")
		server.Close()
	})
	return fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: %sWebhookConfiguration
metadata: {name: "@NAME@"}
webhooks:
- name: "@NAME@.example.com"
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %q, caBundle: %q}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "@NAME@"}}
  rules: [{operations: [CREATE, UPDATE], apiGroups: ["*"], apiVersions: [v1], resources: [%s]}]
`, kind, server.URL, encode(string(pair.Certificate)), resource)
}

func TestWebhookOfTheSameApplicationThatIsNotServingYet(t *testing.T) {
	w := parallel(t)
	// It serves once it has missed three writes. Dry runs find it down until then.
	var missed, admitted atomic.Int32
	webhook := w.serveWebhook(t, "Validating", "services", func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		if missed.Load() < 3 {
			if !*request.DryRun {
				missed.Add(1)
			}
			return nil
		}
		admitted.Add(1)
		return &admissionv1.AdmissionResponse{Allowed: true}
	})
	for _, port := range []string{"80", "81"} {
		missed.Store(0)
		admitted.Store(0)
		// The slow workload gives the API server time to load the configuration.
		w.deploy(stream(webhook, deployment("slow:1"), inWave("1", strings.Replace(service, "80", port, 1))))
		if missed.Load() != 3 || admitted.Load() == 0 {
			t.Fatalf("the webhook missed %d writes and admitted %d, want 3 and some", missed.Load(), admitted.Load())
		}
		w.equal(w.get("service/web", ".spec.ports[*].port"), port)
	}
}

func TestAdmissionRefusalShowsInThePlan(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectlWith(w.serveWebhook(t, "Validating", "services", func(*admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		return &admissionv1.AdmissionResponse{Result: &metav1.Status{Message: "Services need a team label"}}
	}), "create", "--filename=-")
	w.untilRefused("create service clusterip probe --tcp=80 --dry-run=server")

	w.configure(inline("test", "@NAME@", stream(service, configMap("settings", "1"))))
	w.says(w.savePlan(), "The cluster would refuse an object", "Service @NAME@/web", "Services need a team label")
	w.fails("apply "+planFile, "Service @NAME@/web", "Services need a team label", "had created was deleted")
	w.lacks("configmap/settings")
}

func TestMutatingWebhookThatRewritesOurField(t *testing.T) {
	w := parallel(t)
	var writes atomic.Int32
	w.createNamespace("@NAME@")
	w.kubectlWith(w.serveWebhook(t, "Mutating", "deployments", func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
		var sent appsv1.Deployment
		if json.Unmarshal(request.Object.Raw, &sent) != nil {
			return nil
		}
		if !*request.DryRun {
			writes.Add(1)
		}
		mirrored := "mirror/" + strings.TrimPrefix(sent.Spec.Template.Spec.Containers[0].Image, "mirror/")
		return &admissionv1.AdmissionResponse{
			Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": %q}]`, mirrored),
		}
	}), "create", "--filename=-")
	w.waitUntil("the webhook is in force", func() bool {
		return strings.Contains(w.kubectl("create deployment probe --image=probe --dry-run=server --output=yaml"), "mirror/probe")
	})

	w.deploy(deployment("shop:1"))
	w.equal(w.get("deployment/web", image), "mirror/shop:1")
	w.neverSays(w.planIsEmpty(), "mirror/")

	before := writes.Load()
	w.deploy(stream(deployment("shop:1"), configMap("added", "1")))
	if again := writes.Load() - before; again != 0 {
		t.Errorf("an update of another object wrote the Deployment %d times", again)
	}

	// A real change of that field is still drift.
	w.kubectl("set image deployment/web main=other:1")
	w.says(w.apply(), `"mirror/other:1" -> "shop:1"`)
	w.equal(w.get("deployment/web", image), "mirror/shop:1")
	w.planIsEmpty()
}
