// Package perfdata reads and writes the recordings of Linux perf.
//
// It reads what perf 3.x to 7.x writes: files, pipes and directories, compressed or not, in either byte order,
// on any host. It deals in records alone, and knows nothing of ELF, symbols or address spaces.
//
// [Reader.Records] is the simple way through a recording. [Reader.Streams] gives the same records in blocks,
// which can be handed to other goroutines. Either way they come in file order, which is time order only for
// each CPU; [TypeFinishedRound] says how to sort them.
//
// A recording that is cut short or damaged gives what can be read, and [Reader.Damage] says what could not.
package perfdata
