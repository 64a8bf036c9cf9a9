package wait

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
)

// RereadSettled reads items into the session's snapshot, once those that are being deleted have gone.
func RereadSettled(ctx context.Context, s *session.Session, items []record.Item) error {
	for {
		if err := s.Reread(ctx, items); err != nil {
			return err
		}
		if waited, err := Terminating(ctx, s.Progress, s.Live, items); !waited || err != nil {
			return err
		}
	}
}
