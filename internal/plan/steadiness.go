package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// steadiness checks that a traced render has relied on nothing that may be otherwise at apply. An input is unknown
// because the apply changes something first, and that may be a cluster or a repository.
type steadiness struct {
	env         *environment
	tree        *tree.Tree
	definitions map[string][]object.Definition
	questions   trace.Questions
}

func (s steadiness) check() error {
	unpinned := s.env.memory.Pins.Lacking(s.env.pinner.Used())
	switch {
	case len(unpinned.Moving) > 0:
		return fmt.Errorf("%s may move before the apply, and no earlier apply has left a state to pin it in",
			unpinned.Moving[0])
	case unpinned.Listings:
		return errors.New("the apply may change the clusters or repositories that it lists")
	case s.env.input.Disconnected:
		return s.checkAsksNothing()
	case unpinned.Lookups && slices.ContainsFunc(s.questions.Lookups, s.isOfOthers):
		return errors.New("a chart looks up an object that the apply may change")
	case unpinned.Capabilities && s.dependsOnNewAPIs():
		return errors.New("it depends on APIs that the apply may install")
	}
	return nil
}

// checkAsksNothing is for a render that has had no cluster.
func (s steadiness) checkAsksNothing() error {
	in := s.env.input
	asksVersion := s.questions.Version && in.KubeVersion == ""
	// Under a controller, a lookup finds nothing in any cluster.
	looksUp := len(s.questions.Lookups) > 0 && !in.Root.Engine.Delegates()
	switch {
	case asksVersion:
		return errors.New("a chart reads the cluster's version, and kube_version is not set")
	case s.questions.APIs || s.hasProject():
		return errors.New("it depends on which APIs the cluster has")
	case looksUp:
		return errors.New("a chart looks up an object in the cluster")
	}
	for _, node := range s.tree.Nodes {
		// An unknown address may turn out to be that of another cluster.
		if destination := node.Spec.Destination; !destination.IsHome() && destination.Name != node.Cluster {
			return fmt.Errorf("the destination of %s has to be found by its address", node.Path)
		}
	}
	return nil
}

func (s steadiness) isOfOthers(lookup trace.Lookup) bool {
	return !slices.ContainsFunc(slices.Concat(s.tree.Objects, s.tree.Hooks), func(obj *tree.Object) bool {
		return trace.Lookup{Kind: obj.ID.Kind, Namespace: obj.ID.Namespace, Name: obj.ID.Name} == lookup
	})
}

// dependsOnNewAPIs reports whether a CRD that another resource installs could change the render.
func (s steadiness) dependsOnNewAPIs() bool {
	if s.questions.AllAPIs || s.hasProject() || len(s.env.clusters.Unreached()) > 0 {
		return true
	}
	var own []string
	for _, ofCluster := range s.definitions {
		for _, definition := range ofCluster {
			own = append(own, definition.APIVersions()...)
		}
	}
	return slices.ContainsFunc(s.questions.AbsentAPIs, func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		// Charts ask for OpenShift's groups to tell which distribution they are on.
		isOfServer := scheme.Scheme.IsGroupRegistered(group) || strings.HasSuffix(group, ".openshift.io")
		return !isOfServer && !slices.Contains(own, api)
	})
}

// hasProject reports an AppProject that is only shown. It would be written if the cluster had Argo CD.
func (s steadiness) hasProject() bool {
	return slices.ContainsFunc(s.tree.Declarations, func(declaration record.Declaration) bool {
		return !spec.IsNodeKind(declaration.ID.GroupKind())
	})
}
