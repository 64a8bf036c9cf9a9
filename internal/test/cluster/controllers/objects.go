package controllers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

const fieldManager, canaryName = "testcluster", "testcluster-canary"

func newObject(apiVersion, kind, namespace, name string, fields map[string]any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fields}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// resource guesses the plural, which is regular for every kind used here.
func (i *installation) resource(object *unstructured.Unstructured) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return i.client.Resource(plural).Namespace(object.GetNamespace())
}

func (i *installation) apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		options := metav1.ApplyOptions{FieldManager: fieldManager, Force: true}
		_, err := i.resource(object).Apply(ctx, object.GetName(), object, options)
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// installCRDs applies the CRDs of the groups, and waits until they are served.
func (i *installation) installCRDs(ctx context.Context, groups ...string) error {
	crds, err := readCRDs(filepath.Join(i.programsDir, "crds"), groups)
	if err != nil {
		return err
	}
	return i.serve(ctx, crds)
}

func (i *installation) serve(ctx context.Context, crds []*unstructured.Unstructured) error {
	if err := i.apply(ctx, crds...); err != nil {
		return err
	}
	return await(ctx, i.discovers(crds), func() bool { return true })
}

// discovers asks as a controller does, which waits ten seconds for a kind that it misses at start-up.
func (i *installation) discovers(crds []*unstructured.Unstructured) check {
	return func(context.Context) error {
		_, lists, err := i.discovery.ServerGroupsAndResources()
		served := map[string]bool{}
		for _, list := range lists {
			group, _, _ := strings.Cut(list.GroupVersion, "/")
			for _, resource := range list.APIResources {
				served[resource.Name+"."+group] = true
			}
		}
		for _, crd := range crds {
			if !served[crd.GetName()] {
				return errors.Join(fmt.Errorf("%s is not served", crd.GetName()), err)
			}
		}
		return nil
	}
}

func readCRDs(dir string, groups []string) ([]*unstructured.Unstructured, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("the directory that %s names needs crds/*.yaml: %w", Variable, err)
	}
	var crds []*unstructured.Unstructured
	found := map[string]bool{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		objects, err := readObjects(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
			if object.GetKind() == "CustomResourceDefinition" && slices.Contains(groups, group) {
				crds = append(crds, object)
				found[group] = true
			}
		}
	}
	for _, group := range groups {
		if !found[group] {
			return nil, fmt.Errorf("no file in %s has a CRD of %s", dir, group)
		}
	}
	return crds, nil
}

func readObjects(path string) ([]*unstructured.Unstructured, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(content)); ; {
		object := &unstructured.Unstructured{}
		err := documents.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		objects = append(objects, object)
	}
}

// reconciles shows that a controller works: it writes to a new, harmless object, and lets it be deleted.
func (i *installation) reconciles(apiVersion, kind, namespace string, spec map[string]any) []check {
	canary := newObject(apiVersion, kind, namespace, canaryName, map[string]any{"spec": spec})
	objects := i.resource(canary)
	created := func(ctx context.Context) error { return i.apply(ctx, canary) }
	written := func(ctx context.Context) error {
		live, err := objects.Get(ctx, canary.GetName(), metav1.GetOptions{})
		if err != nil {
			return err
		}
		isController := func(e metav1.ManagedFieldsEntry) bool { return e.Manager != fieldManager }
		if !slices.ContainsFunc(live.GetManagedFields(), isController) {
			return fmt.Errorf("nothing has written to %s %s", kind, canary.GetName())
		}
		return nil
	}
	gone := func(ctx context.Context) error {
		err := objects.Delete(ctx, canary.GetName(), metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(fmt.Errorf("%s %s is not gone", kind, canary.GetName()), err)
	}
	return []check{created, written, gone}
}
