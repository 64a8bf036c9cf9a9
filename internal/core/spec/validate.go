package spec

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Validate reports the first thing that keeps an application from being rendered.
func (a Application) Validate() error {
	if err := ValidateName(a.Name); err != nil {
		return err
	}
	if namespace := a.Destination.Namespace; namespace != "" {
		if err := ValidateNamespace(namespace); err != nil {
			return err
		}
	}
	if a.Destination.Name != "" && a.Destination.Server != "" {
		return hint.With(errors.New("the destination has both a name and a server"), "Keep one of them.")
	}
	if len(a.Sources) == 0 {
		return hint.With(errors.New("the application has no source"), "Give it at least one.")
	}
	for i, source := range a.Sources {
		if source.RepoURL == "" && source.Objects == nil {
			return hint.With(fmt.Errorf("source %d has no repository", i+1), "Set its repoURL.")
		}
	}
	return nil
}

// Names leave room for the prefix of the record's Secret.
const maxNameLength = 240

// ValidateName checks the name of an application.
func ValidateName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > maxNameLength {
		return hint.With(fmt.Errorf("%q is not a valid application name", name),
			"Use at most %d lower-case letters, digits, dashes and dots, starting and ending with a letter or digit.",
			maxNameLength)
	}
	return nil
}

// ValidateNamespace checks the name of a namespace.
func ValidateNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return hint.With(fmt.Errorf("%q is not a valid namespace", name),
			"Use at most 63 lower-case letters, digits and dashes, starting and ending with a letter or digit.")
	}
	return nil
}
