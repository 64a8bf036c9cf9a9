package intercept

import (
	"encoding/base64"
	"errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
)

func (c *site) RandAlphaNum(count int) (string, error) { return c.randomText("randAlphaNum", count) }
func (c *site) RandAlpha(count int) (string, error)    { return c.randomText("randAlpha", count) }
func (c *site) RandAscii(count int) (string, error)    { return c.randomText("randAscii", count) }
func (c *site) RandNumeric(count int) (string, error)  { return c.randomText("randNumeric", count) }

// randomText is as empty in a shown render as in a real one, so that both take
// the same branches.
func (c *site) randomText(function string, count int) (string, error) {
	if count <= 0 {
		return "", nil
	}
	if err := meter.Charge(c.Meter, float64(count)); err != nil {
		return "", err
	}
	return c.generateText(function, count)
}

func (c *site) RandBytes(count int) (string, error) {
	if count <= 0 {
		return callSprig[string]("randBytes", count)
	}
	if err := meter.Charge(c.Meter, float64(count)); err != nil {
		return "", err
	}
	return generate(c, func(placeholder string) string {
		return base64.StdEncoding.EncodeToString([]byte(placeholder))
	}, "randBytes", count)
}

func (c *site) RandInt(low, high int) (int, error) {
	if high-low <= 0 {
		return 0, errors.New("the range is empty")
	}
	return generate(c, func(placeholder string) int {
		return low + int(numberOf(placeholder)%uint64(high-low))
	}, "randInt", low, high)
}

func (c *site) Uuidv4() (string, error) { return c.generateText("uuidv4") }

func (c *site) Shuffle(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return c.generateText("shuffle", text)
}

func (c *site) Bcrypt(password string) (string, error) { return c.generateText("bcrypt", password) }

func (c *site) Htpasswd(user, password string) (string, error) {
	return c.generateText("htpasswd", user, password)
}

func (c *site) EncryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	return c.generateText("encryptAES", password, text)
}

// DecryptAES passes a placeholder on.
func (c *site) DecryptAES(password, encrypted string) (string, error) {
	text, err := callSprig[string]("decryptAES", password, encrypted)
	if err != nil && c.session.holdsPlaceholders() {
		return encrypted, nil
	}
	return text, err
}
