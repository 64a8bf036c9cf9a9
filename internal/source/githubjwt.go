package source

import (
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

type appClaims struct {
	Issuer    string `json:"iss"`
	IssuedAt  int64  `json:"iat"`
	ExpiresAt int64  `json:"exp"`
}

// signJWT returns the token by which the App itself logs in; go-github makes none. GitHub allows
// it ten minutes. Since clocks differ, they start a minute before now.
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
