package render

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// helmSecretsScheme matches what helm-secrets has before the path of a file. A scheme that imports a key names
// that before a question mark. The key is passed over, since an apply has the user's own.
var helmSecretsScheme = regexp.MustCompile(`^secrets://|^secrets\+(?:age|gpg)-import(?:-kubernetes)?://[^?]*\?`)

// secretsEntry is the path of a Helm setting, which may have had a scheme of helm-secrets.
type secretsEntry struct {
	path       string
	use        sops.Use
	isOptional bool
}

func parseSecretsEntry(written string) secretsEntry {
	scheme := helmSecretsScheme.FindString(written)
	if scheme == "" {
		return secretsEntry{path: written, use: sops.HelmValues}
	}
	path, isOptional := strings.CutPrefix(written[len(scheme):], "?")
	return secretsEntry{path: path, use: sops.HelmSecrets, isOptional: isOptional}
}

// noteEncrypted adds to a source's result what follows from the encrypted files that it has opened.
func (r renderer) noteEncrypted(result *Result) {
	for _, file := range r.sops.Files() {
		result.Encrypted = append(result.Encrypted, file.Digest)
		for i, manifest := range result.Manifests {
			if manifest.Origin.File == file.Name {
				result.Manifests[i].Templated = true
			}
		}
	}
	if !r.sops.GavePlaceholders() {
		return
	}
	// A template may have made anything of a placeholder.
	for i, manifest := range result.Manifests {
		result.Manifests[i].LacksSecrets = manifest.LacksSecrets || manifest.Templated
	}
	if r.env.NamesUnprintedSecrets {
		result.Gaps = append(result.Gaps, unprinted(r.sops.Files(), result.Manifests)...)
	}
}

// openInline opens Helm values that are written in the application itself, and may be encrypted.
func (r renderer) openInline(text helm.ValuesText) ([]byte, error) {
	if bytes.HasPrefix(text.Data, []byte(sops.Prefix)) || bytes.HasPrefix(text.Data, []byte(object.Sensitive)) {
		return nil, hint.With(fmt.Errorf("%s is encrypted as one text, so no plan can tell its keys", text.Name),
			"Write the values as valuesObject, or in a value file, and encrypt that.")
	}
	return r.sops.Open(sops.HelmValues, text.Name, text.Data)
}

var refPrefix = regexp.MustCompile(`^\$[\w-]+/`)

// unprinted returns a gap for each file with encrypted values whose placeholders no object has.
// A chart may still act on such a value, and no comparison of objects would show a change of it.
func unprinted(files []sops.File, manifests []object.Manifest) (gaps []gap.Gap) {
	var printed []string
	for _, manifest := range manifests {
		printed = append(printed, object.Canonical(manifest.Object))
		printed = append(printed, object.ContentsOf(manifest.Unstructured)...)
	}
	all := strings.Join(printed, "\n")
	for _, file := range files {
		var paths []string
		for placeholder, path := range file.Values {
			if !prints(all, placeholder) {
				paths = append(paths, path)
			}
		}
		if len(paths) == 0 {
			continue
		}
		slices.Sort(paths)
		missing := gap.Gap{
			Part: file.Name,
			Reason: "no object prints the encrypted values " + strings.Join(paths, ", ") +
				", so a change of them does not show",
		}
		if !strings.HasPrefix(file.Name, inlineValuesName) {
			missing.Reads = []string{refPrefix.ReplaceAllString(file.Name, "")}
		}
		gaps = append(gaps, missing)
	}
	return gaps
}

// prints reports whether a text has a placeholder. One that is a number has to stand as a whole word.
func prints(text, placeholder string) bool {
	if object.HoldsPlaceholder(placeholder) {
		return strings.Contains(text, placeholder)
	}
	return regexp.MustCompile(`\b` + placeholder + `\b`).MatchString(text)
}
