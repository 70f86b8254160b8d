//go:build libasm

package libasm

/*
// Both libraries are static, because they must agree on the layout of a private structure.
#cgo LDFLAGS: -l:libasm.a -l:libdw.a -lelf -lz
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <elfutils/libasm.h>
#include <elfutils/version.h>

// libebl.h is not installed.
extern Ebl *ebl_openbackend(Elf *elf);

// The RISC-V backend reads its ELF file's header, so each gets one of its own, for the life of the process.
static DisasmCtx_t *begin(GElf_Half machine, unsigned char class) {
	elf_version(EV_CURRENT);
	Elf64_Ehdr *header = calloc(1, sizeof *header); // what is set here lies at the same offsets in ELF32
	if (header == NULL)
		return NULL;
	memcpy(header->e_ident, ELFMAG, SELFMAG);
	header->e_ident[EI_CLASS] = class;
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_ident[EI_VERSION] = EV_CURRENT;
	header->e_machine = htole16(machine);
	Elf *elf = elf_memory((char *)header, sizeof *header);
	Ebl *ebl = elf ? ebl_openbackend(elf) : NULL;
	return ebl ? disasm_begin(ebl, NULL, NULL) : NULL;
}

typedef struct {
	uint8_t code[64];
	char text[256];
	size_t text_len;
} buffers;

static int keep_first(char *text, size_t len, void *arg) {
	buffers *b = arg;
	b->text_len = len < sizeof b->text ? len : sizeof b->text;
	memcpy(b->text, text, b->text_len);
	return 1;
}

static size_t decode_one(DisasmCtx_t *ctx, buffers *b, size_t len, GElf_Addr addr) {
	const uint8_t *next = b->code;
	b->text_len = 0;
	disasm_cb(ctx, &next, b->code + len, addr, "%m %.1o,%.2o,%.3o,%.4o,%.5o", keep_first, b, NULL);
	return b->text_len ? next - b->code : 0;
}
*/
import "C"

import (
	"bytes"
	"debug/elf"
	"fmt"
	"unsafe"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
)

const linked = true

func version() string {
	return fmt.Sprintf("%d.%d", C._ELFUTILS_VERSION/1000, C._ELFUTILS_VERSION%1000)
}

func open(isa external.ISA) external.Decoder {
	x86 := external.IsX86(isa.Arch)
	switch {
	case x86 && isa.Syntax == disasm.ATT:
	case isa.Arch == disasm.RISCV64:
	case isa.Machine == elf.EM_BPF && !isa.BigEndian():
	default:
		return nil
	}
	context := C.begin(C.GElf_Half(isa.Machine), C.uchar(isa.Class))
	if context == nil {
		return nil
	}
	b := new(C.buffers)
	decode := func(code []byte, addr disasm.Addr) ([]byte, int) {
		copy(unsafe.Slice((*byte)(&b.code[0]), len(b.code)), code)
		length := C.decode_one(context, b, C.size_t(len(code)), C.GElf_Addr(addr))
		text := unsafe.Slice((*byte)(unsafe.Pointer(&b.text)), b.text_len)
		return bytes.TrimRight(text, ", "), int(length)
	}
	if x86 {
		return external.Declining(decode, isa.Arch, misreads)
	}
	return decode
}

// misreads reports what libasm gives the right length but the wrong text. What it prints as "pop %cs", such as
// adcx and the SHA instructions, has the wrong length as well.
func misreads(e external.Escaped) bool {
	switch e.Opcode {
	case 0x01, 0x18, 0xc7: // rdtscp as invlpg, xgetbv as lgdt, rdrand as vmptrld
		return e.Registers()
	case 0xae, 0xb6, 0xb7, 0xbe, 0xbf: // tpause as mfence, movzbw as movzbl
		return e.Selector != 0
	}
	return false
}
