package cli

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sopsfile"
)

func TestAPasswordThatAnotherClusterHasIsStillAChange(t *testing.T) {
	on := func(cluster string) string {
		return strings.Replace(application(cluster, cluster+"/shop"), "destination: {", "destination: {name: "+cluster+", ", 1)
	}
	c := newClone(t, files{"dev.yaml": on("dev"), "prod.yaml": on("prod"), "dev/shop/login.yaml": secret("hunter1"), "prod/shop/login.yaml": secret("hunter2")})
	c.run(succeeded, "diff --exit-code")
	c.write(files{"prod/shop/login.yaml": secret("hunter1")})
	c.run(hasChanges, "diff --exit-code").says("Secret shop/login on prod: changed", "+   password: (sensitive, new value)").neverSays("on dev", "hunter")
}

func TestASlipInASecretDoesNotPrintIt(t *testing.T) {
	c := newClone(t, files{"root.yaml": application("shop", "shop"), "shop/login.yaml": secret("hunter1")})
	for _, slip := range [][2]string{
		{"stringData", "stringdata"},
		{"stringData: {user: hunter0, password: hunter2}", "stringData:\npassword: hunter2"},
		{"{name: login}\n", "\n  name: login\n  "},
		{"v1", "core/v1"},
		{"v1", "apps/v1"},
		{"Secret", "Secrets"},
		{"Secret", "Secert"},
	} {
		c.write(files{"shop/login.yaml": strings.Replace(secret("hunter2"), slip[0], slip[1], 1)})
		c.run(hasChanges, "diff --exit-code").neverSays("hunter")
		c.run(succeeded, "render root.yaml --override", remote+"=.").says("name: login").neverSays("hunter")
	}
}

func TestCredentialsAndHashesShowOnlyThatTheyChange(t *testing.T) {
	with := func(password string) files {
		return files{
			"root.yaml": strings.Replace(application("shop", "shop"), "destination: {",
				"info: [{name: db, value: 'pg://u:"+password+"@db'}]\n  destination: {", 1),
			"shop/kustomization.yaml": "secretGenerator: [{name: db, literals: [pin=" + password + "]}]",
		}
	}
	c := newClone(t, with("hunter1"))
	c.run(succeeded, "diff --exit-code")
	c.write(with("hunter2"))
	c.run(hasChanges, "diff --exit-code").neverSays("hunter").says(
		"pg://u:(sensitive, new value)@db", "Secret shop/db-(sensitive): ", "Secret shop/db-(sensitive, new value): added")
	c.run(succeeded, "render root.yaml --override", remote+"=.").says("name: db-(sensitive)\n")
}

func TestAnEncryptedFileShowsWhichKeysChange(t *testing.T) {
	key := sopsfile.NewKey()
	login := func(password string) string {
		return key.YAML("^stringData$", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  user: hunter0\n  password: "+password)
	}
	c := newClone(t, files{
		"root.yaml":       application("shop", "shop"),
		"shop/login.yaml": login("hunter1"),

		"chart.yaml":             strings.Replace(application("web", "web"), `path: "web"`, `path: web, helm: {valueFiles: ["secrets://secrets.yaml"]}`, 1),
		"web/Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		"web/templates/map.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {fast: "{{ eq .Values.mode "fast" }}"}}`,
		"web/secrets.yaml":       key.YAML(".", "mode: slow"),
	})
	// Another run of SOPS encrypts the data key anew.
	c.write(files{"shop/login.yaml": login("hunter1")})
	c.run(succeeded, "diff --exit-code root.yaml")
	c.write(files{"shop/login.yaml": login("hunter2"), "web/secrets.yaml": key.YAML(".", "mode: fast")})
	c.run(hasChanges, "diff --exit-code").neverSays("hunter", "ENC[", "+   user").says(
		"+   password: (sensitive, new value)", "no object prints the encrypted values mode")
}
