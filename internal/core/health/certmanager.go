package health

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// cert-manager retries a failed issuance, so a Certificate never fails for good.
func certificate(live *unstructured.Unstructured, _ Facts) Result {
	all := conditionsOf(live)
	result := all.require("Ready")
	// Ready only says that the Secret is not there. Issuing says why.
	if issuing, failed := all.find("False", "Issuing"); failed && result.Status != Healthy {
		result.Reason = issuing.String()
	}
	return result
}

// A CertificateRequest is tried once.
func certificateRequest(live *unstructured.Unstructured, _ Facts) Result {
	all := conditionsOf(live)
	if refusal, refused := all.find("True", "Denied", "InvalidRequest"); refused {
		return Result{Degraded, refusal.String()}
	}
	if ready, _ := all.find("False", "Ready"); ready.reason == "Failed" || ready.reason == "Denied" {
		return Result{Degraded, ready.String()}
	}
	return all.require("Ready")
}
