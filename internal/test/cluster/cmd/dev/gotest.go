package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const binariesDir = ".dev/tests"

// runTests runs go test so that it keeps the test binaries in binariesDir. Left alone, go test links every binary again
// at each run, which takes longer than the unit tests themselves. A kept one is linked only when its code has changed.
func runTests(ctx context.Context, report io.Writer, patterns, flags []string) error {
	if len(patterns) == 0 {
		return errors.New("PACKAGES names no package that this target tests")
	}
	if err := os.MkdirAll(binariesDir, 0o755); err != nil {
		return err
	}
	lock := flock.New(path.Join(binariesDir, "lock"))
	defer func() { _ = lock.Close() }()
	isAlone, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !isAlone {
		// Two runs could replace each other's binaries, and one package would then get another's result.
		return goTest(ctx, report, slices.Concat(patterns, flags))
	}
	list := exec.CommandContext(ctx, "go", append([]string{"list"}, patterns...)...)
	list.Stderr = os.Stderr
	packages, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	var failure error
	for i, batch := range batchesOf(strings.Fields(string(packages))) {
		keep := []string{"-o", fmt.Sprintf("%s/%d/", binariesDir, i+1)}
		failure = cmp.Or(goTest(ctx, report, slices.Concat(keep, batch, flags)), failure)
	}
	return failure
}

func goTest(ctx context.Context, report io.Writer, args []string) error {
	test := exec.CommandContext(ctx, "go", append([]string{"test"}, args...)...)
	// A go test that is killed leaves its temporary files.
	test.Cancel = func() error { return test.Process.Signal(os.Interrupt) }
	test.Stdout, test.Stderr = report, os.Stderr
	if err := test.Run(); err != nil {
		return fmt.Errorf("go test has failed above: %w", err)
	}
	return nil
}

// batchesOf splits packages so that no two in a batch end in the same name, since go test names a binary after that.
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
