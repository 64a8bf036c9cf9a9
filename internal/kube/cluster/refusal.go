package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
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
	for _, cause := range causesOf(err) {
		if immutability.MatchString(cause.Message) {
			fields = append(fields, cause.Field)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(fields)))
}

func causesOf(err error) []metav1.StatusCause {
	var status *apierrors.StatusError
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.ErrStatus.Details == nil {
		return nil
	}
	return status.ErrStatus.Details.Causes
}

var (
	undeclaredField = regexp.MustCompile(`(\.\S.*): field not declared in schema`)
	listItem        = regexp.MustCompile(`\[[^\]]*\]`)
)

// DropUndeclared removes from obj the fields that err says its schema lacks, and returns their paths.
func DropUndeclared(obj *unstructured.Unstructured, err error) (dropped []string) {
	if err == nil || !IsMalformed(err) {
		return nil
	}
	_, causes, _ := strings.Cut(err.Error(), "): ")
	var undeclared []string
	for _, match := range undeclaredField.FindAllStringSubmatch(causes, -1) {
		undeclared = append(undeclared, listItem.ReplaceAllString(match[1], ""))
	}
	var drop func(value any, path string)
	drop = func(value any, path string) {
		for _, item := range object.Maps(value) {
			drop(item, path)
		}
		fields, _ := value.(map[string]any)
		for name, item := range fields {
			if slices.Contains(undeclared, path+"."+name) {
				delete(fields, name)
				dropped = append(dropped, path+"."+name)
			} else {
				drop(item, path+"."+name)
			}
		}
	}
	drop(obj.Object, "")
	return dropped
}

var webhookName = regexp.MustCompile(`failed calling webhook "[^"]*"`)

// Summarize names a passing fault, without the words in which a server may repeat an object.
func Summarize(fault error) string {
	if IsUnanswered(fault) {
		return cmp.Or(webhookName.FindString(fault.Error()), "failed calling a webhook")
	}
	var status apierrors.APIStatus
	if errors.As(fault, &status) {
		code := int(status.Status().Code)
		return fmt.Sprintf("the API server answers %d %s", code, http.StatusText(code))
	}
	return fault.Error()
}
