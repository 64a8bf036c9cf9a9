package render

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

var refName = regexp.MustCompile(`^[\w-]+$`)

// referencesOf returns the sources that lend their files, by "$<ref>".
func referencesOf(sources []spec.Source) (map[string]spec.Source, error) {
	refs := map[string]spec.Source{}
	for _, source := range sources {
		if source.Ref == "" {
			continue
		}
		if !refName.MatchString(source.Ref) {
			return nil, hint.With(fmt.Errorf("the ref %q is not a valid name", source.Ref),
				"Use only letters, digits, - and _.")
		}
		if _, taken := refs["$"+source.Ref]; taken {
			return nil, hint.With(fmt.Errorf("two sources have the ref %q", source.Ref), "Rename one of them.")
		}
		refs["$"+source.Ref] = source
	}
	return refs, nil
}

// location is a path that a Helm setting names, and where it starts from.
type location struct {
	files      repository.Files
	base, path string
	// url is set in place of the others for a file on the web.
	url string
}

// locate reads "$<ref>/x" from the root of that source's repository, "/x" from
// the root of the chart's, and anything else from the chart.
func (r renderer) locate(ctx context.Context, c checkout, written string) (location, error) {
	first, rest, _ := strings.Cut(written, "/")
	if lender, isRef := r.refs[first]; isRef {
		files, err := r.borrow(ctx, c, lender)
		return location{files: files, base: ".", path: c.variables.expand(rest)}, err
	}
	name, hasDollar := strings.CutPrefix(first, "$")
	isMeantAsRef := hasDollar && refName.MatchString(name) && !strings.HasPrefix(name, "ARGOCD_")
	if isMeantAsRef {
		return location{}, hint.With(fmt.Errorf("%s: no source has the ref %q", written, name),
			"Set ref = %q on the source that holds the file.", name)
	}
	expanded := c.variables.expand(written)
	if repository.IsURL(expanded) {
		return location{url: expanded}, nil
	}
	if c.whole != nil {
		// The provider reads a setting's file itself, whichever files a controller has.
		c.files.FS = c.whole
	}
	if strings.HasPrefix(expanded, "/") {
		return location{files: c.files, base: ".", path: expanded}, nil
	}
	return location{files: c.files, base: c.dir, path: expanded}, nil
}

func (r renderer) borrow(ctx context.Context, c checkout, lender spec.Source) (repository.Files, error) {
	if lender.Chart != "" || lender.RepoURL == "" {
		return repository.Files{}, hint.With(fmt.Errorf("the source with the ref %q is not a git repository "+
			"or a directory", lender.Ref),
			"Move the ref to the source that holds the file. A chart or objects source cannot lend files.")
	}
	files, revision, err := r.fetch(ctx, lender)
	if err != nil {
		return repository.Files{}, fmt.Errorf("ref %q: %w", lender.Ref, err)
	}
	isOwnRepository := c.source.Chart == "" && r.env.Fetcher.SameRepository(lender.RepoURL, c.source.RepoURL)
	if isOwnRepository && revision != c.revision {
		return repository.Files{}, hint.With(
			fmt.Errorf("the ref %q is the chart's own repository at another commit (%.8s, not %.8s)",
				lender.Ref, revision, c.revision),
			"Give both sources the same target revision.")
	}
	return repository.Files{FS: files.FS, Prefix: "$" + lender.Ref + "/", Reading: r.reading}, nil
}

// settingFile reads a file that a Helm setting names. It returns the file's name from its repository's root.
func (r renderer) settingFile(ctx context.Context, c checkout, written string) (name string, data []byte, err error) {
	at, err := r.locate(ctx, c, written)
	if err != nil {
		return "", nil, err
	}
	if at.url != "" {
		data, err = r.download(ctx, at.url)
		return repository.DisplayURL(at.url), data, err
	}
	file, err := repository.Join(at.base, at.path)
	if err != nil {
		return "", nil, err
	}
	data, err = at.files.Read(file)
	return at.files.Name(file), data, err
}
