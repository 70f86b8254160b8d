// Package input says what a recording is, whatever its format: events, the objects that hold code, and samples. A
// sample is a place, an event, a weight, labels and one way to get its call chain.
//
// Each format has a package below this one. None of them opens a binary or knows a symbol table.
package input

import (
	"fmt"
	"slices"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// Recording is an open recording. One scan runs at a time, and a pipe allows only one.
type Recording interface {
	Describe() *Description
	// Scan gives each sample that the filter keeps to one of several visitors, in parallel and in no order. It makes
	// the visitors before it calls any, and calls each from one goroutine.
	Scan(pass Pass, newVisitor func() func(*Sample)) error
	// Rereadable reports whether there can be more than one scan.
	Rereadable() bool
	// Objects returns the objects of one kind, sampled or not, in the order of their appearance.
	Objects(Kind) []*Object
	// Runs returns the runs of the recorded command in order, if they are known. A pipe tells of them only at its end.
	Runs() []perfdata.Run
	// Lost returns how many samples were dropped while recording.
	Lost() uint64
	// Notes says, a line each, what is missing from the samples so far. The lines do not name the recording.
	Notes() []string
	// Close releases the input. What has been read stays usable.
	Close()
}

// Description is what a recording says of itself before its first sample.
type Description struct {
	Path       string // as the user knows it, for messages
	Unpacked   string // where it is read from, if Path is an archive
	Events     []Event
	Arch       disasm.Arch   // the kernel's; zero if the recording does not say
	VectorSize uint8         // the bytes in a vector that the processor is known to have, or zero
	Made       time.Time     // when recording ended; zero if that is unknown
	Duration   time.Duration // zero if it is unknown
}

// Describe implements [Recording].
func (d *Description) Describe() *Description { return d }

// Has reports whether any event records one of the fields.
func (d *Description) Has(fields perfdata.Fields) bool {
	return slices.ContainsFunc(d.Events, func(e Event) bool { return e.Fields&fields != 0 && !e.Dummy })
}

// Require returns the cause and the remedy if the samples lack their times, their CPUs or their threads, and those are
// among the fields.
func (d *Description) Require(fields perfdata.Fields) error {
	summed := slices.ContainsFunc(d.Events, func(e Event) bool { return e.Summed })
	for _, need := range []struct {
		field      perfdata.Fields
		what, flag string
	}{{perfdata.FieldTime, "times", "--timestamp"}, {perfdata.FieldCPU, "CPUs", "--sample-cpu"}, {perfdata.FieldTID, "process or thread ids", ""}} {
		switch {
		case fields&need.field == 0, d.Has(need.field):
		case summed:
			return fmt.Errorf("it is a pprof profile, whose samples have no %s; a recording from `hotasm record` can have them", need.what)
		case need.flag != "":
			return fmt.Errorf("the samples have no %s; record with perf record %s", need.what, need.flag)
		}
	}
	return nil
}

// HasChains reports whether any event records who called the sampled code.
func (d *Description) HasChains() bool {
	return slices.ContainsFunc(d.Events, func(e Event) bool { return e.Chains && !e.Dummy })
}

// NoChains returns the error for asking who called, of a recording that does not say.
func NoChains(path string) error { return fmt.Errorf("%s has no call chains; record with -g", path) }

// Pass adjusts one reading of a recording.
type Pass struct {
	Filter Filter
	// Fields are those of a sample, after the fixed ones, that must be decoded.
	Fields perfdata.Fields
	// Files says where to look for jitdumps and perf maps.
	Files locate.Options
	// Progress, if set, is told now and then how many bytes have been read, by one goroutine at a time. The total is
	// 0 for a pipe.
	Progress func(done, total int64)
}
