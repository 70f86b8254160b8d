package listing

import (
	"iter"
	"slices"
)

// RowKind says what a row of a listing shows.
type RowKind uint8

// The kinds of row.
const (
	InstRow   RowKind = iota
	SourceRow         // a source line, just before the first instruction in a run that comes from it
	GapRow            // instructions that are in no region
)

// Row is one row of a listing that interleaves source and instructions.
type Row struct {
	Kind RowKind
	// Region is the instructions left out by a gap. In other rows, First is the instruction.
	Region
	Frame *Frame // of a source row
}

// Rows yields the function's regions. Where the source changes it yields the lines that are new, callers first,
// so each instruction's inline frames can be read off the rows above it.
func (f *Function) Rows() iter.Seq[Row] { return f.FoldedRows(nil) }

// FoldedRows is [Function.Rows] without the source of what was inlined into folded lines.
func (f *Function) FoldedRows(folds Folds) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var fresh []*Frame
		shown := 0
		for _, region := range f.Regions {
			if region.First > shown && !yield(Row{Kind: GapRow, Region: Region{shown, region.First}}) {
				return
			}
			var current *Frame
			for i := region.First; i < region.End; i++ {
				here := Region{i, i + 1}
				if frame := folds.Shown(f.Frame(i)); frame != current && frame != nil {
					fresh, current = newFrames(fresh[:0], frame, current), frame
					for _, line := range slices.Backward(fresh) {
						if !yield(Row{SourceRow, here, line}) {
							return
						}
					}
				}
				if !yield(Row{Region: here}) {
					return
				}
			}
			shown = region.End
		}
		if shown < len(f.Insts) {
			yield(Row{Kind: GapRow, Region: Region{shown, len(f.Insts)}})
		}
	}
}

// newFrames appends frame and those of its callers that are not also callers of old.
func newFrames(fresh []*Frame, frame, old *Frame) []*Frame {
	fresh = append(fresh, frame)
	for frame = frame.Caller; frame != nil; frame = frame.Caller {
		for old != nil && old.Depth > frame.Depth {
			old = old.Caller
		}
		if old == frame {
			break
		}
		fresh = append(fresh, frame)
	}
	return fresh
}
