// This program profiles itself, as Go programs do.
package main

import (
	"os"
	"runtime/pprof"
	"time"
)

//go:noinline
func Sum[K ~int](n K) (s K) {
	for i := range n {
		s = s*31 ^ i
	}
	return s
}

func main() {
	out, _ := os.Create(os.Args[1])
	_ = pprof.StartCPUProfile(out)
	for start := time.Now(); time.Since(start) < 600*time.Millisecond; {
		Sum(1000000)
	}
	pprof.StopCPUProfile()
}
