package samples

import (
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/script"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/perfdata"
)

// The kernel's PERF_BR, PERF_BR_NEW and PERF_BR_SPEC constants.
var (
	branchTypes = [...]string{
		"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET", "SYSCALL", "SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",
		"SERROR", "NO_TX",
	}
	extendedTypes = [16]string{"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4", "ARCH_5"}
	speculations  = [...]string{"-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH"}
)

func branchType(flags perfdata.BranchFlags) string {
	if kind := flags.Type(); int(kind) < len(branchTypes) {
		return branchTypes[kind]
	}
	return extendedTypes[flags.ExtendedType()]
}

// appendBranchEnd appends what follows the address, or with brstacksym alone, takes its place.
func (t *Text) appendBranchEnd(dst []byte, s *script.Spot) []byte {
	if !s.Fields.Has(script.BrStack) {
		dst = appendName(dst, s, name(s), true)
	}
	return t.appendDSO(dst, s)
}

func appendBranches(dst []byte, s *script.Sample) []byte {
	numbers := s.Fields.Has(script.BrStack)
	end := func(r script.Ref) {
		if numbers {
			dst = appendHex(dst, "0x", r.Address)
		}
		if r.Spot != nil {
			dst = append(dst, r.Words[0]...)
		}
		dst = append(dst, '/')
	}
	for i, b := range s.Branches {
		if numbers || i == 0 && s.Fields.Has(script.IP|script.Addr|script.Weight) {
			dst = append(dst, ' ')
		}
		end(b.From)
		end(b.To)
		switch {
		case b.Flags&perfdata.Predicted != 0:
			dst = append(dst, 'P')
		case b.Flags&perfdata.Mispredicted != 0:
			dst = append(dst, 'M')
		default:
			dst = append(dst, '-')
		}
		if b.Flags&perfdata.NotTaken != 0 {
			dst = append(dst, 'N')
		}
		dst = append(dst, '/', mark(b.Flags&perfdata.InTransaction, 'X'), '/', mark(b.Flags&perfdata.Aborted, 'A'))
		dst = append(append(spell.AppendDecimal(dst, "/", uint64(b.Flags.Cycles())), '/'), branchType(b.Flags)...)
		dst = append(append(append(dst, '/'), speculations[b.Flags.Speculation()]...), ' ')
	}
	return dst
}

func mark(flag perfdata.BranchFlags, letter byte) byte {
	if flag == 0 {
		return '-'
	}
	return letter
}

// describeBlock returns the text of each instruction, then the heading of the block, then the source of its end.
func (t *Text) describeBlock(s *script.Spot) []string {
	if len(s.Code) == 0 {
		return nil
	}
	words := make([]string, 0, len(s.Code)+2)
	var text []byte
	for i := range s.Code {
		if s.Fields.Has(script.BrStackDisasm) {
			text = appendDisasm(text[:0], &s.Code[i])
		} else {
			text = append(appendBytes(append(text[:0], "insn: "...), s.Code[i].Bytes), ' ')
		}
		words = append(words, string(text))
	}
	var heading, source []byte
	if name(s) != "" {
		heading = printable.Append(append(heading, '\t'), s.Name())
		if s.Within() > 0 {
			heading = spell.AppendDecimal(heading, "+", s.Within())
		}
		heading = append(heading, ':')
		if len(s.Frames) > 0 && s.Frames[0].File != nil {
			heading = t.appendPos(append(heading, '\t'), s.Frames[0].Pos)
		}
		heading = append(heading, '\n')
	}
	if pos := s.Code[len(s.Code)-1].Pos; pos.File != nil {
		source = t.appendPos([]byte("\t srcline: "), pos)
	}
	return append(words, string(heading), string(source))
}

func appendBlocks(dst []byte, s *script.Sample) []byte {
	if len(s.Blocks) == 0 {
		return dst
	}
	dst = append(dst, '\n')
	var in *image.Image
	var function disasm.Addr
	var elapsed uint64
	for _, b := range s.Blocks {
		elapsed += uint64(b.Flags.Cycles())
		n := len(b.Code)
		if n > 0 && (b.Image != in || startOf(b.Spot) != function) {
			dst = append(dst, b.Words[n]...)
			in, function = b.Image, startOf(b.Spot)
		}
		for i := range b.Code {
			inst, branches := &b.Code[i], b.Branches && i == n-1
			dst = append(spell.AppendWideHex(append(dst, '\t'), b.Address+uint64(inst.Offset), true), '\t')
			start := len(dst)
			dst = append(dst, b.Words[i]...)
			if inst.Jumps && inst.Text != "" {
				dst = append(appendHex(dst, " [0x", b.Address+uint64(inst.Jump)), ']')
			}
			if branches {
				dst = spell.AlignLeft(dst, start, 30)
			}
			if s.Fields.Has(script.BrStackInsnLen) {
				dst = spell.AppendDecimal(dst, "\tilen: ", uint64(len(inst.Bytes)))
			}
			if branches {
				dst = appendOutcome(append(dst, b.Words[n+1]...), &b, elapsed)
			}
			dst = append(dst, '\n')
		}
	}
	return dst
}

// appendOutcome appends the comment on the branch that ends a block. elapsed counts from the oldest one.
func appendOutcome(dst []byte, b *script.Block, elapsed uint64) []byte {
	dst = append(dst, "\t#"...)
	for _, flag := range [...]struct {
		bit  perfdata.BranchFlags
		word string
	}{{perfdata.Predicted, " PRED"}, {perfdata.Mispredicted, " MISPRED"}, {perfdata.InTransaction, " INTX"}, {perfdata.Aborted, " ABORT"}} {
		if b.Flags&flag.bit != 0 {
			dst = append(dst, flag.word...)
		}
	}
	cycles := b.Flags.Cycles()
	if cycles == 0 {
		return dst
	}
	dst = append(spell.AppendDecimal(spell.AppendDecimal(dst, " ", uint64(cycles)), " cycles [", elapsed), ']')
	if b.Entered {
		dst = append(strconv.AppendFloat(append(dst, ' '), float64(len(b.Code))/float64(cycles), 'f', 2, 32), " IPC"...)
	}
	return dst
}

// startOf returns the address of a spot's function, or zero if it has none.
func startOf(s *script.Spot) disasm.Addr {
	if s.Function == nil {
		return 0
	}
	return s.Function.Symbol.Addr
}
