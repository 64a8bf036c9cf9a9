package cli

import (
	"os"
	"path/filepath"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// allowAskPass lets GIT_ASKPASS log in to the servers of the roots that no pull request can have written.
func allowAskPass(run *plan.Run, roots []*root) {
	for _, r := range roots {
		if r.isUsersOwn {
			run.Sources.AllowAskPass(pin.RepositoriesOf(r.Root)...)
		}
	}
}

// isUsersOwn reports whether an argument is standard input, or a file that is in no checkout.
func (p Process) isUsersOwn(name string) bool {
	return name == "-" || !isInCheckout(p.path(name)) && !isInCheckout(resolved(p.path(name)))
}

// isInCheckout does not ask git, which committed files can lead to take their directory for a bare repository.
func isInCheckout(path string) bool {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return true
		}
	}
	return false
}
