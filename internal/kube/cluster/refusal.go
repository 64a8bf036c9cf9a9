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

var (
	undeclaredField = regexp.MustCompile(`(\.\S.*): field not declared in schema`)
	listWithNull    = regexp.MustCompile(`(\.\S.*): element \d+: associative list .*null`)
	listItem        = regexp.MustCompile(`\[[^\]]*\]`)
)

// DropUndeclared removes from obj the fields that err says its schema lacks, and returns their paths.
func DropUndeclared(obj *unstructured.Unstructured, err error) (dropped []string) {
	visitMalformed(obj, err, undeclaredField, func(parent map[string]any, name, path string) {
		delete(parent, name)
		dropped = append(dropped, path)
	})
	return dropped
}

// dropNullItems removes the nulls from the lists of obj for which err refuses them, and reports whether there were
// any. A template leaves one where it writes a dash and nothing after it. In a list without keys, such as a
// container's args, a null has a meaning, and the server takes it.
func dropNullItems(obj *unstructured.Unstructured, err error) (hasDropped bool) {
	visitMalformed(obj, err, listWithNull, func(parent map[string]any, name, _ string) {
		list, _ := parent[name].([]any)
		if slices.Contains(list, nil) {
			parent[name] = slices.DeleteFunc(list, func(item any) bool { return item == nil })
			hasDropped = true
		}
	})
	return hasDropped
}

// visitMalformed visits the fields of obj whose paths fault finds in err, in every item of the lists on the way.
func visitMalformed(
	obj *unstructured.Unstructured, err error, fault *regexp.Regexp, visit func(parent map[string]any, name, path string),
) {
	if err == nil || !IsMalformed(err) {
		return
	}
	_, causes, _ := strings.Cut(err.Error(), "): ")
	var paths []string
	for _, match := range fault.FindAllStringSubmatch(causes, -1) {
		paths = append(paths, listItem.ReplaceAllString(match[1], ""))
	}
	var walk func(value any, path string)
	walk = func(value any, path string) {
		for _, item := range object.Maps(value) {
			walk(item, path)
		}
		fields, _ := value.(map[string]any)
		for name, item := range fields {
			if slices.Contains(paths, path+"."+name) {
				visit(fields, name, path+"."+name)
			} else {
				walk(item, path+"."+name)
			}
		}
	}
	walk(obj.Object, "")
}

var (
	webhookName    = regexp.MustCompile(`failed calling webhook ("[^"]*")`)
	webhookService = regexp.MustCompile(`https://([\w-]+)\.([\w-]+)\.svc\b`)
)

// howToReachWebhook is the next step after an admission webhook has not answered.
func howToReachWebhook(err error) string {
	webhook, server := "An admission webhook", "the server that it calls"
	if match := webhookName.FindStringSubmatch(err.Error()); match != nil {
		webhook = "The admission webhook " + match[1]
	}
	if match := webhookService.FindStringSubmatch(err.Error()); match != nil {
		server = fmt.Sprintf("the pods of the Service %s/%s", match[2], match[1])
	}
	return fmt.Sprintf("%s does not answer, so the cluster refuses the write. Bring up %s; if another resource "+
		"installs the webhook, add that resource to depends_on. If the webhook was uninstalled, delete the "+
		"ValidatingWebhookConfiguration or MutatingWebhookConfiguration that still names it.", webhook, server)
}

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
