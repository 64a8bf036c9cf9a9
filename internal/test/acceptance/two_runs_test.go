package acceptance

import (
	"net/http"
	"slices"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// liveRun is an apply behind a proxy of its own.
type liveRun struct {
	*runningCommand
	proxy *apiproxy.Proxy
}

func isGuardedWrite(r apiproxy.Request) bool { return r.IsWrite() && r.Resource != "leases" }

// writes returns those that the Lease guards and the server took.
func (r liveRun) writes() []apiproxy.Request {
	return slices.DeleteFunc(r.proxy.Requests(), func(r apiproxy.Request) bool { return !isGuardedWrite(r) || r.Status >= http.StatusBadRequest })
}

// startTwoRuns starts two updates from copies of one state. The first is waiting
// between its waves, and the second has asked for the Lease.
func startTwoRuns(t *testing.T) (w *workspace, first, second liveRun) {
	w = newWorkspace(t, t.TempDir())
	objects := func(value string, more ...string) string {
		return inline("test", "@NAME@", stream(append(more, configMap("early", value), inWave("1", configMap("late", value)))...))
	}
	first.proxy = w.behindProxy(t)
	w.configure(objects("original"))
	w.apply()
	other := w.sibling()
	other.write("terraform.tfstate", w.read("terraform.tfstate"))
	second.proxy = other.behindProxy(t)
	other.configure(objects("second"))

	w.configure(objects("first", gated(deployment("shop:1"))))
	first.runningCommand = w.inBackground(t, applyNow)
	first.until("it waits", func() bool { return first.proxy.Count(isOpenedWatch) > 0 })
	second.runningCommand = other.inBackground(t, applyNow)
	second.until("it asks for the Lease", func() bool {
		return second.proxy.Count(func(r apiproxy.Request) bool { return r.Resource == "leases" && r.IsWrite() }) > 0
	})
	return w, first, second
}

func TestTwoLiveRunsNeverInterleave(t *testing.T) {
	t.Parallel()
	secondHasTheLastWord := func(w *workspace, first, second liveRun) {
		w.t.Helper()
		if last, next := slices.MaxFunc(first.writes(), byArrival), second.writes()[0]; !last.Arrived.Before(next.Arrived) {
			w.t.Errorf("the first run sent %s %s after the second had sent %s %s", last.Method, last.Path, next.Method, next.Path)
		}
		w.equal(w.get("configmap/early configmap/late", ".items[*].data.value"), "second second")
		w.lacks("deployment/web")
		second.w.planIsEmpty()
	}
	sideBySide(t, 2, map[string]func(*testing.T){
		"the second waits for longer than a Lease lasts": func(t *testing.T) {
			w, first, second := startTwoRuns(t)
			renewals := first.proxy.Count(isRenewal)
			second.until("the first has renewed its Lease seven times", func() bool { return first.proxy.Count(isRenewal) >= renewals+7 })
			w.openGate()
			first.succeeds()
			second.succeeds()
			secondHasTheLastWord(w, first, second)
		},
		"the first is cut off, and comes back too late": func(t *testing.T) {
			w, first, second := startTwoRuns(t)
			w.must(first.proxy.Restart(func() {
				w.openGate()
				second.succeeds()
			}))
			first.fails("lost its Lease")
			secondHasTheLastWord(w, first, second)
		},
	})
}

func byArrival(a, b apiproxy.Request) int { return a.Arrived.Compare(b.Arrived) }
