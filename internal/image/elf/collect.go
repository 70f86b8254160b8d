package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// named is what a binary's symbol tables say.
type named struct {
	*image.Table
	// resolvers has only the indirect functions, which share their addresses with the code that resolves them.
	resolvers *image.Table
	marks     []disasm.Mark
	// mapping is set when the marks come from mapping symbols, and so cover code that has no name too.
	mapping bool
	// full is set when static functions have symbols.
	full bool
}

// collector gathers the entries of one binary from the tables that describe it.
type collector struct {
	named
	binary   *binaryImage
	entries  []image.Entry
	indirect []image.Entry
	strings  stringTables
	folded   bool // aliases may be functions that were folded into one
	labelled bool // some code has a local symbol with no type and no size
	// thumbBits are the modes that function symbols imply, which mapping symbols override.
	thumbBits []disasm.Mark
}

// stringTables are string tables laid end to end, so that one [image.NameRef] can point into any of them.
type stringTables [][]byte

func (t *stringTables) add(table []byte) (base image.NameRef) {
	for _, earlier := range *t {
		base += image.NameRef(len(earlier))
	}
	*t = append(*t, table)
	return base
}

func (t stringTables) at(ref image.NameRef) (name string) {
	for _, table := range t {
		if int(ref) < len(table) {
			mapped.Try(func() { name = string(cstring(table, uint64(ref))) })
			break
		}
		ref -= image.NameRef(len(table))
	}
	return name
}

func (b *binaryImage) collectSymbols() *named {
	c := collector{binary: b}
	mapped.Try(c.collect)
	c.marks = append(c.thumbBits, c.marks...)
	slices.SortStableFunc(c.marks, func(a, b disasm.Mark) int { return cmp.Compare(a.Addr, b.Addr) })
	tables := c.strings
	name := tables.at
	if b.file.Arch.Machine == elf.EM_PPC64 {
		name = func(ref image.NameRef) string { return renameCallStub(tables.at(ref)) }
	}
	table := image.NewTable(c.entries, name)
	if c.labelled {
		table.JoinLabels(c.innerLabels)
	}
	if c.folded {
		table.Choose = b.nameOfSource
	}
	return &named{table, image.NewTable(c.indirect, name), c.marks, c.mapping, c.full}
}

func (c *collector) collect() {
	f := c.binary.file
	source := f
	if !f.HasSymbols() {
		source, _ = c.binary.debugFile()
		if source == nil || !source.HasSymbols() {
			source = cmp.Or(f.miniDebugInfo(), f)
		}
	}
	// The dynamic symbols are read as well: MiniDebugInfo leaves them out, and they have names with no version.
	static := source.symtab(source.sectionOfType(elf.SHT_SYMTAB))
	dynamic := f.symtab(f.sectionOfType(elf.SHT_DYNSYM))
	c.full = static.len() > 0
	c.folded = c.full && c.binary.mayShowFolding(source)
	c.entries = make([]image.Entry, 0, static.len()+dynamic.len()+len(f.placed)+64)
	for _, s := range f.placed {
		c.entries = append(c.entries, image.Entry{Addr: s.end(), Kind: image.Boundary})
	}
	c.walk(&static, false)
	if !c.full {
		if table := c.binary.goTable(); table != nil {
			c.entries = table.appendEntries(c.entries, c.strings.add(table.names))
		}
	}
	c.walk(&dynamic, true)
}

func (c *collector) walk(t *symtab, sparse bool) {
	f, base := c.binary.file, c.strings.add(t.names)
	for i, n := 1, t.len(); i < n; i++ {
		sym := t.at(i)
		if sym.name == 0 || int(sym.name) >= len(t.names) {
			continue
		}
		addr, s := t.place(i, &sym)
		e := image.Entry{Addr: addr, Size: image.ClampSize(sym.size), Name: base + image.NameRef(sym.name), Kind: image.Variable}
		switch elf.ST_BIND(sym.info) {
		case elf.STB_LOCAL:
			e.Binding = image.Local
		case elf.STB_WEAK:
			e.Binding = image.Weak
		default:
			e.Binding = image.Global
		}
		if s == nil {
			if f.Type == elf.ET_REL && addr >= f.externs && sym.index != elf.SHN_ABS {
				e.Size = externSize
				c.entries = append(c.entries, e)
			}
			continue
		}

		switch elf.ST_TYPE(sym.info) {
		case elf.STT_FUNC, elf.STT_GNU_IFUNC:
			if s.role == roleDescriptors {
				e.Addr = f.pointerAt(addr)
				s = f.sectionAt(e.Addr)
				if s == nil {
					continue
				}
			}
			// mold has one name for the stubs that call other libraries and for those that only reach far.
			if f.Arch.Machine == elf.EM_PPC64 && e.Binding == image.Local && bytes.HasSuffix(cstring(t.names, uint64(sym.name)), []byte("$thunk")) {
				continue
			}
			e.Kind = image.Func
			if elf.ST_TYPE(sym.info) == elf.STT_GNU_IFUNC {
				c.indirect = append(c.indirect, e)
			}
		case elf.STT_NOTYPE:
			if c.isMarker(&sym, tail(t.names, uint64(sym.name)), addr, s) {
				continue
			}
			e.Kind = image.Label
		case elf.STT_OBJECT:
		default:
			continue
		}
		c.add(e, s, sparse)
	}
}

func (c *collector) add(e image.Entry, s *section, sparse bool) {
	if !s.isCode() {
		e.Kind = image.Variable
	}
	if e.Kind == image.Func && c.binary.file.Arch.Machine == elf.EM_ARM {
		mode := disasm.Native
		if e.Addr&1 != 0 {
			e.Addr, mode = e.Addr-1, disasm.Thumb
		}
		c.thumbBits = append(c.thumbBits, disasm.Mark{Addr: e.Addr, Mode: mode})
	}
	// Stubs are named from their relocations, whatever the linker called them.
	if s.role == roleNone || s.role == rolePLT || s.isCode() && !s.holds(e.Addr) {
		return
	}
	if e.Size == 0 && sparse {
		if c.full {
			return
		}
		// The next symbol may be many functions away. The frame's size goes to the address and not to this name,
		// which may be that of an empty function before the one that has the code.
		if start, end, framed := c.binary.frames().around(e.Addr); framed && start == e.Addr && s.isCode() {
			size := image.ClampSize(uint64(min(end, s.end()) - start))
			c.entries = append(c.entries, image.Entry{Addr: start, Size: size, Kind: image.Boundary})
		} else {
			e.Kind = image.Variable
		}
	}
	if s.isCode() {
		e.Size = min(e.Size, image.ClampSize(uint64(s.end()-e.Addr)))
	}
	c.labelled = c.labelled || e.Kind == image.Label && e.Binding == image.Local && e.Size == 0
	if e.Size == 0 && e.Kind == image.Variable {
		// A mark such as __bss_start names its own address and no more. One at the end of a section, such as
		// __rela_iplt_end, must not cut the code that comes next.
		if here := c.binary.file.sectionAt(e.Addr); here != nil && here != s && here.isCode() {
			return
		}
		c.entries = append(c.entries, image.Entry{Addr: e.Addr + 1, Kind: image.Boundary})
	}
	c.entries = append(c.entries, e)
}

// isMarker reports whether an untyped symbol is one that tools leave for each other. It keeps Arm's and RISC-V's
// mapping symbols as marks.
func (c *collector) isMarker(sym *symbol, name []byte, addr disasm.Addr, s *section) bool {
	machine := c.binary.file.Arch.Machine
	if len(name) > 2 && name[0] == '$' && (machine == elf.EM_ARM || machine == elf.EM_AARCH64 || machine == elf.EM_RISCV) {
		if s.isCode() {
			mode := disasm.Native
			switch name[1] {
			case 't':
				mode = disasm.Thumb
			case 'd':
				mode = disasm.Data
			}
			c.marks = append(c.marks, disasm.Mark{Addr: addr, Mode: mode})
			c.mapping = true
		}
		return true
	}
	visibility := elf.ST_VISIBILITY(sym.other)
	hidden := visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
	return s.isCode() && sym.size == 0 && (hidden || bytes.HasPrefix(name, []byte(".L")))
}

// renameCallStub gives the name x@plt to what PowerPC linkers call their stubs: 00000017.plt_call.x@@VERSION
// from GNU ld, and __plt_x or __plt_pcrel_x from lld.
func renameCallStub(name string) string {
	_, callee, ok := strings.Cut(name, ".plt_call.")
	if !ok {
		if callee, ok = strings.CutPrefix(name, "__plt_"); !ok {
			return name
		}
		callee = strings.TrimPrefix(callee, "pcrel_")
	}
	callee, _, _ = strings.Cut(callee, "@")
	return callee + "@plt"
}
