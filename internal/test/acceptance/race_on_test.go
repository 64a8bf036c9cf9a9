//go:build race

package acceptance

const detectsRaces = true
