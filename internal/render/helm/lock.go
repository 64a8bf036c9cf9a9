package helm

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// lockedDependencies returns what a build is to get: the entries of the lock
// file, or without one the chart's own, with their ranges.
func lockedDependencies(parent *chart.Chart) ([]*chart.Dependency, error) {
	wanted, lock := parent.Metadata.Dependencies, parent.Lock
	for _, dependency := range wanted {
		if name := dependency.Repository; strings.HasPrefix(name, "@") || strings.HasPrefix(name, "alias:") {
			return nil, hint.With(fmt.Errorf("dependency %s: %s is a name from `helm repo add`, "+
				"which the provider does not read", dependency.Name, name),
				"Write the repository's URL in its place.")
		}
	}
	if lock == nil {
		return wanted, nil
	}
	inStep := lock.Digest == digestOf([2][]*chart.Dependency{wanted, lock.Dependencies})
	outOfStep := "the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml)"
	if parent.Metadata.APIVersion == chart.APIVersionV1 {
		// Helm 2 made its digest in another way.
		inStep = inStep || lock.Digest == digestOf(map[string][]*chart.Dependency{"dependencies": wanted})
		outOfStep = "the lock file (requirements.lock) is out of sync with the dependencies file (requirements.yaml)"
	}
	if !inStep || slices.Contains(lock.Dependencies, nil) {
		return nil, hint.With(errors.New(outOfStep), "Run `helm dependency update`, and commit the lock file.")
	}
	return lock.Dependencies, nil
}

// digestOf makes a lock file's digest as Helm does. Helm's own function is in an internal package.
func digestOf[T any](dependencies T) string {
	// They were read from JSON, so this cannot fail.
	text, _ := json.Marshal(dependencies)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
