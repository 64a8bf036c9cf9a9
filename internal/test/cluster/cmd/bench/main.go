// Command bench times the provider beside HashiCorp's Helm provider and the Helm CLI,
// on the test cluster, and prints a table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

type options struct {
	rows  string
	runs  int
	peers bool
}

func main() {
	var o options
	allRows := strings.Join(namesOf(rows), ",")
	flag.StringVar(&o.rows, "rows", "", "the rows to measure, with commas between them (default: "+allRows+")")
	flag.IntVar(&o.runs, "runs", 5, fmt.Sprintf("how often each is measured; a create at most %d times", mostCreates))
	flag.BoolVar(&o.peers, "peers", true, "measure the Helm provider and the Helm CLI too")
	flag.Parse()
	ctx, stop := child.UntilInterrupted()
	err := run(ctx, o)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	chosen, err := choose(o.rows)
	if err != nil {
		return err
	}
	if o.runs < 1 {
		return fmt.Errorf("the number of runs is %d, and must be at least 1", o.runs)
	}
	s := &stage{options: o}
	defer s.stop()
	if err := s.start(ctx); err != nil {
		return err
	}
	var results []result
	for _, r := range chosen {
		fmt.Fprintln(os.Stderr, "Measuring", r.name)
		var found []result
		if found, err = r.measure(s, ctx); err != nil {
			err = fmt.Errorf("%s: %w", r.name, err)
			break
		}
		results = append(results, found...)
	}
	fmt.Printf("\n%s/%s, %d cores. Times are the median, and the least and the most.\n\n%s", runtime.GOOS,
		runtime.GOARCH, runtime.NumCPU(), table(results))
	return err
}
