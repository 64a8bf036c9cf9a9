package intercept

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
)

// site is one call in a template's text.
type site struct {
	*meter.Meter
	session *Session
	// holder is the file or the named template that has the call.
	holder string
	// label is the YAML key or the variable that the call's line assigns to.
	label string
}

// methods maps each function that is replaced to the method of site that does so.
var methods = func() map[string]string {
	names := splice.Replacements[*site]()
	names["date_in_zone"] = "DateInZone"
	return names
}()

// addSite returns the template code that stands for a new site.
func (s *Session) addSite(holder, label string) string {
	s.sites = append(s.sites, &site{Meter: s.meter, session: s, holder: holder, label: label})
	return `(lookup "" "" "" "` + strconv.Itoa(len(s.sites)-1) + `").site`
}

var methodInMessage = regexp.MustCompile(`(\(lookup "" "" "" "\d+"\)\.site\.|` +
	`error calling |wrong number of args for )([A-Z]\w*)`)

// Unsplice gives the functions in a message of the engine their own names back.
func Unsplice(message string) string {
	return methodInMessage.ReplaceAllStringFunc(message, func(text string) string {
		match := methodInMessage.FindStringSubmatch(text)
		before, name := match[1], match[2]
		if strings.HasPrefix(before, "(") {
			before = ""
		}
		if methods[splice.FunctionName(name)] == name {
			name = splice.FunctionName(name)
		}
		return before + name
	})
}

// GetClientFor implements engine.ClientProvider.
func (s *Session) GetClientFor(_, _ string) (dynamic.NamespaceableResourceInterface, bool, error) {
	return siteClient{session: s}, false, s.ctx.Err()
}

// siteClient has the one method that the engine calls for a named, cluster-scoped object.
type siteClient struct {
	dynamic.NamespaceableResourceInterface
	session *Session
}

func (c siteClient) Get(
	_ context.Context, name string, _ metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	index, err := strconv.Atoi(name)
	if err != nil {
		return nil, err
	}
	return &unstructured.Unstructured{Object: map[string]any{"site": c.session.sites[index]}}, nil
}
