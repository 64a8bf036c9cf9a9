package helm

import (
	"errors"
	"fmt"
	"regexp"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/client-go/dynamic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
)

const (
	maxTplDepth = 100
	// These stand for an API version in the lookups that count the depth.
	enterValue = "gitops/enter"
	leaveValue = "gitops/leave"
)

var callsTpl = regexp.MustCompile(`(?s)\{\{.*\btpl\s.*\}\}`)

// checkTplEnds finds a value that passes itself to tpl. Helm sets no limit to
// that, and Go cannot recover from a full stack. So if any value calls tpl, a
// trial render goes first, in which each such value reports its start and end.
func (r rendering) checkTplEnds() error {
	needed := false
	eachScalar("", r.values, func(_ string, scalar any) {
		text, _ := scalar.(string)
		needed = needed || callsTpl.MatchString(text)
	})
	if !needed {
		return nil
	}
	top, err := r.scope()
	if err != nil {
		return err
	}
	counter := depthCounter{paths: map[string]string{}}
	values, _ := top["Values"].(chartutil.Values)
	counter.instrument("", values.AsMap())
	// Any other failure is for the real render to report.
	_, _ = engine.RenderWithClientProvider(r.root, top, &counter)
	if counter.endless == "" {
		return nil
	}
	return hint.With(fmt.Errorf("%s: the value %s passes itself to tpl without end", r.dir, counter.endless),
		"Change the value so that it does not refer to itself, directly or through other values.")
}

// depthCounter hears from values through lookup, the one function of the engine
// that calls out.
type depthCounter struct {
	depth int
	// paths are those of the values, by the kind that each one looks up.
	paths   map[string]string
	endless string
}

func (c *depthCounter) instrument(at string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = c.instrument(fieldPath(at, key), item)
		}
	case []any:
		for i, item := range value {
			value[i] = c.instrument(fmt.Sprintf("%s[%d]", at, i), item)
		}
	case string:
		if callsTpl.MatchString(value) {
			kind := fmt.Sprint(len(c.paths))
			c.paths[kind] = at
			// Raw strings come through toYaml and toJson unchanged.
			const report = "{{if lookup `%s` `%s` `` ``}}{{end}}"
			return fmt.Sprintf(report+"%s"+report, enterValue, kind, value, leaveValue, kind)
		}
	}
	return value
}

func (c *depthCounter) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	switch apiVersion {
	case enterValue:
		c.depth++
	case leaveValue:
		c.depth--
	}
	if c.depth > maxTplDepth {
		c.endless = c.paths[kind]
		return nil, false, errors.New("tpl is nested too deeply")
	}
	return noObjects{}, false, nil
}
