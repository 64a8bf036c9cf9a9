package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// behindProxy sends the provider's requests through a proxy of the workspace's own. kubectl stays direct.
func (w *workspace) behindProxy(t *testing.T) *apiproxy.Proxy {
	t.Helper()
	proxy, err := apiproxy.Start(home.Host, home.CACertificate)
	w.must(err)
	t.Cleanup(proxy.Stop)
	w.connection = fmt.Sprintf("{ host = %q, token = %q, cluster_ca_certificate = %q }", proxy.URL, home.Token, proxy.CACertificate)
	return proxy
}

// usePlugin connects through an exec plugin, which runs a shell command and answers with the token of issueToken.
func (w *workspace) usePlugin(proxy *apiproxy.Proxy, command string) {
	w.connection = fmt.Sprintf(`{ host = %q, cluster_ca_certificate = %q, exec = { api_version = "client.authentication.k8s.io/v1", command = "sh", args = ["-c", %q] } }`,
		proxy.URL, proxy.CACertificate, command+"; cat credential.json")
}

func (w *workspace) issueToken(token string) {
	w.write("credential.json", fmt.Sprintf(`{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":%q}}`, token))
}

// isRenewal matches the one write that comes by the clock. One shows that a run has been at work for a while.
func isRenewal(r apiproxy.Request) bool { return r.Resource == "leases" && r.Method == http.MethodPut }

// runningCommand is a Terraform command that goes on while the test acts.
type runningCommand struct {
	w      *workspace
	output bytes.Buffer
	ended  chan struct{}
	err    error
}

func (w *workspace) inBackground(t *testing.T, args string) *runningCommand {
	t.Helper()
	r := &runningCommand{w: w, ended: make(chan struct{})}
	command := w.command(strings.Fields(args)...)
	command.Stdout, command.Stderr, command.WaitDelay = &r.output, &r.output, time.Second
	w.must(command.Start())
	go func() {
		r.err = command.Wait()
		close(r.ended)
	}()
	t.Cleanup(func() {
		// Interrupted, Terraform takes the provider with it.
		_ = command.Process.Signal(os.Interrupt)
		<-r.ended
	})
	return r
}

// until waits for something that must happen while the command runs.
func (r *runningCommand) until(what string, happened func() bool) {
	r.w.t.Helper()
	r.w.waitUntil(what, func() bool {
		select {
		case <-r.ended:
			r.w.t.Fatalf("terraform ended before %s:\n%s", what, &r.output)
		default:
		}
		return happened()
	})
}

func (r *runningCommand) succeeds() {
	r.w.t.Helper()
	<-r.ended
	if r.err != nil {
		r.w.t.Fatalf("terraform failed:\n%s", &r.output)
	}
}

func (r *runningCommand) fails(texts ...string) {
	r.w.t.Helper()
	<-r.ended
	if r.err == nil {
		r.w.t.Fatalf("terraform succeeded:\n%s", &r.output)
	}
	r.w.says(r.output.String(), texts...)
}

func (w *workspace) waitUntil(what string, happened func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// gated returns a workload whose pod finds no node until openGate.
func gated(workload string) string {
	return strings.Replace(workload, "      containers:", "      nodeSelector: {'@NAME@': open}\n      containers:", 1)
}

func (w *workspace) openGate() {
	w.t.Helper()
	w.kubectl("label nodes --all @NAME@=open")
}

// sideBySide runs subtests that mostly wait, up to limit at once, in the one parallel slot of t.
func sideBySide(t *testing.T, limit int, tests map[string]func(*testing.T)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for name, test := range tests {
		group.Go(func() error {
			t.Run(name, test)
			return nil
		})
	}
	_ = group.Wait()
}
