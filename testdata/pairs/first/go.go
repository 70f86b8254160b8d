package main

import (
	"sync"
	"sync/atomic"
)

type node struct {
	next *node
	key  uint64
	_    [48]byte
}

//go:noinline
func walk(n *node, count int) (sum uint64) {
	for range count {
		sum += n.key // list: pointer-chase
		n = n.next   // list: pointer-chase
	}
	return sum
}

//go:noinline
func total(keys []uint64) (sum uint64) {
	for _, key := range keys {
		sum += key
	}
	return sum
}

//go:noinline
func gather(table []uint64, at []uint32) (sum uint64) {
	for _, i := range at {
		sum += table[i] // gather: cache-miss
	}
	return sum
}

//go:noinline
func columns(cells []uint64, n int) (sum uint64) {
	for x := range n {
		for y := range n {
			sum += cells[y*n+x] // column: stride
		}
	}
	return sum
}

//go:noinline
func smooth(x []float64) (mean float64) {
	for _, v := range x {
		mean = 0.9*mean + v // smooth: dependency-chain
	}
	return mean
}

//go:noinline
func scale(x []float64) {
	for i, v := range x {
		x[i] = 0.9*v + 1
	}
}

func buckets(n uint64) (sum uint64) {
	for i := range uint64(1e6) {
		sum += mix(i) % n // bucket: division
	}
	return sum
}

//go:noinline
func locked(mu *sync.Mutex) (sum uint64) {
	for i := range uint64(1e5) {
		mu.Lock() // lock: atomic
		sum += i
		mu.Unlock() // lock: atomic
	}
	return sum
}

var slots [32]atomic.Uint64

//go:noinline
func tally(slot *atomic.Uint64) {
	for range 5_000_000 {
		slot.Add(1) // slots: false-sharing
	}
}

//go:noinline
func split(values, low, high []uint64) uint64 {
	for i, v := range values {
		if v < 1<<63 { // split: mispredict
			low[i&255] = v
		} else {
			high[i&255] += v
		}
	}
	return low[0]
}

//go:noinline
func blend(out, a, b, c []uint32, n int) {
	for i := range n {
		out[i] = a[i] + b[i] + c[i] // blend: bounds-check
	}
}

//go:noinline
func blendHoisted(out, a, b, c []uint32, n int) {
	out, a, b, c = out[:n], a[:n], b[:n], c[:n]
	for i := range out {
		out[i] = a[i] + b[i] + c[i]
	}
}

type weigher interface{ weight() uint64 }

func (n *node) weight() uint64 { return n.key }

//go:noinline
func weigh(all []weigher) (sum uint64) {
	for _, w := range all {
		sum += w.weight() // method: call-overhead
	}
	return sum
}

var last *node

//go:noinline
func garbage(fresh bool) uint64 {
	last = new(node)
	for i := range uint64(1e5) {
		if fresh {
			last = &node{} // garbage: allocation
		}
		last.key = i
	}
	return last.key
}

func choose[T any](slow bool, a, b T) T {
	if slow {
		return a
	}
	return b
}

func prepare(name string, slow bool) func() uint64 {
	keys := filled(1<<18, choose(slow, mix, func(i uint64) uint64 { return i << 54 }))
	plain := func() uint64 { return total(keys) }
	switch name {
	case "list":
		nodes := make([]node, choose(slow, 1<<18, 1))
		for i := range nodes {
			nodes[i].next = &nodes[(i*1664525+1013904223)%len(nodes)]
		}
		return choose(slow, func() uint64 { return walk(&nodes[0], len(nodes)) }, plain)
	case "gather":
		table := filled(choose(slow, 1<<22, 1<<10), mix)
		at := filled(1<<19, func(i uint64) uint32 { return uint32(mix(i)) & uint32(len(table)-1) })
		return func() uint64 { return gather(table, at) }
	case "column":
		cells := filled(1500*1500, mix)
		return func() uint64 { return choose(slow, func() uint64 { return columns(cells, 1500) }, func() uint64 { return total(cells) })() }
	case "smooth":
		x := make([]float64, 1<<17)
		return choose(slow, func() uint64 { return uint64(smooth(x)) }, func() uint64 { scale(x); return 0 })
	case "bucket":
		return choose(slow, func() uint64 { return buckets(uint64(len(keys))) }, func() uint64 { return buckets(1 << 18) })
	case "lock":
		return choose(slow, func() uint64 { return locked(new(sync.Mutex)) }, plain)
	case "slots":
		return func() uint64 {
			var wg sync.WaitGroup
			wg.Go(func() { tally(&slots[0]) })
			tally(&slots[choose(slow, 1, 16)])
			wg.Wait()
			return 0
		}
	case "split":
		low, high := make([]uint64, 256), make([]uint64, 256)
		return func() uint64 { return split(keys, low, high) }
	case "blend":
		v := make([]uint32, 2048)
		return func() uint64 {
			for range 200 {
				choose(slow, blend, blendHoisted)(v, v, v, v, len(v))
			}
			return 0
		}
	case "method":
		one := new(node)
		all := filled(1<<17, func(uint64) weigher { return one })
		return choose(slow, func() uint64 { return weigh(all) }, plain)
	case "garbage":
		return func() uint64 { return garbage(slow) }
	}
	panic("no such case")
}
