package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// runTests is go test, and keeps the test binaries under .dev/tests. Left alone, go test links every binary again at
// each run, which takes longer than the unit tests themselves. A kept one is linked only when its code has changed.
func runTests(ctx context.Context, report io.Writer, patterns, flags []string) error {
	const withTests = "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}"
	list := exec.CommandContext(ctx, "go", append([]string{"list", "-f", withTests}, patterns...)...)
	list.Stderr = os.Stderr
	listed, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	packages := strings.Fields(string(listed))
	if len(packages) == 0 {
		return fmt.Errorf("there are no tests in %q", patterns)
	}
	var failure error
	for i, batch := range batchesOf(packages) {
		dir := fmt.Sprintf(".dev/tests/%d/", i+1)
		test := exec.CommandContext(ctx, "go", slices.Concat([]string{"test", "-o", dir}, batch, flags)...)
		// A go test that is killed leaves its temporary files.
		test.Cancel = func() error { return test.Process.Signal(os.Interrupt) }
		test.Stdout, test.Stderr = report, os.Stderr
		if err := test.Run(); err != nil {
			failure = errors.New("tests have failed; look for FAIL above")
		}
	}
	return failure
}

// batchesOf splits packages so that no two in a batch end in the same name, since a binary has only that name.
// The last of each name is in the first batch, so that the slow packages under internal/test run beside the rest.
func batchesOf(packages []string) [][]string {
	var batches [][]string
	seen := map[string]int{}
	for _, importPath := range slices.Backward(packages) {
		name := path.Base(importPath)
		i := seen[name]
		seen[name]++
		if i == len(batches) {
			batches = append(batches, nil)
		}
		batches[i] = slices.Insert(batches[i], 0, importPath)
	}
	return batches
}
