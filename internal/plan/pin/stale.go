package pin

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// StaleDigests returns a sentence for each fetched chart whose index lists another digest than its archive has.
func (f *Fetcher) StaleDigests() []string {
	f.lock.Lock()
	defer f.lock.Unlock()
	return slices.Sorted(maps.Keys(f.staleDigests))
}

func (f *Fetcher) noteStaleDigest(name string, pinned chart.Pin) {
	if pinned.Listed == "" {
		return
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	f.staleDigests[fmt.Sprintf("Version %s of %s has the digest %s, and its repository's index lists %s. "+
		"It is used all the same, as Helm does. Tell the chart's publisher.",
		pinned.Version, name, pinned.Digest, pinned.Listed)] = true
}
