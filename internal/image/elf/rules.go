package elf

import (
	"debug/elf"
	"sort"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/unwind"
)

// rules is the [unwind.Rules] of a binary. A table is read only when those before it lack an address.
type rules struct {
	*binaryImage
	isVdso     bool
	debugFrame func() *unwind.CFI
}

func newRules(b *binaryImage, name string) *rules {
	r := &rules{binaryImage: b, isVdso: strings.HasPrefix(name, "[vdso")}
	r.debugFrame = sync.OnceValue(r.readDebugFrame)
	return r
}

// Rule implements [unwind.Rules].
func (r *rules) Rule(addr disasm.Addr) (rule unwind.Rule, ok bool) {
	mapped.Try(func() { rule, ok = r.find(addr) })
	return rule, ok
}

func (r *rules) find(addr disasm.Addr) (unwind.Rule, bool) {
	arch := r.file.Arch
	if r.isVdso {
		// A handler returns to the first byte of its trampoline, which is looked up less one.
		sym, _ := r.Function(addr + 1)
		if rule, ok := unwind.Sigreturn(arch, sym.Name); ok {
			return rule, true
		}
	}
	if rule, ok := r.frames().ehFrame.Rule(addr); ok {
		return rule, true
	}
	if frame, ok := r.goTable().frame(addr); ok {
		return frame.Rule(arch)
	}
	s := r.file.sectionAt(addr)
	if s == nil || !s.isCode() {
		return unwind.Rule{}, false
	}
	if r.mayHoldStubs(s) {
		if _, ok := r.stubs().Function(addr); ok {
			return unwind.Leaf(arch)
		}
	}
	// For Go code .debug_frame only repeats Go's table, and is slow to inflate.
	if !r.isGo(addr) {
		if rule, ok := r.debugFrame().Rule(addr); ok {
			return rule, true
		}
	}
	if exidx := r.frames().exidx; exidx != nil {
		if rule, ok := exidx.Rule(addr); ok {
			return rule, true
		}
	}
	return unwind.Root(), r.isStartup(addr)
}

func (r *rules) readDebugFrame() *unwind.CFI {
	f := r.file
	if f.debugSection("frame") == nil {
		f, _ = r.debugFile() // its errors are reported with the lines that it lacks
	}
	table := new(unwind.CFI)
	if f != nil {
		mapped.Try(func() {
			data, _ := f.contents(f.debugSection("frame"))
			table = unwind.DebugFrame(r.file.Arch, data)
		})
	}
	return table
}

// isStartup reports whether an address is in the few instructions at the entry point, which often have no rules.
func (r *rules) isStartup(addr disasm.Addr) bool {
	const maxStartup = 128
	entry := r.file.entry()
	if entry == 0 || addr-entry >= maxStartup {
		return false
	}
	sym, _ := r.Function(addr)
	return sym.Addr <= entry && r.file.startsProcesses() || sym.Name == "_dl_start_user"
}

// startsProcesses reports whether the file is a program or a dynamic linker. Older linkers give any library an entry
// point, at the start of its text.
func (f *File) startsProcesses() bool {
	text := f.section(".text")
	return f.Type == elf.ET_EXEC || f.section(".interp") != nil || text == nil || f.entry() != text.addr
}

func (f *File) entry() disasm.Addr {
	const entryField = 24
	return disasm.Addr(f.word(f.data[entryField:])) &^ 1
}

// frame returns what the table, which may be nil, says of the stack at an address.
func (t *goTable) frame(addr disasm.Addr) (unwind.GoFrame, bool) {
	const topFrame, spWrite = 1, 2
	if t == nil {
		return unwind.GoFrame{}, false
	}
	i := sort.Search(t.count, func(i int) bool { return t.entry(i) > addr }) - 1
	if i < 0 {
		return unwind.GoFrame{}, false
	}
	record := t.record(i)
	delta := int32(-1)
	for r := range t.runs(t.field(record, goStackTable), i) {
		if r.end > addr {
			delta = r.value
			break
		}
	}
	flagAt := uint64(goStartLine + 5)
	if t.old {
		flagAt -= 4
	}
	flag := t.get(slice(record, flagAt, 1))
	frame := unwind.GoFrame{SPDelta: delta, TopFrame: flag&topFrame != 0, SPWrite: flag&spWrite != 0}
	switch string(cstring(t.names, uint64(t.field(record, goName)))) {
	case "runtime.asyncPreempt", "runtime.sigpanic", "runtime.debugCallV2":
		frame.Injected = true
	case "runtime.sigtramp": // the runtime stops here, though what the signal interrupted is on another stack
		frame.TopFrame, frame.SPWrite = false, true
	}
	return frame, delta >= 0
}
