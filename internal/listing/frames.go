package listing

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
)

// SourceFrame is a source line of a function or of one inlined copy within it. A function has one SourceFrame for each, so
// they form a tree and pointers can be compared.
type SourceFrame struct {
	File *source.File // nil if unknown
	Line debuginfo.Line
	Text string // "" if the source is not at hand
	// Scope is the function or copy that the line belongs to. It is nil where there is only a line table.
	Scope *debuginfo.Scope
	// Caller is the line that the copy was inlined into, and Depth the number of such steps.
	Caller *SourceFrame
	Depth  int
	// Index is its place in [Function.Frames].
	Index int
	// Costs is the samples that the line's instructions and everything inlined into it caused, and Under those taken
	// under their calls.
	Costs, Under profile.Costs
	// Own is set for the user's own source.
	Own bool
	// Library marks no line, but the row of [Folds] that stands for a run of library frames. Scope is the outermost.
	Library bool

	run *SourceFrame // that the line is part of
}

// Run returns the row that stands for the run of library frames which the line is part of, or nil. Runs are found
// when the function's first [Folds] are made.
func (frame *SourceFrame) Run() *SourceFrame { return frame.run }

// OwnLine returns the innermost of the user's own lines among a frame, which may be nil, and its callers, or nil.
func (frame *SourceFrame) OwnLine() *SourceFrame {
	for frame != nil && !frame.Own {
		frame = frame.Caller
	}
	return frame
}

// Frame returns the innermost source line of instruction i, or nil.
func (f *Function) Frame(i int) *SourceFrame {
	if len(f.frameOf) == 0 {
		return nil
	}
	return f.frameOf[i]
}

// FrameName returns the full name of the function that a line belongs to.
func (f *Function) FrameName(frame *SourceFrame) string {
	return f.NameOf(resolve.InlineFrame{Scope: frame.Scope})
}

// HotLines returns the lines directly under caller that have samples, hottest first. With a nil caller they are
// the function's own lines.
func (f *Function) HotLines(caller *SourceFrame) []*SourceFrame {
	var lines []*SourceFrame
	for _, frame := range f.Frames {
		if frame.Caller == caller && (frame.Costs != nil || frame.Under != nil) {
			lines = append(lines, frame)
		}
	}
	slices.SortStableFunc(lines, func(a, b *SourceFrame) int {
		return cmp.Or(together(a.Costs, a.Under).Hotter(together(b.Costs, b.Under)), cmp.Compare(a.Line, b.Line))
	})
	return lines
}

func together(costs, under profile.Costs) profile.Costs {
	if under == nil {
		return costs
	}
	sum := slices.Clone(under)
	sum.Add(costs)
	return sum
}

// eachSpan calls visit for every instruction that starts in one of the spans.
func (f *Function) eachSpan(spans []debuginfo.Span, visit func(i int, span *debuginfo.Span)) {
	for i := range f.Insts {
		addr := f.Insts[i].Addr
		for len(spans) > 0 && spans[0].End <= addr {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].Start <= addr {
			visit(i, &spans[0])
		}
	}
}

func (f *Function) addFrames(spans []debuginfo.Span) {
	if len(spans) == 0 {
		return
	}
	f.frameOf = slices.Grow(f.frameOf, len(f.Insts))[:len(f.Insts)]
	clear(f.frameOf)
	tree := frameTree{f: f, spans: spans, frames: make(map[frameKey]*SourceFrame, len(spans)/2), files: map[*debuginfo.File]frameFile{}}
	var last *debuginfo.Span
	var frame *SourceFrame
	f.eachSpan(spans, func(i int, span *debuginfo.Span) {
		if span != last {
			last, frame = span, tree.frame(resolve.FrameOf(span))
		}
		f.frameOf[i] = frame
	})
	if !f.catalog.PlainFrames {
		f.addFrameCosts()
	}
}

func (f *Function) addFrameCosts() {
	for i, frame := range f.frameOf {
		for costs := f.Blamed(i); costs != nil && frame != nil; frame = frame.Caller {
			frame.Costs.Add(costs)
		}
	}
	f.addUnder(func(call int, add func(*profile.Costs)) {
		for line := f.Frame(call); line != nil; line = line.Caller {
			add(&line.Under)
		}
	})
}

// frameTree interns the frames of one function.
type frameTree struct {
	f      *Function
	spans  []debuginfo.Span
	frames map[frameKey]*SourceFrame
	files  map[*debuginfo.File]frameFile
}

type frameFile struct {
	*source.File
	own bool
}

type frameKey struct {
	scope *debuginfo.Scope
	file  *debuginfo.File
	line  debuginfo.Line
}

func (t *frameTree) frame(at resolve.InlineFrame) *SourceFrame {
	key := frameKey{at.Scope, at.File, at.Line}
	if frame, ok := t.frames[key]; ok {
		return frame
	}
	frame := t.f.newFrame()
	t.frames[key] = frame

	frame.Scope, frame.Line = at.Scope, at.Line
	if at.File != nil {
		file := t.file(at.File)
		frame.File, frame.Own = file.File, file.own
		frame.Text = frame.File.Line(at.Line)
	}
	if at.Inlined() {
		frame.Caller = t.frame(at.Caller())
		frame.Depth = frame.Caller.Depth + 1
	}
	frame.Index = len(t.f.Frames)
	t.f.Frames = append(t.f.Frames, frame)
	return frame
}

func (f *Function) newFrame() *SourceFrame {
	if len(f.frameRoom) == cap(f.frameRoom) {
		f.frameRoom = make([]SourceFrame, 0, 16+2*cap(f.frameRoom))
	}
	f.frameRoom = append(f.frameRoom, SourceFrame{})
	return &f.frameRoom[len(f.frameRoom)-1]
}

func (t *frameTree) file(want *debuginfo.File) frameFile {
	file, ok := t.files[want]
	if !ok {
		file.own = t.f.catalog.Source.Own(t.f.Image, want)
		file.File = t.f.catalog.Source.Open(t.f.Image, want, t.spans)
		t.files[want] = file
		if file.Remedy != "" {
			t.f.catalog.Names.Note(file.Remedy)
		}
		if file.Warning != "" && !slices.Contains(t.f.Warnings, file.Warning) {
			t.f.Warnings = append(t.f.Warnings, file.Warning)
			t.f.catalog.Names.Note(file.Warning)
		}
	}
	return file
}
