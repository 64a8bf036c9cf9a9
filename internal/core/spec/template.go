package spec

import (
	"maps"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// A set's template from the configuration holds things that Argo CD has no field for.
// They travel under this key, so that they are filled in with everything else.
const extrasKey = "configuration"

// SourceExtras are the settings of one source that Argo CD has no field for.
type SourceExtras struct {
	Objects []string         `json:"objects"`
	Values  []string         `json:"values,omitempty"`
	Patches []KustomizePatch `json:"patches,omitempty"`
}

func extrasOf(sources []Source) []SourceExtras {
	extras := make([]SourceExtras, len(sources))
	for i, source := range sources {
		extras[i].Objects = source.Objects
		if source.Helm != nil {
			extras[i].Values = source.Helm.ValueLayers
			extras[i].Patches = source.Helm.Patches
		}
	}
	return extras
}

// Template is an application with templates in its strings.
type Template struct {
	Application
	Labels, Annotations map[string]string
}

// Manifest returns the template as an ApplicationSet has it.
func (t Template) Manifest() (map[string]any, error) {
	type metadata struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	}
	type applicationSpec struct {
		Project           string             `json:"project,omitempty"`
		Destination       Destination        `json:"destination"`
		Sources           []Source           `json:"sources"`
		IgnoreDifferences []IgnoreDifference `json:"ignoreDifferences,omitempty"`
		Extras            []SourceExtras     `json:"configuration"`
	}
	typed := struct {
		Metadata metadata        `json:"metadata"`
		Spec     applicationSpec `json:"spec"`
	}{
		Metadata: metadata{t.Name, t.Labels, t.Annotations},
		Spec:     applicationSpec{t.Project, t.Destination, t.Sources, t.IgnoreDifferences, extrasOf(t.Sources)},
	}
	var manifest map[string]any
	err := recode(typed, &manifest)
	return manifest, err
}

// FromTemplate reads an Application that was generated from a Template. It returns the
// manifest without the configuration's own fields, which may hold inline Secrets.
func FromTemplate(manifest map[string]any) (Application, map[string]any, error) {
	application, err := decodeApplication(manifest)
	if err != nil {
		return Application{}, nil, err
	}
	fields := maps.Clone(object.Map(manifest, "spec"))
	var extras []SourceExtras
	if err := recode(fields[extrasKey], &extras); err != nil {
		return Application{}, nil, err
	}
	for i := range min(len(extras), len(application.Sources)) {
		source := &application.Sources[i]
		source.Objects = extras[i].Objects
		if source.Helm != nil {
			source.Helm.ValueLayers = extras[i].Values
			source.Helm.Patches = extras[i].Patches
		}
	}
	application = application.WithDollarsEscaped()
	application.Policy.Prune = true
	delete(fields, extrasKey)
	shown := maps.Clone(manifest)
	shown["spec"] = fields
	return application, shown, nil
}

// TakeExtras removes the configuration's own fields from the spec of a Template's manifest, and returns them.
func TakeExtras(fields map[string]any) (extras []SourceExtras) {
	// Template.Manifest has written the extras, so they decode.
	_ = recode(fields[extrasKey], &extras)
	delete(fields, extrasKey)
	return extras
}
