package main

import "math/bits"

var sink uint32 = 5

func mix(h uint32) uint32 { return bits.Reverse32(h)*5 + 1 }

func main() {
	for range sink {
		sink = mix(sink)
	}
}
