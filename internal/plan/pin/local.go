package pin

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// localSources are the directories and file:// URLs that a configuration names. What it
// renders may name no others: a pull request could otherwise read any file of the runner.
type localSources struct {
	// exact are as the configuration spells them.
	exact []string
	// prefixes are what comes before the template in a URL that has one.
	prefixes []string
}

func localSourcesOf(root tree.Root) localSources {
	var generic any
	// The canonical form is JSON.
	_ = json.Unmarshal([]byte(object.Canonical(root)), &generic)
	var urls []string
	elements := map[string][]string{}
	eachString(generic, "", false, func(key, text string, isElement bool) {
		if key == "repoURL" {
			urls = append(urls, text)
		} else if isElement {
			elements[key] = append(elements[key], text)
		}
	})
	var local localSources
	for _, url := range urls {
		fixed, _, templated := strings.Cut(url, "{{")
		switch {
		case !templated:
			local.exact = append(local.exact, url)
		case fixed == "":
			// A list element may hold the whole URL. Its other fields, such as a path of /, name no source.
			for key, texts := range elements {
				if regexp.MustCompile(`\b` + regexp.QuoteMeta(key) + `\b`).MatchString(url) {
					local.exact = append(local.exact, texts...)
				}
			}
		case strings.Contains(strings.TrimPrefix(fixed, "file://"), "/"):
			local.prefixes = append(local.prefixes, fixed)
		}
	}
	return local
}

var wholeHost = regexp.MustCompile(`^\w+://[^/]+/`)

// RepositoriesOf returns the repositories that a root names. Of a URL with a template, it returns the part before
// that, if that has the whole host.
func RepositoriesOf(root tree.Root) []string {
	named := localSourcesOf(root)
	lacksHost := func(prefix string) bool { return !wholeHost.MatchString(prefix) }
	return append(named.exact, slices.DeleteFunc(named.prefixes, lacksHost)...)
}

// eachString visits the strings of a JSON value, each with the key that it is under and whether it is part of a
// list generator's elements.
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
	if !source.IsLocal(repoURL) || slices.Contains(l.exact, repoURL) {
		return true
	}
	isNamed := func(named string) bool { return source.Canonical(named) == source.Canonical(repoURL) }
	if !turnsBack(repoURL) && slices.ContainsFunc(l.exact, isNamed) {
		return true
	}
	return slices.ContainsFunc(l.prefixes, func(prefix string) bool { return isBelow(prefix, repoURL) })
}

// turnsBack reports whether a path has .. after a name. If the name is a symbolic link, the path is not where it
// seems to be.
func turnsBack(repoURL string) bool {
	elements := strings.FieldsFunc(repoURL, func(r rune) bool { return r == '/' || r == '\\' })
	first := slices.IndexFunc(elements, func(element string) bool { return element != "." && element != ".." })
	return first >= 0 && slices.Contains(elements[first:], "..")
}

// isBelow reports whether what follows the prefix stays in its directory, on disk too.
func isBelow(prefix, repoURL string) bool {
	if !strings.HasPrefix(repoURL, prefix) {
		return false
	}
	split := strings.LastIndex(prefix, "/") + 1
	parent := strings.TrimPrefix(repoURL[:split], "file://")
	rest := repoURL[split:]
	if strings.ContainsAny(rest, `\%`) || slices.Contains(strings.Split(rest, "/"), "..") {
		return false
	}
	files, err := source.OpenDirectory(parent)
	if err != nil {
		// Nothing is there to be read, as the fetch will say.
		return true
	}
	_, err = fs.Stat(files, path.Join(".", rest))
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
