package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// What the starter files say, and what the demo changes it to.
const (
	namespace    = "shop"
	password     = "never-in-a-plan"
	firstImage   = "registry.example.com/shop:1.0.0"
	secondImage  = "registry.example.com/shop:1.1.0"
	driftedImage = "registry.example.com/shop:hotfix"
	// The test cluster fails a pod whose image has this word.
	brokenImage = "registry.example.com/shop:invalid"

	imagePath = "{.spec.template.spec.containers[0].image}"
)

func runDemo(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "gitops-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	w := &workspace{dir: dir}
	defer w.stop()
	if err := w.start(ctx); err != nil {
		return err
	}
	n := &narrator{ctx: ctx, workspace: w, colour: stdoutTakesColour(), secret: password}
	if n.htmlReport, err = filepath.Abs("demo-report.html"); err != nil {
		return err
	}
	n.install()
	n.upgrade()
	n.rollBack()
	n.nest()
	n.heal()
	n.destroy()
	if n.err != nil {
		return fmt.Errorf("the demo went wrong: %w", n.err)
	}
	n.say("Open the HTML report in a browser: " + n.htmlReport)
	n.say(`That is all. "make sandbox" starts the same set-up for your own experiments.`)
	return nil
}

func (n *narrator) install() {
	n.say("A git repository holds a Helm chart. This configuration deploys it.")
	n.print("\n$ cat main.tf\n" + string(starterConfiguration))

	n.say("The plan shows every object that the chart renders. The Secret's value is masked.")
	plan := n.runTerraform(hasChanges, "plan", "-detailed-exitcode", "-out=install.tfplan")
	n.expectMentions(plan, "Deployment.apps shop/web", "Service shop/web", "ConfigMap shop/web", "Secret shop/web",
		firstImage)

	n.say("Apply creates them, and waits until they are ready.")
	n.runTerraform(succeeded, "apply", "install.tfplan")
	n.runKubectl("get", "deployment/web", "service/web", "configmap/web", "secret/web")
	n.expectLive("deployment/web", "{.status.availableReplicas} "+imagePath, "2 "+firstImage)
	n.expectNoSecret("the state", n.read(filepath.Join(n.dir, "terraform.tfstate")))

	n.say("The next plan is empty.")
	n.runTerraform(succeeded, "plan", "-detailed-exitcode")
}

func (n *narrator) upgrade() {
	n.say("Someone commits a new image. The configuration stays as it is.")
	n.commitEdit("shop/values.yaml", firstImage, secondImage)

	n.say("The plan shows the field that changes.")
	plan := n.runTerraform(hasChanges, "plan", "-detailed-exitcode", "-out=upgrade.tfplan")
	n.expectMentions(plan, firstImage, secondImage)

	n.say("Applying the saved plan ships the commit that was reviewed.")
	n.runTerraform(succeeded, "apply", "upgrade.tfplan")
	n.expectLive("deployment/web", "{.status.updatedReplicas} "+imagePath, "2 "+secondImage)
}

func (n *narrator) rollBack() {
	n.say("Someone commits an image that cannot start.")
	n.commitEdit("shop/values.yaml", secondImage, brokenImage)

	n.say("The apply names the cause, and restores what ran before.")
	output := n.runTerraform(failed, "apply", "-auto-approve")
	n.expectMentions(output, "InvalidImageName", "restored")
	n.expectLive("deployment/web", imagePath, secondImage)

	n.say("The commit is reverted, and the plan is empty again.")
	n.commitEdit("shop/values.yaml", brokenImage, secondImage)
	n.runTerraform(succeeded, "plan", "-detailed-exitcode")
}

func (n *narrator) nest() {
	n.say("Someone adds an Argo CD Application to the chart. It points to a directory of manifests.")
	n.commit(map[string]string{
		"shop/templates/cache.yaml": fmt.Sprintf(nestedApplication, n.repo.HTTPSURL()),
		"cache/deployment.yaml":     nestedDeployment,
	})

	n.say("The plan goes down into it. The cluster needs no Argo CD.")
	plan := n.runTerraform(hasChanges, "plan", "-detailed-exitcode", "-out=nest.tfplan")
	n.expectMentions(plan, "shop/cache: Deployment.apps shop/cache")
	n.runTerraform(succeeded, "apply", "nest.tfplan")
	n.expectLive("deployment/cache", "{.status.availableReplicas}", "1")
}

func (n *narrator) heal() {
	n.say("Someone deletes the Service and edits the image by hand.")
	n.runKubectl("delete", "service/web")
	n.runKubectl("set", "image", "deployment/web", "web="+driftedImage)

	n.say("The plan shows both as drift.")
	plan := n.runTerraform(hasChanges, "plan", "-detailed-exitcode", "-out=heal.tfplan")
	n.expectMentions(plan, "Service shop/web", driftedImage)

	n.say("The provider's binary turns a plan into a report for its reviewer.")
	n.expectMentions(n.report("heal.tfplan", "--format", "text"), "Drift in the cluster (2)", driftedImage)
	n.report("heal.tfplan", "--format", "html", "--output", n.htmlReport)
	page := n.read(n.htmlReport)
	n.expectMentions(page, "<!DOCTYPE html>", "Service shop/web")
	n.expectNoSecret("the HTML report", page)

	n.say("Apply heals the drift, and the plan is empty again.")
	n.runTerraform(succeeded, "apply", "heal.tfplan")
	n.expectLive("service/web", "{.spec.ports[0].port}", "80")
	n.expectLive("deployment/web", imagePath, secondImage)
	n.runTerraform(succeeded, "plan", "-detailed-exitcode")
}

func (n *narrator) destroy() {
	n.say("Destroy removes the objects. It keeps the namespace, which could hold data.")
	n.runTerraform(succeeded, "destroy", "-auto-approve")
	for _, object := range []string{"deployment/web", "deployment/cache", "service/web", "configmap/web", "secret/web"} {
		n.expectLive(object, "{.metadata.name}", "")
	}
	n.expectLive("namespace/"+namespace, "{.status.phase}", "Active")
	n.runKubectl("get", "deployments,services")
}
