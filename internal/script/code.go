package script

import (
	"debug/elf"
	"strconv"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/resolve"
)

// maxInstLen is that of x86, which has the longest instructions.
const maxInstLen = 15

// A codeReader decodes the instructions of spots, and saves up those that need text, since an external disassembler
// works best on many at once.
type codeReader struct {
	spots    []*Spot
	listings []*disasm.Listing // one for each spot, and then spare ones
	lent     []Inst            // to sampled spots, until they have their words
	// read is the code that was read last, from an image.
	read disasm.Code
	from *image.Image
}

// codeReaders keeps listings for reuse, since each takes far more memory than what a spot keeps of it.
var codeReaders = sync.Pool{New: func() any { return new(codeReader) }}

// add decodes the first of some spots.
func (c *codeReader) add(f *filler, spots []*Spot, withText bool) {
	s := spots[0]
	if s.Image == nil {
		return
	}
	last := s.Addr + disasm.Addr(s.span)
	text := c.textOf(s, last, spots[1:])
	code, err := text.Code(context(s, text), last+maxInstLen)
	if err != nil {
		f.resolver.Names.Note(s.Image.Name + ": no instructions: " + err.Error())
		return
	}
	if len(c.listings) == len(c.spots) {
		c.listings = append(c.listings, new(disasm.Listing))
	}
	l := c.listings[len(c.spots)]
	l.Reset(code)
	first, _ := l.Index(s.Addr)
	end, ok := l.Index(last)
	if !ok || l.Insts[first].Addr != s.Addr || l.Insts[end].Addr != last {
		if s.Use == Straight {
			f.resolver.Names.Note(s.Image.Name + ": some blocks are left out, since their code does not lead from one recorded branch to the next")
		}
		return
	}
	l.Insts, l.Bytes = l.Insts[:end+1], l.Bytes[:l.Insts[end].End()-l.Addr]
	if s.Use == Straight {
		s.Code = make([]Inst, end+1-first)
	} else {
		c.lent = append(c.lent, Inst{})
		s.Code = c.lent[len(c.lent)-1:]
	}
	for i := range s.Code {
		in := &l.Insts[first+i]
		s.Code[i] = Inst{Offset: uint16(in.Addr - s.Addr), Bytes: l.Encoding(first + i), Jump: int64(in.Target - s.Addr), Jumps: in.Ref == disasm.Branch}
	}
	if s.Use == Straight && s.Fields.Has(SrcLine) {
		if lines, _ := resolve.Lines(s.Image, last); len(lines) > 0 {
			s.Code[end-first].Pos = lines[0].Pos
		}
	}
	if withText {
		c.spots = append(c.spots, s)
	}
}

// textOf returns a source of the code from a spot to an address. Each read of an image checks that its file has not
// changed, so it takes in those of the next spots that are near.
func (c *codeReader) textOf(s *Spot, last disasm.Addr, next []*Spot) image.Text {
	const near = 512 // to the one before
	if s.Function == nil || !s.Function.Holds(last) {
		return s.Image.Text
	}
	start, end := s.Addr, min(last+maxInstLen, s.Function.Symbol.End())
	if s.Image.Arch.Machine == elf.EM_ARM {
		start = s.Function.Symbol.Addr
	}
	if c.from != s.Image || start < c.read.Addr || end > c.read.Addr+disasm.Addr(len(c.read.Bytes)) {
		var ahead disasm.Addr
		for _, other := range next {
			distance := disasm.Addr(other.site.Offset - s.site.Offset)
			if distance-ahead > near {
				break
			}
			ahead = distance
		}
		code, err := s.Image.Code(start, min(end+ahead, s.Function.Symbol.End()))
		if err != nil {
			return image.NoText{Reason: err}
		}
		c.read, c.from = code, s.Image
	}
	return (*image.Memory)(&c.read)
}

// context returns where to start decoding for a spot. In Thumb code an IT gives conditions to as many as four
// instructions after it, and only decoding from the start of the function finds it.
func context(s *Spot, text image.Text) disasm.Addr {
	const reach = 4
	if s.Image.Arch.Machine != elf.EM_ARM || s.Function == nil {
		return s.Addr
	}
	code, err := text.Code(s.Function.Symbol.Addr, s.Addr)
	if err != nil || len(code.Bytes) == 0 {
		return s.Addr
	}
	before := disasm.Decode(code).Insts
	return before[max(0, len(before)-reach)].Addr
}

// finish gives the instructions their text, and leaves the reader empty.
func (c *codeReader) finish(f *filler) {
	if err := f.Chain.Fill(c.listings[:len(c.spots)]...); err != nil {
		f.resolver.Names.Note(err.Error())
	}
	var text []byte
	for n, s := range c.spots {
		l := c.listings[n]
		for i := range s.Code {
			at := len(l.Insts) - len(s.Code) + i
			if l.Backend(at) == disasm.Raw {
				continue
			}
			mnemonic, operands := l.Text(at)
			text = append(text[:0], mnemonic...)
			if len(operands) > 0 || s.Code[i].Jumps {
				text = append(append(text, ' '), operands...)
			}
			if s.Code[i].Jumps {
				text = f.appendTarget(text, s, l.Insts[at].Target)
			}
			s.Code[i].Text = string(text)
		}
	}
	c.spots = c.spots[:0]
}

func (f *filler) appendTarget(dst []byte, from *Spot, addr disasm.Addr) []byte {
	var target resolve.Target
	if from.Function != nil {
		target = from.Function.Target(addr)
	} else {
		target = f.resolver.Names.Target(from.Image, addr)
	}
	if target.Name == "" {
		return strconv.AppendUint(append(dst, "0x"...), uint64(addr), 16)
	}
	return strconv.AppendUint(append(printable.Append(dst, target.Name), "+0x"...), target.Offset, 16)
}
