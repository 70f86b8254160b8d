package perf

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// Where all instructions have one length, only calls and branches can show that a file with no build id is another
// build. So a few samples in each such file have theirs kept, whatever the pass asked for.

// maxWitnesses is the number of those samples.
const maxWitnesses = 32

// witnesses are the samples of one file that have the lowest ranks. A rank is a hash of the sample's position, which
// makes the choice even, and the same however the work was shared.
type witnesses struct {
	limit  atomic.Uint64 // the highest rank that can get in
	chosen []witness     // by rank
}

type witness struct {
	rank            uint64
	calls, branches []image.Offset
}

// Witnesses returns places in a file at which some of the samples so far show the last byte of a call, or a branch.
func (rec *Recording) Witnesses(file *input.Object) (calls, branches []image.Offset) {
	all := rec.witnessesOf(file)
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for _, w := range all.chosen {
		calls = append(calls, w.calls...)
		branches = append(branches, w.branches...)
	}
	return calls, branches
}

func (rec *Recording) witnessesOf(file *input.Object) *witnesses {
	return rec.witnesses.Get(file, func() *witnesses {
		all := new(witnesses)
		all.limit.Store(math.MaxUint64)
		return all
	})
}

// summon considers the worker's sample as a witness.
func (w *worker) summon(record []byte) {
	const golden = 0x9e3779b97f4a7c15
	rec, file := w.resolver.rec, w.sample.Site.Object
	if file != w.witnessed {
		w.witnessed, w.witnesses = file, rec.witnessesOf(file)
	}
	rank := uint64(w.resolver.now.at) * golden
	if rank > w.witnesses.limit.Load() {
		return
	}
	testimony := w.testify(record)
	testimony.rank = rank

	rec.mu.Lock()
	defer rec.mu.Unlock()
	all := w.witnesses
	at, known := slices.BinarySearchFunc(all.chosen, rank, func(w witness, rank uint64) int { return cmp.Compare(w.rank, rank) })
	if known { // from an earlier pass
		return
	}
	all.chosen = slices.Insert(all.chosen, at, testimony)
	if len(all.chosen) >= maxWitnesses {
		all.chosen = all.chosen[:maxWitnesses]
		all.limit.Store(all.chosen[maxWitnesses-1].rank)
	}
}

// testify decodes the rest of the worker's sample, and leaves that as it was.
func (w *worker) testify(record []byte) (testimony witness) {
	s := &w.sample
	defer func(asked perfdata.Sample) { s.Sample = asked }(s.Sample)
	s.Sample = perfdata.Sample{}
	if w.header.DecodeSample(record, input.ChainFields, &s.Sample) != nil {
		return testimony
	}
	for _, pc := range w.AppendChain(nil) {
		if pc.Role == input.Return && pc.Object == s.Site.Object {
			testimony.calls = append(testimony.calls, pc.Instruction().Offset)
		}
	}
	for _, b := range s.Branches {
		if from := w.Resolve(b.From); from.Object == s.Site.Object {
			testimony.branches = append(testimony.branches, from.Offset)
		}
	}
	return testimony
}
