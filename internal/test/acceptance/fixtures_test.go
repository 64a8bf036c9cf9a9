package acceptance

import (
	"fmt"
	"strings"
)

func stream(documents ...string) string { return strings.Join(documents, "\n---\n") }

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value)
}

func annotated(name, annotation string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, annotations: {%s}}\n", name, annotation)
}

// workload takes further lines of its spec.
func workload(kind, name, image string, spec ...string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      containers:
      - {name: main, image: %[3]q}
  %[4]s
`, kind, name, image, strings.Join(spec, "\n  "))
}

func deployment(image string, spec ...string) string {
	return workload("Deployment", "web", image, spec...)
}

// withContainer adds fields to the container of a workload.
func withContainer(workload, fields string) string {
	return strings.Replace(workload, "{name: main,", "{name: main, "+fields+",", 1)
}

func job(name, image string, spec ...string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %s}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: %q}]
  %s
`, name, image, strings.Join(spec, "\n  "))
}

const service = `apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: 80}]
`

const namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: '@NAME@', labels: {team: shop}}\n"

func claim(name string, spec ...string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  %s
`, name, strings.Join(spec, "\n  "))
}

const anySpec = "{type: object, x-kubernetes-preserve-unknown-fields: true}"

// crd defines a kind in the workspace's own group.
func crd(kind, scope, specSchema string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: "%[1]ss.@NAME@.example.com"}
spec:
  group: "@NAME@.example.com"
  scope: %[3]s
  names: {kind: %[2]s, plural: %[1]ss}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: %[4]s
`, strings.ToLower(kind), kind, scope, specSchema)
}

func custom(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: \"@NAME@.example.com/v1\"\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

// inline is an application whose source is these objects.
func inline(label, name, objects string, more ...string) string {
	return fmt.Sprintf(`resource "gitops_application" %q {
  name        = %q
  destination = { namespace = "@NAME@" }
  sources     = [{ objects = [%q] }]
  %s
}
`, label, name, objects, strings.Join(more, "\n"))
}

const chartFile = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
