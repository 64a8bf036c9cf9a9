package lifecycle

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
)

// managed is the ordinary mode: the resource owns its objects from its create until its destroy.
type managed struct{ shared *shared }

func (m managed) refresh(ctx context.Context, request RefreshRequest, out *Messages) Refreshed {
	m.shared.notes().remove(request.Prior.subject())
	refreshed := refresh(ctx, m.shared, request, out)
	if refreshed.Instance != nil {
		m.shared.roster.noteMember(*refreshed.Instance, false)
	}
	return refreshed
}

func (m managed) plan(ctx context.Context, request PlanRequest, out *Messages) Planned {
	if request.Prior.ID != "" {
		// If this update turns into a replacement, the plan of its create follows.
		m.shared.roster.noteMember(request.Prior, true)
		m.shared.notes().remove(request.Prior.subject())
	}
	if request.Creating && !request.IDIsUnknown {
		request.noted = noteReplacement(ctx, m.shared, request).Memory
	}
	if replaced, found := m.shared.roster.replacedBy(request.Config.Input.ID(), request.Replaced.ID); found {
		isTainted := request.Replaced.ID == ""
		// The successor of a failed create resumes it.
		isResumed := isTainted && replaced.State.Memory.Applies == 0
		if request.Creating && !isResumed {
			guardReplacedData(replaced, isTainted, out)
		}
		resumable := m.shared.roster.resumableBy(request.Config.Input.Root.Engine)
		if request.Creating && isResumed && slices.Contains(resumable, replaced.ID) {
			out.WarnOf(replaced.name(), warncode.Resumed, "Terraform counts a destroy, but the objects stay in place. "+
				"The apply deletes only those that the sources no longer render.")
		}
	}
	terms := ownership{adoption: adoptionOf(request.Config, request.Prior), isExclusive: true}
	return planChange(ctx, m.shared, request, terms, out)
}

func (m managed) apply(ctx context.Context, request ApplyRequest, out *Messages) Applied {
	m.shared.claims.yields.await(ctx)
	return apply(ctx, m.shared, request, adoptionOf(request.Config, request.Prior), out)
}

func (m managed) destroy(ctx context.Context, request DestroyRequest, out *Messages) *Instance {
	return destroy(ctx, m.shared, request, m.shared.engine.Destroy, out)
}

// adoptionOf returns which objects of others an apply may take. Only the apply that turns adopt on takes back what
// another resource has taken. Otherwise two resources with adopt would take an object from each other at every run.
func adoptionOf(config Config, prior Instance) adopt.Mode {
	switch {
	case !config.Adopt:
		return adopt.Nothing
	case prior.Adopt:
		return adopt.New
	}
	return adopt.All
}
