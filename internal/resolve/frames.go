package resolve

import (
	"cmp"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// InlineFrame is a place in the source of a function, or of one inlined copy of a function.
type InlineFrame struct {
	debuginfo.Pos
	Scope *debuginfo.Scope // nil where there is only a line table
}

// FrameOf returns the innermost frame of a span of code.
func FrameOf(span *debuginfo.Span) InlineFrame { return InlineFrame{span.Pos, span.Scope} }

// Inlined reports whether the frame has a caller in the same code.
func (f InlineFrame) Inlined() bool { return f.Scope != nil && f.Scope.Caller != nil }

// Caller returns the place that an inlined frame was inlined into.
func (f InlineFrame) Caller() InlineFrame { return InlineFrame{f.Scope.Call, f.Scope.Caller} }

// Linkage returns the name of the frame's function as the linker saw it, or "" if debug information gives none.
func (f InlineFrame) Linkage() string {
	if f.Scope == nil {
		return ""
	}
	return cmp.Or(f.Scope.Linkage, f.Scope.Name)
}

// Line is a frame with the name of its function.
type Line struct {
	InlineFrame
	Function string
}

// Lines returns the source of an address, from the innermost inlined copy out to the function that holds the code.
// Names are as the linker saw them. With damaged debug information it returns what it could read as well as an error.
func Lines(img *image.Image, addr disasm.Addr) ([]Line, error) {
	spans, err := img.Spans(addr, addr+1)
	if len(spans) == 0 {
		return nil, err
	}
	var lines []Line
	for frame := FrameOf(&spans[0]); ; frame = frame.Caller() {
		lines = append(lines, Line{frame, frame.Linkage()})
		if !frame.Inlined() {
			return lines, err
		}
	}
}

// Lines is [Lines] with each function named as it is shown.
func (l *Location) Lines() []Line {
	if l.Image == nil {
		return nil
	}
	names := l.Binary.names
	lines, err := Lines(l.Image, l.Addr)
	names.noteDamage(l.Image, err)
	for i := range lines {
		lines[i].Function = cmp.Or(names.Display(l.Image, lines[i].Function), l.Name())
	}
	return lines
}

// Position returns that of the first of [Location.Lines], for less work.
func (l *Location) Position() debuginfo.Pos {
	if l.Image == nil {
		return debuginfo.Pos{}
	}
	spans, err := l.Image.Positions(l.Addr, l.Addr+1)
	l.Binary.names.noteDamage(l.Image, err)
	if len(spans) == 0 {
		return debuginfo.Pos{}
	}
	return spans[0].Pos
}

// Spans returns the source of the function's code, or as much of it as can be read.
func (f *Function) Spans() []debuginfo.Span {
	spans, err := f.Image.Spans(f.Symbol.Addr, f.Symbol.End())
	f.names.noteDamage(f.Image, err)
	if len(spans) == 0 && err == nil {
		addImage(&f.names.lacks.lines, f.Image)
	}
	return spans
}

// NameOf returns the name to show for one of the function's frames.
func (f *Function) NameOf(frame InlineFrame) string {
	if linkage := frame.Linkage(); linkage != "" {
		return f.names.Display(f.Image, linkage)
	}
	return f.Name()
}

func (n *Names) noteDamage(img *image.Image, err error) {
	if err != nil {
		n.Note(img.Name + ": some source lines are missing: " + err.Error())
	}
}
