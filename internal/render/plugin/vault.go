package plugin

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

var vaultName = regexp.MustCompile(`argocd-vault|vault-plugin|(^|[-_])avp($|[-_])`)

// IsVault reports whether a source's plugin block asks for argocd-vault-plugin.
func IsVault(block spec.Plugin) bool {
	isOwnVariable := func(variable spec.PluginVariable) bool { return strings.HasPrefix(variable.Name, "AVP_") }
	return vaultName.MatchString(block.Name) || block.Name == "" && slices.ContainsFunc(block.Env, isOwnVariable)
}

// HelmUnderVault returns the Helm settings that the plugin's usual set-up takes from a block's env,
// and the arguments among them that it does not understand.
func HelmUnderVault(block spec.Plugin) (options spec.Helm, unheeded []string) {
	for _, variable := range block.Env {
		switch strings.ToUpper(variable.Name) {
		case "HELM_VALUES":
			options.Values = variable.Value
		case "HELM_ARGS":
			unheeded = append(unheeded, readHelmArguments(&options, strings.Fields(variable.Value))...)
		}
	}
	return options, unheeded
}

func readHelmArguments(options *spec.Helm, words []string) (unheeded []string) {
	for len(words) > 0 {
		flag, value, hasValue := strings.Cut(words[0], "=")
		words = words[1:]
		if !hasValue && len(words) > 0 && !strings.HasPrefix(words[0], "-") {
			value, words = words[0], words[1:]
		}
		switch flag {
		case "-f", "--values":
			options.ValueFiles = append(options.ValueFiles, strings.Split(value, ",")...)
		case "--set", "--set-string":
			for assignment := range strings.SplitSeq(value, ",") {
				name, text, _ := strings.Cut(assignment, "=")
				parameter := spec.HelmParameter{Name: name, Value: text, ForceString: flag == "--set-string"}
				options.Parameters = append(options.Parameters, parameter)
			}
		case "-n", "--namespace":
			options.Namespace = value
		case "--include-crds":
		default:
			unheeded = append(unheeded, flag)
		}
	}
	return unheeded
}

// FindUnfilled names the objects that have placeholders for argocd-vault-plugin, and marks them. It encodes the
// placeholders that stand bare in a Secret's data, which would otherwise be no valid Secret.
func FindUnfilled(manifests []object.Manifest) (names []string) {
	for i, manifest := range manifests {
		kind := object.KindOf(manifest.Unstructured)
		// An Application's placeholders are for the render of that application.
		if spec.IsNodeKind(kind) || kind == object.CRD {
			continue
		}
		placeholders := object.VaultPlaceholdersOf(manifest.Object)
		isUnfilled := placeholders.AreIn(manifest.Object)
		if kind == object.Secret {
			isUnfilled = encodeUnfilled(object.Map(manifest.Object, "data"), placeholders) || isUnfilled
		}
		if isUnfilled {
			manifests[i].LacksSecrets = true
			names = append(names, kind.Kind+" "+manifest.GetName())
		}
	}
	return names
}

// encodeUnfilled reports whether a Secret's data has a placeholder, bare or encoded.
func encodeUnfilled(data map[string]any, placeholders object.VaultPlaceholders) (isUnfilled bool) {
	for key, value := range data {
		text, _ := value.(string)
		decoded, _ := base64.StdEncoding.DecodeString(text)
		if placeholders.AreIn(text) {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			decoded = []byte(text)
		}
		isUnfilled = isUnfilled || placeholders.AreIn(string(decoded))
	}
	return isUnfilled
}
