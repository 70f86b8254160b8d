// This program has a C function whose only unwind rules are in .debug_frame.
package main

// #cgo CFLAGS: -g -fno-asynchronous-unwind-tables -fno-unwind-tables
// __attribute__((noinline)) int twice(int n) { return 2 * n; }
import "C"

func main() { println(C.twice(21)) }
