package unwind

import (
	"bytes"
	"cmp"
	"debug/elf"
	"math"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
)

// Table is rules by function, in address order. It reads its sections in place.
type Table interface {
	Rules
	Len() int
	Start(i int) disasm.Addr
	End(i int) disasm.Addr
}

// Search returns how many of a table's functions start at or before an address.
func Search(t Table, addr disasm.Addr) int {
	return sort.Search(t.Len(), func(i int) bool { return t.Start(i) > addr })
}

// CFI is the [Table] of DWARF's call frame information, in .eh_frame or .debug_frame. Where the linker left a search
// table, that is used in place; otherwise the FDEs are listed.
type CFI struct {
	arch       disasm.Arch
	entries    Section
	debugFrame bool
	search     Section // pairs of a function and its FDE, as 32-bit distances from search.Addr
	listed     []listedFDE
}

type listedFDE struct {
	start  disasm.Addr
	offset uint64
}

// EhFrameHdr returns the table that an .eh_frame_hdr indexes, or nil if it has no usable index. from returns the
// bytes of the image from an address on.
func EhFrameHdr(arch disasm.Arch, header Section, from func(disasm.Addr) []byte) *CFI {
	r := header.readerAt(arch, 0)
	fields := r.take(4)
	if r.failed || fields[0] != 1 || fields[3] != peDataRel|peSdata4 {
		return nil
	}
	addr := r.pointer(fields[1])
	count := uint64(r.pointer(fields[2]))
	entries := from(addr)
	if r.failed || entries == nil || count > uint64(len(r.Data)/8) {
		return nil
	}
	return &CFI{arch: arch, entries: Section{entries, addr}, search: Section{r.Data[:8*count], header.Addr}}
}

// EhFrame reads an .eh_frame that has no header.
func EhFrame(arch disasm.Arch, entries Section) *CFI {
	c := &CFI{arch: arch, entries: entries}
	c.list()
	return c
}

// DebugFrame reads a .debug_frame.
func DebugFrame(arch disasm.Arch, entries []byte) *CFI {
	c := &CFI{arch: arch, entries: Section{Data: entries}, debugFrame: true}
	c.list()
	return c
}

func (c *CFI) list() {
	for r := c.entries.readerAt(c.arch, 0); len(r.Data) > 0; r.entry() {
		offset := uint64(r.Addr - c.entries.Addr)
		f, ok := c.fde(offset)
		discarded := c.debugFrame && f.start == 0
		if ok && f.end > f.start && !discarded {
			c.listed = append(c.listed, listedFDE{f.start, offset})
		}
	}
	slices.SortFunc(c.listed, func(a, b listedFDE) int { return cmp.Compare(a.start, b.start) })
}

// Len implements [Table].
func (c *CFI) Len() int { return len(c.listed) + len(c.search.Data)/8 }

// Start implements [Table].
func (c *CFI) Start(i int) disasm.Addr {
	if c.listed != nil {
		return c.listed[i].start
	}
	return c.searchWord(2 * i)
}

// End implements [Table].
func (c *CFI) End(i int) disasm.Addr {
	f, _ := c.fde(c.offset(i))
	return f.end
}

func (c *CFI) offset(i int) uint64 {
	if c.listed != nil {
		return c.listed[i].offset
	}
	return uint64(c.searchWord(2*i+1) - c.entries.Addr)
}

func (c *CFI) searchWord(i int) disasm.Addr {
	distance := decode(c.search.Data[4*i:][:4], c.arch.Data == elf.ELFDATA2MSB)
	return displace(c.arch, c.search.Addr, int64(int32(distance)))
}

// Rule implements [Rules].
func (c *CFI) Rule(addr disasm.Addr) (Rule, bool) {
	n := Search(c, addr)
	if n == 0 {
		return Rule{}, false
	}
	f, ok := c.fde(c.offset(n - 1))
	if !ok || addr < f.start || addr >= f.end {
		return Rule{}, false
	}
	return f.rule(addr)
}

// cie is a Common Information Entry.
type cie struct {
	codeAlignment uint64
	dataAlignment int64
	raColumn      uint64
	encoding      byte // of an FDE's addresses
	augmented     bool // FDEs have augmentation data
	signal        bool
	initial       reader
}

// fde is a Frame Description Entry.
type fde struct {
	cie
	start, end   disasm.Addr
	instructions reader
}

// entry moves past a CIE or an FDE, and returns what follows its length.
func (r *reader) entry() (body reader, offsetSize uint64) {
	length := r.uint(4)
	if length == math.MaxUint32 {
		return r.part(r.uint(8)), 8
	}
	return r.part(length), 4
}

// entry reads the start of the entry at an offset. For an FDE it returns where its CIE is.
func (c *CFI) entry(offset uint64) (rest reader, cieOffset uint64, isFDE bool) {
	r := c.entries.readerAt(c.arch, offset)
	rest, offsetSize := r.entry()
	if c.debugFrame {
		id := rest.uint(offsetSize)
		return rest, id, signExtend(id, 8*offsetSize) != -1
	}
	here := uint64(rest.Addr - c.entries.Addr)
	distance := rest.uint(4)
	return rest, here - distance, distance != 0
}

func (c *CFI) fde(offset uint64) (f fde, ok bool) {
	r, cieOffset, isFDE := c.entry(offset)
	if !isFDE || r.failed || !c.readCIE(cieOffset, &f.cie) {
		return fde{}, false
	}
	f.start = r.pointer(f.encoding)
	f.end = f.start + r.pointer(f.encoding&peFormat)
	if f.augmented {
		r.take(r.uleb())
	}
	if r.failed {
		return fde{}, false
	}
	f.instructions = r
	return f, true
}

func (c *CFI) readCIE(offset uint64, e *cie) bool {
	const maxAugmentation, maxSize = 8, 1 << 10
	r, _, isFDE := c.entry(offset)
	version := r.byte()
	length := bytes.IndexByte(r.Data[:min(len(r.Data), maxAugmentation)], 0)
	if isFDE || length < 0 || len(r.Data) > maxSize {
		return false
	}
	augmentation := r.take(uint64(length) + 1)[:length]
	if version >= 4 {
		r.take(2) // the sizes of an address and of a segment selector
	}
	e.codeAlignment = r.uleb()
	e.dataAlignment = r.sleb()
	if version == 1 {
		e.raColumn = uint64(r.byte())
	} else {
		e.raColumn = r.uleb()
	}
	var data reader
	e.augmented = length > 0 && augmentation[0] == 'z'
	if e.augmented {
		data = r.part(r.uleb())
	}
	for _, letter := range augmentation {
		switch letter {
		case 'R':
			e.encoding = data.byte()
		case 'P':
			data.pointer(data.byte())
		case 'L':
			data.byte()
		case 'S':
			e.signal = true
		case 'z', 'B', 'G':
		default:
			return false
		}
	}
	e.initial = r
	return !r.failed && !data.failed
}
