package cluster

import (
	"fmt"
	"net/url"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// The API server gives up on a request after a minute, so one that takes longer is lost.
const requestTimeout = 90 * time.Second

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	// Name is the cluster's name in the fleet.
	Name string
	// Host is the API server's address, for messages.
	Host string

	// All clients of one cluster share api and cache.
	api   *restClients
	cache *cache
	// guards have to agree before each write.
	guards []WriteGuard
}

// restClients are client-go's ways to one API server.
type restClients struct {
	dynamic   dynamic.Interface
	raw       rest.Interface
	watches   dynamic.Interface
	metadata  metadata.Interface
	core      corev1client.CoreV1Interface
	leases    coordinationv1client.LeasesGetter
	discovery *discovery.DiscoveryClient
}

// cache holds what a run asks a cluster only once.
type cache struct {
	identityLock sync.Mutex
	identity     *types.UID

	apiLock      sync.Mutex
	apis         *apis
	capabilities *Capabilities
}

func newClient(name string, connection Connection) (*Client, error) {
	config, err := connection.restConfig()
	if err != nil {
		return nil, err
	}
	config.UserAgent = owner.FieldManager
	config.WarningHandlerWithContext = warningHandler{}
	// The server's priority and fairness does the limiting.
	config.QPS = -1
	config.Wrap(guardAgainstGateways)
	client := &Client{Name: name, Host: config.Host, api: &restClients{}, cache: &cache{}}
	if address, err := url.Parse(config.Host); err == nil {
		client.Host = address.Redacted()
	}
	unlimited := rest.CopyConfig(config)
	config.Timeout = requestTimeout
	var errs [7]error
	client.api.watches, errs[0] = dynamic.NewForConfig(unlimited)
	client.api.dynamic, errs[1] = dynamic.NewForConfig(config)
	client.api.metadata, errs[2] = metadata.NewForConfig(config)
	client.api.core, errs[3] = corev1client.NewForConfig(config)
	client.api.discovery, errs[4] = discovery.NewDiscoveryClientForConfig(config)
	client.api.leases, errs[5] = coordinationv1client.NewForConfig(config)
	client.api.raw, errs[6] = rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	for _, err := range errs {
		if err != nil {
			return nil, hint.With(fmt.Errorf("the connection to %s is invalid: %w", client.Host, err),
				"Certificates and keys must be PEM text. Decode them first if they are in base64.")
		}
	}
	return client, nil
}

// Secrets returns a typed client for the Secrets of a namespace.
func (c *Client) Secrets(namespace string) corev1client.SecretInterface {
	return c.api.core.Secrets(namespace)
}

// Leases returns a typed client for the Leases of a namespace.
func (c *Client) Leases(namespace string) coordinationv1client.LeaseInterface {
	return c.api.leases.Leases(namespace)
}
