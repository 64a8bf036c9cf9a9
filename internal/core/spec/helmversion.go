package spec

// HelmVersion is the major version of Helm that renders a chart.
type HelmVersion string

// The versions of Helm, as a configuration names them.
const (
	Helm3 HelmVersion = "v3"
	Helm4 HelmVersion = "v4"
)

// HelmVersionNames are the versions that a configuration may name.
var HelmVersionNames = []string{string(Helm3), string(Helm4)}
