package backends

import (
	"errors"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/parallel"
)

// Status is what this machine has of one backend.
type Status struct {
	Name          string
	Found         bool
	Path, Version string
	Archs         []string
	Remedy        string // why it was not found, and how to get it
}

// prober is a backend that may be absent.
type prober interface {
	Probe() (disasm.Installation, error)
}

// Survey loads and tries every backend, and describes them in the default order.
func Survey(opts Options) []Status {
	known := all(opts)
	statuses := make([]Status, len(known))
	parallel.Each(len(known), func(i int) { statuses[i] = status(known[i]) })
	return statuses
}

func status(backend disasm.Backend) Status {
	s := Status{Name: backend.Name()}
	var found disasm.Installation
	if outside, ok := backend.(prober); ok {
		var err error
		if found, err = outside.Probe(); err != nil {
			s.Remedy = remedy(s.Name, err)
			return s
		}
	} else {
		found.Archs = builtinArchs(backend)
	}
	s.Found, s.Path, s.Version = true, found.Path, found.Version
	for _, arch := range found.Archs {
		s.Archs = append(s.Archs, arch.String())
	}
	return s
}

// builtinArchs returns the architectures whose no-op the backend decodes.
func builtinArchs(backend disasm.Backend) []disasm.Arch {
	var archs []disasm.Arch
	for _, nop := range []disasm.Code{
		{Arch: disasm.AMD64, Bytes: []byte{0x90}},
		{Arch: disasm.I386, Bytes: []byte{0x90}},
		{Arch: disasm.ARM64, Bytes: []byte{0x1f, 0x20, 0x03, 0xd5}},
		{Arch: disasm.ARM, Bytes: []byte{0x00, 0xf0, 0x20, 0xe3}},
		{Arch: disasm.PPC64, Bytes: []byte{0x60, 0, 0, 0}},
		{Arch: disasm.PPC64LE, Bytes: []byte{0, 0, 0, 0x60}},
		{Arch: disasm.S390X, Bytes: []byte{0x07, 0x07}},
		{Arch: disasm.RISCV64, Bytes: []byte{0x13, 0, 0, 0}},
	} {
		l := disasm.Decode(nop)
		err := disasm.Chain{Backends: []disasm.Backend{backend}}.Fill(l)
		if err == nil && l.Backend(0) != disasm.Raw {
			archs = append(archs, nop.Arch)
		}
	}
	return archs
}

func remedy(name string, cause error) string {
	var how string
	switch {
	case name == "libasm":
		return "not in this build; install libasm-dev and libdw-dev, and run: go build -tags libasm ./cmd/hotasm"
	case errors.Is(cause, errors.ErrUnsupported):
		return "this build is static and loads no libraries; build without the nodlopen tag, for any machine but s390x"
	case name == "capstone":
		how = "install Capstone 4 or 5 (Debian: libcapstone4 or libcapstone5), or name its file in HOTASM_LIBCAPSTONE"
	case name == "llvm":
		how = "install LLVM 14 to 22 (Debian: libllvm19 or the like), or name its file in HOTASM_LIBLLVM"
	default:
		how = "install binutils, binutils-multiarch or llvm, or name a program with --objdump"
	}
	return cause.Error() + "; " + how
}
