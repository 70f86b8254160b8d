package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/source"
)

// Excerpt is the lines of one source function that a [Function] has code from. All inlined copies of it, and all
// instances of a template, share one.
type Excerpt struct {
	Name    string         // as in the source, with no template arguments; "" where there is only a line table
	File    *source.File   // nil if unknown
	Decl    debuginfo.Line // where the function is defined, or zero if that is not in File
	Inlined bool
	Own     bool
	// Costs and Under are as in a [Frame].
	Costs, Under profile.Costs
	Lines        []*SourceLine // in order

	frames []*SourceFrame // of all its lines
}

// SourceLine is a line of an [Excerpt].
type SourceLine struct {
	Number debuginfo.Line
	Text   string
	// Costs and Under include what was inlined into the line.
	Costs, Under profile.Costs
	// Frames are the line's copies. There are none if it is only context.
	Frames []*SourceFrame
}

// Excerpts arranges the source of the function's regions as it was written: the function's own lines first, then
// each inlined function, hottest first. Up to context lines are added around those that have code.
func (f *Function) Excerpts(context int) []*Excerpt {
	if len(f.Frames) == 0 {
		return nil // without blaming any samples
	}
	x := excerpter{excerpts: map[excerptKey]*Excerpt{}, places: make([]linePlace, len(f.Frames))}
	for _, region := range f.Regions {
		for i := region.First; i < region.End; i++ {
			x.add(f.Frame(i))
		}
	}
	for _, e := range x.all {
		x.makeLines(e)
	}
	var sums sumSet
	for _, region := range f.Regions {
		for i := region.First; i < region.End; i++ {
			costs := f.Blamed(i)
			// A function can be inlined into itself, and a sample counts for it once.
			for frame := f.Frame(i); costs != nil && frame != nil; frame = frame.Caller {
				sums.include(&x.places[frame.Index].excerpt.Costs)
				sums.include(&x.places[frame.Index].line.Costs)
			}
			sums.charge(costs)
		}
	}
	f.addUnder(func(call int, add func(*profile.Costs)) {
		for frame := f.Frame(call); frame != nil; frame = frame.Caller {
			if at := x.places[frame.Index]; at.line != nil {
				add(&at.excerpt.Under)
				add(&at.line.Under)
			}
		}
	})
	for _, e := range x.all {
		if context > 0 && e.File != nil && e.File.HasText() {
			x.addContext(e, debuginfo.Line(context))
		}
	}
	slices.SortStableFunc(x.all, func(a, b *Excerpt) int {
		switch {
		case a.Inlined == b.Inlined:
			return together(a.Costs, a.Under).Hotter(together(b.Costs, b.Under))
		case a.Inlined:
			return 1
		}
		return -1
	})
	return x.all
}

// excerpter sorts frames into excerpts and lines.
type excerpter struct {
	all      []*Excerpt
	excerpts map[excerptKey]*Excerpt
	places   []linePlace // by frame
	spare    []SourceLine
}

type excerptKey struct {
	name, path string
	decl       debuginfo.Line
}

type linePlace struct {
	excerpt *Excerpt
	line    *SourceLine
}

// add files a frame, which may be nil, and its callers.
func (x *excerpter) add(frame *SourceFrame) {
	if frame == nil || x.places[frame.Index].excerpt != nil {
		return
	}
	x.add(frame.Caller)
	var key excerptKey
	if frame.File != nil {
		key.path = frame.File.Path
	}
	if scope := frame.Scope; scope != nil {
		key.name = withoutArguments(scope.Name)
		if scope.Decl.File != nil && scope.Decl.File.Path == key.path {
			key.decl = scope.Decl.Line
		}
	}
	e := x.excerpts[key]
	if e == nil {
		e = &Excerpt{Name: key.name, File: frame.File, Decl: key.decl, Inlined: frame.Caller != nil, Own: frame.Own}
		x.excerpts[key] = e
		x.all = append(x.all, e)
	}
	e.frames = append(e.frames, frame)
	x.places[frame.Index].excerpt = e
}

// newLine takes memory in blocks, since a function can have thousands of lines.
func (x *excerpter) newLine(number debuginfo.Line, text string) *SourceLine {
	const block = 16
	if len(x.spare) == 0 {
		x.spare = make([]SourceLine, block)
	}
	line := &x.spare[0]
	x.spare = x.spare[1:]
	line.Number, line.Text = number, text
	return line
}

// makeLines groups an excerpt's frames into its lines.
func (x *excerpter) makeLines(e *Excerpt) {
	slices.SortStableFunc(e.frames, func(a, b *SourceFrame) int { return cmp.Compare(a.Line, b.Line) })
	for rest := e.frames; len(rest) > 0; {
		line := x.newLine(rest[0].Line, rest[0].Text)
		copies := 0
		for ; copies < len(rest) && rest[copies].Line == line.Number; copies++ {
			x.places[rest[copies].Index].line = line
		}
		line.Frames = rest[:copies:copies]
		rest = rest[copies:]
		e.Lines = append(e.Lines, line)
	}
}

// withoutArguments drops the template arguments that end a name, which may be that of an operator such as <<.
func withoutArguments(name string) string {
	depth := 0
	for at := len(name) - 1; at > 0 && strings.HasSuffix(name, ">"); at-- {
		switch name[at] {
		case '>':
			depth++
		case '<':
			depth--
			if depth == 0 && name[:at] != "operator" {
				return strings.TrimSpace(name[:at])
			}
		}
	}
	return name
}

// addContext adds the function's first line and the neighbours of each line. It keeps out of the functions before
// and after, whose start and end it takes to be the definition's line and a blank one.
func (x *excerpter) addContext(e *Excerpt, context debuginfo.Line) {
	coded := e.Lines
	e.Lines = nil
	next := debuginfo.Line(1) // the first line that has not been passed
	add := func(first, end debuginfo.Line) {
		for next = max(next, first); next < end; next++ {
			e.Lines = append(e.Lines, x.newLine(next, e.File.Line(next)))
		}
	}
	for i, line := range coded {
		if e.Decl >= next && e.Decl <= line.Number {
			add(e.Decl, min(e.Decl+1, line.Number))
		}
		add(line.Number-min(line.Number, context), line.Number)
		e.Lines = append(e.Lines, line)
		if line.Number == 0 {
			continue
		}
		next = line.Number + 1
		end := next
		for end < next+context && (i+1 < len(coded) && end < coded[i+1].Number ||
			i+1 == len(coded) && strings.TrimSpace(e.File.Line(end)) != "") {
			end++
		}
		add(next, end)
	}
}
