package cluster

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API server tells these refusals apart only by their words.

// IsUnanswered reports that an admission webhook could not be reached.
func IsUnanswered(err error) bool { return strings.Contains(err.Error(), "failed calling webhook") }

// IsConversionFault reports that the webhook which converts a custom resource has failed.
func IsConversionFault(err error) bool {
	return strings.Contains(err.Error(), "conversion webhook for")
}

// IsDenied reports that an admission webhook or policy has refused a request.
func IsDenied(err error) bool {
	return strings.Contains(err.Error(), "denied the request") || strings.Contains(err.Error(), "denied request")
}

// IsMalformed reports that an object does not fit the schema of its kind.
func IsMalformed(err error) bool {
	return strings.Contains(err.Error(), "failed to create typed patch object")
}

// IsUndeclared reports that an object has a field which its kind lacks.
func IsUndeclared(err error) bool {
	return IsMalformed(err) && undeclaredField.MatchString(err.Error())
}

// RepeatsKey reports that two items of a list have the same key.
func RepeatsKey(err error) bool {
	return IsMalformed(err) && strings.Contains(err.Error(), "duplicate entries for key")
}

// IsAllocated reports that another Service has the node port or the address that a Service asks for.
func IsAllocated(err error) bool { return strings.Contains(err.Error(), "already allocated") }

var lacksRight = regexp.MustCompile(`cannot \w+ resource|attempting to grant RBAC permissions`)

// LacksRight reports that the credentials may not make a request, whatever its object.
func LacksRight(err error) bool {
	return apierrors.IsForbidden(err) && lacksRight.MatchString(err.Error())
}

var immutability = regexp.MustCompile(`immutable|may not change|may not be changed|cannot change|` +
	`updates to .* are forbidden|can not be less than|only dynamically provisioned`)

// ImmutableFields returns the fields that were refused only because the object exists with other values.
func ImmutableFields(err error) []string {
	var fields []string
	for _, cause := range CausesOf(err) {
		if immutability.MatchString(cause.Message) {
			fields = append(fields, cause.Field)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(fields)))
}

// CausesOf returns the fields for which the server has found an object invalid. err may be nil.
func CausesOf(err error) []metav1.StatusCause {
	var status *apierrors.StatusError
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.ErrStatus.Details == nil {
		return nil
	}
	return status.ErrStatus.Details.Causes
}

// RefusesContent reports whether a server's validation or admission has refused what a write would make of an object.
func RefusesContent(err error) bool {
	if err == nil {
		return false
	}
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || IsDenied(err)
}
