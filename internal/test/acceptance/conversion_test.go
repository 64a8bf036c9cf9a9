package acceptance

import (
	"strings"
	"testing"
)

func TestApplicationIsRepairedWhileItsConversionWebhookIsDown(t *testing.T) {
	w := parallel(t)
	// The objects are applied as v1 and stored as v2, which the cluster's own controllers read.
	definition := strings.Replace(crd("Valve", "Cluster", "{type: object}"), "storage: true", "storage: false", 1) +
		"  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n"
	w.deploy(stream(definition, deployment("operator:1"), custom("Valve", "kept", "{}"), custom("Valve", "pruned", "{}")))

	// No such Service exists, so the API server dials nothing.
	const theCRD = "customresourcedefinition/valves.@NAME@.example.com"
	w.patch(theCRD, `{"spec": {"conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"],
		"clientConfig": {"service": {"name": "absent", "namespace": "@NAME@"}}}}}}`)
	w.untilRefused("get valves.v1.@NAME@.example.com kept")

	output := w.deploy(stream(definition, deployment("operator:2"), custom("Valve", "kept", "{}")))
	w.says(output, "The conversion webhook of Valve.@NAME@.example.com does not answer")
	w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].image"), "operator:2")
	w.equal(w.kubectl("get valves.v2.@NAME@.example.com --output=jsonpath={.items[*].metadata.name}"), "kept")

	w.patch(theCRD, `{"spec": {"conversion": {"strategy": "None", "webhook": null}}}`)
	w.planIsEmpty()
}
