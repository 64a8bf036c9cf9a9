package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	namespace    = "terraformprovidergitops"
	providerType = "gitops"
	project      = "terraform-provider-" + providerType
)

// release is one version for one platform. The registries fix the names of its files.
type release struct{ version, os, arch string }

func (r release) platform() string     { return r.os + "_" + r.arch }
func (r release) archiveName() string  { return project + "_" + r.version + "_" + r.platform() + ".zip" }
func (r release) manifestName() string { return project + "_" + r.version + "_manifest.json" }
func (r release) sumsName() string     { return project + "_" + r.version + "_SHA256SUMS" }

func (r release) binaryName() string {
	if r.os == "windows" {
		return project + "_v" + r.version + ".exe"
	}
	return project + "_v" + r.version
}

func (r release) ldflags() string { return "-s -w -X main.version=" + r.version }

// build differs from "make build" in the link alone. With -trimpath, every dependency would be compiled again.
func (r release) build(binary string) error {
	command := exec.Command("go", "build", "-ldflags="+r.ldflags(), "-o", binary, ".")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("building the provider: %w", err)
	}
	return nil
}

// replaceFile leaves no half-written file, and does not disturb a program that runs from the old one.
func replaceFile(path string, mode os.FileMode, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(write(file), file.Chmod(mode), file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}

func contentOf(path string) func(io.Writer) error {
	return func(to io.Writer) error {
		from, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, from.Close())
	}
}
