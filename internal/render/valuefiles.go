package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const missingValueFileHint = "Correct the entry of value_files, " +
	"or set ignore_missing_value_files if the file is optional."

type valueFile struct {
	files    repository.Files
	path     string
	fromGlob bool
	// url is set in place of the others for a file on the web.
	url string
}

func (f valueFile) name() string { return cmp.Or(f.url, f.files.Name(f.path)) }

// valueFiles reads a chart's value files, weakest first. A file counts once:
// where it is first listed by name, or else where a glob first matches it.
func (r renderer) valueFiles(ctx context.Context, c checkout, options spec.Helm) ([]helm.ValuesText, error) {
	var found []valueFile
	listed := map[string]bool{}
	for _, written := range options.ValueFiles {
		matches, err := r.matchValueFiles(ctx, c, written)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 && !options.IgnoreMissingValueFiles {
			return nil, hint.With(fmt.Errorf("%s: no value file matches %s", c.dir, written), missingValueFileHint)
		}
		for _, match := range matches {
			listed[match.name()] = listed[match.name()] || !match.fromGlob
		}
		found = append(found, matches...)
	}

	var texts []helm.ValuesText
	seen := map[string]bool{}
	for _, file := range found {
		countsElsewhere := file.fromGlob && listed[file.name()]
		if seen[file.name()] || countsElsewhere {
			continue
		}
		seen[file.name()] = true
		if file.url != "" {
			// As in Argo CD, such a file is never optional.
			data, err := r.download(ctx, file.url)
			if err != nil {
				return nil, fmt.Errorf("a value file: %w", err)
			}
			texts = append(texts, helm.ValuesText{Name: repository.DisplayURL(file.url), Data: data})
			continue
		}
		data, err := file.files.Read(file.path)
		if errors.Is(err, fs.ErrNotExist) && options.IgnoreMissingValueFiles {
			continue
		}
		if err != nil {
			return nil, hint.With(fmt.Errorf("value file %w", err), missingValueFileHint)
		}
		texts = append(texts, helm.ValuesText{Name: file.name(), Data: data})
	}
	return texts, nil
}

func (r renderer) matchValueFiles(ctx context.Context, c checkout, written string) ([]valueFile, error) {
	at, err := r.locate(ctx, c, written)
	if err != nil {
		return nil, err
	}
	if at.url != "" {
		return []valueFile{{url: at.url}}, nil
	}
	if !strings.ContainsAny(at.path, "*?[") {
		file, err := repository.Join(at.base, at.path)
		return []valueFile{{files: at.files, path: file}}, err
	}
	paths, err := at.files.Glob(at.base, at.path)
	matches := make([]valueFile, len(paths))
	for i, file := range paths {
		matches[i] = valueFile{files: at.files, path: file, fromGlob: true}
	}
	return matches, err
}
