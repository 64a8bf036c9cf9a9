package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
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

	use        sops.Use
	isOptional bool
}

func (f valueFile) name() string { return cmp.Or(f.url, f.files.Name(f.path)) }

// valueFiles reads a chart's value files, weakest first. A file counts once:
// where it is first listed by name, or else where a glob first matches it.
func (r renderer) valueFiles(ctx context.Context, c checkout, options spec.Helm) ([]helm.ValuesText, error) {
	var found []valueFile
	listed := map[string]bool{}
	for _, written := range options.ValueFiles {
		entry := parseSecretsEntry(written)
		isOptional := entry.isOptional || options.IgnoreMissingValueFiles
		matches, err := r.matchValueFiles(ctx, c, entry.path)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 && !isOptional {
			return nil, hint.With(fmt.Errorf("%s: no value file matches %s", c.dir, written), missingValueFileHint)
		}
		for _, match := range matches {
			listed[match.name()] = listed[match.name()] || !match.fromGlob
			match.use, match.isOptional = entry.use, isOptional
			found = append(found, match)
		}
	}

	var texts []helm.ValuesText
	seen := map[string]bool{}
	for _, file := range found {
		countsElsewhere := file.fromGlob && listed[file.name()]
		if seen[file.name()] || countsElsewhere {
			continue
		}
		seen[file.name()] = true
		text, err := r.readValueFile(ctx, file)
		if err == nil {
			text.Data, err = r.sops.Open(file.use, text.Name, text.Data)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// refusedSchemes warns of the value files that are read here although Argo CD's settings do not allow their scheme.
func (r renderer) refusedSchemes(c checkout, options spec.Helm) (warnings []string) {
	for _, written := range options.ValueFiles {
		if scheme := r.env.Settings.RefusedScheme(c.variables.expand(written)); scheme != "" {
			warnings = append(warnings, warncode.FieldWithoutEffect.Label(fmt.Sprintf(
				"%s: %s lacks %s, so Argo CD refuses a value file that is read here.",
				argocm.Name, argocm.SchemesKey, scheme)))
		}
	}
	return warnings
}

// readValueFile returns no data for an optional file that is missing.
func (r renderer) readValueFile(ctx context.Context, file valueFile) (helm.ValuesText, error) {
	if file.url != "" {
		// As in Argo CD, such a file is never optional.
		data, err := r.download(ctx, file.url)
		if err != nil {
			return helm.ValuesText{}, fmt.Errorf("a value file: %w", err)
		}
		return helm.ValuesText{Name: repository.DisplayURL(file.url), Data: data}, nil
	}
	data, err := file.files.Read(file.path)
	isExcused := errors.Is(err, fs.ErrNotExist) && file.isOptional
	if err != nil && !isExcused {
		return helm.ValuesText{}, hint.With(fmt.Errorf("value file %w", err), missingValueFileHint)
	}
	return helm.ValuesText{Name: file.name(), Data: data}, nil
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
