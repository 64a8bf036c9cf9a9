// Package owner marks objects with the resource that they belong to, and
// decides whose an object is.
package owner

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

const (
	// FieldManager is the name under which the provider writes.
	FieldManager = "terraform-provider-gitops"
	// ArgoCDManager is the name under which Argo CD does.
	ArgoCDManager = "argocd-controller"
	// Prefix starts every label and annotation of the provider.
	Prefix = FieldManager + "/"
	// Key is an annotation that holds the owner's id, and a label that holds its Hash.
	Key = Prefix + "owner"
	// DisclaimerKey is an annotation that says why an object is not its owner's to apply, whatever its mark says.
	DisclaimerKey = Prefix + "hold"
	// RecordKey is a label on the Secrets of a record, and holds the Hash of its id.
	RecordKey = Prefix + "record"
)

// The annotations by which other tools know their objects.
const (
	ArgoTrackingKey  = "argocd.argoproj.io/tracking-id"
	helmReleaseKey   = "meta.helm.sh/release-name"
	helmNamespaceKey = "meta.helm.sh/release-namespace"
)

// The values of DisclaimerKey.
const (
	// Orphaned objects were spared by a prune or a destroy. Their last owner may take them back.
	Orphaned = "released"
	// Implicit namespaces were made to hold something else. Whoever renders one may take it.
	Implicit = "implicit"
	// Bootstrapped objects were installed for another owner to take.
	Bootstrapped = "bootstrapped"
)

// IsProvider reports whether a field manager is this provider.
func IsProvider(manager string) bool { return manager == FieldManager }

// Hash shortens an id to a label value.
func Hash(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:12])
}

// Mark marks obj, in place, as belonging to id.
func Mark(obj *unstructured.Unstructured, id string) {
	metadata := object.Map(obj.Object, "metadata")
	for holder, value := range map[string]string{"annotations": id, "labels": Hash(id)} {
		if object.Map(metadata, holder) == nil {
			metadata[holder] = map[string]any{}
		}
		object.Map(metadata, holder)[Key] = value
	}
}

// Of returns the id in the mark of obj, or "".
func Of(obj *unstructured.Unstructured) string { return annotation(obj, Key) }

// Disclaimer returns the value of DisclaimerKey on obj, or "".
func Disclaimer(obj *unstructured.Unstructured) string { return annotation(obj, DisclaimerKey) }

// IsMarked reports whether obj has the whole mark of id.
func IsMarked(obj *unstructured.Unstructured, id string) bool {
	return Of(obj) == id && object.Map(obj.Object, "metadata", "labels")[Key] == Hash(id) && Disclaimer(obj) == ""
}

func annotation(obj *unstructured.Unstructured, key string) string {
	value, _ := object.Map(obj.Object, "metadata", "annotations")[key].(string)
	return value
}

// Names are the ids of one resource: its present one first, then those that an
// unfinished rename has left on objects.
type Names []string

// Owns reports whether live belongs to the resource. recorded is the UID in its
// record, which still tells the object after someone has stripped the mark.
func (n Names) Owns(live *unstructured.Unstructured, recorded types.UID) bool {
	if mark := Of(live); mark != "" {
		return slices.Contains(n, mark)
	}
	return live.GetUID() == recorded
}

// MayWrite reports whether the resource may apply over live without adopting it.
func (n Names) MayWrite(live *unstructured.Unstructured, recorded types.UID) bool {
	return n.Owns(live, recorded) || IsFree(live)
}

// IsFree reports whether live waits for whoever renders it.
func IsFree(live *unstructured.Unstructured) bool {
	isLeftByBootstrap := Disclaimer(live) == Bootstrapped && otherTool(live) == ""
	return Disclaimer(live) == Implicit || isLeftByBootstrap || isUntouchedDefault(live)
}

// MayDelete reports whether live is the very object that the resource applied. No
// UID is recorded when a run died between writing the record and the object.
func (n Names) MayDelete(live *unstructured.Unstructured, recorded types.UID) bool {
	isSameObject := recorded == "" || live.GetUID() == recorded
	return isSameObject && n.Owns(live, recorded) && Disclaimer(live) != Orphaned
}

// IsForeign reports whether live is part of another application, of this provider
// or of another tool. Controllers copy labels and not annotations, so it goes by the label.
func (n Names) IsForeign(live *unstructured.Unstructured) bool {
	labels := live.GetLabels()
	if hash := labels[Key]; hash != "" {
		return !slices.ContainsFunc(n, func(id string) bool { return Hash(id) == hash })
	}
	return labels[RecordKey] != "" || otherTool(live) != ""
}
