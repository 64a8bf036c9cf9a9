package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFleetExample(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	const example = "../../examples/fleet"
	w.must(os.CopyFS(w.repo.Dir(), os.DirFS(filepath.Join(example, "repository"))))
	w.commit(nil)
	config, err := os.ReadFile(filepath.Join(example, "main.tf"))
	w.must(err)
	w.write("main.tf", strings.Replace(string(config), `"gitops_application_set" "fleet"`, `"gitops_application_set" "test"`, 1))
	w.write("terraform.tfvars", fmt.Sprintf("repo_url = %q\nkubeconfigs = { home = %q, us = %q }\n", w.repo.FileURL(), home.Kubeconfig, other.Kubeconfig))
	w.env = []string{"XDG_CACHE_HOME=" + filepath.Join(w.dir, "cache")}

	w.says(w.apply(), "Step 1: eu-north Step 2: eu-west, us-east (1 at a time)")
	const north, east = "deployment/web --namespace=shop-eu-north", "deployment/web --namespace=shop-us-east"
	w.on(other).has(east)
	w.lacks(east)
	w.kubectl("scale --replicas=3 " + north)
	w.planIsEmpty()

	w.git("checkout", "--quiet", "-b", "new-image")
	w.commit(files{"shop/values.yaml": "image: registry.example.com/shop:2.0.0\n"})
	plan := w.plan("-var", "preview_branch=new-image")
	w.equal(plan.changed(), "~fleet/eu-north/shop-eu-north: Deployment.apps shop-eu-north/web; ~fleet/eu-west/shop-eu-west: Deployment.apps shop-eu-west/web; "+
		"~fleet/us-east/shop-us-east@us: Deployment.apps shop-us-east/web")
	w.says(plan.output, `"registry.example.com/shop:1.0.0" -> "registry.example.com/shop:2.0.0"`)

	w.git("checkout", "--quiet", "main")
	w.git("merge", "--quiet", "new-image")
	w.apply()
	w.equal(w.get(north, image+"} {.spec.replicas"), "registry.example.com/shop:2.0.0 3")

	rival := w.sibling()
	rival.configure(strings.Replace(typedSet(rows("eu-west")), `"@NAME@-{{ .n }}"`, `"{{ .n }}"`, 1))
	rival.fails("plan", "Application.argoproj.io eu-west is defined twice", "fleet/eu-west of the resource gitops-system/fleet", "clusters/eu-west.yaml", "@NAME@/eu-west")

	w.destroy()
	w.has(north)
	w.on(other).has(east)
}
