package risk

import "fmt"

// scalesToZero finds a workload that is left without pods.
func scalesToZero(o Object) []string {
	was, now := valueAt(o.Before, "spec.replicas"), valueAt(o.After, "spec.replicas")
	switch {
	case o.Before == nil || now != int64(0) || was == int64(0):
		return nil
	case was == nil:
		return []string{"scales to zero"}
	}
	return []string{fmt.Sprintf("scales to zero, from %v", was)}
}
