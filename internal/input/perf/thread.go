package perf

import (
	"debug/elf"
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/unwind"
	"github.com/hotasm/hotasm/perfdata"
)

// UserSite implements [input.Process].
func (w *worker) UserSite(addr uint64) (site input.Site, isCode bool) {
	return w.resolver.userSite(w.sample.PID, addr)
}

// Cut implements [input.Process].
func (w *worker) Cut() *input.Object { return w.resolver.rec.objects.cut }

// Registers implements [input.Process].
func (w *worker) Registers(regs *unwind.Registers) (arch disasm.Arch, hasPC bool) {
	attr := &w.header.Events[w.sample.Event].Attr
	regs.Clear()
	if attr.SampleType&perfdata.FieldRegsUser == 0 {
		return w.resolver.rec.Arch, false
	}
	return ReadRegisters(regs, w.resolver.rec.Arch, attr.SampleRegsUser, w.sample.RegsUser)
}

// SplitChain implements [input.Process].
func (w *worker) SplitChain(chain []input.PC, t *input.Thread) []input.PC {
	s := &w.sample
	attr := &w.header.Events[s.Event].Attr
	t.Linked, t.Stack, t.Dumped = nil, nil, false
	t.Unwound = IsUnwound(attr)
	if t.Unwound {
		t.End = endOf(s.Callchain)
	}
	if t.Unwound || stacksCalls(attr) && len(s.Branches) > 0 {
		return w.AppendChain(chain)
	}
	t.Main = s.TID == s.PID
	t.Layout = w.resolver.process(s.PID).layout
	var hasPC bool
	t.Arch, hasPC = w.Registers(&t.Registers)
	kernel := s.Callchain
	if user := slices.Index(kernel, perfdata.ContextUser); user >= 0 {
		kernel, t.Linked = kernel[:user], kernel[user+1:]
	}
	if end := slices.IndexFunc(t.Linked, isMarker); end >= 0 {
		t.Linked = t.Linked[:end]
	}
	isGuest := s.Mode == perfdata.ModeGuestKernel || s.Mode == perfdata.ModeGuestUser
	if attr.SampleType&perfdata.FieldStackUser != 0 && hasPC && !isGuest && len(t.Linked) < 2 {
		const most = 60 << 10 // the kernel trims a dump to fit a record
		t.Stack, t.Dumped = s.Stack, true
		t.Full = len(s.Stack) >= min(int(attr.SampleStackUser), most)
	}
	chain, _, _ = w.appendEntries(chain, kernel, false)
	return chain
}

// IsUnwound reports whether the user part of an event's call chains was found by hotasm record, from unwind tables,
// and not by the kernel from frame pointers. Such a chain skips no caller. If it stops short of its root, it ends
// with one to six [perfdata.ContextUser] markers, whose number says why.
func IsUnwound(attr *perfdata.Attr) bool {
	const stacks = perfdata.FieldCallchain | perfdata.FieldStackUser
	return attr.Flags&perfdata.AttrExcludeCallchainUser != 0 && attr.SampleType&stacks == perfdata.FieldCallchain
}

// endOf reads why a chain that the recorder unwound ends, from the number of markers after it.
func endOf(entries []uint64) (end unwind.End) {
	for _, entry := range slices.Backward(entries) {
		if entry != perfdata.ContextUser || end == unwind.Broken {
			break
		}
		end++
	}
	return end
}

func isMarker(entry uint64) bool {
	_, marker := perfdata.Context(entry)
	return marker
}

// ReadRegisters converts a sample's registers, which are those in a mask, from the numbering of a kernel's
// architecture. It returns the architecture of the thread, and whether its PC is among them.
func ReadRegisters(regs *unwind.Registers, kernel disasm.Arch, mask uint64, sampled perfdata.Registers) (arch disasm.Arch, hasPC bool) {
	const abi32 = 1
	arch = kernel
	switch {
	case sampled.ABI != abi32:
	case kernel.Machine == elf.EM_X86_64:
		arch = disasm.I386
	case kernel.Machine == elf.EM_AARCH64:
		arch = disasm.ARM
	}
	for _, value := range sampled.Values {
		switch reg := dwarfNumber(kernel.Machine, arch.Machine, bits.TrailingZeros64(mask)); {
		case sampled.ABI == 0:
		case reg == pc:
			regs.PC, hasPC = value, true
		default:
			regs.Set(reg, value)
		}
		mask &= mask - 1
	}
	return arch, hasPC
}

const (
	none = disasm.NoReg
	pc   = disasm.NoReg - 1
)

// The DWARF numbers of the registers in the kernel's asm/perf_regs.h, where they are not the same.
var (
	amd64Registers = [...]disasm.Reg{0, 3, 2, 1, 4, 5, 6, 7, pc, none, none, none, none, none, none, none, 8, 9, 10, 11, 12, 13, 14, 15}
	i386Registers  = [...]disasm.Reg{0, 3, 1, 2, 6, 7, 5, 4, pc}
	// On s390 a leaf may keep general registers in floating-point ones.
	s390Registers = [...]disasm.Reg{16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31, none, pc}
)

func dwarfNumber(kernel, thread elf.Machine, n int) disasm.Reg {
	const general, ppcLink = 32, 36
	pcAt := general
	switch kernel {
	case elf.EM_X86_64, elf.EM_386:
		if thread == elf.EM_386 {
			return pick(i386Registers[:], n)
		}
		return pick(amd64Registers[:], n)
	case elf.EM_S390:
		if n >= 16 {
			return pick(s390Registers[:], n-16)
		}
	case elf.EM_PPC64:
		if n == ppcLink {
			return unwind.PPC64Link
		}
	case elf.EM_AARCH64:
		if thread == elf.EM_ARM && n > 14 && n != pcAt {
			return none
		}
	case elf.EM_ARM:
		pcAt = 15
	case elf.EM_RISCV:
		pcAt = 0
	default:
		return none
	}
	switch {
	case n == pcAt:
		return pc
	case n < general:
		return disasm.Reg(n)
	}
	return none
}

func pick(registers []disasm.Reg, n int) disasm.Reg {
	if n >= len(registers) {
		return none
	}
	return registers[n]
}
