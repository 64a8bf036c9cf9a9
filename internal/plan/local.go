package plan

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// localSources are the directories and file:// URLs that a configuration names. What it
// renders may name no others: a pull request could otherwise read any file of the runner.
type localSources struct {
	exact []string
	// parents end in a slash, and come from URLs with a template in them.
	parents []string
}

func localSourcesOf(root tree.Root) localSources {
	var generic any
	// The canonical form is JSON.
	_ = json.Unmarshal([]byte(object.Canonical(root)), &generic)
	var urls, elements []string
	eachString(generic, "", false, func(key, text string, isElement bool) {
		if key == "repoURL" {
			urls = append(urls, text)
		} else if isElement {
			elements = append(elements, text)
		}
	})
	var local localSources
	for _, url := range urls {
		switch fixed, _, templated := strings.Cut(url, "{{"); {
		case !templated:
			local.exact = append(local.exact, source.Canonical(url))
		case fixed == "":
			// A list element may hold the whole URL.
			for _, element := range elements {
				local.exact = append(local.exact, source.Canonical(element))
			}
		case strings.Contains(strings.TrimPrefix(fixed, "file://"), "/"):
			local.parents = append(local.parents, fixed[:strings.LastIndex(fixed, "/")+1])
		}
	}
	return local
}

func eachString(value any, key string, isElement bool, visit func(key, text string, isElement bool)) {
	switch value := value.(type) {
	case string:
		visit(key, value, isElement)
	case []any:
		for _, item := range value {
			eachString(item, key, isElement, visit)
		}
	case map[string]any:
		for name, item := range value {
			eachString(item, name, isElement || name == "elements", visit)
		}
	}
}

func (l localSources) allows(repoURL string) bool {
	if !source.IsLocal(repoURL) || slices.Contains(l.exact, source.Canonical(repoURL)) {
		return true
	}
	return slices.ContainsFunc(l.parents, func(parent string) bool {
		rest, found := strings.CutPrefix(repoURL, parent)
		return found && !strings.ContainsAny(rest, `\%`) && !strings.HasPrefix(path.Clean(rest), "..")
	})
}
