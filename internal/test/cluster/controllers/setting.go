package controllers

import (
	"fmt"
	"net"
	"os"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// The environment variables.
const (
	// Variable names the directory of programs, or a kubeconfig.
	Variable = "GITOPS_CONTROLLERS"
	// AddressVariable is the IP address at which the kubeconfig's cluster reaches this machine.
	// The default is 127.0.0.1.
	AddressVariable = "GITOPS_TEST_ADDRESS"
)

// Setting says where the real controllers are. The zero value has none.
type Setting struct {
	ProgramsDir, Kubeconfig string
	// Address is where servers listen that the controllers fetch from.
	Address net.IP
}

// FromEnvironment reads the variables.
func FromEnvironment() (Setting, error) {
	setting := Setting{Address: loopbackcert.Loopback}
	path := os.Getenv(Variable)
	if path == "" {
		return setting, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return setting, fmt.Errorf("%s names neither a directory of programs nor a kubeconfig: %w", Variable, err)
	}
	if info.IsDir() {
		setting.ProgramsDir = path
		return setting, nil
	}
	setting.Kubeconfig = path
	if text := os.Getenv(AddressVariable); text != "" {
		setting.Address = net.ParseIP(text)
		if setting.Address == nil || setting.Address.IsUnspecified() {
			return setting, fmt.Errorf("%s is %q, and not one IP address of this machine", AddressVariable, text)
		}
	}
	return setting, nil
}

// AreReal reports whether there are real controllers, and not only stand-ins.
func (s Setting) AreReal() bool { return s.ProgramsDir != "" || s.Kubeconfig != "" }
