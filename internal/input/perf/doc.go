// Package perf turns the records of a perf.data into samples that know where they landed.
//
// It follows every address space through time, so that a sample is resolved against the mappings that were alive
// when it was taken. [Recording.Scan] does that in parallel and in no order, for sums. [Recording.Replay]
// does it in time order. Neither keeps more of a recording in memory than its disorder requires.
//
// The package knows objects by their names and identities alone. It opens no binaries and knows no symbols. It
// does read jitdumps, since they are what tells one piece of JIT code from another.
package perf
