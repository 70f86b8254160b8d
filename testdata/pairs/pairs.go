// Runs the case that the program is named after, again and again for a fifth of a second.
package main

import (
	"os"
	"syscall"
)

var sink uint64

func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x ^= x >> 32
	x *= 0xd6e8feb86659fd93
	return x ^ x>>32
}

func filled[T any](n int, value func(i uint64) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = value(uint64(i))
	}
	return all
}

func clock() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func main() {
	name := os.Args[0][len("./"):]
	cut := len(name) - len("-slow")
	run := prepare(name[:cut], name[cut:] == "-slow")
	for start := clock(); clock()-start < 200e6; {
		sink += run()
	}
}
