package admit

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestManifests(t *testing.T) {
	pod := func(spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: " + spec + "}"
	}
	env := func(list string) string { return pod("{containers: [{env: " + list + "}]}") }
	const ciphertext = "ENC[AES256_GCM,data:abc,iv:def,tag:ghi,type:str]"
	const wholeFile = "{a: '" + ciphertext + "', sops: {mac: '" + ciphertext + "'}}"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for name, c := range map[string]struct{ text, want string }{
		"an escaped reference stays": {env(`[{name: A, value: x}, {name: A, value: "$$(A)$(A)"}]`), `[{"name":"A","value":"$$(A)x"}]`},
		"three of one name":          {env(`[{name: A, value: x}, {name: A, value: "$(A)y"}, {name: A, value: "$(A)z"}]`), `[{"name":"A","value":"xyz"}]`},
		"a shadowed valueFrom":       {env(`[{name: A, valueFrom: {}}, {name: A, value: "$(A)"}]`), "Pod p defines the variable A twice"},
		"host aliases":               {pod("{containers: [], hostAliases: [{ip: a, hostnames: [b]}, {ip: a, hostnames: [c]}]}"), `[{"hostnames":["b","c"],"ip":"a"}]`},
		"a probe's port name": {
			pod("{containers: [{livenessProbe: {httpGet: {port: a}}, ports: [{name: a, containerPort: 80}, {name: b, containerPort: 80, protocol: TCP}]}]}"),
			`{"httpGet":{"port":80}},"ports":[{"containerPort":80,"name":"b","protocol":"TCP"}]`,
		},
		"two host ports stay two": {
			pod("{containers: [{ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 81}]}]}"),
			`[{"containerPort":80,"hostPort":80},{"containerPort":80,"hostPort":81}]`,
		},
		"two host addresses stay two": {
			pod("{containers: [{ports: [{containerPort: 80, hostPort: 80, hostIP: a}, {containerPort: 80, hostPort: 80}]}]}"),
			`"hostPort":80},{"containerPort":80,"hostPort":80}]`,
		},
		"a host port beside a zero": {
			pod("{containers: [{ports: [{containerPort: 80, hostPort: 81}, {containerPort: 80, hostPort: 0}]}]}"),
			`[{"containerPort":80,"hostPort":81}]`,
		},
		"a policy's port name": {
			"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: n1}, " +
				"spec: {podSelector: {matchLabels: {app: p}}, ingress: [{ports: [{port: a}]}]}}\n---\n" +
				"{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: p}}, " +
				"spec: {containers: [{ports: [{name: a, containerPort: 80}, {name: b, containerPort: 80}]}]}}",
			`"ports":[{"port":80}]`,
		},
		"stringData wins":         {"{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: eA==}, stringData: {a: z}}", `"data":{"a":"eg=="}`},
		"an exported mark":        {"{apiVersion: v1, kind: A, metadata: {name: a, uid: u, labels: {terraform-provider-gitops/owner: x}}}", `"metadata":{"labels":{},"name":"a"}`},
		"encrypted values":        {env("[{name: A, value: '" + ciphertext + "'}]"), "encrypted with SOPS"},
		"ciphertext in a URL":     {env("[{name: A, value: 'db://ann:" + ciphertext + "@db'}]"), "encrypted with SOPS"},
		"a whole encrypted file":  {env(`[{name: A, value: "a: ` + ciphertext + `\nsops:\n  mac: ` + ciphertext + `"}]`), "sops:"},
		"an encrypted generator":  {"{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: " + encode(ciphertext) + "}}", "encrypted with SOPS"},
		"a file in stringData":    {`{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: "` + wholeFile + `"}}`, "encrypted with SOPS"},
		"ciphertext in base64":    {env("[{name: A, value: Basic " + encode("ann:"+ciphertext) + "}]"), "encrypted with SOPS"},
		"a registry's login":      {"{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: " + encode(`{"auth":"`+encode("anna:"+ciphertext)+`"}`) + "}}", "encrypted with SOPS"},
		"a whole file in base64":  {"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, binaryData: {a: " + encode(wholeFile) + "}}", "binaryData"},
		"the SOPS operator's own": {"{apiVersion: isindir.github.com/v1alpha3, kind: SopsSecret, metadata: {name: s}, sops: {mac: x}}", `"kind":"SopsSecret"`},
		"a number for a name":     {"{apiVersion: v1, kind: A, metadata: {name: 1}}", "metadata.name that is not a string"},
		"a slash in a name":       {"{apiVersion: v1, kind: A, metadata: {name: a/b}}", "no object can have"},
		"a kind in lower case":    {"{apiVersion: v1, kind: secret, metadata: {name: a}}", "wrong letter case"},
		"a space after a kind":    {"{apiVersion: v1, kind: 'Secret ', metadata: {name: a}}", `"Secret ", which no cluster can serve`},
		"no version":              {"{kind: A, metadata: {name: a}}", "no valid apiVersion"},
	} {
		t.Run(name, func(t *testing.T) {
			manifests, err := object.Decode("f", []byte(c.text))
			if err != nil {
				t.Fatal(err)
			}
			_, err = Manifests(manifests)
			got := object.Canonical(manifests[0].Object)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
