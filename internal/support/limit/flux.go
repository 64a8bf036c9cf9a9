package limit

// Flux's objects.
const (
	// FluxSources bounds the sources that one object's files come through, each time that one is included.
	FluxSources  = 200
	IgnoreRules  = 10_000
	Permutations = 10_000
)
