package unwind

import "debug/elf"

// Repair returns the right part of a chain that the kernel read from frame pointers, with the callers put back that
// those hide. recorded starts with the interrupted instruction, and link is the [Registers.Link] that came with it.
func (u *Unwinder[P]) Repair(recorded []uint64, link uint64) Chain[P] {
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
	link, rest = splitLink(s, fp, rest, link)
	if link != 0 {
		frame, caller := u.locateSaved(s.abi, link, Return, recorded[0])
		if caller != nil && u.isLinkedTo(s, caller) {
			u.frames = append(u.frames, frame)
			s, fp = caller, u.framePointerAt(caller)
		}
	}
	end, least := u.follow(s, fp, rest)
	return Chain[P]{Frames: u.frames, End: end, Skips: least != proved, Gap: least == unproved}
}

// follow adds those of the return addresses that are callers of the last frame, which is at s. It also returns the
// weakest proof of a frame that they hide.
func (u *Unwinder[P]) follow(s *site, fp framePointer, addrs []uint64) (end End, least proof) {
	least = proved
	unwound := false
	for i := 0; i < len(addrs) && !s.isRoot(); i++ {
		frame, caller := u.locate(addrs[i], Return)
		switch {
		case !fp.isElsewhere():
			if caller == nil || s.rule != nil && !u.believes(caller, s, min(s.rule.trust, likely)) {
				return endAt(s, fp, addrs[i]), least
			}
		case caller == nil || !u.believes(caller, s, likely):
			return NoFramePointer, least
		case unwound:
		default:
			found := u.putBack(s, fp, caller, addrs[i:])
			unwound = found == unproved && u.isUnwound(s, addrs[i:])
			// A leaf or a prologue hides one caller, as a tail call does. Other code may hide any number.
			hidesOne := fp == fpUntouched && s.interrupted && u.framePointerAt(caller) == fpKept
			if found == unproved && !unwound && !hidesOne {
				return NoFramePointer, least
			}
			if !unwound {
				least = min(least, found)
			}
		}
		u.frames = append(u.frames, frame)
		s, fp = caller, u.framePointerAt(caller)
	}
	if fp.isElsewhere() && !s.isRoot() {
		return NoFramePointer, least
	}
	return Complete, least
}

// endAt returns why a chain ends whose last frame, at s, is followed by a value that is no return address.
func endAt(s *site, fp framePointer, value uint64) End {
	switch {
	case value == 0:
		return Complete
	case s.code == nil:
		return CodeMissing
	case fp == fpUnknown:
		return NoFramePointer
	}
	return Broken
}

// isUnwound reports whether a chain did not come from frame pointers after all, as from perf inject. It then has
// the very caller of a function that keeps none.
func (u *Unwinder[P]) isUnwound(s *site, addrs []uint64) bool {
	for _, addr := range addrs {
		_, caller := u.locate(addr, Return)
		if caller == nil {
			return false
		}
		if u.framePointerAt(s).isElsewhere() {
			c, isCall := u.callAt(caller)
			if !isCall {
				return false
			}
			if c.direct && u.callee(caller).leadsTo(u.functionOf(s)) {
				return true
			}
		}
		s = caller
	}
	return false
}

// framePointerAt never returns fpRecorded.
func (k *knowledge) framePointerAt(s *site) framePointer {
	switch {
	case s.abi == nil || s.abi.fp == none && s.abi.machine != elf.EM_PPC64:
		return fpUnknown
	case s.rule == nil && s.interrupted && k.functionOf(s).isUnlinked(s.addr):
		return fpUntouched
	case s.rule == nil:
		return fpSaved
	case s.rule.framePointer != fpRecorded:
		return s.rule.framePointer
	case s.interrupted && k.functionOf(s).isUnlinked(s.addr):
		return fpUntouched
	}
	return fpKept
}

// splitLink returns the link register if it may hold a caller that the frame pointers lack, and the callers after it.
func splitLink(s *site, fp framePointer, addrs []uint64, sampled uint64) (link uint64, rest []uint64) {
	if s.abi != nil && s.abi.machine == elf.EM_AARCH64 && fp == fpUntouched {
		return sampled, addrs
	}
	if s.abi == nil || s.abi.machine != elf.EM_PPC64 || len(addrs) == 0 {
		return 0, addrs
	}
	// The kernel gives the link register, stale or not. If the function has a frame, what is in its slot for that
	// register follows, saved or not.
	link, rest = addrs[0], addrs[1:]
	switch {
	case fp != fpKept:
		return link, rest
	case s.rule.ra.inMemory():
		return 0, rest
	}
	return link, rest[min(1, len(rest)):]
}

// isLinkedTo reports whether the link register of an interrupted function, which points after caller, is not stale.
func (k *knowledge) isLinkedTo(s, caller *site) bool {
	if s.rule != nil && s.rule.ra.kind == isOffset {
		return k.believes(caller, s, s.rule.trust)
	}
	// A stale one points after the function's own last call.
	return k.functionOf(caller) != k.functionOf(s) && k.believes(caller, s, guessed)
}
