package input

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/unwind"
)

// Process is the [Context] of a format whose call chains are not finished: their user part is a dump of the stack, or
// whatever the frame pointers led to.
type Process interface {
	// SplitChain appends the finished part of the chain, and describes the rest. It needs [ChainFields].
	SplitChain(chain []PC, rest *Thread) []PC
	// Registers reads the thread's registers, and reports whether its PC is among them. It needs FieldRegsUser.
	Registers(regs *unwind.Registers) (arch disasm.Arch, hasPC bool)
	// UserSite places an address of the process, and reports whether that is mapped as code.
	UserSite(addr uint64) (site Site, isCode bool)
	// Cut returns the recording's object of the kind [Cut].
	Cut() *Object
}

// Layout stands for a process's mappings: samples with the same one have the same sites at the same addresses.
type Layout uint64

// Changing is the exception, for a process whose code comes and goes within its mappings.
const Changing Layout = 0

// Thread is what a sample has of its thread's user code.
type Thread struct {
	Main      bool // the process started with it
	Layout    Layout
	Arch      disasm.Arch
	Registers unwind.Registers
	// Linked is the interrupted instruction and then the return addresses that frame pointers led to, or is empty.
	Linked []uint64

	// Unwound says that the recorder has finished the chain, and End why it goes no further.
	Unwound bool
	End     unwind.End

	Dumped bool
	Stack  []byte // from the stack pointer up
	Full   bool   // the dump is as large as was asked for, so the stack may go on
}
