package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
)

const helmManager = "helm-controller"

type releaseSpec struct {
	ReleaseName, TargetNamespace, StorageNamespace string

	Values     fields
	ValuesFrom []struct {
		Kind, Name, ValuesKey, TargetPath string
		Optional                          bool
	}
	PostRenderers    []struct{ Kustomize kustomizeEdits }
	CommonMetadata   commonMetadata
	Install, Upgrade struct {
		CreateNamespace, DisableWait bool
		CRDs                         string
		Remediation                  struct{ Retries int }
	}
	DriftDetection struct{ Mode string }
}

type snapshot struct {
	Name         string      `json:"name"`
	Namespace    string      `json:"namespace"`
	Version      int         `json:"version"`
	Status       string      `json:"status"`
	ChartName    string      `json:"chartName"`
	ChartVersion string      `json:"chartVersion"`
	ConfigDigest string      `json:"configDigest"`
	LastDeployed metav1.Time `json:"lastDeployed"`
}

// storedRelease stands for Helm's storage.
type storedRelease struct {
	// content is the digest of all that went into the last attempt, and action is "install" or "upgrade".
	content, action string
	history         []snapshot
	failures        int
	fault           error
}

// releasing is one reconciliation of a HelmRelease whose chart and values are at hand.
type releasing struct {
	*flux
	*player
	*storedRelease
	spec   releaseSpec
	chart  artifact
	values helm.Values
	next   snapshot
}

func chartRef(obj live) reference {
	ownChart := reference{helmCharts.name, obj.GetNamespace() + "-" + obj.GetName()}
	return cmp.Or(decode[reference](fieldAt(obj, "spec.chartRef")), ownChart)
}

func (f *flux) release(ctx context.Context, p *player) (time.Duration, error) {
	if err := f.writeChart(ctx, p); err != nil {
		return 0, err
	}
	if isWaiting, err := f.awaitsDependency(ctx, p, helmReleases); isWaiting || err != nil {
		return dependencyInterval, err
	}
	ref := chartRef(p.obj)
	source, chart, err := f.sourceNamed(ctx, ref)
	if err != nil {
		return 0, err
	}
	if reason := whyUnready(source, chart); reason != "" {
		p.Variables["error"] = fmt.Sprintf("%s '%s/%s' is not ready: %s", ref.Kind, f.namespace, ref.Name, reason)
		return dependencyInterval, p.play(ctx, "source-not-ready")
	}
	stored, _ := f.releases.LoadOrStore(p.obj.GetUID(), &storedRelease{})
	r := &releasing{
		flux:          f,
		player:        p,
		storedRelease: stored.(*storedRelease),
		spec:          decode[releaseSpec](fieldAt(p.obj, "spec")),
	}
	if r.values, err = f.valuesOf(ctx, r.spec); err != nil {
		return 0, errors.Join(err, p.playFailure(ctx, "no-values", err))
	}
	var metadata string
	if _, digest, isOCI := strings.Cut(chart.revision, "sha256:"); isOCI {
		metadata = digest[:12]
	}
	r.next = snapshot{
		Name:         cmp.Or(r.spec.ReleaseName, strings.TrimPrefix(r.spec.TargetNamespace+"-"+p.obj.GetName(), "-")),
		Namespace:    cmp.Or(r.spec.TargetNamespace, f.namespace),
		ConfigDigest: "sha256:" + object.Digest(r.values),
	}
	if r.chart, r.next.ChartName, err = chart.withBuildMetadata(metadata); err != nil {
		return 0, err
	}
	r.next.ChartVersion = r.chart.revision
	return 0, r.run(ctx)
}

// writeChart makes the HelmChart of a release that has a template for one.
func (f *flux) writeChart(ctx context.Context, p *player) error {
	template := maps.Clone(object.Map(p.obj.Object, "spec", "chart", "spec"))
	if template == nil {
		return nil
	}
	chart := helmCharts.named(f.namespace, chartRef(p.obj).Name)
	template["interval"] = cmp.Or(template["interval"], fieldAt(p.obj, "spec.interval"))
	chart.Object["spec"] = template
	p.Facts["status.helmChart"] = f.namespace + "/" + chart.GetName()
	_, err := f.apply(ctx, chart, applying{manager: helmManager})
	return err
}

func whyUnready(source live, chart artifact) string {
	switch ready := condition(source, "Ready"); {
	case source == nil:
		return "it does not exist"
	case condition(source, "Stalled").Status == metav1.ConditionTrue:
		return ready.Message
	case fieldAt(source, "status.observedGeneration") != source.GetGeneration():
		if ready.Status == metav1.ConditionFalse {
			return ready.Message
		}
		return "latest generation of object has not been reconciled"
	case chart.files == nil:
		return "does not have an artifact"
	}
	return ""
}

func (f *flux) valuesOf(ctx context.Context, release releaseSpec) (helm.Values, error) {
	var texts []helm.ValuesText
	for _, ref := range release.ValuesFrom {
		holder, err := f.get(ctx, kind{apiVersion: "v1", name: ref.Kind}.named(f.namespace, ref.Name))
		switch {
		case err != nil:
			return nil, err
		case ref.TargetPath != "":
			return nil, errors.New("the stand-in for Flux does not know targetPath")
		case holder == nil && ref.Optional:
			continue
		case holder == nil:
			return nil, fmt.Errorf("could not resolve %s chart values reference '%s/%s': not found", ref.Kind,
				f.namespace, ref.Name)
		}
		key := cmp.Or(ref.ValuesKey, "values.yaml")
		text := decode[variables](holder.Object["data"])[key]
		if ref.Kind == secrets.name {
			text = spec.SecretValue(holder, key)
		}
		texts = append(texts, helm.ValuesText{Name: ref.Name, Data: []byte(text)})
	}
	texts = append(texts, helm.ValuesText{Name: "values", Data: []byte(object.Canonical(release.Values))})
	return helm.ParseValues(texts...)
}

// asked echoes forceAt or resetAt, and reports whether it is new and goes with the request.
func (r *releasing) asked(annotation, echo string) bool {
	token := textAt(r.obj, "metadata.annotations.reconcile.fluxcd.io/"+annotation)
	r.Facts["status."+echo] = token
	return token != textAt(r.obj, "status."+echo) && token == textAt(r.obj, requestedAt)
}

func (r *releasing) run(ctx context.Context) error {
	content := object.Digest([]any{r.next, r.spec.PostRenderers, r.spec.CommonMetadata})
	isForced := r.asked("forceAt", "lastHandledForceAt")
	isReset := r.asked("resetAt", "lastHandledResetAt")
	if isReset || content != r.content || fieldAt(r.obj, "status.lastAttemptedGeneration") != r.obj.GetGeneration() {
		r.failures = 0
	}
	maps.Copy(r.Facts, fields{
		"status.lastAttemptedGeneration": r.obj.GetGeneration(), "status.lastAttemptedRevision": r.next.ChartVersion,
		"status.lastAttemptedConfigDigest": r.next.ConfigDigest,
		"status.storageNamespace":          cmp.Or(r.spec.StorageNamespace, r.namespace),
	})
	maps.Copy(r.Variables, variables{
		"release": r.next.Namespace + "/" + r.next.Name,
		"chart":   r.next.ChartName,
		"version": r.next.ChartVersion,
		"timeout": r.timeout().String(),
	})
	objects, err := r.renderChart(ctx)
	if err != nil {
		// Helm stores no release, so this uses up no retry.
		r.Facts["status.failures"] = decode[int](fieldAt(r.obj, "status.failures")) + 1
		r.Facts["status.lastAttemptedReleaseAction"] = r.nextAction()
		return errors.Join(err, r.playFailure(ctx, r.nextAction()+"-unrendered", err))
	}
	hasFreshRetries := r.fault != nil && r.failures == 0
	switch {
	case isForced || content != r.content || hasFreshRetries:
		r.content = content
		if err := r.attempts(ctx, objects); err != nil {
			return err
		}
	case r.fault != nil && condition(r.obj, "Stalled").Status == metav1.ConditionTrue:
		return r.play(ctx, "out-of-retries")
	case r.fault == nil && condition(r.obj, "Ready").Status == metav1.ConditionTrue:
		if r.spec.DriftDetection.Mode == "enabled" {
			if err := r.applyObjects(ctx, objects); err != nil {
				return err
			}
		}
		return r.play(ctx, "unchanged")
	}
	r.Facts["status.history"] = r.history
	r.Facts["status.lastAttemptedReleaseAction"] = r.action
	r.Facts["status.failures"], r.Facts["status.installFailures"], r.Facts["status.upgradeFailures"] = nil, nil, nil
	r.Variables["attempts"] = strconv.Itoa(r.failures)
	r.Variables["number"] = strconv.Itoa(len(r.history))
	if r.fault != nil {
		r.Facts["status.failures"], r.Facts["status."+r.action+"Failures"] = r.failures, r.failures
		return r.fail(ctx, r.action+"-failed", r.fault)
	}
	return r.end(ctx, successes[r.action])
}

var successes = map[string]string{"install": "installed", "upgrade": "upgraded"}

func (r *releasing) nextAction() string {
	if len(r.history) == 0 {
		return "install"
	}
	return "upgrade"
}

func (r *releasing) timeout() time.Duration {
	return cmp.Or(durationAt(r.obj, "spec."+r.action+".timeout"), durationAt(r.obj, "spec.timeout"), 5*time.Minute)
}

// attempts installs or upgrades, until that works or the retries are used up.
func (r *releasing) attempts(ctx context.Context, objects []live) error {
	settings := r.spec.Upgrade
	r.action = r.nextAction()
	if r.action == "install" {
		settings = r.spec.Install
	}
	if err := r.open(ctx, successes[r.action]); err != nil {
		return err
	}
	for {
		// An upgrade that is refused keeps the old inventory, from which the next one prunes.
		r.fault = r.applyObjects(ctx, objects)
		if r.fault == nil || r.action == "install" {
			r.Facts["status.inventory"] = inventoryOf(objects)
		}
		if r.fault == nil {
			r.fault = r.prune(ctx, r.obj, objects, isKeptByHelm)
		}
		if r.fault == nil && !settings.DisableWait {
			r.fault = r.awaitHealthy(ctx, objects, r.timeout())
		}
		r.next.Version = len(r.history) + 1
		r.next.Status = "failed"
		r.next.LastDeployed = metav1.Now()
		if r.fault == nil {
			for i := range r.history {
				r.history[i].Status = strings.Replace(r.history[i].Status, "deployed", "superseded", 1)
			}
			r.next.Status = "deployed"
		} else {
			r.failures++
		}
		r.history = slices.Insert(r.history, 0, r.next)
		if r.fault == nil || r.failures > settings.Remediation.Retries {
			return nil
		}
	}
}

func (r *releasing) renderChart(ctx context.Context) ([]live, error) {
	options := &spec.Helm{
		ReleaseName: r.next.Name,
		Values:      object.Canonical(r.values),
		SkipCRDs:    r.spec.Install.CRDs == "Skip",
	}
	for _, renderer := range r.spec.PostRenderers {
		options.Patches = append(options.Patches, renderer.Kustomize.Patches...)
	}
	objects, err := r.render(ctx, spec.Application{
		Name: r.obj.GetName(), Destination: spec.Destination{Namespace: r.next.Namespace},
		Sources: []spec.Source{{RepoURL: "artifact", Path: cmp.Or(r.chart.dir, "."), Helm: options}},
	}, fixedFiles{r.chart.files}, nil)
	objects = slices.DeleteFunc(objects, func(obj live) bool { return obj.GetAnnotations()["helm.sh/hook"] != "" })
	for _, obj := range objects {
		mark(obj, r.spec.CommonMetadata.Labels, r.spec.CommonMetadata.Annotations)
		mark(obj, originLabels(r.obj), nil)
		mark(obj, map[string]string{"app.kubernetes.io/managed-by": "Helm"},
			map[string]string{
				"meta.helm.sh/release-name": r.next.Name, "meta.helm.sh/release-namespace": r.next.Namespace,
			})
	}
	return objects, err
}

func (r *releasing) applyObjects(ctx context.Context, objects []live) error {
	if r.spec.Install.CreateNamespace {
		if err := r.ensureNamespace(ctx, r.next.Namespace, helmManager); err != nil {
			return err
		}
	}
	return r.applyAll(ctx, objects, applying{manager: helmManager})
}

func isKeptByHelm(obj live) bool {
	return object.MarkersOf(obj).Keep || object.KindOf(obj) == object.CRD
}

func (f *flux) uninstall(ctx context.Context, obj live) error {
	if err := f.prune(ctx, obj, nil, isKeptByHelm); err != nil || fieldAt(obj, "spec.chart") == nil {
		return err
	}
	return f.remove(ctx, helmCharts.named(f.namespace, chartRef(obj).Name), metav1.DeletePropagationBackground)
}
