package prune

import (
	"cmp"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestEveryControllerHasRules(t *testing.T) {
	for _, engine := range spec.Engines() {
		if _, found := controllers[engine]; found != engine.Delegates() {
			t.Errorf("%s has deletion rules: %t", engine.Name(), found)
		}
	}
}

func TestActionsAndTheirReasons(t *testing.T) {
	usual := spec.DefaultPolicy()
	options := func(options ...string) spec.Policy { return spec.Policy{Prune: true, SyncOptions: options} }
	set := object.ID{Group: spec.SetKind.Group, Kind: spec.SetKind.Kind}
	applications := record.Applications{
		"root":             {Policy: usual},
		"root/shop":        {Policy: usual, Cascades: true},
		"root/gone":        {Gone: true, Cascades: true},
		"root/gone/deeper": {Gone: true, Cascades: true},
		"root/plain":       {Gone: true},
		"root/excluded":    {Gone: true, Spared: true, Cascades: true},
		"root/lasting":     {Gone: true, Cascades: true, Policy: options("Delete=false")},
		"root/kept":        {Gone: true, Cascades: true, Markers: object.Markers{Keep: true}},
		"root/kept/deeper": {Gone: true, Cascades: true},
		"root/set":         {Policy: usual, Identity: set},
		"root/set/gone":    {Gone: true},
		"root/saving":      {Policy: usual, Identity: set, Preserves: true},
		"root/saving/gone": {Gone: true},
		"manual":           {},
		"manual/gone":      {Gone: true, Cascades: true},
		"lasting":          {Policy: options("Delete=false")},
		"unpruned":         {Policy: options("Prune=false")},
		"all":              {Policy: spec.Policy{Prune: true, DeleteData: true, DeleteCRDs: true}},
		"sparing":          {Policy: usual},
		"sparing/shop":     {Gone: true, Spared: true},
	}
	secret := item(object.Secret)
	keep := with(secret, func(i *record.Item) { i.Markers.Keep = true })
	fluxKeep := with(secret, func(i *record.Item) { i.Markers.FluxKeep = true })
	hook := with(secret, func(i *record.Item) { i.Role = record.Hooked })
	control := with(item(object.Namespace), func(i *record.Item) { i.Name = "control" })
	var direct record.Handling
	argo, kustomization := record.Handling{AppliedBy: spec.ArgoCD}, record.Handling{AppliedBy: spec.Flux}
	release := record.Handling{AppliedBy: spec.Flux, Release: record.Release{Object: "root"}}
	pruning, destroy, undo := Situation{}, Situation{Destroy: true}, Situation{Undo: map[object.ID]bool{}}

	for name, c := range map[string]struct {
		by        record.Handling
		item      record.Item
		path      string
		situation Situation
		want      Action
		// reason is a part of the reason, or "" if there is to be none.
		reason string
	}{
		"a claim":                                 {direct, item(object.Claim), "", destroy, Orphan, "it may hold data (sync_policy.delete_data)"},
		"a namespace":                             {direct, item(object.Namespace), "", pruning, Orphan, "sync_policy.delete_data"},
		"a namespace with delete_data":            {direct, item(object.Namespace), "all", destroy, Delete, ""},
		"a CRD":                                   {direct, item(object.CRD), "", pruning, Orphan, "its instances would go with it (sync_policy.delete_crds)"},
		"the control namespace":                   {direct, control, "all", destroy, Orphan, "it is the control namespace"},
		"Helm's keep beats delete_data":           {direct, with(item(object.Namespace), func(i *record.Item) { i.Markers.Keep = true }), "all", destroy, Orphan, "resource-policy: keep"},
		"Prune=false among other options":         {direct, item(object.Secret, "Validate=false", "Prune=false"), "", pruning, Leave, "it has the sync option Prune=false"},
		"Delete=confirm":                          {direct, item(object.Secret, "Delete=confirm"), "", destroy, Orphan, "Delete=confirm"},
		"its own Delete=true":                     {direct, item(object.Secret, "Delete=true"), "lasting", destroy, Delete, ""},
		"Flux's marker is only Flux's":            {direct, fluxKeep, "", pruning, Delete, ""},
		"pruning off":                             {direct, secret, "manual", pruning, Leave, "pruning is off"},
		"no longer written":                       {direct, secret, "", Situation{Unwritten: []object.ID{secret.ID}}, Orphan, "no longer writes it"},
		"a child of a parent that does not prune": {direct, secret, "manual/gone", pruning, Leave, "pruning is off"},
		"a child with Delete=false":               {direct, secret, "root/lasting", pruning, Orphan, "its application root/lasting has the sync option Delete=false"},
		"below a child that is kept":              {direct, secret, "root/kept/deeper", pruning, Orphan, "its application root/kept has the annotation"},
		"below a child that goes":                 {direct, secret, "root/gone/deeper", pruning, Delete, ""},
		"an excluded child":                       {direct, secret, "root/excluded", pruning, Orphan, "is excluded"},
		"a set that preserves":                    {direct, secret, "root/saving/gone", destroy, Orphan, "the set root/saving preserves"},
		"a rollback asks no application":          {direct, secret, "root/kept", undo, Delete, ""},

		"Argo CD prunes":                     {argo, secret, "", pruning, Delete, ""},
		"Argo CD with pruning off":           {argo, secret, "manual", pruning, Leave, "pruning is off"},
		"Argo CD destroys with pruning off":  {argo, secret, "manual", destroy, Delete, ""},
		"Argo CD inherits Prune=false":       {argo, secret, "unpruned", pruning, Leave, "Prune=false"},
		"Argo CD leaves a hook":              {argo, hook, "manual", pruning, Orphan, "pruning is off"},
		"Argo CD in a rollback":              {argo, secret, "manual", undo, Orphan, "pruning is off"},
		"Argo CD and Delete=false":           {argo, item(object.Secret, "Delete=false"), "", destroy, Orphan, "it has the sync option Delete=false"},
		"Argo CD and Helm's keep":            {argo, keep, "root/gone", pruning, Orphan, "resource-policy: keep"},
		"Argo CD and a CRD":                  {argo, item(object.CRD), "all", pruning, Orphan, "Argo CD deletes no CRD"},
		"Argo CD and a claim":                {argo, item(object.Claim), "", pruning, Delete, "Argo CD deletes it, with all that it holds"},
		"Argo CD and a claim that may go":    {argo, item(object.Claim), "all", pruning, Delete, ""},
		"Argo CD and an expanded child":      {argo, item(spec.ApplicationKind), "", pruning, Delete, ""},
		"Argo CD and an excluded child":      {argo, item(spec.ApplicationKind), "sparing", pruning, Delete, "which the plan does not show"},
		"Argo CD without the finalizer":      {argo, secret, "root/plain", pruning, Orphan, "its application root/plain lacks the finalizer"},
		"Argo CD and a generated child":      {argo, secret, "root/set/gone", destroy, Delete, ""},
		"Argo CD and a set that preserves":   {argo, secret, "root/saving/gone", pruning, Orphan, "preserves"},
		"Argo CD and a child that is kept":   {argo, secret, "root/kept", pruning, Orphan, "its application root/kept has the annotation"},
		"Argo CD and a root that is to stay": {argo, secret, "lasting", destroy, Orphan, "its application lasting has the sync option Delete=false"},
		"Argo CD prunes under such a root":   {argo, secret, "lasting", pruning, Delete, ""},

		"a Kustomization prunes":                 {kustomization, secret, "", pruning, Delete, ""},
		"a Kustomization with pruning off":       {kustomization, secret, "manual", pruning, Orphan, "pruning is off"},
		"a Kustomization that is destroyed":      {kustomization, secret, "manual", destroy, Delete, ""},
		"a Kustomization and its marker":         {kustomization, fluxKeep, "", destroy, Orphan, "prune: disabled"},
		"a Kustomization and Helm's keep":        {kustomization, keep, "", pruning, Delete, "Flux deletes it, whatever sync_policy.prune"},
		"a Kustomization and a CRD":              {kustomization, item(object.CRD), "", pruning, Delete, "Flux deletes it, with all that it holds"},
		"a Kustomization needs no finalizer":     {kustomization, secret, "root/plain", pruning, Delete, ""},
		"a release with pruning off":             {release, secret, "manual", pruning, Delete, "Flux deletes it, whatever sync_policy.prune"},
		"a release's hook with pruning off":      {release, hook, "manual", pruning, Delete, ""},
		"a release and a Kustomization's marker": {release, fluxKeep, "", pruning, Delete, ""},
		"a release and Helm's keep":              {release, keep, "", destroy, Orphan, "Helm keeps"},
		"a release that is to stay":              {release, secret, "lasting", destroy, Orphan, "Delete=false"},
	} {
		t.Run(name, func(t *testing.T) {
			c.item.Handling = c.by
			c.item.Paths = []string{cmp.Or(c.path, "root")}
			c.situation.Applications = applications
			c.situation.ControlNamespace = "control"
			got := c.situation.DecideOne(c.item)
			hasReason := strings.Contains(got.Reason, c.reason) && (got.Reason == "") == (c.reason == "")
			if got.Action != c.want || !hasReason {
				t.Errorf("got %s (%s), want %s (%s)", letters[got.Action], got.Reason, letters[c.want], c.reason)
			}
		})
	}
}

func TestSentencesAboutWhatStays(t *testing.T) {
	namespace, inside := item(object.Namespace), item(object.Secret)
	delegated := with(namespace, func(i *record.Item) { i.AppliedBy = spec.Flux })
	for name, c := range map[string]struct {
		container record.Item
		prunes    bool
		want      string
	}{
		"left":                              {namespace, false, "Namespace shop has left the source and is not pruned: pruning is off (sync_policy.prune, or a set's applicationsSync)."},
		"orphaned":                          {namespace, true, "Namespace shop stays in the cluster, and Terraform stops managing it: it holds Secret shop/shop, which stays."},
		"a controller does not look inside": {delegated, true, ""},
	} {
		decision := Decide(Situation{
			Recorded: []record.Item{c.container, inside}, Wanted: []record.Item{inside},
			Applications: record.Applications{"root": {Policy: spec.Policy{Prune: c.prunes, DeleteData: true}}},
		})[0]
		got := ""
		if decision.Action != Delete {
			got = decision.String()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		markers object.Markers
		want    bool
	}{
		"no marker":     {object.Markers{}, false},
		"Helm's keep":   {object.Markers{Keep: true}, true},
		"Delete=false":  {object.Markers{SyncOptions: []string{"Delete=false"}}, true},
		"Prune=false":   {object.Markers{SyncOptions: []string{"Prune=false"}}, false},
		"Flux's marker": {object.Markers{FluxKeep: true}, false},
	} {
		if got := IsKept(c.markers); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
