package main

import (
	"strings"
	"testing"
	"time"
)

func taking(name string, seconds ...time.Duration) *series {
	s := &series{name: name}
	for _, one := range seconds {
		s.samples = append(s.samples, sample{wall: one * time.Second, requests: int(one)})
	}
	return s
}

func TestTheTableJudgesMedians(t *testing.T) {
	got := strings.Join(strings.Fields(table([]result{
		{"both", []*series{taking("own", 9, 1, 2), taking("peer", 4, 6)}, []goal{faster(2.5), faster(3)}},
		{"slower", []*series{taking("large", 12), taking("small", 1)}, []goal{atMostTimes(11), atMostTimesTheRequests(12)}},
		{"alone", []*series{taking("own", 60)}, []goal{faster(2), fewerRequestsThan(60)}},
	})), " ")
	for _, want := range []string{
		"| both | own | 2.00 (1.00–9.00) | 0.00 | | 2 | 2.5× as fast | 2.5× as fast: met; 3× as fast: missed | | | peer | 5.00 (4.00–6.00) |",
		"| 12.0× as long | at most 11× as long: missed; at most 12× the requests: met |",
		"| 60 | | under 60 requests: missed |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in %s", want, got)
		}
	}
}

func TestRowsAreChosenByName(t *testing.T) {
	if chosen, err := choose("diff, plan"); err != nil || strings.Join(namesOf(chosen), ",") != "plan,diff" {
		t.Errorf("got %v and %v", namesOf(chosen), err)
	}
	if _, err := choose("plna"); err == nil || !strings.Contains(err.Error(), `no row "plna", only plan, `) {
		t.Errorf("got %v", err)
	}
}

func TestTheLargeChartHasItsStatedSize(t *testing.T) {
	objects, size := 0, 0
	for name, content := range stackChart() {
		if size += len(content); strings.Contains(name, "/") && strings.HasSuffix(name, ".yaml") {
			objects++
		}
	}
	if objects != 135 || size < 5_000_000 || size > 5_400_000 {
		t.Errorf("it has %d objects and %d bytes", objects, size)
	}
}
