// Package planfile reads a saved plan, and the log of the run that saved it, into the input of a report.
package planfile

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// Plan is what a saved plan gives a report.
type Plan struct {
	report.Input
	// sensitive are the values that the plan marks so. Whatever is added later is masked with them.
	sensitive credential.Known
}

// Read reads the output of terraform show -json.
func Read(data []byte) (*Plan, error) {
	plan, err := decodePlan(data)
	if err != nil {
		return nil, err
	}
	r := planReader{
		unrefreshed: map[string]resourceChange{},
		providers:   map[string]string{},
		configs:     plan.Configuration.Providers,
		instanceKey: regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`),
	}
	plan.Configuration.Root.providers("", r.providers)
	r.HasFailed = plan.Errored
	if plan.Errored {
		r.lacks("", "Planning failed. This plan is partial, and cannot be applied: see Terraform's errors.")
	} else if plan.Complete != nil && !*plan.Complete {
		r.note("", "This plan does not cover all resources: it is targeted, or some are deferred.")
	}
	for _, deferred := range plan.Deferred {
		r.lacks(deferred.Change.Address, "is deferred to a later plan, and not shown here.")
	}
	for _, drifted := range plan.Drift {
		r.unrefreshed[drifted.Address] = drifted
	}
	changes := plan.Changes
	// A refresh-only plan has no changes, and its drift stays.
	for _, drifted := range plan.Drift {
		isSame := func(change resourceChange) bool { return change.Address == drifted.Address }
		if drifted.isOurs() && !slices.ContainsFunc(plan.Changes, isSame) {
			drifted.Change.Actions = []string{"no-op"}
			drifted.Change.Before = drifted.Change.After
			changes = append(changes, drifted)
		}
	}
	for _, change := range changes {
		err = errors.Join(err, r.read(change))
	}
	err = errors.Join(err, r.readConflicts(plan.PriorState.Values.Root))
	r.redact(plan.sensitiveValues())
	return &r.Plan, err
}

type planReader struct {
	Plan
	// unrefreshed holds the resources that the refresh has changed, by address.
	unrefreshed map[string]resourceChange
	// providers holds the key in configs of each resource's provider, by its address without instance keys.
	providers   map[string]string
	configs     map[string]providerConfig
	instanceKey *regexp.Regexp
}

func (r *planReader) warn(subject, text string) {
	r.Warnings = append(r.Warnings, report.Item{Subject: subject, Text: text})
}

// lacks warns of objects that the plan does not have.
func (r *planReader) lacks(subject, text string) {
	r.Unknown = append(r.Unknown, report.Item{Subject: subject, Text: text})
}

func (r *planReader) note(subject, text string) {
	r.Notes = append(r.Notes, report.Item{Subject: subject, Text: text})
}

// read adds what the plan does to one resource.
func (r *planReader) read(resource resourceChange) error {
	if !r.admit(resource) {
		return nil
	}
	s, err := r.decode(resource)
	if err != nil {
		return err
	}
	r.noteHistory(s)
	if s.actions == "forget" {
		r.note(s.address, "leaves Terraform's state. Its objects stay in the cluster.")
		return nil
	}
	r.noteActions(s)
	r.noteStanding(s)
	r.AddRevisions(s.before.Revisions, s.plannedRevisions())
	r.Trees = append(r.Trees, r.treeOf(s))
	return nil
}

// admit reports whether the report shows a resource's objects. If it does not, it notes why, where that matters.
func (r *planReader) admit(resource resourceChange) bool {
	address := resource.Address
	switch {
	case resource.Mode == "data":
		if resource.Type == "gitops_render" {
			r.note(address, "is read at apply, so its conflicts are not known.")
		}
	case !resource.isOurs():
		if actions := strings.Join(resource.Change.Actions, ", "); actions != "no-op" {
			r.note(address, "is of another provider, and is not shown here: "+actions+".")
		}
	case resource.Deposed != "":
		r.warn(address,
			"has an instance left from a failed replacement, which is destroyed with whatever only it still owns.")
	default:
		return true
	}
	return false
}

func (r *planReader) decode(resource resourceChange) (step, error) {
	s := step{resource: resource, address: resource.Address, actions: strings.Join(resource.Change.Actions, ", ")}
	var beforeErr, afterErr, appliedErr error
	s.before, beforeErr = decodeValues(s.address, resource.Change.Before)
	s.after, afterErr = decodeValues(s.address, resource.Change.After)
	s.applied, appliedErr = decodeValues(s.address, r.unrefreshed[s.address].Change.Before)
	return s, errors.Join(beforeErr, afterErr, appliedErr)
}

// noteHistory notes where a resource comes from, and what the refresh has found.
func (r *planReader) noteHistory(s step) {
	if previous := s.resource.PreviousAddress; previous != "" && previous != s.address {
		r.note(s.address, "was "+previous+" before. That changes no object.")
	}
	if s.resource.Change.Importing != nil {
		r.note(s.address, "is imported.")
	}
	if slices.Equal(r.unrefreshed[s.address].Change.Actions, []string{"delete"}) {
		r.warn(s.address, "is in state and was not found in the cluster. Terraform's warnings say why.")
	}
}

// noteActions notes what the diff of a resource's objects does not tell.
func (r *planReader) noteActions(s step) {
	switch {
	case s.resumes():
		r.note(s.address, "has an apply that did not finish. This one resumes it in place.")
	case s.actions == "create, delete":
		r.warn(s.address, "is replaced under create_before_destroy: "+
			"the new instance takes the objects over, or the apply is refused.")
	case s.actions == "update" && s.keepsObjects():
		r.note(s.address, "is updated, and none of its objects changes.")
	}
	if s.after.Policy.Bootstrap && strings.Contains(s.actions, "create") {
		r.note(s.address, "has bootstrap_only: it creates what is missing, and changes no object that exists.")
	}
	if s.before.ID == "" {
		for _, name := range s.after.Leftovers {
			r.warn(s.address, "deletes "+name+", which a first apply that did not finish has made.")
		}
	}
	if s.hasUnknownObjects() {
		r.lacks(s.address, "has objects that are not known until apply. "+
			"This report cannot show what it will add, change or delete.")
	}
	for _, key := range s.unknownEntries() {
		verb := "adds"
		if _, wasThere := s.before.Rendered[key]; wasThere {
			verb = "may change"
		}
		r.lacks(s.address, verb+" an object that is not known until apply: "+key+".")
	}
}

func (r *planReader) treeOf(s step) report.Tree {
	t := report.Tree{
		Address:     s.address,
		Standalone:  s.resource.Type == "gitops_helm_source" || s.resource.Type == "gitops_cluster",
		Before:      s.before.Rendered,
		After:       s.afterWithUnknown(),
		Drift:       s.before.Drift,
		Applied:     report.WithoutDrifted(s.applied.Rendered, s.applied.Drift),
		LeavesDrift: len(s.after.Drift) > 0,
		Destroys:    s.destroys(),
		Bootstrap:   s.before.Policy.Bootstrap,
		Borrowed:    s.before.Borrowed,
		Connection:  r.providers[r.instanceKey.ReplaceAllString(s.address, "")],
		KubeVersion: s.after.KubeVersion,
		Adopts:      s.after.Adopt,
	}
	// What is destroyed goes by the rules that it had, and anything else by those that it gets.
	ruling := s.after
	if t.Destroys {
		ruling = s.before
	}
	t.Engine = spec.EngineNamed(cmp.Or(ruling.Engine, r.configs[t.Connection].engine()))
	if !slices.Contains(spec.Engines(), t.Engine) {
		t.Engine = report.SomeEngine
	}
	t.Root = ruling.root(s.resource.Type, t.Engine)
	if s.hasUnknownObjects() && !t.Destroys {
		// No change can be shown, so none is.
		t.After = t.Before
		t.Applied = nil
		t.LeavesDrift = false
	}
	if t.LeavesDrift {
		t.After = undrifted(t)
	}
	if s.resource.Type == "gitops_patch" {
		return asPatch(t)
	}
	return t
}

// undrifted returns what the sources say of a tree whose plan only repeats the cluster.
func undrifted(t report.Tree) map[string]string {
	after := map[string]string{}
	clean := report.WithoutDrifted(t.Applied, t.Drift)
	maps.Copy(after, t.After)
	for key, text := range t.Applied {
		if _, isClean := clean[key]; !isClean && !object.IsDigest(text) {
			after[key] = text
		}
	}
	return after
}

// readConflicts finds the conflicts of gitops_render. A resource with a conflict fails its plan.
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
