package flux

import (
	"fmt"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

type kustomizationSpec struct {
	consumerSpec
	spec.FluxEdits
	SourceRef  reference    `json:"sourceRef"`
	Prune      bool         `json:"prune"`
	PostBuild  *postBuild   `json:"postBuild"`
	Ignore     []ignoreRule `json:"ignore"`
	Decryption struct {
		Provider string `json:"provider"`
	} `json:"decryption"`
}

type postBuild struct {
	Substitute         map[string]string `json:"substitute"`
	SubstituteFrom     []dataReference   `json:"substituteFrom"`
	SubstituteStrategy string            `json:"substituteStrategy"`
}

func (r *resolution) kustomization() error {
	fields, err := specOf[kustomizationSpec](r.manifest)
	if err != nil {
		return err
	}
	r.consume(fields.consumerSpec)
	r.ignore(fields.Ignore)
	r.node.Application.Policy.Prune = fields.Prune
	r.node.Application.Destination.Namespace = fields.TargetNamespace
	r.build.Kustomize = &spec.FluxKustomize{FluxEdits: fields.FluxEdits}
	// The bootstrap of a guessed root may have set anything.
	isGuessed := r.Root.isOf(r.id) && r.Root.IsGuessed
	r.build.Kustomize.Decrypts = fields.Decryption.Provider == "sops" || isGuessed
	if isGuessed && len(r.Root.Files) > 0 {
		r.build.Kustomize.Files = r.Root.Files
		r.build.OriginLabels = nil
	}
	r.noteRetired(object.Map(r.manifest.Object, "spec"))

	if r.build.Artifact, err = r.artifact(r.id.Namespace, fields.SourceRef, nil); err != nil {
		return fmt.Errorf("sourceRef: %w", err)
	}
	if fields.PostBuild != nil {
		r.build.Kustomize.Variables, err = r.variables(*fields.PostBuild)
	}
	return err
}

// noteRetired names the fields for patches that only Flux's beta APIs have.
func (r *resolution) noteRetired(fields map[string]any) {
	for _, field := range []string{"patchesStrategicMerge", "patchesJson6902"} {
		if fields[field] != nil {
			r.node.Gaps = append(r.node.Gaps, gap.Gap{
				Part: field, Reason: "It is not applied, since Flux has dropped it", Remedy: "Move its entries to patches.",
			})
		}
	}
}

// variables returns nil if Flux would substitute nothing.
func (r *resolution) variables(post postBuild) (*spec.Variables, error) {
	variables := &spec.Variables{Values: map[string]string{}, Final: map[string]bool{}}
	isOnlyOptional := true
	for _, from := range post.SubstituteFrom {
		d, err := r.data(from)
		if err != nil {
			return nil, fmt.Errorf("substituteFrom: %w", err)
		}
		isAbsent := d.isMissing && from.Optional
		if d.hasOtherKeys && !isAbsent {
			variables.Overriding = append(variables.Overriding, d.String())
			clear(variables.Final)
		}
		for key, value := range d.values {
			variables.Final[key] = true
			variables.Values[key] = r.shown(d, key, strings.ReplaceAll(value, "\n", ""))
		}
		switch {
		case d.hasOtherKeys:
			variables.Unread = append(variables.Unread, d.String())
		case d.maker != "":
			variables.Made = append(variables.Made, d.String())
		}
		if d.isMissing && !from.Optional {
			r.node.Gaps = append(r.node.Gaps, gap.Gap{
				Part:   "substituteFrom",
				Reason: fmt.Sprintf("%s: %s names %s", r.manifest.Origin, name(r.id), d),
				Remedy: "Flux fails unless something else makes it.",
			})
		}
		isOnlyOptional = isOnlyOptional && isAbsent
	}
	for key, value := range post.Substitute {
		variables.Final[key] = true
		variables.Values[key] = strings.ReplaceAll(value, "\n", "")
	}
	mayHaveSome := len(variables.Values) > 0 || len(variables.Unread) > 0 && !isOnlyOptional
	if !mayHaveSome && post.SubstituteStrategy != "Always" {
		return nil, nil
	}
	return variables, nil
}
