package objdump

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
	"github.com/hotasm/hotasm/disasm/internal/llvmtarget"
)

// flavour is a family of programs that take the same options.
type flavour uint8

const (
	gnu flavour = iota
	llvm
)

type program struct {
	path    string
	flavour flavour
	timeout time.Duration
}

var errUnknownMachine = errors.New("it does not know this architecture")

// candidates returns the names of the programs that may know a machine, best first.
func candidates(isa external.ISA) []string {
	var names []string
	for triple := range strings.FieldsSeq(crossTriples(isa.Machine)) {
		names = append(names, triple+"-objdump")
	}
	names = append(names, "objdump")
	if _, ok := llvmtarget.For(isa, llvmtarget.Newest); ok {
		for v := llvmtarget.Newest; v >= llvmtarget.Oldest; v-- {
			names = append(names, "llvm-objdump-"+strconv.Itoa(v))
		}
		names = append(names, "llvm-objdump")
	}
	return names
}

func crossTriples(machine elf.Machine) string {
	switch machine {
	case elf.EM_X86_64, elf.EM_386:
		return "x86_64-linux-gnu i686-linux-gnu"
	case elf.EM_AARCH64:
		return "aarch64-linux-gnu"
	case elf.EM_ARM:
		return "arm-linux-gnueabihf arm-linux-gnueabi arm-linux-gnu arm-none-eabi"
	case elf.EM_PPC64, elf.EM_PPC:
		return "powerpc64le-linux-gnu powerpc64-linux-gnu powerpc-linux-gnu"
	case elf.EM_S390:
		return "s390x-linux-gnu"
	case elf.EM_RISCV:
		return "riscv64-linux-gnu riscv64-unknown-elf"
	case elf.EM_LOONGARCH:
		return "loongarch64-linux-gnu"
	case elf.EM_MIPS:
		return "mips64el-linux-gnuabi64 mips64-linux-gnuabi64 mips64-linux-gnu mipsel-linux-gnu mips-linux-gnu"
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		return "sparc64-linux-gnu"
	case elf.EM_68K:
		return "m68k-linux-gnu"
	case elf.EM_SH:
		return "sh4-linux-gnu"
	case elf.EM_PARISC:
		return "hppa-linux-gnu hppa64-linux-gnu"
	case elf.EM_ALPHA:
		return "alpha-linux-gnu"
	}
	return ""
}

func (p program) options(isa external.ISA) []string {
	args := []string{"-d", "-z", "--no-show-raw-insn"}
	if isa.Syntax == disasm.Intel {
		args = append(args, "-M", "intel")
	}
	if p.flavour == llvm {
		if target, ok := llvmtarget.For(isa, llvmtarget.Newest); ok {
			// An older program warns of features that it lacks and goes on, but an unknown CPU costs it them all.
			oldest, _ := llvmtarget.For(isa, llvmtarget.Oldest)
			features := target.Features
			if !strings.HasPrefix(features, oldest.Features) {
				features = oldest.Features + "," + features
			}
			args = append(args, "--print-imm-hex", "--triple="+target.Triple, "--mcpu="+oldest.CPU, "--mattr="+features)
		}
	} else if isa.Mode == disasm.Thumb {
		args = append(args, "-M", "force-thumb")
	}
	return args
}

// disassemble runs the program once, and leaves its answers in the pieces' lines.
func (p program) disassemble(isa external.ISA, pieces []piece) error {
	// llvm-objdump crashes on some of its experimental targets, and for BPF it prints no addresses.
	if _, ok := llvmtarget.For(isa, llvmtarget.Newest); p.flavour == llvm && (!ok || isa.Machine == elf.EM_BPF) {
		return errUnknownMachine
	}
	file, err := os.CreateTemp("", "hotasm-*.o")
	if err != nil {
		return err
	}
	// With no name it cannot be left behind. The program gets it as its standard input.
	os.Remove(file.Name())
	defer file.Close()
	data := object(isa, pieces, p.flavour)
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	out := parser{pieces: pieces}
	p.timeout += p.timeout * time.Duration(len(data)>>20)
	if err := p.run(file, &out, append(p.options(isa), "/dev/stdin")...); err != nil {
		return cmp.Or(out.err, err)
	}
	if out.count == 0 {
		return errors.New("it printed no instructions")
	}
	return nil
}

// version returns the first line of the program's account of itself that has a version in it.
func (p program) version() (string, error) {
	var out opening
	if err := p.run(nil, &out, "--version"); err != nil {
		return "", err
	}
	for line := range bytes.Lines(out) {
		if bytes.ContainsAny(line, "0123456789") {
			return printable(line), nil
		}
	}
	return "", nil
}

func (p program) run(stdin io.Reader, stdout io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), p.timeout)
	defer cancel()
	var stderr opening
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Stdin = stdin
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.WaitDelay = min(p.timeout, time.Second) // a wrapper's child can outlive it and keep the pipes open
	err := cmd.Run()
	complaint := printable(stderr)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it did not finish in %v", p.timeout)
	case unknownMachine(complaint):
		return errUnknownMachine
	case complaint != "":
		return fmt.Errorf("%w: %s", err, complaint)
	}
	return err
}

func unknownMachine(complaint string) bool {
	for _, words := range []string{
		"can't disassemble for architecture", "file format not recognized", // GNU
		"can't find target", "no disassembler for target", "unable to get target", // LLVM
	} {
		if strings.Contains(complaint, words) {
			return true
		}
	}
	return false
}

// opening is a writer that keeps only the start of what it is given.
type opening []byte

func (o *opening) Write(data []byte) (int, error) {
	const keep = 1024
	*o = append(*o, data[:min(len(data), keep-len(*o))]...)
	return len(data), nil
}

// printable puts a program's words on one line, with nothing that a terminal would act on.
func printable(text []byte) string {
	return strings.Join(strings.FieldsFunc(string(text), func(r rune) bool { return r <= ' ' || r > '~' }), " ")
}
