package acceptance

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestPasswordStaysWithTheClaimsOfAnOperator(t *testing.T) {
	w := parallel(t)
	w.commit(chartOf(generatedLogin, crd("Store", "Namespaced", anySpec), custom("Store", "a", "{}")))
	w.configure(application())
	w.apply()
	store := w.list("stores.@NAME@.example.com/a")[0]
	operated := sample.Object(claim("data"))
	operated.SetNamespace(w.name)
	operated.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(&store, store.GroupVersionKind())})
	w.create(operated)

	w.says(w.destroy(), "Secret @NAME@/login stays in the cluster")
	w.has("pvc/data", "secret/login")
}

func TestPasswordStaysWithAnExistingClaim(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectlWith(claim("existing"), "create", "--filename", "-")
	const volumes = "volumes: [{name: data, persistentVolumeClaim: {claimName: existing}}]"
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: db}\nspec: {containers: [{name: db, image: db}], " + volumes + "}"
	w.commit(chartOf(generatedLogin, pod))
	w.configure(application("wait = false"))
	w.apply()

	w.says(w.destroy(), "Secret @NAME@/login stays in the cluster")
	w.has("pvc/existing", "secret/login")
}
