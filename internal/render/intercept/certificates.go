package intercept

import "encoding/base64"

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

func (c *site) generateCertificate(function string, arguments ...any) (certificate, error) {
	return generate(c, func(placeholder string) certificate {
		return certificate{Cert: placeholder, Key: placeholder}
	}, function, arguments...)
}

func (c *site) GenPrivateKey(algorithm string) (string, error) {
	return c.generateText("genPrivateKey", algorithm)
}

func (c *site) GenCA(name string, days int) (certificate, error) {
	return c.generateCertificate("genCA", name, days)
}

func (c *site) GenCAWithKey(name string, days int, key string) (certificate, error) {
	return c.generateCertificate("genCAWithKey", name, days, key)
}

func (c *site) GenSelfSignedCert(name string, ips, hosts []any, days int) (certificate, error) {
	return c.generateCertificate("genSelfSignedCert", name, ips, hosts, days)
}

func (c *site) GenSelfSignedCertWithKey(name string, ips, hosts []any, days int, key string) (certificate, error) {
	return c.generateCertificate("genSelfSignedCertWithKey", name, ips, hosts, days, key)
}

func (c *site) GenSignedCert(name string, ips, hosts []any, days int, ca certificate) (certificate, error) {
	return c.generateCertificate("genSignedCert", name, ips, hosts, days, ca)
}

func (c *site) GenSignedCertWithKey(
	name string, ips, hosts []any, days int, ca certificate, key string,
) (certificate, error) {
	return c.generateCertificate("genSignedCertWithKey", name, ips, hosts, days, ca, key)
}

// BuildCustomCert generates nothing, but has to take placeholders.
func (c *site) BuildCustomCert(encodedCert, encodedKey string) (certificate, error) {
	built, err := callSprig[certificate]("buildCustomCert", encodedCert, encodedKey)
	if err != nil && c.session.holdsPlaceholders() {
		return certificate{Cert: decodedIfBase64(encodedCert), Key: decodedIfBase64(encodedKey)}, nil
	}
	return built, err
}

func decodedIfBase64(text string) string {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(decoded)
	}
	return text
}
