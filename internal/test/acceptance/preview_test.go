package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newPreview copies the example, for a pull request of its own. The workspace takes the environment's name.
func newPreview(t *testing.T, variables string) *workspace {
	w := newWorkspace(t, t.TempDir())
	w.must(os.CopyFS(w.dir, os.DirFS("../../../examples/preview-environment")))
	number := strings.TrimLeft(w.name, "ap0")
	w.name = "shop-pr-" + number
	w.write("terraform.tfvars", fmt.Sprintf("pull_request = %s\nkubeconfig = %q\n%s\n", number, home.Kubeconfig, variables))
	w.env = []string{"XDG_CACHE_HOME=" + filepath.Join(w.dir, "cache")}
	return w
}

func (w *workspace) previewIsGone() {
	w.t.Helper()
	w.lacks("namespace/@NAME@", theRecord, theLease)
	w.neverSays(w.read("terraform.tfstate"), "gitops_application")
	w.waitUntil("the volume is reclaimed", func() bool {
		return w.get("persistentvolumes", `.items[?(@.spec.claimRef.namespace=="@NAME@")].metadata.name`) == ""
	})
}

func TestPreviewEnvironmentExample(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){"success": func(t *testing.T) {
		w := newPreview(t, "")
		w.terraform("fmt", "-check", "-diff", "main.tf")
		w.says(w.apply(), "http://shop.@NAME@.svc")
		w.equal(w.ran(), "migrate smoke-test")
		w.has("pvc/database", "statefulset/database", "deployment/shop")
		w.planIsEmpty()
		w.destroy()
		w.previewIsGone()
	}}
	for name, step := range map[string]struct{ variables, culprit string }{
		"claim":       {`storage_class = "Not_A_Name"`, "PersistentVolumeClaim @NAME@/database"},
		"database":    {`images = { database = "invalid" }`, "StatefulSet.apps @NAME@/database"},
		"migration":   {`images = { migration = "failing" }`, "Job.batch @NAME@/migrate"},
		"application": {`images = { shop = "invalid" }`, "Deployment.apps @NAME@/shop"},
		"smoke test":  {`images = { smoke_test = "failing" }`, "Job.batch @NAME@/smoke-test"},
		"timeout":     {"images = { database = \"unpullable\" }\ntimeout = \"10s\"", "StatefulSet.apps @NAME@/database"},
	} {
		tests[name] = func(t *testing.T) {
			w := newPreview(t, step.variables)
			w.fails(applyNow, step.culprit)
			w.previewIsGone()
		}
	}
	sideBySide(t, len(tests), tests)
}
