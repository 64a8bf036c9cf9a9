package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// FromPlan reads the output of terraform show -json.
func FromPlan(data []byte) (Input, error) {
	plan, err := decodePlan(data)
	if err != nil {
		return Input{}, err
	}
	r := planReader{
		unrefreshed: map[string]resourceChange{}, providers: map[string]string{}, configs: plan.Configuration.Providers,
		instanceKey: regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`),
	}
	plan.Configuration.Root.providers("", r.providers)
	if plan.Errored {
		r.warn("", "Planning failed. This plan is partial, and cannot be applied: see Terraform's errors.")
	} else if plan.Complete != nil && !*plan.Complete {
		r.note("", "This plan does not cover all resources: it is targeted, or some are deferred.")
	}
	for _, deferred := range plan.Deferred {
		r.warn(deferred.Change.Address, "is deferred to a later plan, and not shown here.")
	}
	for _, drifted := range plan.Drift {
		r.unrefreshed[drifted.Address] = drifted
	}
	changes := plan.Changes
	// A refresh-only plan has no changes, and its drift stays.
	for _, drifted := range plan.Drift {
		if drifted.isOurs() && !slices.ContainsFunc(plan.Changes, func(change resourceChange) bool { return change.Address == drifted.Address }) {
			drifted.Change.Actions, drifted.Change.Before = []string{"no-op"}, drifted.Change.After
			changes = append(changes, drifted)
		}
	}
	for _, change := range changes {
		err = errors.Join(err, r.read(change))
	}
	err = errors.Join(err, r.readConflicts(plan.PriorState.Values.Root))
	return r.Input, err
}

type planReader struct {
	Input
	// unrefreshed holds the resources that the refresh has changed, by address.
	unrefreshed map[string]resourceChange
	providers   map[string]string
	configs     map[string]providerConfig
	instanceKey *regexp.Regexp
}

func (r *planReader) warn(subject, text string) { r.Warnings = append(r.Warnings, Item{subject, text}) }

func (r *planReader) note(subject, text string) { r.Notes = append(r.Notes, Item{subject, text}) }

func (r *planReader) read(resource resourceChange) error {
	address, actions := resource.Address, strings.Join(resource.Change.Actions, ", ")
	switch {
	case resource.Mode == "data" && resource.Type == "gitops_render":
		r.note(address, "is read at apply, so its conflicts are not known.")
		return nil
	case resource.Mode == "data":
		return nil
	case !resource.isOurs():
		if actions != "no-op" {
			r.note(address, "is of another provider, and is not shown here: "+actions+".")
		}
		return nil
	case resource.Deposed != "":
		r.warn(address, "has an instance left from a failed replacement, which is destroyed with whatever only it still owns.")
		return nil
	}
	refresh := r.unrefreshed[address].Change
	before, err1 := decodeValues(address, resource.Change.Before)
	after, err2 := decodeValues(address, resource.Change.After)
	applied, err3 := decodeValues(address, refresh.Before)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	t := Tree{
		Address: address, Bootstrapped: before.Policy.BootstrapOnly, Standalone: resource.Type == "gitops_helm_source" || resource.Type == "gitops_cluster",
		Before: before.Rendered, After: after.Rendered, Drift: before.Drift, Applied: withoutDrifted(applied.Rendered, applied.Drift),
		LeavesDrift: len(after.Drift) > 0, Connection: r.providers[r.instanceKey.ReplaceAllString(address, "")], Adopts: after.Adopt,
	}
	// What is destroyed goes by the rules that it had, and anything else by those that it gets.
	ruleBy := func(v values) {
		t.Engine = string(spec.EngineNamed(cmp.Or(v.Engine, r.configs[t.Connection].engine())))
		t.Root = v.root(resource.Type, t.Engine)
	}
	ruleBy(after)
	if resource.PreviousAddress != "" && resource.PreviousAddress != address {
		r.note(address, "was "+resource.PreviousAddress+" before. That changes no object.")
	}
	if resource.Change.Importing != nil {
		r.note(address, "is imported.")
	}
	if slices.Equal(refresh.Actions, []string{"delete"}) {
		r.warn(address, "is in state and was not found in the cluster. Terraform's warnings say why.")
	}
	switch {
	case actions == "delete":
		t.Destroys = true
		ruleBy(before)
	case actions == "forget":
		r.note(address, "leaves Terraform's state. Its objects stay in the cluster.")
		return nil
	case before.Status == "incomplete" && (actions != "delete, create" || after.ID == before.ID):
		r.note(address, "has an apply that did not finish. This one resumes it in place.")
	case actions == "delete, create":
		t.Destroys = true
		ruleBy(before)
	case actions == "create, delete":
		r.warn(address, "is replaced under create_before_destroy: the new instance takes the objects over, or the apply is refused.")
	case actions == "update" && after.Rendered != nil && maps.Equal(before.Rendered, after.Rendered) && len(before.Drift) == 0:
		r.note(address, "is updated, and none of its objects changes.")
	}
	if after.Policy.BootstrapOnly && strings.Contains(actions, "create") {
		r.note(address, "has bootstrap_only: it creates what is missing, and changes no object that exists.")
	}
	if isUnknown(resource.Change.AfterUnknown, "rendered") {
		r.warn(address, "has objects that are not known until apply. This report cannot show what it will add, change or delete.")
		if !t.Destroys {
			t.After, t.Applied, t.LeavesDrift = t.Before, nil, false
		}
	}
	if t.LeavesDrift {
		t.After = undrifted(t)
	}
	r.addRevisions(before.Revisions, after.Revisions)
	r.Trees = append(r.Trees, t)
	return nil
}

// undrifted returns what the sources say of a tree whose plan only repeats the cluster.
func undrifted(t Tree) map[string]string {
	after, clean := map[string]string{}, withoutDrifted(t.Applied, t.Drift)
	maps.Copy(after, t.After)
	for key, text := range t.Applied {
		if _, isClean := clean[key]; !isClean && !object.IsDigest(text) {
			after[key] = text
		}
	}
	return after
}

func isUnknown(afterUnknown json.RawMessage, name string) bool {
	var attributes map[string]json.RawMessage
	return json.Unmarshal(afterUnknown, &attributes) == nil && string(attributes[name]) == "true"
}

func (in *Input) addRevisions(before, after map[string]string) {
	for _, source := range slices.Sorted(maps.Keys(after)) {
		if revision := (Revision{source, before[source], after[source]}); revision.Before != revision.After && !slices.Contains(in.Revisions, revision) {
			in.Revisions = append(in.Revisions, revision)
		}
	}
}

// RevisionsBetween lists the sources of after that before has at another revision, or lacks.
func RevisionsBetween(before, after map[string]string) []Revision {
	var in Input
	in.addRevisions(before, after)
	return in.Revisions
}

// readConflicts finds those of gitops_render. A resource with a conflict fails its plan.
func (r *planReader) readConflicts(module stateModule) (err error) {
	for _, resource := range module.Resources {
		if resource.Type != "gitops_render" || !resource.isOurs() {
			continue
		}
		v, err := decodeValues(resource.Address, resource.Values)
		if err != nil {
			return err
		}
		for _, conflict := range v.Conflicts {
			if !slices.Contains(r.Conflicts, conflict) {
				r.Conflicts = append(r.Conflicts, conflict)
			}
		}
	}
	for _, child := range module.Children {
		err = errors.Join(err, r.readConflicts(child))
	}
	return err
}
