package risk

import (
	"maps"
	"reflect"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// fixedField is a field that the API server does not let an update change.
type fixedField struct {
	path string
	// byDefault is the value of a field that is not stated.
	byDefault any
	// isAssigned reports that the cluster chooses the value of a field that is not stated.
	isAssigned bool
}

var fixedFields = map[string][]fixedField{
	"Deployment.apps": {{path: "spec.selector"}},
	"DaemonSet.apps":  {{path: "spec.selector"}},
	"ReplicaSet.apps": {{path: "spec.selector"}},
	"StatefulSet.apps": {
		{path: "spec.selector"}, {path: "spec.serviceName"},
		{path: "spec.podManagementPolicy", byDefault: "OrderedReady"},
	},
	"Job.batch": {
		{path: "spec.selector", isAssigned: true}, {path: "spec.template"}, {path: "spec.podFailurePolicy"},
		{path: "spec.completionMode", byDefault: "NonIndexed"},
	},
	"Service": {{path: "spec.clusterIP", isAssigned: true}, {path: "spec.loadBalancerClass", isAssigned: true}},
	"Secret":  {{path: "type", byDefault: "Opaque"}},
	"PersistentVolumeClaim": {
		{path: "spec.accessModes"}, {path: "spec.selector"}, {path: "spec.volumeMode", byDefault: "Filesystem"},
		{path: "spec.volumeName", isAssigned: true}, {path: "spec.dataSource", isAssigned: true},
		{path: "spec.dataSourceRef", isAssigned: true},
	},
	"PersistentVolume": {
		{path: "spec.volumeMode", byDefault: "Filesystem"}, {path: "spec.nfs"}, {path: "spec.local"},
		{path: "spec.hostPath"}, {path: "spec.csi.driver"}, {path: "spec.csi.volumeHandle"},
		{path: "spec.csi.volumeAttributes"},
	},
	"StorageClass.storage.k8s.io": {
		{path: "provisioner"}, {path: "parameters"}, {path: "reclaimPolicy", byDefault: "Delete"},
		{path: "volumeBindingMode", byDefault: "Immediate"},
	},
	"CSIDriver.storage.k8s.io": {
		{path: "spec.attachRequired", byDefault: true},
		{path: "spec.volumeLifecycleModes", byDefault: []any{"Persistent"}},
	},
	"PriorityClass.scheduling.k8s.io": {{path: "value"}, {path: "preemptionPolicy", byDefault: "PreemptLowerPriority"}},
	"IngressClass.networking.k8s.io":  {{path: "spec.controller"}},
	"RuntimeClass.node.k8s.io":        {{path: "handler"}},

	"RoleBinding." + rbacGroup:        {{path: "roleRef.kind"}, {path: "roleRef.name"}},
	"ClusterRoleBinding." + rbacGroup: {{path: "roleRef.name"}},

	"CustomResourceDefinition.apiextensions.k8s.io": {{path: "spec.scope"}, {path: "spec.names.kind"}},
}

// immutableFields finds the fields for which the API server refuses an update.
func immutableFields(o Object) (texts []string) {
	if !o.IsUpdated {
		return nil
	}
	var changed []string
	for _, field := range fixedFieldsOf(o) {
		if field.differs(o.Before, o.After) {
			changed = append(changed, field.path)
		}
	}
	if o.kind() == "StatefulSet.apps" && !object.SameButForZeros(claimTemplates(o.Before), claimTemplates(o.After)) {
		changed = append(changed, "spec.volumeClaimTemplates")
	}
	// No Service is assigned this address.
	becomesHeadless := valueAt(o.Before, "spec.clusterIP") == nil && valueAt(o.After, "spec.clusterIP") == "None"
	if o.kind() == "Service" && becomesHeadless && valueAt(o.Before, "spec.type") != "ExternalName" {
		changed = append(changed, "spec.clusterIP")
	}
	for _, path := range changed {
		texts = append(texts, "changes "+path+", which is immutable")
	}
	return texts
}

func fixedFieldsOf(o Object) []fixedField {
	holdsData := o.kind() == "ConfigMap" || o.kind() == "Secret"
	if holdsData && o.Before["immutable"] == true {
		sealed := []fixedField{{path: "immutable"}, {path: "data"}, {path: "binaryData"}, {path: "stringData"}}
		return append(sealed, fixedFields[o.kind()]...)
	}
	return fixedFields[o.kind()]
}

func (f fixedField) differs(before, after map[string]any) bool {
	was, isStated := f.valueIn(before)
	now, staysStated := f.valueIn(after)
	if f.isAssigned && (!isStated || !staysStated) {
		return false
	}
	return !reflect.DeepEqual(was, now)
}

func (f fixedField) valueIn(fields map[string]any) (value any, isStated bool) {
	value = valueAt(fields, f.path)
	if value == nil || value == "" {
		return f.byDefault, false
	}
	return object.WithoutZeros(value), true
}

// claimTemplates returns what the API server compares of a StatefulSet's claim templates.
func claimTemplates(fields map[string]any) (templates []any) {
	for _, template := range object.Maps(valueAt(fields, "spec.volumeClaimTemplates")) {
		spec := maps.Clone(object.Map(template, "spec"))
		if spec["volumeMode"] == "Filesystem" {
			delete(spec, "volumeMode")
		}
		// One size has several spellings.
		delete(spec, "resources")
		size, _ := sizeOf(template)
		templates = append(templates, []any{template["metadata"], spec, size.Value()})
	}
	return templates
}
