package symbolize

import (
	"cmp"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// Frame is a source line of a function, or of an inlined copy of one.
type Frame struct {
	debuginfo.Pos
	// Function is "" where there is only a line table.
	Function string
}

// Frames returns the source of an address, from the innermost inlined copy out to the function that holds the code.
// Names are as the linker saw them. With damaged debug information it returns what it could read as well as an error.
func Frames(img *image.Image, addr disasm.Addr) ([]Frame, error) {
	spans, err := img.Spans(addr, addr+1)
	if len(spans) == 0 {
		return nil, err
	}
	if spans[0].Scope == nil {
		return []Frame{{Pos: spans[0].Pos}}, err
	}
	var frames []Frame
	for scope, pos := spans[0].Scope, spans[0].Pos; scope != nil; scope, pos = scope.Caller, scope.Call {
		frames = append(frames, Frame{pos, cmp.Or(scope.Linkage, scope.Name)})
	}
	return frames, err
}

// Frames is [Frames] with each function named as it is shown.
func (r *Resolver) Frames(l Location) []Frame {
	if l.Image == nil {
		return nil
	}
	frames, err := Frames(l.Image, l.Addr)
	if err != nil {
		r.Note(l.Image.Name + ": some source lines are missing: " + err.Error())
	}
	for i := range frames {
		if f := &frames[i]; f.Function == "" {
			f.Function = l.Name
		} else {
			f.Function = r.Spell(l.Image, image.Symbol{Name: f.Function})
		}
	}
	return frames
}
