package pin

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset/forge"
)

// ForgeAccess returns how a generator reaches a forge. The token comes from the generator's Secret, if token
// names one that can be read, and else from the provider's repositories. It is a secret, and is never pinned.
func (o Outside) ForgeAccess(ctx context.Context, scope Scope, url string, token *tree.Token) (appset.Access, error) {
	credentials, err := o.Sources.CredentialsFor(ctx, url)
	if err != nil {
		return appset.Access{}, err
	}
	access := accessOf(credentials)
	if _, err := strconv.Atoi(path.Base(url)); err == nil && access.Token == "" {
		access.Candidates = o.candidates(url)
	}
	if token == nil {
		return access, nil
	}
	stored, err := o.readToken(ctx, scope, *token)
	if err == nil {
		access.Token = stored
	} else if !access.HasToken() {
		return access, hint.With(fmt.Errorf("tokenRef %s/%s: %w", token.Namespace, token.Name, err),
			"Correct it, or give the token as the password of an entry for %s in the provider's repositories.", url)
	}
	return access, nil
}

// accessOf takes the token and the trust each from the first credential that has one.
func accessOf(credentials []source.Credential) (access appset.Access) {
	for _, credential := range slices.Backward(credentials) {
		if credential.Password != "" {
			access.Token = credential.Password
		}
		if credential.CACertificate != "" || credential.Insecure {
			access.CACertificate = credential.CACertificate
			access.Insecure = credential.Insecure
		}
	}
	return access
}

// candidates returns the tokens that the provider's repositories have for any path of a URL's server.
func (o Outside) candidates(url string) (candidates []forge.Candidate) {
	for _, credentials := range o.Sources.PasswordsOnServer(url) {
		candidates = append(candidates, forge.Candidate{Access: accessOf(credentials), Covers: credentials[0].Covers})
	}
	return candidates
}

func (o Outside) readToken(ctx context.Context, scope Scope, token tree.Token) (string, error) {
	if scope.Offline {
		return "", errors.New("no cluster is read here")
	}
	client, err := o.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return "", err
	}
	secret, err := client.Get(ctx, cluster.Secrets, token.Namespace, token.Name)
	if err != nil {
		return "", err
	}
	if secret == nil || spec.SecretValue(secret, token.Key) == "" {
		return "", fmt.Errorf("there is no such Secret with the key %s", token.Key)
	}
	return strings.TrimSpace(spec.SecretValue(secret, token.Key)), nil
}
