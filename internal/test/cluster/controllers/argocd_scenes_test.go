package controllers

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

var argoScenes = map[string]func(*scene){
	"sync": argoSync, "failure": argoFailure, "stuck": argoStuck, "project": argoProject, "unreachable": argoUnreachable,
	"automated": argoAutomated, "sources": argoSources, "partial": argoPartial, "set": argoSet,
}

const (
	refreshed   = "metadata.annotations.argocd.argoproj.io/refresh="
	phase       = "status.operationState.phase="
	message     = "status.operationState.message="
	result      = "status.operationState.syncResult.resources."
	synced      = "status.sync.status=Synced"
	healthy     = "status.health.status=Healthy"
	destination = "destination: {server: 'https://kubernetes.default.svc', namespace: @NAME@}"
	gitSource   = "source: {repoURL: '@REPO@', path: app, targetRevision: main}"
)

func application(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: %s, namespace: argocd, annotations: {argocd.argoproj.io/refresh: normal}}, spec: {%s, %s}}`, name, destination, spec)
}

func (s *scene) application(spec string) live {
	s.t.Helper()
	return s.create(application(s.name, spec))
}

func (s *scene) refresh(app live, claims ...string) {
	s.t.Helper()
	s.until(s.patch(app, "{metadata: {annotations: {argocd.argoproj.io/refresh: normal}}}"), refreshed)
	s.has(app, claims...)
}

func (s *scene) sync(app live, operation string) live {
	s.t.Helper()
	return s.patch(app, "{operation: {info: [{name: token, value: mine}], "+operation+"}, status: {operationState: null}}")
}

func argoSync(s *scene) {
	first := s.commit(configMap("kept", "1"), configMap("dropped", "1"), deployment("slow"))
	app := s.application("project: default, " + gitSource)
	s.until(app, refreshed).is(recording.Comparison, "compared")
	s.has(app, "status.sync.status=OutOfSync", "status.health.status=Missing", "status.sync.revision="+first,
		"status.sync.comparedTo.source.repoURL=@REPO@", "status.sync.comparedTo.destination.namespace=@NAME@")

	second := s.commit(configMap("kept", "2"), deployment("slow"), job("failing", ""))
	request := s.sync(app, "sync: {revision: "+first+"}")
	s.until(request, phase+"Succeeded").is(recording.Operation, "synced")
	s.until(request, "status.health.status=Progressing")
	s.until(request, healthy, "status.sync.revision="+second, "status.sync.status=OutOfSync")
	s.has(app, "operation=", "status.operationState.operation.info.0.value=mine", "status.operationState.syncResult.revision="+first,
		"status.operationState.syncResult.source.path=app", "status.history.0.revision="+first)
	s.has(s.configMap("kept"), "data.value=1", "metadata.annotations.argocd.argoproj.io/tracking-id=@NAME@:/ConfigMap:@NAME@/kept",
		"metadata.managedFields.0.manager=argocd-controller", "metadata.managedFields.0.operation=Update",
		"metadata.annotations.kubectl.kubernetes.io/last-applied-configuration=.+")
	s.until(s.get(app), "status.resources.0.name=dropped", "status.resources.0.requiresPruning=true")

	request = s.sync(app, "sync: {prune: true, syncOptions: [ServerSideApply=true], revision: "+second+"}")
	s.until(request, phase+"Succeeded", synced, "status.health.status=Degraded")
	s.lacks(s.configMap("dropped"))
	s.has(s.configMap("kept"), "data.value=2", "metadata.managedFields.0.manager=argocd-controller", "metadata.managedFields.0.operation=Apply")

	s.patch(s.configMap("kept"), "{data: {value: drifted}}")
	s.until(s.get(app), "status.sync.status=OutOfSync")
	s.remove(app)
	s.has(s.configMap("kept"), "metadata.deletionTimestamp=")
}

func argoFailure(s *scene) {
	const reason = `error=reason: (.*)`
	s.commit(refusedService)
	app := s.application("project: default, " + gitSource)
	s.until(app, refreshed)
	s.until(s.sync(app, "sync: {}"), phase+"Failed").is(recording.Operation, "refused", reason)
	s.has(app, message+".*99999.*", "status.history=", result+"0.status=SyncFailed")

	request := s.sync(app, "sync: {}, retry: {limit: 1, backoff: {duration: 1s, factor: 1}}")
	s.until(request, message+".*Retrying attempt.*").is(recording.Operation, "retrying", `error=^(.*)\. Retrying`, `attempt=#(\d+)`, `time= at (\d+:\d+[AP]M)`)
	s.until(request, phase+"Failed", message+`.*99999.* \(retried 1 times\)\.`)

	s.commit(configMap("late", "1"), job("failing", "argocd.argoproj.io/hook: PreSync"))
	s.refresh(app)
	request = s.sync(app, "sync: {}")
	failed := s.until(request, phase+"Failed")
	failed.states = []live{failed.last()}
	failed.is(recording.Operation, "hook-failed")
	s.has(app, result+"0.name=migrate", result+"0.hookPhase=Failed")
	s.lacks(s.configMap("late"))
}

func argoStuck(s *scene) {
	hook := newObject("batch/v1", "Job", s.name, "migrate", nil)
	s.commit(configMap("late", "1"), job("unpullable", "argocd.argoproj.io/hook: PreSync"))
	app := s.application("project: default, " + gitSource)
	s.until(app, refreshed)
	s.until(s.sync(app, "sync: {}"), message+"waiting.*").is(recording.Operation, "hook-running", "object=(batch/Job/migrate)")
	s.has(hook)
	s.has(app, result+"0.name=migrate", result+"0.hookType=PreSync", result+"0.hookPhase=Running")
	terminated := s.until(s.patch(app, "{status: {operationState: {phase: Terminating}}}"), "operation=")
	// Whether the hook's result changes on the way depends on a race.
	terminated.request.Object["status"].(map[string]any)["operationState"].(map[string]any)["syncResult"] = nil
	terminated.states = []live{terminated.last()}
	terminated.is(recording.Operation, "terminated")
	s.lacks(hook)
	s.lacks(s.configMap("late"))
}

func argoPartial(s *scene) {
	_, err := s.resource(s.configMap("one")).Create(s.t.Context(),
		s.parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {old: field, value: theirs}}"), metav1.CreateOptions{FieldManager: "kubectl-client-side-apply"})
	s.must(err)
	const late = "{apiVersion: v1, kind: ConfigMap, metadata: {name: late, annotations: {argocd.argoproj.io/sync-wave: '1'}}}"
	s.commit(configMap("one", "1"), late, deployment("unpullable"), job("failing", "argocd.argoproj.io/hook: PreSync"))
	app := s.application("project: default, ignoreDifferences: [{kind: ConfigMap, name: one, jsonPointers: [/data/value]}], " + gitSource)
	s.until(app, refreshed)
	s.until(s.sync(app, "sync: {resources: [{kind: ConfigMap, name: one}], syncOptions: [ServerSideApply=true, RespectIgnoreDifferences=true]}"), phase+"Succeeded", "status.history=")
	s.has(s.configMap("one"), "data.value=theirs", "data.old=")
	s.lacks(s.configMap("late"))

	s.until(s.sync(app, "sync: {syncStrategy: {apply: {}}}"), message+"waiting for healthy state of apps/Deployment/web").
		is(recording.Operation, "wave-running", "object=(apps/Deployment/web)")
	s.lacks(s.configMap("late"))
	s.until(s.patch(app, "{status: {operationState: {phase: Terminating}}}"), "operation=", phase+"Failed")
}

func argoProject(s *scene) {
	s.commit(configMap("late", "1"))
	const project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: %s, namespace: argocd}, spec: {sourceRepos: ['*'], %s}}"
	s.create(fmt.Sprintf(project, "narrow", "destinations: [{server: '*', namespace: elsewhere}]"))
	s.create(fmt.Sprintf(project, "closed", `destinations: [{server: '*', namespace: '*'}],
  syncWindows: [{kind: deny, schedule: '* * * * *', duration: 1h, applications: ['*']}]`))
	s.until(s.create(application("lost", "project: absent, "+gitSource)), refreshed).is(recording.Comparison, "no-project", "project=(absent)")

	app := s.application("project: narrow, " + gitSource)
	s.until(app, refreshed).is(recording.Comparison, "forbidden", "project=(narrow)", "namespace=(@NAME@)", "server=(https://kubernetes.default.svc)")
	s.until(s.sync(app, "sync: {}"), "operation=").is(recording.Operation, "invalid", "error=(.+)")
	s.has(app, message+"InvalidSpecError: application destination .*", "status.sync.comparedTo.source.path=")

	s.patch(app, "{spec: {project: closed}}")
	s.refresh(app, "status.conditions=")
	s.until(s.sync(app, "sync: {}"), message+".+").is(recording.Operation, "window-closed")
	s.lacks(s.configMap("late"))
}

func argoUnreachable(s *scene) {
	app := s.application("project: default, source: {repoURL: '" + s.stoppedServer() + "', path: app, targetRevision: main}")
	s.until(app, refreshed).is(recording.Comparison, "unreachable", "error=desc = (.*)")
	s.until(s.sync(app, "sync: {}"), "operation=")
	s.has(app, phase+"Error", message+"ComparisonError: Failed to load target state.*connection refused")
}

func argoAutomated(s *scene) {
	const automated = "project: default, syncPolicy: {automated: {prune: true, selfHeal: true}, retry: {limit: 0}}, "
	_, err := s.repo.Commit(map[string]string{"child/objects.yaml": configMap("leaf", "1"), "refused/objects.yaml": refusedService})
	s.must(err)
	s.commit(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: child, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {%s, %s source: {repoURL: '@REPO@', path: child, targetRevision: main}}}`, destination, automated))
	app, child := s.application(automated+gitSource), newObject(argoAPIVersion, "Application", ArgoCDNamespace, "child", nil)
	s.until(app, synced, healthy, phase+"Succeeded", "status.operationState.operation.initiatedBy.automated=true")
	s.until(child, synced, healthy, phase+"Succeeded", "metadata.annotations.argocd.argoproj.io/tracking-id=@NAME@:argoproj.io/Application:argocd/child")
	s.until(s.patch(s.configMap("leaf"), "{data: {value: drifted}}"), "data.value=1")
	// In the background, since the garbage collector takes up to thirty seconds to learn of the CRD.
	s.remove(s.patch(app, "{metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}}"))
	s.lacks(child)
	s.lacks(s.configMap("leaf"))

	failed := s.until(s.create(application("refused", automated+"source: {repoURL: '@REPO@', path: refused}")), "status.conditions.SyncError.message=.+")
	failed.states = []live{failed.last()}
	failed.is(recording.Comparison, "automation-failed", `error=\]: (.*)`, `revisions=\[(\w+)\]`)
}

func argoSources(s *scene) {
	s.publish(s.repository, "1.0.0")
	commit := s.commit(configMap("plain", "1"))
	app := s.application("project: default, sources: [{repoURL: '@REPO@', path: app}, {repoURL: '" + s.repository.URL + "', chart: @NAME@, targetRevision: '1.*'}]")
	s.until(app, refreshed, "status.sync.revisions.0="+commit, "status.sync.revisions.1=1.0.0", "status.sync.comparedTo.sources.1.chart=@NAME@")
	s.commit(configMap("plain", "2"))
	s.until(s.sync(app, "sync: {revisions: ["+commit+", 1.0.0]}"), phase+"Succeeded", "status.operationState.syncResult.revisions.0="+commit,
		"status.operationState.syncResult.sources.1.chart=@NAME@", "status.history.0.revisions.1=1.0.0")
	s.has(s.configMap("plain"), "data.value=1")
	s.has(s.configMap("settings"), "data.version=1.0.0")
}

func argoSet(s *scene) {
	const acknowledged, upToDate = "metadata.annotations.argocd.argoproj.io/application-set-refresh=", "status.conditions.ResourcesUpToDate.status="
	const again = "metadata: {annotations: {argocd.argoproj.io/application-set-refresh: 'true'}}"
	set := func(name, generators string) live {
		return s.create(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet,
  metadata: {name: %s, namespace: argocd, annotations: {argocd.argoproj.io/application-set-refresh: 'true'}},
  spec: {generators: [%s], template: {metadata: {name: 'of-{{path}}'}, spec: {project: default, %s, source: {repoURL: '@REPO@', path: '{{path}}'}}}}}`,
			name, generators, destination))
	}
	generated := func(name string) live { return newObject(argoAPIVersion, "Application", ArgoCDNamespace, name, nil) }
	s.commit(configMap("leaf", "1"))
	owner := set(s.name, "{git: {repoURL: '@REPO@', revision: main, directories: [{path: '*'}]}}")
	s.until(owner, acknowledged, upToDate+"True", "status.resources.0.name=of-app").is(recording.ApplicationSet, "generated")
	s.has(generated("of-app"), "metadata.ownerReferences.0.name=@NAME@", "metadata.ownerReferences.0.controller=true",
		"metadata.finalizers.0=resources-finalizer.argocd.argoproj.io")

	s.until(set("rival", "{list: {elements: [{path: app}]}}"), upToDate+"False").is(recording.ApplicationSet, "taken", "application=(of-app)", "owner=(@NAME@)")
	s.remove(newObject(argoAPIVersion, "ApplicationSet", ArgoCDNamespace, "rival", nil))
	s.until(set("lost", "{git: {repoURL: '@REPO@-absent', revision: main, directories: [{path: '*'}]}}"), upToDate+"False").
		is(recording.ApplicationSet, "generator-failed", "error=^(error .*|.*-absent.*)")

	_, err := s.repo.Commit(map[string]string{"next/objects.yaml": configMap("leaf", "2")}, "app")
	s.must(err)
	s.until(s.patch(owner, "{"+again+"}"), acknowledged)
	s.has(generated("of-next"), "spec.source.path=next")
	s.lacks(generated("of-app"))
}
