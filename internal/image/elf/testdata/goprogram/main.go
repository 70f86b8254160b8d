// Command goprogram has calls that are inlined two deep.
package main

var sink [16]int

func inner(n int) { sink[n&15] += n }

func outer(n int) { inner(n * 3) }

func main() {
	for i := range len(sink) * 1000 {
		outer(i)
	}
}
