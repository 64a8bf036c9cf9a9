package report_test

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/browser"
)

var screenshots = flag.String("screenshots", "", "write pictures of the HTML report to this directory")

type tab struct {
	*testing.T
	*browser.Browser
}

func (t tab) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t tab) open(plan fields) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	t.must(os.WriteFile(file, []byte(written(t.T, reportOf(t.T, plan, report.Options{}), format.HTML{}, 0)), 0o644))
	t.must(t.Open((&url.URL{Scheme: "file", Path: file}).String()))
}

func (t tab) is(expression, want string) {
	t.Helper()
	got, err := t.Evaluate(expression)
	if t.must(err); got != want {
		t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (t tab) shows(selector, want string) {
	t.Helper()
	t.is(`[...document.querySelectorAll("`+selector+`")].filter((e) => e.checkVisibility()).map((e) => e.textContent.trim()).join(", ")`, want)
}

// click uses the mouse, so that it fails on what is covered or not shown.
func (t tab) click(selector string) {
	t.Helper()
	text, err := t.Evaluate(`((e) => { e.scrollIntoView({block: "nearest"}); const r = e.getBoundingClientRect(); return JSON.stringify([r.x + r.width / 2, r.y + r.height / 2]) })(document.querySelector("` + selector + `"))`)
	t.must(err)
	var at [2]float64
	t.must(json.Unmarshal([]byte(text), &at))
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		t.must(t.Call("Input.dispatchMouseEvent", fields{"type": event, "x": at[0], "y": at[1], "button": "left", "clickCount": 1}, nil))
	}
}

func (t tab) filter(text string) {
	t.Helper()
	t.click("#filter")
	t.is(`document.activeElement.select()`, "undefined")
	t.must(t.Call("Input.insertText", fields{"text": text}, nil))
}

func (t tab) prefer(scheme string) {
	t.Helper()
	t.must(t.Call("Emulation.setEmulatedMedia", fields{"features": []fields{{"name": "prefers-color-scheme", "value": scheme}}}, nil))
}

func (t tab) resize(width, height int) {
	t.Helper()
	t.must(t.Call("Emulation.setDeviceMetricsOverride", fields{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil))
}

func (t tab) picture(name string) {
	t.Helper()
	if *screenshots != "" {
		var picture struct{ Data []byte }
		t.must(t.Call("Page.captureScreenshot", nil, &picture))
		t.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o644))
	}
}

// isQuiet fails if the page has asked for anything but itself, or has logged, thrown or opened a dialog.
func (t tab) isQuiet() {
	t.Helper()
	requests := 0
	for _, event := range t.Events {
		switch event.Method {
		case "Network.requestWillBeSent":
			requests++
		case "Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening":
			t.Errorf("%s: %s", event.Method, event.Params)
		}
	}
	if requests != 1 {
		t.Errorf("the page made %d requests", requests)
	}
}

func TestHTMLInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a browser")
	}
	profile, err := os.MkdirTemp("", "gitops-browser-")
	if err != nil {
		t.Fatal(err)
	}
	// Not t.TempDir, which fails if a process of the browser still writes to it.
	defer func() { _ = os.RemoveAll(profile) }()
	chromium, err := browser.Start(profile)
	if err != nil {
		t.Fatal(err)
	}
	defer chromium.Stop()
	page := tab{t, chromium}
	const background, names = "getComputedStyle(document.body).backgroundColor", "nav .name"

	page.resize(1200, 900)
	page.prefer("light")
	page.open(nestedPlan())
	page.picture("light")
	page.is(background, "rgb(255, 255, 255)")
	page.shows("#s0 mark", "1.0.0, 1.1.0")

	page.click("#fold")
	page.shows("pre", "")
	page.shows("#fold", "Expand all")
	page.click("nav a:last-child")
	page.shows("h3 code", "ConfigMap shop/search")
	page.is(`document.querySelector(":target .label").textContent`, "root/search")
	page.shows("#fold", "Collapse all")
	page.click(":target summary")
	page.shows("#fold", "Expand all")

	page.filter("RETRIES")
	page.shows("#fold", "Collapse all")
	// What the filter hides is open, and does not count.
	page.click(".section:not([hidden]) summary")
	page.shows("#fold", "Expand all")
	page.click("#fold")
	page.shows("h3 code", "ConfigMap shop/settings")
	page.shows(names, "~ root, ~ orders")
	page.filter("shop:1.1.0 us-east")
	page.shows(names, "~ root, fleet, ~ shop-us-east")
	page.shows("#matches", "1 application matches.")
	page.filter("nothing has this")
	page.shows(".section", "")
	page.filter(" ")
	page.is(`((s) => { s.value = "deleted"; return s.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById("action"))`, "true")
	page.shows("h3 code", "ConfigMap shop/legacy")
	// An alert leads to its change, also to one that the filter hides.
	page.click(".alert:nth-of-type(3) a")
	page.shows(":target h3 code", "Job.batch shop/seed")
	page.isQuiet()

	page.prefer("dark")
	page.open(driftPlan())
	page.picture("dark")
	page.is(background, "rgb(17, 21, 27)")
	page.click("#theme")
	page.is(background, "rgb(255, 255, 255)")

	page.resize(420, 900)
	page.open(hostilePlan())
	page.picture("hostile")
	page.is(`[document.title, document.scripts.length, document.querySelectorAll("img, i, u, main b").length]`, "GitOps plan,1,0")
	page.is(`document.documentElement.scrollWidth <= innerWidth`, "true")
	if text, _ := page.Evaluate("document.body.innerText"); !strings.Contains(text, visible.Line(hostileText)) {
		t.Errorf("the text is not whole in:\n%s", text)
	}
	page.isQuiet()
	// The policy is the second line of defence.
	page.is(`(document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 'owned'"})), document.title)`, "GitOps plan")
}
