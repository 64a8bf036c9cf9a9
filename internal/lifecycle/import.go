package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ImportID is what an import names.
type ImportID struct {
	// ID is "<control namespace>/<name>".
	ID string
	// EngineName is the engine that goes before the id, as in "argocd:argocd/shop", or empty.
	EngineName string
}

// ParseImportID reads "[<engine>:]<control namespace>/<name>".
func ParseImportID(text string) (ImportID, error) {
	parsed := ImportID{ID: text}
	if prefix, rest, _ := strings.Cut(text, ":"); slices.Contains(spec.EngineNames, prefix) {
		parsed = ImportID{ID: rest, EngineName: prefix}
	}
	return parsed, ValidateID(parsed.ID)
}

// ValidateID refuses a text that is not "<control namespace>/<name>".
func ValidateID(id string) error {
	namespace, name := record.SplitID(id)
	if spec.ValidateNamespace(namespace) != nil || spec.ValidateName(name) != nil {
		return hint.With(fmt.Errorf("%q is no id", id),
			"The id is <control_namespace>/<name>, such as %s/shop.", spec.Direct.ControlNamespace())
	}
	return nil
}

// GuessEngine returns the engine of a resource that has no record to say it: the named engine, or else the one whose
// default control namespace the id has, or else fallback.
func (i ImportID) GuessEngine(fallback spec.Engine) spec.Engine {
	if i.EngineName != "" {
		return spec.EngineNamed(i.EngineName)
	}
	namespace, _ := record.SplitID(i.ID)
	for _, candidate := range spec.Engines() {
		if candidate.ControlNamespace() == namespace {
			return candidate
		}
	}
	return fallback
}

// CheckConnectionIsKnown refuses an import while some of the provider's attributes have no value.
func CheckConnectionIsKnown(unknown []string) error {
	if len(unknown) == 0 {
		return nil
	}
	return hint.With(errors.New("the provider's "+strings.Join(unknown, " and ")+" is not known yet"),
		"First apply what it depends on, with -target.")
}

// Imported is what an import has found: a record or, without one, a manifest that a controller runs.
// The refresh that follows finds the rest.
type Imported struct {
	Engine spec.Engine
	// Arguments are those of the record's last apply. They are nil if it has none.
	Arguments json.RawMessage

	// Manifest is the running Application or ApplicationSet, in YAML, or empty if a record was found.
	// Like a resource that was moved in, such a resource has no id until its first apply.
	Manifest string
	// Memory is the private state that goes with Manifest.
	Memory plan.Memory
}

// Import finds an application or a set for a resource of a kind, spec.ApplicationKind or spec.SetKind.
func (a Applications) Import(ctx context.Context, id ImportID, kind schema.GroupKind) (Imported, error) {
	if err := CheckConnectionIsKnown(a.shared.options.Unknown); err != nil {
		return Imported{}, err
	}
	rec, err := a.shared.run.Record(ctx, id.ID)
	if err != nil {
		return Imported{}, err
	}
	if rec != nil || !spec.EngineNamed(id.EngineName).Capabilities().TakesManifest {
		return importRecord(id, kind, rec)
	}
	namespace, name := record.SplitID(id.ID)
	manifest := &unstructured.Unstructured{}
	manifest.SetGroupVersionKind(kind.WithVersion(spec.ArgoCDVersion))
	manifest.SetNamespace(namespace)
	manifest.SetName(name)
	live, err := a.shared.run.Live(ctx, object.IDOf(cluster.Home, manifest), manifest)
	if err != nil {
		return Imported{}, err
	}
	return importRunning(spec.EngineNamed(id.EngineName), manifest, live)
}

// importRecord refuses a record that is missing, or that is not what the import says.
func importRecord(id ImportID, kind schema.GroupKind, rec *record.Record) (Imported, error) {
	if rec == nil {
		return Imported{}, hint.With(fmt.Errorf("the cluster has no record of %s", id.ID),
			"Import finds what this provider has applied. "+
				"To take over objects that something else has made, set adopt = true.")
	}
	_, name := record.SplitID(id.ID)
	isSet := rec.Applications[name].IsSet()
	if len(rec.Applications) > 0 && isSet != (kind == spec.SetKind) {
		typeName := "gitops_application"
		if isSet {
			typeName = "gitops_application_set"
		}
		return Imported{}, hint.With(fmt.Errorf("%s is a %s", id.ID, typeName), "Import it into a resource of that type.")
	}
	if recorded := rec.Engine.Name(); id.EngineName != "" && id.EngineName != recorded {
		return Imported{}, hint.With(fmt.Errorf("%s has the engine %s", id.ID, recorded),
			"Import it as %s:%s, and change the engine afterwards.", recorded, id.ID)
	}
	return Imported{Engine: rec.Engine, Arguments: rec.Arguments}, nil
}

// importRunning takes an Application or a set that something else has made, if it stands by itself.
// manifest has only the type and the name. live may be nil.
func importRunning(engine spec.Engine, manifest, live *unstructured.Unstructured) (Imported, error) {
	id := object.IDOf(cluster.Home, manifest)
	if live == nil {
		return Imported{}, hint.With(fmt.Errorf("the cluster has neither a record nor %s", id),
			"Check the namespace and the name.")
	}
	// An application that manages itself is its own parent.
	_, parent := owner.Deliverer(live)
	hasParent := parent != "" && parent != id.Name
	if hasParent || owner.Of(live) != "" {
		return Imported{}, hint.With(fmt.Errorf("%s %s", id, owner.Describe(live)),
			"Import that one, or take this one out of it first.")
	}
	text, err := yaml.JSONToYAML([]byte(object.Canonical(plan.ManifestOf(live).Object)))
	memory := plan.Memory{Predecessor: owner.Predecessor{Object: id}}
	return Imported{Engine: engine, Manifest: string(text), Memory: memory}, err
}
