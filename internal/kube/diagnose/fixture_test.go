package diagnose

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

const patience = time.Minute

// scene is one namespace of the test cluster.
type scene struct {
	*testing.T
	cluster   *testcluster.Cluster
	namespace string
	client    *cluster.Client
}

// The caller's secrets. The second is a part of one that a pod has.
func redact(text string) string {
	return object.RedactTexts(text, []string{"two  spaces\nand a line", "hunter2"})
}

func (s *scene) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) connect(token string) {
	var err error
	fleet := cluster.NewFleet(cluster.Connection{Host: s.cluster.Host, CACertificate: s.cluster.CACertificate, Token: token}, nil)
	s.client, err = fleet.Client(s.Context(), cluster.Home)
	s.check(err)
}

func (s *scene) resource(obj *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
	all := dynamic.NewForConfigOrDie(s.cluster.Config).Resource(resource)
	if obj.GetKind() == "Namespace" || obj.GetKind() == "CustomResourceDefinition" {
		return all
	}
	return all.Namespace(s.namespace)
}

func (s *scene) apply(format string, args ...any) (live *unstructured.Unstructured) {
	s.Helper()
	obj := &unstructured.Unstructured{}
	s.check(yaml.Unmarshal(fmt.Appendf(nil, strings.ReplaceAll(format, "\t", " "), args...), obj))
	// A new kind is served after a moment.
	s.eventually(func() (err error) {
		live, err = s.resource(obj).Apply(s.Context(), obj.GetName(), obj, metav1.ApplyOptions{FieldManager: owner.FieldManager, Force: true})
		return err
	})
	return live
}

// workload applies a kind of the group apps. spec and pod are further fields, each followed by a comma.
func (s *scene) workload(kind, image, spec, pod string) *unstructured.Unstructured {
	s.Helper()
	return s.apply(`{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {%s containers: [{name: app, image: %q, envFrom: [{secretRef: {name: db}}]}]}}}}`,
		kind, spec, pod, image)
}

func (s *scene) failingJob(log, pod string) *unstructured.Unstructured {
	s.Helper()
	return s.apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {backoffLimit: 0, template: {metadata: {annotations: {%s: %q}},
		spec: {%s restartPolicy: Never, containers: [{name: app, image: failing, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: a}}}]}]}}}}`,
		testcluster.LogAnnotation, log, pod)
}

// warn records a warning, as a kubelet or an operator would. Each is later than the one before by its number.
func (s *scene) warn(about *unstructured.Unstructured, number int, reason, message string) {
	s.Helper()
	s.apply(`{apiVersion: v1, kind: Event, metadata: {name: e%d}, type: %s, reason: %s, message: %q, lastTimestamp: %q,
		involvedObject: {kind: %s, namespace: %s, name: %s, uid: %q}}`, number, corev1.EventTypeWarning, reason, message,
		time.Now().Add(time.Duration(number)*time.Minute).Format(time.RFC3339), about.GetKind(), s.namespace, about.GetName(), about.GetUID())
}

func (s *scene) eventually(try func() error) {
	s.Helper()
	deadline := time.Now().Add(patience)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			s.Fatal(err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func (s *scene) fresh(obj *unstructured.Unstructured) *unstructured.Unstructured {
	s.Helper()
	live, err := s.resource(obj).Get(s.Context(), obj.GetName(), metav1.GetOptions{})
	s.check(err)
	return live
}

// matches compares a whole cause with lines in which * stands for any text. A fatal one starts with "fatal".
func matches(cause Cause, lines ...string) error {
	got := strings.Join(append([]string{cause.Summary}, cause.Details...), "\n")
	if cause.Fatal {
		got = "fatal " + got
	}
	want := strings.Join(lines, "\n")
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*") + "$").MatchString(got) {
		return fmt.Errorf("got\n%s\nwant\n%s", got, want)
	}
	return nil
}

func (s *scene) glances(obj *unstructured.Unstructured, line string) {
	s.Helper()
	s.eventually(func() error { return matches(Glance(s.Context(), s.client, s.fresh(obj), redact), line) })
}

func (s *scene) explains(obj *unstructured.Unstructured, lines ...string) {
	s.Helper()
	s.eventually(func() error { return matches(Explain(s.Context(), s.client, s.fresh(obj), redact), lines...) })
}
