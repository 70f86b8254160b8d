package external_test

import (
	"debug/elf"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/capstone"
	"github.com/hotasm/hotasm/disasm/libasm"
	"github.com/hotasm/hotasm/disasm/llvm"
	"github.com/hotasm/hotasm/disasm/objdump"
	"github.com/hotasm/hotasm/internal/testenv"
)

var (
	loongarch = disasm.Arch{Machine: elf.EM_LOONGARCH, Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB}
	mips64el  = disasm.Arch{Machine: elf.EM_MIPS, Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB}
	sparc64   = disasm.Arch{Machine: elf.EM_SPARCV9, Class: elf.ELFCLASS64, Data: elf.ELFDATA2MSB}
	m68k      = disasm.Arch{Machine: elf.EM_68K, Class: elf.ELFCLASS32, Data: elf.ELFDATA2MSB}
	bpf       = disasm.Arch{Machine: elf.EM_BPF, Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB}
)

type backend interface {
	disasm.Backend
	Probe() (disasm.Installation, error)
}

// subject is one installation of a backend.
type subject struct {
	name string
	backend
	probe func() (disasm.Installation, error)
}

// subjects are Debian's disassemblers, and the libraries that the environment names.
var subjects = sync.OnceValue(func() []subject {
	all := []subject{
		{name: "capstone", backend: &capstone.Backend{}},
		{name: "llvm", backend: &llvm.Backend{}},
		{name: "llvm-14", backend: &llvm.Backend{Library: "/usr/lib/llvm-14/lib/libLLVM-14.so.1"}},
		{name: "libasm", backend: &libasm.Backend{}},
		{name: "objdump", backend: &objdump.Backend{}},
		{name: "llvm-objdump", backend: &objdump.Backend{Program: "llvm-objdump-19"}},
	}
	if file := os.Getenv("HOTASM_LIBCAPSTONE"); file != "" {
		all = append(all, subject{name: "capstone-env", backend: &capstone.Backend{Library: file}})
	}
	if file := os.Getenv("HOTASM_LIBLLVM"); file != "" {
		all = append(all, subject{name: "llvm-env", backend: &llvm.Backend{Library: file}})
	}
	for i := range all {
		all[i].probe = sync.OnceValues(all[i].Probe)
	}
	return all
})

// eachBackend runs a test with every subject that this build can have.
func eachBackend(t *testing.T, test func(t *testing.T, s subject)) {
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			if _, err := s.probe(); errors.Is(err, errors.ErrUnsupported) {
				t.Skip(err)
			} else if err != nil {
				testenv.Missing(t, s.name+": "+err.Error())
			}
			test(t, s)
		})
	}
}

func decode(t testing.TB, arch disasm.Arch, mode disasm.Mode, digits string) *disasm.Listing {
	t.Helper()
	code, err := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return disasm.Decode(disasm.Code{Arch: arch, Addr: 0x1000, Bytes: code, Marks: []disasm.Mark{{Mode: mode}}})
}

func fill(t testing.TB, syntax disasm.Syntax, listings []*disasm.Listing, backends ...disasm.Backend) {
	t.Helper()
	if err := (disasm.Chain{Backends: backends, Syntax: syntax}).Fill(listings...); err != nil {
		t.Fatal(err)
	}
}

// texts returns each instruction as mnemonic|operands, or "" where it was declined.
func texts(l *disasm.Listing) []string {
	all := make([]string, len(l.Insts))
	for i := range all {
		if mnemonic, operands := l.Text(i); l.Backend(i) != disasm.Raw {
			all[i] = string(mnemonic) + "|" + string(operands)
		}
	}
	return all
}
