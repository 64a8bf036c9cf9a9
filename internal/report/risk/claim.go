package risk

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// claimChanges finds a claim that shrinks or changes its class. Either takes a new volume, without the data.
func claimChanges(o Object) (texts []string) {
	if o.Before == nil {
		return nil
	}
	if o.kind() == "PersistentVolumeClaim" {
		return compareClaims(o.Before, o.After)
	}
	old := map[string]map[string]any{}
	for _, template := range object.Maps(valueAt(o.Before, "spec.volumeClaimTemplates")) {
		old[object.String(template, "metadata", "name")] = template
	}
	for _, template := range object.Maps(valueAt(o.After, "spec.volumeClaimTemplates")) {
		name := object.String(template, "metadata", "name")
		if old[name] == nil {
			continue
		}
		for _, text := range compareClaims(old[name], template) {
			texts = append(texts, "has a claim "+name+" that "+text)
		}
	}
	return texts
}

func compareClaims(before, after map[string]any) (texts []string) {
	was, wasKnown := sizeOf(before)
	now, isKnown := sizeOf(after)
	if wasKnown && isKnown && now.Cmp(was) < 0 {
		texts = append(texts, fmt.Sprintf("shrinks from %s to %s", &was, &now))
	}
	if classOf(before) != classOf(after) {
		texts = append(texts, fmt.Sprintf("changes its storage class from %s to %s", classOf(before), classOf(after)))
	}
	return texts
}

func sizeOf(claim map[string]any) (size resource.Quantity, isKnown bool) {
	size, err := resource.ParseQuantity(fmt.Sprint(valueAt(claim, "spec.resources.requests.storage")))
	return size, err == nil
}

func classOf(claim map[string]any) string {
	class, isStated := valueAt(claim, "spec.storageClassName").(string)
	if !isStated {
		return "the default"
	}
	return cmp.Or(class, "none")
}
