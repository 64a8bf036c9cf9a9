package predecessor

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func objectOf(text string) Object {
	manifest := sample.Object(text)
	obj := Object{Manifest: manifest.Object}
	obj.ID = object.IDOf("", manifest)
	return obj
}

func TestWhichValuesAreSecret(t *testing.T) {
	stated := map[string]bool{"a.b": true}
	for name, test := range map[string]struct {
		values, inSecret string
		clues            Clues
		want             string
	}{
		"an ordinary value":        {values: `{a: {b: marker}}`},
		"a switch":                 {values: `{auth: {password: true}}`},
		"a credential":             {values: `{a: {password: marker}}`, want: "a.password"},
		"a variable":               {values: `{env: [{name: DB_PASSWORD, value: marker}]}`, want: "env"},
		"a URL with a password":    {values: `{a: "db://me:marker@db"}`, want: "a"},
		"a Secret's value":         {values: `{a: marker}`, inSecret: "marker", want: "a"},
		"only in a Secret's file":  {values: `{a: other}`, inSecret: "pin = other", want: "a"},
		"also outside that file":   {values: `{a: marker}`, inSecret: "host = marker"},
		"from set":                 {values: `{a: {b: marker}}`, clues: Clues{Plain: stated}},
		"from set_sensitive":       {values: `{a: {b: marker}}`, clues: Clues{Plain: stated, Sensitive: []string{"a.b"}}, want: "a.b"},
		"from set_wo":              {values: `{a: {c: marker}}`, clues: Clues{Plain: stated}, want: "a.c"},
		"beside a sensitive value": {values: `{a: {b: marker}}`, clues: Clues{Sensitive: []string{"a.bc"}}},
	} {
		values := object.Map(sample.Object("{kind: A, values: "+test.values+"}").Object, "values")
		configMap := objectOf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: "db://me:marker@db"}}`)
		secret := objectOf(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: %q}}`,
			base64.StdEncoding.EncodeToString([]byte(test.inSecret))))
		secrets := SecretsOf(values, test.clues, []Object{configMap, secret})
		if got := strings.Join(secrets.Paths, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		shown := object.Canonical([]any{secrets.Masker()(configMap.Manifest), secrets.Without(values)})
		isSecret := test.want != "" && strings.Contains(test.values, "marker")
		if strings.Contains(shown, "marker") == isSecret {
			t.Errorf("%s: shown as %s", name, shown)
		}
	}
}
