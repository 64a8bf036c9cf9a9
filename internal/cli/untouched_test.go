package cli

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/seed"
)

// manyApplications has plain directories, overlays of two bases, and releases of one chart with lent values.
func manyApplications(count int) files {
	written := files{
		"root.yaml": application("root", "apps"), "common/Chart.yaml": emptyChart,
		"common/templates/map.yaml": configMap(`"{{ .Release.Name }}-common"`, "one"),
		"chart/Chart.yaml":          strings.Replace(emptyChart, "any", "outer", 1) + "dependencies: [{name: any, version: 1.0.0, repository: 'file://../common'}]",
		"chart/templates/map.yaml":  configMap(`"{{ .Release.Name }}"`, "{{ .Values.value }} {{ .Capabilities.APIVersions.Has `example.com/v1` }}"),
	}
	for i := range count {
		name := fmt.Sprintf("app%03d", i)
		manifest := application(name, name)
		switch i % 20 {
		case 0:
			base := fmt.Sprintf("base%d", i/20%2)
			written[name+"/kustomization.yaml"] = "resources: [../" + base + "]"
			written[base+"/kustomization.yaml"], written[base+"/map.yaml"] = "resources: [map.yaml]", configMap("based", "one")
		case 1, 2:
			manifest = strings.Replace(manifest, `path: "`+name+`"`, "path: chart, helm: {valueFiles: [/values/"+name+".yaml]}", 1)
			written["values/"+name+".yaml"] = "value: one"
		default:
			written[name+"/map.yaml"] = configMap(name, "one")
		}
		written["apps/"+name+".yaml"] = manifest
	}
	return written
}

func TestOnlyWhatReadsAChangedFileIsRendered(t *testing.T) {
	c := newClone(t, manyApplications(60))
	c.write(files{"values/app021.yaml": "value: two"})
	c.run(succeeded, "diff").says("1 changed, 0 removed, 60 unchanged", "59 applications read no changed file")
	c.run(succeeded, "diff --all").says("1 changed, 0 removed, 60 unchanged").neverSays("read no changed file")
}

func TestAnApplicationWhoseVersionATemplateFillsInIsNotSkipped(t *testing.T) {
	written := manyApplications(60)
	written["apps/parent.yaml"], written["parent/Chart.yaml"] = application("parent", "parent"), emptyChart
	written["parent/templates/child.yaml"] = strings.Replace(application("child", "child"), "v1alpha1", `{{ "v1alpha1" }}`, 1)
	written["child/map.yaml"] = configMap("child", "one")
	c := newClone(t, written)
	c.write(files{"child/map.yaml": configMap("child", "two")})
	c.run(hasChanges, "diff --exit-code").says("+   value: two", "60 applications read no changed file")
}

func TestSkippingWhatIsUntouchedChangesNoReport(t *testing.T) {
	const count = 70
	first := manyApplications(count)
	shared := strings.Replace(configMap("shared", "one"), "{name:", "{namespace: app005, name:", 1)
	first["app003/shared.yaml"], first["app004/shared.yaml"] = shared, shared
	first["apps/app006.yaml"] = strings.Replace(first["apps/app001.yaml"], "app001", "app006", 2)
	first["apps/app006.yaml"] = strings.Replace(first["apps/app006.yaml"], "helm: {", "helm: {parameters: [{name: value, value: $ARGOCD_APP_REVISION}], ", 1)
	c := newClone(t, first)
	random := rand.New(rand.NewPCG(seed.Value(t), 0))
	plain := func() string { return fmt.Sprintf("app%03d", 20*random.IntN(3)+7+random.IntN(13)) }
	edits := []func() files{
		func() files { name := plain(); return files{name + "/map.yaml": configMap(name, "two")} },
		func() files { return files{plain() + "/map.yaml": ""} },
		func() files { return files{plain() + "/map.yaml": "apiVersion: v1\nkind: A\nmetadata: ["} },
		func() files { return files{"base1/map.yaml": configMap("based", "two")} },
		func() files { return files{"common/templates/map.yaml": ""} },
		func() files { return files{"values/app022.yaml": "value: two"} },
		func() files { return files{"app003/shared.yaml": ""} },
		func() files { return files{"app004/shared.yaml": strings.Replace(shared, "one", "two", 1)} },
		func() files { return files{"apps/" + plain() + ".yaml": ""} },
		func() files { name := plain(); return files{"apps/" + name + ".yaml": application("new-"+name, name)} },
		func() files { name := plain(); return files{"apps/" + name + ".yaml": application(name, plain())} },
		func() files { return files{plain() + "/child.yaml": application("child", plain())} },
		func() files {
			return files{plain() + "/taken.yaml": strings.Replace(configMap("app041", "two"), "{name:", "{namespace: app041, name:", 1)}
		},
		func() files {
			return files{plain() + "/crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.example.com}\n" +
				"spec: {group: example.com, names: {kind: A}, versions: [{name: v1, served: true}]}"}
		},
	}
	random.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	skipping := 0
	for i := 0; i < len(edits); i += 2 {
		change := edits[i]()
		maps.Copy(change, edits[i+1]())
		c.commit(change)
		report := func(more ...string) string {
			var stdout, stderr strings.Builder
			args := append([]string{"diff", "--format=text", "--base=HEAD~", "--target=HEAD", "--cache-dir", c.cache}, more...)
			code := Run(t.Context(), args, Process{Dir: c.dir, Stdout: &stdout, Stderr: &stderr})
			changes, notes, _ := strings.Cut(stdout.String(), "\nNotes\n")
			skipping += strings.Count(notes, "read no changed file")
			return fmt.Sprint(code, changes, &stderr)
		}
		if got, want := report(), report("--all"); got != want {
			t.Errorf("after %q the report is\n%s\nand with --all\n%s", change, got, want)
		}
		c.git("reset", "--quiet", "--hard", "HEAD~")
	}
	if skipping == 0 {
		t.Error("no diff has skipped an application")
	}
}
