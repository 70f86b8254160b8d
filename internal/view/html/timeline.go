package html

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/profile"
)

// What a profile must hold for its page to have time lines.
const (
	Labels = profile.ByComm | profile.ByThread | profile.ByTime
	Slices = 200
)

// timeline is the rows and the columns by which a tree's samples are told apart.
type timeline struct {
	Threads []thread `json:"threads"`
	Slices  int      `json:"slices"`
	Seconds float64  `json:"seconds"` // in a slice

	rows          map[threadID]int
	start, length uint64 // of the first slice
}

type thread struct {
	Name string `json:"name"`

	id     threadID
	cost   profile.Cost
	latest uint64
}

type threadID struct{ pid, tid int32 }

// timeline is coarser for a tree that has had to make do with fewer nodes.
func (w *writer) timeline(graph *calltree.Graph, nodes int) timeline {
	const mostRows = 64
	detail := math.Sqrt(float64(nodes) / mostNodes)
	threads := map[threadID]*thread{}
	start, end := uint64(math.MaxUint64), uint64(0)
	for count := range graph.Leaves() {
		labels := &w.catalog.Labels[count.Labels]
		id := threadID{labels.PID, labels.TID}
		if threads[id] == nil {
			threads[id] = &thread{id: id}
		}
		threads[id].add(count, labels)
		start, end = min(start, labels.Time), max(end, labels.Time)
	}

	t := timeline{Slices: 1, start: start, length: math.MaxUint64}
	if quantum := uint64(w.catalog.Quantum); quantum > 0 && end > start {
		most := max(1, uint64(2*Slices*detail))
		t.length = quantum * ((end-start)/quantum/most + 1)
		t.Slices = int((end-start)/t.length) + 1
		t.Seconds = time.Duration(t.length).Seconds()
	}
	t.addRows(slices.Collect(maps.Values(threads)), max(1, int(mostRows*detail)))
	return t
}

// add counts some samples. A thread goes by the last name that it had.
func (t *thread) add(count *profile.Count, labels *profile.Labels) {
	t.cost.Add(count.Cost)
	if cmp.Or(cmp.Compare(labels.Latest, t.latest), cmp.Compare(labels.Comm, t.Name)) > 0 {
		t.Name, t.latest = labels.Comm, labels.Latest
	}
}

// addRows gives a row to each of the hottest threads, and one to all the rest.
func (t *timeline) addRows(threads []*thread, most int) {
	slices.SortFunc(threads, func(a, b *thread) int {
		return cmp.Or(a.cost.Hotter(b.cost), cmp.Compare(a.id.pid, b.id.pid), cmp.Compare(a.id.tid, b.id.tid))
	})
	t.Threads = []thread{}
	t.rows = map[threadID]int{}
	for i, th := range threads {
		t.rows[th.id] = min(i, most-1)
		switch {
		case i < most-1 || len(threads) <= most:
			t.Threads = append(t.Threads, thread{Name: th.title()})
		case i == most-1:
			t.Threads = append(t.Threads, thread{Name: fmt.Sprintf("%d other threads", len(threads)-i)})
		}
	}
}

func (t *thread) title() string {
	if t.id.tid <= 0 {
		return cmp.Or(t.Name, "all threads")
	}
	return fmt.Sprintf("%s %d", t.Name, t.id.tid)
}

func (t *timeline) locate(labels *profile.Labels) (row, slice int) {
	return t.rows[threadID{labels.PID, labels.TID}], int((labels.Time - t.start) / t.length)
}
