package flux

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatAStatusSays(t *testing.T) {
	condition := func(kind, status, reason string, generation int) string {
		return fmt.Sprintf("{type: %s, status: '%s', reason: %s, observedGeneration: %d},", kind, status, reason, generation)
	}
	ready := condition("Ready", "True", "Succeeded", 2)
	failed := condition("Ready", "False", "UpgradeFailed", 2)
	for name, c := range map[string]struct{ conditions, want string }{
		"a new object":              {"", "undecided"},
		"ready":                     {ready, "ready"},
		"ready at an earlier spec":  {condition("Ready", "True", "Succeeded", 1), "undecided"},
		"failed at an earlier spec": {condition("Ready", "False", "UpgradeFailed", 1), "undecided"},
		"ready, and at work again":  {ready + condition("Reconciling", "True", "Progressing", 2), "undecided"},
		"under way":                 {condition("Ready", "Unknown", "Progressing", 2), "undecided"},
		"failed":                    {failed, "failed"},
		"failed, and retrying":      {failed + condition("Reconciling", "True", "ProgressingWithRetry", 2), "failed"},
		"out of retries":            {failed + condition("Stalled", "True", "RetriesExceeded", 2), "stalled"},
		"waiting for its source":    {condition("Ready", "False", "SourceNotReady", 2), "worth another request"},
		"waiting for an artifact":   {condition("Ready", "False", "ArtifactFailed", 2), "worth another request"},
		"still frozen":              {condition("Ready", "False", "DependencyNotReady", 2), "worth another request"},
		"a conflict": {
			"{type: Ready, status: 'False', reason: UpgradeFailed, observedGeneration: 2, message: the object has been modified}",
			"worth another request",
		},
	} {
		s := control.Decode[state](sample.Object("{metadata: {generation: 2}, status: {conditions: [" + c.conditions + "]}}"))
		var got string
		switch {
		case s.isReady():
			got = "ready"
		case !s.isDecided():
			got = "undecided"
		case s.isPassing():
			got = "worth another request"
		case s.isStalled():
			got = "stalled"
		default:
			got = "failed"
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichRevisionIsDeployed(t *testing.T) {
	const commit, other = "0123456789abcdef0123456789abcdef01234567", "fedcba9876543210fedcba9876543210fedcba98"
	for name, c := range map[string]struct {
		status, reviewed string
		isChartFromGit   bool
		isReviewed       bool
		at               string
	}{
		"a branch's commit":  {"lastAppliedRevision: 'main@sha1:" + commit + "'", commit, false, true, commit},
		"a pinned commit":    {"lastAppliedRevision: 'sha1:" + commit + "'", commit, false, true, commit},
		"another commit":     {"lastAppliedRevision: 'main@sha1:" + other + "'", commit, false, false, other},
		"an image's digest":  {"lastAppliedRevision: 'v1@sha256:" + commit + "'", "sha256:" + commit, false, true, "sha256:" + commit},
		"a chart's version":  {"history: [{chartVersion: 1.1.0}, {chartVersion: 1.0.0}]", "v1.1.0", false, true, "1.1.0"},
		"an earlier release": {"history: [{chartVersion: 1.1.0}, {chartVersion: 1.0.0}]", "1.0.0", false, false, "1.1.0"},
		"a chart from git":   {"history: [{chartVersion: 1.0.0+" + commit[:12] + "}]", commit, true, true, commit[:12]},
		"an older one":       {"history: [{chartVersion: 1.0.0+" + other[:12] + "}]", commit, true, false, other[:12]},
		"nothing yet":        {"", commit, false, false, ""},
	} {
		deployed := control.Decode[state](sample.Object("{status: {" + c.status + "}}")).deployed()
		isReviewed, at := isRevision(deployed, c.reviewed), revisionIn(deployed, c.isChartFromGit)
		if isReviewed != c.isReviewed || at != c.at {
			t.Errorf("%s: got %t at %q, want %t at %q", name, isReviewed, at, c.isReviewed, c.at)
		}
	}
}

func TestInventoryEntries(t *testing.T) {
	for id, want := range map[string]string{
		"shop_web_apps_Deployment":                           "apps/v1 Deployment.apps shop/web",
		"_shop__Namespace":                                   "v1 Namespace shop",
		"_system__web_rbac.authorization.k8s.io_ClusterRole": "rbac.authorization.k8s.io/v1 ClusterRole.rbac.authorization.k8s.io system:web",
		"shop_web": "",
	} {
		var got string
		if item, isValid := (inventoryEntry{ID: id, Version: "v1"}).item(); isValid {
			got = item.APIVersion + " " + item.ID.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func named(kind, name string) *unstructured.Unstructured {
	return sample.Entry(kind + " flux-system/" + name).Object()
}

func TestOnlyAConsumersOwnInputsCountForAFreeze(t *testing.T) {
	release := sample.Object(`{kind: HelmRelease, metadata: {name: shop}, spec: {
		chart: {spec: {sourceRef: {kind: GitRepository, name: shop}}}, valuesFrom: [{kind: Secret, name: values}]}}`)
	changed := []*unstructured.Unstructured{
		release, named("GitRepository", "shop"), named("Secret", "values"), named("Secret", "shop"), named("GitRepository", "shop-2"),
	}
	if got := countInputs(release, changed); got != 3 {
		t.Errorf("got %d, want the release, its source and its values", got)
	}
}

func TestConsumersAreInTheOrderOfTheSources(t *testing.T) {
	const release, kustomization = "HelmRelease.helm.toolkit.fluxcd.io", "Kustomization.kustomize.toolkit.fluxcd.io"
	objects := []*unstructured.Unstructured{
		named(release, "shop-10"), named("Secret", "shop"), named(kustomization, "shop-2"), named(release, "shop"),
	}
	var got []string
	for _, consumer := range consumers(delegate.Subject{Objects: objects}) {
		got = append(got, consumer.GetName())
	}
	if fmt.Sprint(got) != "[shop shop-2 shop-10]" {
		t.Errorf("got %q", got)
	}
}
