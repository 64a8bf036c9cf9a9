package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "sigs.k8s.io/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// argoApplication is the part of an Application that bears on what is applied.
type argoApplication struct {
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec struct {
		Project           string             `json:"project"`
		Destination       Destination        `json:"destination"`
		Source            *Source            `json:"source"`
		Sources           []Source           `json:"sources"`
		SourceHydrator    json.RawMessage    `json:"sourceHydrator"`
		IgnoreDifferences []IgnoreDifference `json:"ignoreDifferences"`
		SyncPolicy        struct {
			Automated struct {
				Enabled    *bool `json:"enabled"`
				Prune      bool  `json:"prune"`
				AllowEmpty bool  `json:"allowEmpty"`
			} `json:"automated"`
			SyncOptions              []string        `json:"syncOptions"`
			Retry                    json.RawMessage `json:"retry"`
			ManagedNamespaceMetadata json.RawMessage `json:"managedNamespaceMetadata"`
		} `json:"syncPolicy"`
	} `json:"spec"`
}

// OnlyManifest returns the one object in text, which must be of the given kind.
func OnlyManifest(text string, kind schema.GroupKind) (object.Manifest, error) {
	manifests, err := object.Decode("manifest", []byte(text))
	if err != nil {
		return object.Manifest{}, err
	}
	const next = "Give exactly one %s. Other objects go into a source's objects."
	if len(manifests) != 1 {
		return object.Manifest{}, hint.With(fmt.Errorf("the manifest holds %d objects", len(manifests)), next, kind)
	}
	if found := object.KindOf(manifests[0].Unstructured); found != kind {
		return object.Manifest{}, hint.With(fmt.Errorf("the manifest is of kind %s", found), next, kind)
	}
	return manifests[0], nil
}

// FromManifest reads an Argo CD Application. Call Validate on the result.
func FromManifest(manifest map[string]any) (Application, error) {
	application, err := decodeApplication(manifest)
	for i := range application.Sources {
		// To Argo CD, such a URL names the whole artifact.
		source := &application.Sources[i]
		onlyLendsFiles := source.Ref != "" && source.Path == "" && source.Chart == ""
		if source.IsOCI() && !onlyLendsFiles {
			source.Chart = ""
			source.Path = cmp.Or(source.Path, ".")
		}
	}
	return application, err
}

// decodeApplication leaves a chart beside an oci:// URL, which in HCL names a chart in that registry.
func decodeApplication(manifest map[string]any) (Application, error) {
	var argo argoApplication
	if err := kubejson.UnmarshalCaseSensitivePreserveInts([]byte(object.Canonical(manifest)), &argo); err != nil {
		return Application{}, hint.With(errors.New(strings.TrimPrefix(err.Error(), "json: ")),
			"Correct the type of that field. Revisions and parameter values that look like numbers need quotes.")
	}
	if len(argo.Spec.SourceHydrator) > 0 && string(argo.Spec.SourceHydrator) != "null" {
		return Application{}, hint.With(errors.New("sourceHydrator is not supported"),
			"Name the dry source, or the hydrated branch, as the source.")
	}
	syncPolicy := argo.Spec.SyncPolicy
	isAutomationOff := syncPolicy.Automated.Enabled != nil && !*syncPolicy.Automated.Enabled
	application := Application{
		Name:              argo.Metadata.Name,
		Namespace:         argo.Metadata.Namespace,
		Project:           argo.Spec.Project,
		Destination:       argo.Spec.Destination,
		Sources:           argo.Spec.Sources,
		IgnoreDifferences: argo.Spec.IgnoreDifferences,
		Policy: Policy{
			Prune:      syncPolicy.Automated.Prune && !isAutomationOff,
			AllowEmpty: syncPolicy.Automated.AllowEmpty,
			// An apply is a manual sync, which heals whatever selfHeal says.
			SelfHeal:        true,
			CreateNamespace: !slices.Contains(syncPolicy.SyncOptions, "CreateNamespace=false"),
			SyncOptions:     syncPolicy.SyncOptions,
		},
	}
	// Repositories have retry and managedNamespaceMetadata in odd forms. Neither decides
	// what is rendered, so neither may fail the application.
	_ = json.Unmarshal(syncPolicy.Retry, &application.Policy.Retry)
	application.HasNamespaceMetadata = bytes.Contains(syncPolicy.ManagedNamespaceMetadata, []byte(`":"`))
	if source := argo.Spec.Source; len(application.Sources) == 0 && source != nil {
		if source.Path == "" && source.Chart == "" {
			source.Path = "."
		}
		application.Sources = []Source{*source}
	}
	application.Idle = idleFieldsOfApplication(manifest, application)
	return application, nil
}
