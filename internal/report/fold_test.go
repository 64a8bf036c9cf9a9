package report_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/fold"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/seed"
)

func labelled(name, version, data string) string {
	return manifestOf("ConfigMap", name+", labels: {chart: big-"+version+", team: a}", "data: {"+data+"}")
}

func TestNoiseIsShownOnceAndCutFirst(t *testing.T) {
	side := func(version, word string) (all rendered) {
		for i := range 40 {
			all = all.with("root", labelled(fmt.Sprint("same", i), version, ""))
		}
		return all.with("root", labelled("real", version, `rules: "`+strings.Repeat(word+`\n`, 200)+`"`))
	}
	r := reportOf(t, planOf(update(side("1.0.0", "old"), side("1.1.0", "new"))), report.Options{})
	for _, f := range []format.Format{format.Markdown{}, format.Text{}} {
		whole := written(t, r, f, 0)
		if strings.Count(whole, "-     chart: big-1.0.0") != 1 || strings.Count(whole, "shop/same") != 40 || !strings.Contains(whole, "in 41 objects") {
			t.Errorf("%T:\n%s", f, whole)
		}
		if cut := written(t, r, f, len(whole)-1); strings.Count(cut, "+     new") != 200 || !strings.Contains(cut, "only version labels") {
			t.Errorf("%T has cut the real change:\n%s", f, cut)
		}
		if cut := written(t, r, f, 2000); strings.Contains(cut, "big-1.0.0") || !strings.Contains(cut, "shop/real") {
			t.Errorf("%T has noise in place of the real change:\n%s", f, cut)
		}
	}
}

func TestFoldingKeepsEveryChangedLineOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(seed.Value(t), 0))
	side := func() (all rendered) {
		for i := range 24 {
			data := fmt.Sprintf("a: x%d, b: same, c: y%d, d: z%d", random.IntN(2), random.IntN(2), random.IntN(9))
			all = all.child(fmt.Sprint("root/app", i%3), labelled(fmt.Sprint("c", i), fmt.Sprint("1.0.", random.IntN(2)), data))
		}
		return all
	}
	count := func(lines map[string]int, change *report.Change, d diff.Diff) {
		for _, line := range d {
			if line.IsChange() {
				lines[change.ID.Name+string(line.Op)+line.Text]++
			}
		}
	}
	for range 5 {
		r := reportOf(t, planOf(update(side(), side())), report.Options{})
		want, got := map[string]int{}, map[string]int{}
		for _, change := range r.Changes() {
			count(want, change, change.Diff)
		}
		for _, block := range fold.Blocks(r) {
			for _, change := range block.Members {
				count(got, change, block.Diff)
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestAnEditOfManyIsTakenOutOfTheirDiffs(t *testing.T) {
	var before, after rendered
	for i := range 5 {
		name := fmt.Sprint("c", i)
		before = before.with("root", labelled(name, "1.0.0", "a: old, b: same, own: old"))
		after = after.with("root", labelled(name, "1.0.0", "a: new, b: same, own: "+name))
	}
	text := written(t, reportOf(t, planOf(update(before, after)), report.Options{}), format.Markdown{}, 0)
	if strings.Count(text, "+   a: new") != 1 || strings.Count(text, "+   own: c") != 5 || strings.Count(text, "it also has an edit") != 5 {
		t.Error(text)
	}
}

func TestTheSameLinesInOtherPlacesOfATextAreNotFolded(t *testing.T) {
	sections := []string{"metrics", "tracing", "cache", "auth"}
	side := func(value string) (all rendered) {
		for i, section := range sections {
			all = all.with("root", labelled(fmt.Sprint("c", i), "1.0.0", `ini: "[`+section+`]\nenabled=`+value+`\n"`))
		}
		return all
	}
	r := reportOf(t, planOf(update(side("true"), side("false"))), report.Options{Context: 1})
	text := written(t, r, format.Markdown{}, 0)
	for _, section := range sections {
		if !strings.Contains(text, "["+section+"]") {
			t.Errorf("want %s in:\n%s", section, text)
		}
	}
}

func TestOnlyAReleaseNumberIsNoise(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{{"1.2.0", "1.3.0", true}, {"v1", "v2", false}, {"1.2.0", "canary", false}} {
		side := func(version string) string { return manifestOf("Pod", "web, labels: {version: "+version+"}", "") }
		r := reportOf(t, planOf(changing(side(c.before), side(c.after))), report.Options{})
		if got := fold.Blocks(r)[0].IsNoise; got != c.want {
			t.Errorf("%s to %s: got %v", c.before, c.after, got)
		}
	}
}

func TestAnEditOfManyItemsOfOneObjectIsShownOnce(t *testing.T) {
	side := func(version, last string) string {
		const panel = "{a: 1, b: 2, c: 3, d: 4, plugin: %s, u: 5, v: 6, w: 7}"
		panels := strings.Repeat(fmt.Sprintf(panel+", ", version), 5) + fmt.Sprintf(panel, last)
		return manifestOf("Dashboard", "nodes", "spec: {panels: ["+panels+"]}")
	}
	r := reportOf(t, planOf(changing(side("old", "old"), side("new", "other"))), report.Options{})
	for _, f := range []format.Format{format.Markdown{}, format.Text{}} {
		text := written(t, r, f, 0)
		namesAll := strings.Contains(text, "spec.panels[0], and the same in [1], [2], [3], [4] @@")
		if !namesAll || strings.Count(text, "plugin: new") != 1 || !strings.Contains(text, "plugin: other") {
			t.Errorf("%T:\n%s", f, text)
		}
	}
}
