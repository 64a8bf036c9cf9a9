package intercept

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"

func (c *site) B64dec(text string) string { return c.decode("b64dec", text) }
func (c *site) B32dec(text string) string { return c.decode("b32dec", text) }

// decode passes a placeholder on, as Sprig's error text would lose its tag. Its
// parentheses are valid in neither encoding.
func (c *site) decode(function, text string) string {
	if !c.session.host.Real && object.HoldsPlaceholder(text) {
		return text
	}
	return sprigFunctions[function].(func(string) string)(text)
}
