package listing

import (
	"iter"
	"slices"
)

// HotRow is a row of a function that has been narrowed to its hot parts.
type HotRow struct {
	Row
	Loop int // of a [LoopRow], in the function's graph
}

// HotRows yields the function's regions in few rows. An instruction has one source line at most, and the two innermost
// loops that hold it are announced where they first come, if they are hot.
func (f *Function) HotRows() iter.Seq[HotRow] {
	return func(yield func(HotRow) bool) {
		var announced []int
		var current *SourceFrame
		for row := range f.FoldedRows(nil) {
			if row.Kind == GapRow {
				current = nil
				if !yield(HotRow{Row: row}) {
					return
				}
			}
			if row.Kind != InstRow {
				continue
			}
			var room [5]HotRow
			rows := room[:0]
			for _, loop := range f.hotLoopsAround(row.First) {
				if !slices.Contains(announced, loop) {
					announced = append(announced, loop)
					rows = append(rows, HotRow{Row{Kind: LoopRow, Region: row.Region}, loop})
				}
			}
			if line := f.Frame(row.First).Telling(); line != nil && !line.isSameLine(current) {
				current = line
				rows = append(rows, HotRow{Row: Row{SourceRow, row.Region, line}})
			}
			rows = append(rows, HotRow{Row: row})
			if f.Finding(row.First) != nil {
				rows = append(rows, HotRow{Row: Row{Kind: FindingRow, Region: row.Region}})
			}
			for _, r := range rows {
				if !yield(r) {
					return
				}
			}
		}
	}
}

func (f *Function) countHotRows() (rows int) {
	for row := range f.HotRows() {
		if row.Kind == FindingRow {
			rows += HotFindingRows
		} else {
			rows++
		}
	}
	return rows
}

// hotLoopsAround returns the loops to announce for an instruction, the outer first.
func (f *Function) hotLoopsAround(i int) (loops []int) {
	g := f.Graph()
	for loop := g.LoopOf(i); loop >= 0 && len(loops) < 2; loop = g.Loops[loop].Parent {
		repeats := loops != nil && g.Loops[loop].First == g.Loops[loops[0]].First && g.Loops[loop].End == g.Loops[loops[0]].End
		if !repeats && !isCold(f.LoopCosts()[loop], f.Costs) {
			loops = slices.Insert(loops, 0, loop)
		}
	}
	return loops
}

// Telling returns the one line that says most about a frame, which may be nil: the innermost of the user's own, or
// else the innermost. It returns nil if that has no text.
func (frame *SourceFrame) Telling() *SourceFrame {
	if own := frame.OwnLine(); own != nil {
		frame = own
	}
	if frame == nil || frame.Text == "" {
		return nil
	}
	return frame
}

// isSameLine reports whether two frames, of which the other may be nil, are copies of one line.
func (frame *SourceFrame) isSameLine(other *SourceFrame) bool {
	return other != nil && frame.File == other.File && frame.Line == other.Line
}
