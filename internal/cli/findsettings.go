package cli

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// foundSettings are Argo CD's settings as the files of one side state them.
type foundSettings struct {
	settings argocm.Settings
	files    []string
	// data are the keys that settings is read from.
	data map[string]any
	// doubts are sentences about what is left out of settings.
	doubts []string
}

// findSettings gives each side the settings that its files state.
func findSettings(base, target *side) {
	var group sync.WaitGroup
	group.Go(func() { base.argoCD = base.place.findSettings() })
	target.argoCD = target.place.findSettings()
	group.Wait()
	// Argo CD deletes nothing for a new exclusion, so the base must lack those objects too.
	base.argoCD.settings.Filters = slices.Concat(base.argoCD.settings.Filters, target.argoCD.settings.Filters)
}

// findSettings passes over what it cannot read. The search for roots names that.
func (p *place) findSettings() (found foundSettings) {
	var all []map[string]string
	_ = fs.WalkDir(p.files, ".", func(name string, entry fs.DirEntry, err error) error {
		// A chart's template may be the ConfigMap.
		isAlwaysRead := name == "." || path.Base(name) == "templates"
		switch {
		case err != nil:
		case entry.IsDir() && !isAlwaysRead && p.holdsNoManifests(name):
			return fs.SkipDir
		case entry.Type().IsRegular() && !p.skips(name) && isManifestFile(name):
			text, _ := limit.ReadFile(p.files, name)
			if data := argocm.Find(text); len(data) > 0 {
				all = append(all, data)
				found.files = append(found.files, name)
			}
		}
		return nil
	})
	if len(all) == 0 {
		return found
	}
	data, disputed := argocm.Merge(all)
	for _, key := range disputed {
		found.doubts = append(found.doubts, "They disagree on "+key+", so it is not acted on.")
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if _, err := argocm.FromData(map[string]any{key: data[key]}); err != nil {
			found.doubts = append(found.doubts, "This is not acted on: "+err.Error()+".")
			delete(data, key)
		}
	}
	// Each key that is left has just been read.
	found.data = data
	found.settings, _ = argocm.FromData(data)
	return found
}

func (f foundSettings) notes() []report.Item {
	if len(f.files) == 0 {
		return nil
	}
	sentences := slices.Concat(
		[]string{"Argo CD's settings are read from " + some(f.files) + "."}, f.doubts,
		[]string{"--argocd-settings gives others."})
	return []report.Item{{Text: strings.Join(sentences, " ")}}
}
