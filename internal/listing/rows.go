package listing

import (
	"iter"
	"slices"
)

// RowKind says what a row of a listing shows.
type RowKind uint8

// The kinds of row.
const (
	InstRow    RowKind = iota
	SourceRow          // a source line, just before the first instruction in a run that comes from it
	GapRow             // instructions that are in no region
	LoopRow            // only in [Function.HotRows]: announces a loop
	FindingRow         // likewise: follows an instruction that has a finding
)

// Row is one row of a listing that interleaves source and instructions.
type Row struct {
	Kind RowKind
	// Region is the instructions left out by a gap. In other rows, First is the instruction.
	Region
	Frame *SourceFrame // of a source row
}

// Rows yields the function's regions. Where the source changes it yields the lines that are new, callers first,
// so each instruction's inline frames can be read off the rows above it.
func (f *Function) Rows() iter.Seq[Row] { return f.FoldedRows(nil) }

// FoldedRows is [Function.Rows] for people. It leaves out what is folded, and a line with no text has a row only where
// its instructions would otherwise seem to come from the row above.
func (f *Function) FoldedRows(folds Folds) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var fresh []*SourceFrame
		shown := 0
		for _, region := range f.Regions {
			if region.First > shown && !yield(Row{Kind: GapRow, Region: Region{shown, region.First}}) {
				return
			}
			var current *SourceFrame
			told := false // the last source row had more than a position
			for i := region.First; i < region.End; i++ {
				here := Region{i, i + 1}
				if frame := folds.Shown(f.Frame(i)); frame != current && frame != nil && !folds.isLineless(frame) {
					fresh = folds.newFrames(fresh[:0], frame, current)
					current = frame
					for _, line := range slices.Backward(fresh) {
						if folds.isBare(line) && (!told || line != frame) {
							continue
						}
						told = !folds.isBare(line)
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
func (folds Folds) newFrames(fresh []*SourceFrame, frame, old *SourceFrame) []*SourceFrame {
	fresh = append(fresh, frame)
	for frame = folds.Parent(frame); frame != nil; frame = folds.Parent(frame) {
		for old != nil && old.level() > frame.level() {
			old = folds.Parent(old)
		}
		if old == frame {
			break
		}
		fresh = append(fresh, frame)
	}
	return fresh
}

// level grows from each row to those under it. A run comes between its caller and its first frames.
func (frame *SourceFrame) level() int {
	if frame.Library {
		return 2*frame.Depth - 1
	}
	return 2 * frame.Depth
}
