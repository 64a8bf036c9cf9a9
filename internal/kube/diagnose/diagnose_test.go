package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

func TestCauses(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	running, err := testcluster.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Stop)

	// The scenes mostly wait, so they all run at once, whatever -parallel says.
	var all sync.WaitGroup
	for name, play := range scenes {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				s := &scene{T: t, cluster: running, namespace: name}
				s.connect(running.Token)
				s.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, name)
				s.apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
				play(s)
			})
		})
	}
	all.Wait()
}

const (
	invalidImage = `fatal pod web-*: InvalidImageName: Failed to apply default image tag "invalid": *`
	jobPodFailed = "pod web-*: Error: container app exited with code 1"
	jobGaveUp    = "event of job web: BackoffLimitExceeded: *"
	logHeading   = "end of the log of pod web-*, container app:"
)

// mended shows that the broken pod of an old revision does not count, although it is still there.
func mended(kind, spec string, details ...string) func(*scene) {
	return func(s *scene) {
		web := s.workload(kind, "invalid", spec, "")
		s.glances(web, invalidImage)
		s.check(matches(Glance(s.Context(), s.client, s.workload(kind, "web", spec, ""), redact), ""))
		s.explains(web, append([]string{""}, details...)...)
	}
}

var scenes = map[string]func(*scene){
	"unpullable": func(s *scene) {
		s.explains(s.workload("Deployment", "unpullable", "replicas: 4,", ""), `pod web-*: ImagePullBackOff: Back-off pulling image "unpullable"`)
	},
	"crashing": func(s *scene) {
		s.explains(s.workload("ReplicaSet", "crashing", "", ""), "pod web-*: CrashLoopBackOff: container app exited with code 1")
	},
	"missing-secret": func(s *scene) {
		s.explains(s.workload("StatefulSet", "secretless", "", ""), `pod web-0: CreateContainerConfigError: secret "db" not found`)
	},
	"unschedulable": func(s *scene) {
		s.explains(s.workload("Deployment", "web", "", "nodeSelector: {disk: none},"), "pod web-*: Unschedulable: 0/1 nodes are available: 1 node(s) didn't match *")
	},
	"pending-claim": func(s *scene) {
		const why = `persistentvolumeclaim data: ProvisioningFailed: storageclass.storage.k8s.io "none" not found`
		claim := s.apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
			spec: {storageClassName: none, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
		s.explains(claim, why)
		s.explains(s.workload("Deployment", "web", "", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}],"),
			"pod web-*: Unschedulable: *unbound immediate PersistentVolumeClaims*", why)
	},
	"no-service-account": func(s *scene) {
		const why = `: FailedCreate: *serviceaccount "none" not found`
		s.glances(s.workload("Deployment", "web", "", "serviceAccountName: none,"), "replicaset web-*"+why)
		s.glances(s.workload("StatefulSet", "web", "", "serviceAccountName: none,"), "statefulset web"+why)
		s.glances(s.failingJob("", "serviceAccountName: none,"), "job web"+why)
	},
	"mended-daemon-set": mended("DaemonSet", "updateStrategy: {type: OnDelete},"),
	"mended-deployment": func(s *scene) {
		web := s.workload("Deployment", "invalid", "", "")
		s.glances(web, invalidImage)
		// Paused, it observes the new generation and keeps its old revision.
		s.workload("Deployment", "web", "paused: true,", "")
		s.check(matches(Glance(s.Context(), s.client, s.fresh(web), redact), ""))
		s.glances(s.workload("Deployment", "unpullable", "", ""), "pod web-*: ImagePullBackOff: *")
	},
	"mended-stateful-set": mended("StatefulSet", "updateStrategy: {type: OnDelete},", "pod web-0 of an older revision is not ready, *"),
	"mended-pod": func(s *scene) {
		const pod = `{apiVersion: v1, kind: Pod, metadata: {name: web-1}, spec: {containers: [{name: app, image: %s}]}}`
		s.glances(s.apply(pod, "invalid"), invalidImage)
		s.check(matches(Glance(s.Context(), s.client, s.apply(pod, "web"), redact), strings.TrimPrefix(invalidImage, "fatal ")))
	},
	"rollout": func(s *scene) {
		s.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: rollouts.argoproj.io},
			spec: {group: argoproj.io, scope: Namespaced, names: {kind: Rollout, plural: rollouts}, versions: [{name: v1alpha1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
		rollout := s.apply(`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, status: {observedGeneration: "1", currentPodHash: current}}`)
		for hash, image := range map[string]string{"old": "invalid", "current": "unpullable"} {
			set := s.apply(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-%[1]s, labels: &labels {rollouts-pod-template-hash: %[1]s},
				ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, uid: %[2]q, controller: true}]},
				spec: {selector: {matchLabels: *labels}, template: {metadata: {labels: *labels}, spec: {containers: [{name: app, image: %[3]s}]}}}}`, hash, rollout.GetUID(), image)
			s.glances(set, "*pod web-"+hash+"-*")
		}
		s.explains(rollout, "pod web-current-*: ImagePullBackOff: *")
	},
	"mount-and-probe": func(s *scene) {
		// Nothing runs a pod on this node, so its status is the test's to give.
		pod := s.apply(`{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: elsewhere, containers: [{name: app, image: web}]}}`)
		for number, c := range []struct{ state, reason, message string }{
			{"waiting", "FailedMount", `MountVolume.SetUp failed for volume "a" : configmap "settings" not found`},
			{"running", "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503"},
		} {
			s.warn(pod, number, c.reason, c.message)
			statuses := []any{map[string]any{"name": "app", "state": map[string]any{c.state: map[string]any{}}}}
			s.check(unstructured.SetNestedSlice(pod.Object, statuses, "status", "containerStatuses"))
			s.check(matches(Cause{Summary: Explain(s.Context(), s.client, pod, redact).Summary}, "pod web: "+c.reason+": "+c.message))
		}
	},
	"any-kind": func(s *scene) {
		settings := s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
		s.explains(settings, "")
		for number := range 8 {
			s.warn(settings, number, "Refused", fmt.Sprint("attempt ", number))
		}
		s.warn(settings, 8, "Refused", strings.Repeat("x", maxMessageBytes-42)+" two  spaces\nand a line, and more")
		const event = "event of configmap settings: Refused: attempt "
		s.explains(settings, "configmap settings: Refused: x*x (sensitive),...", event+"3", event+"4", event+"5", event+"6", event+"7")
	},
	"log": func(s *scene) {
		s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: "hunter2-and-more\n"}}`)
		s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: tls}, stringData: {key: "first-line\nsecond-line\n"}}`)
		log := "too early\n" + strings.Repeat("step\n", 15) + "login hunter2-and-more refused\nkey second-line\n" +
			"\x1b[31mred\x1b[0m\a first-\x1b[1mline\r\n" + "two  spaces\nand a line\n" + strings.Repeat("x", maxLineBytes-5) + "second-line\n"
		job := s.failingJob(log, "volumes: [{name: a, projected: {sources: [{secret: {name: tls}}, {secret: {name: absent, optional: true}}]}}],")
		s.explains(job, slices.Concat([]string{jobPodFailed, jobGaveUp, logHeading}, slices.Repeat([]string{"  step"}, 15),
			[]string{"  login (sensitive) refused", "  key (sensitive)", "  red (sensitive)", "  (sensitive)", "  x*x(sens..."})...)
	},
	"log-without-its-secret": func(s *scene) {
		s.explains(s.failingJob("password", ""), jobPodFailed, jobGaveUp,
			"the log is left out, since Secret db cannot be read *: kubectl logs --namespace log-without-its-secret web-* --container app")
	},
	"few-rights": func(s *scene) {
		s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: db}}`)
		job := s.failingJob("", "")
		s.explains(job, jobPodFailed, jobGaveUp, logHeading, "  "+strings.TrimSpace(testcluster.DefaultLog))
		s.connect(s.cluster.UnprivilegedToken)
		s.explains(job, "")

		const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [""], verbs: [get, list], resources: [%s]}]}`
		s.apply(role, "pods, pods/log")
		s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: User, name: %s}]}`, testcluster.UnprivilegedUser)
		s.explains(job, jobPodFailed, "the log is left out, since Secret db cannot be read *")
		s.apply(role, "pods, secrets")
		s.explains(job, jobPodFailed, "the log is left out, since it cannot be read: kubectl logs *")
	},
}
