package input

import "github.com/hotasm/hotasm/perfdata"

// Sample is a sample that knows where it landed. It and its slices are valid only during the call that it is
// passed to.
type Sample struct {
	// Sample holds the fields under perf's names, since no other format has more. Event is the index in
	// [Description.Events]. Of those after StreamID, only the ones that the pass asked for are set.
	perfdata.Sample
	Site Site // of IP; its object is never nil
	// Count is how many samples this one stands for, in a format that sums them. Period is then their sum.
	Count uint64
	Context
}

// Context answers what only some readers ask of a sample.
type Context interface {
	// Comm returns the name that the thread had at the time.
	Comm() string
	// Resolve places another address of the sample, of code or data, such as a branch's.
	Resolve(addr uint64) Site
	// AppendChain appends the call chain as it was recorded, innermost first. It needs [ChainFields].
	AppendChain(chain []PC) []PC
}

// The fields that hold call chains, and those that perf mem adds to a sample.
const (
	ChainFields  = perfdata.FieldCallchain | perfdata.FieldBranchStack | perfdata.FieldRegsUser | perfdata.FieldStackUser
	MemoryFields = perfdata.FieldAddr | perfdata.FieldWeight | perfdata.FieldWeightStruct
)

// PC is the program counter of one frame of a call chain.
type PC struct {
	Site
	Addr uint64 // in the process or the kernel
	Mode perfdata.CPUMode
	Role Role
}

// Role says what a program counter points at.
type Role uint8

// The roles.
const (
	Interrupted Role = iota // where execution was, in the kernel or in the process
	Return                  // the instruction after a call
	Call                    // some byte of a call
)

// Instruction returns a site within the instruction that the frame stands for: for a return address, the call.
func (pc PC) Instruction() Site {
	if pc.Role == Return && pc.Object.Kind != Unmapped && pc.Offset > 0 {
		pc.Offset--
	}
	return pc.Site
}
