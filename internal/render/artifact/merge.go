package artifact

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// MergeValues merges YAML files of one document each, as Helm merges values. Later ones win.
func MergeValues(files ...File) (File, error) {
	var documents []object.Document
	for _, file := range files {
		data, err := file.Read()
		if err != nil {
			return File{}, err
		}
		document, err := object.Single(file.name, data)
		if err != nil {
			return File{}, err
		}
		documents = append(documents, document)
	}
	return mergeDocuments(documents)
}

// mergeStreams is MergeValues for files with any number of documents, all of which an ArtifactGenerator merges.
func mergeStreams(files ...File) (File, error) {
	var documents []object.Document
	for _, file := range files {
		data, err := file.Read()
		if err != nil {
			return File{}, err
		}
		text, err := object.ReadText(file.name, data)
		if err != nil {
			return File{}, err
		}
		documents = append(documents, object.Split(file.name, text)...)
	}
	return mergeDocuments(documents)
}

func mergeDocuments(documents []object.Document) (File, error) {
	var layers []map[string]any
	for _, document := range documents {
		value, err := document.Value()
		if err != nil {
			return File{}, err
		}
		layer, isMap := value.(map[string]any)
		if !isMap && value != nil {
			return File{}, hint.With(fmt.Errorf("%s is not a mapping", document.Origin.File),
				"Write it as `key: value` pairs.")
		}
		layers = append(layers, layer)
	}
	text, err := yaml.Marshal(object.MergeValues(layers...))
	return NewFile(text), err
}
