package report

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Place is where samples landed, as exactly as the keys tell. The fields of other keys are zero.
type Place struct {
	// Path and DSO are the object's names. They go with a function too, since names repeat between binaries.
	Path, DSO string
	// Mode is perf's letter: . for a process, k for the kernel, g for a guest.
	Mode byte
	// Function is "" if there is none. Address is then that of the site, and otherwise of the function's start.
	Function string
	Address  uint64
	Offset   uint64
	Inlined  bool // Function is an inlined one, and has no address
	Listed   bool // its address is unknown, and so is Offset

	File string
	Line debuginfo.Line
	// Near stands in for a source line that is not known.
	Near string
	// Inline is the innermost function, inlined or not.
	Inline string
	Own    OwnLine

	Data
}

// hash takes in enough to tell nearly all places apart, and little of what most leave empty.
func (p *Place) hash() uint64 {
	sum := intern.Hash(p.Address^p.Offset<<32, intern.Pair(p.Line, p.Own.Line)+p.FieldOffset+p.CacheLine)
	for _, text := range [...]string{p.Path, p.Function, p.File, p.Near, p.Inline, p.Own.File, p.Own.Function, p.Type} {
		if text != "" {
			sum = intern.Text(text, sum)
		}
	}
	return sum
}

// shared returns a pointer to a place, which is the last if that is equal. Neighbours mostly are.
func shared(place Place, last *Place) *Place {
	if last != nil && place == *last {
		return last
	}
	return new(place)
}

// A placer finds the places of locations in one binary. It is quickest if they come in order.
type placer struct {
	*builder
	inlined bool // find inlined functions, even if no key is a source line
	framed  bool // the lines of the outer frames count too

	*resolve.Location
	dso      string
	kept     bool // the binary passes the filter
	selected bool // and so does the function
	lines    []resolve.Line

	body    resolve.Body
	decoded *resolve.Function // into body

	file      *debuginfo.File
	cleanPath string
}

// moveTo reports whether the location is another than the last.
func (p *placer) moveTo(id profile.LocationID) bool {
	last, l := p.Location, &p.locations[id]
	if l == last {
		return false
	}
	p.Location = l
	if last == nil {
		p.dso = resolve.ShortName(l.Binary.Object)
		p.kept = p.DSOs.Include(l.Binary.Object)
	}
	if last == nil || l.Function != last.Function || p.Symbols.Wide() {
		p.selected = p.kept && (p.SymbolPart == "" || strings.Contains(l.Name(), p.SymbolPart)) && p.named()
	}
	switch {
	case !p.kept:
	case p.inlined || p.keys.has(1<<Inline) || p.keys.has(lineKeys) && p.framed:
		p.lines = l.Lines()
	case p.keys.has(lineKeys):
		p.lines = append(p.lines[:0], resolve.Line{InlineFrame: resolve.InlineFrame{Pos: l.Position()}})
	}
	return true
}

// named reports whether the names of functions select the location. An inlined copy that has a row of its own does not
// bring in that of its host.
func (p *placer) named() bool {
	switch {
	case len(p.Symbols) == 0:
		return true
	case p.hasInlinedRows(p.profile):
		return p.Symbols.HoldHost(p.Location)
	}
	return p.Symbols.Hold(p.Location)
}

// selectsInlined reports whether the filters keep the row of an inlined function.
func (p *placer) selectsInlined(line resolve.Line) bool {
	return strings.Contains(line.Function, p.SymbolPart) &&
		(len(p.Symbols) == 0 || slices.ContainsFunc(p.Symbols, func(s resolve.Pattern) bool { return s.NamesScope(line.Scope) }))
}

// place returns the place of the location, with the source of the frame at a depth. The function is that of the frame
// if inlined is set, and otherwise the one that holds the code.
func (p *placer) place(depth int, inlined bool) (place Place) {
	var frame resolve.Line
	if depth < len(p.lines) {
		frame = p.lines[depth]
	}
	if p.keys.has(1<<DSO | 1<<Sym | 1<<SymOff) {
		place.Path, place.DSO = p.Binary.Path, p.dso
	}
	if p.keys.has(1<<Sym | 1<<SymOff) {
		place.Mode = modeOf(p.Location)
		place.Inlined = inlined
		place.Listed = p.Function != nil && p.Image.Listed
		switch {
		case inlined:
			place.Function = frame.Function
		case p.Function == nil:
			place.Address = uint64(p.Addr)
		case place.Listed:
			place.Function = p.Name()
		default:
			place.Function = p.Name()
			place.Address = uint64(p.Function.Symbol.Addr)
		}
		if p.keys.has(1<<SymOff) && p.Function != nil && !place.Listed {
			place.Offset = p.Within()
		}
	}
	if frame.File != nil && p.keys.has(1<<SrcLine|1<<SrcFile) {
		// Units reach one header by different routes.
		if frame.File != p.file {
			p.file, p.cleanPath = frame.File, path.Clean(frame.File.Path)
		}
		place.File = p.cleanPath
	}
	if p.keys.has(1 << SrcLine) {
		switch {
		case frame.File != nil:
			place.Line = frame.Line
		case p.Function != nil && p.Image.Listed:
			place.Near = cmp.Or(frame.Function, p.Name())
		case p.Function != nil && p.Function.Symbol.Name != "":
			place.Near = p.Name() + "+" + strconv.FormatUint(p.Within(), 10)
		case p.Binary.Kind != input.Unmapped:
			place.Near = p.Bare()
		}
	}
	if p.keys.has(1 << Inline) {
		place.Inline = cmp.Or(frame.Function, p.Name())
	}
	return place
}

func modeOf(l *resolve.Location) byte {
	switch kind := l.Binary.Kind; {
	case kind.InKernel(), kind == input.Unmapped && l.Offset>>63 != 0: // the upper half of the address space
		return 'k'
	case kind == input.Guest:
		return 'g'
	}
	return '.'
}
