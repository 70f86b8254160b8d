// Package calltree is the query that arranges a profile's stacks as trees: from the roots down, from the sampled
// functions up, or around one function. It knows no layout.
//
// A [Graph] holds each distinct path of frames once. A [Node] stands for some places in it, and works out its
// children when they are asked for, so a view pays only for what it shows.
package calltree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Frame is a function, or an inlined function, as a step in call chains. Each has one pointer in a [Builder]'s graphs.
type Frame struct {
	// Name is that of the binary, in brackets, for code in no function.
	Name    string
	Inlined bool
	// Location is the first place that has the frame. Its function is the frame's own, unless that is inlined.
	Location *resolve.Location
	Pos      debuginfo.Pos // of that place, if frames were told apart by line or inlined functions were asked for

	id frameID
}

type frameID int32

// Detail says what makes two frames one.
type Detail uint8

// The levels of detail.
const (
	ByFunction Detail = iota
	ByName            // whatever their binaries and parameters
	BySymbol          // like ByFunction, but with a frame for each address that is in no function, as perf has it
	ByLine
	ByAddress
)

// Options says what frames are.
type Options struct {
	Inlined bool // inlined functions are frames
	Detail  Detail
	// Causes, if set, is from [profile.Profile.Causes]. A sample then counts for the inlined functions at its cause, and
	// keeps its own place. It does not go with Tag.
	Causes []disasm.Addr
	// Tag, if set, gives what a frame counts as for [Graph.Around], by its location and its depth among the inline
	// frames there. With a depth of [Sampled] it gives what a sample at the location counts as.
	Tag func(id profile.LocationID, depth int) Tag
}

// WithInlined returns the options for a profile's tree of functions and, if they are wanted, of inlined ones.
func WithInlined(p *profile.Profile, wanted bool, skid resolve.Skid) Options {
	if !wanted {
		return Options{}
	}
	return Options{Inlined: true, Causes: p.Causes(skid)}
}

// Tag is a caller's number, from zero, for something that frames belong to, such as a row of a table.
type Tag int32

// NoTag is for a frame that belongs to nothing.
const NoTag Tag = -1

// Sampled is the depth at which [Options.Tag] is asked about a sample.
const Sampled = -1

// A step is a frame with its tags. The steps of a location go from the function that holds it to the innermost.
type step struct {
	frame    frameID
	tag, own Tag
}

// stepTable holds the steps of a profile's locations and, numbered after those, of its samples' causes.
type stepTable struct {
	steps  [][]step
	causes map[causeKey]profile.LocationID
}

// frameKey holds what tells frames apart. Each level of detail uses only some of it.
type frameKey struct {
	function *resolve.Function
	binary   *resolve.Binary
	name     string
	file     string
	line     debuginfo.Line
	addr     disasm.Addr
}

// findSteps fills in the frames and the steps of every location that a stack reaches.
func (b *Builder) findSteps(opts Options) {
	locations := append(slices.Clip(b.profile.Locations()), b.findCauses(opts.Causes)...)
	reached := slices.Collect(b.profile.Reached())
	b.lines = make([][]resolve.Line, len(locations))
	parallel.InParts(profile.ByBinary(b.profile, reached, func(id profile.LocationID) profile.LocationID { return id }), func(ids []profile.LocationID) {
		for _, id := range ids {
			locations[id].Name() // demangling is worth spreading too
			if opts.Inlined || opts.Detail >= ByLine {
				b.lines[id] = locations[id].Lines()
			}
		}
	})

	for id := len(b.profile.Locations()); id < len(locations); id++ {
		reached = append(reached, profile.LocationID(id))
		b.lines[id] = locations[id].Lines()
	}

	ids := map[frameKey]frameID{}
	b.steps = make([][]step, len(locations))
	for _, id := range reached {
		frames := b.lines[id]
		if len(frames) == 0 || !opts.Inlined {
			frames = []resolve.Line{innermost(frames)}
		}
		b.steps[id] = make([]step, 0, len(frames))
		for depth, line := range slices.Backward(frames) {
			frame := frameAt(&locations[id], line, depth < len(frames)-1)
			key := frame.key(opts.Detail)
			number, known := ids[key]
			if !known {
				number = frameID(len(b.frames))
				frame.id = number
				ids[key] = number
				b.frames = append(b.frames, new(frame))
			}
			s := step{frame: number, tag: Tag(number), own: NoTag}
			if opts.Tag != nil {
				s.tag, s.own = opts.Tag(id, depth), opts.Tag(id, Sampled)
			}
			b.steps[id] = append(b.steps[id], s)
		}
	}
}

// causeKey is all that the cause of a count depends on: its location, its event and whether it is exact. Maps are
// quickest with one word.
type causeKey uint64

func causeKeyOf(c *profile.Count) causeKey {
	kind := 2 * c.Event
	if c.Exact {
		kind++
	}
	return causeKey(intern.Pair(c.Location, kind))
}

// findCauses returns the causes of the samples that did not land on them, which it numbers after the locations.
func (b *Builder) findCauses(causes []disasm.Addr) (moved []resolve.Location) {
	locations := b.profile.Locations()
	b.causes = map[causeKey]profile.LocationID{}
	for i, addr := range causes {
		count := &b.profile.Counts[i]
		l := locations[count.Location]
		if addr == l.Addr || b.causes[causeKeyOf(count)] != 0 {
			continue
		}
		l.Offset += image.Offset(addr - l.Addr)
		l.Addr = addr
		b.causes[causeKeyOf(count)] = profile.LocationID(len(locations) + len(moved))
		moved = append(moved, l)
	}
	return moved
}

// causeOf returns the number, among the locations and the causes, of the place that a count is blamed on.
func (t *stepTable) causeOf(count *profile.Count) profile.LocationID {
	return cmp.Or(t.causes[causeKeyOf(count)], count.Location)
}

// sampledSteps returns the steps that a count takes under its callers.
func (t *stepTable) sampledSteps(count *profile.Count) []step { return t.steps[t.causeOf(count)] }

// Lines returns the frames at the cause of a count, innermost first, if the options needed any. Unlike the builder's
// other methods, it is safe for concurrent use.
func (b *Builder) Lines(count *profile.Count) []resolve.Line { return b.lines[b.causeOf(count)] }

func innermost(lines []resolve.Line) resolve.Line {
	if len(lines) == 0 {
		return resolve.Line{}
	}
	return lines[0]
}

func frameAt(l *resolve.Location, line resolve.Line, inlined bool) Frame {
	frame := Frame{Name: l.Name(), Inlined: inlined, Location: l, Pos: line.Pos}
	switch {
	case inlined:
		frame.Name = line.Function
	case l.Function == nil:
		frame.Name = "[" + strings.Trim(resolve.ShortName(l.Binary.Object), "[]") + "]"
	}
	return frame
}

func (f *Frame) key(detail Detail) frameKey {
	l := f.Location
	key := frameKey{function: l.Function}
	switch {
	case detail == ByName:
		return frameKey{name: f.Name}
	case f.Inlined, l.Function == nil:
		key = frameKey{binary: l.Binary, name: f.Name}
	}
	switch {
	case detail == ByLine && f.Pos.File != nil:
		key.file, key.line = f.Pos.File.Path, f.Pos.Line
	case detail >= ByLine, detail == BySymbol && l.Function == nil:
		key.addr = l.Addr
	}
	return key
}
