package adopt

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Shares reports whether the resource uses live, which may be nil, as it is: live is a CRD of a chart's crds directory,
// and another has installed it. The record lists such a CRD without a UID, so it is never written or deleted.
// forms are what the source has, and entry is what the record has, which may be empty.
func (p Policy) Shares(
	item record.Item, forms record.Forms, entry *record.Entry, live *unstructured.Unstructured,
) bool {
	if live == nil || !item.IsSharedCRD() || item.IsDelegated() {
		return false
	}
	isOwn := p.Names.MayWrite(live, entry.UID) || p.Predecessor.Has(live)
	switch {
	case isOwn || entry.IsDelegated() || p.Mode == All:
		return false
	case !entry.IsRecorded():
		return p.Mode != New
	}
	// Once the release that had the CRD is gone, the next one to change it takes its place.
	isChanged := !entry.HasManifestOf(forms)
	return !isChanged || owner.Disclaimer(live) != owner.Orphaned
}
