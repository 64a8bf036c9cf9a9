package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

// sample is the cost of one run.
type sample struct {
	// cpu is that of the command and its children, so for Terraform the provider's too, and not the cluster's.
	wall, cpu time.Duration
	// memory is the peak of the largest of those processes, in bytes. It is 0 where the system does not say.
	memory int64
	// requests is 0 unless they went through the proxy.
	requests int
	// fetched is the bytes that came from git, where they are counted.
	fetched int64
}

func (s sample) plus(other sample) sample {
	return sample{
		wall: s.wall + other.wall, cpu: s.cpu + other.cpu, memory: max(s.memory, other.memory),
		requests: s.requests + other.requests, fetched: s.fetched + other.fetched,
	}
}

// timed runs a command, which has to succeed and to print proof of its work.
func timed(command *exec.Cmd, proof string) (sample, error) {
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
	started := time.Now()
	err := child.Run(command)
	wall := time.Since(started)
	if err == nil && !strings.Contains(output.String(), proof) {
		err = fmt.Errorf("it does not print %q", proof)
	}
	if err != nil {
		text := output.String()
		return sample{}, fmt.Errorf("%s: %w\n%s", command, err, text[max(0, len(text)-4000):])
	}
	state := command.ProcessState
	return sample{wall: wall, cpu: state.UserTime() + state.SystemTime(), memory: peakMemory(state)}, nil
}

// series is the runs of one contender.
type series struct {
	name    string
	run     func() (sample, error)
	samples []sample
}

// alternate has the contenders take turns, so that what disturbs the machine disturbs them all.
func alternate(runs int, contenders ...*series) error {
	for range runs {
		for _, contender := range contenders {
			one, err := contender.run()
			if err != nil {
				return fmt.Errorf("%s: %w", contender.name, err)
			}
			contender.samples = append(contender.samples, one)
		}
	}
	return nil
}
