package render_test

import (
	"context"
	"encoding/base64"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// enc looks like an encrypted value, and is only in base64.
func enc(plaintext, valueType string) string {
	return "ENC[AES256_GCM,data:" + base64.StdEncoding.EncodeToString([]byte(plaintext)) + ",iv:aXY=,tag:dGFn,type:" + valueType + "]"
}

var (
	encryptedMarker = enc(marker, "str")
	sopsMAC         = enc("mac", "str")
	sopsMetadata    = "sops: {mac: '" + sopsMAC + "'}\n"
	encValue        = regexp.MustCompile(`ENC\[AES256_GCM,data:([^,]*),[^\]]*\]`)
	encMetadata     = regexp.MustCompile(`(?m)^(sops[:_].*|\[sops\]\n.*)\n|, "sops": \{.*?\}`)
	placeholderTag  = regexp.MustCompile(`\(sensitive\)-[0-9a-f]{8}`)
)

// undoEnc is a Decrypter for enc.
func undoEnc(_ context.Context, data []byte, format sops.Format) ([]byte, error) {
	text := encMetadata.ReplaceAllString(string(data), "")
	if format == sops.Binary {
		text = encValue.FindString(text)
	}
	return []byte(encValue.ReplaceAllStringFunc(text, func(value string) string {
		plaintext, _ := base64.StdEncoding.DecodeString(encValue.FindStringSubmatch(value)[1])
		return string(plaintext)
	})), nil
}

func withKey() render.Environment {
	return render.Environment{Real: true, SOPS: sops.Settings{Decrypt: undoEnc}}
}

func encryptedSecret(name, annotations, value string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata:\n  name: " + name + "\n  annotations: {" + annotations + "}\n" +
		"stringData:\n  password: " + value + "\n" + sopsMetadata
}

func ksops(fields string) files {
	return files{
		"app/kustomization.yaml": "generators: [ksops.yaml]",
		"app/ksops.yaml":         "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: secrets}\n" + fields,
	}
}

// admittedData returns the name and the decoded data of each object.
func admittedData(t *testing.T, e example) string {
	t.Helper()
	result := e.mustRender(t)
	if _, err := admit.Manifests(result.Manifests); err != nil {
		t.Fatal(err)
	}
	if len(result.Encrypted) == 0 {
		t.Error("the result names no encrypted file")
	}
	var objects []string
	for _, manifest := range result.Manifests {
		object.VisitSecretValues(manifest.Unstructured, func(holder map[string]any, key string) {
			decoded, _ := base64.StdEncoding.DecodeString(holder[key].(string))
			holder[key] = string(decoded)
		})
		objects = append(objects, manifest.GetName()+" "+object.Canonical(manifest.Object["data"]))
	}
	return strings.Join(objects, "; ")
}

func TestEncryptedFiles(t *testing.T) {
	secret := encryptedSecret("db", "", encryptedMarker)
	values := "password: " + encryptedMarker + "\nup: " + enc("True", "bool") + "\ndown: " + enc("False", "bool") + "\n" + sopsMetadata
	printsValues := valuesChart.with(files{"app/secrets.yaml": values})
	inputs := files{
		"app/a.env":  "A=" + encryptedMarker + "\nsops_mac=" + sopsMAC + "\n",
		"app/a.ini":  "[db]\npassword = " + encryptedMarker + "\n[sops]\nmac = " + sopsMAC + "\n",
		"app/id.key": `{"data": "` + encryptedMarker + `", "sops": {"mac": "` + sopsMAC + `"}}`,
	}
	const password, printedValues = `db {"password":"?"}`, `out {"down":false,"password":"?","up":true}`
	// In want, a question mark is a placeholder without the key, and the plaintext with it.
	for name, c := range map[string]struct {
		example
		want string
	}{
		"a manifest":             {example{files: files{"app/db.yaml": secret}}, password},
		"beside plain ones":      {example{files: files{"app/db.yaml": configMap("a") + "---\n" + secret + "---\n" + encryptedSecret("b", "", encryptedMarker)}}, "a null; " + password + `; b {"password":"?"}`},
		"JSON":                   {example{files: files{"app/db.json": `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "` + encryptedMarker + `"}, "sops": {"mac": "m"}}`}}, password},
		"inline objects":         {example{source: spec.Source{Objects: []string{secret}}}, password},
		"a value file":           {example{files: printsValues, source: helm(spec.Helm{ValueFiles: []string{"secrets.yaml"}})}, printedValues},
		"a value file in UTF-16": {example{files: valuesChart.with(files{"app/secrets.yaml": "\xff\xfe" + strings.Join(strings.Split(values, ""), "\x00") + "\x00"}), source: helm(spec.Helm{ValueFiles: []string{"secrets.yaml"}})}, printedValues},
		"a chart's own, listed":  {example{files: chart(`{{ omit .Values "sops" | toJson }}`).with(files{"app/values.yaml": values}), source: helm(spec.Helm{ValueFiles: []string{"values.yaml"}})}, printedValues},
		"helm-secrets":           {example{files: printsValues, source: helm(spec.Helm{ValueFiles: []string{"secrets://secrets.yaml", "secrets://?absent.yaml"}})}, printedValues},
		"an imported key":        {example{files: printsValues, source: helm(spec.Helm{ValueFiles: []string{"secrets+age-import-kubernetes://argocd/keys#key.txt?secrets.yaml"}})}, printedValues},
		"inline values":          {example{files: valuesChart, source: helm(spec.Helm{Values: values})}, printedValues},
		"a file parameter":       {example{files: valuesChart.with(inputs), source: helm(spec.Helm{FileParameters: []spec.HelmFileParameter{{Name: "key", Path: "secrets://id.key"}}})}, `out {"key":"?"}`},
		"a schema":               {example{files: printsValues.with(files{"app/values.schema.json": `{"properties": {"password": {"pattern": "^hunter"}}}`}), source: helm(spec.Helm{ValueFiles: []string{"secrets.yaml"}})}, printedValues},
		"a Kustomize chart":      {example{files: printsValues.with(files{"app/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: app, valuesFile: secrets.yaml}]"})}, printedValues},
		"a resource":             {example{files: files{"app/kustomization.yaml": "resources: [db.yaml]", "app/db.yaml": secret}}, password},
		"a patch":                {example{files: files{"app/kustomization.yaml": "{resources: [a.yaml], patches: [{path: db.yaml}]}", "app/a.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: db}}", "app/db.yaml": secret}}, password},
		"a secretGenerator":      {example{files: inputs.with(files{"app/kustomization.yaml": "secretGenerator: [{name: db, envs: [a.env], files: [a.ini, id.key], options: {disableNameSuffixHash: true}}]"})}, `db {"A":"?","a.ini":"[db]\npassword = ?\n","id.key":"?"}`},
		"KSOPS":                  {example{files: ksops("files: [../db.yaml]").with(files{"db.yaml": secret})}, password},
		"KSOPS's secretFrom":     {example{files: ksops("secretFrom: [{metadata: {name: db}, envs: [a.env], binaryFiles: [key=id.key]}]").with(inputs)}, `db {"A":"?","key":"?"}`},
		"KSOPS, which merges": {example{files: ksops("files: [db.yaml]").with(files{
			"app/kustomization.yaml":  "{resources: [../base], generators: [ksops.yaml]}",
			"app/db.yaml":             encryptedSecret("db", "kustomize.config.k8s.io/behavior: merge", encryptedMarker),
			"base/kustomization.yaml": "secretGenerator: [{name: db, literals: [user=ann], options: {disableNameSuffixHash: true}}]",
		})}, `db {"password":"?","user":"ann"}`},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, "without the key", placeholderTag.ReplaceAllString(admittedData(t, c.example), "?"), c.want)
			c.env = withKey()
			same(t, "with the key", admittedData(t, c.example), strings.ReplaceAll(c.want, "?", marker))
		})
	}
}

func TestPlaceholdersOfEncryptedValues(t *testing.T) {
	printed := func(values string) map[string]any {
		e := example{files: valuesChart.with(files{"app/values.schema.json": `{"properties": {"n": {"maximum": 0}}}`}), source: helm(spec.Helm{Values: values + "\n" + sopsMetadata})}
		return object.Map(e.mustRender(t).Manifests[0].Object, "data")
	}
	before := printed("a: " + enc("1", "str") + "\nb: " + enc("2", "str") + "\n'n': " + enc("3", "int") + "\nlist:\n- " + enc("why", "comment") + "\n- plain")
	after := printed("a: " + enc("1", "str") + "\nb: " + enc("4", "str") + "\n'n': " + enc("5", "int"))
	if before["a"] != after["a"] || before["b"] == after["b"] || before["n"] == after["n"] {
		t.Errorf("b and n have changed, and no other: %v, %v", before, after)
	}
	if _, isNumber := after["n"].(int64); !isNumber {
		t.Errorf("n is %#v", after["n"])
	}
	same(t, "a list with a comment", object.Canonical(before["list"]), `["plain"]`)
}

func TestAHashedNameFollowsTheCiphertext(t *testing.T) {
	names := func(value string, env render.Environment) string {
		result := example{env: env, files: ksops("files: [db.yaml]").with(files{
			"app/kustomization.yaml": "{resources: [pod.yaml], generators: [ksops.yaml]}",
			"app/pod.yaml":           "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {volumes: [{secret: {secretName: db}}]}}",
			"app/db.yaml":            encryptedSecret("db", "kustomize.config.k8s.io/needs-hash: 'true'", enc(value, "str")),
		})}.mustRender(t)
		name := result.Manifests[0].GetName()
		same(t, "the reference", field(result, "web spec volumes"), `[{"secret":{"secretName":"`+name+`"}}]`)
		return name
	}
	shown := names("one", render.Environment{})
	same(t, "the name with the key", names("one", withKey()), shown)
	if names("two", render.Environment{}) == shown {
		t.Errorf("another value has the name %s too", shown)
	}
}

func TestEncryptedFilesThatAreNotOpened(t *testing.T) {
	noKey := render.Environment{Real: true, SOPS: sops.Settings{Decrypt: func(context.Context, []byte, sops.Format) ([]byte, error) {
		return nil, hint.With(errors.New("no key"), "Get one.")
	}}}
	refusing := render.Environment{SOPS: sops.Settings{Refusals: map[sops.Use]error{sops.Manifests: hint.With(errors.New("it stays so"), "Do not.")}}}
	secret := encryptedSecret("db", "", encryptedMarker)
	whole := "apiVersion: " + encryptedMarker + "\nkind: " + encryptedMarker + "\n" + sopsMetadata
	hashes, loose := chart("{a: a{{ sha256sum .Values.db.password }} }"), "db:\n  password: "+encryptedMarker+"\n"
	run(t, map[string]example{
		"no key":                  {files: files{"app/db.yaml": secret}, env: noKey, err: "app/db.yaml: no key"},
		"by this engine":          {files: files{"app/db.yaml": secret}, env: refusing, err: "app/db.yaml is encrypted with SOPS, and it stays so"},
		"an encrypted kind":       {files: files{"app/db.yaml": whole}, err: "app/db.yaml: the kind or the name of an object is encrypted"},
		"the same in KSOPS":       {files: ksops("files: [db.yaml]").with(files{"app/db.yaml": whole}), err: "the kind or the name of an object is encrypted"},
		"the same in a list":      {files: files{"app/db.yaml": "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Secret, metadata: {name: '" + encryptedMarker + "'}}]\n" + sopsMetadata}, err: "the kind or the name of an object is encrypted"},
		"a chart's own values":    {files: hashes.with(files{"app/values.yaml": loose + sopsMetadata}), err: "the value db.password is encrypted with SOPS"},
		"values without a MAC":    {files: hashes, source: helm(spec.Helm{Values: loose}), err: "the value db.password is encrypted with SOPS"},
		"values for the operator": {files: hashes.with(files{"app/values.yaml": loose, "app/templates/db.yaml": "{apiVersion: a/v1, kind: SopsSecret, metadata: {name: db}}"}), names: "db out"},
		"a whole file as a value": {files: hashes.with(files{"app/values.yaml": loose + "  " + sopsMetadata}), names: "out"},
		"values as one text":      {files: hashes, source: helm(spec.Helm{Values: "(sensitive)-01234567"}), err: "helm.values is encrypted as one text"},
		"plain, for KSOPS":        {files: ksops("files: [db.yaml]").with(files{"app/db.yaml": configMap("a")}), err: "app/db.yaml is not encrypted"},
		"an empty KSOPS":          {files: ksops(""), err: "it needs files"},
		"KSOPS, outside":          {files: ksops("files: [../../db.yaml]"), err: "leads out of the repository"},
		"no manifest":             {files: files{"app/values.yaml": "a: " + encryptedMarker + "\n" + sopsMetadata}, env: noKey, skipped: "app/values.yaml"},
		"the operator's":          {files: files{"app/db.yaml": strings.Replace(secret, "Secret", "SopsSecret", 1)}, env: noKey, fields: map[string]string{"db sops mac": `"` + sopsMAC + `"`}},
		"its own lines":           {files: files{"app/db.yaml": secret + "---\n" + encryptedSecret("b", "", encryptedMarker)}, names: "db b", origins: "app/db.yaml:1 app/db.yaml:10"},
	})
}

func TestUnprintedEncryptedValuesAreNamed(t *testing.T) {
	result := example{
		files:  chart(`{{ eq .Values.db.mode "fast" }} {{ .Values.db.user }} {{ .Values.db.port }} {{ empty .Values.db.size }}`).with(files{"app/secrets.yaml": "db:\n  port: " + enc("80", "int") + "\n  size: " + enc("2", "int") + "\n  mode: " + enc("fast", "str") + "\n  user: " + encryptedMarker + "\n" + sopsMetadata}),
		source: helm(spec.Helm{ValueFiles: []string{"secrets.yaml"}}), env: render.Environment{NamesUnprintedSecrets: true},
	}.mustRender(t)
	if len(result.Gaps) != 1 {
		t.Fatal(result.Gaps)
	}
	same(t, "the gap", result.Gaps[0].String(), "app/secrets.yaml: no object prints the encrypted values db.mode, db.size, so a change of them does not show.")
	same(t, "what it reads", strings.Join(result.Gaps[0].Reads, " "), "app/secrets.yaml")
}

func TestAnUnprintedFileParameterNamesItsFile(t *testing.T) {
	result := example{
		files:  chart("{}").with(files{"keys/id.key": `{"data": "` + encryptedMarker + `", "sops": {"mac": "m"}}`}),
		source: helm(spec.Helm{FileParameters: []spec.HelmFileParameter{{Name: "key", Path: "secrets://../keys/id.key"}}}),
		env:    render.Environment{NamesUnprintedSecrets: true},
	}.mustRender(t)
	if len(result.Gaps) != 1 {
		t.Fatal(result.Gaps)
	}
	same(t, "what it reads", strings.Join(result.Gaps[0].Reads, " "), "keys/id.key")
}
