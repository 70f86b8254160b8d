package unwind

import (
	"debug/elf"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

const (
	// maxFrames is as many return addresses as the largest dump can hold.
	maxFrames = 1 << 14
	// maxStack is how far above the stack pointer an address is taken to be on the same stack.
	maxStack = 8 << 20
)

// Unwind returns the chain in a dump of the stack, which starts at the stack pointer.
func (u *Unwinder[P]) Unwind(arch disasm.Arch, regs *Registers, stack []byte) Chain[P] {
	t := &u.thread
	t.arch, t.abi = arch, abiOf(arch)
	t.regs, t.stack = *regs, stack
	t.spLost = false
	frame, s := u.locate(regs.PC, Interrupted)
	u.frames = append(u.frames[:0], frame)
	end := NoRules
	switch {
	case s == nil:
		end = Broken
	case t.abi != nil && regs.known.Has(t.abi.sp):
		t.base = regs.values[t.abi.sp]
		end = u.walk(s)
	}
	return Chain[P]{Frames: u.frames, End: end}
}

// walk adds the callers of the last frame, which is at s.
func (u *Unwinder[P]) walk(s *site) End {
	t := &u.thread
	doubt := exact // a guess can leave the registers wrong though it found the right caller
	for len(u.frames) < maxFrames {
		rule := s.rule
		switch {
		case s.code == nil:
			return CodeMissing
		case rule == nil || s.abi != t.abi:
			return NoRules
		case rule.isRoot():
			return Complete
		case rule.switches:
			return OtherStack
		}
		if s.unproven {
			doubt = max(doubt, likely)
		}
		if rule.onlyAtCalls && s.interrupted && u.isInPrologue(s) {
			rule, doubt = u.keep(new(t.abi.leaf())), guessed // it may have pushed some registers
		}
		frame, caller, end := u.caller(s, rule, max(doubt, s.rule.trust))
		if caller == nil {
			return end
		}
		if !t.leave(rule, s.interrupted) {
			return failure(s.rule)
		}
		doubt = max(doubt, min(s.rule.trust, likely))
		t.regs.PC = frame.Addr
		u.frames = append(u.frames, frame)
		s = caller
	}
	return Broken
}

// isInPrologue reports whether the link register holds a return address that is not yet where the rule says.
func (u *Unwinder[P]) isInPrologue(s *site) bool {
	t := &u.thread
	link, known := t.regs.get(t.abi.link)
	if saved, ok := t.returnAddress(s.rule); !known || ok && saved == link {
		return false
	}
	_, caller := u.locateSaved(t.abi, link, Return, t.base)
	return caller != nil && u.isLinkedTo(s, caller)
}

// caller finds the caller of s by a rule. If it returns no site, it says why.
func (u *Unwinder[P]) caller(s *site, rule *Rule, need trust) (frame Frame[P], caller *site, end End) {
	t := &u.thread
	addr, known := t.returnAddress(rule)
	switch {
	case !known && t.missed != 0 && t.missed-t.base < maxStack:
		return frame, nil, DumpTooSmall
	case !known && t.missed != 0 && t.regs.values[t.abi.sp]-t.base >= maxStack:
		return frame, nil, OtherStack
	case !known:
		return frame, nil, failure(s.rule)
	case addr == 0 && need == exact:
		return frame, nil, Complete
	}
	role := Return
	if rule.signal {
		role, need = Interrupted, exact
	}
	frame, caller = u.locateSaved(t.abi, addr, role, t.base)
	if caller == nil || !u.believes(caller, s, need) {
		return frame, nil, failure(s.rule)
	}
	return frame, caller, end
}

// failure is the end of a chain whose last frame's rule led nowhere.
func failure(r *Rule) End {
	if r.trust != exact {
		return NoRules
	}
	return Broken
}

// locateSaved is locate for an address as a register or the stack holds it. near is any address in the process.
func (u *Unwinder[P]) locateSaved(a *abi, addr uint64, role Role, near uint64) (frame Frame[P], s *site) {
	switch a.machine {
	case elf.EM_ARM:
		return u.locate(addr&^1, role) // the low bit means Thumb
	case elf.EM_AARCH64:
		// A signature fills the bits that addresses do not use, and the kernel may be built with any of these.
		for _, width := range [...]int{48, 47, 42, 39} {
			if s == nil && width >= min(48, bits.Len64(near)) {
				frame, s = u.locate(addr&(1<<width-1), role)
			}
		}
		return frame, s
	default:
		return u.locate(addr, role)
	}
}
