package html

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
)

// branch is an instruction that branch stacks show to have been taken.
type branch struct {
	At           target  `json:"at"`
	Text         string  `json:"text"`
	Taken        uint64  `json:"taken"`
	Mispredicted uint64  `json:"mispredicted"`
	Rate         float64 `json:"rate"`
	Cycles       float64 `json:"cycles,omitempty"`
	IPC          float64 `json:"ipc,omitempty"`
	Targets      int     `json:"targets,omitempty"`
}

func (w *writer) branch(f *listing.Function, i int, stats *listing.BranchStats) branch {
	b := branch{
		At: w.target(f.Function, f.Insts[i].Addr), Text: string(w.appendInstruction(nil, f, i)),
		Taken: stats.Taken, Mispredicted: stats.Mispredicted, Rate: rounded(stats.MispredictedPercent()), Targets: len(stats.Targets),
	}
	if frame := f.Frame(i); frame != nil && frame.File != nil {
		b.At.Where = position(frame.File.Path, frame.Line)
	}
	if cycles, ipc, ok := stats.Timing(); ok {
		b.Cycles, b.IPC = rounded(cycles), rounded(ipc)
	}
	return b
}

// mostTelling returns the n branches that were mispredicted most often, and the n of the rest that were taken most often.
func mostTelling(all []branch, n int) []branch {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b branch) int {
		return cmp.Or(cmp.Compare(b.Mispredicted, a.Mispredicted), cmp.Compare(b.Taken, a.Taken))
	})
	slices.SortStableFunc(all[min(n, len(all)):], func(a, b branch) int { return cmp.Compare(b.Taken, a.Taken) })
	kept, _ := first(all, 2*n)
	return kept
}
