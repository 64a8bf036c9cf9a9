package spec

import "cmp"

// Engine says who applies a tree.
type Engine string

// The engines. Direct is the zero value, which a record without an engine has too.
const (
	Direct Engine = ""
	ArgoCD Engine = "argocd"
	Flux   Engine = "flux"
)

const directName = "direct"

// EngineNames are the engines as a configuration names them.
var EngineNames = engineNames()

func engineNames() []string {
	var names []string
	for _, engine := range Engines() {
		names = append(names, engine.Name())
	}
	return names
}

// EngineNamed returns the engine of one of EngineNames.
func EngineNamed(name string) Engine {
	if name == directName {
		return Direct
	}
	return Engine(name)
}

// Name is the reverse of EngineNamed.
func (e Engine) Name() string { return cmp.Or(string(e), directName) }
