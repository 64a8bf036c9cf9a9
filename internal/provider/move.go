package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

var _ resource.ResourceWithMoveState = (*treeResource)(nil)

// MoveState gets neither the configuration nor the cluster. So it makes a state with no
// id, which remembers whose objects it may take, and whose first update is a create.
func (r *treeResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		predecessor, err := predecessorOf(req.SourceTypeName, req.SourceRawState.JSON)
		if err != nil {
			addError(&resp.Diagnostics, fmt.Sprintf("Cannot move a %s to gitops%s", req.SourceTypeName, r.kind.typeName()), err,
				"Use a removed block with destroy = false in place of the moved block, and set adopt = true.")
			return
		}
		stateType := resp.TargetState.Raw.Type()
		resp.TargetState.Raw = nullAttributes(stateType).object(stateType)
		saveMemory(ctx, resp.TargetPrivate, plan.Memory{Predecessor: predecessor}, &resp.Diagnostics)
	}}}
}

// predecessorOf reads the state of another provider's resource.
func predecessorOf(typeName string, state []byte) (owner.Predecessor, error) {
	var source struct {
		Name, Namespace string
		Manifest        json.RawMessage
	}
	var manifest struct{ Value map[string]any }
	switch {
	case typeName != "helm_release" && typeName != "kubernetes_manifest":
		return owner.Predecessor{}, hint.With(errors.New("it is of another type"), "Only a helm_release and a kubernetes_manifest can be moved.")
	case json.Unmarshal(state, &source) != nil:
	case typeName == "helm_release" && source.Name != "":
		return owner.Predecessor{Release: source.Name, Namespace: cmp.Or(source.Namespace, "default")}, nil
	case json.Unmarshal(source.Manifest, &manifest) == nil:
		if id := object.IDOf("", &unstructured.Unstructured{Object: manifest.Value}); id.Name != "" {
			return owner.Predecessor{Object: id}, nil
		}
	}
	return owner.Predecessor{}, errors.New("its state has no name")
}
