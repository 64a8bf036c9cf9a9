package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// IdleField is a field of one of Argo CD's manifests that is set, and that the provider does not act on.
type IdleField struct {
	// Sentence names the field, and says what happens instead.
	Sentence string
	// OfSync reports that the field does not bear on rendering, so that it works wherever Argo CD gets the manifest.
	OfSync bool
}

// idleRule is a field that is idle when it has any value, or only when it is false.
type idleRule struct {
	path, instead   string
	ofSync, whenOff bool
}

const (
	onlyDescribes = "it is for Argo CD's own pages"
	noApplication = "no Application is written"
)

var (
	idleInApplication = []idleRule{
		{path: "operation", ofSync: true, instead: "each apply syncs"},
		{path: "spec.info", ofSync: true, instead: onlyDescribes},
		{path: "spec.revisionHistoryLimit", ofSync: true, instead: "only the last successful apply is kept"},
		{path: "spec.syncPolicy.retry.refresh", ofSync: true, instead: "a retry applies the revision of the plan"},
		{
			path: "spec.syncPolicy.automated.selfHeal", ofSync: true, whenOff: true,
			instead: "an apply heals drift, unless sync_policy.self_heal is false",
		},
		{
			path: "spec.syncPolicy.automated.enabled", ofSync: true, whenOff: true,
			instead: "it turns off automated.prune, and an apply syncs the application unless exclude_applications has it",
		},
	}
	idleInSource = []idleRule{
		{path: "name", ofSync: true, instead: onlyDescribes},
		{path: "helm.version", instead: "helm_version, or --helm-version, chooses Helm"},
		{path: "helm.passCredentials", instead: "a login goes only to its own host, so give the chart's host a login too"},
		{path: "kustomize.version", instead: "the built-in Kustomize 5 renders the source"},
	}
	idleInSet = []idleRule{
		{path: "spec.preservedFields", ofSync: true, instead: noApplication},
		{path: "spec.ignoreApplicationDifferences", ofSync: true, instead: noApplication},
		{path: "spec.applyNestedSelectors", whenOff: true, instead: "as in Argo CD 3, nested selectors always hold"},
	}
	idleInGenerator = []idleRule{
		{path: "requeueAfterSeconds", ofSync: true, instead: "generators run in each plan"},
	}
)

func idleFieldsOfApplication(manifest map[string]any, application Application) []IdleField {
	idle := findIdle(nil, manifest, idleInApplication)
	fields := object.Map(manifest, "spec")
	sources := object.Maps(fields["sources"])
	single := object.Map(fields, "source")
	if len(sources) == 0 {
		sources = append(sources, single)
	} else if len(single) > 0 {
		idle = append(idle, IdleField{Sentence: "spec.source has no effect: as in Argo CD, spec.sources replaces it."})
	}
	for _, source := range sources {
		idle = findIdle(idle, source, idleInSource)
	}
	for _, source := range application.Sources {
		if source.TagPrefix != "" && source.GitRevision() == source.TargetRevision {
			idle = append(idle, IdleField{
				Sentence: "tagPrefix has no effect: it needs a git repository, and a version or a range as targetRevision.",
			})
		}
	}
	return idle
}

func idleFieldsOfSet(manifest map[string]any) []IdleField {
	return findIdleInGenerators(findIdle(nil, manifest, idleInSet), object.Map(manifest, "spec"))
}

func findIdleInGenerators(idle []IdleField, parent map[string]any) []IdleField {
	for _, generator := range object.Maps(parent["generators"]) {
		for kind := range generator {
			settings := object.Map(generator, kind)
			idle = findIdleInGenerators(findIdle(idle, settings, idleInGenerator), settings)
		}
	}
	return idle
}

// findIdle adds to idle those of the rules' fields that are set.
func findIdle(idle []IdleField, fields map[string]any, rules []idleRule) []IdleField {
	for _, rule := range rules {
		names := strings.Split(rule.path, ".")
		last := len(names) - 1
		value := object.Map(fields, names[:last]...)[names[last]]
		subject := strings.TrimPrefix(rule.path, "spec.")
		switch {
		case rule.whenOff && value == false:
			subject += " = false"
		case rule.whenOff || object.WithoutZeros(value) == nil:
			continue
		case names[last] == "version":
			version, _ := value.(string)
			subject += " = " + version
		case rule.path == "name":
			subject = "A source's name"
		}
		found := IdleField{Sentence: fmt.Sprintf("%s is not acted on: %s.", subject, rule.instead), OfSync: rule.ofSync}
		if !slices.Contains(idle, found) {
			idle = append(idle, found)
		}
	}
	return idle
}
