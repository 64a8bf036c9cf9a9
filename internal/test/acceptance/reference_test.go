package acceptance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

// target is one object, or the objects of one resource that match the selectors.
type target struct {
	client dynamic.ResourceInterface
	// name is empty for a list.
	name      string
	selectors metav1.ListOptions
}

// targets reads a reference, which names objects as the arguments of kubectl get do:
//
//	deployment/web service/web
//	secrets,leases --namespace=other
//	pods --selector=app=web --field-selector=status.phase=Running
//
// The namespace is the workspace's unless the reference has another. An empty one stands for all namespaces.
func (w *workspace) targets(reference string) []target {
	w.t.Helper()
	namespace := w.name
	var selectors metav1.ListOptions
	var objects []string
	for _, word := range strings.Fields(w.expand(reference)) {
		switch option, value, _ := strings.Cut(word, "="); option {
		case "--namespace":
			namespace = value
		case "--selector":
			selectors.LabelSelector = value
		case "--field-selector":
			selectors.FieldSelector = value
		default:
			objects = append(objects, strings.Split(word, ",")...)
		}
	}
	if len(objects) == 0 {
		w.t.Fatalf("%q names no object", reference)
	}
	var targets []target
	for _, object := range objects {
		kind, name, _ := strings.Cut(object, "/")
		client, err := apisOf(w.cluster).client(kind, namespace)
		w.must(err)
		targets = append(targets, target{client, name, selectors})
	}
	return targets
}

// read fails with NotFound for a missing object, and not for an empty list.
func (t target) read() ([]unstructured.Unstructured, error) {
	if t.name == "" {
		list, err := t.client.List(context.Background(), t.selectors)
		if err != nil {
			return nil, err
		}
		return list.Items, nil
	}
	obj, err := t.client.Get(context.Background(), t.name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return []unstructured.Unstructured{*obj}, nil
}

// apis are the resources that one cluster serves.
type apis struct {
	dynamic   dynamic.Interface
	discovery *discovery.DiscoveryClient

	mutex  sync.Mutex
	served []*metav1.APIResourceList
}

var apisByCluster sync.Map

func apisOf(cluster *testcluster.Cluster) *apis {
	found, exists := apisByCluster.Load(cluster)
	if !exists {
		config := rest.CopyConfig(cluster.Config)
		config.WarningHandler = rest.NoWarnings{}
		found, _ = apisByCluster.LoadOrStore(cluster, &apis{
			dynamic:   dynamic.NewForConfigOrDie(config),
			discovery: discovery.NewDiscoveryClientForConfigOrDie(config),
		})
	}
	return found.(*apis)
}

// client asks the cluster for its resources again if the kind is new.
func (a *apis) client(kind, namespace string) (dynamic.ResourceInterface, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if client := a.find(kind, namespace); client != nil {
		return client, nil
	}
	// Discovery fails in part while another test's CRD comes or goes.
	groups, served, err := a.discovery.ServerGroupsAndResources()
	a.served = inServersOrder(groups, served)
	if client := a.find(kind, namespace); client != nil {
		return client, nil
	}
	return nil, errors.Join(fmt.Errorf("the cluster has no resource %q", kind), err)
}

// inServersOrder sorts the lists, which discovery returns in no order. The core group's events then come before
// those of events.k8s.io, and a group's preferred version before its others.
func inServersOrder(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) []*metav1.APIResourceList {
	place := map[string]int{}
	for _, group := range groups {
		for _, version := range group.Versions {
			place[version.GroupVersion] = len(place)
		}
	}
	slices.SortFunc(lists, func(x, y *metav1.APIResourceList) int {
		return place[x.GroupVersion] - place[y.GroupVersion]
	})
	return lists
}

// find takes a plural, a kind or a short name, with or without ".group" or ".version.group".
func (a *apis) find(kind, namespace string) dynamic.ResourceInterface {
	name, qualifier, _ := strings.Cut(strings.ToLower(kind), ".")
	for _, list := range a.served {
		api, _ := schema.ParseGroupVersion(list.GroupVersion)
		if !slices.Contains([]string{"", api.Group, api.Version + "." + api.Group}, qualifier) {
			continue
		}
		for _, resource := range list.APIResources {
			names := append([]string{resource.Name, strings.ToLower(resource.Kind)}, resource.ShortNames...)
			isSubresource := strings.Contains(resource.Name, "/")
			if isSubresource || !slices.Contains(names, name) {
				continue
			}
			client := a.dynamic.Resource(api.WithResource(resource.Name))
			if resource.Namespaced {
				return client.Namespace(namespace)
			}
			return client
		}
	}
	return nil
}
