package warncode

// Warnings of a plan that knows only some of its inputs. They are always shown, since they name what was not compared.
var (
	ClusterNotRead     = always("cluster-not-read", "The cluster was not read")
	SomeObjectsUnknown = always("some-objects-unknown", "Some objects are not known until apply")
)
