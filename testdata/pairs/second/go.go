package main

import (
	"math"
	"sync"
)

type tree struct {
	left, right *tree
	key         uint64
}

func insert(at **tree, key uint64) {
	for *at != nil {
		if key < (*at).key {
			at = &(*at).left
		} else {
			at = &(*at).right
		}
	}
	*at = &tree{key: key}
}

//go:noinline
func depths(root *tree) (sum uint64) {
	for i := range uint64(20000) {
		key := mix(i * 5)
		for t := root; t != nil; sum++ {
			if key < t.key { // search: pointer-chase
				t = t.left // search: pointer-chase
			} else {
				t = t.right // search: pointer-chase
			}
		}
	}
	return sum
}

type user struct {
	age uint64
	_   [23]uint64
}

//go:noinline
func ages(users []user) (sum uint64) {
	for i := range users {
		sum += users[i].age // ages: stride
	}
	return sum
}

//go:noinline
func total(values []uint64) (sum uint64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

//go:noinline
func lengths(out, x []float64, root bool) uint64 {
	if root {
		for i, v := range x {
			out[i] = math.Sqrt(v*v + 1) // length: division
		}
		return 0
	}
	for i, v := range x {
		out[i] = v*v + 1
	}
	return 0
}

//go:noinline
func merge(out, a, b []uint64) uint64 {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		if a[i] < b[j] { // merge: mispredict
			out[i+j] = a[i]
			i++
		} else {
			out[i+j] = b[j]
			j++
		}
	}
	return out[0]
}

type gauges struct {
	reads, writes uint64
	_             [128]byte
	errors        uint64
}

//go:noinline
func count(gauge *uint64) {
	for i := range uint64(30_000_000) {
		*gauge += i & 1 // gauges: false-sharing
	}
}

var text string

//go:noinline
func convert(raw []byte, copies bool) (sum uint64) {
	for range 100_000 {
		if copies {
			text = string(raw) // text: allocation
		}
		sum += uint64(len(text))
	}
	return sum
}

func prepare(name string, slow bool) func() uint64 {
	values := filled(1<<17, mix)
	switch {
	case name == "search" && slow:
		var root *tree
		for _, v := range values {
			insert(&root, v)
		}
		return func() uint64 { return depths(root) }
	case name == "ages" && slow:
		users := filled(1<<17, func(i uint64) user { return user{age: i} })
		return func() uint64 { return ages(users) }
	case name == "search", name == "ages":
		return func() uint64 { return total(values) }
	case name == "length":
		out, x := make([]float64, 1<<17), make([]float64, 1<<17)
		return func() uint64 { return lengths(out, x, slow) }
	case name == "merge":
		jitter := map[bool]uint64{true: 1024, false: 1}[slow]
		a := filled(1<<17, func(i uint64) uint64 { return i*1024 + mix(i)%jitter })
		b := filled(1<<17, func(i uint64) uint64 { return i*1024 + mix(^i)%jitter })
		out := make([]uint64, 1<<18)
		return func() uint64 { return merge(out, a, b) }
	case name == "gauges":
		g := new(gauges)
		other := map[bool]*uint64{true: &g.writes, false: &g.errors}[slow]
		return func() uint64 {
			var wg sync.WaitGroup
			wg.Go(func() { count(other) })
			count(&g.reads)
			wg.Wait()
			return 0
		}
	case name == "text":
		raw := make([]byte, 40)
		return func() uint64 { return convert(raw, slow) }
	}
	panic("no such case")
}
