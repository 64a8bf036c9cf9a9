package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// result is a piece of work. Its goals are for the first contender, and ratios are against the second.
type result struct {
	work       string
	contenders []*series
	goals      []goal
}

// goal is a condition on medians.
type goal struct {
	text      string
	needsPeer bool
	isMet     func(own, peer sample) bool
}

func speedUp(own, peer sample) float64 { return peer.wall.Seconds() / own.wall.Seconds() }

func faster(factor float64) goal {
	return goal{fmt.Sprintf("%g× as fast", factor), true, func(own, peer sample) bool {
		return speedUp(own, peer) >= factor
	}}
}

func atMostTimes(factor float64) goal {
	return goal{fmt.Sprintf("at most %g× as long", factor), true, func(own, peer sample) bool {
		return speedUp(peer, own) <= factor
	}}
}

func atMostTimesTheRequests(factor int) goal {
	return goal{fmt.Sprintf("at most %d× the requests", factor), true, func(own, peer sample) bool {
		return own.requests <= factor*peer.requests
	}}
}

func fewerRequestsThan(count int) goal {
	return goal{fmt.Sprintf("under %d requests", count), false, func(own, _ sample) bool {
		return own.requests < count
	}}
}

func fetchesLessThan(bytes int64) goal {
	return goal{fmt.Sprintf("under %d MB", bytes/1e6), false, func(own, _ sample) bool { return own.fetched < bytes }}
}

func quickerThan(limit time.Duration) goal {
	return goal{"under " + limit.String(), false, func(own, _ sample) bool { return own.wall < limit }}
}

// lessMemoryThan doubles the peak of the larger process, to cover Terraform and the provider together.
func lessMemoryThan(bytes int64) goal {
	return goal{fmt.Sprintf("under %d MiB", bytes>>20), false, func(own, _ sample) bool {
		return own.memory > 0 && 2*own.memory < bytes
	}}
}

// spread returns the least, the median and the most.
func spread[T ~int | ~int64](samples []sample, of func(sample) T) (least, median, most T) {
	var values []T
	for _, one := range samples {
		values = append(values, of(one))
	}
	slices.Sort(values)
	last := len(values) - 1
	return values[0], (values[last/2] + values[(last+1)/2]) / 2, values[last]
}

func wallOf(s sample) time.Duration { return s.wall }

// typical has the median of each figure, but the most memory.
func (s *series) typical() (typical sample) {
	_, typical.wall, _ = spread(s.samples, wallOf)
	_, typical.cpu, _ = spread(s.samples, func(s sample) time.Duration { return s.cpu })
	_, typical.requests, _ = spread(s.samples, func(s sample) int { return s.requests })
	_, _, typical.memory = spread(s.samples, func(s sample) int64 { return s.memory })
	_, typical.fetched, _ = spread(s.samples, func(s sample) int64 { return s.fetched })
	return typical
}

// verdict returns the ratio, if there is a peer, and the goals that can be judged.
func (r result) verdict() (ratio, goals string) {
	var peer sample
	own := r.contenders[0].typical()
	hasPeer := len(r.contenders) > 1
	if hasPeer {
		peer = r.contenders[1].typical()
		if own.wall <= peer.wall {
			ratio = fmt.Sprintf("%.1f× as fast", speedUp(own, peer))
		} else {
			ratio = fmt.Sprintf("%.1f× as long", speedUp(peer, own))
		}
	}
	if own.fetched > 0 {
		ratio = fmt.Sprintf("%.1f kB fetched", float64(own.fetched)/1e3)
	}
	var judged []string
	for _, g := range r.goals {
		switch {
		case g.needsPeer && !hasPeer:
		case g.isMet(own, peer):
			judged = append(judged, g.text+": met")
		default:
			judged = append(judged, g.text+": missed")
		}
	}
	return ratio, strings.Join(judged, "; ")
}

// table returns Markdown, aligned for a terminal.
func table(results []result) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { _, _ = fmt.Fprintln(columns, "| "+strings.Join(cells, "\t| ")+"\t|") }
	header := []string{"Work", "Who", "Seconds", "CPU seconds", "MiB", "Requests", "Ratio", "Goal"}
	line(header...)
	line(slices.Repeat([]string{"---"}, len(header))...)
	for _, r := range results {
		ratio, goals := r.verdict()
		for _, contender := range r.contenders {
			typical := contender.typical()
			least, median, most := spread(contender.samples, wallOf)
			seconds := fmt.Sprintf("%.2f (%.2f–%.2f)", median.Seconds(), least.Seconds(), most.Seconds())
			cpu := fmt.Sprintf("%.2f", typical.cpu.Seconds())
			mebibytes := unlessZero(typical.memory >> 20)
			line(r.work, contender.name, seconds, cpu, mebibytes, unlessZero(int64(typical.requests)), ratio, goals)
			r.work, ratio, goals = "", "", ""
		}
	}
	_ = columns.Flush()
	return text.String()
}

func unlessZero(number int64) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprint(number)
}
