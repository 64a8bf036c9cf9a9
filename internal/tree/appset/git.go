package appset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

func (g *generation) gitRows(ctx context.Context, at string, git spec.GitGenerator) ([]row, error) {
	files, err := g.env.Files(ctx, git.RepoURL, git.Revision)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	read := g.fileRows
	if len(git.Directories) > 0 {
		read = g.directoryRows
	}
	rows, err := read(files, git)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	return rows, g.addValues(at, rows, git.Values)
}

func (g *generation) directoryRows(files fs.FS, git spec.GitGenerator) ([]row, error) {
	directories, err := findDirectories(files, git.Directories)
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(directories))
	for i, directory := range directories {
		rows[i] = row{directory, parameters{}}
		g.addPath(rows[i].parameters, git.PathParamPrefix, directory, "")
	}
	return rows, nil
}

func (g *generation) fileRows(files fs.FS, git spec.GitGenerator) ([]row, error) {
	names, err := findFiles(files, git.Files)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, name := range names {
		found, err := rowsInFile(files, name)
		if err == nil {
			err = checkRowCount(name, len(rows)+len(found))
		}
		if err != nil {
			return nil, err
		}
		for _, row := range found {
			if !g.set.GoTemplate {
				row.parameters = legacyParameters(row.parameters)
			}
			g.addPath(row.parameters, git.PathParamPrefix, path.Dir(name), path.Base(name))
			if err := g.countRow(row); err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// rowsInFile returns a row for a map or an empty file, and one for each map of a list.
func rowsInFile(files fs.FS, name string) ([]row, error) {
	const advice = "Correct the file, or leave it out with an exclude entry. In files, * also matches across directories."
	text, err := limit.ReadFile(files, name)
	if errors.Is(err, limit.ErrExceeded) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	if err != nil {
		return nil, hint.With(err, advice)
	}
	content, err := parseYAML(name, text)
	if err != nil {
		return nil, err
	}
	_, isList := content.([]any)
	if !isList {
		content = []any{content}
	}
	all, err := parametersOf(content)
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s is neither a map nor a list of maps", name), advice)
	}
	rows := make([]row, len(all))
	for i := range all {
		rows[i] = row{name, all[i]}
		if isList {
			rows[i].name = fmt.Sprintf("%s[%d]", name, i)
		}
	}
	return rows, nil
}

// addPath adds the parameters of a directory and, unless it is "", of a file in it.
func (g *generation) addPath(to parameters, prefix, directory, file string) {
	names := parameters{"basename": path.Base(directory), "basenameNormalized": normalize(path.Base(directory))}
	if file != "" {
		names["filename"] = file
		names["filenameNormalized"] = normalize(file)
	}
	segments := strings.Split(directory, "/")
	if g.set.GoTemplate {
		names["path"] = directory
		names["segments"] = segments
		if prefix == "" {
			to["path"] = names
		} else {
			to[prefix] = parameters{"path": names}
		}
		return
	}
	key := "path"
	if prefix != "" {
		key = prefix + ".path"
	}
	to[key] = directory
	for name, value := range names {
		to[key+"."+name] = value
	}
	for i, segment := range segments {
		to[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
}
