// Command release builds the provider for this machine, and packages or installs it.
// Releases for all platforms are made by .goreleaser.yml, under the same names.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

func main() {
	version := flag.String("version", "", "the version; default: the nearest tag's, else "+firstVersion)
	flag.Parse()
	if err := run(flag.Args(), *version); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(args []string, version string) error {
	if len(args) != 1 || args[0] != "package" && args[0] != "install" {
		return fmt.Errorf("the command is package or install, not %q", args)
	}
	version, err := chooseVersion(".", version)
	if err != nil {
		return err
	}
	r := release{version: version, os: runtime.GOOS, arch: runtime.GOARCH}
	scratch, err := os.MkdirTemp("", project+"-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	binary := filepath.Join(scratch, r.binaryName())
	if err := r.build(binary); err != nil {
		return err
	}
	if args[0] == "package" {
		return r.pack(os.Stdout, ".", binary, "dist")
	}
	plugins, err := pluginDir()
	if err != nil {
		return err
	}
	return r.install(os.Stdout, binary, plugins)
}
