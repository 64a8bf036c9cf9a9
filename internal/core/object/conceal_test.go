package object_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func concealed(mask object.Mask, text string) string {
	obj := sample.Object(text)
	mask.Conceal("", obj)
	return object.Canonical(obj.Object)
}

func pod(container string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, " + container + "}]}}"
}

func TestConceal(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, "
	// Each object has HIDE where the mask has to be, which the test fills with a value.
	for name, test := range map[string]struct{ object, value string }{
		"a variable":         {pod("env: [{name: DB_PASSWORD, value: HIDE}, {name: USER, value: root}]"), "hunter2"},
		"a flag's argument":  {pod("args: [--token, HIDE, --password, --user, root]"), "hunter2"},
		"a number":           {"{kind: Db, spec: {password: HIDE, port: 5432}}", "482913"},
		"a nested value":     {"{kind: Db, spec: {password: {value: HIDE}, tokens: [HIDE]}}", "hunter2"},
		"a Secret in a spec": {"{kind: Db, spec: {extra: [{kind: Secret, stringData: {pin: HIDE}}]}}", "hunter2"},
		"a checksum":         {"{kind: Db, spec: {template: {metadata: {annotations: {roll: HIDE}}}}}", "1234567890"},
		"a Secret's name":    {secret + "metadata: {name: db-HIDE}}", "hf678c7m2b"},
		"a reference to it":  {pod("envFrom: [{secretRef: {name: db-HIDE}}, {configMapRef: {name: db-hf678c7m2b}}]"), "hf678c7m2b"},
		"a Secret's copy":    {secret + "metadata: {annotations: {copy: HIDE}}}", `'{"data":{"pin":"MQ=="}}'`},
		"a Secret's value":   {secret + "metadata: {labels: {a: HIDE, b: other-value}}, stringData: {x: HIDE}}", "long-enough"},
		"a ConfigMap's name": {"{apiVersion: v1, kind: ConfigMap, metadata: {name: db-hf678c7m2b}}", ""},
		"references":         {"{kind: Db, spec: {data: [{secretKey: a, remoteRef: {key: b}}], authRef: {password: pw}}}", ""},
		"placeholders":       {"{kind: Db, spec: {password: (generated)-3fa1c2d4, url: 'pg://u:(sensitive)@db'}}", ""},
	} {
		want := object.Canonical(sample.Object(strings.ReplaceAll(test.object, "HIDE", object.Sensitive)).Object)
		if got := concealed(object.Mask{}, strings.ReplaceAll(test.object, "HIDE", test.value)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

// A plan that shows no change applies none, so a mask must never make two objects look alike.
func TestConcealedValuesStillShowTheirChanges(t *testing.T) {
	withArguments := func(arguments string) string { return pod("args: [" + arguments + "]") }
	first := withArguments("--token=aaaa, --token=bbbb")
	mask := object.NewMask(map[string][]*unstructured.Unstructured{"": {sample.Object(first)}})
	if got, planned := concealed(mask, first), concealed(object.Mask{}, first); got != planned {
		t.Errorf("the create has planned %s, and the next plan has %s", planned, got)
	}
	if got := concealed(mask, withArguments("--new, --token=aaaa, --token=bbbb")); strings.Count(got, object.Sensitive) != 2 {
		t.Errorf("an inserted argument has changed the masks: %s", got)
	}
	seen := map[string]string{}
	for _, tokens := range [][2]string{{"aaaa", "bbbb"}, {"bbbb", "aaaa"}, {"aaaa", "aaaa"}, {"aaaa", "cccc"}, {"aaaa", "dddd"}} {
		text := withArguments("--token=" + tokens[0] + ", --token=" + tokens[1])
		shown := concealed(mask, text)
		if seen[shown] != "" {
			t.Errorf("%s and %s both show as %s", seen[shown], text, shown)
		}
		seen[shown] = text
		if again := concealed(mask, shown); again != shown {
			t.Errorf("%s is masked again as %s", shown, again)
		}
	}
}

func TestHashedNames(t *testing.T) {
	const generated = "{apiVersion: v1, kind: ConfigMap, metadata: {name: db-hf678c7m2b, namespace: shop}, data: "
	workload := func(metadata, image string) string {
		return "{kind: Deployment, metadata: {name: db-3fa1c2d4-a, " + metadata + "}, " +
			"spec: {template: {spec: {containers: [{image: '" + image + "'}]}}}}"
	}
	for name, test := range map[string]struct {
		object                string
		isTemplated, isHidden bool
	}{
		"a ConfigMap with a password":    {generated + "{password: '482913'}}", false, true},
		"one with a password in a file":  {generated + "{db.ini: 'password = 482913'}}", false, true},
		"one without":                    {generated + "{user: root}}", true, false},
		"one in another namespace":       {strings.Replace(generated, "shop", "other", 1) + "{token: abcd}}", false, false},
		"a chart's workload":             {workload("namespace: shop", "db:1"), true, true},
		"a workload in plain YAML":       {workload("namespace: shop", "db:1"), false, false},
		"one that is named by its image": {workload("namespace: shop", "db:3fa1c2d4e5"), true, false},
		"one that is named by a release": {workload("namespace: shop, labels: {release: db-3fa1c2d4}", "db:1"), true, false},
		"no workload":                    {"{kind: Db, metadata: {name: db-3fa1c2d4-a, namespace: shop}}", true, false},
	} {
		obj := sample.Object(test.object)
		mask := object.Mask{}.Hiding(object.HashedNames{}.With("", obj.Object, test.isTemplated))
		// Any hash after the stem is masked, so that a guess looks the same whether it is right or wrong.
		guess := strings.NewReplacer("m2b", "m2c", "2d4", "2d5").Replace(obj.GetName())
		for _, target := range []string{obj.GetName(), guess} {
			user := "{kind: Db, metadata: {namespace: shop}, spec: {configMapRef: {name: " + target + "}}}"
			shownID := mask.ShownID(object.ID{Kind: obj.GetKind(), Namespace: "shop", Name: target})
			for _, shown := range []string{concealed(mask, user), shownID.Name} {
				if strings.Contains(shown, "db-"+object.Sensitive) != test.isHidden {
					t.Errorf("%s: got %s", name, shown)
				}
			}
		}
	}
}

func TestAValueThatIsAddedToATextLeavesTheOthersUntagged(t *testing.T) {
	for name, c := range map[string]struct{ field, before, added, after string }{
		"a patch":   {"patch", "stringData:\n", "  a: one\n", "  b: two\n  c: three\n"},
		"flow":      {"patch", "stringData: {", "a: one, ", "b: two, c: three}"},
		"JSON":      {"patch", "", "- {path: /stringData/a, value: one}\n", "- {path: /stringData/b, value: two}\n"},
		"any other": {"config", "[db]\n", "token = hunter1\n", "password = hunter2\n"},
	} {
		with := func(text string) *unstructured.Unstructured {
			return &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{c.field: text}}}
		}
		mask := object.NewMask(map[string][]*unstructured.Unstructured{"": {with(c.before + c.after)}})
		longer := with(c.before + c.added + c.after)
		mask.Conceal("", longer)
		if got := object.String(longer.Object, "spec", c.field); strings.Count(got, "(sensitive ") != 1 {
			t.Errorf("%s: got %q, want one tag", name, got)
		}
	}
}
