package standin

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// kind is a namespaced API. Of the real CRD's schema, it has the spec's required fields and defaults.
type kind struct {
	apiVersion, name string
	required         string
	defaults         string
}

const (
	argoAPI   = "argoproj.io/v1alpha1"
	sourceAPI = "source.toolkit.fluxcd.io/v1"

	anyObject       = "type: object, x-kubernetes-preserve-unknown-fields: true"
	defaultTimeout  = "timeout: {type: string, default: 60s}"
	defaultProvider = "provider: {type: string, default: generic}"
	chartDefaults   = "version: {type: string, default: '*'}, reconcileStrategy: {type: string, default: ChartVersion}"
)

var (
	applications     = kind{argoAPI, "Application", "destination, project", ""}
	applicationSets  = kind{argoAPI, "ApplicationSet", "generators, template", ""}
	projects         = kind{argoAPI, "AppProject", "", ""}
	gitRepositories  = kind{sourceAPI, "GitRepository", "interval, url", defaultTimeout}
	helmRepositories = kind{sourceAPI, "HelmRepository", "url", defaultProvider}
	ociRepositories  = kind{sourceAPI, "OCIRepository", "interval, url", defaultTimeout + ", " + defaultProvider}
	helmCharts       = kind{sourceAPI, "HelmChart", "chart, interval, sourceRef", chartDefaults}
	kustomizations   = kind{
		"kustomize.toolkit.fluxcd.io/v1", "Kustomization", "interval, prune, sourceRef",
		"force: {type: boolean, default: false}",
	}
	helmReleases = kind{
		"helm.toolkit.fluxcd.io/v2", "HelmRelease", "interval",
		"chart: {" + anyObject + ", properties: {spec: {" + anyObject + ", properties: {" + chartDefaults + "}}}}",
	}

	secrets    = kind{apiVersion: "v1", name: "Secret"}
	namespaces = kind{apiVersion: "v1", name: "Namespace"}
)

func (k kind) resource() schema.GroupVersionResource {
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(k.apiVersion, k.name))
	return plural
}

func (k kind) named(namespace, name string) live {
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": k.apiVersion, "kind": k.name}}
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return obj
}

// all is the objects of a kind in the stand-in's namespace.
func (s *site) all(k kind) dynamic.ResourceInterface {
	return s.client.Resource(k.resource()).Namespace(s.namespace)
}

// CRDs define the product's kinds.
func (p Product) CRDs() ([]*unstructured.Unstructured, error) {
	var crds []*unstructured.Unstructured
	for _, k := range p.kinds {
		resource := k.resource()
		subresources := "status: {}"
		status := anyObject
		if k == applications || k == projects {
			subresources = ""
		}
		if k.apiVersion != argoAPI {
			status += ", default: {observedGeneration: -1}"
		}
		text, err := yaml.YAMLToJSON(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s}
spec:
  group: %s
  scope: Namespaced
  names: {kind: %s, plural: %s, singular: %s}
  versions:
  - name: %s
    served: true
    storage: true
    subresources: {%s}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
        properties:
          spec: {%s, required: [%s], properties: {%s}}
          status: {%s}
`, resource.GroupResource(), resource.Group, k.name, resource.Resource, strings.ToLower(k.name), resource.Version,
			subresources, anyObject, k.required, k.defaults, status))
		if err != nil {
			return nil, err
		}
		crd := &unstructured.Unstructured{}
		if err := crd.UnmarshalJSON(text); err != nil {
			return nil, err
		}
		crds = append(crds, crd)
	}
	return crds, nil
}
