package decrypt

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	library "github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/hcvault"
	"github.com/getsops/sops/v3/keyservice"
	"google.golang.org/grpc"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// dataKeys holds the data keys of files by their encrypted form. An apply may render several times,
// and each answer of a KMS takes a request.
type dataKeys struct {
	lock  sync.Mutex
	found map[string][]byte
}

// of returns the data key of a file. The library takes no context, so its call goes on after ctx has ended.
func (k *dataKeys) of(ctx context.Context, metadata library.Metadata) ([]byte, error) {
	service := &keyService{KeyServiceClient: keyservice.NewLocalClient(), keys: k}
	done := make(chan []byte, 1)
	go func() {
		var key []byte
		defer func() {
			// Malformed metadata must not end the provider.
			_ = recover()
			done <- key
		}()
		key, _ = metadata.GetDataKeyWithKeyServices([]keyservice.KeyServiceClient{service}, decryptionOrder())
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case key := <-done:
		if key != nil {
			return key, nil
		}
	}
	return nil, hint.With(fmt.Errorf("SOPS has no key for the file: %s", strings.Join(service.failures, "; ")),
		"Give the apply the key as you would give it to sops: in SOPS_AGE_KEY or SOPS_AGE_KEY_FILE, "+
			"in your GnuPG keyring, or by a login to the KMS.")
}

// decryptionOrder is that of the sops program, which tries the keys that need no request first.
func decryptionOrder() []string {
	if order := os.Getenv("SOPS_DECRYPTION_ORDER"); order != "" {
		return strings.Split(order, ",")
	}
	return library.DefaultDecryptionOrder
}

// keyService answers the library's requests for the data key of one file.
type keyService struct {
	keyservice.KeyServiceClient
	keys     *dataKeys
	failures []string
}

func (s *keyService) Decrypt(
	ctx context.Context, request *keyservice.DecryptRequest, _ ...grpc.CallOption,
) (*keyservice.DecryptResponse, error) {
	key, err := s.decrypt(ctx, request)
	if err != nil {
		s.failures = append(s.failures, strings.Join(strings.Fields(err.Error()), " "))
	}
	return &keyservice.DecryptResponse{Plaintext: key}, err
}

func (s *keyService) decrypt(ctx context.Context, request *keyservice.DecryptRequest) ([]byte, error) {
	s.keys.lock.Lock()
	key := s.keys.found[string(request.GetCiphertext())]
	s.keys.lock.Unlock()
	if key != nil {
		return key, nil
	}
	if err := checkServer(request.GetKey()); err != nil {
		return nil, err
	}
	response, err := s.KeyServiceClient.Decrypt(ctx, request)
	if err != nil {
		return nil, err
	}
	s.keys.lock.Lock()
	defer s.keys.lock.Unlock()
	s.keys.found[string(request.GetCiphertext())] = response.GetPlaintext()
	return response.GetPlaintext(), nil
}

// azureVault matches the vaults and the managed HSMs of Azure's clouds.
var azureVault = regexp.MustCompile(
	`(?i)^https://[a-z0-9.-]+\.(vault|managedhsm)\.(azure\.net|azure\.cn|usgovcloudapi\.net)(:443)?/?$`)

// checkServer keeps a file from choosing where the user's login is sent, and whose answer an error repeats.
func checkServer(key *keyservice.Key) error {
	if vault := key.GetVaultKey(); vault != nil && !isKnownVault(vault.GetVaultAddress()) {
		return fmt.Errorf("the Vault %s is not VAULT_ADDR, and %s is not set",
			vault.GetVaultAddress(), hcvault.SopsHCVaultAllowlist)
	}
	if vault := key.GetAzureKeyvaultKey(); vault != nil && !azureVault.MatchString(vault.GetVaultUrl()) {
		return fmt.Errorf("%s is not an Azure Key Vault", vault.GetVaultUrl())
	}
	return nil
}

// isKnownVault reports whether the user has named a Vault. If there is an allowlist, the library checks that itself.
func isKnownVault(address string) bool {
	if os.Getenv(hcvault.SopsHCVaultAllowlist) != "" {
		return true
	}
	own := strings.TrimSuffix(os.Getenv("VAULT_ADDR"), "/")
	return own != "" && own == strings.TrimSuffix(address, "/")
}
