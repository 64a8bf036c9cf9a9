package cli

import (
	"strings"
	"testing"
)

const fromVariables = "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}"

func TestFluxMasksTellValuesApart(t *testing.T) {
	const secrets, manifest = "clusters/prod/secrets.yaml", "apps/a.yaml"
	value := func(text string) string { return fluxData("ConfigMap", "a", "v: '"+text+"'") }
	named := func(first string) string {
		return fluxData("ConfigMap", "'tls-${A}'", "v: "+first) + fluxData("ConfigMap", "'tls-${B}'", "v: second")
	}
	keyed := func(first string) string { return fluxData("ConfigMap", "a", "'${A}': "+first+", '${B}': second") }
	origins := map[string]string{
		"a Secret":           fluxData("Secret", "vars", "A: hunter.1, B: hunter.2"),
		"an ExternalSecret":  fluxObject("ExternalSecret", "vars", "data: [{secretKey: A}, {secretKey: B}]"),
		"a Secret elsewhere": "# none",
		"SOPS's masks":       fluxData("Secret", "vars", "A: (sensitive)-0123abcd, B: (sensitive)-4567abcd"),
	}
	edits := map[string]struct{ before, after, says string }{
		"another variable": {value("${A}"), value("${B}"), "ConfigMap flux-system/a"},
		"an operator":      {value("${A}"), value("${A/./-}"), "ConfigMap flux-system/a"},
		"an operand":       {value("${A:0:${N:=1}}"), value("${A:0:${N:=2}}"), "ConfigMap flux-system/a"},
		"two names":        {named("first"), named("edited"), "v: edited"},
		"two keys":         {keyed("first"), keyed("edited"), ": edited"},
	}
	for origin, variables := range origins {
		for name, c := range edits {
			t.Run(origin+", "+name, func(t *testing.T) {
				clone := newClone(t, fluxRepository(files{
					"clusters/prod/apps.yaml": fluxKustomization("apps", "apps", fromVariables),
					secrets:                   variables, manifest: c.before,
				}))
				clone.write(files{manifest: c.after})
				clone.run(hasChanges, "diff --exit-code").says(c.says).neverSays("hunter")
			})
		}
	}

	t.Run("two new values", func(t *testing.T) {
		clone := newClone(t, fluxRepository(files{
			"clusters/prod/apps.yaml": fluxKustomization("apps", "apps", fromVariables),
			secrets:                   origins["a Secret"], manifest: keyed("first"),
		}))
		clone.write(files{secrets: fluxData("Secret", "vars", "A: hunter3, B: hunter4"), manifest: keyed("edited")})
		clone.run(succeeded, "diff").says(": edited", "(sensitive, new value)").neverSays("hunter", "newvalue")
	})
}

func TestFluxMasksOfHelmValues(t *testing.T) {
	const apps = "clusters/prod/apps.yaml"
	secret := fluxData("Secret", "vars", "A: 'p: hunter1', B: 'p: hunter2'")
	for name, more := range map[string]string{"a file of values": "", "one value": ", targetPath: p"} {
		t.Run(name, func(t *testing.T) {
			release := func(name, key string) string {
				return fluxRelease(name, "valuesFrom: [{kind: Secret, name: vars, valuesKey: "+key+more+"}]")
			}
			clone := newClone(t, fluxRepository(files{apps: secret + release("web", "A") + release("other", "B")}))
			clone.write(files{apps: secret + release("web", "B") + release("other", "B")})
			clone.run(succeeded, "diff").says("ConfigMap flux-system/web").neverSays("hunter")
		})
	}
}

// A mask that depended on its value would confirm a guess at it.
func TestFluxMasksSayNothingOfValues(t *testing.T) {
	const secrets = "clusters/prod/secrets.yaml"
	clone := newClone(t, fluxRepository(files{
		"clusters/prod/apps.yaml": fluxKustomization("apps", "apps", fromVariables),
		secrets:                   fluxData("Secret", "vars", "A: hunter2"),
		"apps/a.yaml":             fluxData("ConfigMap", "a", "v: '${A} ${A^^} ${#A}'"),
	}))
	first := clone.run(succeeded, "render .").stdout
	clone.write(files{secrets: fluxData("Secret", "vars", "A: another")})
	if second := clone.run(succeeded, "render .").stdout; first != second {
		t.Errorf("the renders differ:\n%s\n%s", first, second)
	}
}

func TestFluxSecretsInTexts(t *testing.T) {
	const apps = "clusters/prod/apps.yaml"
	objects := fluxObject("ResourceSet", "set", `resourcesTemplate: "apiVersion: v1\nkind: Secret\n`+
		`metadata: {name: << print 1 >>a, namespace: x}\nstringData:\n  k: hunterA1"`) +
		fluxKustomization("apps", "apps", `patches: [`+
			`{patch: '{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: flux-system}, stringData: {k: hunterB1}}'},`+
			`{target: {kind: Secret}, patch: '- {op: add, path: /stringData/j, value: hunterC1}'}]`)
	clone := newClone(t, fluxRepository(files{apps: objects, "apps/a.yaml": fluxData("Secret", "s", "k: x")}))
	clone.run(succeeded, "render .").says("/stringData/j").neverSays("hunter")
	for value, changed := range map[string]string{
		"A": "ResourceSet.fluxcd.controlplane.io flux-system/set",
		"B": "Kustomization.kustomize.toolkit.fluxcd.io flux-system/apps",
		"C": "Kustomization.kustomize.toolkit.fluxcd.io flux-system/apps",
	} {
		clone.write(files{apps: strings.Replace(objects, "hunter"+value+"1", "hunter"+value+"2", 1)})
		clone.run(succeeded, "diff").says(changed, "(sensitive, new value)").neverSays("hunter")
	}
}

func TestFluxVariablesThatMayBeOverridden(t *testing.T) {
	const known, unread = "{kind: ConfigMap, name: known}", "{kind: Secret, name: unread}"
	for name, c := range map[string]struct{ from, inline, says string }{
		"a later reference":     {from: known + ", " + unread, says: "${A}, ${REPLICAS}: "},
		"an earlier reference":  {from: unread + ", " + known, says: " ${REPLICAS}: "},
		"a Secret elsewhere":    {from: "{kind: Secret, name: outside}, " + known, says: " ${REPLICAS}: "},
		"inline values":         {from: known + ", " + unread, inline: "A: one, REPLICAS: '1'"},
		"an optional reference": {from: known + ", {kind: Secret, name: absent, optional: true}"},
		"named keys":            {from: known + ", {kind: Secret, name: named}"},
	} {
		t.Run(name, func(t *testing.T) {
			postBuild := "postBuild: {substituteFrom: [" + c.from + "], substitute: {" + c.inline + "}}"
			printed := newClone(t, fluxRepository(files{
				"clusters/prod/apps.yaml": fluxKustomization("apps", "apps", postBuild) +
					fluxData("ConfigMap", "known", "A: one") +
					fluxObject("ExternalSecret", "unread", "dataFrom: [{extract: {key: k}}]") +
					fluxObject("ExternalSecret", "named", "data: [{secretKey: E}]"),
				"apps/a.yaml": fluxData("ConfigMap", "a", "v: '${A} ${REPLICAS:=1}'"),
			})).run(succeeded, "render .").says("v: one 1", c.says)
			if c.says == "" {
				printed.neverSays("${")
			}
			if !strings.Contains(c.says, "${A}") {
				printed.neverSays("${A}")
			}
		})
	}
}

// Two generated Secrets of one namespace may differ only in their hashes, which are masked.
func TestFluxSecretsWithOneStem(t *testing.T) {
	generates := func(owner, host string) string {
		return "namespace: flux-system\nsecretGenerator: [{name: vars, literals: [OWNER=" + owner + ", HOST=" + host + "]}]\n" +
			"resources: [reader.yaml]\nconfigurations: [../names.yaml]"
	}
	reader := func(name string) string {
		return fluxKustomization(name+"-reader", name+"-workload", fromVariables)
	}
	clone := newClone(t, fluxRepository(files{
		"clusters/prod/apps.yaml": fluxKustomization("one", "one", "") + fluxKustomization("two", "two", ""),
		"names.yaml": "nameReference: [{kind: Secret, fieldSpecs: " +
			"[{kind: Kustomization, path: spec/postBuild/substituteFrom/name}]}]",
		"one/kustomization.yaml": generates("one", "hunter1"), "one/reader.yaml": reader("one"),
		"two/kustomization.yaml": generates("two", "hunter2"), "two/reader.yaml": reader("two"),
		"one-workload/a.yaml": fluxData("ConfigMap", "first", "host: '${HOST}'"),
		"two-workload/a.yaml": fluxData("ConfigMap", "second", "host: '${HOST}'"),
	}))
	clone.write(files{"one/kustomization.yaml": generates("one", "hunter2")})
	clone.run(succeeded, "diff").says("ConfigMap flux-system/first", "Deleted (1)").
		neverSays("hunter", "flux-system/second", "it stays with")
}

func TestARenamedFluxSecretChangesNoReader(t *testing.T) {
	const apps = "clusters/prod/apps.yaml"
	objects := func(name, value string) string {
		from := "kind: Secret, name: " + name
		return fluxData("Secret", name, "A: "+value+", B: 'p: "+value+"'") +
			fluxKustomization("apps", "apps", "postBuild: {substituteFrom: [{"+from+"}]}") +
			fluxRelease("web", "valuesFrom: [{"+from+", valuesKey: B}]")
	}
	clone := newClone(t, fluxRepository(files{
		apps: objects("old", "hunter1"), "apps/a.yaml": fluxData("ConfigMap", "a", "v: '${A}'"),
	}))
	readers := []string{"ConfigMap flux-system/a", "ConfigMap flux-system/web"}
	clone.write(files{apps: objects("new", "hunter1")})
	clone.run(succeeded, "diff").says("Secret flux-system/new").neverSays(readers...)
	clone.write(files{apps: objects("new", "hunter2")})
	clone.run(succeeded, "diff").says(readers...).neverSays("hunter")
}

func TestTwoFluxSecretsThatSwapTheirOrder(t *testing.T) {
	const apps = "clusters/prod/apps.yaml"
	objects := func(first, second string) string {
		from := "[{kind: Secret, name: " + first + "}, {kind: Secret, name: " + second + "}]"
		return fluxData("Secret", "one", "A: hunter1") + fluxData("Secret", "two", "A: hunter2") +
			fluxKustomization("apps", "apps", "postBuild: {substituteFrom: "+from+"}")
	}
	clone := newClone(t, fluxRepository(files{
		apps: objects("one", "two"), "apps/a.yaml": fluxData("ConfigMap", "a", "v: '${A}'"),
	}))
	clone.write(files{apps: objects("two", "one")})
	clone.run(succeeded, "diff").says("ConfigMap flux-system/a").neverSays("hunter")
}
