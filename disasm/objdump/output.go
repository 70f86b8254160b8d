package objdump

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
)

// maxLine is far more than the line of any instruction.
const maxLine = 4096

// lines is what objdump said of one listing, in address order.
type lines struct {
	base  disasm.Addr // the listing's start
	insts []line
	text  []byte
	next  int // where decode expects to find its next instruction
}

type line struct {
	offset, length disasm.Addr
	from, to       int // in lines.text
}

// decode is an [external.Decoder].
func (ls *lines) decode(_ []byte, addr disasm.Addr) ([]byte, int) {
	i := ls.next
	if i >= len(ls.insts) || ls.insts[i].offset != addr-ls.base {
		var found bool
		i, found = slices.BinarySearchFunc(ls.insts, addr-ls.base, func(l line, offset disasm.Addr) int { return cmp.Compare(l.offset, offset) })
		if !found {
			return nil, 0
		}
	}
	l := ls.insts[i]
	ls.next = i + 1
	return ls.text[l.from:l.to], int(l.length)
}

// parser is the writer that takes objdump's output and shares it out among the pieces.
type parser struct {
	pieces  []piece
	current *piece
	partial []byte // a line that has not ended yet
	count   int    // of instructions
	err     error
}

func (p *parser) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if len(p.partial)+len(line) > maxLine {
			p.err = errors.New("its output is not a listing")
			return 0, p.err
		}
		p.partial = append(p.partial, line...)
		if line[len(line)-1] == '\n' {
			p.parse(bytes.TrimSpace(p.partial))
			p.partial = p.partial[:0]
		}
	}
	return len(data), nil
}

func (p *parser) parse(text []byte) {
	head, text, _ := bytes.Cut(text, []byte(":"))
	if number, ok := bytes.CutPrefix(head, []byte("Disassembly of section "+sectionPrefix)); ok {
		p.current = nil
		if i, err := strconv.ParseUint(string(number), 10, 64); err == nil && i < uint64(len(p.pieces)) {
			p.current = &p.pieces[i]
		}
		return
	}
	// The bytes are not printed, so the line on which a long instruction goes on, as with the second word of a
	// POWER10 prefixed one, is either missing or empty. Lengths come from the addresses.
	text = bytes.TrimSpace(text)
	if p.current == nil || len(text) == 0 {
		return
	}
	if addr, err := strconv.ParseUint(string(head), 16, 64); err == nil {
		p.add(disasm.Addr(addr), text)
	}
}

// add records an instruction, which runs to the end of its piece unless another follows.
func (p *parser) add(addr disasm.Addr, text []byte) {
	ls, into := p.current.lines, addr-p.current.addr
	if into >= disasm.Addr(len(p.current.code)) {
		return
	}
	offset := addr - ls.base
	if n := len(ls.insts); n > 0 {
		last := &ls.insts[n-1]
		if offset <= last.offset {
			return
		}
		last.length = min(last.length, offset-last.offset)
	}
	ls.insts = append(ls.insts, line{offset, disasm.Addr(len(p.current.code)) - into, len(ls.text), len(ls.text) + len(text)})
	ls.text = append(ls.text, text...)
	p.count++
}
