package admit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// collapseRepeats removes list items that repeat a key. kubectl apply takes such
// lists and server-side apply refuses them.
func collapseRepeats(manifest object.Manifest, all []object.Manifest) ([]string, error) {
	c := collapser{all: all}
	byValue := func(item any) string { return fmt.Sprint(item) }
	c.collapse(object.Map(manifest.Object, "metadata"), "finalizers", byValue, nil)
	if manifest.GetKind() == "ServiceAccount" {
		c.collapse(manifest.Object, "secrets", byField("name"), nil)
	}
	pod := podOf(manifest.Object)
	podSpec := object.Map(pod, "spec")
	c.collapse(podSpec, "imagePullSecrets", byField("name"), nil)
	c.collapse(podSpec, "hostAliases", byField("ip"), func(dropped, kept map[string]any) {
		before, _ := dropped["hostnames"].([]any)
		after, _ := kept["hostnames"].([]any)
		kept["hostnames"] = slices.Concat(before, after)
	})
	containers := slices.Concat(object.Maps(podSpec["initContainers"]), object.Maps(podSpec["containers"]))
	for _, container := range containers {
		if err := inlineShadowed(object.Maps(container["env"])); err != nil {
			return nil, err
		}
		c.collapse(container, "env", byField("name"), nil)
		// One item cannot open two host ports. Such a list stays as it is, and is left to whatever applies it.
		if !repeatsHostPorts(object.Maps(container["ports"])) {
			c.collapse(container, "ports", portKey, func(dropped, kept map[string]any) {
				c.mergePort(dropped, kept, container, pod)
			})
		}
	}
	return c.warnings, nil
}

// podOf returns a Pod, or the pod template of a workload.
func podOf(obj map[string]any) map[string]any {
	for _, path := range [][]string{nil, {"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
		pod := object.Map(obj, path...)
		if object.Map(pod, "spec")["containers"] != nil {
			return pod
		}
	}
	return nil
}

type collapser struct {
	all      []object.Manifest
	warnings []string
}

func byField(name string) func(any) string {
	return func(item any) string {
		fields, _ := item.(map[string]any)
		return fmt.Sprint(fields[name])
	}
}

func portKey(item any) string {
	fields, _ := item.(map[string]any)
	protocol, _ := fields["protocol"].(string)
	return fmt.Sprintf("%v/%s", fields["containerPort"], cmp.Or(protocol, "TCP"))
}

// repeatsHostPorts reports whether two different ports or addresses of the host lead to one port of the container.
func repeatsHostPorts(ports []map[string]any) bool {
	bindings := map[string]string{}
	for _, port := range ports {
		if object.WithoutZeros(port["hostPort"]) == nil {
			continue
		}
		binding := fmt.Sprint(object.String(port, "hostIP"), ":", port["hostPort"])
		if earlier, isBound := bindings[portKey(port)]; isBound && earlier != binding {
			return true
		}
		bindings[portKey(port)] = binding
	}
	return false
}

// collapse keeps the last item of each key. merge may first save what the others held.
func (c *collapser) collapse(
	parent map[string]any, name string, keyOf func(any) string, merge func(dropped, kept map[string]any),
) {
	list, _ := parent[name].([]any)
	last := map[string]int{}
	for i, item := range list {
		last[keyOf(item)] = i
	}
	if len(last) == len(list) {
		return
	}
	var kept []any
	for i, item := range list {
		key := keyOf(item)
		if last[key] == i {
			kept = append(kept, item)
			continue
		}
		dropped, isMap := item.(map[string]any)
		if winner, both := list[last[key]].(map[string]any); merge != nil && isMap && both {
			merge(dropped, winner)
		}
		c.warnings = append(c.warnings, fmt.Sprintf("repeats %s in %s. Server-side apply refuses that, "+
			"so it is applied as one item with the same effect.", key, name))
	}
	parent[name] = kept
}

// mergePort copies a dropped port's fields to the kept port, where that lacks them. If the
// dropped port's name is lost, the probes, Services and NetworkPolicies that use it get the number.
func (c *collapser) mergePort(dropped, kept, container, pod map[string]any) {
	for name, value := range dropped {
		isUnset := kept[name] == nil || name == "hostPort" && kept[name] == int64(0)
		if isUnset {
			kept[name] = value
		}
	}
	name, _ := dropped["name"].(string)
	if name == "" || kept["name"] == name {
		return
	}
	c.warnings = append(c.warnings, fmt.Sprintf("loses the port name %s, since one port has one name. Whatever uses "+
		"it, apart from this application's probes, Services and ingress rules, has to use %v.", name, kept["name"]))
	for _, reference := range c.portReferences(container, pod) {
		if reference.holder[reference.key] == name {
			reference.holder[reference.key] = kept["containerPort"]
		}
	}
}

// portReference is a field that has the name or the number of a container's port.
type portReference struct {
	holder map[string]any
	key    string
}

func (c *collapser) portReferences(container, pod map[string]any) []portReference {
	var references []portReference
	add := func(key string, holders ...map[string]any) {
		for _, holder := range holders {
			references = append(references, portReference{holder, key})
		}
	}
	for _, path := range [][]string{
		{"livenessProbe"}, {"readinessProbe"}, {"startupProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"},
	} {
		handler := object.Map(container, path...)
		add("port", object.Map(handler, "httpGet"), object.Map(handler, "tcpSocket"))
	}
	labels := object.Map(pod, "metadata", "labels")
	for _, other := range c.all {
		spec := object.Map(other.Object, "spec")
		switch kind := other.GetKind(); {
		case kind == "Service" && selects(object.Map(spec, "selector"), labels):
			add("targetPort", object.Maps(spec["ports"])...)
		case kind == "NetworkPolicy" && selects(object.Map(spec, "podSelector", "matchLabels"), labels):
			for _, rule := range object.Maps(spec["ingress"]) {
				add("port", object.Maps(rule["ports"])...)
			}
		}
	}
	return references
}

func selects(selector, labels map[string]any) bool {
	for key, value := range selector {
		if fmt.Sprint(labels[key]) != fmt.Sprint(value) {
			return false
		}
	}
	return len(selector) > 0
}

// The kubelet's syntax: $$ is a dollar sign, and $(NAME) an earlier variable.
var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// inlineShadowed writes the value of a variable that a later one replaces into
// whatever refers to it in between, as PATH=$(PATH):/opt does.
func inlineShadowed(env []map[string]any) error {
	for i, shadowed := range env {
		name, _ := shadowed["name"].(string)
		span := slices.IndexFunc(env[i+1:], func(later map[string]any) bool { return later["name"] == name })
		// The later definition may use the shadowed one too. Without one, span is -1 and the range is empty.
		for _, user := range env[i+1 : i+2+span] {
			before, _ := user["value"].(string)
			literal, _ := shadowed["value"].(string)
			after := reference.ReplaceAllStringFunc(before, func(match string) string {
				if match == "$("+name+")" {
					return literal
				}
				return match
			})
			if after == before {
				continue
			}
			if shadowed["valueFrom"] != nil {
				return hint.With(fmt.Errorf("defines the variable %s twice, and uses the first, which has valueFrom", name),
					"Server-side apply takes each name once. Give the first one another name.")
			}
			user["value"] = after
		}
	}
	return nil
}
