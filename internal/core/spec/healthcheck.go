package spec

// HealthCheck is the user's own rule for when objects of one kind are ready.
type HealthCheck struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind,omitempty"`
	// Ready and Failed are CEL expressions. Failed is optional.
	Ready  string `json:"ready,omitempty"`
	Failed string `json:"failed,omitempty"`
}
