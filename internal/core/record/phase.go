package record

// Phase is how far a resource has come in its life. Whether an apply is under way is Record.Unfinished.
type Phase int

// The phases of a record.
const (
	// Creating lasts until an apply has finished. There is no good render to roll back to.
	Creating Phase = iota
	// Created follows the first apply that finishes. From then on no create resumes the record.
	Created
)

// Phase returns the record's phase.
func (r *Record) Phase() Phase {
	if r.Applies == 0 {
		return Creating
	}
	return Created
}

// SyncState is how far an application has been synced. Its values are stored.
type SyncState string

// The sync states, beside those that SyncedAt returns.
const (
	// NeverSynced is the state until an install has run to its end.
	NeverSynced SyncState = ""
	// Upgrading is the state from the start of an upgrade until its last hook has run.
	Upgrading SyncState = "upgrading"
	// Uninstalled is the state once a deletion has begun. Unlike NeverSynced, it still needs the delete hooks.
	Uninstalled SyncState = "uninstalled"
)

// SyncedAt returns the state of an application whose sync has run to its end. content is a digest of its
// objects and hooks, as the plan shows them.
func SyncedAt(content string) SyncState { return SyncState(content) }

// IsInstalled reports whether the next sync is an upgrade.
func (s SyncState) IsInstalled() bool { return s != NeverSynced && s != Uninstalled }
