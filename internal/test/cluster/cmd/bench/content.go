package main

import (
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
)

//go:embed all:shop
var embedded embed.FS

// shopChart is the usual chart, of five objects.
func shopChart() map[string]string {
	files := map[string]string{}
	// Embedded files are always readable.
	_ = fs.WalkDir(embedded, "shop", func(path string, _ fs.DirEntry, _ error) error {
		if content, err := embedded.ReadFile(path); err == nil {
			files[strings.TrimPrefix(path, "shop/")] = string(content)
		}
		return nil
	})
	return files
}

// stackChart has the proportions of a monitoring stack: 4 MB in 10 CRDs, 1 MB in 25 dashboards, and 100 small objects.
func stackChart() map[string]string {
	shop := shopChart()
	files := map[string]string{"Chart.yaml": strings.ReplaceAll(shop["Chart.yaml"], "shop", "stack")}
	for name, content := range shop {
		if kind, isTemplate := strings.CutPrefix(name, "templates/"); isTemplate {
			for i := range 20 {
				part := fmt.Sprintf("part%d", i)
				renamed := strings.NewReplacer(`"shop.`, `"`+part+".", ".Chart.Name", `"`+part+`"`, `"/configmap`,
					`"/`+part+"/configmap")
				files["templates/"+part+"/"+kind] = renamed.Replace(content)
			}
		}
	}
	files["values.yaml"] = shop["values.yaml"]
	for i := range 10 {
		files[fmt.Sprintf("crds/kind%d.yaml", i)] = crd(i)
	}
	for i := range 25 {
		files[fmt.Sprintf("templates/dashboards/%d.yaml", i)] = dashboard(i)
	}
	return files
}

// bulkChart renders 35 MiB, in 350 ConfigMaps.
func bulkChart() map[string]string {
	const template = `{{ range until 350 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: part-{{ . }}}
data: {text: {{ $.Files.Get "text" }}}
{{ end }}`
	return map[string]string{
		"Chart.yaml":         "apiVersion: v2\nname: bulk\nversion: 1.0.0\n",
		"text":               prose(0, 25_000)[:(35<<20)/350],
		"templates/all.yaml": template,
	}
}

// prose returns words that depend only on the seed.
// Real charts repeat themselves too, and Helm's record must fit in 1 MiB.
func prose(seed, words int) string {
	vocabulary := strings.Fields("the a of pod container volume selector label name field that is must be when set " +
		"default value resource namespace optional if to in")
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	chosen := make([]string, words)
	for i := range chosen {
		chosen[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(chosen, " ")
}

func crd(number int) string {
	var text strings.Builder
	fmt.Fprintf(&text, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kind%[1]ds.stack.example.com
spec:
  group: stack.example.com
  names: {kind: Kind%[1]d, plural: kind%[1]ds}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
`, number)
	count := 0
	var describe func(indent string, depth int)
	describe = func(indent string, depth int) {
		count++
		fmt.Fprintf(&text, "%[1]sdescription: |-\n%[1]s  %[2]s\n%[1]s  %[3]s\n", indent, prose(count%60, 12),
			prose(count%61, 9))
		if depth == 0 {
			fmt.Fprintf(&text, "%stype: string\n", indent)
			return
		}
		fmt.Fprintf(&text, "%[1]stype: object\n%[1]sproperties:\n", indent)
		for i := range 4 {
			fmt.Fprintf(&text, "%s  field%d:\n", indent, i)
			describe(indent+"    ", depth-1)
		}
	}
	describe("        ", 5)
	return text.String()
}

func dashboard(number int) string {
	var panels []string
	for i := range 190 {
		const panel = `{"id":%d,"type":"timeseries","title":%q,` +
			`"targets":[{"expr":"sum(rate(metric_%d_total{job=\"shop\"}[5m]))"}],"description":%q}`
		panels = append(panels, fmt.Sprintf(panel, i, prose(i%20, 3), number, prose(i%30, 14)))
	}
	return fmt.Sprintf(`apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard-%d
data:
  dashboard.json: |-
    {"panels":[%s]}
`, number, strings.Join(panels, ","))
}

func application(name, source string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %[1]s, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: %[1]s}
  source: {%[2]s}
`, name, source)
}

// repositoryURL is never contacted: diff reads it from the checkout.
const repositoryURL = "https://git.example.com/acme/deploy"

const plainObjects = `apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {GREETING: hello}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {PASSWORD: not-a-real-one}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: web
      containers:
        - name: web
          image: registry.example.com/web:1.0.0
          envFrom: [{configMapRef: {name: web}}, {secretRef: {name: web}}]
`

const overlay = `resources: [../../base]
namePrefix: %[1]s-
images: [{name: registry.example.com/web, newTag: 1.1.0}]
patches:
  - patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}'
`

// repository is a root with applications, of which 60% are of a chart, 30% Kustomize overlays and 10% directories.
// The first has the greeting.
func repository(applications int, greeting string) map[string]string {
	at := func(path string) string {
		return fmt.Sprintf("repoURL: %q, targetRevision: HEAD, path: %s", repositoryURL, path)
	}
	files := map[string]string{
		"root.yaml":               application("root", at("applications")),
		"base/kustomization.yaml": "resources: [objects.yaml]\n",
		"base/objects.yaml":       plainObjects,
	}
	for name, content := range shopChart() {
		files["shop/"+name] = content
	}
	for i := range applications {
		name := fmt.Sprintf("app-%d", i)
		source := at("apps/" + name)
		switch {
		case i%10 < 6:
			files["apps/"+name+"/values.yaml"] = "greeting: " + greeting + "\n"
			source = at("shop") + ", helm: {valueFiles: [../apps/" + name + "/values.yaml]}"
			greeting = "hello"
		case i%10 < 9:
			files["apps/"+name+"/kustomization.yaml"] = fmt.Sprintf(overlay, name)
		default:
			files["apps/"+name+"/objects.yaml"] = plainObjects
		}
		files["applications/"+name+".yaml"] = application(name, source)
	}
	return files
}
