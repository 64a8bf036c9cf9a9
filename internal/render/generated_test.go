package render_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
)

// vault is a Generator that keeps its values in memory.
type vault struct {
	tag  string
	kept map[string]json.RawMessage
}

func (v *vault) Placeholder(intercept.Call) string { return "(generated)" + v.tag }

func (v *vault) Keep(call intercept.Call, create func() (json.RawMessage, error)) (json.RawMessage, error) {
	key := call.Key
	if v.kept[key] == nil {
		value, err := create()
		if err != nil {
			return nil, err
		}
		v.kept[key] = value
	}
	return v.kept[key], nil
}

func realEnvironment() render.Environment {
	return render.Environment{Real: true, Generator: &vault{kept: map[string]json.RawMessage{}}}
}

// printed returns what template code prints.
func printed(t *testing.T, code string, env render.Environment) string {
	t.Helper()
	result := example{files: chart("|-\n  " + code), env: env}.mustRender(t)
	text, _ := result.Manifests[0].Object["data"].(string)
	return text
}

func TestGeneratedValues(t *testing.T) {
	const (
		g    = "(generated) 7"
		ca   = `{{ $ca := genCA "ca" 1 }}`
		key  = `(genPrivateKey "ecdsa")`
		cert = `"-----BEGIN CERTIFICATE-----.*"`
	)
	year := time.Now().UTC().Format("2006")
	for code, want := range map[string]struct{ shown, real string }{
		`{{ randAlphaNum 16 }}`:        {g, `[a-zA-Z0-9]{16}`},
		`{{ 8 | randAlpha | lower }}`:  {g, `[a-z]{8}`},
		`{{randNumeric 9|quote}}`:      {`"` + g + `"`, `"\d{9}"`},
		`{{ randAscii 6 | b64enc }}`:   {"KGdlbmVyYXRlZCkgNw==", `\S{8}`},
		`{{ randAlpha 20 | trunc 4 }}`: {"(gen", `\w{4}`},
		`{{ randBytes 3 }}`:            {"KGdlbmVyYXRlZCkgNw==", `\S{4}`},
		`{{ randInt 5 6 | add1 }}`:     {"6", "6"},
		`{{ print uuidv4 }}`:           {g, `[0-9a-f-]{36}`},
		`{{ shuffle "abc" }}`:          {g, `[abc]{3}`},
		`{{ bcrypt "a" }}`:             {g, `\$2a\$.{56}`},
		`{{ htpasswd "u" "a" }}`:       {g, `u:\$2a\$.{56}`},

		`{{ randAlpha 0 }}{{ shuffle "" }}{{ encryptAES "k" "" }}`:  {"", ""},
		`{{ encryptAES "k" "text" | decryptAES "k" }}`:              {g, "text"},
		`{{ derivePassword 1 "pin" (randAlpha 9) "u" "s" | len }}`:  {"4", "4"},
		`{{ randAlpha 9 | b64dec | sha256sum | len }}`:              {"64", "64"},
		`{{ if true }}{{ with uuidv4 }}{{ . }}{{ end }}{{ end }}`:   {g, `.{36}`},
		`{{ range list 1 }}{{ else }}{{ end }}{{ (list uuidv4) }}`:  {"[" + g + "]", `.{38}`},
		`uuidv4 {{ "uuidv4" }}{{/* uuidv4 */}}{{ .Values.uuidv4 }}`: {"uuidv4 uuidv4", "uuidv4 uuidv4"},

		`{{ quote ` + key + ` }}`:                                                      {`"` + g + `"`, `"-----BEGIN EC PRIVATE KEY.*"`},
		`{{ (genSelfSignedCert "a" nil nil 1).Cert | quote }}`:                         {`"` + g + `"`, cert},
		`{{ (genCAWithKey "a" 1 ` + key + `).Cert | quote }}`:                          {`"` + g + `"`, cert},
		`{{ (genSelfSignedCertWithKey "a" nil nil 1 ` + key + `).Cert | quote }}`:      {`"` + g + `"`, cert},
		ca + `{{ (genSignedCertWithKey "a" nil nil 1 $ca ` + key + `).Cert | quote }}`: {`"` + g + `"`, cert},
		ca + `{{ (buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key)).Cert | quote }}`: {`"` + g + `"`, cert},

		`{{ now }}`:                                  {g, year + `-.* UTC`},
		`{{ now | toJson }}`:                         {`"` + g + `"`, `"` + year + `-.*Z"`},
		`{{ typeOf now }} {{ gt now.Unix 5 }}`:       {"time.Time true", "time.Time true"},
		`{{ now | date "2006" }}`:                    {g, year},
		`{{ dateInZone "MST" now "UTC" }}`:           {g, "UTC"},
		`{{ date_in_zone "2006" now "Local" }}`:      {g, year},
		`{{ htmlDate now }}`:                         {g, year + `-\d\d-\d\d`},
		`{{ htmlDateInZone now "UTC" }}`:             {g, year + `-\d\d-\d\d`},
		`{{ now | dateModify "1h" | unixEpoch }}`:    {g, `\d{10}`},
		`{{ now.Unix }} {{ now.UnixNano }}`:          {g + " " + g, `\d{10} \d{19}`},
		`{{ now.UTC.Format "2006" }}`:                {g, year},
		`{{ $t := now }}{{ "2006" | $t.Format }}`:    {g, year},
		`{{ with now }}{{ .Format "06" }}{{ end }}`:  {g, year[2:]},
		`{{ (now.AddDate 1 0 0).Format "MST" }}`:     {g, "UTC"},
		`{{ date "2006" .Values.absent }}`:           {g, year},
		`{{ date "2006" now.Unix }}`:                 {g, year},
		`{{ ago 5 }}`:                                {g, `\d+h.*s`},
		`{{ durationRound (toDate "2006" "2000") }}`: {g, `\d+y`},

		`{{ date "2006 15" 0 }} {{ (toDate "2006" "2001").Format "06 MST" }} {{ durationRound "90m" }}`: {"1970 00 01 UTC 1h", "1970 00 01 UTC 1h"},
	} {
		t.Run(code, func(t *testing.T) {
			same(t, "shown", printed(t, code, render.Environment{Generator: &vault{tag: " 7"}}), want.shown)
			env := realEnvironment()
			first := printed(t, code, env)
			if !regexp.MustCompile("^" + want.real + "$").MatchString(first) {
				t.Errorf("real: got %s, want %s", first, want.real)
			}
			same(t, "a second real render", printed(t, code, env), first)
		})
	}
}

func TestWhereValuesAreGenerated(t *testing.T) {
	generated := data(`"(generated)"`)
	helpers := files{"app/templates/_a.tpl": `{{ define "id" }}{{ uuidv4 }}{{ end }}{{ define "dot" }}{{ . }}{{ end }}`}
	for name, e := range map[string]example{
		"include":              {files: chart(`{{ include "id" . }}`), fields: generated},
		"include of nothing":   {files: chart(`{{ .Values.absent | include "id" | trim -}} `), fields: generated},
		"include in include":   {files: chart(`{{ include (print "d" "ot") (include "id" "|)}}\"") }}`), fields: generated},
		"template":             {files: chart(`" {{- template "id" -}} "`), fields: generated},
		"a template's dot":     {files: chart(`{{template "dot" uuidv4 | lower}}`), fields: generated},
		"block":                {files: chart(`{{ block "b" . }}{{ uuidv4 }}{{ end }}`), fields: generated},
		"a value":              {files: chart(`{{ tpl .Values.a . }}`), source: helm(spec.Helm{Values: "a: '{{ uuidv4 }}'"}), fields: generated},
		"a file":               {files: chart(`{{ . | tpl (.Files.Get "a") }}`).with(files{"app/a": "{{ uuidv4 }}"}), fields: generated},
		"text made as it runs": {files: chart("{{ tpl (print `{{ uuid` `v4 }}`) . }}"), fields: generated},
		"a template of tpl's":  {files: chart("{{ tpl `{{ define \"x\" }}{{ uuidv4 }}{{ end }}{{ tpl \"{{ include \\\"x\\\" . }}\" . }}` . }}"), fields: generated},
		"a name":               {files: files{"app/Chart.yaml": chartYAML("web"), "app/templates/a.yaml": configMap("a-{{ randAlpha 5 | lower }}")}, names: "a-(generated)"},
		"a subchart": {
			files:  chart("{}").with(files{"app/charts/db/Chart.yaml": chartYAML("db"), "app/charts/db/templates/a.yaml": configMap("db") + "data: {{ uuidv4 }}"}),
			fields: map[string]string{"db data": `"(generated)"`},
		},
		"below Kustomize":     {files: chart("{{ uuidv4 }}").with(kustomizedChart), fields: generated},
		"a key named Format":  {files: chart(`{{ .Values.Format | quote }}`), source: helm(spec.Helm{Values: "Format: a"}), fields: data(`"a"`)},
		"the line of a fault": {files: chart("{{ uuidv4\n}}{{ template\n\"id\"\n}}{{ include \"id\"\n.\n}}{{ .Values.a.b }}"), err: "app/templates/out.yaml:10: at .Values.a.b"},
		"too few arguments":   {files: chart(`{{ randAlpha }}`), err: "app/templates/out.yaml:5: wrong number of args for randAlpha"},
		"a wrong type":        {files: chart(`{{ randAlpha .Values.a }}`), source: helm(spec.Helm{Values: "a: 8"}), err: "at .Values.a: wrong type for value; expected int; got float64"},
		"an empty range":      {files: chart(`{{ randInt 1 1 }}`), err: "error calling randInt: the range is empty"},
		"no certificate":      {files: chart(`{{ buildCustomCert "YQ==" "YQ==" }}`), err: "unable to decode certificate"},
	} {
		e.files = e.files.with(helpers)
		t.Run(name, e.check)
	}
}

// kustomizedChart has Kustomize render the chart in its own directory.
var kustomizedChart = files{"app/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: app}]"}

func TestResultTellsOfGeneratedValues(t *testing.T) {
	for name, e := range map[string]struct {
		files files
		want  bool
	}{
		"a call":          {chart("{{ uuidv4 }}"), true},
		"below Kustomize": {chart("{{ uuidv4 }}").with(kustomizedChart), true},
		"one not made":    {chart(`{{ if false }}{{ uuidv4 }}{{ end }}{{ keys .Values }}`), false},
	} {
		if got := (example{files: e.files}).mustRender(t).Generated; got != e.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestStandInsVaryWithThePlaceholder(t *testing.T) {
	for _, code := range []string{`{{ randInt 1000 1000000 }}`, `{{ now | toString | sha256sum }}`} {
		seen := map[string]bool{}
		for tag := range 5 {
			seen[printed(t, code, render.Environment{Generator: &vault{tag: strconv.Itoa(tag)}})] = true
		}
		if len(seen) != 5 {
			t.Errorf("%s gives only %v", code, seen)
		}
	}
}

func TestGeneratedCertificatesAreValid(t *testing.T) {
	const code = `{{ $ca := genCA "ca" 1 }}{{ $c := genSignedCert "a" nil (list "a.example.com") 1 $ca }}{{ list $ca.Cert $c.Cert $c.Key | toJson }}`
	var pems []string
	if err := json.Unmarshal([]byte(printed(t, code, realEnvironment())), &pems); err != nil {
		t.Fatal(err)
	}
	pair, err := tls.X509KeyPair([]byte(pems[1]), []byte(pems[2]))
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(pems[0]))
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "a.example.com"}); err != nil {
		t.Error(err)
	}
}

// brokenVault gives one answer to every key.
type brokenVault struct {
	*vault
	kept string
	err  error
}

func (v brokenVault) Keep(intercept.Call, func() (json.RawMessage, error)) (json.RawMessage, error) {
	return json.RawMessage(v.kept), v.err
}

func TestGeneratorFailures(t *testing.T) {
	from := func(generator brokenVault) render.Environment {
		return render.Environment{Real: true, Generator: generator}
	}
	run(t, map[string]example{
		"an error":        {files: chart("{{ uuidv4 }}"), env: from(brokenVault{err: errors.New("full")}), err: "out.yaml:5: keeping the value of uuidv4: full"},
		"a damaged value": {files: chart("{{ uuidv4 }}"), env: from(brokenVault{kept: marker}), err: "out.yaml:5: the kept value of uuidv4 is damaged"},
	})
}

func TestKeysAndValuesAreSorted(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	mapping := `{{ $m := dict }}{{ range splitList "" "` + letters + `" | reverse }}{{ $_ := set $m . (upper .) }}{{ end }}`
	got := printed(t, mapping+`{{ keys $m | join "" }} {{ $m | values | join "" }}`, render.Environment{})
	same(t, "keys and values", got, letters+" "+strings.ToUpper(letters))
}

func TestEndlessRecursion(t *testing.T) {
	const endless = "passes itself to tpl without end"
	run(t, map[string]example{
		"a file":         {files: chart(`{{ tpl (.Files.Get "a") . }}`).with(files{"app/a": `{{ tpl (.Files.Get "a") . }}`}), err: endless},
		"a built text":   {files: chart("{{ $t := print `{{ t` `pl . . }}` }}{{ tpl $t $t }}"), err: endless},
		"with include":   {files: chart("{{ define `a` }}{{ tpl `{{ include \"a\" . }}` . }}{{ end }}{{ include `a` . }}"), err: endless},
		"template alone": {files: chart(`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`), err: "a template includes itself without end"},
		"an end": {
			files:  chart(`{{ define "a" }}{{ if lt . 900 }}{{ include "a" (add1 .) }}{{ else }}{{ . }}{{ end }}{{ end }}{{ include "a" 0 }}`),
			fields: data("900"),
		},
	})
}
