package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

func (b *binaryImage) openDWARF() (*debuginfo.Data, error) {
	f := b.file
	if !f.HasDWARF() {
		var err error
		if f, err = b.debugFile(); f == nil || !f.HasDWARF() {
			return nil, err
		}
	}
	var open debuginfo.Opener
	if b.companions != nil {
		open = opener{b.companions, f}
	}
	data := debuginfo.New(debugSections{f}, f.Arch.ByteOrder(), open)
	if s := f.sectionAt(0); s != nil && s.isCode() && !f.headless {
		data.CodeAtZero = true
	}
	for _, p := range b.file.segments {
		if p.kind == elf.PT_TLS {
			symbols := sync.OnceValue(f.threadSymbols)
			data.ThreadBlock = debuginfo.ThreadBlock{Size: p.memSize, Align: p.align, Offset: func(name string) (uint64, bool) {
				offset, ok := symbols()[name]
				return offset, ok && offset < p.memSize
			}}
		}
	}
	return data, nil
}

// threadSymbols returns the offsets of thread-local variables. That of a name that two share is out of range.
func (f *File) threadSymbols() map[string]uint64 {
	offsets := make(map[string]uint64)
	mapped.Try(func() {
		t := f.symtab(f.sectionOfType(elf.SHT_SYMTAB))
		for i := range t.len() {
			if sym := t.at(i); elf.ST_TYPE(sym.info) == elf.STT_TLS && sym.index != elf.SHN_UNDEF {
				name := string(cstring(t.names, uint64(sym.name)))
				if _, taken := offsets[name]; taken {
					sym.value = ^uint64(0)
				}
				offsets[name] = sym.value
			}
		}
	})
	return offsets
}

// DWARF implements [image.Debug].
func (b *binaryImage) DWARF() *debuginfo.Data {
	data, _ := b.dwarf()
	return data
}

// Spans implements [image.Debug].
func (b *binaryImage) Spans(start, end disasm.Addr) ([]debuginfo.Span, error) {
	return b.spans(start, end, (*debuginfo.Data).Spans)
}

// Positions implements [image.Shortcuts].
func (b *binaryImage) Positions(start, end disasm.Addr) ([]debuginfo.Span, error) {
	return b.spans(start, end, (*debuginfo.Data).Positions)
}

// Scopes implements [image.Shortcuts].
func (b *binaryImage) Scopes(start, end disasm.Addr) ([]debuginfo.Span, error) {
	return b.spans(start, end, (*debuginfo.Data).Scopes)
}

type dwarfLookup func(data *debuginfo.Data, start, end disasm.Addr) ([]debuginfo.Span, error)

// isGo reports whether an address is among those that the runtime's own table describes in full. That says all that Go's
// DWARF does of lines and inlining, survives stripping and need not be inflated.
func (b *binaryImage) isGo(addr disasm.Addr) (is bool) {
	if table := b.goTable(); table != nil && table.funcData != nil {
		mapped.Try(func() { is = table.describes(addr) })
	}
	return is
}

func (b *binaryImage) spans(start, end disasm.Addr, lookUp dwarfLookup) (spans []debuginfo.Span, err error) {
	if !b.isGo(start) {
		spans, err = b.dwarfSpans(start, end, lookUp)
	}
	if table := b.goTable(); len(spans) == 0 && table != nil {
		err = cmp.Or(err, b.file.guard(func() error { spans = table.spans(start, end); return nil }))
	}
	return spans, err
}

func (b *binaryImage) dwarfSpans(start, end disasm.Addr, lookUp dwarfLookup) ([]debuginfo.Span, error) {
	data, err := b.dwarf()
	if data == nil {
		return nil, err
	}
	spans, err := lookUp(data, start, end)
	if err != nil {
		err = fmt.Errorf("%s: %w", b.file.Path, err)
	}
	return spans, err
}

// Mentions implements [image.Shortcuts].
func (b *binaryImage) Mentions(f image.Symbol, word string) (found bool) {
	if table := b.goTable(); table != nil {
		mapped.Try(func() { found = table.mentions(f.Addr, f.End(), []byte(word)) })
	}
	if found || b.isGo(f.Addr) {
		return found
	}
	data, err := b.dwarf()
	return err != nil || data != nil && data.Mentions(f.Addr, f.End(), word)
}

// DefinedIn implements [image.Shortcuts].
func (b *binaryImage) DefinedIn(f image.Symbol) *debuginfo.File {
	if b.isGo(f.Addr) || b.DWARF() == nil {
		return nil
	}
	return b.DWARF().Function(f.Addr).Decl.File
}

// Source implements [image.Debug].
func (b *binaryImage) Source(file *debuginfo.File, download bool) string {
	if b.companions == nil {
		return ""
	}
	return b.companions.Source(file.Path, download)
}

// debugSections implements [debuginfo.Sections].
type debugSections struct{ file *File }

func (d debugSections) Section(name string) (data []byte, err error) {
	f := d.file
	err = f.guard(func() error {
		// Until they are linked, type units have a section each. Other sections refer to the compile unit's by
		// offset, so it goes first.
		var parts []*section
		for i := range f.sections {
			s := &f.sections[i]
			if s.kind != elf.SHT_NOBITS && (s.name == name || strings.HasPrefix(s.name, ".z") && s.name[2:] == name[1:]) {
				parts = append(parts, s)
			}
		}
		slices.SortStableFunc(parts, func(a, b *section) int { return cmp.Compare(a.flags&elf.SHF_GROUP, b.flags&elf.SHF_GROUP) })
		if !strings.HasPrefix(name, ".debug_info") && !strings.HasPrefix(name, ".debug_types") {
			parts = parts[:min(1, len(parts))]
		}
		for i, s := range parts {
			part, err := f.contents(s)
			if err != nil {
				return err
			}
			if i == 0 {
				data = slices.Clip(part)
			} else {
				data = append(data, part...)
			}
		}
		return nil
	})
	return data, err
}

// Head implements [debuginfo.Heads].
func (d debugSections) Head(name string, size uint64) (head []byte) {
	const small = 1 << 20 // such a section is worth inflating whole, which tests its checksum
	s := d.file.section(name)
	if s == nil || s.flags&elf.SHF_COMPRESSED == 0 || s.relocations != nil || s.flags&elf.SHF_GROUP != 0 {
		return nil
	}
	mapped.Try(func() {
		if p, err := d.file.packed(s); err == nil && p.method == elf.COMPRESS_ZLIB && p.size > small {
			if data, err := s.stream.upTo(p, size); err == nil {
				head = data
			}
		}
	})
	return head
}

// MayHoldUnit reports whether a split unit's id occurs in a .dwo file, which tells it from another build's.
func (f *File) MayHoldUnit(id uint64) (found bool) {
	var want [8]byte
	f.put(want[:], id)
	info, _ := debugSections{f}.Section(".debug_info.dwo")
	mapped.Try(func() { found = bytes.Contains(info, want[:]) })
	return found
}

// IsSupplement reports whether the file is the dwz file with an id: its build id, or the checksum that ends DWARF
// 5's .debug_sup after a flag that marks the supplement itself.
func (f *File) IsSupplement(id BuildID) bool {
	if id == "" || f.BuildID == id {
		return f.HasDWARF() || f.debugSection("str") != nil
	}
	sup, _ := f.Section(".debug_sup")
	return len(sup) > 2 && sup[2] == 1 && strings.HasSuffix(string(NewBuildID(sup)), string(id))
}

// opener implements [debuginfo.Opener].
type opener struct {
	Companions
	from *File
}

func (o opener) Supplement(link string, id []byte) (debuginfo.Sections, error) {
	return sectionsOf(o.Companions.Supplement(o.from, link, NewBuildID(id)))
}

func (o opener) DWO(name, compDir string, id uint64) (debuginfo.Sections, error) {
	return sectionsOf(o.Companions.DWO(name, compDir, id))
}

func (o opener) DWP() (debuginfo.Sections, error) { return sectionsOf(o.Companions.DWP()) }

func sectionsOf(f *File, err error) (debuginfo.Sections, error) {
	if f == nil {
		return nil, err
	}
	return debugSections{f}, err
}
