package findings

import (
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
)

// Profile is the samples of one event.
type Profile struct {
	Samples []Sample
	// Faults says that the event is page faults, and not time.
	Faults bool
	// Interval is the time between a thread's samples, or zero if it is unknown.
	Interval time.Duration
	// VectorSize is the bytes in a vector that the processor is known to have, or zero.
	VectorSize uint8
	// Line returns the line that stands for a place, and Own whether that is the user's own code.
	Line func(Point) Line
	Own  func(Point) bool
}

// Sample is the samples that were recorded with one stack.
type Sample struct {
	Stack
	Count, Weight uint64
	// Late says that they were recorded after the instruction that caused them.
	Late bool
}

// Stack is a place and its callers, in whose frames the address is some byte of the call.
type Stack struct {
	Point
	Caller *Stack

	roles role
}

// Point is an address in a function.
type Point struct {
	Function *Function
	Addr     disasm.Addr
}

// Line is a line of source. It is zero in code that has none.
type Line struct {
	Function, File string
	Number         int
}

// Function is one function. Each has one value, so pointers can be compared.
type Function struct {
	Name, Image string
	Kernel      bool
	// Load returns nil if there is no code. It is called at most once, perhaps while others are.
	Load func() *Code

	role role
}

// Code is a function's instructions, and what is known of them.
type Code struct {
	*disasm.Listing
	Graph *flow.Graph
	// Access returns the data that instruction i touches, and Global that at an address of the same image.
	Access func(i int) datatype.Access
	Global func(disasm.Addr) datatype.Access
	// Callee returns the function that instruction i calls or jumps to, directly or through a slot, or nil.
	Callee func(i int) *Function
	// Snapshots and Counters are by the instruction at which they were recorded.
	Snapshots map[int][]Snapshot
	Counters  map[int]Counters
}

// Snapshot is what one sample shows of its thread.
type Snapshot struct {
	PID, TID int32
	Time     uint64 // in nanoseconds
	PC       uint64 // in the process
	// Regs is by DWARF's numbers, and holds those in Known.
	Regs  []uint64
	Known disasm.RegSet
	// Data is the address that the instruction touched, if the hardware recorded that, or zero.
	Data uint64
	// Latency is the cycles that it then waited.
	Latency uint64
}

// Counters is what the hardware saw an instruction do.
type Counters struct {
	// Taken and Mispredicted count records of branches.
	Taken, Mispredicted uint64
	// BranchMisses and CacheMisses are its shares, up to one, of the samples of such events.
	BranchMisses, CacheMisses float64
}
