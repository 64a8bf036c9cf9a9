package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	usualCount = 50
	// A create takes the peer half a minute.
	mostCreates = 3
)

// row is something that can be asked for by name.
type row struct {
	name    string
	measure func(*stage, context.Context) ([]result, error)
}

// The first four share one deployment, so they stand together.
var rows = []row{
	{"plan", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Empty plan", goals: []goal{faster(3)}}
		return s.onUsual(ctx, r, s.runs, planning(ctx, direct))
	}},
	{"plan-remote", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Empty plan, 50 ms a request", goals: []goal{faster(2.5)}}
		return s.onUsual(ctx, r, s.runs, planning(ctx, remote))
	}},
	{"requests", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Empty plan, requests counted", goals: []goal{fewerRequestsThan(60)}}
		return s.onUsual(ctx, r, 1, planning(ctx, counted))
	}},
	{"change", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Plan and apply one change", goals: []goal{faster(2)}}
		return s.onUsual(ctx, r, s.runs, func(w *workspace) (sample, error) { return w.change(ctx) })
	}},
	{"create", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Create, until ready", goals: []goal{faster(4)}}
		return s.creates(ctx, r, usualCount, direct)
	}},
	{"create-remote", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Create, 50 ms a request", goals: []goal{faster(3)}}
		return s.creates(ctx, r, usualCount, remote)
	}},
	{"create-one", func(s *stage, ctx context.Context) ([]result, error) {
		r := result{work: "Create one application", goals: []goal{fewerRequestsThan(21)}}
		return s.creates(ctx, r, 1, counted)
	}},
	{"large", (*stage).largeChart},
	{"set", (*stage).largeSet},
	{"render", (*stage).render},
	{"diff", (*stage).diff},
	{"diff-large", (*stage).largeDiff},
	{"fetch", (*stage).coldFetch},
	// This one is last because it grows this process, and Linux counts a parent's peak memory as its child's.
	{"huge", (*stage).hugeState},
}

func namesOf(rows []row) (names []string) {
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

// choose returns the rows that a list names, or all if it is empty.
func choose(list string) ([]row, error) {
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if !slices.Contains(namesOf(rows), name) {
			return nil, fmt.Errorf("there is no row %q, only %s", name, strings.Join(namesOf(rows), ", "))
		}
	}
	isLeftOut := func(r row) bool { return len(names) > 0 && !slices.Contains(names, r.name) }
	return slices.DeleteFunc(slices.Clone(rows), isLeftOut), nil
}

func (s *stage) tools() []tool {
	if s.peers {
		return []tool{gitops, helmProvider}
	}
	return []tool{gitops}
}

func planning(ctx context.Context, via route) func(*workspace) (sample, error) {
	return func(w *workspace) (sample, error) { return w.emptyPlan(ctx, via) }
}

// deploy creates a deployment that is not itself measured, and applies it again, which fills the caches and stores
// the compact form.
func (s *stage) deploy(ctx context.Context, d deployment) (*workspace, error) {
	w, _, err := s.create(ctx, d, direct)
	if err == nil {
		_, err = w.run(ctx, direct, "No changes.", "apply", "-auto-approve")
	}
	return w, err
}

// onUsual measures work on the usual applications, which it deploys if they are not there.
func (s *stage) onUsual(
	ctx context.Context, r result, runs int, work func(*workspace) (sample, error),
) (_ []result, err error) {
	if len(s.deployed) == 0 {
		if err := s.newCluster(ctx); err != nil {
			return nil, err
		}
	}
	for _, t := range s.tools() {
		if s.deployed[t] == nil {
			if s.deployed[t], err = s.deploy(ctx, deployment{tool: t, chart: "shop", count: usualCount}); err != nil {
				return nil, err
			}
		}
		run := func() (sample, error) { return work(s.deployed[t]) }
		r.contenders = append(r.contenders, &series{name: string(t), run: run})
	}
	return []result{r}, alternate(runs, r.contenders...)
}

func (s *stage) creates(ctx context.Context, r result, count int, via route) ([]result, error) {
	if err := s.newCluster(ctx); err != nil {
		return nil, err
	}
	for _, t := range s.tools() {
		r.contenders = append(r.contenders, &series{name: string(t), run: func() (sample, error) {
			_, cost, err := s.create(ctx, deployment{tool: t, chart: "shop", count: count}, via)
			return cost, err
		}})
	}
	return []result{r}, alternate(min(s.runs, mostCreates), r.contenders...)
}

// largeChart gives each tool a cluster, since both install the same CRDs.
func (s *stage) largeChart(ctx context.Context) ([]result, error) {
	var all []*series
	for _, d := range []deployment{{tool: gitops}, {tool: gitops, compact: true}, {tool: helmProvider}} {
		if !slices.Contains(s.tools(), d.tool) {
			continue
		}
		if err := s.newCluster(ctx); err != nil {
			return nil, err
		}
		d.chart, d.count = "stack", 1
		w, err := s.deploy(ctx, d)
		if err != nil {
			return nil, err
		}
		plans := &series{name: string(d.tool), run: func() (sample, error) { return w.emptyPlan(ctx, direct) }}
		if err := alternate(s.runs, plans); err != nil {
			return nil, err
		}
		all = append(all, plans)
	}
	const work = "Empty plan, 135 objects, 5 MB"
	return []result{
		{work, slices.Concat(all[:1], all[2:]), []goal{atMostTimes(1.2)}},
		{work + ", compact", all[1:], []goal{atMostTimes(1.2)}},
	}, nil
}

// hugeState has no peer, since Helm's record cannot hold that much.
func (s *stage) hugeState(ctx context.Context) ([]result, error) {
	if err := s.newCluster(ctx); err != nil {
		return nil, err
	}
	w, _, err := s.create(ctx, deployment{tool: gitops, chart: "bulk", count: 2, asSet: true}, direct)
	if err != nil {
		return nil, err
	}
	plans := &series{name: string(gitops), run: func() (sample, error) { return w.emptyPlan(ctx, direct) }}
	r := result{work: "Empty plan, 70 MiB in `rendered`", contenders: []*series{plans}}
	return []result{r}, alternate(min(s.runs, mostCreates), plans)
}

// largeSet compares a set of 500 applications with a set of 50. Each create has a cluster of its own.
func (s *stage) largeSet(ctx context.Context) ([]result, error) {
	scales := []goal{atMostTimes(11), lessMemoryThan(1 << 30)}
	create := result{work: "Create a set", goals: scales}
	plan := result{work: "Empty plan of a set", goals: append(scales, atMostTimesTheRequests(2))}
	compact := result{work: "Empty plan of a set, compact", goals: plan.goals}
	for _, count := range []int{10 * usualCount, usualCount} {
		var w *workspace
		name := fmt.Sprintf("%d applications", count)
		creates := &series{name: name, run: func() (cost sample, err error) {
			if err = s.newCluster(ctx); err == nil {
				w, cost, err = s.create(ctx, deployment{tool: gitops, chart: "shop", count: count, asSet: true}, direct)
			}
			return cost, err
		}}
		planOnce := func() (sample, error) { return w.emptyPlan(ctx, counted) }
		plans, compactPlans := &series{name: name, run: planOnce}, &series{name: name, run: planOnce}
		if err := alternate(min(s.runs, mostCreates), creates); err != nil {
			return nil, err
		}
		if err := alternate(s.runs, plans); err != nil {
			return nil, err
		}
		w.compact = true
		if _, err := w.run(ctx, direct, "Apply complete", "apply", "-auto-approve"); err != nil {
			return nil, err
		}
		if err := alternate(s.runs, compactPlans); err != nil {
			return nil, err
		}
		create.contenders = append(create.contenders, creates)
		plan.contenders = append(plan.contenders, plans)
		compact.contenders = append(compact.contenders, compactPlans)
	}
	return []result{create, plan, compact}, nil
}
