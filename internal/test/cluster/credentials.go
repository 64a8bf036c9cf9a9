package testcluster

import (
	"crypto/rand"
	"fmt"
	"os"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// UnprivilegedUser has only what every authenticated user has, such as discovery, until a test binds a role to it.
const UnprivilegedUser = "unprivileged"

const (
	certificateFile = "apiserver.crt"
	keyFile         = "apiserver.key"
	tokensFile      = "tokens.csv"
)

// writeCredentials makes both sides of the connection: the server's files and the clients' settings.
func (c *Cluster) writeCredentials(host string) error {
	pair, err := loopbackcert.New("test cluster")
	if err != nil {
		return err
	}
	c.Host, c.CACertificate = host, string(pair.Certificate)
	c.Token, c.UnprivilegedToken = rand.Text(), rand.Text()
	tokens := fmt.Appendf(nil, "%s,admin,1,system:masters\n%s,%s,2\n", c.Token, c.UnprivilegedToken, UnprivilegedUser)
	files := map[string][]byte{certificateFile: pair.Certificate, keyFile: pair.Key, tokensFile: tokens}
	for name, content := range files {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return err
		}
	}

	c.Config = &rest.Config{
		Host:            host,
		BearerToken:     c.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: pair.Certificate},
		QPS:             -1,
	}
	if c.client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Kubeconfig = c.path("kubeconfig")
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"test": {
			Server:                   host,
			CertificateAuthorityData: pair.Certificate,
		}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: c.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
		CurrentContext: "test",
	}, c.Kubeconfig)
}
