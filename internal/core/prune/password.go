package prune

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// A password outlives the data that it opens, or goes with it. Nothing tells which data a generated value opens,
// so it is taken to open all that the resource has in its namespace.

// MayOpen, before the name of some data, is the reason why an object with a password stays.
const MayOpen = "it has a generated value, which may be the password to "

// sparePasswords changes, in place, the decisions that would delete a password before its data.
func (s Situation) sparePasswords(decisions []Decision) {
	for i, decision := range decisions {
		isRemoved := decision.Action == Delete || decision.GivesBack
		if !isRemoved || !decision.Data.HasPassword {
			continue
		}
		data := s.dataOpenedBy(decision.Item, decisions)
		switch {
		case data == "":
		case decision.IsDelegated():
			// Nothing holds a controller back, so the plan can only warn.
			decisions[i].Reason = MayOpen + data
		case deletes(decisions, object.NamespaceID(decision.Cluster, decision.Namespace)):
			decisions[i].WithNamespace = true
		default:
			decisions[i].Action = Orphan
			decisions[i].GivesBack = false
			decisions[i].Reason = MayOpen + data
		}
	}
}

// DeletesInlinePassword returns a decision that deletes a password with its workload while the data stays.
// A workload cannot be spared as a Secret can, so the caller has to keep the value in another way.
func (s Situation) DeletesInlinePassword(decisions []Decision) (Decision, bool) {
	for _, decision := range decisions {
		if !decision.DeletesInlinePassword() {
			continue
		}
		goesWithData := deletes(decisions, object.NamespaceID(decision.Cluster, decision.Namespace))
		if !goesWithData && s.dataOpenedBy(decision.Item, decisions) != "" {
			return decision, true
		}
	}
	return Decision{}, false
}

// DeletesInlinePassword reports whether the provider is to delete an object that has a password in its spec.
func (d Decision) DeletesInlinePassword() bool {
	return d.Action == Delete && d.Data.HasInlinePassword && !d.IsDelegated()
}

// dataOpenedBy names data that outlives the decisions, and that an object may have the password to. It may return "".
func (s Situation) dataOpenedBy(password record.Item, decisions []Decision) string {
	if data := s.DataLeftBeside(password, decisions); data != "" {
		return data
	}
	if password.Data.OpensLeftData {
		return "a claim that an earlier prune has left"
	}
	// A rollback removes only what is newer than the data in use.
	mayDeleteData := s.Applications.Nearest(password.Path()).Policy.DeleteData
	if s.Undo != nil || mayDeleteData || password.GroupKind() != object.Secret {
		return ""
	}
	for _, item := range s.Wanted {
		if hasDataBeside(item, password) && slices.Contains(item.Paths, password.Path()) {
			return describeData(item)
		}
	}
	return ""
}

// DataLeftBeside names data that some decisions leave behind in an object's namespace. It may return "".
func (s Situation) DataLeftBeside(password record.Item, decisions []Decision) string {
	for _, decision := range decisions {
		if hasDataBeside(decision.Item, password) && s.leavesData(decision) {
			return describeData(decision.Item)
		}
	}
	return ""
}

// DataBeside names data that some items have in an object's namespace. It may return "".
func DataBeside(password record.Item, items []record.Item) string {
	for _, item := range items {
		if hasDataBeside(item, password) {
			return describeData(item)
		}
	}
	return ""
}

func (s Situation) leavesData(decision Decision) bool {
	if decision.Action != Delete || decision.Data.MountsForeignClaim {
		return true
	}
	takesClaims := decision.Markers.TakesClaims && s.Applications.Nearest(decision.Path()).Policy.DeleteData
	return decision.Data.MakesClaims && !takesClaims
}

func hasDataBeside(item, password record.Item) bool {
	isBeside := item.Cluster == password.Cluster && item.Namespace == password.Namespace
	return isBeside && (usesClaims(item) || item.GroupKind() == object.Claim)
}

func usesClaims(item record.Item) bool { return item.Data.MakesClaims || item.Data.MountsForeignClaim }

func describeData(item record.Item) string {
	if usesClaims(item) {
		return "the claims of " + item.String()
	}
	return item.String()
}

func deletes(decisions []Decision, id object.ID) bool {
	return slices.ContainsFunc(decisions, func(decision Decision) bool {
		return decision.ID == id && decision.Action == Delete
	})
}
