package credential

import (
	"encoding/base64"
	"strings"
	"testing"
)

// The tests' texts have «» around what has to be found.
var unmark = strings.NewReplacer("«", "", "»", "").Replace

func mark(text string, spans []Span) string {
	for i := len(spans) - 1; i >= 0; i-- {
		text = text[:spans[i].Start] + "«" + spans[i].Of(text) + "»" + text[spans[i].End:]
	}
	return text
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestNames(t *testing.T) {
	for want, names := range map[bool]string{
		true: `password DB_PASSWORD PGPASSWORD dbPassword auth.password --db-password MYSQL_PWD pw bindPW smtp_pass
			PASSWORD_2 DB_PASSWORD_REPLICA passphrase token GITHUB_TOKEN accessToken tokens secret clientSecret
			JWT_SECRET SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY apiKey APIKEY api-key privateKey licenseKey credentials
			Authorization example.com/api-token`,
		false: `secretName existingSecret imagePullSecret tlsSecret passwordSecret existingSecretPasswordKey key
			topologyKey passwordKey PASSWORD_FILE password_encryption minPasswordLength tokenTTL token_url bypass
			AWS_ACCESS_KEY_ID publicKey nginx.ingress.kubernetes.io/auth-secret secrets passthrough keyspace`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := len(Find(name, "hunter2")) > 0; got != want {
				t.Errorf("%s: got %t, want %t", name, got, want)
			}
		}
	}
}

func TestValuesOfAPassword(t *testing.T) {
	for _, want := range []string{
		"«admin»", "«482913»", "«two words»", "«$2a$10$abc»", "«$ecret»", "«/x9+Qz/AbC=»", "«https://u:p@host»",
		"", "true", "0", "$(DB_PASSWORD)", "${DB_PASSWORD}", "$DB_PASSWORD", "{{ .password }}", "/run/secrets/db",
		"$__file{/etc/db}", "<path:kv/db#password>", "https://login.example.com/oauth/token", "jwt,sign-method=RS256,ttl=10m",
	} {
		if text := unmark(want); mark(text, Find("password", text)) != want {
			t.Errorf("got %q, want %q", mark(text, Find("password", text)), want)
		}
	}
}

func TestCredentialsInAText(t *testing.T) {
	for name, want := range map[string]string{
		"a URL":                  "pg://u:«hunter2»@db:5432/shop",
		"a URL with no user":     "redis://:«123456»@cache",
		"an unescaped password":  "amqp://u:«P@ss/w0rd!»@mq and so on",
		"a token as the user":    "https://«ghp_0123456789abcdefghij»@git.example.com/a.git",
		"a user alone":           "ssh://git@git.example.com:22/a.git",
		"a port and a digest":    "oci://registry:5000/web@sha256:abc",
		"a variable in a URL":    "pg://u:$(PASSWORD)@db",
		"MySQL's form":           "u:«hunter2»@tcp(db:3306)/shop",
		"a query":                "jdbc:pg://db/shop?password=«hunter2»&ssl=true",
		"a connection string":    "Server=db;Password=«two words»;User=u",
		"libpq's form":           "host=db password=«hunter2» user=u",
		"a private key":          "a\n«-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----»\nb",
		"a key that is cut":      "«-----BEGIN PRIVATE KEY-----\nMIIE»",
		"a certificate":          "-----BEGIN CERTIFICATE-----\nMIIE\n-----END CERTIFICATE-----",
		"base64":                 "«" + encode("pg://u:hunter2@db") + "»",
		"harmless base64":        encode("nothing to see in here"),
		"YAML":                   "db:\n  password: «two words»\n  user: u\n  secretName: db\n",
		"YAML in quotes":         `"password": "«a\"b»"` + "\n" + `token: '«it''s»' # why`,
		"a block":                "- password: |\n    «one\n    two»\n  user: u",
		"a folded line":          "password: «one\n  two»\nuser: u",
		"a map under the name":   "secret:\n  name: db\ntoken: {file: a}",
		"a flow map":             "db: {user: u, password: «hunter2», port: 1}",
		"JSON":                   `{"user":"u","password":"«hunter2»","pin":1,"token":«123456»}`,
		"JSON in JSON":           `{"a":"{\"password\":\"«hunter2»\"}"}`,
		"names and values":       "- name: DB_PASSWORD\n  value: «hunter2»\n- name: USER\n  value: root",
		"a value from a Secret":  "- name: TOKEN\n  valueFrom: {secretKeyRef: {name: a}}\n- value: root",
		"an ini file":            "[db]\npassword = «two words»\nuser = u",
		"properties":             "spring.datasource.password=«hunter2»\r\nuser=u",
		"XML":                    "<user>u</user><password>«hunter2»</password>",
		"a directive":            "port 6379\nrequirepass «hunter2»\n",
		"flags":                  `run --password «hunter2» --token=«abcd» --password-file /a --secret --verbose`,
		"a script":               "export TOKEN=\"«abcd»\"; PASSWORD=«efgh» ./run\nPASSWORD=$(cat /a/b)",
		"a command in quotes":    `export PASSWORD="$(< "${FILE}")"`,
		"a header":               `curl -H "Authorization: Bearer «0123456789abcdef»" host`,
		"a sentence":             `echo "cannot read the token: no such file"`,
		"an address":             "db-password:5432",
		"a name at the very end": "a password",
	} {
		if text := unmark(want); mark(text, Find("", text)) != want {
			t.Errorf("%s: got %q, want %q", name, mark(text, Find("", text)), want)
		}
	}
}

func TestHashes(t *testing.T) {
	sum := strings.Repeat("3fa1c2d4", 8)
	annotation := func(key string) Field { return Field{Name: key, IsFreeForm: true} }
	podLabel := func(name string) Field { return Field{Name: name, IsFreeForm: true, RollsPods: true} }
	for name, test := range map[string]struct {
		field Field
		want  string
	}{
		"under any key":           {annotation("example.com/revision"), "«" + sum + "»"},
		"with its algorithm":      {annotation("roll"), "sha256:«" + sum + "»"},
		"SHA-1":                   {annotation("roll"), "«" + sum[:40] + "»"},
		"cut short":               {annotation("roll"), "«" + sum[:8] + "»"},
		"in base64":               {annotation("roll"), "«" + encode(sum) + "»"},
		"Adler-32 on a pod":       {Field{Name: "roll", IsFreeForm: true, RollsPods: true}, "«1234567890»"},
		"named a checksum":        {Field{Name: "configChecksum"}, "«123456»"},
		"in an argument":          {Field{Name: "args"}, "--config=«" + sum + "»"},
		"SHA-1 in an argument":    {Field{Name: "args"}, "--config=«" + sum[:40] + "»"},
		"named in an argument":    {Field{Name: "args"}, "--config-hash=«" + sum[:8] + "»"},
		"with a prefix on a pod":  {Field{Name: "roll", IsFreeForm: true, RollsPods: true}, "v1-«" + sum[:8] + "»"},
		"of a login to git":       {annotation("git-credentials-sha"), "«" + sum[:40] + "»"},
		"of a pull secret":        {annotation("image-pull-secret-rev"), "«" + sum[:32] + "»"},
		"short, of a secret":      {annotation("secret-version"), "«" + sum[:7] + "»"},
		"short, on a pod":         {Field{Name: "roll", IsFreeForm: true, RollsPods: true}, "«" + sum[:6] + "»"},
		"cut short in base64":     {annotation("roll"), "«" + encode(sum)[:20] + "»"},
		"a short commit on a pod": {Field{Name: "git-sha", IsFreeForm: true, RollsPods: true}, sum[:7]},
		"a chart's revision":      {podLabel("helm.sh/chart"), "web-1.2.3_" + sum[:12]},
		"with valuesFiles":        {podLabel("chart"), "web-1.2.3-rc.1_" + sum[:12] + ".1"},
		"in a chart's version":    {podLabel("chart-version"), "1.2.3+" + sum[:12]},
		"after a chart's name":    {podLabel("chart"), "web_«" + sum[:12] + "»"},
		"longer, after a version": {podLabel("chart"), "web-1.2.3_«" + sum[:16] + "»"},
		"after another version":   {podLabel("roll"), "1.2.3_«" + sum[:12] + "»"},
		"a colour":                {annotation("background"), "c0ffee"},
		"a dashboard's id":        {annotation("a.json"), `{"uid":"` + sum[:32] + `"}`},
		"a tag in values":         {Field{Name: "values"}, "web:\n  tag: " + sum[:40]},
		"a Secret of Kustomize":   {Field{Name: "args"}, "--from=db-«hf678c7m2b»"},
		"a Secret of a chart":     {Field{Name: "secretName"}, "db-«3fa1c2d4»"},
		"a ConfigMap":             {Field{Name: "name", Parent: "configMapRef"}, "db-hf678c7m2b"},
		"one that looks like hex": {Field{Name: "name", Parent: "configMapRef"}, "db-bf678c7d2b"},
		"a pod":                   {Field{Name: "pod"}, "web-5d8f7c9b64-x2k4p"},
		"an image's digest":       {annotation("RELATED"), "web@sha256:" + sum},
		"an artifact's digest":    {Field{Name: "digest"}, "sha256:" + sum},
		"an image's tag":          {Field{Name: "image"}, "web:" + sum[:40]},
		"a revision":              {Field{Name: "targetRevision"}, sum[:40]},
		"a commit":                {annotation("GIT_COMMIT"), sum[:40]},
		"a size":                  {annotation("proxy-body-size"), "10485760"},
		"a UUID":                  {annotation("tenant"), "3fa1c2d4-0000-4000-8000-3fa1c2d43fa1"},
		"a Secret with its date":  {Field{Name: "secretName"}, "db-20240101"},
	} {
		if text := unmark(test.want); mark(text, FindHashes(test.field, text)) != test.want {
			t.Errorf("%s: got %q, want %q", name, mark(text, FindHashes(test.field, text)), test.want)
		}
	}
}

func TestHashesInAMessage(t *testing.T) {
	for _, want := range []string{
		"Secret shop/db-«hf678c7m2b» is deleted, and ConfigMap shop/db-hf678c7m2b too.",
		`Job.batch shop/migrate-«3fa1c2d4»: secret "db-«hf678c7m2b»" not found`,
		".spec.imagePullSecrets[name=pull-«hf678c7m2b»] was removed",
		"kubectl logs web-5d8f7c9b64-x2k4p",
	} {
		if text := unmark(want); mark(text, FindHashesInMessage(text)) != want {
			t.Errorf("got %q, want %q", mark(text, FindHashesInMessage(text)), want)
		}
	}
}

func TestKnown(t *testing.T) {
	known := NewKnown([]string{"hunter2", "hunter2-long", `a"b&c d`, "ab/cd/é", "admin", "line one\n  line two\n"}, 6)
	for _, want := range []string{
		"«hunter2»", "x«hunter2»«hunter2»y", "«hunter2-long»", "admin", "hunter",
		`«a\"b&c d»`, `«a\"b\u0026c d»`, "?x=«a%22b%26c+d»", "key: |\n    «line one\n      line two»\n",
		"«" + encode("hunter2") + "»", "Basic «" + encode("u:hunter2") + "» x", "«" + encode(encode("user:hunter2!")) + "»",
		`«a\\\\\\\"b&c d»`, `«ab\/cd\/é»`, `«ab\\/cd\\/é»`, `«ab/cd/\u00e9»`, encode("nothing to see"),
	} {
		wanted := want
		for strings.Contains(wanted, "«") {
			wanted = wanted[:strings.Index(wanted, "«")] + "*" + wanted[strings.Index(wanted, "»")+len("»"):]
		}
		if got := known.Replace(unmark(want), func(string) string { return "*" }); got != wanted {
			t.Errorf("%q: got %q, want %q", want, got, wanted)
		}
	}
}

func FuzzSpansLieInTheirText(f *testing.F) {
	for _, seed := range []string{"password: |\n", "token=", "- name: pw\n  value: '", "a://:@", "--pw ", "a-hf678c7m2b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, spans := range [][]Span{Find("", text), FindHashes(Field{IsFreeForm: true}, text)} {
			done := 0
			for _, span := range spans {
				if span.Start < done || span.End < span.Start || span.End > len(text) {
					t.Fatalf("got %v in %q", spans, text)
				}
				done = span.End
			}
		}
	})
}
