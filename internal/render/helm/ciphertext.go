package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// checkDecrypted refuses values that are still encrypted. The output need not show them: a template may hash one.
func (c *Chart) checkDecrypted(values map[string]any, manifests []object.Manifest) error {
	isForOperator := func(manifest object.Manifest) bool { return manifest.GetKind() == sops.OperatorKind }
	path := encryptedValue(c.root, "", values)
	if path == "" || slices.ContainsFunc(manifests, isForOperator) {
		return nil
	}
	return hint.With(fmt.Errorf("%s: the value %s is encrypted with SOPS, and ciphertext is never applied", c.dir, path),
		"Only whole files can be decrypted, and only those in value_files. List the file there, with its sops metadata.")
}

// encryptedValue returns the path of the first encrypted value of a chart or of its subcharts, or "".
func encryptedValue(owner *chart.Chart, at string, values map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		table, _ := values[key].(map[string]any)
		i := slices.IndexFunc(owner.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == key })
		var found string
		switch {
		case i >= 0:
			found = encryptedValue(owner.Dependencies()[i], fieldPath(at, key), table)
		case key != sops.MetadataKey:
			found = looseCiphertext(fieldPath(at, key), values[key])
		}
		if found != "" {
			return found
		}
	}
	return ""
}

// looseCiphertext passes over a whole encrypted document, which something in the cluster may decrypt.
func looseCiphertext(at string, value any) string {
	switch value := value.(type) {
	case map[string]any:
		if sops.HasMetadata(value) {
			return ""
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if found := looseCiphertext(fieldPath(at, key), value[key]); found != "" {
				return found
			}
		}
	case []any:
		for i, item := range value {
			if found := looseCiphertext(fmt.Sprintf("%s[%d]", at, i), item); found != "" {
				return found
			}
		}
	case string:
		if strings.HasPrefix(value, sops.Prefix) {
			return at
		}
	}
	return ""
}
