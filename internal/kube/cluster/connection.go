// Package cluster connects to Kubernetes API servers, and reads and writes
// objects there. Nothing is contacted before it is needed.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // a kubeconfig's auth-provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Connection says how to reach a cluster, in the terms of the Helm provider.
type Connection struct {
	Host          string
	TLSServerName string
	ProxyURL      string
	Insecure      *bool
	CACertificate string

	Token             string
	Username          string
	Password          string
	ClientCertificate string
	ClientKey         string
	Exec              *Exec

	ConfigPaths     []string
	Context         string
	ContextAuthInfo string
	ContextCluster  string
}

// Exec is a credential plugin.
type Exec struct {
	APIVersion string
	Command    string
	Args       []string
	Env        map[string]string
}

// WithEnvironment fills what c leaves empty from the KUBE_* variables.
func (c Connection) WithEnvironment(getenv func(string) string) (Connection, error) {
	for variable, value := range map[string]*string{
		"KUBE_HOST":                 &c.Host,
		"KUBE_TLS_SERVER_NAME":      &c.TLSServerName,
		"KUBE_PROXY_URL":            &c.ProxyURL,
		"KUBE_CLUSTER_CA_CERT_DATA": &c.CACertificate,
		"KUBE_TOKEN":                &c.Token,
		"KUBE_USER":                 &c.Username,
		"KUBE_PASSWORD":             &c.Password,
		"KUBE_CLIENT_CERT_DATA":     &c.ClientCertificate,
		"KUBE_CLIENT_KEY_DATA":      &c.ClientKey,
		"KUBE_CTX":                  &c.Context,
		"KUBE_CTX_AUTH_INFO":        &c.ContextAuthInfo,
		"KUBE_CTX_CLUSTER":          &c.ContextCluster,
	} {
		*value = cmp.Or(*value, getenv(variable))
	}
	if path := getenv("KUBE_CONFIG_PATH"); len(c.ConfigPaths) == 0 && path != "" {
		c.ConfigPaths = []string{path}
	} else if len(c.ConfigPaths) == 0 {
		c.ConfigPaths = filepath.SplitList(getenv("KUBE_CONFIG_PATHS"))
	}
	if text := getenv("KUBE_INSECURE"); c.Insecure == nil && text != "" {
		insecure, err := strconv.ParseBool(text)
		if err != nil {
			return c, hint.With(fmt.Errorf("KUBE_INSECURE is %q", text), "Set it to true or false.")
		}
		c.Insecure = &insecure
	}
	return c, nil
}

// restConfig uses only what c names: never localhost, $KUBECONFIG, ~/.kube/config or
// a pod's service account, any of which could be another cluster than the one meant.
func (c Connection) restConfig() (*rest.Config, error) {
	if c.Host == "" && len(c.ConfigPaths) == 0 {
		return nil, hint.With(errors.New("no Kubernetes connection is configured"),
			`Set kubernetes = { config_path = "~/.kube/config" } in the provider, or host and credentials there, `+
				"or the variable KUBE_CONFIG_PATH. "+
				"KUBECONFIG and the default kubeconfig are not read, so that no cluster is changed by accident.")
	}
	kubeconfig, files, err := loadKubeconfig(c.ConfigPaths)
	if err != nil {
		return nil, err
	}
	overrides := c.overrides()
	// As kubectl does, an auth-provider writes a renewed token back, since its issuer may have revoked the old one.
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, c.Context, overrides, files).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("the kubeconfig selects no cluster")
	}
	if err != nil {
		return nil, hint.With(fmt.Errorf("the Kubernetes connection is invalid: %w", err),
			"Check the connection's attributes, config_context among them, and the KUBE_* variables.")
	}
	return config, nil
}

func loadKubeconfig(paths []string) (*clientcmdapi.Config, clientcmd.ConfigAccess, error) {
	var rules clientcmd.ClientConfigLoadingRules
	for _, path := range paths {
		if home, err := os.UserHomeDir(); err == nil && (strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
			path = filepath.Join(home, path[2:])
		}
		// The loader passes over a missing file, and the next may select another cluster.
		if _, err := os.Stat(path); err != nil {
			return nil, nil, hint.With(fmt.Errorf("cannot read the kubeconfig: %w", err),
				"Correct config_path. If this same apply writes the file, "+
					"take the connection from attributes that are unknown until then.")
		}
		rules.Precedence = append(rules.Precedence, path)
	}
	kubeconfig, err := rules.Load()
	return kubeconfig, &rules, hint.With(err, "Check that config_path names a kubeconfig.")
}

func (c Connection) overrides() *clientcmd.ConfigOverrides {
	overrides := &clientcmd.ConfigOverrides{
		Context: clientcmdapi.Context{AuthInfo: c.ContextAuthInfo, Cluster: c.ContextCluster},
		ClusterInfo: clientcmdapi.Cluster{
			Server:                   c.Host,
			TLSServerName:            c.TLSServerName,
			ProxyURL:                 c.ProxyURL,
			InsecureSkipTLSVerify:    c.Insecure != nil && *c.Insecure,
			CertificateAuthorityData: []byte(c.CACertificate),
		},
		AuthInfo: clientcmdapi.AuthInfo{
			Token:                 c.Token,
			Username:              c.Username,
			Password:              c.Password,
			ClientCertificateData: []byte(c.ClientCertificate),
			ClientKeyData:         []byte(c.ClientKey),
		},
	}
	if c.Host != "" && !strings.Contains(c.Host, "://") {
		overrides.ClusterInfo.Server = "https://" + c.Host
	}
	if c.Exec != nil {
		exec := &clientcmdapi.ExecConfig{
			APIVersion: c.Exec.APIVersion, Command: c.Exec.Command, Args: c.Exec.Args,
			InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		}
		for _, name := range slices.Sorted(maps.Keys(c.Exec.Env)) {
			exec.Env = append(exec.Env, clientcmdapi.ExecEnvVar{Name: name, Value: c.Exec.Env[name]})
		}
		overrides.AuthInfo.Exec = exec
	}
	return overrides
}
