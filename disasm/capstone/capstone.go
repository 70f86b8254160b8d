// Package capstone is the [disasm.Backend] that takes its text from the Capstone library, version 4 or 5.
// It loads the library at first need and without cgo, and declines everything if there is none.
package capstone

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/dl"
	"github.com/hotasm/hotasm/disasm/internal/external"
)

// Backend is Capstone. The zero value uses the newest version that is installed.
type Backend struct {
	// Library names the file to load instead.
	Library string

	shared external.Shared
}

// Name returns "capstone".
func (*Backend) Name() string { return "capstone" }

// Fill implements [disasm.Backend].
func (b *Backend) Fill(listings []*disasm.Listing, syntax disasm.Syntax) error {
	return b.shared.Fill(listings, syntax, b.Library, load)
}

// Probe loads the library and describes it.
func (b *Backend) Probe() (disasm.Installation, error) { return b.shared.Probe(b.Library, load) }

type library struct {
	open, option, disasmIter dl.Func

	major, minor int32
	mnemonicAt   int // in struct cs_insn, where the operands come straight after the mnemonic
}

// The sizes of the text in struct cs_insn.
const (
	mnemonicSize = 32
	operandsSize = 160
)

func load(file string) (external.Binding, error) {
	return dl.Load(file, []string{"libcapstone.so.5", "libcapstone.so.4"}, bind)
}

func bind(so dl.Library) (*library, error) {
	lib := new(library)
	var version dl.Func
	err := so.Bind(map[string]*dl.Func{
		"cs_version": &version, "cs_open": &lib.open, "cs_option": &lib.option, "cs_disasm_iter": &lib.disasmIter,
	})
	if err != nil {
		return nil, err
	}
	version.Call(uintptr(unsafe.Pointer(&lib.major)), uintptr(unsafe.Pointer(&lib.minor)))
	switch lib.major {
	case 4:
		lib.mnemonicAt = 34
	case 5:
		lib.mnemonicAt = 42
	default: // each major version changes the structure, and 6 renumbers the constants too
		return nil, fmt.Errorf("it is version %d, and only 4 and 5 are supported", lib.major)
	}
	if decode := lib.Open(external.ISA{Arch: disasm.AMD64, Syntax: disasm.Intel}); decode != nil {
		if text, _ := decode([]byte{0x48, 0x01, 0xd8}, 0); bytes.Equal(text, []byte("add rax, rbx")) {
			return lib, nil
		}
	}
	return nil, errors.New("it decodes a known instruction wrongly")
}

func (lib *library) Identify() (path, version string) {
	return lib.open.File(), fmt.Sprintf("%d.%d", lib.major, lib.minor)
}

// handle is a Capstone engine and the memory that it is lent, which is on the heap and so does not move.
type handle struct {
	*library
	engine uintptr
	next   *byte // the three values that cs_disasm_iter advances
	left   uintptr
	addr   uint64
	insn   [512]byte // a struct cs_insn with no detail, and room to spare
	code   [external.MaxLen]byte
	text   []byte
	args   [5]uintptr // of cs_disasm_iter, kept because a call would allocate them each time
}

func (lib *library) Open(isa external.ISA) external.Decoder {
	arch, mode, ok := target(isa, lib.major)
	h := &handle{library: lib}
	if !ok || uint32(lib.open.Call(arch, mode, uintptr(unsafe.Pointer(&h.engine)))) != 0 {
		return nil
	}
	if external.IsX86(isa.Arch) && isa.Syntax == disasm.ATT && uint32(lib.option.Call(h.engine, optSyntax, syntaxATT)) != 0 {
		return nil
	}
	// Some global tables are sorted by the first instruction printed, which must not happen on two threads.
	h.decode(make([]byte, 8), 0)
	return guarded(h.decode, isa)
}

func (h *handle) decode(code []byte, addr disasm.Addr) ([]byte, int) {
	h.next, h.left, h.addr = &h.code[0], uintptr(copy(h.code[:], code)), uint64(addr)
	h.args = [...]uintptr{
		h.engine, uintptr(unsafe.Pointer(&h.next)), uintptr(unsafe.Pointer(&h.left)),
		uintptr(unsafe.Pointer(&h.addr)), uintptr(unsafe.Pointer(&h.insn)),
	}
	if ok := h.disasmIter.Call(h.args[:]...); uint8(ok) == 0 {
		return nil, 0
	}
	text := h.insn[h.mnemonicAt:]
	h.text = append(append(h.text[:0], dl.Text(text[:mnemonicSize])...), ' ')
	h.text = append(h.text, dl.Text(text[mnemonicSize:][:operandsSize])...)
	return h.text, len(code) - int(h.left)
}
