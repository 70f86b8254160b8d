package resolve

import (
	"cmp"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Location is what is known of a place in a binary.
type Location struct {
	Binary *Binary
	Offset image.Offset
	// Image is nil if the binary has none, or that has nothing at the offset.
	Image *image.Image
	// Addr is the number to look for in objdump's listing, or with no image the nearest thing to it.
	Addr     disasm.Addr
	Function *Function // nil if none holds the place
}

// Place returns the location of an offset, but for its function.
func (b *Binary) Place(offset image.Offset) Location {
	l := Location{Binary: b, Offset: offset, Addr: disasm.Addr(offset)}
	if b.Image != nil {
		if addr, ok := b.Image.Address(offset); ok {
			l.Image, l.Addr = b.Image, addr
			return l
		}
	}
	if b.Kind == input.Kernel {
		l.Addr += disasm.Addr(b.RefAddr)
	}
	return l
}

// Within returns the distance from the start of the function, which there must be.
func (l *Location) Within() uint64 { return uint64(l.Addr - l.Function.Symbol.Addr) }

// Name returns the name of the function, or "" if there is none.
func (l *Location) Name() string {
	if l.Function == nil {
		return ""
	}
	return l.Function.Name()
}

// Bare returns binary[address], which perf prints for a place that has no source line.
func (l *Location) Bare() string {
	return ShortName(l.Binary.Object) + "[" + strconv.FormatUint(uint64(l.Addr), 16) + "]"
}

// Locate completes locations that have only their binaries and offsets, and are in the order of those. Each function
// gets one pointer.
func Locate(locations []Location) {
	parallel.InParts(parallel.Runs(locations, func(l *Location) *Binary { return l.Binary }), func(part []Location) {
		var locator Locator
		for i := range part {
			part[i] = locator.Code(part[i].Binary, part[i].Offset)
		}
	})
	first := map[functionKey]*Function{}
	var found, kept *Function
	for i := range locations {
		l := &locations[i]
		if l.Function != found && l.Function != nil {
			found = l.Function
			key := functionKey{l.Image, found.Symbol.Addr}
			kept = cmp.Or(first[key], found)
			first[key] = kept
		}
		if l.Function != nil {
			l.Function = kept
		}
	}
}

// A Locator gives each function that it finds one pointer. It is for one goroutine, and the zero value is ready.
type Locator struct {
	functions map[functionKey]*Function
	last      *Function
}

type functionKey struct {
	image *image.Image
	start disasm.Addr
}

// Code returns the location of an instruction.
func (x *Locator) Code(b *Binary, offset image.Offset) Location {
	return x.locate(b, offset, (*image.Image).Function)
}

// Data is like [Locator.Code], but takes a variable for a function too.
func (x *Locator) Data(b *Binary, offset image.Offset) Location {
	return x.locate(b, offset, (*image.Image).Symbol)
}

func (x *Locator) locate(b *Binary, offset image.Offset, find func(*image.Image, disasm.Addr) (image.Symbol, bool)) Location {
	l := b.Place(offset)
	if l.Image == nil {
		return l
	}
	sym, ok := find(l.Image, l.Addr)
	if !ok {
		return l
	}
	if x.last == nil || x.last.Image != l.Image || x.last.Symbol.Addr != sym.Addr {
		x.last = x.intern(b.names, l.Image, sym)
	}
	l.Function = x.last
	return l
}

func (x *Locator) intern(names *Names, img *image.Image, sym image.Symbol) *Function {
	key := functionKey{img, sym.Addr}
	if x.functions == nil {
		x.functions = map[functionKey]*Function{}
	}
	f := x.functions[key]
	if f == nil {
		f = names.Function(img, sym)
		x.functions[key] = f
	}
	return f
}

// Variable is a data address that lies in a static variable. The zero value stands for any other, since the heap
// has too many to keep.
type Variable struct {
	Binary *Binary
	Offset image.Offset
	// Beyond is the distance from the offset, which zero-filled data has none of its own.
	Beyond disasm.Addr
}

// Variable returns where a sample's data address lies.
func (r *Resolver) Variable(s *input.Sample) Variable {
	if s.Addr == 0 {
		return Variable{}
	}
	// Zero-filled data has no file behind its mapping, but it is loaded at the same shift as the code beside it.
	beside := Variable{r.Binary(s.Site.Object), s.Site.Offset, disasm.Addr(s.Addr - s.IP)}
	site := s.Resolve(s.Addr)
	for _, v := range [...]Variable{beside, {Binary: r.Binary(site.Object), Offset: site.Offset}} {
		if img, addr := v.place(); img != nil {
			if _, ok := img.Symbol(addr); ok {
				return v
			}
		}
	}
	return Variable{}
}

func (v Variable) place() (*image.Image, disasm.Addr) {
	if v.Binary == nil {
		return nil, 0
	}
	l := v.Binary.Place(v.Offset)
	return l.Image, l.Addr + v.Beyond
}
