package acceptance

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"

	childprocess "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

// mayAttach reports whether one provider process can serve a whole command. Left alone, Terraform starts the
// provider three times for a plan and four times for an apply, which is a third of the command's CPU time.
//
// Terraform logs only for a provider that it has started, and OpenTofu knows the provider by another address. There
// the program starts the provider itself, as it does for every command in the background. So the tests cover both ways.
func (w *workspace) mayAttach() bool {
	logs := slices.ContainsFunc(w.env, func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") })
	return w.program == "terraform" && !w.startsProvider && !logs
}

// attachProvider starts a provider for one command, as for a debugger. stop ends the provider, and returns what
// the provider has written to standard error, such as a panic.
func (w *workspace) attachProvider(command *exec.Cmd) (stop func() string) {
	w.t.Helper()
	announcement, writer, err := os.Pipe()
	w.must(err)
	var complaints strings.Builder
	provider := exec.Command(providerPath, "-debug")
	provider.Dir = command.Dir
	provider.Env = command.Env
	provider.Stdout = writer
	provider.Stderr = &complaints
	process, err := childprocess.Start(provider)
	_ = writer.Close()
	w.must(err)

	const variable = "TF_REATTACH_PROVIDERS="
	address := ""
	for lines := bufio.NewScanner(announcement); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), variable)
	}
	address = strings.Trim(address, "'")
	var sockets map[string]struct{ Addr struct{ String string } }
	stop = func() string {
		process.Kill()
		_ = announcement.Close()
		for _, socket := range sockets {
			_ = os.Remove(socket.Addr.String)
		}
		return complaints.String()
	}
	if err := json.Unmarshal([]byte(address), &sockets); err != nil {
		w.t.Fatalf("the provider has announced no address: %v\n%s", err, stop())
	}
	command.Env = append(command.Env, variable+address)
	return stop
}
