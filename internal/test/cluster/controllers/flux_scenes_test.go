package controllers

import (
	"fmt"
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
)

var fluxScenes = map[string]func(*scene){
	"kustomization": fluxKustomization, "index": fluxIndex, "release": fluxRelease, "charts": fluxCharts, "no-source": fluxNoSource,
}

const (
	sourceAPI    = "source.toolkit.fluxcd.io/v1"
	helmAPI      = "helm.toolkit.fluxcd.io/v2"
	kustomizeAPI = "kustomize.toolkit.fluxcd.io/v1"

	ready       = "status.conditions.Ready.status=True"
	readyReason = "status.conditions.Ready.reason="
	stalled     = "status.conditions.Stalled.status=True"
	idle        = "status.conditions.Reconciling="
	retrying    = "status.conditions.Reconciling.reason=ProgressingWithRetry"
)

// The variables of Flux's messages.
const (
	anyRevision = `revision=((?:[\w./-]+@)?(?:sha1|sha256):[0-9a-f]+)`
	anyVersion  = `version=(\d+\.\d+\.\d+(?:\+[0-9a-f]+)?)`
	anyDuration = `timeout=timeout of (\w+)`
)

var releaseVariables = []string{`error=with chart \S+: (.*)`, `release=(@NAME@/[\w-]+)`, `number=\.v(\d+)`, "chart=(@NAME@)@", anyVersion, anyDuration}

// publish publishes the chart @NAME@: the ConfigMap settings, and the objects of the value extra.
func (s *scene) publish(server *chartserver.Server, version string) {
	s.t.Helper()
	s.must(server.Publish(s.chart("", version)))
}

func (s *scene) chart(dir, version string) map[string]string {
	return map[string]string{
		dir + "Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", s.name, version),
		dir + "templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n" +
			"data: {version: '{{ .Chart.Version }}', values: '{{ .Values.a }}{{ .Values.b }}'}\n---\n{{ .Values.extra | default dict | toYaml | trimPrefix \"{}\" }}",
	}
}

func (s *scene) fluxObject(apiVersion, kind, spec string) live {
	s.t.Helper()
	return s.create(fmt.Sprintf(`{apiVersion: %s, kind: %s, spec: {interval: 60m, %s},
  metadata: {name: @NAME@, namespace: flux-system, annotations: {reconcile.fluxcd.io/requestedAt: @TOKEN@}}}`, apiVersion, kind, spec))
}

// request asks for a reconciliation, and sets further annotations, such as forceAt, to the same token.
func (s *scene) request(obj live, spec string, annotations ...string) live {
	s.t.Helper()
	tokens := "reconcile.fluxcd.io/requestedAt: @TOKEN@"
	for _, name := range annotations {
		tokens += ", reconcile.fluxcd.io/" + name + ": @TOKEN@"
	}
	return s.patch(obj, "{metadata: {annotations: {"+tokens+"}}, spec: {"+spec+"}}")
}

// change is a request with a new generation, so that a recording shows when that is observed.
func (s *scene) change(obj live, spec string) live {
	s.t.Helper()
	return s.request(obj, fmt.Sprintf("interval: %dm, %s", 60+s.get(obj).GetGeneration(), spec))
}

// echoed waits for a request's token, and for the claims.
func (s *scene) echoed(request live, claims ...string) answer {
	s.t.Helper()
	return s.until(request, append(claims, "status.lastHandledReconcileAt="+request.GetAnnotations()["reconcile.fluxcd.io/requestedAt"])...)
}

// observed also waits for the request's generation.
func (s *scene) observed(request live, claims ...string) answer {
	s.t.Helper()
	return s.echoed(request, append(claims, idle, "status.observedGeneration="+strconv.FormatInt(request.GetGeneration(), 10))...)
}

func (s *scene) suspends(obj live, track recording.Track) {
	s.t.Helper()
	s.echoed(s.change(obj, "suspend: true")).is(track, "suspended")
}

func (s *scene) awaitsDependency(obj live, track recording.Track) {
	s.t.Helper()
	s.echoed(s.change(obj, "dependsOn: [{name: absent}]"), readyReason+"DependencyNotReady").is(track, "no-dependency", "dependency=(absent)")
}

func fluxKustomization(s *scene) {
	_, err := s.repo.Commit(map[string]string{"app/below/ignored.yaml": configMap("below", "1")})
	s.must(err)
	first := s.commit(configMap("kept", "1"), configMap("dropped", "1"))
	git := s.fluxObject(sourceAPI, "GitRepository", `url: '@REPO@', ref: {branch: main}, ignore: "/*\n!/app/*.yaml\n"`)
	s.observed(git, ready, "status.artifact.revision=main@sha1:"+first)
	kustomization := s.fluxObject(kustomizeAPI, "Kustomization", "sourceRef: {kind: GitRepository, name: @NAME@}, path: app, prune: true, deletionPolicy: WaitForTermination, targetNamespace: @NAME@")
	s.observed(kustomization, ready, "status.lastAppliedRevision=main@sha1:"+first, "status.inventory.entries.0.id=@NAME@_dropped__ConfigMap")
	s.has(s.configMap("kept"), "metadata.labels.kustomize.toolkit.fluxcd.io/name=@NAME@", "metadata.labels.kustomize.toolkit.fluxcd.io/namespace=flux-system",
		"metadata.managedFields.0.manager=kustomize-controller", "metadata.managedFields.0.operation=Apply")

	// A new artifact is applied without a request.
	second := s.commit(configMap("kept", "2"))
	s.observed(s.change(git, "ref: {branch: null, commit: "+second+"}"), ready).is(recording.GitRepository, "fetched", anyRevision)
	s.until(s.get(kustomization), ready, idle, "status.lastAppliedRevision=sha1:"+second)
	s.lacks(s.configMap("dropped"))

	// The next steps each take up a commit that came while the Kustomization was suspended.
	resumeWith := func(spec string, objects ...string) live {
		commit := s.commit(objects...)
		_, err := s.repo.Git("tag", "at-"+commit)
		s.must(err)
		s.observed(s.change(git, "ref: {commit: null, tag: at-"+commit+"}"), ready, "status.artifact.revision=at-"+commit+"@sha1:"+commit)
		return s.change(kustomization, "suspend: false, "+spec)
	}
	s.suspends(kustomization, recording.Kustomization)
	s.observed(resumeWith("", configMap("kept", "3"), configMap("added", "1")), ready).is(recording.Kustomization, "applied", anyRevision, anyDuration)
	s.echoed(s.change(kustomization, "suspend: true"))
	s.observed(resumeWith("wait: true", configMap("kept", "3"), deployment("web")), ready).
		is(recording.Kustomization, "healthy", anyRevision, anyDuration, `elapsed=passed in (\S+)`)
	s.echoed(s.change(kustomization, "suspend: true"))
	s.echoed(resumeWith("", configMap("kept", "3"), job("failing", "")), retrying, readyReason+"HealthCheckFailed").
		is(recording.Kustomization, "unhealthy", `error=(failed early.*)`, `elapsed=failed after (\S+):`, anyRevision, anyDuration)
	s.echoed(s.change(kustomization, "suspend: true"))
	s.echoed(resumeWith("", refusedService), retrying, readyReason+"ReconciliationFailed").
		is(recording.Kustomization, "refused", `error=(.*99999.*)`, anyRevision, anyDuration)
	s.echoed(s.change(kustomization, "suspend: true"))
	s.echoed(resumeWith("", "{apiVersion: v1, kind: ConfigMap}"), retrying, readyReason+"BuildFailed").
		is(recording.Kustomization, "unbuilt", `error=(.*metadata.name.*)`, anyRevision, anyDuration)
	s.echoed(s.change(kustomization, "path: absent"), retrying, readyReason+"ArtifactFailed").
		is(recording.Kustomization, "no-path", `error=path not found: (.*)`, anyRevision, anyDuration)
	s.awaitsDependency(kustomization, recording.Kustomization)
	s.has(s.configMap("kept"), "data.value=3")
	s.remove(kustomization)
	s.lacks(s.configMap("kept"))

	s.echoed(s.change(git, "url: '@REPO@-absent'"), retrying, readyReason+"GitOperationFailed").
		is(recording.GitRepository, "unreachable", "error=determine revision: (.*)")
}

func fluxIndex(s *scene) {
	const template = "chart: {spec: {chart: @NAME@, version: %s, sourceRef: {kind: HelmRepository, name: @NAME@}}}"
	chartVariables := []string{"chart='(@NAME@)'", anyVersion}
	s.publish(s.repository, "1.0.0")
	repository := s.fluxObject(sourceAPI, "HelmRepository", "url: '"+s.repository.URL+"'")
	s.observed(repository, ready)
	release := s.fluxObject(helmAPI, "HelmRelease", "targetNamespace: @NAME@, "+fmt.Sprintf(template, "1.0.0"))
	s.observed(release, ready, "status.history.0.chartVersion=1.0.0", "status.history.0.name=@NAME@-@NAME@", "status.helmChart=flux-system/flux-system-@NAME@")
	chart := newObject(sourceAPI, "HelmChart", FluxNamespace, "flux-system-"+s.name, nil)

	s.publish(s.repository, "1.1.0")
	request := s.change(release, fmt.Sprintf(template, "1.1.0"))
	s.echoed(request, readyReason+"SourceNotReady").is(recording.HelmRelease, "source-not-ready", `error=(HelmChart '.*)`)
	s.until(chart, stalled, readyReason+"InvalidChartReference", "status.observedGeneration=2", "status.artifact.revision=1.0.0")
	s.observed(s.request(chart, ""), stalled)
	s.has(release, "status.conditions.Stalled=", "status.observedGeneration=1")

	cured := s.observed(s.change(repository, ""), ready)
	cured.is(recording.HelmRepository, "fetched", anyRevision)
	s.observed(s.request(chart, ""), ready, "status.observedSourceArtifactRevision="+valueAt(cured.last(), "status.artifact.revision"))
	s.observed(s.request(release, ""), ready, "status.history.0.chartVersion=1.1.0")
	s.has(s.configMap("settings"), "data.version=1.1.0")
	s.remove(release, chart, s.configMap("settings"))

	own := s.fluxObject(sourceAPI, "HelmChart", "chart: @NAME@, version: 1.0.0, sourceRef: {kind: HelmRepository, name: @NAME@}")
	s.observed(own, ready)
	s.observed(s.change(own, "version: 1.1.0"), ready).is(recording.HelmChart, "pulled", chartVariables...)
	s.observed(s.change(own, "version: 9.9.9"), stalled).is(recording.HelmChart, "absent", chartVariables...)
	s.suspends(own, recording.HelmChart)
	s.echoed(s.change(repository, "url: '"+s.repository.URL+"-absent'"), retrying, readyReason+"Failed").
		is(recording.HelmRepository, "unreachable", "error=temporary file: (.*)")
}

func fluxRelease(s *scene) {
	s.publish(s.registry, "1.0.0")
	s.publish(s.registry, "1.1.0")
	oci := s.fluxObject(sourceAPI, "OCIRepository", "url: '"+s.registry.URL+"/@NAME@', ref: {tag: 1.1.0}, layerSelector: {operation: copy}")
	s.observed(oci, ready)
	s.observed(s.change(oci, "ref: {tag: 1.0.0}"), ready, "status.artifact.revision=1.0.0@sha256:.*").
		is(recording.OCIRepository, "fetched", anyRevision, "url=for '(.*)'")
	s.create("{apiVersion: v1, kind: Secret, metadata: {name: @NAME@, namespace: flux-system}, stringData: {values.yaml: '{a: secret, b: secret}'}}")
	const spec = "chartRef: {kind: OCIRepository, name: @NAME@}, targetNamespace: @NAME@, releaseName: shop, timeout: 2s, "
	release := s.fluxObject(helmAPI, "HelmRelease", spec+`valuesFrom: [{kind: Secret, name: @NAME@}], values: {b: inline, extra: `+configMap("dropped", "1")+`},
  postRenderers: [{kustomize: {patches: [{target: {name: settings}, patch: '[{"op": "add", "path": "/data/patched", "value": "here"}]'}]}}]`)
	s.observed(release, ready).is(recording.HelmRelease, "installed", releaseVariables...)
	s.has(s.configMap("settings"), "data.values=secretinline", "data.patched=here", `data.version=1.0.0\+[0-9a-f]{12}`,
		"metadata.labels.helm.toolkit.fluxcd.io/name=@NAME@", "metadata.labels.app.kubernetes.io/managed-by=Helm", "metadata.annotations.meta.helm.sh/release-name=shop",
		"metadata.managedFields.0.manager=helm-controller", "metadata.managedFields.0.operation=Apply")

	s.observed(s.change(release, "values: {extra: null}"), ready, "status.history.0.version=2").is(recording.HelmRelease, "upgraded", releaseVariables...)
	s.lacks(s.configMap("dropped"))

	s.patch(s.configMap("settings"), "{data: {values: drifted}}")
	s.observed(s.change(release, ""), ready, "status.history.0.version=2").is(recording.HelmRelease, "unchanged")
	s.has(s.configMap("settings"), "data.values=drifted")
	s.observed(s.request(release, "", "forceAt"), ready, "status.history.0.version=3", "status.lastHandledForceAt=token-.*")
	s.has(s.configMap("settings"), "data.values=secretinline")

	s.observed(s.change(release, "values: {extra: "+deployment("unpullable")+"}"), stalled).is(recording.HelmRelease, "upgrade-failed", append(releaseVariables, `attempts=after (\d+) att`)...)
	s.observed(s.request(release, ""), stalled, "status.history.0.version=4", "status.history.0.status=failed").is(recording.HelmRelease, "out-of-retries")
	s.observed(s.request(release, "", "resetAt"), stalled, "status.history.0.version=5", "status.lastHandledResetAt=token-.*", "status.upgradeFailures=1")
	s.observed(s.change(release, "values: {extra: null}"), ready, "status.conditions.Stalled=", "status.upgradeFailures=")
	s.echoed(s.change(release, "valuesFrom: [{kind: Secret, name: absent}]"), readyReason+"ValuesError").is(recording.HelmRelease, "no-values", "error=(.*absent.*)")
	s.suspends(release, recording.HelmRelease)
	s.echoed(s.change(release, "suspend: false, valuesFrom: null, values: {extra: [no object]}"), readyReason+"UpgradeFailed", "status.failures=.+", "status.conditions.Stalled=").
		is(recording.HelmRelease, "upgrade-unrendered", releaseVariables...)

	// A suspended release leaves its objects behind.
	s.change(release, "suspend: true")
	s.remove(release)
	s.has(s.configMap("settings"))

	release = s.fluxObject(helmAPI, "HelmRelease", spec+"storageNamespace: @NAME@, values: {extra: [no object]}")
	s.echoed(release, readyReason+"InstallFailed", "status.failures=.+").is(recording.HelmRelease, "install-unrendered", releaseVariables...)
	s.remove(release)
	release = s.fluxObject(helmAPI, "HelmRelease", spec+"storageNamespace: @NAME@, values: {extra: "+refusedService+"}")
	s.observed(release, stalled).is(recording.HelmRelease, "install-failed", append(releaseVariables, `attempts=after (\d+) att`)...)
	s.remove(release)
	s.echoed(s.change(oci, "ref: {tag: absent}"), retrying, readyReason+"OCIArtifactPullFailed").
		is(recording.OCIRepository, "unreachable", "error=determine artifact digest: (.*)")
}

func fluxCharts(s *scene) {
	s.publish(s.registry, "1.0.0")
	repository := s.fluxObject(sourceAPI, "HelmRepository", "type: oci, url: '"+s.registry.URL+"'")
	release := s.fluxObject(helmAPI, "HelmRelease", "targetNamespace: @NAME@, chart: {spec: {chart: @NAME@, version: 1.0.0, sourceRef: {kind: HelmRepository, name: @NAME@}}}")
	s.observed(release, ready)
	s.has(repository, "status.conditions=", "status.lastHandledReconcileAt=", "status.artifact=")

	files := s.chart("chart/", "2.0.0")
	files["chart/values.yaml"], files["production.yaml"] = "{a: default, b: default}", "{a: file}"
	commit, err := s.repo.Commit(files)
	s.must(err)
	s.observed(s.fluxObject(sourceAPI, "GitRepository", "url: '@REPO@', ref: {commit: "+commit+"}"), ready)
	s.observed(s.change(release, `chart: {spec: {chart: chart, version: '*', reconcileStrategy: Revision,
  valuesFiles: [chart/values.yaml, production.yaml], sourceRef: {kind: GitRepository}}}`), ready, `status.history.0.chartVersion=2.0.0\+`+commit[:12]+`\.2`)
	s.has(s.configMap("settings"), "data.values=filedefault")
	s.awaitsDependency(release, recording.HelmRelease)
}

func fluxNoSource(s *scene) {
	s.echoed(s.fluxObject(sourceAPI, "GitRepository", "url: '"+s.stoppedServer()+"'"),
		retrying, readyReason+"GitOperationFailed", "status.conditions.Ready.message=.*connection refused", "status.observedGeneration=-1")
	const source = "sourceRef: {kind: GitRepository, name: @NAME@}"
	s.echoed(s.fluxObject(kustomizeAPI, "Kustomization", "prune: true, "+source), readyReason+"ArtifactFailed").is(recording.Kustomization, "no-artifact")
	s.echoed(s.fluxObject(sourceAPI, "HelmChart", "chart: chart, "+source), readyReason+"NoSourceArtifact").
		is(recording.HelmChart, "no-artifact", "kind=(GitRepository)", "source=(@NAME@)")
}
