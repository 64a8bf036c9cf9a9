package kustomize

import (
	"bytes"
	"fmt"
	"path"

	"sigs.k8s.io/yaml"
)

// generatedKustomization is the name of a kustomization file that the build makes up.
const generatedKustomization = "kustomization.yaml"

// generate adds a file to k's directory, and returns its entry.
func (b *builder) generate(k *kustomization, purpose string, text []byte) string {
	entry := fmt.Sprintf(".%s-%d.yaml", purpose, len(b.workspace.overlay))
	b.workspace.overlay[path.Join(k.workspaceDir(), entry)] = text
	return entry
}

// yamlStream joins JSON documents into one YAML file.
func yamlStream(jsonDocuments [][]byte) ([]byte, error) {
	documents := make([][]byte, len(jsonDocuments))
	for i, document := range jsonDocuments {
		var err error
		if documents[i], err = yaml.JSONToYAML(document); err != nil {
			return nil, err
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
