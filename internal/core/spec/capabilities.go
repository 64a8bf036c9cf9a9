package spec

// Capabilities say what an engine can do. Code that serves every engine asks these, and names no engine.
type Capabilities struct {
	// Title names the engine in a sentence.
	Title string
	// ControlNamespace is where the engine has its objects, unless a resource says otherwise.
	ControlNamespace string

	// Delegates reports that a controller in the cluster applies the workloads, and not the provider.
	Delegates bool
	// Nests reports that the controller itself makes, and may sync, the applications below an application or a set.
	Nests bool
	// HasOwnDestinations reports that the controller may deploy to clusters which the provider cannot reach.
	HasOwnDestinations bool
}

var capabilities = map[Engine]Capabilities{
	Direct: {
		Title:            "the provider",
		ControlNamespace: "gitops-system",
	},
	ArgoCD: {
		Title:              "Argo CD",
		ControlNamespace:   ArgoCDNamespace,
		Delegates:          true,
		Nests:              true,
		HasOwnDestinations: true,
	},
	Flux: {
		Title:            "Flux",
		ControlNamespace: "flux-system",
		Delegates:        true,
	},
}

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
