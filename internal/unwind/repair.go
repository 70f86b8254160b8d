package unwind

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
)

// Repair returns the right part of a chain that the kernel read from frame pointers, with the callers put back that
// those hide. recorded starts with the interrupted instruction, and regs holds any registers that came with it.
func (u *Unwinder[P]) Repair(recorded []uint64, regs *Registers) Chain[P] {
	frame, s := u.locate(recorded[0], Interrupted)
	u.frames = append(u.frames[:0], frame)
	rest := recorded[1:]
	if s == nil { // with no mappings to go by, nothing can be told apart
		for _, addr := range rest {
			frame, _ = u.locate(addr, Return)
			u.frames = append(u.frames, frame)
		}
		return Chain[P]{Frames: u.frames}
	}
	fp := u.framePointerAt(s)
	var link uint64
	switch {
	case s.abi == nil:
	case s.abi.machine == elf.EM_PPC64 && len(rest) > 0:
		link, rest = u.ppc64Link(s, fp, rest)
	case s.abi.machine == elf.EM_AARCH64 && fp == fpUntouched && u.holdsLink(s):
		if value, known := regs.get(s.abi.link); known {
			link = value
		}
	}
	if link != 0 {
		if frame, caller := u.locateSaved(s.abi, link, Return, recorded[0]); caller != nil && u.believes(caller, s, s.rule.trust) {
			u.frames = append(u.frames, frame)
			s, fp = caller, u.framePointerAt(caller)
		}
	}
	end, skips := u.follow(s, fp, rest)
	return Chain[P]{Frames: u.frames, End: end, Skips: skips}
}

// follow adds those of the return addresses that are callers of the last frame, which is at s.
func (u *Unwinder[P]) follow(s *site, fp framePointer, addrs []uint64) (end End, skips bool) {
	for _, addr := range addrs {
		if s.rule != nil && s.rule.isRoot() {
			break
		}
		frame, caller := u.locate(addr, Return)
		switch {
		case fp == fpUntouched || fp == fpSaved:
			if caller == nil || !u.believes(caller, s, likely) {
				return NoFramePointer, skips
			}
			if u.putBack(s, fp, caller, addr) {
				break
			}
			// A leaf or a prologue hides one caller, as a tail call does. Other code may hide any number.
			if fp == fpSaved || !s.interrupted || u.framePointerAt(caller) != fpKept {
				return NoFramePointer, skips
			}
			skips = true
		case addr == 0:
			return Complete, skips
		case caller == nil && s.code == nil:
			return CodeMissing, skips
		case caller == nil && fp == fpUnknown:
			return NoFramePointer, skips
		case caller == nil, s.rule != nil && !u.believes(caller, s, min(s.rule.trust, likely)):
			return Broken, skips
		}
		u.frames = append(u.frames, frame)
		s, fp = caller, u.framePointerAt(caller)
	}
	if (fp == fpUntouched || fp == fpSaved) && (s.rule == nil || !s.rule.isRoot()) {
		return NoFramePointer, skips
	}
	return Complete, skips
}

// framePointerAt never returns fpRecorded.
func (k *knowledge) framePointerAt(s *site) framePointer {
	switch {
	case s.abi == nil || s.abi.fp == none && s.abi.machine != elf.EM_PPC64:
		return fpUnknown
	case s.rule == nil && s.interrupted && k.functionOf(s).isLinking(s.addr):
		return fpUntouched
	case s.rule == nil:
		return fpSaved
	case s.rule.framePointer != fpRecorded:
		return s.rule.framePointer
	case s.interrupted && k.functionOf(s).isLinking(s.addr):
		return fpUntouched
	}
	return fpKept
}

// holdsLink reports whether the link register has the return address of an interrupted function.
func (k *knowledge) holdsLink(s *site) bool {
	return s.rule != nil && (s.rule.ra.kind == isOffset || k.functionOf(s).isLinking(s.addr))
}

// ppc64Link sorts out the start of a chain on ppc64. The kernel gives the link register, stale or not, and then
// what is in the function's slot for it, if the function has a frame, saved or not. It returns the link register if
// that is the caller, and the callers after that.
func (k *knowledge) ppc64Link(s *site, fp framePointer, addrs []uint64) (link uint64, rest []uint64) {
	link, rest = addrs[0], addrs[1:]
	switch {
	case s.rule == nil || s.rule.trust == guessed && k.functionOf(s) == nil:
		return 0, rest
	case fp == fpKept && s.rule.ra.inMemory():
		return 0, rest
	case fp == fpKept:
		return link, rest[min(1, len(rest)):]
	case k.holdsLink(s):
		return link, rest
	}
	return 0, rest
}

// putBack adds the frame between a function that has not linked its own and the next return address, if the call
// before that address proves which it is.
func (u *Unwinder[P]) putBack(callee *site, fp framePointer, caller *site, returnAddr uint64) bool {
	key := skipKey{caller, u.functionOf(callee), callee.interrupted && fp == fpUntouched}
	found, seen := u.skips[key]
	if !seen {
		found = u.findSkipped(key)
		u.skips[key] = found
	}
	if found.addr == 0 {
		return false
	}
	frame, s := u.locate(returnAddr+uint64(found.addr-(caller.addr+1)), found.role)
	if s == nil {
		return false
	}
	u.frames = append(u.frames, frame)
	return true
}

type skipKey struct {
	caller *site
	callee *function // nil if it cannot be read
	leaf   bool      // the callee was interrupted with its caller's frame pointer
}

type skip struct {
	addr disasm.Addr // zero if nothing is proved
	role Role
}

// findSkipped returns where the function that the caller called went on to call the callee.
func (k *knowledge) findSkipped(key skipKey) skip {
	outer, _ := k.callAt(key.caller)
	if !outer.direct {
		return skip{}
	}
	between := k.function(key.caller.code, outer.target)
	if between == nil || between.hasEffects && between.linkAt == 0 {
		return skip{}
	}
	var direct, possible []call
	for _, c := range between.calls {
		if !c.direct {
			possible = append(possible, c)
			continue
		}
		called := k.function(between.code, c.target)
		switch {
		case called == nil:
		case called.leadsTo(key.callee):
			direct = append(direct, c)
		case called.forwards:
			possible = append(possible, c)
		}
	}
	calls := possible
	if len(direct) > 0 {
		calls = direct
	}
	// A function that jumps to another may have left the stack, so only a call of this very callee speaks for it.
	switch {
	case len(calls) == 0, len(direct) == 0 && (!key.leaf || len(between.exits) > 0):
		return skip{}
	case len(calls) == 1:
		return skip{calls[0].returnsTo, Return}
	}
	return skip{between.Start, Entry}
}
