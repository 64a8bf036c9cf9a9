package recovery

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"

// Destruction is Terraform's deletion of one resource instance.
type Destruction struct {
	ID       string
	Instance string
	// Replaced reports that another instance follows in this apply.
	Replaced bool
	// Resumed reports that the successor would go on with a create that has failed.
	Resumed bool
}

// Destroys reports whether the objects of rec, which may be nil, are to be removed.
// Where a user would expect that and they are not, warning says so.
func (d Destruction) Destroys(rec *record.Record) (destroys bool, warning string) {
	if rec == nil {
		return false, "The cluster has no record of " + d.ID + ", so nothing was deleted."
	}
	isFailedCreate := rec.Phase() == record.Creating
	switch {
	case rec.Instance != d.Instance:
		// Under create_before_destroy the successor has taken the record over.
		return false, ""
	case isFailedCreate && d.Resumed:
		// Terraform replaces a resource whose create failed. Its successor resumes that create.
		return false, ""
	case isFailedCreate && d.Replaced && rec.HasAdopted():
		return false, "The failed create of " + d.ID + " has taken over objects that were there before it, " +
			"so nothing was deleted. A replacement with the same id resumes it. To remove it, import it and destroy that."
	}
	return true, ""
}
