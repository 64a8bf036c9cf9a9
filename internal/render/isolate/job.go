// Package isolate runs a library in a copy of this process. Kustomize and Jsonnet
// cannot be interrupted, and a few lines make either take all memory or overflow
// the stack. Only a process can be stopped then.
//
// A worker has an empty environment, and asks its parent for each file. It serves
// one job after another, and ends with its parent.
package isolate

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// jobVariable names, in a worker, the job that it serves.
const jobVariable = "GITOPS_RENDER_WORKER"

// Job is work from In to Out, which may put questions to its caller on the way.
// All four types must survive encoding/gob.
type Job[In, Out, Question, Answer any] struct {
	name  string
	slots chan struct{}

	lock sync.Mutex
	idle []*worker
}

// order is a message to a worker: the start of a job, or an answer.
type order[In, Answer any] struct {
	Input  In
	Memory int64
	Answer Answer
}

// report is a message from a worker: a question, or the end of a job.
type report[Out, Question any] struct {
	IsDone   bool
	Question Question
	Output   Out
}

// Define must be called to initialise a package-level variable. In a worker for this job it never
// returns, so that any program which links the package can be its own worker.
func Define[In, Out, Question, Answer any](
	name string, work func(In, func(Question) Answer) Out,
) *Job[In, Out, Question, Answer] {
	if os.Getenv(jobVariable) == name {
		serve(work)
	}
	const maxWorkers = 4
	slots := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))
	return &Job[In, Out, Question, Answer]{name: name, slots: slots}
}

// Run has a worker do the job, within the limits on time and memory. An error
// from answer ends it.
func (j *Job[In, Out, Question, Answer]) Run(
	ctx context.Context, input In, answer func(Question) (Answer, error),
) (none Out, _ error) {
	select {
	case j.slots <- struct{}{}:
		defer func() { <-j.slots }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	w, err := j.take()
	if err != nil {
		return none, hint.With(fmt.Errorf("cannot start a process for %s: %w", j.name, err),
			"Check that the provider's own file can be run.")
	}
	ctx, cancel := limit.Timed(ctx)
	defer cancel()
	cancelKill := context.AfterFunc(ctx, w.kill)
	next := order[In, Answer]{Input: input, Memory: limit.BudgetOf(ctx).Memory}
	for {
		var said report[Out, Question]
		if err := w.orders.Encode(next); err != nil {
			return none, j.causeOfEnd(ctx, w)
		}
		if err := w.reports.Decode(&said); err != nil {
			return none, j.causeOfEnd(ctx, w)
		}
		if said.IsDone {
			isAlive := cancelKill()
			j.putBack(w, isAlive)
			return said.Output, nil
		}
		next = order[In, Answer]{}
		if next.Answer, err = answer(said.Question); err != nil {
			w.end()
			return none, err
		}
	}
}

func (j *Job[In, Out, Question, Answer]) take() (*worker, error) {
	j.lock.Lock()
	defer j.lock.Unlock()
	if len(j.idle) == 0 {
		return start(j.name)
	}
	// The last one used has its caches filled.
	w := j.idle[len(j.idle)-1]
	j.idle = j.idle[:len(j.idle)-1]
	return w, nil
}

func (j *Job[In, Out, Question, Answer]) putBack(w *worker, isAlive bool) {
	if !isAlive {
		w.end()
		return
	}
	j.lock.Lock()
	defer j.lock.Unlock()
	j.idle = append(j.idle, w)
}

func (j *Job[In, Out, Question, Answer]) causeOfEnd(ctx context.Context, w *worker) error {
	w.end()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case w.exitReason.isOutOfStack:
		return limit.Exceeded("%s recurses through more than %s of stack", j.name, limit.MiB(maxStack))
	case w.exitReason.isOutOfMemory:
		return limit.Exceeded("%s needs more than %s of memory", j.name, limit.MiB(limit.BudgetOf(ctx).Memory))
	}
	return hint.With(fmt.Errorf("the process for %s has stopped (%s)", j.name, w.process.ProcessState),
		"Check that the machine has memory to spare, and that the source renders with the program itself.")
}

type worker struct {
	process    *exec.Cmd
	orders     *gob.Encoder
	reports    *gob.Decoder
	exitReason exitReason
}

func start(job string) (*worker, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.Command(self)}
	w.process.Env = []string{jobVariable + "=" + job}
	w.process.Stderr = &w.exitReason
	orders, inErr := w.process.StdinPipe()
	reports, outErr := w.process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	w.orders = gob.NewEncoder(orders)
	w.reports = gob.NewDecoder(reports)
	return w, w.process.Start()
}

// executable prefers a name that holds even if terraform init has replaced the file.
func executable() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil && runtime.GOOS == "linux" {
		return running, nil
	}
	return os.Executable()
}

func (w *worker) kill() { _ = w.process.Process.Kill() }

func (w *worker) end() {
	w.kill()
	_ = w.process.Wait() // it was killed
}

// exitReason reads why a worker has ended. It keeps no text, which may hold content.
type exitReason struct{ isOutOfMemory, isOutOfStack bool }

func (e *exitReason) Write(p []byte) (int, error) {
	text := string(p)
	if strings.Contains(text, outOfMemory) || strings.Contains(text, "cannot allocate memory") {
		e.isOutOfMemory = true
	}
	if strings.Contains(text, "stack overflow") {
		e.isOutOfStack = true
	}
	return len(p), nil
}
