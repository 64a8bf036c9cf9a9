package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

func (s *stage) render(ctx context.Context) ([]result, error) {
	s.stopCluster()
	var manifests strings.Builder
	for i := range usualCount {
		name := fmt.Sprintf("shop-%d", i)
		const source = `repoURL: %q, chart: shop, targetRevision: 1.0.0, helm: {values: "greeting: %s"}`
		manifests.WriteString(application(name, fmt.Sprintf(source, s.charts.URL, name)))
	}
	r := result{work: "`render`, cold cache", goals: []goal{faster(10)}}
	r.contenders = []*series{{name: string(gitops), run: func() (sample, error) {
		dir := s.path(s.newName())
		if err := writeFiles(dir, map[string]string{"applications.yaml": manifests.String()}); err != nil {
			return sample{}, err
		}
		command := s.command(ctx, dir, s.provider, "render", "applications.yaml")
		return timed(command, fmt.Sprintf("GREETING: shop-%d", usualCount-1))
	}}}
	if s.peers {
		r.contenders = append(r.contenders, &series{name: "`helm template`", run: func() (total sample, err error) {
			for i := 0; i < usualCount && err == nil; i++ {
				var one sample
				name := fmt.Sprintf("shop-%d", i)
				command := s.command(ctx, s.dir, s.helm, "template", name, "shop",
					"--repo", s.charts.URL, "--version", "1.0.0", "--namespace", name, "--set", "greeting="+name)
				one, err = timed(command, "kind: Deployment")
				total = total.plus(one)
			}
			return total, err
		}})
	}
	return []result{r}, alternate(s.runs, r.contenders...)
}

func (s *stage) diff(ctx context.Context) ([]result, error) {
	s.stopCluster()
	dir, err := s.changedRepository(ctx, 100)
	if err != nil {
		return nil, err
	}
	diffs := &series{name: string(gitops), run: func() (sample, error) { return s.diffOnce(ctx, dir, s.newName()) }}
	r := result{"`diff` of 100 applications, cold cache", []*series{diffs}, []goal{quickerThan(2 * time.Second)}}
	return []result{r}, alternate(s.runs, diffs)
}

// largeDiff compares rendering only what a change can reach with rendering everything.
func (s *stage) largeDiff(ctx context.Context) ([]result, error) {
	s.stopCluster()
	dir, err := s.changedRepository(ctx, 1000)
	if err != nil {
		return nil, err
	}
	cache := s.newName()
	if _, err := s.diffOnce(ctx, dir, cache); err != nil {
		return nil, err
	}
	changed := &series{name: string(gitops), run: func() (sample, error) { return s.diffOnce(ctx, dir, cache) }}
	all := &series{name: "`--all`", run: func() (sample, error) { return s.diffOnce(ctx, dir, cache, "--all") }}
	r := result{"`diff` of 1,000 applications, warm cache", []*series{changed, all}, []goal{faster(10)}}
	return []result{r}, alternate(s.runs, changed, all)
}

// changedRepository makes a repository whose last commit changes one of its applications.
func (s *stage) changedRepository(ctx context.Context, applications int) (dir string, err error) {
	dir = s.path(s.newName())
	for _, greeting := range []string{"before", "after"} {
		if err := writeFiles(dir, repository(applications, greeting)); err != nil {
			return "", err
		}
		commit := "-c user.name=bench -c user.email=bench@example.com commit --message " + greeting
		for _, args := range []string{"init", "add --all", commit} {
			if _, err := timed(s.command(ctx, dir, "git", strings.Fields(args)...), ""); err != nil {
				return "", err
			}
		}
	}
	return dir, nil
}

func (s *stage) diffOnce(ctx context.Context, dir, cache string, options ...string) (sample, error) {
	args := []string{"diff", "--base", "HEAD~1", "--target", "HEAD", "--repo", repositoryURL, "--cache-dir", s.path(cache)}
	args = append(args, options...)
	return timed(s.command(ctx, dir, s.provider, append(args, "root.yaml")...), "GREETING: after")
}
