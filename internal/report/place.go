package report

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/symbolize"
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

	File string
	Line debuginfo.Line
	// Near stands in for a source line that is not known.
	Near string
	// Inline is the innermost function, inlined or not.
	Inline string

	Data
}

// A placer finds the places of sites of one object. It is quickest if they come in order.
type placer struct {
	*builder
	inlined bool // find inlined functions, even if no key is a source line

	site input.Site
	dso  string
	kept bool // the object passes the filter
	symbolize.Location
	frames   []symbolize.Frame
	analysis analysis

	file      *debuginfo.File
	cleanPath string
}

func (p *placer) moveTo(site input.Site) {
	if site == p.site {
		return
	}
	if site.Object != p.site.Object {
		p.dso, p.kept = symbolize.ShortName(site.Object), symbolize.Among(site.Object, p.DSOs)
	}
	if p.site = site; !p.locates(site.Object) {
		return
	}
	if p.Location = p.names.Code(site); p.kept && (p.inlined || p.keys.has(lineKeys)) {
		p.frames = p.names.Frames(p.Location)
	}
}

// selected reports whether the filters keep the site, taken as being in a function of some name.
func (p *placer) selected(name string) bool {
	return p.kept && strings.Contains(name, p.SymbolPart) &&
		(len(p.Symbols) == 0 || slices.Contains(p.Symbols, name) || name == p.Name && slices.Contains(p.Symbols, p.Symbol.Name))
}

// place returns the place of the site, with the source of the frame at a depth. The function is that of the frame
// if inlined is set, and otherwise the one that holds the code.
func (p *placer) place(depth int, inlined bool) (place Place) {
	var frame symbolize.Frame
	if depth < len(p.frames) {
		frame = p.frames[depth]
	}
	if p.keys.has(1<<DSO | 1<<Sym | 1<<SymOff) {
		place.Path, place.DSO = p.site.Object.Path, p.dso
	}
	if p.keys.has(1<<Sym | 1<<SymOff) {
		place.Mode, place.Function, place.Inlined = modeOf(p.site), p.Name, inlined
		switch {
		case inlined:
			place.Function = frame.Function
		case p.Name == "":
			place.Address = symbolize.Address(p.site, &p.Location)
		default:
			place.Address = uint64(p.Symbol.Addr)
		}
		if p.keys.has(1<<SymOff) && p.Name != "" {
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
		case p.Symbol.Name != "":
			place.Near = p.Name + "+" + strconv.FormatUint(p.Within(), 10)
		case p.site.Object.Kind != input.Unmapped:
			place.Near = string(symbolize.AppendBare(nil, p.site, &p.Location))
		}
	}
	if p.keys.has(1 << Inline) {
		place.Inline = cmp.Or(frame.Function, p.Name)
	}
	return place
}

func modeOf(site input.Site) byte {
	switch site.Object.Kind {
	case input.Kernel, input.Module, input.Generated:
		return 'k'
	case input.Guest:
		return 'g'
	case input.Unmapped:
		if site.Offset>>63 != 0 { // the upper half of the address space
			return 'k'
		}
	}
	return '.'
}
