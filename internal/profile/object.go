package profile

import "github.com/hotasm/hotasm/internal/image"

// Kind says what sort of thing an [Object] is, and so where its code can be found.
type Kind uint8

// The kinds of object.
const (
	Unmapped  Kind = iota // no recorded mapping holds the address
	File                  // a mapped file; an offset is one in the file
	Vdso                  // an offset is one from the start of the mapping
	Anonymous             // memory of one process with no file behind it; an offset is the process address
	JIT                   // one piece of code that a jitdump describes; an offset is the process address
	Kernel                // an offset is the distance from the kernel's reference symbol, so KASLR leaves it alone
	Module                // an offset is one from the start of the module's text
	Generated             // code that the kernel made, such as BPF; an offset is the kernel address
	Guest                 // a virtual machine or the hypervisor
)

// Object is one thing that samples can land in. A recording has one Object for each, however often and
// wherever it was mapped, so pointers can be compared.
type Object struct {
	Kind Kind
	Path string // as recorded; for code with no file, a name such as [vdso]
}

// Site is a place in an object. Unlike a process address, it means the same in every process.
type Site struct {
	Object *Object
	Offset image.Offset
}
