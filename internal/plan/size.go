package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// checkStateSize refuses a resource that could be applied, and then never be planned or destroyed.
func checkStateSize(rendered map[string]string, root tree.Root) error {
	size := stateSize(rendered, argumentsSize(root))
	if size <= limit.ResourceState {
		return nil
	}
	err := fmt.Errorf("its state would have %.1f MiB, and Terraform cannot plan a resource with more than %s",
		float64(size)/(1<<20), limit.MiB(limit.ResourceState))
	return hint.With(err, "Split it into several resources. The performance guide says how the size is counted.")
}

// stateSize returns half of the largest message that Terraform would send. To plan, it sends the state twice, and the
// arguments a third time. Before that it sends the state once as JSON, in which some characters are longer.
func stateSize(rendered map[string]string, arguments int64) int64 {
	// Private state has a line for each object too.
	const perEntry = 64
	var plain, escapes int64
	for key, text := range rendered {
		plain += int64(len(key) + len(text) + perEntry)
		for _, character := range []string{`"`, `\`, "\n"} {
			escapes += int64(strings.Count(text, character))
		}
		for _, character := range []string{"<", ">", "&"} {
			escapes += int64(len("u003c") * strings.Count(text, character))
		}
	}
	return max(2*plain+3*arguments, plain+escapes+2*arguments) / 2
}

// argumentsSize counts the arguments that can be large.
func argumentsSize(root tree.Root) int64 {
	if root.Application == nil {
		return int64(len(object.Canonical(root.Set)))
	}
	size := len(object.Canonical(root.Application))
	for _, source := range root.Application.Sources {
		texts := source.Objects
		if source.Helm != nil {
			texts = slices.Concat(texts, source.Helm.ValueLayers)
		}
		for _, text := range texts {
			size += len(text)
		}
	}
	return int64(size)
}
