package cli

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// recordAssembly records a program in x86-64 assembly.
func recordAssembly(t *testing.T, text string, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs Linux on x86-64")
	}
	program := filepath.Join(t.TempDir(), "program")
	elftest.Write(t, program+".s", []byte(text+"\n.section .note.GNU-stack, \"\", @progbits\n"))
	testenv.Run(t, "gcc", append(flags, "-o", program, program+".s")...)
	return perfRecord(t, program)
}

// No direct jump leads past the data, so only the samples show where the loop starts.
func TestSamplesAfterDataAreOnWhatRan(t *testing.T) {
	recording := recordAssembly(t, `
.globl main
.type main, @function
main:	mov $50000000, %ecx
	lea 1f(%rip), %rdx
	jmp *%rdx
	.byte 0x48, 0xb8, 0, 0
1:	imul %eax, %eax
	imul %eax, %eax
	dec %ecx
	jnz 1b
	xor %eax, %eax
	ret
.size main, .-main`)
	listing := hotasm(t, "annotate", "--stdio", "-i", recording, "-s", "main").stdout
	if strings.Count(listing, "imul") != 2 || strings.Contains(listing, "movabs") {
		t.Errorf("got\n%s", listing)
	}
}

func TestStrippedCodeWithNoTablesIsListedByFunction(t *testing.T) {
	recording := recordAssembly(t, `
.globl main
main:	mov $200000000, %ecx
1:	dec %ecx
	jnz 1b
	xor %eax, %eax
	ret
.rept 1000
	.p2align 4, 0xcc
	bswap %rax; ret
.endr`, "-s")
	listing := hotasm(t, "annotate", "--stdio", "-i", recording, "-d", "program").stdout
	if !strings.Contains(listing, "dec") || strings.Contains(listing, "bswap") {
		t.Errorf("got\n%.3000s", listing)
	}
}

func TestOCamlFunctionIsSelectedByEitherName(t *testing.T) {
	const mangled, plain = "camlWork__$2b$2a_81", "Work.+*_81"
	recording := recordAssembly(t, `
.globl main
main:	jmp `+mangled+`
.type `+mangled+`, @function
`+mangled+`:
	mov $200000000, %ecx
1:	dec %ecx
	jnz 1b
	xor %eax, %eax
	ret`)
	for _, name := range []string{mangled, plain} {
		mustHold(t, hotasm(t, "annotate", "--stdio", "-i", recording, "-s", name).stdout, "<"+plain+">:")
	}
}
