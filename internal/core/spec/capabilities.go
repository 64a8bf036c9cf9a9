package spec

import (
	"maps"
	"slices"
)

// Capabilities say what an engine can do. Code that serves every engine asks these, and names no engine.
type Capabilities struct {
	// Title names the engine in a sentence.
	Title string
	// ControlNamespace is where the engine has its objects, unless a resource says otherwise.
	ControlNamespace string
	// HelmVersion renders its charts, unless the configuration says otherwise.
	HelmVersion HelmVersion

	// Delegates reports that a controller in the cluster applies the workloads, and not the provider.
	Delegates bool
	// Nests reports that the controller itself makes, and may sync, the applications below an application or a set.
	Nests bool
	// HasOwnDestinations reports that the controller may deploy to clusters which the provider cannot reach.
	HasOwnDestinations bool
	// AppliesClientSide reports that the controller applies as kubectl does by default, unless a sync
	// option says otherwise.
	AppliesClientSide bool
	// KeepsCRDs reports that the controller never deletes a CRD.
	KeepsCRDs bool

	// ShowsNested reports that, unless a resource says otherwise, a plan shows what the Flux objects among the
	// workloads apply.
	ShowsNested bool
	// TakesManifest reports that the controller is given the root as an Application or ApplicationSet manifest.
	// Such a controller also acts on the fields that the provider only passes on, such as managedNamespaceMetadata.
	TakesManifest bool
	// InstallsReleases reports that the controller installs a chart as a Helm release, so that Helm's rules hold.
	InstallsReleases bool
	// Recreates reports that the sync options Force and Replace have an object re-created.
	Recreates bool
	// RepeatsInstallHooks reports that a chart's install hooks run at every sync, and not only at the first.
	RepeatsInstallHooks bool
	// Steering has, for each kind that the controller is given, the dotted fields below spec that decide what it
	// applies. Anything in them beyond the manifest would make the plan untrue. Anyone may add to the other fields,
	// such as a HelmRelease's serviceAccountName.
	Steering map[string][]string

	// TransfersInPlace reports that a resource can change to and from this engine and keep its workloads.
	TransfersInPlace bool
	// HowToOrphan tells a user, in sentences, how to remove the controller's objects and keep the workloads.
	HowToOrphan string
}

var capabilities = map[Engine]Capabilities{
	Direct: {
		Title:            "the provider",
		ControlNamespace: "gitops-system",
		HelmVersion:      Helm3,
		Recreates:        true,
		TransfersInPlace: true,
	},
	ArgoCD: {
		Title:               "Argo CD",
		ControlNamespace:    ArgoCDNamespace,
		HelmVersion:         Helm4,
		Delegates:           true,
		Nests:               true,
		HasOwnDestinations:  true,
		AppliesClientSide:   true,
		KeepsCRDs:           true,
		TakesManifest:       true,
		Recreates:           true,
		RepeatsInstallHooks: true,
		Steering:            argoCDSteering,
		TransfersInPlace:    true,
		HowToOrphan: "Delete its Application or ApplicationSet without cascading " +
			"(`argocd app delete --cascade=false`).",
	},
	Flux: {
		Title:            "Flux",
		ControlNamespace: "flux-system",
		HelmVersion:      Helm4,
		Delegates:        true,
		ShowsNested:      true,
		InstallsReleases: true,
		Steering:         fluxSteering,
		HowToOrphan:      "Suspend its HelmReleases and Kustomizations, and then delete them, which leaves the workloads.",
	},
}

var argoCDSteering = map[string][]string{
	ApplicationKind.Kind: {"source", "sources", "sourceHydrator", "destination", "syncPolicy.automated"},
	SetKind.Kind: {
		"goTemplate", "goTemplateOptions", "templatePatch",
		"syncPolicy.applicationsSync", "syncPolicy.preserveResourcesOnDeletion",
		"template.spec.source", "template.spec.sources", "template.spec.sourceHydrator",
		"template.spec.destination", "template.spec.syncPolicy.automated",
	},
}

var fluxSteering = map[string][]string{
	GitRepository.Kind: {"ref", "include", "ignore", "sparseCheckout"},
	OCIRepository.Kind: {"ref", "layerSelector", "ignore"},
	HelmRelease.Kind: {
		"chartRef", "chart.spec.version", "chart.spec.valuesFiles", "values", "valuesFrom", "postRenderers", "commonMetadata",
	},
	Kustomization.Kind: {
		"targetNamespace", "namePrefix", "nameSuffix", "images", "components", "patches", "postBuild", "commonMetadata",
	},
}

// Engines returns every engine of the table, the direct one first.
func Engines() []Engine { return slices.Sorted(maps.Keys(capabilities)) }

// Capabilities returns the engine's row of the table.
func (e Engine) Capabilities() Capabilities { return capabilities[e] }

// Title names the engine in a sentence.
func (e Engine) Title() string { return e.Capabilities().Title }

// ControlNamespace is where the engine has its objects, unless a resource says otherwise.
func (e Engine) ControlNamespace() string { return e.Capabilities().ControlNamespace }

// Delegates reports whether a controller applies the workloads.
func (e Engine) Delegates() bool { return e.Capabilities().Delegates }

// Nests reports whether the controller itself makes, and may sync, the applications below an application or a set.
func (e Engine) Nests() bool { return e.Capabilities().Nests }
