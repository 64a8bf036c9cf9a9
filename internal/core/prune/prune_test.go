package prune

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func item(kind schema.GroupKind, options ...string) record.Item {
	id := object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: "shop", Name: "shop"}
	if IsContainer(id) {
		id.Namespace = ""
	}
	return record.Item{ID: id, Paths: []string{"root"}, Markers: object.Markers{SyncOptions: options}}
}

func with[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

var letters = map[Action]string{Leave: "L", Orphan: "O", Delete: "D"}

func TestOneObject(t *testing.T) {
	usual, noPrune := spec.DefaultPolicy(), spec.Policy{}
	options := func(options ...string) spec.Policy { return spec.Policy{Prune: true, SyncOptions: options} }
	for name, c := range map[string]struct {
		item   record.Item
		policy spec.Policy
		// want has a letter each for a prune, a destroy, a rollback, and a rollback of what can have no older data.
		want string
	}{
		"plain":                         {item(object.Secret), usual, "DDDD"},
		"pruning off":                   {item(object.Secret), noPrune, "LDDD"},
		"a hook's, with pruning off":    {with(item(object.Job), func(i *record.Item) { i.Role = record.Hooked }), noPrune, "DDDD"},
		"Prune=false":                   {item(object.Secret, "Prune=false"), usual, "LDDD"},
		"the application's Prune":       {item(object.Secret), options("Prune=confirm"), "LDDD"},
		"its own Prune beats that":      {item(object.Secret, "Prune=true"), options("Prune=false"), "DDDD"},
		"Delete=false":                  {item(object.Secret, "Delete=false"), usual, "OOOO"},
		"the application's Delete":      {item(object.Secret), options("Delete=false"), "DODD"},
		"Helm's keep":                   {with(item(object.Secret), func(i *record.Item) { i.Markers.Keep = true }), usual, "OOOO"},
		"claim":                         {item(object.Claim), usual, "OOOD"},
		"volume":                        {item(object.PersistentVolume), usual, "OOOD"},
		"claim, with delete_data":       {item(object.Claim), spec.Policy{Prune: true, DeleteData: true}, "DDDD"},
		"namespace, with delete_crds":   {item(object.Namespace), spec.Policy{Prune: true, DeleteCRDs: true}, "OOOD"},
		"CRD, with delete_data":         {item(object.CRD), spec.Policy{Prune: true, DeleteData: true}, "OOOD"},
		"CRD, with delete_crds":         {item(object.CRD), spec.Policy{Prune: true, DeleteCRDs: true}, "DDDD"},
		"the control namespace":         {with(item(object.Namespace), func(i *record.Item) { i.Name = "control" }), spec.Policy{Prune: true, DeleteData: true}, "OOOO"},
		"its namesake on other cluster": {with(item(object.Namespace), func(i *record.Item) { i.Name, i.Cluster = "control", "other" }), spec.Policy{Prune: true, DeleteData: true}, "DDDD"},
	} {
		got := ""
		for _, s := range []Situation{{}, {Destroy: true}, {Undo: map[object.ID]bool{}}, {Undo: map[object.ID]bool{c.item.ID: true}}} {
			s.Applications, s.ControlNamespace = record.Applications{"root": {Policy: c.policy}}, "control"
			decision := s.DecideOne(c.item)
			if got += letters[decision.Action]; (decision.Reason == "") != (decision.Action == Delete) {
				t.Errorf("%s: %s has the reason %q", name, letters[decision.Action], decision.Reason)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestObjectOfChildren(t *testing.T) {
	usual := spec.DefaultPolicy()
	applications := record.Applications{
		"root":           {Policy: usual},
		"root/careful":   {},
		"root/gone":      {Gone: true},
		"root/excluded":  {Gone: true, Spared: true},
		"root/marked":    {Gone: true, Markers: object.Markers{SyncOptions: []string{"Prune=false"}}},
		"root/set":       {Policy: usual, Preserves: true},
		"root/set/gone":  {Gone: true},
		"root/set/stays": {Policy: usual},
	}
	for _, c := range []struct {
		paths []string
		want  Action
	}{
		{[]string{"root/gone"}, Delete},
		{[]string{"root/excluded"}, Orphan},
		{[]string{"root/marked"}, Leave},
		{[]string{"root/set/gone"}, Orphan},
		{[]string{"root/set/stays"}, Delete},
		{[]string{"root", "root/careful", "root/excluded"}, Leave},
	} {
		shared := with(item(object.Secret), func(i *record.Item) { i.Paths = c.paths })
		if got := (Situation{Applications: applications}).DecideOne(shared).Action; got != c.want {
			t.Errorf("of %v: got %s, want %s", c.paths, letters[got], letters[c.want])
		}
	}
}

func TestContainerStaysWithWhatItHolds(t *testing.T) {
	namespace, widget := item(object.Namespace), item(schema.GroupKind{Group: "example.com", Kind: "Widget"})
	crd := with(item(object.CRD), func(i *record.Item) { i.Defines = "Widget.example.com" })
	away := with(widget, func(i *record.Item) { i.Cluster = "other" })
	for name, c := range map[string]struct {
		third  record.Item
		wanted bool
		want   string
	}{
		"all go":                   {widget, false, "DDD"},
		"an instance is wanted":    {widget, true, "OO"},
		"a Secret is kept":         {item(object.Secret, "Delete=false"), false, "ODO"},
		"wanted on other clusters": {away, true, "DD"},
	} {
		s := Situation{
			Recorded:     []record.Item{namespace, crd, c.third},
			Applications: record.Applications{"root": {Policy: spec.Policy{Prune: true, DeleteData: true, DeleteCRDs: true}}},
		}
		if c.wanted {
			s.Wanted = []record.Item{c.third}
		}
		got := ""
		for _, decision := range Decide(s) {
			got += letters[decision.Action]
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
