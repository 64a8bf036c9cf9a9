package lifecycle

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestImportIDs(t *testing.T) {
	for _, test := range []struct {
		text, id string
		engine   spec.Engine
		err      string
	}{
		{text: "team/shop", id: "team/shop", engine: spec.Flux},
		{text: "gitops-system/shop", id: "gitops-system/shop", engine: spec.Direct},
		{text: "argocd/shop", id: "argocd/shop", engine: spec.ArgoCD},
		{text: "direct:argocd/shop", id: "argocd/shop", engine: spec.Direct},
		{text: "shop", err: "is no id"},
		{text: "unknown:team/shop", err: "is no id"},
	} {
		got, err := ParseImportID(test.text)
		checkError(t, err, test.err)
		if guess := got.GuessEngine(spec.Flux); err == nil && (got.ID != test.id || guess != test.engine) {
			t.Errorf("%s: got %s under %s", test.text, got.ID, guess.Name())
		}
	}
}

func TestWhichRecordsCanBeImported(t *testing.T) {
	of := func(kind schema.GroupKind) *record.Record {
		root := record.Application{Identity: object.ID{Group: kind.Group, Kind: kind.Kind}}
		return &record.Record{Engine: spec.Flux, Applications: record.Applications{"shop": root}}
	}
	for _, test := range []struct {
		name, engineName string
		into             schema.GroupKind
		record           *record.Record
		want             string
	}{
		{"an application", "", spec.ApplicationKind, of(spec.ApplicationKind), ""},
		{"a set, with its engine", "flux", spec.SetKind, of(spec.SetKind), ""},
		{"a record that has no root yet", "", spec.SetKind, &record.Record{}, ""},
		{"no record", "", spec.ApplicationKind, nil, "the cluster has no record of " + shopID},
		{"a set as an application", "", spec.ApplicationKind, of(spec.SetKind), "is a gitops_application_set\n"},
		{"an application as a set", "", spec.SetKind, of(spec.ApplicationKind), "is a gitops_application\n"},
		{"another engine", "direct", spec.SetKind, of(spec.SetKind), "Import it as flux:" + shopID},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := importRecord(ImportID{ID: shopID, EngineName: test.engineName}, test.into, test.record)
			checkError(t, err, test.want)
		})
	}
}

func TestWhichRunningApplicationsCanBeImported(t *testing.T) {
	named := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"kind": "Application", "metadata": map[string]any{"name": "shop"}}}
	}
	annotated := func(key, value string) *unstructured.Unstructured {
		live := named()
		live.SetAnnotations(map[string]string{key: value, corev1.LastAppliedConfigAnnotation: "{}"})
		live.Object["spec"] = map[string]any{"project": "retail"}
		live.Object["status"] = map[string]any{}
		return live
	}
	for _, test := range []struct {
		name string
		live *unstructured.Unstructured
		want string
	}{
		{"it stands by itself", annotated("note", "a"), ""},
		{"it manages itself", annotated(owner.ArgoTrackingKey, "shop:argoproj.io/Application:argocd/shop"), ""},
		{"it has a parent", annotated(owner.ArgoTrackingKey, "root:argoproj.io/Application:argocd/shop"), "Import that one"},
		{"it is a resource's", annotated(owner.Key, "argocd/root"), "Import that one"},
		{"it does not exist", nil, "neither a record nor"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := importRunning(spec.ArgoCD, named(), test.live)
			checkError(t, err, test.want)
			if err != nil {
				return
			}
			hasTooMuch := strings.Contains(got.Manifest, "status") || strings.Contains(got.Manifest, "last-applied")
			if hasTooMuch || !strings.Contains(got.Manifest, "project: retail") {
				t.Errorf("the manifest is:\n%s", got.Manifest)
			}
			if !got.Memory.Predecessor.Has(test.live) {
				t.Errorf("the first apply may not take it from %s", got.Memory.Predecessor)
			}
		})
	}
}
