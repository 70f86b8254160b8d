package perf

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/perfdata"
)

// deferredChains holds the user parts of call chains from perf record --call-graph fp,defer. Each is written when
// its thread leaves the kernel, which can be any time after its samples, so they are gathered before a pass.
type deferredChains struct {
	numbers map[cookie]int32
	// distinct holds each chain once. Threads enter the kernel from the same few places over and over.
	distinct intern.Values[[]uint64]
}

// The kernel's cookies are unique only within a thread.
type cookie struct {
	tid   int32
	value uint64
}

// readDeferred gathers the chains, if the recording has any and can be read twice.
func (rec *Recording) readDeferred() (*deferredChains, error) {
	if !rec.reader.Rereadable() || !slices.ContainsFunc(rec.Header.Events, func(e *perfdata.Event) bool { return e.Attr.Flags&perfdata.AttrDeferCallchain != 0 }) {
		return nil, nil
	}
	chains := &deferredChains{numbers: map[cookie]int32{}}
	for record, err := range rec.reader.Records() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rec.Path, err)
		}
		if record.Type != perfdata.TypeCallchainDeferred {
			continue
		}
		body, origin, _ := rec.Header.Decode(record) // the pass counts the damaged ones
		if d, ok := body.(*perfdata.DeferredChain); ok {
			chains.numbers[cookie{origin.TID, d.Cookie}] = chains.number(d.Callchain)
		}
	}
	return chains, nil
}

func (chains *deferredChains) number(chain []uint64) int32 {
	var hash uint64
	for _, addr := range chain {
		hash = intern.Hash(hash, addr)
	}
	return chains.distinct.Number(hash, chain, slices.Equal)
}

// join completes a sample's chain. A thread that exits in the kernel leaves nothing to complete it with.
func (chains *deferredChains) join(s *perfdata.Sample) {
	if end := len(s.Callchain) - 2; end >= 0 && s.Callchain[end] == perfdata.ContextUserDeferred {
		if number, ok := chains.numbers[cookie{s.TID, s.Callchain[end+1]}]; ok {
			user := chains.distinct.At(number)
			s.Callchain = append(append(s.Callchain[:end], perfdata.ContextUser), user...)
		}
	}
}
