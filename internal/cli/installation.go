package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// installation holds the options that say how Argo CD is set up.
type installation struct {
	settingsFile                string
	plugins, discover, rowFiles []string
}

func (i *installation) declare(flags *pflag.FlagSet) {
	flags.StringVar(&i.settingsFile, "argocd-settings", "",
		"a `FILE` with the ConfigMap argocd-cm (default for diff: the settings in the repository)")
	flags.StringArrayVar(&i.plugins, "plugin", nil, "run a config management plugin, given as `NAME=PROGRAM`")
	flags.StringArrayVar(&i.discover, "plugin-discover", nil,
		"also run a plugin for the sources that have a file, given as `NAME=GLOB`")
	flags.StringArrayVar(&i.rowFiles, "plugin-rows", nil,
		"the rows of the plugin generator that names a ConfigMap, as `NAME=FILE`")
}

func (i *installation) read(p Process) (given plan.Installation, err error) {
	if i.settingsFile != "" {
		if given.Settings, err = readSettings(p, i.settingsFile); err != nil {
			return given, fmt.Errorf("--argocd-settings: %w", err)
		}
	}
	if given.Plugins, err = i.programs(p); err != nil {
		return given, err
	}
	given.PluginRows = map[string]json.RawMessage{}
	for _, option := range i.rowFiles {
		name, file, _ := strings.Cut(option, "=")
		if name == "" || file == "" {
			return given, fmt.Errorf("--plugin-rows is %q, not NAME=FILE", option)
		}
		text, err := os.ReadFile(p.path(file))
		if err == nil {
			given.PluginRows[name], err = appset.ParsePluginRows(file, text)
		}
		if err != nil {
			return given, fmt.Errorf("--plugin-rows: %w", err)
		}
	}
	return given, nil
}

func readSettings(p Process, file string) (*argocm.Settings, error) {
	text, err := os.ReadFile(p.path(file))
	if err != nil {
		return nil, err
	}
	settings, err := argocm.Parse(file, text)
	return &settings, err
}

func (i *installation) programs(p Process) (programs []plugin.Program, err error) {
	for _, option := range i.plugins {
		name, line, _ := strings.Cut(option, "=")
		// A path may have spaces of its own.
		command := []string{line}
		if _, err := os.Stat(p.path(line)); err != nil {
			command = strings.Fields(line)
		}
		if name == "" || strings.TrimSpace(line) == "" {
			return nil, fmt.Errorf("--plugin is %q, not NAME=PROGRAM", option)
		}
		if filepath.Base(command[0]) != command[0] {
			command[0] = p.path(command[0])
		}
		programs = append(programs, plugin.Program{Name: name, Command: command})
	}
	for _, option := range i.discover {
		name, glob, _ := strings.Cut(option, "=")
		at := slices.IndexFunc(programs, func(program plugin.Program) bool { return program.Name == name })
		if at < 0 || glob == "" {
			return nil, fmt.Errorf("--plugin-discover is %q, not NAME=GLOB with the name of a --plugin", option)
		}
		programs[at].Discover = glob
		if err := programs[at].Validate(); err != nil {
			return nil, err
		}
	}
	return programs, nil
}
