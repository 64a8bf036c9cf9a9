package render

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Artifacts keeps the artifacts of one tree, since hundreds of Flux's objects may share a source.
type Artifacts struct{ made, rules sync.Map }

// madeArtifact is the files of one of Flux's sources. Nothing changes it.
type madeArtifact struct {
	set artifact.Set
	fs  fs.FS
	// omissions are the files that the source has, and its artifact lacks.
	omissions []omission
	// prefix is that of its files in messages.
	prefix string
	// revision is the commit, the digest or the chart's version. It is empty if it cannot be known.
	revision string
}

// omission is the files that one rule keeps out of an artifact.
type omission struct {
	names []string
	// hint is the next step for a build that needs one of the files, with %s for its path.
	hint string
}

const (
	ignoredHint = "The repository has %s, and Flux ignores it. " +
		"Add a line for it that starts with ! to .sourceignore, or replace it if it is a symbolic link."
	sparseHint    = "The repository has %s, and the GitRepository does not check it out. Add it to spec.sparseCheckout."
	generatedHint = "The ArtifactGenerator copies %s, and Flux leaves such names out of every generated artifact. " +
		"Copy it to another name."
)

// artifact returns the files of a source.
func (r renderer) artifact(ctx context.Context, source spec.Artifact) (*madeArtifact, error) {
	build := sync.OnceValues(func() (*madeArtifact, error) {
		made, err := r.makeArtifact(ctx, source)
		if err != nil {
			return nil, err
		}
		made.fs = made.set.FS()
		return made, nil
	})
	if r.env.Artifacts != nil {
		first, _ := r.env.Artifacts.made.LoadOrStore(object.Digest(source), build)
		build = first.(func() (*madeArtifact, error))
	}
	return build()
}

func (r renderer) makeArtifact(ctx context.Context, source spec.Artifact) (*madeArtifact, error) {
	switch {
	case source.Git != nil:
		return r.gitArtifact(ctx, source.Git)
	case source.OCI != nil:
		return r.ociArtifact(ctx, source.OCI)
	case source.Chart != nil:
		return r.chartArtifact(ctx, source.Chart)
	}
	return r.generatedArtifact(ctx, source.Generated)
}

func (r renderer) filesOf(made *madeArtifact) repository.Files {
	return repository.Files{FS: made.fs, Prefix: made.prefix, Reading: r.reading}
}

// explain says so if a build has failed on a file that only Flux does not see.
func (m *madeArtifact) explain(err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	missing, _, _ := strings.Cut(err.Error(), " does not exist")
	missing = strings.TrimPrefix(missing[strings.LastIndex(missing, " ")+1:], m.prefix)
	isCause := func(name string) bool { return repository.Within(missing, name) || repository.Within(name, missing) }
	for _, omitted := range m.omissions {
		if slices.ContainsFunc(omitted.names, isCause) {
			// The hint in err is about a misspelt path, so only its text is kept.
			return hint.With(errors.New(err.Error()), omitted.hint, missing)
		}
	}
	return err
}

func (r renderer) gitArtifact(ctx context.Context, git *spec.GitArtifact) (*madeArtifact, error) {
	snapshot, err := r.env.Fetcher.Fetch(ctx, git.URL, git.Revision)
	if err != nil {
		return nil, err
	}
	var submodules []string
	if !git.HasSubmodules {
		submodules = artifact.Submodules(snapshot.FS)
	}
	made := &madeArtifact{revision: snapshot.Revision}
	if git.IsUnderReview {
		made.revision = ""
	}
	if dir := artifact.Clean(git.Dir); dir != "." {
		made.prefix = dir + "/"
	}
	if made.set, err = artifact.Of(snapshot.FS, artifact.Clean(git.Dir), submodules...); err != nil {
		return nil, err
	}
	sparse := artifact.Sparse(git.SparseCheckout)
	if err := sparse.Check(snapshot.FS, artifact.Clean(git.Dir)); err != nil {
		return nil, err
	}
	// This comes first, since a .sourceignore that is not checked out does not count.
	made.omissions = append(made.omissions, omission{sparse.Remove(made.set), sparseHint})
	for _, include := range git.Includes {
		if err := r.include(ctx, made.set, include); err != nil {
			return nil, fmt.Errorf("the include at %s: %w", include.To, err)
		}
	}
	return made, made.ignore(git.Ignore)
}

func (r renderer) include(ctx context.Context, into artifact.Set, include spec.Include) error {
	other, err := r.artifact(ctx, include.Artifact)
	if err != nil {
		return err
	}
	from, to := artifact.Clean(include.From), artifact.Clean(include.To)
	if _, err := r.filesOf(other).Stat(from); err != nil {
		return hint.With(err, "Correct its fromPath.")
	}
	if file, isFile := other.set[from]; isFile && to != "." {
		return into.Add(".", artifact.Set{to: file})
	}
	return into.Add(to, other.set.Below(from))
}

func (m *madeArtifact) ignore(patterns string) error {
	rules, err := artifact.RulesOf(m.set, patterns)
	if err == nil {
		m.omissions = append(m.omissions, omission{rules.Remove(m.set), ignoredHint})
	}
	return err
}

func (r renderer) ociArtifact(ctx context.Context, oci *spec.OCIArtifact) (*madeArtifact, error) {
	if r.env.Layer == nil {
		return nil, cannotPull("an artifact", oci.URL)
	}
	snapshot, err := r.env.Layer(ctx, *oci)
	if err != nil {
		return nil, err
	}
	made := &madeArtifact{revision: snapshot.Revision, prefix: repository.DisplayURL(oci.URL) + "//"}
	if made.set, err = artifact.Of(snapshot.FS, "."); err != nil || oci.IsCopied {
		return made, err
	}
	return made, made.ignore(oci.Ignore)
}

func (r renderer) generatedArtifact(ctx context.Context, generated *spec.GeneratedArtifact) (*madeArtifact, error) {
	for _, recipe := range generated.Recipes {
		inputs := map[string]artifact.Set{}
		for _, alias := range slices.Sorted(maps.Keys(recipe.Sources)) {
			var err error
			if inputs[alias], err = r.generatorInput(ctx, recipe.Sources[alias]); err != nil {
				return nil, err
			}
		}
		set, err := artifact.Generate(generated.Name, recipe, inputs)
		if err != nil {
			return nil, fmt.Errorf("the ExternalArtifact %s: %w", generated.Name, err)
		}
		if set != nil {
			ignored := omission{artifact.DefaultRules().Remove(set), generatedHint}
			return &madeArtifact{set: set, omissions: []omission{ignored}, prefix: "@" + generated.Name + "/"}, nil
		}
	}
	return nil, hint.With(fmt.Errorf("no directory that a pathPattern matches gives the ExternalArtifact %s",
		generated.Name), "Correct the name, or add the directory.")
}

// generatorInput returns a source as a generator sees it: unpacked, and so with a HelmChart's files in the
// directory that its archive has.
func (r renderer) generatorInput(ctx context.Context, source spec.Artifact) (artifact.Set, error) {
	made, err := r.artifact(ctx, source)
	if err != nil {
		return nil, err
	}
	if source.Chart == nil {
		return made.set, nil
	}
	input := artifact.Set{}
	err = input.Add(artifact.Clean(object.String(made.chartMetadata("."), "name")), made.set)
	return input, err
}
