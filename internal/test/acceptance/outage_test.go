package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func isOpenedWatch(r apiproxy.Request) bool {
	return r.Watch && r.Resource == "deployments" && r.Status == http.StatusOK
}

// failingWith answers the next requests that match with these codes, one each.
func failingWith(matches func(apiproxy.Request) bool, codes ...int) apiproxy.Rule {
	return func(r apiproxy.Request) (fault apiproxy.Fault) {
		if len(codes) > 0 && matches(r) {
			fault.Status, codes = codes[0], codes[1:]
		}
		return fault
	}
}

func TestApplyOutlastsFaultsOfTheServer(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	w.configure(inline("test", "@NAME@", stream(gated(deployment("shop:1")), inWave("1", configMap("later", "1")))))
	answered := func(resource string, codes ...int) {
		t.Helper()
		for _, code := range codes {
			if proxy.Count(func(r apiproxy.Request) bool { return r.Resource == resource && r.Status == code }) == 0 {
				t.Errorf("no request for %s was answered %d", resource, code)
			}
		}
	}
	apply := w.inBackground(t, applyNow)
	apply.until("it watches", func() bool { return proxy.Count(isOpenedWatch) > 0 })
	for _, rule := range []apiproxy.Rule{
		nil,
		failingWith(func(r apiproxy.Request) bool { return r.Watch }, http.StatusGone, http.StatusServiceUnavailable),
		failingWith(func(r apiproxy.Request) bool { return r.Resource == "deployments" }, http.StatusTooManyRequests, http.StatusInternalServerError),
	} {
		watches := proxy.Count(isOpenedWatch)
		proxy.SetRule(rule)
		proxy.EndWatches()
		apply.until("it watches again", func() bool { return proxy.Count(isOpenedWatch) > watches })
	}
	answered("deployments", http.StatusGone, http.StatusServiceUnavailable, http.StatusTooManyRequests, http.StatusInternalServerError)

	// The Deployment gets ready while nobody can see it, and the next write meets every passing fault.
	codes := []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout, http.StatusConflict}
	proxy.SetRule(failingWith(func(r apiproxy.Request) bool { return r.IsWrite() && r.Name == "later" }, codes...))
	w.must(proxy.Restart(func() {
		w.lacks("configmap/later")
		w.openGate()
		w.awaitCondition("deployment/web", "Available")
		time.Sleep(3 * time.Second)
	}))
	apply.succeeds()
	answered("configmaps", codes...)
	w.has("configmap/later")
	w.lacks(theLease)
}

func TestOnlyRefusalsInARowEndAWatch(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	w.configure(inline("test", "@NAME@", gated(deployment("shop:1"))))
	apply := w.inBackground(t, applyNow)
	apply.until("it watches", func() bool { return proxy.Count(isOpenedWatch) > 0 })
	for round := range 2 {
		proxy.SetRule(failingWith(func(r apiproxy.Request) bool { return r.Watch }, http.StatusForbidden, http.StatusForbidden))
		proxy.EndWatches()
		apply.until("it watches again", func() bool { return proxy.Count(isOpenedWatch) > round+1 })
	}
	w.openGate()
	apply.succeeds()
	w.equal(fmt.Sprint(proxy.Count(func(r apiproxy.Request) bool { return r.Watch && r.Status == http.StatusForbidden })), "4")
}

func TestExecTokenThatExpiresDuringAWait(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	w.createNamespace("@NAME@")
	w.kubectl("create serviceaccount deployer")
	w.kubectl("create clusterrolebinding @NAME@ --clusterrole=cluster-admin --serviceaccount=@NAME@:deployer")
	renewed := w.kubectl("create token deployer")
	w.issueToken(home.Token)
	w.usePlugin(proxy, "echo $PPID >>runs")
	w.configure(inline("test", "@NAME@", stream(gated(deployment("shop:1")), inWave("1", configMap("later", "1")))))
	apply := w.inBackground(t, applyNow)
	apply.until("it watches", func() bool { return proxy.Count(isOpenedWatch) > 0 })
	before := strings.Fields(w.read("runs"))

	// No real token lasts under ten minutes, so the proxy ends this one.
	w.issueToken(renewed)
	proxy.SetRule(func(r apiproxy.Request) (fault apiproxy.Fault) {
		if r.Token != renewed {
			fault.Status = http.StatusUnauthorized
		}
		return fault
	})
	proxy.EndWatches()
	apply.until("it watches with the new token", func() bool {
		return proxy.Count(func(r apiproxy.Request) bool { return isOpenedWatch(r) && r.Token == renewed }) > 0
	})
	w.openGate()
	apply.succeeds()
	w.has("configmap/later")
	w.equal(strings.Join(slices.Compact(strings.Fields(w.read("runs"))[len(before):]), " "), before[len(before)-1])
}
