package risk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// defaultCapabilities are those that Pod Security's baseline allows, and NET_RAW, which runtimes give by default.
var defaultCapabilities = []string{
	"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "NET_RAW",
	"SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
}

// newPrivileges finds a pod that becomes privileged, or gets more of its host.
func newPrivileges(o Object) (texts []string) {
	before, after := podOf(o.Before), podOf(o.After)
	if gained := newlyPrivileged(before, after); len(gained) > 0 {
		texts = append(texts, "runs a privileged container: "+strings.Join(gained, ", "))
	}
	if gained := without(hostAccessOf(after), hostAccessOf(before)); len(gained) > 0 {
		texts = append(texts, "gets host access: "+strings.Join(gained, ", "))
	}
	if gained := without(capabilitiesOf(after), capabilitiesOf(before)); len(gained) > 0 {
		texts = append(texts, "gets capabilities: "+strings.Join(gained, ", "))
	}
	return texts
}

// podOf returns the spec of the pods that an object runs, or nil. Custom resources put it where built-in kinds do.
func podOf(fields map[string]any) map[string]any {
	for _, path := range []string{"spec.jobTemplate.spec.template.spec", "spec.template.spec", "spec"} {
		if pod, _ := valueAt(fields, path).(map[string]any); pod["containers"] != nil {
			return pod
		}
	}
	return nil
}

func containersOf(pod map[string]any) []map[string]any {
	return slices.Concat(object.Maps(pod["initContainers"]), object.Maps(pod["containers"]))
}

// newlyPrivileged passes over a privileged container that only has a new name.
func newlyPrivileged(before, after map[string]any) []string {
	was, now := privilegedIn(before), privilegedIn(after)
	gained := without(now, was)
	gains := func(container map[string]any) bool { return slices.Contains(gained, object.String(container, "name")) }
	if len(now) > len(was) || slices.ContainsFunc(containersOf(before), gains) {
		return gained
	}
	return nil
}

func privilegedIn(pod map[string]any) (names []string) {
	const hostProcess = "securityContext.windowsOptions.hostProcess"
	for _, container := range containersOf(pod) {
		isHostProcess := valueAt(pod, hostProcess) == true || valueAt(container, hostProcess) == true
		if isHostProcess || valueAt(container, "securityContext.privileged") == true {
			names = append(names, object.String(container, "name"))
		}
	}
	return names
}

func hostAccessOf(pod map[string]any) (access []string) {
	for _, name := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if pod[name] == true {
			access = append(access, name)
		}
	}
	for _, volume := range object.Maps(pod["volumes"]) {
		if path := object.String(volume, "hostPath", "path"); path != "" {
			access = append(access, "hostPath /"+strings.Trim(path, "/"))
		}
	}
	if pod["hostNetwork"] == true {
		// Every port of such a pod is the host's.
		return access
	}
	for _, container := range containersOf(pod) {
		for _, port := range object.Maps(container["ports"]) {
			if number := object.WithoutZeros(port["hostPort"]); number != nil {
				access = append(access, fmt.Sprint("hostPort ", number))
			}
		}
	}
	return access
}

func capabilitiesOf(pod map[string]any) (names []string) {
	for _, container := range containersOf(pod) {
		for _, name := range textsIn(valueAt(container, "securityContext.capabilities.add")) {
			names = append(names, strings.TrimPrefix(strings.ToUpper(name), "CAP_"))
		}
	}
	return without(names, defaultCapabilities)
}
