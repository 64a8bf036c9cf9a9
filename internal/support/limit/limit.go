// Package limit states how much rendered content may ask for. Each limit is far
// above what real repositories need, and all but RenderTime and WorkerMemory are
// counts, so that they do not depend on the machine.
package limit

import (
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const mib = 1 << 20

// Files and repositories.
const (
	FileSize = 64 * mib
	// SourceBytes and SourceEntries bound what one application reads and lists, through
	// links each time. SourceBytes also bounds its objects.
	SourceBytes   = 512 * mib
	SourceEntries = 500_000
	// Downloads counts the files that one application names by URL.
	Downloads = 1_000
	// GitListing bounds the list of a commit's files, or of a repository's refs.
	GitListing = 256 * mib
)

// Downloads and archives.
const (
	ChartIndex       = 256 * mib
	OCIManifest      = 4 * mib
	ForgeReply       = 64 * mib
	Archive          = 128 * mib
	ArtifactUnpacked = 256 * mib
	// ChartUnpacked, ChartArchives and ChartFiles count a chart's dependencies too.
	ChartUnpacked = 100 * mib
	ChartArchives = 500
	ChartFiles    = 20_000
	// Subcharts counts each alias, at every level.
	Subcharts = 2_000
)

// YAML and JSON.
const (
	DocumentSize = 16 * mib
	// AliasGrowth is what its aliases may add to a document.
	AliasGrowth = 16 * mib
	Nesting     = 1_000
)

// Templates, Kustomize and Jsonnet.
const (
	// Output bounds what a chart, a build or a Jsonnet file prints, and any one value in a template.
	Output = 64 * mib
	// TemplateWork bounds all that templates print and hand to functions.
	TemplateWork = 512 * mib
	// TemplateSteps counts the turns of loops and the calls of templates.
	TemplateSteps   = 1_000_000
	TemplateActions = 100_000
	TemplateDepth   = 1_500
	TplDepth        = 100
	// Kustomizations counts each time that one is included.
	Kustomizations = 10_000
	RenderTime     = 5 * time.Minute
	WorkerMemory   = 2048 * mib
)

// Sets and trees.
const (
	Rows         = 100_000
	SetSize      = 512 * mib
	Applications = 50_000
	TreeDepth    = 20
	TreeSize     = 4096 * mib
	// ResourceState bounds one Terraform resource. A provider takes messages of 256 MiB, and a plan's has the state
	// twice. The rest is room for drift and private state.
	ResourceState = 120 * mib
)

// Flux's objects.
const (
	// FluxSources bounds the sources that one object's files come through, each time that one is included.
	FluxSources  = 200
	IgnoreRules  = 10_000
	Permutations = 10_000
)

// ErrExceeded marks the errors of Exceeded. They hold no content, and so are fit
// to show when a render has real secrets.
var ErrExceeded = errors.New("which is the limit")

// Exceeded returns a refusal. Its text names the limit and ends in its value.
func Exceeded(format string, args ...any) error {
	return refusal{hint.With(fmt.Errorf("%s, %w", fmt.Sprintf(format, args...), ErrExceeded),
		"Look for a loop or a repetition that was not meant, or split the content up. "+
			"The guide on untrusted content lists the limits.")}
}

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// In returns the refusal that err wraps, without the words around it, or nil.
func In(err error) error {
	if found, ok := errors.AsType[refusal](err); ok {
		return found
	}
	return nil
}

// MiB prints a limit in bytes.
func MiB(bytes int64) string { return fmt.Sprintf("%d MiB", bytes/mib) }

// ValueTooLarge is the refusal of one value in a template that is larger than Output.
func ValueTooLarge() error { return Exceeded("a value in a template has more than %s", MiB(Output)) }

// CheckFile refuses a file by its size, before it is read.
func CheckFile(size int64) error {
	if size > FileSize {
		return Exceeded("the file has more than %s", MiB(FileSize))
	}
	return nil
}
