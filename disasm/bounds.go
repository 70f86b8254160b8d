package disasm

import (
	"bytes"
	"debug/elf"
	"slices"
	"sort"
)

// Extent is the addresses [Start, End).
type Extent struct{ Start, End Addr }

// piece is a run of instructions that the one before does not fall into, so it may start a function.
type piece struct {
	first, end int // its instructions, less the padding after them
	addr       Addr
	afterCall  bool // the one before falls into it after all, unless that call never returns
	entry      bool // something shows that it starts a function
	loops      bool // a jump leads back to its start
	// ties is how many more jumps within a function pass the start of this piece than that of the one before.
	ties int32
}

// Functions infers the functions of code that has neither symbols nor unwind tables, without the padding between
// them. One starts where execution cannot fall in, if it is called, or opens as only functions do, or no jump
// ties it to the code before. Near the ends of the listing some of that evidence is missing.
func (l *Listing) Functions() []Extent {
	pieces := l.pieces()
	l.findEntries(pieces)
	l.findTies(pieces)
	neverReturns := l.neverReturning(pieces)

	var functions []Extent
	var ties int32
	switched := false // the current function has a switch, to whose cases no direct jump leads
	for n, p := range pieces {
		ties += p.ties
		starts := n == 0 || p.entry
		if !starts && ties == 0 && !l.isTrap(p.first) {
			cut := !p.afterCall || l.isPaddedOff(pieces, n) || neverReturns[l.Insts[pieces[n-1].end-1].Target]
			starts = cut && (!switched || l.growsStack(&p))
		}
		if starts {
			functions = append(functions, Extent{Start: p.addr})
			switched = false
		}
		functions[len(functions)-1].End = l.Insts[p.end-1].End()
		switched = switched || l.endsInSwitch(&p)
	}
	return functions
}

// isPaddedOff reports whether piece n follows padding that is not there to align the head of a loop. Compilers also
// leave nops after calls for their own ends, but do not align what follows those.
func (l *Listing) isPaddedOff(pieces []piece, n int) bool {
	p := &pieces[n]
	return n > 0 && pieces[n-1].end < p.first && !p.loops && p.addr%functionAlignment == 0 && l.Arch.Machine != elf.EM_PPC64
}

// neverReturning returns the targets of calls that are seen to end a function.
func (l *Listing) neverReturning(pieces []piece) map[Addr]bool {
	callees := map[Addr]bool{}
	for n := 1; n < len(pieces); n++ {
		last := &l.Insts[pieces[n-1].end-1]
		if last.Flow == Call && last.Ref != NoRef && (pieces[n].entry || l.isPaddedOff(pieces, n) && l.growsStack(&pieces[n])) {
			callees[last.Target] = true
		}
	}
	return callees
}

// endsInSwitch reports whether a piece ends in a jump through a table, rather than an indirect tail call.
func (l *Listing) endsInSwitch(p *piece) bool {
	const reach = 6 // instructions from the load of the table's entry to the jump
	if last := &l.Insts[p.end-1]; last.Flow != Jump || last.Ref != NoRef {
		return false
	}
	for i := p.end - 1; i >= max(p.first, p.end-reach); i-- {
		effects, known := l.Effects(i)
		if known && effects.Access == Read && effects.Mem.Index != NoReg {
			return true
		}
		if !known {
			return slices.ContainsFunc(l.Insts[p.first:p.end], func(in Inst) bool { return in.Conditional })
		}
	}
	return false
}

// growsStack reports whether a piece starts by setting up a frame.
func (l *Listing) growsStack(p *piece) bool {
	code := l.Encoding(p.first)
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		const subRSP = "\x48\x83\xec"
		push := len(code) <= 2 && code[len(code)-1]&^7 == 0x50 && (len(code) == 1 || code[0] == 0x41)
		return p.addr%functionAlignment == 0 && (push || bytes.HasPrefix(code, []byte(subRSP)))
	case elf.EM_AARCH64:
		const stpPreIndex, subSP, paciasp = 0xa9a003e0, 0xd10003ff, 0xd503233f
		if len(code) < 4 {
			return false
		}
		w := readWord(code, elf.ELFDATA2LSB)
		return w.Is(0xffe003e0, stpPreIndex) || w.Is(0xff8003ff, subSP) || w == paciasp
	case elf.EM_S390:
		const stmg = 0x24
		return len(code) == 6 && code[0] == 0xeb && code[2]>>4 == 15 && code[5] == stmg
	}
	return false
}

func (l *Listing) pieces() []piece {
	pieces := make([]piece, 0, len(l.Insts)/4)
	open, afterCall := false, false
	for i := range l.Insts {
		in := &l.Insts[i]
		if !open {
			if l.isPadding(i) {
				continue
			}
			pieces = append(pieces, piece{first: i, addr: in.Addr, afterCall: afterCall})
		}
		pieces[len(pieces)-1].end = i + 1
		afterCall = in.Flow == Call
		open = in.FallsThrough() && !afterCall
		// A delay slot runs before the jump that it follows.
		if l.Arch.hasDelaySlots() && i > 0 {
			afterCall = l.Insts[i-1].Flow == Call
			open = l.Insts[i-1].FallsThrough() && !afterCall
		}
	}
	return pieces
}

func (a Arch) hasDelaySlots() bool {
	return a.Machine == elf.EM_MIPS || a.Machine == elf.EM_SPARC || a.Machine == elf.EM_SPARC32PLUS || a.Machine == elf.EM_SPARCV9
}

// pieceAt returns the index of the piece that holds addr or is the last before it, or -1 outside the listing.
func (l *Listing) pieceAt(pieces []piece, addr Addr) int {
	if addr-l.Addr >= Addr(len(l.Bytes)) {
		return -1
	}
	return sort.Search(len(pieces), func(i int) bool { return pieces[i].addr > addr }) - 1
}

func (l *Listing) findEntries(pieces []piece) {
	for i := range pieces {
		pieces[i].entry = l.opensFunction(&pieces[i])
	}
	for i := range l.Insts {
		// A call of the next instruction only reads the program counter.
		if in := &l.Insts[i]; in.Flow == Call && in.Ref == Branch && in.Target != in.End() {
			to := l.pieceAt(pieces, in.Target)
			if to >= 0 && (pieces[to].addr == in.Target || l.Arch.Machine == elf.EM_PPC64 && pieces[to].addr+ppcLocalEntry == in.Target) {
				pieces[to].entry = true
			}
		}
	}
}

// ppcLocalEntry is how far into a function its callers in the same binary go, past the setting of the TOC pointer.
const ppcLocalEntry = 8

// findTies notes the jumps that stay within a function. One that passes an entry is a tail call, or leads to a cold part.
func (l *Listing) findTies(pieces []piece) {
	entries := make([]int32, len(pieces)) // how many there are up to each piece
	var count int32
	for i := range pieces {
		if pieces[i].entry {
			count++
		}
		entries[i] = count
	}
	for from, p := range pieces {
		for i := p.first; i < p.end; i++ {
			in := &l.Insts[i]
			if in.Flow != Jump || in.Ref != Branch {
				continue
			}
			to := l.pieceAt(pieces, in.Target)
			if to < 0 || entries[to] != entries[from] {
				continue
			}
			if to <= from && in.Target == pieces[to].addr && (in.Conditional || to == from) {
				pieces[to].loops = true
			}
			tailCall := !in.Conditional && in.Target == pieces[to].addr && in.Target%functionAlignment == 0 && (!pieces[to].afterCall || l.isPaddedOff(pieces, to))
			if tailCall || to == from {
				continue
			}
			pieces[min(from, to)+1].ties++
			if after := max(from, to) + 1; after < len(pieces) {
				pieces[after].ties--
			}
		}
	}
}

const (
	functionAlignment = 16 // in most optimised code
	x86Int3           = 0xcc
)

// opensFunction reports whether a piece starts as nothing within a function does.
func (l *Listing) opensFunction(p *piece) bool {
	code := l.Bytes[p.addr-l.Addr:]
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		if p.addr%functionAlignment != 0 || l.isTrap(p.first) {
			return false
		}
		// Linkers fill the room between functions with int3, and assemblers that before a label with nop.
		filled := p.first > 0 && l.Encoding(p.first - 1)[0] == x86Int3
		const pushFrame = "\x55\x48\x89\xe5" // push %rbp; mov %rsp,%rbp
		const endbr = "\xf3\x0f\x1e"
		return filled || bytes.HasPrefix(code, []byte(pushFrame)) || bytes.HasPrefix(code, []byte(endbr)) && !p.afterCall
	case elf.EM_AARCH64:
		const btiC = 0xd503245f
		return len(code) >= 4 && readWord(code, elf.ELFDATA2LSB) == btiC
	case elf.EM_PPC64:
		const addisTOC = 0x3c4c // addis r2,r12,N
		return len(code) >= 4 && readWord(code, l.Arch.Data)>>16 == addisTOC
	}
	return false
}

func (l *Listing) isTrap(i int) bool { return l.Insts[i].Flow == Stop }

// isPadding reports whether instruction i is one that tools fill room with.
func (l *Listing) isPadding(i int) bool {
	code := l.Encoding(i)
	if slices.Max(code) == 0 {
		return true
	}
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		for len(code) > 1 && (code[0] == 0x66 || code[0] == 0x2e) {
			code = code[1:]
		}
		return code[0] == 0x90 || code[0] == x86Int3 || bytes.HasPrefix(code, []byte("\x0f\x1f")) || slices.Contains(i386Nops, string(code))
	case elf.EM_AARCH64:
		return len(code) == 4 && readWord(code, elf.ELFDATA2LSB) == arm64Nop
	case elf.EM_ARM:
		return string(code) == "\x00\xbf" || string(code) == "\xaf\xf3\x00\x80" || string(code) == "\x00\xf0\x20\xe3"
	case elf.EM_PPC64, elf.EM_PPC:
		const nop, endGroup = 0x60000000, 0x60420000
		return len(code) == 4 && (readWord(code, l.Arch.Data) == nop || readWord(code, l.Arch.Data) == endGroup)
	case elf.EM_S390:
		return string(code) == "\x07\x07" || string(code) == "\x07\x00"
	case elf.EM_RISCV:
		return string(code) == "\x01\x00" || string(code) == "\x13\x00\x00\x00"
	}
	return false
}

// i386Nops are what GNU as pads with there: a lea of %esi or %edi to itself.
var i386Nops = []string{
	"\x8d\x76\x00", "\x8d\x74\x26\x00", "\x8d\xb6\x00\x00\x00\x00", "\x8d\xb4\x26\x00\x00\x00\x00", "\x8d\xbc\x27\x00\x00\x00\x00",
}
