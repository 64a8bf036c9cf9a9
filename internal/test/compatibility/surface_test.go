package compatibility

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "record additions in the snapshots; what breaks them is still refused")

// surface is all that users can depend on, by names whose parts are joined with dots.
type surface map[string]member

// member is an attribute, a flag or a key, or something that has those.
type member struct {
	kind   string
	traits []string
}

// The traits of a member.
const (
	required  = "required"
	settable  = "settable"
	computed  = "computed"
	sensitive = "sensitive"
	writeOnly = "write-only"
)

func (s surface) add(name, kind string, traits map[string]bool) {
	maps.DeleteFunc(traits, func(_ string, has bool) bool { return !has })
	s[name] = member{kind, slices.Sorted(maps.Keys(traits))}
}

func (m member) is(trait string) bool { return slices.Contains(m.traits, trait) }

func (s surface) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintln(&text, strings.Join(append([]string{name, s[name].kind}, s[name].traits...), " "))
	}
	return text.String()
}

func parseSurface(text string) surface {
	s := surface{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		s[words[0]] = member{words[1], words[2:]}
	}
	return s
}

// breaks lists the differences that would stop something written for the earlier surface.
func breaks(earlier, now surface) (broken []string) {
	for name, was := range earlier {
		is, found := now[name]
		if !found {
			broken = append(broken, name+" is removed")
			continue
		}
		if is.kind != was.kind {
			broken = append(broken, fmt.Sprintf("%s changes from %s to %s", name, was.kind, is.kind))
		}
		for _, trait := range []string{settable, computed, sensitive, writeOnly} {
			if was.is(trait) && !is.is(trait) {
				broken = append(broken, name+" is no longer "+trait)
			}
		}
		// An output of a value that has become sensitive is an error.
		for _, trait := range []string{required, sensitive, writeOnly} {
			if !was.is(trait) && is.is(trait) {
				broken = append(broken, name+" becomes "+trait)
			}
		}
	}
	for name, is := range now {
		_, existed := earlier[name]
		_, parentExisted := earlier[name[:max(0, strings.LastIndex(name, "."))]]
		if !existed && parentExisted && is.is(required) {
			broken = append(broken, name+" is new and required")
		}
	}
	slices.Sort(broken)
	return broken
}

// checkSnapshot passes additions, which are protected once -update has recorded them.
func checkSnapshot(t *testing.T, file string, now surface) {
	t.Helper()
	file = "testdata/" + file
	earlier := parseSurface(string(must(os.ReadFile(file))))
	if broken := breaks(earlier, now); len(broken) > 0 {
		t.Fatalf("this breaks what %s promises:\n%s", file, strings.Join(broken, "\n"))
	}
	if *update {
		if err := os.WriteFile(file, []byte(now.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(earlier) == 0 {
		t.Fatalf("%s is empty; fill it with -update", file)
	} else if added := len(now) - len(earlier); added > 0 {
		t.Logf("%d additions are not in %s; record them with -update before a release", added, file)
	}
}

func TestWhatBreaksASurface(t *testing.T) {
	const earlier = "r resource\nr.id string computed\nr.name string required settable\nr.token string sensitive settable\nr.wait bool settable\n"
	for _, test := range []struct{ from, to, want string }{
		{"r resource", "r resource\nr.more string settable", ""},
		{"r resource", "r resource\nr.more object settable\nr.more.kind string required settable", ""},
		{"r resource", "r resource\ns resource\ns.name string required settable", ""},
		{"required settable", "settable", ""},
		{"string computed", "string computed settable", ""},
		{"r.wait bool settable\n", "", "r.wait is removed"},
		{"bool", "string", "r.wait changes from bool to string"},
		{"bool settable", "bool required settable", "r.wait becomes required"},
		{"bool settable", "bool computed", "r.wait is no longer settable"},
		{"bool settable", "bool settable write-only", "r.wait becomes write-only"},
		{"string computed", "string settable", "r.id is no longer computed"},
		{"string computed", "string computed sensitive", "r.id becomes sensitive"},
		{"sensitive settable", "settable", "r.token is no longer sensitive"},
		{"r resource", "r resource\nr.more string required settable", "r.more is new and required"},
	} {
		now := parseSurface(strings.Replace(earlier, test.from, test.to, 1))
		if got := strings.Join(breaks(parseSurface(earlier), now), "; "); got != test.want {
			t.Errorf("from %q to %q: got %q, want %q", test.from, test.to, got, test.want)
		}
	}
}
