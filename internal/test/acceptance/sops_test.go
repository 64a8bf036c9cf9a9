package acceptance

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sopsfile"
)

// encryptedChart prints one encrypted value, and only tests another.
func encryptedChart(key sopsfile.Key, token, mode string) files {
	return files{
		"chart/Chart.yaml": chartFile,
		"chart/templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n" +
			`data: {greeting: "{{ .Values.token }}", fast: "{{ eq .Values.mode "marker-fast" }}",` +
			` helm: {{ trunc 2 .Capabilities.HelmVersion.Version }}}`,
		"chart/secrets.yaml": key.YAML(".", "token: "+token+"\nmode: "+mode),
	}
}

const encryptedChartSource = `{ repo_url = "@REPO@", path = "chart", helm = { value_files = ["secrets.yaml"] } }`

func TestSOPS(t *testing.T) {
	w := parallel(t)
	key := sopsfile.NewKey()
	noKey := []string{"TF_LOG=TRACE", "TF_LOG_PATH=" + filepath.Join(w.dir, "log")}
	withKey := append([]string{"SOPS_AGE_KEY=" + key.Identity()}, noKey...)
	login := func(name, password string) string {
		return key.YAML("^stringData$", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: "+name+
			"\n  annotations:\n    kustomize.config.k8s.io/needs-hash: t\nstringData:\n  user: marker-user\n  password: "+password)
	}
	w.commit(encryptedChart(key, "marker-token", "marker-slow"))
	w.commit(files{
		"plain/login.yaml":         login("login", "marker-first"),
		"ksops/kustomization.yaml": "generators: [generator.yaml]",
		"ksops/generator.yaml":     "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: secrets}\nfiles: [login.yaml]",
		"ksops/login.yaml":         login("hashed", "marker-first"),
	})
	w.configure(withSources(`[{ repo_url = "@REPO@", path = "plain" }, { repo_url = "@REPO@", path = "ksops" }, `+encryptedChartSource+`]`, "adopt = true"))
	w.createNamespace(w.name)
	w.kubectl("create configmap settings --from-literal=greeting=marker-token --from-literal=fast=marker-fast")

	w.env = noKey
	seen := w.fails(applyNow, "plain/login.yaml: SOPS has no key for the file", "SOPS_AGE_KEY")
	w.lacks("secret/login")
	w.env = withKey
	seen += w.apply()
	w.says(seen, ".data.greeting")
	w.equal(w.get("secret/login", ".data.password"), encode("marker-first"))
	w.equal(w.get("configmap/settings", ".data"), `{"fast":"false","greeting":"marker-token","helm":"v3"}`)
	w.says(w.kubectl("get secrets -o yaml"), "name: hashed-")

	// No object of the plan shows this change.
	w.commit(encryptedChart(key, "marker-token", "marker-fast"))
	seen += w.apply()
	w.equal(w.get("configmap/settings", ".data.fast"), "true")

	w.commit(files{"plain/login.yaml": login("login", "marker-second")})
	w.env = noKey
	planned := w.savePlan()
	w.says(planned, `~ password = "(sensitive`)
	w.neverSays(planned, "~ user", "~ greeting", "ENC[")
	w.env = withKey
	seen += planned + w.applyPlan()
	w.equal(w.get("secret/login", ".data.password"), encode("marker-second"))
	w.env = noKey
	seen += w.planIsEmpty()

	// The directory has the state, the log and the cache.
	w.must(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, ".terraform"+string(filepath.Separator)) {
			return err
		}
		contents, err := os.ReadFile(path)
		seen += string(contents)
		return err
	}))
	w.neverLeaks(seen, "marker-user", "marker-first", "marker-second", "marker-token", "marker-fast")
}

func TestFluxGetsDecryptedValuesInASecret(t *testing.T) {
	w := withFlux(t)
	key := sopsfile.NewKey()
	w.commit(encryptedChart(key, "marker-token", "marker-slow"))
	w.configure(withSources("["+encryptedChartSource+"]", `engine = "flux"`))
	w.env = []string{"SOPS_AGE_KEY=" + key.Identity()}
	seen := w.apply()
	w.equal(w.get("configmap/settings", ".data.greeting"), "marker-token")
	w.says(w.state().Rendered[w.expand("@NAME@: ConfigMap @NAME@/settings")], `"v4"`)
	w.env = nil
	w.neverLeaks(seen+w.planIsEmpty()+w.read("terraform.tfstate"), "marker-token")
}
