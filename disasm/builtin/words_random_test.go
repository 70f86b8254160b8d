package builtin

import (
	"debug/elf"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/form"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

var randomWords = flag.Int("words", 30000, "how many random words of each architecture to compare with objdump")

// randomWord returns a word of some form of a table, or of none. Its fields are often zero, all ones or equal,
// since those are the values that aliases and reserved encodings depend on.
func randomWord(r *rand.Rand, table *form.Table, width uint, fields ...uint) word {
	w, common := word(r.Uint64()), word(r.Uint64())
	ones := word(1)<<width - 1
	for _, low := range fields {
		switch r.IntN(8) {
		case 0, 1:
			w &^= ones << low
		case 2:
			w |= ones << low
		case 3, 4:
			w = w&^(ones<<low) | common&ones<<low
		}
	}
	if r.IntN(2) == 0 {
		f := table.Forms[r.IntN(len(table.Forms))]
		if w = w&^f.Mask | f.Value; r.IntN(8) == 0 {
			w ^= 1 << r.IntN(48)
		}
	}
	return w
}

// randomInst returns an instruction, and the nops after it that let objdump get back in step.
func (m machine) randomInst(r *rand.Rand) []byte {
	le := binary.LittleEndian
	switch order := m.arch.ByteOrder().(binary.AppendByteOrder); m.arch.Machine {
	case elf.EM_AARCH64:
		return le.AppendUint32(nil, uint32(randomWord(r, oneOf(r, &arm64Table, &arm64Table, &arm64Table, &sveTable), 5, 0, 5, 10, 16)))
	case elf.EM_PPC64:
		const nop = 0x60000000
		w := randomWord(r, oneOf(r, &ppc64Table, &ppc64Table, &ppc64VectorTable), 5, 6, 11, 16, 21)
		if op := w.U(26, 6); w.Bit(1) && (op == 16 || op == 18) { // objdump cuts a negative address to 32 bits
			w &^= 1 << (15 + 5*(op-16))
		}
		if w = w<<32 | nop; r.IntN(10) == 0 {
			w = randomWord(r, &ppc64PrefixedTable, 5, 16, 21)&^(0x3f<<58) | 1<<58
		}
		if w>>32 == 0x07000000 { // objdump knows pnop only before some words
			w &^= 1<<32 - 1
		}
		return order.AppendUint32(order.AppendUint32(order.AppendUint32(nil, uint32(w>>32)), uint32(w)), nop)
	case elf.EM_ARM:
		if m.name == "thumb" {
			return randomThumb(r)
		}
		table := oneOf(r, &armTable, &armTable, &armTable, &vfpTable, &armUnconditionalTable)
		return le.AppendUint32(nil, uint32(randomWord(r, table, 4, 0, 4, 8, 12, 16)))
	case elf.EM_S390:
		table := oneOf(r, &s390xTable, &s390xTable, &s390xVectorTable)
		b := order.AppendUint64(nil, uint64(randomWord(r, table, 4, 8, 12, 16, 20, 24, 28, 32, 36)))[2:]
		if table == &s390xVectorTable {
			b[0] = 0xe7
		}
		return append(b[:[4]int{2, 4, 4, 6}[b[0]>>6]], 7, 7, 7, 7, 7, 7)
	default:
		w := uint32(randomWord(r, &riscvTable, 5, 2, 7, 15, 20, 25))
		if w&3 != 3 {
			return le.AppendUint16(nil, uint16(w))
		} else if w&0x1f == 0x1f { // longer than a word
			w ^= 0x10
		}
		return le.AppendUint32(nil, w)
	}
}

// randomThumb returns an instruction between one that may start an IT block and the nops that end any.
func randomThumb(r *rand.Rand) []byte {
	const nop, it = 0xbf00, 0xbf08
	table := oneOf(r, &thumb16Table, &thumb32Table, &thumb32Table, &vfpTable)
	w := randomWord(r, table, 4, 0, 4, 8, 12, 16)
	switch table {
	case &thumb16Table:
		w = w<<16 | nop
	case &vfpTable:
		w = w&^(15<<28) | 14<<28
	}
	if w.U(27, 5) < 0x1d {
		w = w&^0xffff | nop
	}
	b, _ := binary.Append(nil, binary.LittleEndian, // a slice of integers cannot fail
		[]uint16{oneOf(r, nop, it|uint16(r.IntN(14))<<4), uint16(w >> 16), uint16(w), nop, nop, nop, nop})
	return b
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (m machine) listRaw(t *testing.T, insts [][]byte, code []byte) objdumptest.Lines {
	switch m.name {
	case "arm64":
		return objdumptest.Raw(t, m.objdump(), code, "-m", "aarch64")
	case "ppc64le":
		return objdumptest.Raw(t, m.objdump(), code, "-m", "powerpc:common64", "-EL")
	case "ppc64":
		return objdumptest.Raw(t, m.objdump(), code, "-m", "powerpc:common64", "-EB")
	case "arm":
		return objdumptest.Raw(t, m.objdump(), code, "-m", "arm")
	case "thumb":
		return objdumptest.Raw(t, m.objdump(), code, "-m", "arm", "-M", "force-thumb")
	case "s390x":
		return objdumptest.Raw(t, m.objdump(), code, "-m", "s390:64-bit")
	}
	// objdump learns which of RISC-V's extensions to decode only from an object file.
	var source strings.Builder
	for _, b := range insts {
		fmt.Fprintf(&source, ".insn %d, %#x\n", len(b), binary.LittleEndian.Uint32(append(b, 0, 0)))
	}
	path := filepath.Join(t.TempDir(), "words")
	if err := os.WriteFile(path+".s", []byte(source.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, m.tools+"-as", "-march=rv64gc_zba_zbb_zbc_zbs_zihintpause", "-o", path, path+".s")
	testenv.Run(t, m.tools+"-strip", path)
	return objdumptest.File(t, m.objdump(), path)
}

func (m machine) listRandom(t *testing.T) ([][]byte, objdumptest.Lines) {
	r := rand.New(rand.NewPCG(1, uint64(m.arch.Data)))
	insts := make([][]byte, *randomWords)
	for i := range insts {
		insts[i] = m.randomInst(r)
	}
	return insts, m.listRaw(t, insts, slices.Concat(insts...))
}

func TestRandomWordsAreRightOrDeclined(t *testing.T) {
	for _, m := range machines {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			insts, lines := m.listRandom(t)
			c, addr := m.compare(), disasm.Addr(0)
			for _, b := range insts {
				l, i := filled(m.code(addr, b)), 0
				if m.name == "thumb" {
					i++
				}
				if in := l.Insts[i]; in.Mode != disasm.Data && l.Insts[0].Mode != disasm.Data { // unless it loads itself as a literal
					c.inst(l, i, lines[in.Addr])
				}
				addr += disasm.Addr(len(b))
			}
			c.report(t, 50)
		})
	}
}

func TestTablesAreWellFormed(t *testing.T) {
	for _, table := range []*form.Table{
		&arm64Table, &sveTable, &armTable, &armUnconditionalTable, &vfpTable, &thumb16Table, &thumb32Table,
		&ppc64Table, &ppc64PrefixedTable, &ppc64VectorTable, &s390xTable, &s390xVectorTable, &riscvTable,
	} {
		if err := table.Check(); err != nil {
			t.Error(err)
		}
	}
}
