// Package parallel spreads independent jobs over the processors, and lets them share what they work out.
package parallel

import (
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Each calls work(0) to work(n-1), several at a time, and waits for them.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
}

// Ordered yields work's result for each job, in the jobs' order. It works only a few jobs ahead of the
// consumer, so memory stays bounded, and it has stopped by the time the loop over it ends.
func Ordered[Job, Result any](jobs iter.Seq[Job], work func(Job) Result) iter.Seq[Result] {
	type task struct {
		job    Job
		result chan Result
	}
	return func(yield func(Result) bool) {
		procs := runtime.GOMAXPROCS(0)
		ahead := 4 * procs
		tasks := make(chan task, ahead)
		var workers sync.WaitGroup
		var stopped atomic.Bool
		for range procs {
			workers.Go(func() {
				for t := range tasks {
					if !stopped.Load() {
						t.result <- work(t.job)
					}
				}
			})
		}
		defer func() {
			stopped.Store(true)
			close(tasks)
			workers.Wait()
		}()

		var pending []chan Result
		for job := range jobs {
			t := task{job, make(chan Result, 1)}
			tasks <- t
			pending = append(pending, t.result)
			if len(pending) == ahead {
				if !yield(<-pending[0]) {
					return
				}
				pending = pending[1:]
			}
		}
		for _, result := range pending {
			if !yield(<-result) {
				return
			}
		}
	}
}

// InParts calls work for parts of some lists, several at a time. It takes a part of each list in turn, since the first
// part often opens what the rest of its list needs, and a second worker there would only wait.
func InParts[T any](lists [][]T, work func([]T)) {
	const size = 256
	var parts [][]T
	for at := 0; len(lists) > 0; at += size {
		var rest [][]T
		for _, list := range lists {
			parts = append(parts, list[at:min(at+size, len(list))])
			if len(list) > at+size {
				rest = append(rest, list)
			}
		}
		lists = rest
	}
	Each(len(parts), func(i int) { work(parts[i]) })
}

// Runs cuts items into lists for [InParts], wherever their key changes. The longest comes first.
func Runs[T any, K comparable](items []T, key func(*T) K) (lists [][]T) {
	first := 0
	for i := range items {
		if i+1 == len(items) || key(&items[i+1]) != key(&items[i]) {
			lists = append(lists, items[first:i+1])
			first = i + 1
		}
	}
	slices.SortStableFunc(lists, func(a, b []T) int { return len(b) - len(a) })
	return lists
}

// UpTo yields the jobs 0 to n-1.
func UpTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}
