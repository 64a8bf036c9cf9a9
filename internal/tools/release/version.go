package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

// firstVersion is no snapshot, because "terraform init" passes over 0.0.0 and every prerelease.
const firstVersion = "0.1.0"

// chooseVersion returns wanted, else the tag on the commit at root, else the nearest that is no prerelease.
func chooseVersion(root, wanted string) (string, error) {
	if wanted == "" {
		wanted = taggedVersion(root)
	}
	version := strings.TrimPrefix(wanted, "v")
	if semver.Canonical("v"+version) != "v"+version {
		return "", fmt.Errorf("%q is not a version; set one such as VERSION=1.2.3", wanted)
	}
	return version, nil
}

func taggedVersion(root string) string {
	// An unpacked archive may lie within another repository, whose tags are not ours.
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		return firstVersion
	}
	for _, option := range []string{"--exact-match", "--exclude=*-*"} {
		describe := exec.Command("git", "-C", root, "describe", "--tags", "--abbrev=0", "--match=v[0-9]*.*.*", option)
		if tag, err := describe.Output(); err == nil {
			return strings.TrimSpace(string(tag))
		}
	}
	return firstVersion
}
