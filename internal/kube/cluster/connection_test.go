package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const kubeconfig = `current-context: one
clusters: [{name: one, cluster: {server: "https://one.example.com"}}, {name: two, cluster: {server: "https://two.example.com"}}]
users: [{name: one, user: {token: one}}, {name: two, user: {token: two}}]
contexts: [{name: one, context: {cluster: one, user: one}}, {name: two, context: {cluster: two, user: two}}]
`

func TestConnectionFromVariables(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	type variables = map[string]string
	for _, c := range []struct {
		variables variables
		want      string
	}{
		{variables{"KUBE_CONFIG_PATH": path}, "https://one.example.com one"},
		{variables{"KUBE_CONFIG_PATHS": path + string(filepath.ListSeparator) + path, "KUBE_CTX": "two"}, "https://two.example.com two"},
		{variables{"KUBE_CONFIG_PATH": path, "KUBE_CTX_CLUSTER": "two"}, "https://two.example.com one"},
		{variables{"KUBE_CONFIG_PATH": path, "KUBE_CTX_AUTH_INFO": "two"}, "https://one.example.com two"},
		{variables{"KUBE_HOST": "api.example.com", "KUBE_USER": "u", "KUBE_PASSWORD": "p", "KUBE_TLS_SERVER_NAME": "name"}, "https://api.example.com u p name"},
		{
			variables{"KUBE_HOST": "api.example.com", "KUBE_CLIENT_CERT_DATA": "cert", "KUBE_CLIENT_KEY_DATA": "key", "KUBE_CLUSTER_CA_CERT_DATA": "ca", "KUBE_PROXY_URL": "http://proxy.example.com"},
			"https://api.example.com cert key ca proxy.example.com",
		},
		{variables{"KUBE_CONFIG_PATH": path, "KUBE_CTX": "three"}, "context was not found"},
		{variables{"KUBE_CONFIG_PATHS": path + "-absent" + string(filepath.ListSeparator) + path}, "cannot read the kubeconfig"},
		{variables{"KUBE_TOKEN": "t", "KUBERNETES_SERVICE_HOST": "10.0.0.1"}, "no Kubernetes connection"},
		{variables{"KUBE_INSECURE": "perhaps"}, `KUBE_INSECURE is "perhaps"`},
	} {
		if got := describeConnection(c.variables); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.variables, got, c.want)
		}
	}
}

func describeConnection(variables map[string]string) string {
	connection, err := Connection{}.WithEnvironment(func(name string) string { return variables[name] })
	if err != nil {
		return err.Error()
	}
	config, err := connection.restConfig()
	if err != nil {
		return err.Error()
	}
	parts := []string{config.Host, config.BearerToken, config.Username, config.Password, config.ServerName, string(config.CertData), string(config.KeyData), string(config.CAData)}
	if config.Proxy != nil {
		proxy, _ := config.Proxy(nil)
		parts = append(parts, proxy.Host)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
