package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/chartvalue"
)

// Usage tells which keys of some values the chart knows: those in its values.yaml, and those that its templates or
// its conditions name. Call it before Template, which removes the dependencies that are turned off.
func (c *Chart) Usage(values Values) chartvalue.Usage {
	s := valueClassifier{chart: c.Name()}
	s.classifyChart(c.root, nil, "", values, nil)
	return s.usage
}

// valueClassifier collects the known and the unknown keys of one chart.
type valueClassifier struct {
	chart string
	usage chartvalue.Usage
}

// valueScope is one map of values, with the defaults and the code that show which keys it may have.
type valueScope struct {
	// path ends in a dot, unless it is empty. name is what stands before a key in a template.
	path, name string
	defaults   []map[string]any
	// code returns the texts that may read the map.
	code func() []string
}

// classifyChart classifies the values of a chart or a dependency. outer is the scope of the chart that depends on it,
// and overrides are that chart's defaults for it.
func (s *valueClassifier) classifyChart(
	owner *chart.Chart, outer *valueScope, key string, values map[string]any, overrides []map[string]any,
) {
	scope := valueScope{name: "Values", defaults: append(overrides, owner.Values)}
	if outer != nil {
		scope.path = outer.path + key + "."
	}
	scope.code = sync.OnceValue(func() []string { return codeOf(owner) })
	for _, name := range slices.Sorted(maps.Keys(values)) {
		inner, _ := values[name].(map[string]any)
		switch dependency := dependencyNamed(owner, name); {
		case name == "global":
			// Any chart of the tree may read a global value, in whichever way.
		case dependency != nil:
			s.note(&s.usage.Known, scope.path+name)
			s.classifyChart(dependency, &scope, name, inner, scope.defaultsOf(name))
		case outer != nil && !scope.has(name) && isNamedIn(outer.code(), key+"."+name):
			s.note(&s.usage.Known, scope.path+name)
		default:
			s.classifyValue(scope, name, values[name])
		}
	}
}

func (s *valueClassifier) classifyValue(scope valueScope, key string, value any) {
	if !scope.has(key) {
		if scope.name == "Values" || !isTakenWhole(scope.code(), scope.name) {
			s.note(&s.usage.Unknown, scope.path+key)
		}
		return
	}
	s.note(&s.usage.Known, scope.path+key)
	inner := valueScope{path: scope.path + key + ".", name: key, defaults: scope.defaultsOf(key), code: scope.code}
	fields, _ := value.(map[string]any)
	// An empty default asks for keys of the user's choice.
	if slices.ContainsFunc(inner.defaults, func(defaults map[string]any) bool { return len(defaults) > 0 }) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			s.classifyValue(inner, name, fields[name])
		}
	}
}

func (s *valueClassifier) note(list *[]chartvalue.Key, path string) {
	*list = append(*list, chartvalue.KeyOf(s.chart, path))
}

func (v valueScope) has(key string) bool {
	hasKey := func(defaults map[string]any) bool {
		_, found := defaults[key]
		return found
	}
	return slices.ContainsFunc(v.defaults, hasKey) || isNamedIn(v.code(), v.name+"."+key)
}

func (v valueScope) defaultsOf(key string) (all []map[string]any) {
	for _, defaults := range v.defaults {
		if inner, isMap := defaults[key].(map[string]any); isMap {
			all = append(all, inner)
		}
	}
	return all
}

func dependencyNamed(owner *chart.Chart, key string) *chart.Chart {
	name := key
	for _, stated := range owner.Metadata.Dependencies {
		if cmp.Or(stated.Alias, stated.Name) == key {
			name = stated.Name
		}
	}
	for _, dependency := range owner.Dependencies() {
		if dependency.Name() == name {
			return dependency
		}
	}
	return nil
}

// codeOf returns what can read a chart's values: its templates, those of its libraries, and its conditions.
func codeOf(owner *chart.Chart) (code []string) {
	eachChart(owner, func(c *chart.Chart) {
		for _, file := range c.Templates {
			// NOTES.txt often names values that the chart no longer supports.
			isRead := c == owner || c.Metadata.Type == "library"
			if isRead && !strings.HasSuffix(file.Name, "NOTES.txt") {
				code = append(code, string(file.Data))
			}
		}
	})
	for _, dependency := range owner.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			code = append(code, "Values."+strings.TrimSpace(condition))
		}
	}
	return code
}

func isNamedIn(code []string, words string) bool {
	return occursIn(code, words, func(next byte) bool { return !isWordByte(next) })
}

// isTakenWhole reports whether a template uses the map of this name itself, as with toYaml, range or with.
func isTakenWhole(code []string, name string) bool {
	isEnd := func(next byte) bool { return !isWordByte(next) && next != '.' }
	return occursIn(code, "."+name, isEnd) || occursIn(code, `"`+name+`"`, isEnd)
}

func occursIn(code []string, text string, mayFollow func(next byte) bool) bool {
	for _, rest := range code {
		for {
			var found bool
			if _, rest, found = strings.Cut(rest, text); !found {
				break
			}
			if rest == "" || mayFollow(rest[0]) {
				return true
			}
		}
	}
	return false
}

func isWordByte(c byte) bool {
	return c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}
