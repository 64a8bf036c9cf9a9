package acceptance

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	childprocess "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

// mayAttach reports whether a provider that is running already can serve a command. Left alone, Terraform starts the
// provider three times for a plan and four times for an apply, which is half of the command's CPU time.
//
// Terraform logs only for a provider that it has started, and OpenTofu knows the provider by another address. There
// the program starts the provider itself, as it does for every command in the background. So the tests cover both ways.
func (w *workspace) mayAttach() bool {
	logs := slices.ContainsFunc(w.env, func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") })
	return w.program == "terraform" && !w.startsProvider && !logs
}

// attach gives a command a provider, if it may have one. Call detach after the command. It returns what the
// provider has written to standard error meanwhile, such as a panic.
func (w *workspace) attach(command *exec.Cmd) (detach func() string) {
	w.t.Helper()
	if !w.mayAttach() {
		return func() string { return "" }
	}
	provider, err := w.providers.take(command)
	w.must(err)
	// An empty PATH keeps Terraform from running uname three times, which is a tenth of its CPU time.
	command.Env = append(command.Env, reattachVariable+provider.address, "PATH=")
	return func() string {
		defer w.providers.put(provider)
		return provider.stderr.take()
	}
}

// idleProviders are a test's providers between commands. A provider can serve one command after another, because it
// starts afresh whenever Terraform configures it. It keeps only the data keys of the SOPS files that it has opened.
type idleProviders struct {
	mutex sync.Mutex
	all   []*runningProvider
}

// take returns a provider with a command's directory and environment, and starts one if none is idle.
func (idle *idleProviders) take(command *exec.Cmd) (*runningProvider, error) {
	idle.mutex.Lock()
	defer idle.mutex.Unlock()
	i := slices.IndexFunc(idle.all, func(provider *runningProvider) bool { return provider.canServe(command) })
	if i < 0 {
		return startProvider(command.Dir, command.Env)
	}
	provider := idle.all[i]
	idle.all = slices.Delete(idle.all, i, i+1)
	return provider, nil
}

func (idle *idleProviders) put(provider *runningProvider) {
	idle.mutex.Lock()
	defer idle.mutex.Unlock()
	idle.all = append(idle.all, provider)
}

func (idle *idleProviders) stop() {
	for _, provider := range idle.all {
		provider.stop()
	}
}

const reattachVariable = "TF_REATTACH_PROVIDERS="

// runningProvider is a provider that waits for Terraform, as for a debugger.
type runningProvider struct {
	dir     string
	env     []string
	process *childprocess.Process
	stdout  *os.File
	address string
	sockets map[string]struct{ Addr struct{ String string } }
	stderr  sharedText
}

func startProvider(dir string, env []string) (*runningProvider, error) {
	stdout, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &runningProvider{dir: dir, env: slices.Clone(env), stdout: stdout}
	command := exec.Command(providerPath, "-debug")
	command.Dir = dir
	// Unlike a short command, a process that lasts saves time by using its memory again.
	command.Env = append(slices.Clone(env), "GOGC=100")
	command.Stdout = writer
	command.Stderr = &p.stderr
	p.process, err = childprocess.Start(command)
	_ = writer.Close()
	if err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(stdout); p.address == "" && lines.Scan(); {
		_, p.address, _ = strings.Cut(lines.Text(), reattachVariable)
	}
	p.address = strings.Trim(p.address, "'")
	if err := json.Unmarshal([]byte(p.address), &p.sockets); err != nil {
		p.stop()
		return nil, fmt.Errorf("the provider has announced no address: %w\n%s", err, p.stderr.take())
	}
	return p, nil
}

func (p *runningProvider) canServe(command *exec.Cmd) bool {
	return p.dir == command.Dir && slices.Equal(p.env, command.Env) && !p.process.Exited()
}

func (p *runningProvider) stop() {
	p.process.Kill()
	_ = p.stdout.Close()
	for _, socket := range p.sockets {
		_ = os.Remove(socket.Addr.String)
	}
}

// sharedText collects what a process writes while a test reads it.
type sharedText struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (s *sharedText) Write(text []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.Write(text)
}

// take returns what has been written since the last call.
func (s *sharedText) take() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer s.text.Reset()
	return s.text.String()
}
