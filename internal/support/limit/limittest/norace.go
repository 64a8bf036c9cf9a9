//go:build !race

package limittest

const detectsRaces = false
