package elf

import (
	"bytes"
	"debug/elf"
	"iter"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/parallel"
)

// goTable is the table that the Go runtime makes stack traces from, .gopclntab, in the formats of Go 1.18 and
// later. It survives stripping.
type goTable struct {
	encoding
	old     bool        // Go 1.18 or 1.19
	quantum disasm.Addr // the unit of distances in code
	text    disasm.Addr // what entries count from
	count   int
	// The parts of the table. functions starts with count+1 pairs of an entry and the offset of a record.
	names, units, files, values, functions []byte
	funcData                               []byte // holds the trees of inlined calls; nil if it was not found

	sourceFiles parallel.Memo[uint32, *debuginfo.File]
	decoded     parallel.Memo[int, []debuginfo.Span] // by the number of the function
}

const (
	go118Magic = 0xfffffff0
	go120Magic = 0xfffffff1
)

// Offsets in a function's record.
const (
	goName, goStackTable, goFileTable, goLineTable = 4, 16, 20, 24
	goTableCount, goUnit, goStartLine              = 28, 32, 36
)

func (f *File) readGoTable() (t *goTable) {
	mapped.Try(func() {
		addr, data := f.findGoTable()
		found := parseGoTable(f.encoding, data)
		if found == nil {
			return
		}
		f.readGoModule(found, span{addr, addr + disasm.Addr(len(data))})
		if text := f.section(".text"); found.text == 0 && text != nil {
			found.text = text.addr
		}
		t = found
	})
	return t
}

func (f *File) findGoTable() (disasm.Addr, []byte) {
	for _, name := range []string{".gopclntab", ".data.rel.ro.gopclntab"} {
		if s := f.section(name); s != nil {
			return s.addr, f.raw(s)
		}
	}
	// An external linker merges it into a section of its own choosing.
	if s := f.section(".data.rel.ro"); s != nil && f.section(".go.buildinfo") != nil {
		data := f.raw(s)
		for at := 0; at+8 <= len(data); at += 4 {
			if f.u32(data[at:])|1 == go120Magic && parseGoTable(f.encoding, data[at:]) != nil {
				return s.addr + disasm.Addr(at), data[at:]
			}
		}
	}
	return 0, nil
}

func parseGoTable(e encoding, data []byte) *goTable {
	c := cursor{encoding: e, rest: data}
	magic := c.next(4)
	zero := c.next(2)
	quantum := c.next(1)
	wordSize := c.next(1)
	if magic != go118Magic && magic != go120Magic || zero != 0 || quantum == 0 || int(wordSize) != e.wordSize() {
		return nil
	}
	count := c.nextWord()
	c.nextWord() // files
	t := &goTable{encoding: e, old: magic == go118Magic, quantum: disasm.Addr(quantum), text: disasm.Addr(c.nextWord())}
	for _, part := range []*[]byte{&t.names, &t.units, &t.files, &t.values, &t.functions} {
		*part = tail(data, c.nextWord())
	}
	if c.short || count >= uint64(len(t.functions)/8) {
		return nil
	}
	t.count = int(count)
	return t
}

// readGoModule takes what the table lacks from the runtime's moduledata, which starts with pointers to the table
// and to its names.
func (f *File) readGoModule(t *goTable, table span) {
	const textWord, oldFuncDataWord, funcDataWord, lastFuncDataWord = 22, 38, 40, 46
	size := f.wordSize()
	start := make([]byte, 2*size)
	f.put(start[:size], uint64(table.start))
	f.put(start[size:], uint64(table.end)-uint64(len(t.names)))

	var module disasm.Addr
	if s := f.section(".go.module"); s != nil {
		module = s.addr
	} else if s := f.section(".noptrdata"); s != nil && bytes.Contains(f.raw(s), start) {
		module = s.addr + disasm.Addr(bytes.Index(f.raw(s), start))
	} else {
		return
	}
	word := func(i int) disasm.Addr { return f.pointerAt(module + disasm.Addr(i*size)) }
	if word(0) != table.start {
		return
	}
	t.text = word(textWord)
	funcData := word(funcDataWord)
	if t.old {
		funcData = word(oldFuncDataWord)
	} else if f.section(".go.module") != nil {
		// Since Go 1.26 the data are in the table's section, which finds the field wherever it has moved to.
		for i := funcDataWord; i <= lastFuncDataWord && !table.holds(funcData); i++ {
			funcData = word(i)
		}
	}
	if s := f.sectionAt(funcData); s != nil && s.kind != elf.SHT_NOBITS {
		t.funcData, _ = f.from(funcData)
	}
}

// entry returns where function i starts, or for i == count where the last ends.
func (t *goTable) entry(i int) disasm.Addr { return t.text + disasm.Addr(t.u32(t.functions[8*i:])) }

func (t *goTable) record(i int) []byte { return tail(t.functions, uint64(t.u32(t.functions[8*i+4:]))) }

// field returns the 32 bits at an offset, or zero.
func (t *goTable) field(b []byte, offset uint64) uint32 {
	b = tail(b, offset)
	if len(b) >= 4 {
		return t.u32(b)
	}
	return 0
}

// run says that a table has a value up to an address.
type run struct {
	end   disasm.Addr
	value int32
}

// runs decodes the table of values at an offset, for function i.
func (t *goTable) runs(offset uint32, i int) iter.Seq[run] {
	return func(yield func(run) bool) {
		c := cursor{rest: tail(t.values, uint64(offset))}
		for r, limit, first := (run{t.entry(i), -1}), t.entry(i+1), true; r.end < limit && offset != 0; first = false {
			change := c.uleb()
			length := c.uleb()
			if change == 0 && !first || length == 0 || length > uint64(limit-r.end) {
				return
			}
			r.value += int32(change>>1) ^ -int32(change&1)
			r.end = min(limit, r.end+disasm.Addr(length)*t.quantum)
			if !yield(r) {
				return
			}
		}
	}
}

func (t *goTable) appendRuns(runs []run, offset uint32, i int) []run {
	for r := range t.runs(offset, i) {
		runs = append(runs, r)
	}
	return runs
}

// appendEntries lists the functions, whose names are in the string table at base.
func (t *goTable) appendEntries(entries []image.Entry, base image.NameRef) []image.Entry {
	entries = slices.Grow(entries, t.count)
	var runs []run
	// Functions share tables, but in no real program so much that decoding takes longer than reading the file.
	budget := 4 * len(t.names)
	for i := range t.count {
		record, start, end := t.record(i), t.entry(i), t.entry(i+1)
		// The table of frame sizes stops where the code does, before the padding.
		if budget > 0 {
			runs = t.appendRuns(runs[:0], t.field(record, goStackTable), i)
			if len(runs) > 0 {
				end, budget = runs[len(runs)-1].end, budget-len(runs)
			}
		}
		if name := t.field(record, goName); end > start && int(name) < len(t.names) {
			entries = append(entries, image.Entry{
				Addr: start, Size: uint32(end - start), Name: base + image.NameRef(name), Kind: image.Func, Binding: image.Global,
			})
		}
	}
	return entries
}
