package unwind_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/unwind"
)

type chain = unwind.Chain[place]

type place disasm.Addr

func (p place) Hash(rest uint64) uint64 { return intern.Hash(uint64(p), rest) }

// A process has one image at its own addresses, then one whose file is missing, and then a stack.
type process struct{ *image.Image }

const (
	missingAt = 0x1000_0000
	stackAt   = 0x7000_0000
)

func (process) Place(addr uint64) (place, bool) {
	return place(addr), addr >= 0x100 && addr < 2*missingAt
}

func (process) IsMainThread() bool { return true }

func (p process) Code(at place) (unwind.Code, disasm.Addr) {
	if at >= missingAt {
		return nil, 0
	}
	return p.Unwinding(), disasm.Addr(at)
}

// assemble links a program whose functions are written as "name: instructions", a line each.
func assemble(t *testing.T, triple, source string) process {
	t.Helper()
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(source)) {
		name, body, _ := strings.Cut(strings.TrimSpace(line), ":")
		if strings.Contains(body, ".cfi") {
			body = ".cfi_startproc;" + body + "; .cfi_endproc"
		}
		fmt.Fprintf(&text, ".globl %[1]s; .type %[1]s, %%function; %[1]s: %s; .size %[1]s, .-%[1]s\n", name, body)
	}
	path := filepath.Join(t.TempDir(), "program")
	elftest.Write(t, path+".s", []byte(text.String()))
	testenv.Run(t, triple+"-as", "-o", path+".o", path+".s")
	testenv.Run(t, triple+"-ld", "-o", path, path+".o")
	return process{open(t, path)}
}

// at returns the address of a function's nth instruction.
func (p process) at(name string, n int) uint64 {
	for _, sym := range p.Functions() {
		if sym.Name == name {
			return uint64(disasm.Decode(testenv.Must(p.Image.Code(sym.Addr, sym.End()+16))).Insts[n].Addr)
		}
	}
	panic(name)
}

func (p process) check(t *testing.T, c chain, want string, end unwind.End) {
	t.Helper()
	var names []string
	for _, frame := range c.Frames {
		sym, _ := p.Function(disasm.Addr(frame.Place))
		names = append(names, cmp.Or(sym.Name, "?"))
	}
	if got := strings.Join(names, " "); got != want || c.End != end {
		t.Errorf("got %q with end %d, want %q with end %d", got, c.End, want, end)
	}
}

type values = map[disasm.Reg]uint64

func registers(pc uint64, v values) *unwind.Registers {
	regs := &unwind.Registers{PC: pc}
	for reg, value := range v {
		regs.Set(reg, value)
	}
	return regs
}

func (p process) unwind(pc uint64, v values, words ...uint64) chain {
	stack := testenv.Must(binary.Append(nil, p.Arch.ByteOrder(), words))
	return unwind.New(p, new(unwind.Functions)).Unwind(p.Arch, registers(pc, v), stack)
}

func (p process) repair(v values, recorded ...uint64) chain {
	return unwind.New(p, new(unwind.Functions)).Repair(recorded, registers(recorded[0], v).Link(p.Arch))
}

const x86Program = `
_start: .cfi_undefined rip; call main; hlt
main: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register rbp; call framed; call *%rax; call twice; call bare; call unframed; leave; ret
framed: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register rbp; call leaf; pop %rbp; .cfi_def_cfa rsp, 8; ret
twice: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register rbp; call leaf; call leaf; leave; ret
unframed: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; xor %ebp, %ebp; call framed
leaf: .cfi_def_cfa_offset 8; nop; ret
bare: push %rbp; mov %rsp, %rbp; call leaf; pop %rbp; ret
lawless: push %rbx; call leaf; pop %rbx; ret
stub: .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x31, 0x1a, 0x31, 0x2a, 0x33, 0x24, 0x22; nop; nop; ret
restorer: .cfi_signal_frame; .cfi_escape 0x0f, 3, 0x77, 8, 0x06; .cfi_escape 0x10, 16, 2, 0x77, 0; nop; syscall
`

func TestDumps(t *testing.T) {
	const rbp, rsp = 6, 7
	p := assemble(t, "x86_64-linux-gnu", x86Program)
	leaf, inFramed, inStart := p.at("leaf", 0), p.at("framed", 3), p.at("_start", 1)
	regs := values{rsp: stackAt, rbp: stackAt + 8}
	whole := []uint64{inFramed, stackAt + 24, p.at("main", 3), 0, inStart}
	p.check(t, p.unwind(leaf, regs, whole...), "leaf framed main _start", unwind.Complete)
	p.check(t, p.unwind(leaf, regs, whole[:4]...), "leaf framed main", unwind.DumpTooSmall)
	p.check(t, p.unwind(leaf, regs), "leaf", unwind.DumpTooSmall)
	p.check(t, p.unwind(leaf, regs, missingAt+1, 0, inStart), "leaf ?", unwind.CodeMissing)
	p.check(t, p.unwind(leaf, regs, stackAt), "leaf", unwind.Broken)

	// The frame pointer was popped, so its slot is below the dump.
	p.check(t, p.unwind(p.at("framed", 4), regs, p.at("main", 3), 0, inStart), "framed main _start", unwind.Complete)
	// A call that ends its function returns to the next one.
	p.check(t, p.unwind(p.at("framed", 0), regs, leaf, stackAt+24, p.at("main", 7), 0, inStart), "framed unframed main _start", unwind.Complete)

	// The rules of another build lead to any word of the stack.
	p.Unproven = true
	p.check(t, p.unwind(leaf, regs, whole...), "leaf framed main _start", unwind.Complete)
	p.check(t, p.unwind(leaf, regs, p.at("main", 2)), "leaf", unwind.Broken)
	p.Unproven = false

	// Code with no rules.
	p.check(t, p.unwind(leaf, regs, p.at("bare", 3), stackAt+24, p.at("main", 6), 0, inStart), "leaf bare main _start", unwind.Complete)
	p.check(t, p.unwind(leaf, regs, p.at("bare", 3), stackAt+24, p.at("main", 2), 0, inStart), "leaf bare", unwind.NoRules)
	p.check(t, p.unwind(p.at("bare", 0), regs, p.at("main", 6), 0, inStart), "bare main _start", unwind.Complete)
	p.check(t, p.unwind(leaf, regs, p.at("lawless", 2), 0, inStart), "leaf lawless", unwind.NoRules)

	// As in a PLT, the CFA depends on the address: a word was pushed at odd ones.
	for n := range 2 {
		pc := p.at("stub", n)
		p.check(t, p.unwind(pc, regs, []uint64{7, inStart}[1-pc&1:]...), "stub _start", unwind.Complete)
	}

	// The signal interrupted the first instruction of a function.
	trampoline := p.at("restorer", 1)
	p.check(t, p.unwind(leaf, regs, trampoline, leaf, stackAt+24, inStart), "leaf restorer leaf _start", unwind.Complete)
	p.check(t, p.unwind(leaf, regs, trampoline, leaf, stackAt/2), "leaf restorer leaf", unwind.OtherStack)
}

func TestRepairOnX86(t *testing.T) {
	p := assemble(t, "x86_64-linux-gnu", x86Program)
	leaf, inStart := p.at("leaf", 0), p.at("_start", 1)
	p.check(t, p.repair(nil, p.at("framed", 2), p.at("main", 3), inStart), "framed main _start", unwind.Complete)

	c := p.repair(nil, leaf, p.at("main", 3), inStart)
	p.check(t, c, "leaf framed main _start", unwind.Complete)
	if got := c.Frames[1]; got.Addr != p.at("framed", 3) || got.Role != unwind.Return {
		t.Errorf("the only call is not the one put back: %+v", got)
	}
	c = p.repair(nil, leaf, p.at("main", 5), inStart)
	p.check(t, c, "leaf twice main _start", unwind.Complete)
	if c.Frames[1].Role != unwind.Entry {
		t.Errorf("one of two calls was chosen: %+v", c.Frames[1])
	}
	c = p.repair(nil, leaf, p.at("main", 4), inStart)
	if p.check(t, c, "leaf main _start", unwind.Complete); !c.Skips || !c.Gap {
		t.Error("an indirect call proves nothing, but the chain is not marked")
	}

	p.check(t, p.repair(nil, p.at("framed", 2), leaf, p.at("main", 3), inStart), "framed unframed", unwind.NoFramePointer)
	p.check(t, p.repair(nil, leaf, p.at("main", 2), inStart), "leaf", unwind.NoFramePointer)
	// perf inject has unwound this one.
	p.check(t, p.repair(nil, leaf, p.at("lawless", 2), p.at("main", 4), inStart), "leaf lawless main _start", unwind.Complete)
	p.check(t, p.repair(nil, p.at("framed", 2), stackAt, inStart), "framed", unwind.Broken)
}

func TestRISCV(t *testing.T) {
	const ra, sp, s0 = 1, 2, 8
	p := assemble(t, "riscv64-linux-gnu", `
_start: .cfi_undefined ra; jal main; ebreak
main: addi sp, sp, -16; .cfi_def_cfa_offset 16; sd ra, 8(sp); .cfi_offset ra, -8; jal bare; ebreak
bare: addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); addi s0, sp, 16; jal leaf; ebreak
leaf: .cfi_def_cfa_offset 0; nop; ret
`)
	regs := values{ra: p.at("bare", 5), sp: stackAt, s0: stackAt + 16}
	p.check(t, p.unwind(p.at("leaf", 1), regs, 0, p.at("main", 3), 0, p.at("_start", 1)), "leaf bare main _start", unwind.Complete)
	p.check(t, p.unwind(p.at("main", 1), values{ra: p.at("_start", 1), sp: stackAt}, 0, 0), "main _start", unwind.Complete)
}

func TestARM64(t *testing.T) {
	const fp, lr, sp, signature = 29, 30, 31, 0x5a << 48
	p := assemble(t, "aarch64-linux-gnu", `
_start: .cfi_undefined x30; bl main; udf 0
main: stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24; mov x29, sp; bl bare; udf 0
bare: stp x29, x30, [sp, -48]!; mov x29, sp; bl leaf; udf 0
leaf: .cfi_def_cfa_offset 0; nop; ret
__kernel_rt_sigreturn: mov x8, 139; svc 0
`)
	leaf, inBare, inMain, inStart := p.at("leaf", 0), p.at("bare", 3), p.at("main", 3), p.at("_start", 1)
	// The size of a frame that has no rules is not known.
	regs := values{fp: stackAt, sp: stackAt, lr: inBare | signature}
	p.check(t, p.unwind(leaf, regs, stackAt+48, inMain|signature, 0, 0, 0, 0, 0, inStart), "leaf bare main _start", unwind.Complete)

	p.check(t, p.repair(regs, leaf, inMain, inStart), "leaf bare main _start", unwind.Complete)
	p.check(t, p.repair(nil, leaf, inMain, inStart), "leaf bare main _start", unwind.Complete)
	p.check(t, p.repair(values{lr: inStart}, p.at("main", 1)), "main _start", unwind.Complete)
	p.check(t, p.repair(values{lr: inMain}, p.at("main", 3), inStart), "main _start", unwind.Complete)

	// The kernel's signal frame has the registers after a siginfo of 128 bytes and 184 of the ucontext.
	p.Rules = elf.NewImage("[vdso]", testenv.Must(elf.Open(p.File)), nil).Rules
	frame := make([]uint64, 80)
	saved := frame[(128+184)/8:]
	saved[lr], saved[sp], saved[sp+1] = inStart, stackAt+8*80, leaf
	regs[lr] = p.at("__kernel_rt_sigreturn", 0)
	p.check(t, p.unwind(leaf, regs, frame...), "leaf __kernel_rt_sigreturn leaf _start", unwind.Complete)
}

func TestUnwindingAgainAllocatesNothing(t *testing.T) {
	p := assemble(t, "x86_64-linux-gnu", x86Program)
	stack := testenv.Must(binary.Append(nil, binary.LittleEndian, []uint64{p.at("restorer", 1), p.at("leaf", 0), stackAt + 24, p.at("_start", 1)}))
	regs := registers(p.at("leaf", 0), values{7: stackAt})
	recorded := []uint64{p.at("leaf", 0), p.at("main", 3), p.at("_start", 1)}
	u := unwind.New(p, new(unwind.Functions))
	allocations := testing.AllocsPerRun(10, func() {
		u.Unwind(p.Arch, regs, stack)
		u.Repair(recorded, 0)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
