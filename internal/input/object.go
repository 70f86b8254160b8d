package input

import (
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/image/listed"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/perfdata"
)

// Kind says what sort of thing an [Object] is, and so where its code can be found.
type Kind uint8

// The kinds of object.
const (
	Unmapped  Kind = iota // no recorded mapping holds the address
	File                  // a mapped file; an offset is one in the file
	Vdso                  // an offset is one from the start of the mapping
	Anonymous             // memory of one process with no file behind it; an offset is the process address
	JIT                   // one piece of code that a jitdump describes; an offset is the address as it was loaded, before any move
	Kernel                // an offset is the distance from the kernel's reference symbol, so KASLR leaves it alone
	Module                // an offset is one from the start of the module's text
	Generated             // code that the kernel made, such as BPF; an offset is the kernel address
	Guest                 // a virtual machine or the hypervisor
	Cut                   // stands for the callers that a chain lacks; an offset says why
)

// InKernel reports whether the code is the kernel's.
func (k Kind) InKernel() bool { return k == Kernel || k == Module || k == Generated }

// CutPath is the name of the object of the kind [Cut].
const CutPath = "[incomplete]"

// Object is one thing that samples can land in. A recording has one Object for each, however often and
// wherever it was mapped, so pointers can be compared.
type Object struct {
	Kind Kind
	// Path is as recorded. Code with no file has a name such as [vdso] or [kernel.kallsyms], generated code has
	// that of its symbol, executable anonymous memory has /tmp/perf-PID.map, and JIT code has its dump's path.
	Path    string
	BuildID perfdata.BuildID

	Inode perfdata.Inode // of a File, unless its mapping has a build id instead
	PID   int32          // the first process that mapped it
	// Presumed marks a File that stands for anonymous memory which seems to hold a copy of its code.
	Presumed bool

	// Start and Size place the Kernel, a Module, or Generated or JIT code in memory. A Vdso has only the size.
	Start, Size uint64
	// RefSymbol is the Kernel's reference symbol, _text or _stext, and RefAddr is its address in the recorded boot,
	// or 0 if kptr_restrict hid that.
	RefSymbol string
	RefAddr   uint64
	// Born orders the tenants of one address. It is the time of the record that announced Generated code, and the
	// place of JIT code in its dump.
	Born uint64

	// PerfMap is where a JIT compiler would list its code, for Anonymous memory that one could have filled.
	PerfMap string
	// Dump and Code are those of a JIT object. Code is nil for the one that stands for addresses which the dump gives
	// to several functions, when the recording's clock cannot tell which was sampled.
	Dump *jit.Dump
	Code *jit.Code

	// Locations returns what the recording itself says of places in the object, as a pprof profile does. It is nil if that
	// is nothing.
	Locations func() []listed.Location
	// MadeUp is set if the recording has no addresses for those, so that the offsets only tell them apart.
	MadeUp bool
	// Main marks the program, as against its libraries, in a format that says.
	Main bool
	// Mappings are how a File with a build id was mapped, in a format that knows them all beforehand.
	Mappings []locate.Mapping

	// Index numbers the objects of a recording, in no order that means anything.
	Index uint32
}

// Site is a place in an object. Unlike a process address, it means the same in every process.
type Site struct {
	Object *Object
	Offset image.Offset
}

// Hash mixes a site with the small remainder of a key, for an [intern.Table].
func (s Site) Hash(rest uint64) uint64 {
	return intern.Hash(uint64(s.Offset), uint64(s.Object.Index)<<40^rest)
}
