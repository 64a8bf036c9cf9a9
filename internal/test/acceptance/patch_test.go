package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// patchOf is a patch of an object in the workspace's namespace. fields is the inside of a YAML mapping.
func patchOf(label, kind, name, fields string) string {
	manifest := fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: @NAME@}, %s}", kind, name, fields)
	return fmt.Sprintf("resource \"gitops_patch\" %q { manifest = %q }\n", label, manifest)
}

func TestPatchChangesItsOwnFieldsAndPutsThemBack(t *testing.T) {
	w := parallel(t)
	const oldPassword = "Zq81x-correct-horse"
	w.createNamespace("@NAME@")
	for _, theirs := range []string{
		"kind: ConfigMap, data: {roles: nodes, mode: old, level: old, same: kept}",
		"kind: Secret, stringData: {password: " + oldPassword + "}",
	} {
		w.create(sample.Object(w.expand("{apiVersion: v1, metadata: {name: auth, namespace: @NAME@}, " + theirs + "}")))
	}
	login := patchOf("login", "Secret", "auth", "stringData: {password: new}")
	w.configure(login + patchOf("test", "ConfigMap", "auth", "data: {users: ci, mode: new, level: new, same: kept}"))
	first := w.apply()
	w.says(first, `- .data.mode: "old"`, `+ .data.mode: "new"`, `- .data.password: "(sensitive)"`)
	w.neverSays(first, ".data.same", ".data.users")
	w.neverLeaks(first, oldPassword)
	w.equal(w.get("configmap/auth", ".data"), `{"level":"new","mode":"new","roles":"nodes","same":"kept","users":"ci"}`)
	w.equal(w.get("secret/auth", ".data.password"), encode("new"))
	w.neverLeaks(w.planIsEmpty()+w.read("terraform.tfstate"), oldPassword)

	// Two fields leave the patch, one has drifted, and someone has added another.
	w.patch("configmap/auth", `{"data": {"users": "other", "theirs": "1"}}`)
	w.configure(login + patchOf("test", "ConfigMap", "auth", "data: {users: ci, mode: new}"))
	w.says(w.apply(), `"other" -> "ci"`, ".data.users was changed by kubectl-patch")
	patched := `{"level":"old","mode":"new","roles":"nodes","same":"kept","theirs":"1","users":"ci"}`
	w.equal(w.get("configmap/auth", ".data"), patched)

	rival := w.sibling()
	rival.configure(patchOf("a", "ConfigMap", "auth", "data: {a: '1'}") + patchOf("b", "ConfigMap", "auth", "data: {a: '2'}"))
	rival.fails(applyNow, ".data.a is also set by another gitops_patch")
	rival.configure(patchOf("a", "ConfigMap", "auth", "data: {a: '1', mode: rival}") + patchOf("b", "ConfigMap", "missing", "data: {a: '1'}"))
	output, _ := rival.try("apply", "-auto-approve")
	w.says(output, ".data.mode is set by another gitops_patch", "kubectl patch configmap auth", "it does not exist", "a patch creates no object")
	w.equal(w.get("configmap/auth", ".data"), patched)
	w.lacks("configmap/missing")

	// A patch that cannot give its object back does not move on to another.
	keeper := "secret/" + strings.TrimSpace(strings.TrimPrefix(w.names("secrets"), "auth"))
	earlier := w.get(keeper, ".data.before")
	w.patch(keeper, `{"data": {"before": null}}`)
	w.configure(patchOf("login", "ConfigMap", "auth", "data: {moved: here}") +
		patchOf("test", "ConfigMap", "auth", "data: {users: ci, mode: new}"))
	w.fails(applyNow, "restoring Secret @NAME@/auth", "earlier values has gone")
	w.equal(w.get("configmap/auth", ".data"), patched)
	w.patch(keeper, fmt.Sprintf(`{"data": {"before": %q}}`, earlier))

	w.patch("configmap/auth", `{"data": {"mode": "hotfix"}}`)
	w.destroy()
	w.equal(w.get("configmap/auth", ".data"), `{"level":"old","mode":"hotfix","roles":"nodes","same":"kept","theirs":"1"}`)
	w.equal(w.get("secrets", ".items[*].data.password")+w.names("secrets"), encode(oldPassword)+"auth")
	w.neverSays(w.get("configmap/auth secret/auth", ".items[*].metadata.managedFields[*].manager"), "gitops-patch-")
}
