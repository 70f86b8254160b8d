// Package script lists the samples of a recording in time order. It knows no layout: a [View] words each distinct
// place once, and then puts samples together from those words.
//
// One goroutine replays the recording into batches. Another takes each batch, has the places that are new in it
// worked out in parallel, and writes it. Memory holds a few batches and a bounded number of places.
package script

import (
	"cmp"
	"io"
	"slices"
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/perfdata"
)

// Options says what to list.
type Options struct {
	input.Pass
	Fields []Fields // by event, from [Choice.Settle]
	// DSOs and Symbols keep only the samples taken there, and Caller those taken in or under a function, unless they
	// are empty. Skid says which samples are in an inlined copy.
	DSOs    resolve.DSOs
	Symbols resolve.Patterns
	Caller  string
	Skid    resolve.Skid
	// StopAt cuts a call chain after any of these functions, and MaxStack after so many entries unless it is 0.
	StopAt   resolve.Patterns
	MaxStack int
	// MaxBlocks, unless it is 0, keeps only the code between that many of the newest branches.
	MaxBlocks int
	Inline    bool // find the inlined functions of call chains
	Clock     Clock
	Chain     disasm.Chain
	Source    *source.Finder
}

// Clock says what times are counted from.
type Clock uint8

// The origins of time.
const (
	Recorded Clock = iota
	SinceFirst
	SincePrevious
)

// Sample is a sample with the places that its fields need.
type Sample struct {
	Fields               Fields
	Event                int
	Comm                 string
	PID, TID, CPU        int32
	Time, Period, Weight uint64
	At                   Ref
	// Data has a Spot only for a page fault, as in perf: other events have too many addresses to name.
	Data     Ref
	Chain    []Ref    // the innermost first
	Branches []Branch // the newest first
	Blocks   []Block  // the oldest first
	// NewLine says that the source line is not that of the thread's previous sample.
	NewLine bool
}

// Ref is an address of a process or the kernel, with what is there.
type Ref struct {
	*Spot
	Address uint64
}

// Branch is an entry of a branch stack. Its ends have a Spot only if a field names them.
type Branch struct {
	From, To Ref
	Flags    perfdata.BranchFlags
}

// Block is code that ran straight through, up to a recorded branch or the sampled instruction.
type Block struct {
	Ref
	Branches bool // it ends in a branch, which Flags describes
	Flags    perfdata.BranchFlags
	Entered  bool // its start is known; otherwise it is the last instruction alone
}

// View is a layout.
type View interface {
	// Describe returns the value for [Spot.Words]. It is called from several goroutines.
	Describe(*Spot) []string
	// Append appends a sample. It is called from one goroutine, in time order.
	Append(dst []byte, s *Sample) []byte
}

// Result accounts for the samples that were listed.
type Result struct {
	Samples uint64
	Misses  []profile.Miss // those of them that have no function
}

// Write lists a recording. If it is the names of functions that leave nothing to list, the error is a
// [resolve.NotFoundError].
func Write(w io.Writer, rec *perf.Recording, resolver *resolve.Resolver, view View, opts Options) (Result, error) {
	if len(opts.Symbols) > 1 && rec.Rereadable() { // one name may be a symbol and another only inlined
		p, err := profile.Read(rec, resolver, profile.Request{Pass: opts.Pass, Caller: opts.Caller, Skid: opts.Skid, Opens: opts.DSOs.Include})
		if err != nil {
			return Result{}, err
		}
		resolver.Rewind()
		opts.Symbols = opts.Symbols.Fit(p.Functions())
	}
	if opts.Inline {
		opts.StopAt = opts.StopAt.WithCopies()
	}
	opts.Pass.Fields = opts.needs()
	out := &writer{filler: filler{Options: &opts, resolver: resolver, view: view}, w: w}
	out.inside = resolver.Select(opts.Symbols, rec.Events, opts.Skid)
	out.under = resolver.SelectUnder(opts.Caller, rec.Events, opts.Skid)
	err := out.replay(rec)
	for err == nil && rec.Rereadable() && (out.under.Widen() || out.inside.Widen()) {
		resolver.Rewind() // nothing has been written, so there is time for another look
		err = out.replay(rec)
	}
	if len(opts.StopAt) > 0 && out.listed > 0 && !out.stopped {
		resolver.Names.Note(rec.Path + ": no listed call chain reaches " + opts.StopAt.String() + ", so none is cut")
	}
	if err == nil {
		err = cmp.Or(out.under.Check(), out.inside.Check())
	}
	return Result{out.listed, out.misses.Sorted()}, err
}

func (o *writer) replay(rec *perf.Recording) error {
	const batches = 3 // one being filled, one being written, and one to take up the slack
	full, empty := make(chan *batch, batches), make(chan *batch, batches)
	for range batches - 1 {
		empty <- new(batch)
	}
	var failed atomic.Pointer[error]
	done := make(chan struct{})
	go func() {
		defer close(done)
		for b := range full {
			if failed.Load() == nil {
				if err := o.write(b); err != nil {
					failed.Store(&err)
				}
			}
			empty <- b
		}
	}()

	c := collector{Options: o.Options, rec: rec, batch: &batch{forgets: true}, inside: o.inside.NewSelector(), under: o.under.NewSelector()}
	send := func() {
		if err := cmp.Or(o.under.Vet(), o.inside.Vet()); err != nil {
			failed.Store(&err)
		}
		if len(c.samples) > 0 {
			full <- c.batch
			c.start(<-empty)
		}
	}
	var newFinder func() perf.ChainFinder
	if o.Pass.Fields&perfdata.FieldCallchain != 0 {
		newFinder = func() perf.ChainFinder { return o.resolver.NewWalker().AppendChain }
	}
	err := rec.ReplayChains(o.Pass, send, newFinder, func(s *input.Sample, chain []input.PC) error {
		if c.keeps(s, chain) {
			c.add(s, chain)
		}
		if c.isFull() {
			send()
		}
		if err := failed.Load(); err != nil {
			return *err
		}
		return nil
	})
	send()
	close(full)
	<-done
	if late := failed.Load(); err == nil && late != nil {
		err = *late
	}
	return err
}

// needs returns the parts of a sample that must be decoded.
func (o *Options) needs() (needed perfdata.Fields) {
	has := func(some Fields) bool {
		return slices.ContainsFunc(o.Fields, func(f Fields) bool { return f.Has(some) })
	}
	if has(Chain) || o.Caller != "" {
		needed |= input.ChainFields
	}
	if has(AnyBranch | AnyBlock) {
		needed |= perfdata.FieldBranchStack
	}
	if has(Weight) {
		needed |= perfdata.FieldWeight
	}
	return needed
}
