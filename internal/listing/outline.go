package listing

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

// OutlineLine is a row of [Function.Outline].
type OutlineLine struct {
	// Frame is the line itself if Kind is CodeLine, and otherwise the next line that has code.
	Frame  *SourceFrame
	Kind   OutlineKind
	Number debuginfo.Line
	Text   string
}

// OutlineKind says what a row of an outline is.
type OutlineKind uint8

// The kinds of row.
const (
	CodeLine    OutlineKind = iota
	ContextLine             // source that gave no code
	Heading                 // starts an inlined copy, or another file
)

// Outline returns the function's source in the order in which it was written. The lines of each inlined copy
// follow the line that calls it, unless that is folded. A run of library frames is a CodeLine with no number.
func (f *Function) Outline(folds Folds) []OutlineLine {
	type stretch struct {
		scope *debuginfo.Scope
		path  string
	}
	stretchOf := func(frame *SourceFrame) stretch {
		if frame.File == nil {
			return stretch{scope: frame.Scope}
		}
		return stretch{frame.Scope, frame.File.Path}
	}
	under, order := map[*SourceFrame][]*SourceFrame{}, map[stretch]int{}
	placed := map[*SourceFrame]bool{}
	for _, frame := range f.Frames {
		for row := folds.Shown(frame); row != nil && !placed[row]; row = folds.Parent(row) {
			placed[row] = true
			under[folds.Parent(row)] = append(under[folds.Parent(row)], row)
			if at := stretchOf(row); order[at] == 0 {
				order[at] = len(order) + 1
			}
		}
	}

	var lines []OutlineLine
	var add func(frames []*SourceFrame)
	add = func(frames []*SourceFrame) {
		slices.SortFunc(frames, func(a, b *SourceFrame) int {
			return cmp.Or(order[stretchOf(a)]-order[stretchOf(b)], cmp.Compare(a.Line, b.Line))
		})
		for i, frame := range frames {
			next := frame.Line // the first line that has not been passed
			if i > 0 && stretchOf(frames[i-1]) == stretchOf(frame) {
				next = frames[i-1].Line + 1
			} else if !frame.Library {
				lines = append(lines, OutlineLine{Frame: frame, Kind: Heading})
				if scope := frame.Scope; scope != nil && frame.Caller == nil && scope.Decl.File != nil && scope.Decl.File.Path == stretchOf(frame).path {
					next = scope.Decl.Line
				}
			}
			lines = append(appendContext(lines, frame, next), OutlineLine{frame, CodeLine, frame.Line, frame.Text})
			add(under[frame])
		}
	}
	add(under[nil])
	return lines
}

// appendContext appends the lines from first up to a frame. Of a long run it keeps only the end.
func appendContext(lines []OutlineLine, frame *SourceFrame, first debuginfo.Line) []OutlineLine {
	const longest, kept = 12, 3
	if frame.File == nil || !frame.File.HasText() || first == 0 || first >= frame.Line {
		return lines
	}
	if frame.Line-first > longest {
		first = frame.Line - kept
	}
	for n := first; n < frame.Line; n++ {
		lines = append(lines, OutlineLine{frame, ContextLine, n, frame.File.Line(n)})
	}
	return lines
}
