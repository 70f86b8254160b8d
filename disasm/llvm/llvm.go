// Package llvm is the [disasm.Backend] that takes its text from LLVM's shared library, version 14 or later.
// It loads the library at first need and without cgo, and declines everything if there is none.
package llvm

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/dl"
	"github.com/hotasm/hotasm/disasm/internal/external"
	"github.com/hotasm/hotasm/disasm/internal/llvmtarget"
)

// Backend is LLVM. The zero value uses the newest version that is installed.
type Backend struct {
	// Library names the file to load instead.
	Library string

	shared external.Shared
}

// Name returns "llvm".
func (*Backend) Name() string { return "llvm" }

// Fill implements [disasm.Backend].
func (b *Backend) Fill(listings []*disasm.Listing, syntax disasm.Syntax) error {
	return b.shared.Fill(listings, syntax, b.Library, load)
}

// Probe loads the library and describes it.
func (b *Backend) Probe() (disasm.Installation, error) { return b.shared.Probe(b.Library, load) }

type library struct {
	so                        dl.Library
	create, setOptions, print dl.Func
	major, minor, patch       uint32
}

// global guards LLVM's options and its registry of targets, which all Backends of one library share.
var global struct {
	sync.Mutex
	configured map[dl.Library]bool
}

func load(file string) (external.Binding, error) {
	var names []string
	if file == "" {
		names = newestFirst(dl.Installed("libLLVM"))
	}
	return dl.Load(file, names, bind)
}

func bind(so dl.Library) (*library, error) {
	lib := &library{so: so}
	var parseOptions dl.Func
	err := so.Bind(map[string]*dl.Func{
		"LLVMCreateDisasmCPUFeatures": &lib.create, "LLVMSetDisasmOptions": &lib.setOptions,
		"LLVMDisasmInstruction": &lib.print, "LLVMParseCommandLineOptions": &parseOptions,
	})
	if err != nil {
		return nil, err
	}
	// A library can say what version it is from 16 on. Before that, the functions that it has give it away.
	switch getVersion := so.Func("LLVMGetVersion"); {
	case getVersion != 0:
		getVersion.Call(uintptr(unsafe.Pointer(&lib.major)), uintptr(unsafe.Pointer(&lib.minor)), uintptr(unsafe.Pointer(&lib.patch)))
	case so.Func("LLVMPointerTypeIsOpaque") != 0:
		lib.major = 15
	case so.Func("LLVMAddAlias2") != 0:
		lib.major = 14
	default:
		return nil, fmt.Errorf("it is older than version %d", llvmtarget.Oldest)
	}
	lib.configure(parseOptions)
	// Not every build of LLVM has the x86 target.
	if decode := lib.Open(external.ISA{Arch: disasm.AMD64}); decode != nil {
		if text, _ := decode([]byte{0x48, 0x01, 0xd8}, 0); !bytes.Equal(text, []byte("\taddq\t%rbx, %rax")) {
			return nil, errors.New("it decodes a known instruction wrongly")
		}
	}
	return lib, nil
}

// configure has PowerPC's registers printed as r3 rather than 3. An option may be given only once.
func (lib *library) configure(parseOptions dl.Func) {
	global.Lock()
	defer global.Unlock()
	if global.configured[lib.so] || lib.so.Func("LLVMInitializePowerPCDisassembler") == 0 {
		return
	}
	if global.configured == nil {
		global.configured = make(map[dl.Library]bool)
	}
	global.configured[lib.so] = true
	argv := [...]*byte{dl.CString("llvm"), dl.CString("-ppc-asm-full-reg-names")}
	parseOptions.Call(uintptr(len(argv)), uintptr(unsafe.Pointer(&argv)), uintptr(unsafe.Pointer(argv[0])))
}

func (lib *library) Identify() (path, version string) {
	if lib.major < 16 {
		return lib.create.File(), fmt.Sprint(lib.major)
	}
	return lib.create.File(), fmt.Sprintf("%d.%d.%d", lib.major, lib.minor, lib.patch)
}

// Options of LLVMSetDisasmOptions.
const (
	hexImmediates = 2
	otherSyntax   = 4
)

// handle is a disassembler's context and the memory that it is lent, which is on the heap and so does not move.
type handle struct {
	print   dl.Func
	context uintptr
	code    [external.MaxLen]byte
	text    [256]byte
	args    [6]uintptr // of LLVMDisasmInstruction, kept because a call would allocate them each time
}

func (lib *library) Open(isa external.ISA) external.Decoder {
	target, ok := llvmtarget.For(isa, int(lib.major))
	// Older SPARC decoders crash on ldstub and prefetch, by printing an operand that they never decoded.
	if !ok || target.Name == "Sparc" && lib.major < 19 {
		return nil
	}
	global.Lock()
	defer global.Unlock()
	for _, part := range []string{"TargetInfo", "TargetMC", "Disassembler"} {
		initialize := lib.so.Func("LLVMInitialize" + target.Name + part)
		if initialize == 0 {
			return nil
		}
		initialize.Call()
	}
	context := lib.create.Call(uintptr(unsafe.Pointer(dl.CString(target.Triple))), uintptr(unsafe.Pointer(dl.CString(target.CPU))),
		uintptr(unsafe.Pointer(dl.CString(target.Features))), 0, 0, 0, 0)
	if context == 0 {
		return nil
	}
	// Changing the syntax makes a new printer, which forgets the other options, so it comes first.
	if isa.Syntax == disasm.Intel && uint32(lib.setOptions.Call(context, otherSyntax)) == 0 {
		return nil
	}
	lib.setOptions.Call(context, hexImmediates)
	h := &handle{print: lib.print, context: context}
	if external.IsX86(isa.Arch) {
		return llvmtarget.X86(h.decode, isa.Arch)
	}
	return h.decode
}

func (h *handle) decode(code []byte, addr disasm.Addr) ([]byte, int) {
	h.args = [...]uintptr{
		h.context, uintptr(unsafe.Pointer(&h.code)), uintptr(copy(h.code[:], code)), uintptr(addr),
		uintptr(unsafe.Pointer(&h.text)), uintptr(len(h.text)),
	}
	length := h.print.Call(h.args[:]...)
	return dl.Text(h.text[:]), int(length)
}
