package unwind

// Chain is the calls that led to an instruction. Its frames are valid until the unwinder's next chain.
type Chain[P Place] struct {
	Frames []Frame[P] // from the interrupted instruction outwards
	End    End
	// Skips is set if frame pointers may have passed over a caller of the first frame that could not be put back.
	Skips bool
	// Gap is set if they did: the second frame is not the caller of the first.
	Gap bool
}

// Frame is an entry of a chain.
type Frame[P Place] struct {
	Place P      // within the instruction that the frame stands for: for a return address, the byte before it
	Addr  uint64 // in the process
	Role  Role
}

// within returns the address of the frame's place. A call that never returns can end its function.
func (f Frame[P]) within() uint64 {
	if f.Role == Return {
		return f.Addr - 1
	}
	return f.Addr
}

// Role says what a frame's address points at.
type Role uint8

// The roles.
const (
	Interrupted Role = iota // where execution was
	Return                  // the instruction after a call
	Entry                   // the start of a signal trampoline, or of a function that made one of several calls
)

// End says why a chain goes no further than its last frame.
type End uint8

// The ends. Recordings hold their numbers.
const (
	Complete       End = iota // nothing called the last frame
	DumpTooSmall              // its caller is past the end of the dump
	CodeMissing               // its binary was not found
	NoRules                   // it has neither rules nor a frame pointer
	NoFramePointer            // it keeps no frame pointer, and the chain was read from those
	OtherStack                // its caller is on a stack that was not dumped
	Broken                    // what stands for its caller is not one
)
