package directory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// decodeYAML also tells whether the file may be skipped in spite of its error. As in Argo CD, it may
// if it neither starts with an object nor has the keys apiVersion, kind and metadata.
func decodeYAML(file string, text []byte) (manifests []object.Manifest, skippable bool, err error) {
	for _, document := range object.Split(file, text) {
		found, err := document.Manifests()
		if err != nil {
			isOtherYAML := len(manifests) == 0 && !looksLikeManifest(text)
			return nil, isOtherYAML && !errors.Is(err, limit.ErrExceeded), err
		}
		manifests = append(manifests, found...)
	}
	return manifests, false, nil
}

func looksLikeManifest(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion:")) &&
		bytes.Contains(text, []byte("kind:")) &&
		bytes.Contains(text, []byte("metadata:"))
}

func decodeJSON(file string, text []byte) ([]object.Manifest, error) {
	const next = "A .json file holds one Kubernetes object. Correct it, or leave it out with the directory's exclude."
	document := object.Document{Text: text, Origin: object.Origin{File: file, Line: 1}}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(document.Text, new(json.RawMessage))); ok {
		before := document.Text[:max(syntax.Offset-1, 0)]
		origin := object.Origin{File: file, Line: 1 + bytes.Count(before, []byte("\n"))}
		return nil, hint.With(fmt.Errorf("%s: invalid JSON: %w", origin, syntax), next)
	}
	value, err := document.Value()
	if err != nil {
		return nil, err
	}
	if fields, _ := value.(map[string]any); fields["kind"] == nil {
		return nil, hint.With(fmt.Errorf("%s: %w", document.Start(), object.ErrNoKind), next)
	}
	return object.FromValue(value, document.Start())
}
