package acceptance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/seed"
)

var (
	sweepAll   = flag.Bool("sweep.all", false, "fail every write in every way, not a sample")
	sweepWidth = flag.Int("sweep.width", 12, "how many life cycles of the sweep run at once")
)

// faultKind is how a write fails.
type faultKind string

const (
	// A passing fault is a cut connection and a 503, one for the write and the other for its repetition.
	passingFault faultKind = "passing"
	// A refusal is a 422 for the write, and for all that are like it until the command ends.
	refusalFault faultKind = "refused"
	// A revocation is a 403 for the write and for every later one, so that cleaning up fails too.
	revocationFault faultKind = "revoked"
	killFault       faultKind = "killed"
)

// sweptWrite identifies a write of one command, whatever the order of parallel ones.
type sweptWrite struct {
	// what is its method, resource and name.
	what       string
	occurrence int
}

var generatedSuffix = regexp.MustCompile(`migrate-\S*`)

func (w *workspace) describeWrite(r apiproxy.Request) string {
	name := generatedSuffix.ReplaceAllString(strings.ReplaceAll(r.Name, w.name, "NAME"), "migrate-*")
	return r.Method + " " + r.Resource + " " + name
}

// sweptFault is one case of the sweep.
type sweptFault struct {
	sweptWrite
	kind  faultKind
	after bool
}

func (f sweptFault) String() string {
	side := map[bool]string{false: "before", true: "after"}[f.after]
	return fmt.Sprintf("%s %s %s #%d", f.kind, side, f.what, f.occurrence)
}

// rule sets struck when it has met its write.
func (f sweptFault) rule(s *sweptApplication, struck *bool) apiproxy.Rule {
	seen := 0
	return func(r apiproxy.Request) apiproxy.Fault {
		if !r.IsWrite() {
			return apiproxy.Fault{}
		}
		alike := s.describeWrite(r) == f.what
		if alike {
			seen++
		}
		first := alike && seen == f.occurrence
		*struck = *struck || first
		switch {
		case f.kind == passingFault && alike && *struck && seen <= f.occurrence+1:
			if first == f.after {
				return apiproxy.Fault{After: f.after, Cut: true}
			}
			return apiproxy.Fault{After: f.after, Status: http.StatusServiceUnavailable}
		case f.kind == refusalFault && alike && *struck:
			return apiproxy.Fault{After: f.after && first, Status: http.StatusUnprocessableEntity}
		case f.kind == revocationFault && *struck:
			return apiproxy.Fault{After: f.after && first, Status: http.StatusForbidden}
		case f.kind == killFault && first:
			return apiproxy.Fault{After: f.after, Do: s.killProvider, Cut: true}
		}
		return apiproxy.Fault{}
	}
}

// TestSweep fails the writes of a create, an update and a destroy. To save commands,
// each life cycle of the application meets three faults, one in each of those.
func TestSweep(t *testing.T) {
	t.Parallel()
	writes := writesOfALifeCycle(t)
	longest := len(slices.MaxFunc(writes, func(a, b []sweptWrite) int { return len(a) - len(b) }))
	random := rand.New(rand.NewPCG(seed.Value(t), 0))
	cycles := map[string]func(*testing.T){}
	cases := 0
	add := func(name string, choose func(of []sweptWrite) *sweptFault) {
		var faults []*sweptFault
		for _, of := range writes {
			fault := choose(of)
			faults = append(faults, fault)
			if fault != nil {
				cases++
			}
		}
		cycles[name] = func(t *testing.T) {
			s := newSweptApplication(t)
			for i, phase := range sweptPhases {
				s.live(phase, faults[i])
			}
		}
	}
	for _, kind := range []faultKind{passingFault, refusalFault, revocationFault, killFault} {
		if !*sweepAll {
			add(string(kind), func(of []sweptWrite) *sweptFault {
				return &sweptFault{of[random.IntN(len(of))], kind, random.IntN(2) == 1}
			})
			continue
		}
		for i := range longest {
			for side, after := range map[string]bool{"before": false, "after": true} {
				add(fmt.Sprintf("%s-%s-%02d", kind, side, i), func(of []sweptWrite) *sweptFault {
					if i >= len(of) {
						return nil
					}
					return &sweptFault{of[i], kind, after}
				})
			}
		}
	}
	sideBySide(t, *sweepWidth, cycles)
	t.Logf("%d faults in %d life cycles. A create has %d writes, an update %d and a destroy %d.", cases, len(cycles), len(writes[0]), len(writes[1]), len(writes[2]))
}

// writesOfALifeCycle returns the writes of each phase when nothing fails.
func writesOfALifeCycle(t *testing.T) (writes [][]sweptWrite) {
	s := newSweptApplication(t)
	for _, phase := range sweptPhases {
		earlier := len(s.proxy.Requests())
		s.live(phase, nil)
		var all []string
		for _, r := range s.proxy.Requests()[earlier:] {
			// A conflict with a controller is chance, and so is the repetition that it causes.
			if r.IsWrite() && !isRenewal(r) && r.Status != http.StatusConflict {
				all = append(all, s.describeWrite(r))
			}
		}
		slices.Sort(all)
		t.Logf("The writes of the %s: %s", phase.name, strings.Join(all, ", "))
		var numbered []sweptWrite
		for i, what := range all {
			numbered = append(numbered, sweptWrite{what, i - slices.Index(all, what) + 1})
		}
		writes = append(writes, numbered)
	}
	return writes
}
