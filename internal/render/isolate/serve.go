package isolate

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	maxStack = 128 << 20
	// outOfMemory is also what the runtime says.
	outOfMemory = "out of memory"
)

// serve is the life of a worker.
func serve[In, Out, Question, Answer any](work func(In, func(Question) Answer) Out) {
	// An interrupt reaches the whole process group, and is for the parent to act on.
	// On Windows, only a signal that is asked for does not end the process.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	debug.SetMaxStack(maxStack)
	decoder := gob.NewDecoder(bufio.NewReader(os.Stdin))
	reports := gob.NewEncoder(os.Stdout)
	// Whatever a library prints must not get among the reports.
	os.Stdout = os.Stderr

	orders := make(chan order[In, Answer])
	send := func(r report[Out, Question]) {
		if reports.Encode(r) != nil {
			os.Exit(1)
		}
	}
	ask := func(question Question) Answer {
		send(report[Out, Question]{Question: question})
		return (<-orders).Answer
	}
	go func() {
		for next := range orders {
			stop := watchMemory(next.Memory)
			output := work(next.Input, ask)
			stop()
			send(report[Out, Question]{IsDone: true, Output: output})
		}
	}()
	// Reading goes on during a job, to see the parent go.
	go func() {
		for {
			var next order[In, Answer]
			if decoder.Decode(&next) != nil {
				os.Exit(0)
			}
			orders <- next
		}
	}()
	select {}
}

// watchMemory ends the process once its heap is larger than most.
func watchMemory(most int64) (stop func()) {
	// Garbage is collected well before it could count.
	debug.SetMemoryLimit(most / 4 * 3)
	ticker := time.NewTicker(10 * time.Millisecond)
	stopped := make(chan struct{})
	go func() {
		defer ticker.Stop()
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			metrics.Read(heap)
			if heap[0].Value.Uint64() > uint64(most) {
				fmt.Fprintln(os.Stderr, outOfMemory)
				os.Exit(1)
			}
		}
	}()
	return func() { close(stopped) }
}
