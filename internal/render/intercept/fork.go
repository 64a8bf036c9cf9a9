package intercept

import "maps"

// Fork returns a host on which the next chart gets the same generated values as it does on h.
func (h *Host) Fork() *Host {
	fork := *h
	fork.earlierCalls = maps.Clone(h.earlierCalls)
	return &fork
}
