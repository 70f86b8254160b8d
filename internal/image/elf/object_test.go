package elf

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
)

func TestRelocatableObjects(t *testing.T) {
	for _, triple := range append(slices.Clone(triples), "thumbv7-linux-gnueabihf", "mips64el-linux-gnuabi64", "loongarch64-linux-gnu", "sparc64-linux-gnu") {
		t.Run(triple, func(t *testing.T) {
			f, img := open(t, compileCalls(t, triple, "-ffunction-sections", "-g", "-gz"))
			decoded := !slices.Contains([]elf.Machine{elf.EM_MIPS, elf.EM_LOONGARCH, elf.EM_SPARCV9}, f.Arch.Machine)
			for i, callee := range []string{"alpha", "beta", "gamma_"} {
				name := "call_" + callee
				if decoded && !slices.Contains(targets(t, img, name), callee) {
					t.Errorf("the call of %s leads to %q", callee, targets(t, img, name))
				}
				caller := function(t, img, name)
				spans, err := img.Spans(caller.Addr, caller.End())
				if err != nil || len(spans) == 0 {
					t.Fatalf("%s has the spans %v: %v", name, spans, err)
				}
				if s := spans[0]; int(s.Line) != 4+i || s.Scope == nil || s.Scope.Name != name || !strings.HasSuffix(s.File.Path, "calls.c") {
					t.Errorf("%s starts with %+v", name, s)
				}
			}
		})
	}
}

// The linker is the reference: where it puts the sections as we do, the code must be the same.
func TestRelocationsAgreeWithLinker(t *testing.T) {
	for triple, text := range map[string]string{
		"x86_64": `call far; jmp near; lea value(%rip),%rax; movl $value,%eax; movabs $value+8,%rax`,
		"i386":   `call far; jmp near; movl value+4,%eax`,
		"aarch64": `bl far; b near; b.eq far; tbz x0,#1,far; adr x0,value; ldr x0,value; adrp x0,value; add x0,x0,:lo12:value
			ldrb w0,[x0,:lo12:value]; ldrh w0,[x0,:lo12:value]; ldr w0,[x0,:lo12:value]; ldr x0,[x0,:lo12:value]; ldr q0,[x0,:lo12:value]`,
		"armv7":       `bl far; b near; .word value+4`,
		"thumbv7":     `.syntax unified; bl far; b.w near`,
		"powerpc64le": `bl far; nop; b near; beq far; .quad value`,
		"s390x":       `brasl %r14,far; j near; larl %r1,value`,
		"riscv64": `.option rvc; call far; jal near; jal far; c.j near; c.beqz a0,near; 1: auipc a0,%pcrel_hi(value)
			ld a1,%pcrel_lo(1b)(a0); sd a1,%pcrel_lo(1b)(a0); lui a0,%hi(value); ld a1,%lo(value)(a0); sd a1,%lo(value)(a0)`,
	} {
		t.Run(triple, func(t *testing.T) {
			dir := t.TempDir()
			source, script := filepath.Join(dir, "code.s"), filepath.Join(dir, "script")
			elftest.Write(t, source, []byte(`.globl near, far, value
				.text; .zero 8; near: .zero 40
				.section .a,"ax"; .p2align 4; `+text+`
				.section .b,"ax"; .p2align 4; .zero 0x1230; far: .zero 0x1000
				.data; .p2align 4; .zero 0x960; value: .zero 16`))
			elftest.Write(t, script, []byte(`SECTIONS { .text 0 : {*(.text)} .a : {*(.a)} .b : {*(.b)} .data : {*(.data)} }`))
			object := produce(t, "clang-19", "--target="+triple+"-linux", "-mno-relax", "-c", source, "-o")
			ours, _ := open(t, object)
			theirs, _ := open(t, produce(t, "ld.lld-19", "--no-relax", "-e0", "-T", script, object, "-o"))
			got, _ := ours.Section(".a")
			want, _ := theirs.Section(".a")
			if len(want) == 0 || !bytes.Equal(got, want) || bytes.Equal(got, ours.raw(ours.section(".a"))) {
				t.Errorf("got  %x\nwant %x", got, want)
			}
		})
	}
}

func TestModuleTextComesFirst(t *testing.T) {
	source := filepath.Join(t.TempDir(), "module.s")
	elftest.Write(t, source, []byte(`.text; first: .zero 3
		.section .init.text,"ax"; init: .zero 5
		.section .rodata,"a"; .zero 100
		.section .text.unlikely,"ax"; .p2align 4; second: ret`))
	f, _ := open(t, produce(t, "clang-19", "--target=x86_64-linux", "-c", source, "-o"))
	for name, want := range map[string]disasm.Addr{"first": 0, "second": 16, "init": 17} {
		if got, ok := f.Lookup(name); !ok || got != want {
			t.Errorf("%s is at %#x, want %#x", name, got, want)
		}
	}
}
