package remove

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// giveBack leaves a borrowed object to whoever had it before. If the resource's fields cannot be taken out, they stay.
func giveBack(
	ctx context.Context, s *session.Session, decision prune.Decision, at live.Endpoint, obj *unstructured.Unstructured,
) error {
	entry := s.Inventory.Entry(decision.ID)
	isBesideSparedClaims := s.SparedClaims.AreBeside(decision.ID)
	return s.Owners.UnlessTaken(ctx, at, obj, func(latest *unstructured.Unstructured, _ string) error {
		switch {
		case !decision.GivesBack:
		case decision.Data.HasPassword && isBesideSparedClaims:
			s.Warnings.Addf("%s keeps the source's fields, which may be the password to the claims that stay.", entry.ID)
		case entry.Loan == nil:
			s.Warnings.Addf("%s keeps the source's fields, since their earlier values were lost with the record.", entry.ID)
		default:
			err := at.Client.Replace(ctx, at.Resource, latest, adopt.GivenBack(entry.Loan, latest))
			if !cluster.RefusesContent(err) {
				return err
			}
			// The server's words may quote an earlier value of a Secret.
			s.Warnings.Addf("%s keeps the source's fields, since the server refuses it without them.", entry.ID)
		}
		return at.Client.Replace(ctx, at.Resource, latest, adopt.Unmarked(latest))
	})
}
