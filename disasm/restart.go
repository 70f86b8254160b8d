package disasm

import (
	"debug/elf"
	"slices"
	"sort"
)

const (
	x86Lock = 0xf0
	// maxInstLen is x86's limit, the greatest of any architecture.
	maxInstLen = 15
)

// Begins reports whether execution can enter the listing at addr: at the start of an instruction, or just after
// its lock prefix, which glibc jumps over while a process has one thread. To test whether samples fit some code,
// decode it without [Code.Starts].
func (l *Listing) Begins(addr Addr) bool {
	i, ok := l.Index(addr)
	return ok && (l.Insts[i].Addr == addr || l.skipsLock(&l.Insts[i], addr) || l.Provisional())
}

func (l *Listing) skipsLock(in *Inst, addr Addr) bool {
	return addr == in.Addr+1 && l.Arch.alignment(in.Mode) == 1 && l.Bytes[in.Addr-l.Addr] == x86Lock
}

// alignment returns the number that the address of every instruction is a multiple of.
func (a Arch) alignment(mode Mode) Addr {
	switch {
	case a.Machine == elf.EM_X86_64, a.Machine == elf.EM_386:
		return 1
	case a.Machine == elf.EM_RISCV, a.Machine == elf.EM_S390, mode == Thumb:
		return 2
	}
	return 4
}

// isData tells true data from the stump of an instruction.
func (in *Inst) isData() bool { return in.Mode == Data && in.Flow == Stop }

// inStep reports whether decoding straight through found an instruction wherever execution is known to go.
// It nearly always has, so this is the part that must be quick.
func (l *Listing) inStep() bool {
	size := Addr(len(l.Bytes))
	wordsOnly := l.Arch.alignment(Native) == 4 && l.Arch.Machine != elf.EM_ARM
	if wordsOnly && len(l.Starts) == 0 {
		return true
	}
	// The last byte stands for all that is outside the listing, which spares branches that could not be predicted.
	l.starts = append(l.starts[:0], make([]bool, size+1)...)
	starts := l.starts
	starts[size] = true
	for i := range l.Insts {
		starts[l.Insts[i].Addr-l.Addr] = l.Insts[i].Mode != Data
	}
	for i := range l.Insts {
		in := &l.Insts[i]
		if !starts[min(in.Target-l.Addr, size)] && in.Ref == Branch {
			return false
		}
	}
	return !slices.ContainsFunc(l.Starts, func(addr Addr) bool { return !starts[min(addr-l.Addr, size)] })
}

// claim is what is known of a byte of code.
type claim uint8

const (
	unclaimed claim = iota
	inside          // of an instruction that runs
	target          // execution comes here
	sampled         // and was seen to
)

// tracer mends a listing that fell out of step, as after data among the code, by following execution from the
// places that it is known to reach. The surest evidence claims its bytes first, so that data which happens to
// read as a jump cannot cut a true instruction.
type tracer struct {
	straight *Listing // as decoded straight through
	one      Listing  // room to decode a single instruction
	claims   []claim
	targets  []Addr
	returns  []Addr // these wait for the targets, since data may follow a call that never returns
}

// restart decodes again from each jump target and each of Starts that lies inside an instruction. What is left of
// that instruction becomes data.
func (l *Listing) restart() {
	if l.Provisional() || l.inStep() {
		return
	}
	t := tracer{straight: &Listing{Code: l.Code, Insts: slices.Clone(l.Insts)}, claims: make([]claim, len(l.Bytes))}
	t.one.Arch = l.Arch
	for _, addr := range l.Starts {
		t.reach(addr, sampled)
	}
	t.follow()
	t.reach(l.Addr, target)
	t.follow()

	l.Insts = l.Insts[:0]
	for addr := l.Addr; addr-l.Addr < Addr(len(l.Bytes)); {
		in := t.decode(addr)
		l.Insts = append(l.Insts, in)
		t.claim(&in)
		// Code that no known path reaches may be data, of which one byte in sixteen reads as a conditional jump.
		if in.Ref == Branch && in.Flow == Jump && !in.Conditional {
			t.reach(in.Target, target)
			t.follow()
		}
		addr = in.End()
	}
}

// reach notes that execution comes to addr, unless something surer is known of that byte.
func (t *tracer) reach(addr Addr, how claim) {
	at := addr - t.straight.Addr
	if at >= Addr(len(t.claims)) || t.claims[at] != unclaimed {
		return
	}
	mode, _ := t.straight.modeAt(addr)
	if addr%t.straight.Arch.alignment(mode) == 0 {
		t.claims[at] = how
		t.targets = append(t.targets, addr)
	}
}

// follow claims all that can be reached from the targets.
func (t *tracer) follow() {
	for len(t.targets)+len(t.returns) > 0 {
		if len(t.targets) == 0 {
			t.reach(t.returns[0], target)
			t.returns = t.returns[1:]
			continue
		}
		last := len(t.targets) - 1
		in := t.decode(t.targets[last])
		t.targets = t.targets[:last]
		t.claim(&in)
		if in.Ref == Branch {
			t.reach(in.Target, target)
		}
		if in.Flow == Call {
			t.returns = append(t.returns, in.End())
		} else if in.FallsThrough() {
			t.reach(in.End(), target)
		}
	}
}

// claim takes the bytes of an instruction that nothing else has.
func (t *tracer) claim(in *Inst) {
	claims := t.claims[in.Addr-t.straight.Addr:][:in.Len]
	for i := range claims {
		claims[i] = max(claims[i], inside)
	}
}

// decode returns the instruction at addr or, if execution comes to a later byte of that, the bytes before.
func (t *tracer) decode(addr Addr) Inst {
	l := t.straight
	at := addr - l.Addr
	i, _ := l.Index(addr)
	in := l.Insts[i]
	switch {
	case in.isData() && t.claims[at] != sampled:
		in.Addr, in.Len = addr, uint8(in.End()-addr)
	case in.isData() || in.Addr != addr:
		mode, room := l.modeAt(addr)
		t.one.Insts = t.one.Insts[:0]
		t.one.split(l.Bytes[at:][:min(room, maxInstLen)], addr, mode)
		in = t.one.Insts[0]
	}
	for n := Addr(1); n < Addr(in.Len); n++ {
		if t.claims[at+n] >= target && !l.skipsLock(&in, addr+n) {
			return Inst{Addr: addr, Len: uint8(n), Mode: Data, Flow: Stop}
		}
	}
	return in
}

// modeAt returns the mode of an instruction at addr, and how many bytes there are before the next mark or the end.
// Within data it is the mode of the code before: assemblers mark as data what is written as a number.
func (c *Code) modeAt(addr Addr) (mode Mode, room Addr) {
	room = Addr(len(c.Bytes)) - (addr - c.Addr)
	next := sort.Search(len(c.Marks), func(i int) bool { return c.Marks[i].Addr > addr })
	if next < len(c.Marks) {
		room = min(room, c.Marks[next].Addr-addr)
	}
	for _, mark := range c.Marks[max(0, next-2):next] {
		if mark.Mode != Data {
			mode = mark.Mode
		}
	}
	return mode, room
}
