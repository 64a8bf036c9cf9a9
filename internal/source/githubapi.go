package source

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	maxAPIReply      = 8 << 20
	installationHint = "Install the App for this repository, or correct the installation in `github_app` of the provider's `repositories`."
)

var (
	errNotInstalled = errors.New("the App is not installed there")
	errNotGitHub    = errors.New("the answer is not that of GitHub's API")
)

// gitHubAPI calls GitHub as the App itself.
type gitHubAPI struct {
	app   GitHubApp
	trust trust
}

func (a gitHubAPI) call(ctx context.Context, method, path string, reply any) error {
	jwt, err := a.app.signJWT(time.Now())
	if err != nil {
		return err
	}
	client, err := web.NewClient(web.Trust{CACertificate: a.trust.caCertificate, Insecure: a.trust.insecure}, web.DefaultSilence)
	if err != nil {
		return apiFailure(ctx, err)
	}
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, method, a.app.APIURL+path, nil)
	if err != nil {
		return errMalformed
	}
	request.Header.Set("Authorization", "Bearer "+jwt)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("User-Agent", web.UserAgent)
	response, err := client.Do(request)
	if err != nil {
		return apiFailure(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()

	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated:
		if json.NewDecoder(io.LimitReader(response.Body, maxAPIReply)).Decode(reply) != nil {
			return errNotGitHub
		}
		return nil
	case http.StatusUnauthorized:
		return hint.With(errors.New("authentication refused"),
			"Check that the private key in `github_app` is one of this App's, and that this machine's clock is right.")
	case http.StatusForbidden:
		return hint.With(errors.New("access denied"), "Check that the installation of the `github_app` is not suspended, and allows this machine's address.")
	case http.StatusNotFound:
		return hint.With(errNotInstalled, installationHint)
	default:
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
}

func apiFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	kind, text := web.Cause(err)
	if kind == web.Untrusted || kind == web.UnusableCA {
		return hint.With(errors.New(text), "Set `ca_certificate` in the provider's `repositories` to the authority that signed the server's certificate, in PEM form.")
	}
	return errors.New(text)
}

type appClaims struct {
	Issuer    string `json:"iss"`
	IssuedAt  int64  `json:"iat"`
	ExpiresAt int64  `json:"exp"`
}

// signJWT stays a minute inside both ends of GitHub's ten, since clocks differ.
func (app GitHubApp) signJWT(now time.Time) (string, error) {
	key := parseRSAKey(app.PrivateKey)
	if key == nil {
		return "", hint.With(errors.New("the private key is not an RSA key in PEM form"),
			"Set the private key in `github_app` to the text of the file that GitHub made, not its path: use file().")
	}
	claims, err := json.Marshal(appClaims{app.ID, now.Add(-time.Minute).Unix(), now.Add(9 * time.Minute).Unix()})
	if err != nil {
		return "", err
	}
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	sum := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:])
	return signed + "." + encode(signature), err
}

// parseRSAKey takes GitHub's own form, PKCS #1, and PKCS #8, which secret stores convert it to.
func parseRSAKey(text string) *rsa.PrivateKey {
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	if block == nil {
		return nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return key
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	key, _ := parsed.(*rsa.PrivateKey)
	return key
}
