package acceptance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// choices draws the parts of a manifest. Drawing it a second time changes some parts and keeps the others.
// That needs the same calls in the same order, so a kind makes no call under a condition.
type choices struct {
	random *rand.Rand
	// changeRate is the share of the parts that the second manifest draws again.
	changeRate float64
	drawn      []int
	next       int
}

func (c *choices) oneOf(options ...string) string {
	if c.next == len(c.drawn) {
		c.drawn = append(c.drawn, c.random.IntN(len(options)))
	} else if c.random.Float64() < c.changeRate {
		c.drawn[c.next] = c.random.IntN(len(options))
	}
	c.next++
	return options[c.drawn[c.next-1]]
}

// maybe leaves a field out, or gives it one of the values.
func (c *choices) maybe(name string, values ...string) string {
	options := []string{""}
	for _, value := range values {
		options = append(options, name+": "+value)
	}
	return c.oneOf(options...)
}

func flow(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func flowMap(parts ...string) string  { return "{" + flow(parts) + "}" }
func flowList(parts ...string) string { return "[" + flow(parts) + "]" }

// pairKind is a kind whose manifests are drawn in pairs.
type pairKind struct {
	apiVersion, kind string
	body             func(c *choices) string
	// immutable are the texts of which a manifest cannot gain or lose one in place.
	immutable []string
}

var pairKinds = []pairKind{
	{apiVersion: "apps/v1", kind: "Deployment", body: func(c *choices) string {
		return drawWorkload(c, "replicas: 0", c.maybe("strategy", "{}", "null", "{type: Recreate}", "{type: RollingUpdate}",
			"{type: Recreate, rollingUpdate: null}", "{rollingUpdate: {maxSurge: 1}}"))
	}},
	{apiVersion: "apps/v1", kind: "StatefulSet", body: func(c *choices) string {
		return drawWorkload(c, "replicas: 0", c.maybe("persistentVolumeClaimRetentionPolicy", "{}", "{whenScaled: Delete}"),
			c.maybe("updateStrategy", "{type: OnDelete}", "{type: RollingUpdate}", "{rollingUpdate: {partition: 1}}"))
	}},
	{apiVersion: "apps/v1", kind: "DaemonSet", body: func(c *choices) string {
		return drawWorkload(c, c.maybe("updateStrategy", "{type: OnDelete}", "{rollingUpdate: {maxUnavailable: 2}}"))
	}},
	{apiVersion: "batch/v1", kind: "CronJob", body: func(c *choices) string {
		pod := drawPod(c, "restartPolicy: "+c.oneOf("Never", "OnFailure"))
		return "spec: " + flowMap("schedule: '@yearly', suspend: true", c.maybe("concurrencyPolicy", "Allow", "Forbid"),
			"jobTemplate: {spec: "+flowMap("template: {spec: "+pod+"}", c.maybe("completions", "2"))+"}")
	}},
	{apiVersion: "v1", kind: "Service", body: drawServiceSpec, immutable: []string{"clusterIP: None"}},
	{apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", body: func(c *choices) string {
		return "spec: " + flowMap("podSelector: "+c.oneOf("{}", "{matchLabels: {app: a}}"),
			c.maybe("ingress", "[]", "[{}]"), c.maybe("egress", "[{}]", "[{ports: [{port: 53}]}]"),
			c.oneOf("", "", "policyTypes: [Ingress]", "policyTypes: [Ingress, Egress]"))
	}},
	{apiVersion: "v1", kind: "ConfigMap", body: func(c *choices) string {
		return flow([]string{
			c.maybe("data", "null", flowMap(c.maybe("a", "x", "''", "null"), c.maybe("b", "x", "z")), "{c: x}"),
			c.maybe("binaryData", "{}", "{d: eA==}"),
		})
	}},
	{apiVersion: "v1", kind: "ServiceAccount", body: func(c *choices) string {
		return flow([]string{c.maybe("automountServiceAccountToken", "true", "false"), c.maybe("imagePullSecrets", "[]", "[{name: a}]")})
	}},
	{apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", body: func(c *choices) string {
		const rule = "{apiGroups: [''], resources: [pods], verbs: [%s]}"
		return c.maybe("rules", "null", "[]", flowList(fmt.Sprintf(rule, c.oneOf("get", "get, list")), c.oneOf("", fmt.Sprintf(rule, "watch"))))
	}},
	{apiVersion: "rbac.authorization.k8s.io/v1", kind: "RoleBinding", immutable: []string{"kind: ClusterRole"}, body: func(c *choices) string {
		return flow([]string{
			"roleRef: {name: a, kind: " + c.oneOf("Role", "Role", "ClusterRole") + "}",
			c.maybe("subjects", "[]", "[{kind: User, name: a}]", "[{kind: ServiceAccount, name: a}, {kind: Group, name: b}]"),
		})
	}},
	{apiVersion: "@NAME@.example.com/v1", kind: "Widget", body: func(c *choices) string { return "spec: " + drawUntyped(c, 2) }},
	{apiVersion: "@NAME@.example.com/v1", kind: "Gadget", body: func(c *choices) string {
		values := []string{"null", "{}", "{mode: b}", "{size: 1}", "{size: null}"}
		return "spec: " + flowMap(c.maybe("plain", values...), c.maybe("nullable", values...))
	}},
}

const (
	withDefault  = "type: object, properties: {mode: {type: string, default: a}, size: {type: integer}}"
	gadgetSchema = "{type: object, properties: {plain: {" + withDefault + "}, nullable: {nullable: true, " + withDefault + "}}}"
)

func drawUntyped(c *choices, depth int) string {
	var parts []string
	for _, name := range []string{"a", "b"} {
		values := []string{"1", "x", "''", "false", "null", "{}", "[]", "[1, null]", "[{name: a}]", "{k: v}"}
		if depth > 0 {
			values = append(values, slices.Repeat([]string{drawUntyped(c, depth-1)}, 8)...)
		}
		parts = append(parts, c.maybe(name, values...))
	}
	return flowMap(parts...)
}

func drawWorkload(c *choices, more ...string) string {
	template := "template: {metadata: {labels: {app: generated}}, spec: " + drawPod(c) + "}"
	return "spec: " + flowMap(append(more, "selector: {matchLabels: {app: generated}}", template,
		c.maybe("minReadySeconds", "0", "5"), c.maybe("revisionHistoryLimit", "10", "3"))...)
}

func drawPod(c *choices, more ...string) string {
	main, sidecar := drawContainer(c, "main", 8000), drawContainer(c, "sidecar", 9000)
	volume := flowMap("name: v", c.oneOf("", "emptyDir: {}", "emptyDir: {medium: Memory}", "configMap: {name: a}", "configMap: null, secret: {secretName: a}"))
	return flowMap(append(more,
		// No node has this label, so a DaemonSet makes no pods.
		"nodeSelector: "+flowMap("pool: none", c.maybe("zone", "a")),
		"containers: "+c.oneOf(flowList(main), flowList(main, sidecar), flowList(sidecar, main)),
		c.oneOf("", "serviceAccountName: a", "serviceAccountName: b", "serviceAccountName: ''", "serviceAccountName: null", "serviceAccount: a", "serviceAccount: b"),
		c.maybe("volumes", "null", flowList(volume), flowList(volume, "{name: w, emptyDir: {}}")),
		c.maybe("imagePullSecrets", "[]", "[{name: a}]", "[{name: null}]"),
		c.maybe("securityContext", "{}", "{runAsUser: 1}"), c.maybe("dnsPolicy", "ClusterFirst", "Default"),
		c.maybe("hostPID", "false", "true"), c.maybe("tolerations", "[]", "[{key: a, operator: Exists}]"),
		c.maybe("affinity", "{}", "{podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}}]}}"),
	)...)
}

func drawContainer(c *choices, name string, port int) string {
	variable := flowMap("name: A", c.oneOf("", "value: a", "value: ''", "valueFrom: {fieldRef: {fieldPath: metadata.name}}"))
	containerPort := flowMap(fmt.Sprint("containerPort: ", port), c.maybe("protocol", "TCP", "UDP", "null", "''"), c.maybe("name", name))
	hostPort := func(offset int) string { return fmt.Sprintf("{containerPort: %d, hostPort: %d}", port, port+offset) }
	hostPorts := flowList(hostPort(1), c.oneOf("", hostPort(2), hostPort(3)), c.oneOf("", hostPort(4)))
	return flowMap("name: "+name, "image: "+c.oneOf("web", "'web:latest'", "'web:1'", "'web:2'"),
		c.oneOf("", "", "imagePullPolicy: Always", "imagePullPolicy: IfNotPresent", "imagePullPolicy: null"),
		c.maybe("env", "null", flowList(variable, "{name: B, value: b}"), flowList("{name: B, value: b}", variable)),
		c.maybe("args", "[]", "[a, b]"), c.maybe("ports", "[]", flowList(containerPort), flowList(containerPort), hostPorts),
		c.maybe("resources", "{}", "{limits: {cpu: 1000m}}", "{limits: {cpu: 1}, requests: {memory: 0.5Gi}}"),
		c.maybe("securityContext", "null", "{}", "{runAsUser: 0}", "{capabilities: {drop: [ALL]}}"),
		c.maybe("livenessProbe", "null", "{httpGet: {port: 80}}", "{tcpSocket: {port: 80}, periodSeconds: 5}", "{exec: {command: [a]}}"),
	)
}

func drawServiceSpec(c *choices) string {
	policy := c.maybe("externalTrafficPolicy", "Local", "Cluster")
	families := c.maybe("ipFamilyPolicy", "SingleStack", "PreferDualStack")
	first := flowMap("name: a, port: "+c.oneOf("80", "81"), c.maybe("targetPort", "8080", "http"), c.maybe("protocol", "TCP", "UDP", "null"))
	return "spec: " + flowMap("selector: "+flowMap("app: a", c.maybe("tier", "b")),
		"ports: "+flowList(first, c.oneOf("", "{name: b, port: 53}", "{name: b, port: 53}, {name: c, port: 53, protocol: UDP}")),
		c.oneOf(families, flow([]string{"type: ClusterIP", families}), "clusterIP: None", "clusterIP: ''",
			flow([]string{"type: NodePort", policy}), "type: ExternalName, externalName: example.com",
			flow([]string{"type: LoadBalancer", policy, c.maybe("allocateLoadBalancerNodePorts", "true", "false")})),
		c.oneOf("", "sessionAffinity: ClientIP", "sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 5}}"),
		c.maybe("internalTrafficPolicy", "Local"),
	)
}

// pair is one object in two versions.
type pair struct {
	pairKind
	name string
	a, b string
}

func drawPairs(seed uint64, perKind int) []pair {
	random := rand.New(rand.NewPCG(seed, 0))
	var pairs []pair
	for _, kind := range pairKinds {
		for i := range perKind {
			p := pair{pairKind: kind, name: fmt.Sprint(strings.ToLower(kind.kind), i)}
			c := &choices{random: random, changeRate: []float64{0.2, 0.5, 1}[i%3]}
			draw := func() string {
				c.next = 0
				metadata := flowMap("name: "+p.name, c.maybe("labels", "{}", "null", "{team: a}", "{team: b, tier: c}"))
				return flowMap(fmt.Sprintf("apiVersion: %q, kind: %s", kind.apiVersion, kind.kind), "metadata: "+metadata, kind.body(c))
			}
			p.a = draw()
			p.b = draw()
			pairs = append(pairs, p)
		}
	}
	return pairs
}

func (p pair) changesAnImmutableField() bool {
	return slices.ContainsFunc(p.immutable, func(text string) bool { return strings.Contains(p.a, text) != strings.Contains(p.b, text) })
}
