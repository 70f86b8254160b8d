// Package debuginfo reads DWARF 2 to 5: lines, inline frames, variables and types. It reads only the units, and
// the parts of them, that a question needs. It knows nothing of ELF and opens no file: sections come from its
// caller.
package debuginfo

import (
	"encoding/binary"

	"github.com/hotasm/hotasm/internal/parallel"
)

// Sections supplies the sections of one file. It must be safe for concurrent use.
type Sections interface {
	// Section returns a section such as ".debug_info" or ".debug_info.dwo", inflated and relocated, or nil if
	// there is none. The bytes may be those of a mapped file.
	Section(name string) ([]byte, error)
}

// Heads is implemented by [Sections] for which the start of a section can cost less than the whole, as when it is
// compressed.
type Heads interface {
	// Head returns at least the first size bytes of a section, or nil if Section must be asked.
	Head(name string, size uint64) []byte
}

// Opener finds the files that a binary's DWARF continues in. It must be safe for concurrent use. Its errors are
// shown to the user, so they name the file that was wanted.
type Opener interface {
	// Supplement opens the file that dwz moved shared entries to. The id is its build id or, with DWARF 5's
	// .debug_sup, the checksum in its own section of that name; it can be empty.
	Supplement(link string, id []byte) (Sections, error)
	// DWO opens a split unit's file. Data checks that it holds the unit with this id.
	DWO(name, compDir string, id uint64) (Sections, error)
	// DWP opens the binary's package of split units. It returns nil and no error if there is none.
	DWP() (Sections, error)
}

// Data is the DWARF of one binary. It is safe for concurrent use, and nothing that it returns points into a
// section. Callers share what it returns, so they must not change it.
type Data struct {
	// CodeAtZero is to be set, before first use, for an object that has code at address 0. Elsewhere that
	// address marks what the linker discarded.
	CodeAtZero bool
	// ThreadBlock is to be set, before first use, for a binary with thread-local variables.
	ThreadBlock ThreadBlock

	opener    Opener
	bigEndian bool
	main      *object

	supplement parallel.Once[result[*object]]
	dwp        parallel.Once[result[*splitPackage]]
	listed     parallel.Once[result[unitIndex]] // the units that .debug_aranges lists
	complete   parallel.Once[result[unitIndex]] // those and all the others

	catalog parallel.Once[catalog]
	globals parallel.Once[globals]
	named   parallel.Once[map[string]*global]

	identities parallel.Memo[typeKey, *Type]
	sources    parallel.Memo[sourceKey, *File]
}

// ThreadBlock describes the segment that holds thread-local variables. An executable's code reaches them at
// offsets that depend on its size and alignment.
type ThreadBlock struct {
	Size, Align uint64
	// Offset returns where a symbol is in the block. For arm64, compilers leave that out of the DWARF.
	Offset func(symbol string) (uint64, bool)
}

// New returns the DWARF in a file's sections, without reading any of it yet. The opener may be nil.
func New(sections Sections, order binary.ByteOrder, opener Opener) *Data {
	d := &Data{opener: opener, bigEndian: order == binary.BigEndian}
	d.main = &object{data: d, source: sections}
	return d
}

// discarded reports whether an address is one of those that linkers give to code that they left out.
func (d *Data) discarded(addr uint64, addrSize uint8) bool {
	return addr <= 1 && !d.CodeAtZero || addr >= maxAddress(addrSize)-1
}

func maxAddress(size uint8) uint64 { return ^uint64(0) >> (64 - 8*uint(size)) }
