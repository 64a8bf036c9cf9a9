package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Explain adds the next step to an error of the connection or the credentials.
func (c *Client) Explain(err error) error {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isOfTransport := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded) && !isOfTransport:
		return err
	case isUntrusted:
		return hint.With(err, "The certificate of %s is not trusted. "+
			"Set cluster_ca_certificate, or tls_server_name if the name differs.", c.Host)
	case isOfTransport:
		return hint.With(err, "Check that the API server at %s is up and reachable from here, "+
			"and that the provider's connection names the right one.", c.Host)
	case err != nil && IsUnanswered(err):
		return hint.With(err, "%s", howToReachWebhook(err))
	case apierrors.IsUnauthorized(err):
		return hint.With(err,
			"%s does not accept the credentials. Renew them, or use exec so that they are renewed as needed.", c.Host)
	case apierrors.IsForbidden(err) && !IsDenied(err):
		return hint.With(err, "%s refuses this. Give the credentials that right, or change what is refused.", c.Host)
	}
	return err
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
