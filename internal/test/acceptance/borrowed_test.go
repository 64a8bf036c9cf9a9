package acceptance

import (
	"context"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

func TestPartlyAdoptedObjectsAreGivenBack(t *testing.T) {
	w := parallel(t)
	keys := func(name, data string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata: {" + data + "}\n"
	}
	w.createNamespace("@NAME@")
	// A create, unlike an apply, holds the defaults of the Deployment, the Service and the Job too.
	whole := stream(deployment("shop:1"), service, job("once", "fine"))
	w.kubectlWith(stream(whole, keys("pruned", "theirs: a"), keys("auth", "theirs: a, changed: old"), keys("emptied", "theirs: a")),
		"create", "--filename", "-")
	staying := stream(whole, namespace, keys("auth", "changed: new, added: new"), keys("emptied", "added: new"))
	w.deploy(stream(staying, keys("pruned", "added: new")), "adopt = true", deleteAll)

	w.says(w.deploy(staying, deleteAll), "ConfigMap @NAME@/pruned stays in the cluster, and Terraform stops managing it: it is only partly")
	w.equal(w.get("configmap/pruned", ".data} {.metadata.labels"), `{"theirs":"a"}`)

	// The successor needs no adopt for what the replaced instance has just given back.
	w.apply("-replace=gitops_application.test")
	w.equal(w.get("configmap/auth", ".data.changed"), "new")

	w.kubectl("patch configmap/emptied --patch", `{"data":{"theirs":null}}`)
	plan := w.plan("-destroy")
	w.says(plan.output, "ConfigMap @NAME@/auth stays in the cluster", "Namespace @NAME@ stays in the cluster")
	w.neverSays(plan.output, "emptied stays in the cluster")
	w.says(w.report(plan), "no longer managed: it is only partly")
	w.applyPlan()
	w.equal(w.get("configmap/auth", ".data"), `{"changed":"old","theirs":"a"}`)
	w.equal(w.get("namespace/@NAME@", ".status.phase} {.metadata.labels.team"), "Active")
	w.lacks("deployment/web", "service/web", "job/once", "configmap/emptied")
}

func TestDefaultServiceAccountNeedsNoAdoptionAndStays(t *testing.T) {
	w := parallel(t)
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default}\nimagePullSecrets: [{name: registry}]\n"
	w.createNamespace("@NAME@")
	w.awaitCreated("serviceaccount/default")
	made := w.uid("serviceaccount/default")
	w.configure(inline("test", "@NAME@", stream(account, job("migrate", "failing"))))
	w.fails(applyNow, "What this apply had created was deleted")
	w.lacks(theRecord)

	w.deploy(account)
	w.equal(w.get("serviceaccount/default", ".imagePullSecrets[0].name"), "registry")
	w.destroy()
	w.equal(w.uid("serviceaccount/default")+w.get("serviceaccount/default", ".imagePullSecrets"), made)
}

func TestWhatAnEarlierReleaseHasPartlyAdoptedStays(t *testing.T) {
	w := parallel(t)
	const auth = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: auth}\ndata: "
	w.createNamespace("@NAME@")
	w.kubectlWith(stream(auth+"{theirs: a}", deployment("shop:1")), "create", "--filename", "-")
	// A server's times are in seconds.
	time.Sleep(time.Second)
	w.deploy(stream(auth+"{added: b}", deployment("shop:1")), "adopt = true")
	w.forgetLoans()

	plan := w.savePlan("-destroy")
	w.says(plan, "ConfigMap @NAME@/auth stays in the cluster")
	w.neverSays(plan, "web stays in the cluster")
	// The next apply writes the loan into the record.
	w.deploy(stream(auth+"{added: c}", deployment("shop:1")), "adopt = true")
	w.says(w.deploy(deployment("shop:1")), "ConfigMap @NAME@/auth stays in the cluster, and Terraform stops managing it: it is only partly")
	w.equal(w.get("configmap/auth", ".data"), `{"added":"c","theirs":"a"}`)
	w.deploy(stream(auth+"{added: d}", deployment("shop:1")))
	w.forgetLoans()

	w.says(w.apply("-replace=gitops_application.test"), "ConfigMap @NAME@/auth stays in the cluster, and Terraform stops managing it: it was there before")
	w.destroy()
	w.equal(w.get("configmap/auth", ".data.theirs"), "a")
	w.lacks("deployment/web")
}

// forgetLoans leaves the record as a release without loans would have written it.
func (w *workspace) forgetLoans() {
	ctx := context.Background()
	fleet := cluster.NewFleet(cluster.Connection{ConfigPaths: []string{home.Kubeconfig}}, nil)
	client, err := fleet.Client(ctx, cluster.Home)
	w.must(err)
	records := store.Store{Client: client}
	rec, err := records.Load(ctx, w.state().ID)
	w.must(err)
	rec.KnowsLoans = false
	for _, entry := range rec.Entries {
		entry.Loan, entry.Borrowed = nil, false
	}
	w.must(records.Save(ctx, rec))
}
