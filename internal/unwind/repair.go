package unwind

import "debug/elf"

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
	link, rest := splitLink(s, fp, rest, regs)
	if link != 0 {
		frame, caller := u.locateSaved(s.abi, link, Return, recorded[0])
		if caller != nil && u.isLinkedTo(s, caller) {
			u.frames = append(u.frames, frame)
			s, fp = caller, u.framePointerAt(caller)
		}
	}
	end, skips := u.follow(s, fp, rest)
	return Chain[P]{Frames: u.frames, End: end, Skips: skips}
}

// follow adds those of the return addresses that are callers of the last frame, which is at s.
func (u *Unwinder[P]) follow(s *site, fp framePointer, addrs []uint64) (end End, skips bool) {
	for i, addr := range addrs {
		if s.rule != nil && s.rule.isRoot() {
			break
		}
		frame, caller := u.locate(addr, Return)
		switch {
		case fp == fpUntouched || fp == fpSaved:
			if caller == nil || !u.believes(caller, s, likely) {
				return NoFramePointer, skips
			}
			if u.putBack(s, fp, caller, addrs[i:]) {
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
func splitLink(s *site, fp framePointer, addrs []uint64, regs *Registers) (link uint64, rest []uint64) {
	if s.abi != nil && s.abi.machine == elf.EM_AARCH64 && fp == fpUntouched && regs.known.Has(s.abi.link) {
		return regs.values[s.abi.link], addrs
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
