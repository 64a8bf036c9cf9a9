package cli

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// stoppedHost is that of a server which has gone.
var stoppedHost = func() string {
	server := httptest.NewServer(nil)
	server.Close()
	return "https://" + server.Listener.Addr().String()
}()

// untrustedHost is that of a server whose certificate nobody trusts. Unlike a refused connection, that is not retried.
func untrustedHost(t *testing.T) string {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// remote cannot be read, so a command succeeds only if it redirects all that names it.
var remote = stoppedHost + "/acme/deploy.git"

type files = map[string]string

// clone is a checkout that commands run in.
type clone struct {
	*testing.T
	*gitserver.Repo
	server     *gitserver.Server
	dir, cache string
	stdin      string
	// printsWhatWorks allows a render that fails to print the rest.
	printsWhatWorks bool
}

func newClone(t *testing.T, first files) *clone {
	t.Helper()
	t.Parallel()
	c := &clone{T: t, cache: t.TempDir()}
	var err error
	c.server, err = gitserver.Start(t.TempDir())
	c.must(err)
	t.Cleanup(c.server.Stop)
	c.Repo, err = c.server.NewRepo("my déploy")
	c.must(err)
	c.dir = c.Dir()
	c.git("remote", "add", "upstream", remote)
	c.commit(first)
	return c
}

func (c *clone) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *clone) git(args ...string) {
	c.Helper()
	_, err := c.Git(args...)
	c.must(err)
}

func (c *clone) commit(written files, removed ...string) {
	c.Helper()
	_, err := c.Commit(written, removed...)
	c.must(err)
}

func (c *clone) write(written files) {
	c.Helper()
	for name, content := range written {
		c.must(os.MkdirAll(filepath.Dir(filepath.Join(c.Dir(), name)), 0o755))
		c.must(os.WriteFile(filepath.Join(c.Dir(), name), []byte(content), 0o644))
	}
}

type output struct {
	*testing.T
	stdout, stderr string
}

func (c *clone) run(wantCode int, line string, more ...string) output {
	c.Helper()
	args := append(strings.Fields(line), more...)
	if args[0] == "diff" {
		args = append([]string{"diff", "--format=text"}, args[1:]...)
	}
	if args[0] == "diff" || args[0] == "render" {
		args = append(args, "--cache-dir", c.cache)
	}
	var stdout, stderr strings.Builder
	if code := Run(c.Context(), args, Process{Version: "1.2.3", Dir: c.dir, Stdin: strings.NewReader(c.stdin), Stdout: &stdout, Stderr: &stderr}); code != wantCode {
		c.Fatalf("%s exited with %d, not %d:\n%s%s", args, code, wantCode, &stdout, &stderr)
	} else if code == failed && stdout.Len() > 0 && args[0] != "diff" && !c.printsWhatWorks {
		c.Fatalf("%s failed and printed:\n%s", args, &stdout)
	}
	return output{c.T, stdout.String(), stderr.String()}
}

func (o output) says(texts ...string) output {
	o.Helper()
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			o.Fatalf("missing %q in:\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

func (o output) neverSays(texts ...string) output {
	o.Helper()
	for _, text := range texts {
		if strings.Contains(o.stdout+o.stderr, text) {
			o.Fatalf("found %q in:\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

func applicationAt(url, revision, name, path string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  destination: {namespace: %s}
  source: {repoURL: %q, targetRevision: %q, path: %q}
  syncPolicy: {automated: {prune: true}}
`, name, strings.ReplaceAll(filepath.Base(path), ".", "top"), url, revision, path)
}

func application(name, path string) string { return applicationAt(remote, "HEAD", name, path) }

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value)
}

func secret(password string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {user: hunter0, password: " + password + "}\n"
}

// usual is a root with two children, one of them a chart.
func usual() files {
	return files{
		"root.yaml": application("root", "apps"), "apps/shop.yaml": application("shop", "shop"),
		"apps/mail.yaml": applicationAt(strings.TrimSuffix(remote, ".git"), "main", "mail", "mail"),
		"shop/map.yaml":  configMap("shop", "one"), "shop/secret.yaml": secret("hunter1"),
		"mail/Chart.yaml": "apiVersion: v2\nname: mail\nversion: 1.0.0\n", "mail/values.yaml": "host: smtp\n",
		"mail/templates/map.yaml": configMap("mail", "{{ .Values.host }} {{ .Capabilities.KubeVersion.Minor }} {{ randAlpha 8 }}"),
	}
}

var perCluster = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: fleet}
spec:
  generators: [{clusters: {selector: {matchLabels: {env: prod}}}}]
  template:
    metadata: {name: "shop-{{name}}"}
    spec:
      destination: {server: "{{server}}", namespace: shop}
      source: {repoURL: "` + remote + `", path: shop}
`

func clusterSecret(name, env string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s, labels: {argocd.argoproj.io/secret-type: cluster, env: %s}}\n"+
		"stringData: {name: %[1]s, server: 'https://%[1]s.invalid', config: hunter9}\n", name, env)
}
