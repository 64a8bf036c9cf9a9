package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

const rbacGroup = "rbac.authorization.k8s.io"

// rbac judges the roles and the bindings of one change.
type rbac struct {
	// newRoles are judged by their rules, so that their bindings need not be.
	newRoles map[object.ID]bool
}

func newRBAC(objects []Object) rbac {
	r := rbac{newRoles: map[object.ID]bool{}}
	for _, o := range objects {
		if o.ID.Group == rbacGroup && o.Before == nil {
			r.newRoles[o.ID] = true
		}
	}
	return r
}

// widenings finds a role that gains rights, and a subject that gains a role.
func (r rbac) widenings(o Object) []string {
	switch o.kind() {
	case "Role." + rbacGroup, "ClusterRole." + rbacGroup:
		return widerRole(o)
	case "RoleBinding." + rbacGroup, "ClusterRoleBinding." + rbacGroup:
		return r.widerBinding(o)
	}
	return nil
}

// right is one verb on one resource or URL. An empty name stands for all objects.
type right struct{ group, resource, name, verb string }

// widerRole names all that a role gains. Nearly every chart brings a role, so of a new one it names only the rights
// that lead to others.
func widerRole(o Object) []string {
	held := rulesOf(o.Before)
	var grave, others []right
	for _, rule := range rulesOf(o.After) {
		for _, right := range rule.rights() {
			switch {
			case slices.ContainsFunc(held, right.isAllowedBy):
			case right.isGrave(o.ID.Kind == "ClusterRole"):
				grave = append(grave, right)
			case o.Before != nil:
				others = append(others, right)
			}
		}
	}
	switch {
	case len(grave)+len(others) == 0:
		return nil
	case o.Before == nil:
		return []string{"is new, and allows " + describeRights(grave)}
	}
	return []string{"now also allows " + describeRights(append(grave, others...))}
}

type policyRule struct{ groups, resources, names, verbs []string }

func rulesOf(role map[string]any) (rules []policyRule) {
	for _, rule := range object.Maps(role["rules"]) {
		verbs := textsIn(rule["verbs"])
		if urls := textsIn(rule["nonResourceURLs"]); len(urls) > 0 {
			rules = append(rules, policyRule{groups: []string{""}, resources: urls, verbs: verbs})
		}
		rules = append(rules, policyRule{
			textsIn(rule["apiGroups"]), textsIn(rule["resources"]), textsIn(rule["resourceNames"]), verbs,
		})
	}
	return rules
}

// mostRights bounds the work on a rule that multiplies long lists.
const mostRights = 20_000

func (p policyRule) rights() (rights []right) {
	names := p.names
	if len(names) == 0 {
		names = []string{""}
	}
	for _, group := range p.groups {
		for _, resource := range p.resources {
			for _, name := range names {
				for _, verb := range p.verbs {
					rights = append(rights, right{group, resource, name, verb})
				}
				if len(rights) > mostRights {
					return rights
				}
			}
		}
	}
	return rights
}

func (r right) isAllowedBy(rule policyRule) bool {
	has := func(list []string, wanted string) bool {
		return slices.Contains(list, wanted) || slices.Contains(list, "*")
	}
	coversResource := slices.ContainsFunc(rule.resources, func(pattern string) bool {
		if prefix, isPrefix := strings.CutSuffix(pattern, "*"); isPrefix && strings.HasPrefix(pattern, "/") {
			return strings.HasPrefix(r.resource, prefix)
		}
		_, subresource, _ := strings.Cut(r.resource, "/")
		return slices.Contains([]string{"*", r.resource, "*/" + subresource}, pattern)
	})
	coversName := len(rule.names) == 0 || slices.Contains(rule.names, r.name)
	coversTarget := has(rule.groups, r.group) && coversResource && coversName
	return coversTarget && has(rule.verbs, r.verb)
}

var rbacResources = []string{"roles", "rolebindings", "clusterroles", "clusterrolebindings"}

// isGrave reports whether a right gives more rights, or the Secrets of a whole cluster.
func (r right) isGrave(isClusterWide bool) bool {
	isCore := r.group == "" || r.group == "*"
	reads := slices.Contains([]string{"get", "list", "watch"}, r.verb)
	switch {
	case slices.Contains([]string{"escalate", "bind", "impersonate"}, r.verb):
		return true
	case r.name != "":
		return false
	case r.resource == "*":
		return isCore || r.group == rbacGroup
	case !isClusterWide:
		return false
	case r.group == rbacGroup, r.group == "*" && slices.Contains(rbacResources, r.resource):
		return !reads
	}
	return isCore && slices.Contains([]string{"secrets", "pods/exec", "nodes/proxy", "serviceaccounts/token"}, r.resource)
}

func (r right) target() string {
	target := strings.TrimSuffix(r.resource+"."+r.group, ".")
	if r.name != "" {
		target += " named " + r.name
	}
	return target
}

// describeRights gives the resources that have the same verbs together, as in "get, list on pods, secrets".
func describeRights(rights []right) string {
	const mostTargets = 6
	var targets []string
	verbsOf := map[string][]string{}
	for _, r := range rights {
		target := r.target()
		if verbsOf[target] == nil {
			targets = append(targets, target)
		}
		verbsOf[target] = append(verbsOf[target], r.verb)
	}
	var verbLists, parts []string
	targetsOf := map[string][]string{}
	for _, target := range targets[:min(len(targets), mostTargets)] {
		verbs := strings.Join(slices.Compact(slices.Sorted(slices.Values(verbsOf[target]))), ", ")
		if targetsOf[verbs] == nil {
			verbLists = append(verbLists, verbs)
		}
		targetsOf[verbs] = append(targetsOf[verbs], target)
	}
	for _, verbs := range verbLists {
		parts = append(parts, verbs+" on "+strings.Join(targetsOf[verbs], ", "))
	}
	if len(targets) > mostTargets {
		parts = append(parts, fmt.Sprintf("and more, on %d resources in all", len(targets)))
	}
	return strings.Join(parts, "; ")
}

// everyone are the subjects that stand for whoever reaches the API server.
var everyone = []string{
	"Group system:authenticated", "Group system:unauthenticated", "Group system:serviceaccounts", "User system:anonymous",
}

// routineRoles are bound by every server that checks its callers' tokens, and give nothing else.
var routineRoles = []string{"system:auth-delegator", "extension-apiserver-authentication-reader"}

func (r rbac) widerBinding(o Object) []string {
	role := roleOf(o.ID, o.After)
	gained := subjectsOf(o.ID, o.After)
	if roleOf(o.ID, o.Before) == role {
		gained = without(gained, subjectsOf(o.ID, o.Before))
	}
	if r.newRoles[role] || slices.Contains(routineRoles, role.Name) {
		gained = slices.DeleteFunc(gained, func(subject string) bool { return !slices.Contains(everyone, subject) })
	}
	if len(gained) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("gives the %s %s to %s", role.Kind, role.Name, strings.Join(gained, ", "))}
}

func roleOf(binding object.ID, fields map[string]any) object.ID {
	role := object.ID{
		Cluster: binding.Cluster, Group: rbacGroup,
		Kind: object.String(fields, "roleRef", "kind"), Name: object.String(fields, "roleRef", "name"),
	}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}
	return role
}

func subjectsOf(binding object.ID, fields map[string]any) (subjects []string) {
	for _, subject := range object.Maps(fields["subjects"]) {
		kind, name := object.String(subject, "kind"), object.String(subject, "name")
		if kind == "ServiceAccount" {
			name = cmp.Or(object.String(subject, "namespace"), binding.Namespace) + "/" + name
		}
		subjects = append(subjects, kind+" "+name)
	}
	return subjects
}
