package adopt_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// The metadata of live objects. Each has the UID "one".
var (
	unmarked     = ""
	ours         = markedBy("control/shop", "")
	oursRenamed  = markedBy("control/former", "")
	anothers     = markedBy("control/other", "")
	ourOrphan    = markedBy("control/shop", owner.Orphaned)
	othersOrphan = markedBy("control/other", owner.Orphaned)
	implicit     = markedBy("control/other", owner.Implicit)
	bootstrapped = markedBy("control/other", owner.Bootstrapped)
	ofHelm       = "annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: shop}"
	generated    = "ownerReferences: [{kind: ApplicationSet, name: fleet, controller: true}]"
)

func markedBy(id, disclaimer string) string {
	return fmt.Sprintf("labels: {%s: '%s'}, annotations: {%s: %s, %s: '%s'}",
		owner.Key, owner.Hash(id), owner.Key, id, owner.DisclaimerKey, disclaimer)
}

func trackedBy(application string) string {
	return "annotations: {" + owner.ArgoTrackingKey + ": '" + application + ":/ConfigMap:shop/web'}"
}

func liveWith(metadata string) string {
	return "{kind: ConfigMap, metadata: {uid: one, " + metadata + "}}"
}

func policy(mode adopt.Mode) adopt.Policy {
	return adopt.Policy{
		Names: owner.Names{"control/shop", "control/former"}, Mode: mode, ControllerNames: map[string]bool{"shop": true},
	}
}

func check(t *testing.T, name string, err error, want string) {
	t.Helper()
	var got string
	if err != nil {
		got = err.Error() + ". " + hint.Of(err)
	}
	if (got == "") != (want == "") || !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestWhatTheProviderMayApplyOver(t *testing.T) {
	item := sample.Item("ConfigMap shop/web", "shop")
	unrecorded, recorded := &record.Entry{}, &record.Entry{Item: item, UID: "one"}
	replaced := &record.Entry{Item: item, UID: "earlier"}
	for name, c := range map[string]struct {
		mode     adopt.Mode
		entry    *record.Entry
		metadata string
		want     string
	}{
		"its own":                         {adopt.Nothing, recorded, ours, ""},
		"its own, without a record":       {adopt.Nothing, unrecorded, ours, ""},
		"its own, before a rename":        {adopt.Nothing, recorded, oursRenamed, ""},
		"its own, stripped of the mark":   {adopt.Nothing, recorded, unmarked, ""},
		"its own orphan":                  {adopt.Nothing, unrecorded, ourOrphan, ""},
		"an implicit namespace":           {adopt.Nothing, unrecorded, implicit, ""},
		"what a bootstrap has left":       {adopt.Nothing, unrecorded, bootstrapped, ""},
		"a stranger":                      {adopt.Nothing, unrecorded, unmarked, "was made by something else. Remove the object"},
		"a stranger in place of its own":  {adopt.Nothing, replaced, unmarked, "set adopt = true"},
		"another resource's":              {adopt.Nothing, unrecorded, anothers, "belongs to control/other"},
		"another resource's orphan":       {adopt.Nothing, unrecorded, othersOrphan, "was left in the cluster by control/other"},
		"Helm's":                          {adopt.Nothing, unrecorded, ofHelm, "belongs to the Helm release shop"},
		"Argo CD's":                       {adopt.Nothing, unrecorded, trackedBy("other"), "the Argo CD application other"},
		"adopting a stranger":             {adopt.New, unrecorded, unmarked, ""},
		"adopting another resource's":     {adopt.New, unrecorded, anothers, ""},
		"adopting what was taken from it": {adopt.New, recorded, anothers, "would take turns for ever"},
		"adopting that, once orphaned":    {adopt.New, recorded, othersOrphan, ""},
		"turning adopt on":                {adopt.All, recorded, anothers, ""},
		"a bootstrap":                     {adopt.Bootstrap, unrecorded, anothers, ""},
	} {
		check(t, name, policy(c.mode).Check(item, c.entry, sample.Object(liveWith(c.metadata))), c.want)
	}
	check(t, "nothing there", policy(adopt.Nothing).Check(item, unrecorded, nil), "")

	moved := policy(adopt.Nothing)
	moved.Predecessor = owner.Predecessor{Release: "shop", Namespace: "shop"}
	check(t, "its predecessor's", moved.Check(item, unrecorded, sample.Object(liveWith(ofHelm))), "")
}

func TestWhatAControllerMayApplyOver(t *testing.T) {
	const configMap, application = "ConfigMap shop/web", "Application.argoproj.io argocd/web"
	workload := func(id string) record.Item {
		item := sample.Item(id, "shop")
		item.AppliedBy = spec.ArgoCD
		return item
	}
	handed := sample.Item(application, "shop")
	handed.HandedTo = spec.ArgoCD
	unrecorded := record.Item{}
	for name, c := range map[string]struct {
		mode           adopt.Mode
		item, recorded record.Item
		metadata, want string
	}{
		"its application's":               {adopt.Nothing, workload(configMap), unrecorded, trackedBy("shop"), ""},
		"the same, in another namespace":  {adopt.Nothing, workload(configMap), unrecorded, trackedBy("team_shop"), ""},
		"another application's":           {adopt.Nothing, workload(configMap), unrecorded, trackedBy("other"), "application other"},
		"a Helm release of the same name": {adopt.Nothing, workload(configMap), unrecorded, ofHelm, "the Helm release shop"},
		"a stranger":                      {adopt.Nothing, workload(configMap), unrecorded, unmarked, "set adopt = true"},
		"an unmarked Namespace":           {adopt.Nothing, workload("Namespace shop"), unrecorded, unmarked, ""},
		"another resource's Namespace":    {adopt.Nothing, workload("Namespace shop"), unrecorded, anothers, "control/other"},
		"a workload that it shares":       {adopt.Nothing, workload(configMap), workload(configMap), trackedBy("other"), ""},
		"a child that another has taken":  {adopt.Nothing, workload(application), workload(application), trackedBy("other"), "application other"},
		"what the provider has applied":   {adopt.Nothing, workload(configMap), sample.Item(configMap, "shop"), ours, ""},
		"the same, with its mark removed": {adopt.Nothing, workload(configMap), sample.Item(configMap, "shop"), unmarked, ""},
		"taking a workload back":          {adopt.Nothing, sample.Item(configMap, "shop"), workload(configMap), trackedBy("shop"), ""},
		"adopting":                        {adopt.New, workload(configMap), unrecorded, trackedBy("other"), ""},
		"a child of a foreign set":        {adopt.All, workload(application), unrecorded, generated, "That set would undo"},
		"a root of a foreign set":         {adopt.All, handed, unrecorded, generated, "belongs to the ApplicationSet fleet"},
	} {
		err := policy(c.mode).Check(c.item, &record.Entry{Item: c.recorded}, sample.Object(liveWith(c.metadata)))
		check(t, name, err, c.want)
	}
}

func TestWhatAHookMayReplace(t *testing.T) {
	for name, c := range map[string]struct {
		mode       adopt.Mode
		live, want string
	}{
		"nothing":              {adopt.Nothing, "", ""},
		"its last run":         {adopt.Nothing, liveWith(ours), ""},
		"a stranger":           {adopt.Nothing, liveWith(unmarked), "set adopt = true to replace it"},
		"a stranger, adopting": {adopt.New, liveWith(unmarked), ""},
	} {
		check(t, name, policy(c.mode).CheckHook(&record.Entry{}, sample.Object(c.live)), c.want)
	}
}

func TestWhatHasAppearedDuringAWaitIsNeverAdopted(t *testing.T) {
	for name, c := range map[string]struct{ live, want string }{
		"nothing":                   {"", ""},
		"a default service account": {liveWith(unmarked), ""},
		"an implicit namespace":     {liveWith(implicit), ""},
		"another resource's":        {liveWith(anothers), "was made while this apply waited"},
		"Helm's":                    {liveWith(ofHelm), "was made while this apply waited"},
	} {
		check(t, name, policy(adopt.All).CheckAppeared(sample.Object(c.live)), c.want)
	}
}

func TestWhatABootstrapLeavesAlone(t *testing.T) {
	item := sample.Item("Namespace shop", "shop")
	workload := item
	workload.AppliedBy = spec.Flux
	unrecorded, recorded := &record.Entry{}, &record.Entry{Item: item}
	for name, c := range map[string]struct {
		mode  adopt.Mode
		item  record.Item
		entry *record.Entry
		live  string
		want  bool
	}{
		"what exists":                      {adopt.Bootstrap, item, unrecorded, liveWith(unmarked), true},
		"what an earlier bootstrap left":   {adopt.Bootstrap, item, recorded, liveWith(bootstrapped), true},
		"what is missing":                  {adopt.Bootstrap, item, unrecorded, "", false},
		"what its failed create has made":  {adopt.Bootstrap, item, recorded, liveWith(ours), false},
		"an implicit namespace":            {adopt.Bootstrap, item, unrecorded, liveWith(implicit), false},
		"a controller's workload":          {adopt.Bootstrap, workload, unrecorded, liveWith(unmarked), false},
		"what exists, outside a bootstrap": {adopt.New, item, unrecorded, liveWith(unmarked), false},
	} {
		if got := policy(c.mode).LeavesAlone(c.item, c.entry, sample.Object(c.live)); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}

func TestControllerNamesAreThoseOfApplications(t *testing.T) {
	root, child := sample.Item("Application.argoproj.io argocd/root"), sample.Item("Application.argoproj.io argocd/child")
	workload, opaque := sample.Item("Service shop/web"), sample.Item("Application.argoproj.io argocd/opaque")
	root.HandedTo, child.AppliedBy, workload.AppliedBy = spec.ArgoCD, spec.ArgoCD, spec.ArgoCD
	got := slices.Sorted(maps.Keys(adopt.ControllerNames([]record.Item{root, workload}, []record.Item{child, opaque})))
	if want := []string{"child", "root"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
