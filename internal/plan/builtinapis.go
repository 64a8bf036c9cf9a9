package plan

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"
)

// lastBetaByDefault is the last minor version whose new beta APIs were served without being asked for.
const lastBetaByDefault = 23

// builtInAPIs returns what a new cluster of a version serves, as group/version/Kind. It stands in for the answer of a
// cluster that cannot be asked. Without a version it goes by the newest that this program knows.
func builtInAPIs(kubeVersion string) []string {
	minor := math.MaxInt
	if parsed, err := version.ParseGeneric(kubeVersion); err == nil {
		minor = int(parsed.Minor())
	}
	var apis []string
	for _, api := range knownAPIs() {
		if api.introduced <= minor && (api.removed == 0 || minor < api.removed) {
			apis = append(apis, api.name)
		}
	}
	return apis
}

// knownAPI is a kind, and the minor versions that serve it by default. removed is 0 for one that stays.
type knownAPI struct {
	name                string
	introduced, removed int
}

var knownAPIs = sync.OnceValue(func() []knownAPI {
	// client-go lacks these two.
	apis := []knownAPI{
		{name: "apiextensions.k8s.io/v1"}, {name: "apiextensions.k8s.io/v1/CustomResourceDefinition"},
		{name: "apiregistration.k8s.io/v1"}, {name: "apiregistration.k8s.io/v1/APIService"},
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		value := reflect.New(goType).Interface()
		if _, isObject := value.(metav1.Object); !isObject || !isResource(kind) {
			continue
		}
		api := knownAPI{name: kind.GroupVersion().String() + "/" + kind.Kind}
		if dated, isDated := value.(interface{ APILifecycleIntroduced() (int, int) }); isDated {
			_, api.introduced = dated.APILifecycleIntroduced()
		}
		if dated, isDated := value.(interface{ APILifecycleRemoved() (int, int) }); isDated {
			_, api.removed = dated.APILifecycleRemoved()
		}
		isOldBeta := strings.Contains(kind.Version, "beta") && api.removed > 0 && api.introduced <= lastBetaByDefault
		isStable := !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta")
		if isStable || isOldBeta {
			apis = append(apis, api)
		}
	}
	slices.SortFunc(apis, func(a, b knownAPI) int { return strings.Compare(a.name, b.name) })
	return apis
})

// isResource leaves out the kinds of subresources, such as Scale.
func isResource(kind schema.GroupVersionKind) bool {
	list := kind.GroupVersion().WithKind(kind.Kind + "List")
	return scheme.Scheme.Recognizes(list) || strings.HasSuffix(kind.Kind, "Review")
}
