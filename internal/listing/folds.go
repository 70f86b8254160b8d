package listing

import (
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/profile"
)

// Folds says what source the views for people hide. It has a key for each line that has code inlined into it, and for
// each run of library frames, which is true while that is folded. With nil Folds every frame shows, and no run does.
type Folds map[*SourceFrame]bool

// LibraryFolds folds the runs of library frames, and nothing else.
func (f *Function) LibraryFolds() Folds {
	f.findRuns()
	folds := Folds{}
	for _, frame := range f.Frames {
		if frame.run != nil {
			folds[frame.run] = true
		}
	}
	return folds
}

// NewFolds also folds the inlined calls that are cold in every event, so that what shows is what matters.
func (f *Function) NewFolds() Folds {
	folds := f.LibraryFolds()
	for _, frame := range f.Frames {
		if call := frame.Caller; call != nil {
			folds[call] = isCold(call.Costs, f.Costs) && isCold(call.Under, f.Total)
		}
	}
	return folds
}

func isCold(part, whole profile.Costs) bool {
	for event, cost := range part {
		if profile.HeatOf(profile.Measure{}.Of(cost, whole.At(event))) != profile.Cold {
			return false
		}
	}
	return true
}

// findRuns gathers the library frames under each of the user's lines, as far as the user's code starts again.
func (f *Function) findRuns() {
	if f.hasRuns {
		return
	}
	f.hasRuns = true
	type runKey struct {
		call  *SourceFrame
		scope *debuginfo.Scope
	}
	runs := map[runKey]*SourceFrame{}
	for _, frame := range f.Frames {
		call := frame.Caller
		switch {
		case call == nil || frame.Own:
		case call.Own && call.Text != "":
			key := runKey{call, frame.Scope}
			if runs[key] == nil {
				runs[key] = &SourceFrame{File: frame.File, Scope: frame.Scope, Caller: call, Depth: frame.Depth, Library: true}
			}
			frame.run = runs[key]
			frame.run.Costs.Add(frame.Costs)
		default:
			frame.run = call.run
		}
	}
	f.addUnder(func(call int, add func(*profile.Costs)) {
		for frame := f.Frame(call); frame != nil; frame = frame.Caller {
			if frame.run != nil {
				add(&frame.run.Under)
			}
		}
	})
}

// Shown returns the row that stands for a frame: itself, or the outermost folded call or run that hides it. The
// user's own code shows through a folded run.
func (folds Folds) Shown(frame *SourceFrame) *SourceFrame {
	if len(folds) == 0 || frame == nil {
		return frame
	}
	shown := frame
	for call := frame.Caller; call != nil; call = call.Caller {
		if folds[call] && !folds[call.run] {
			shown = call
		}
	}
	if folds[shown.run] {
		return shown.run
	}
	return shown
}

// Parent returns the row that one which is shown comes under, or nil.
func (folds Folds) Parent(frame *SourceFrame) *SourceFrame {
	call := frame.Caller
	switch {
	case len(folds) == 0 || call == nil:
		return call
	case frame.run != nil && call.run == nil:
		return frame.run
	case folds[call.run]:
		return call.run
	}
	return call
}

// Depth returns how many rows one which is shown comes under.
func (folds Folds) Depth(frame *SourceFrame) (depth int) {
	if folds == nil {
		return frame.Depth
	}
	for frame = folds.Parent(frame); frame != nil; frame = folds.Parent(frame) {
		depth++
	}
	return depth
}

// isBare reports whether a frame has nothing to show people but its position. Those of an open run were asked for.
func (folds Folds) isBare(frame *SourceFrame) bool {
	return folds != nil && frame.Text == "" && !frame.Library && frame.run == nil
}

// isLineless reports whether a frame stands for code that the compiler gave no line, which people read as the line before.
func (folds Folds) isLineless(frame *SourceFrame) bool {
	return folds != nil && frame.Line == 0 && !frame.Library
}

// Within reports whether a frame, which may be nil, is a line or was inlined into it, or is part of a run.
func (frame *SourceFrame) Within(line *SourceFrame) bool {
	for frame != nil && frame.Depth > line.Depth {
		frame = frame.Caller
	}
	return frame == line || frame != nil && frame.run == line
}
