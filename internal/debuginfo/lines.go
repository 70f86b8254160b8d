package debuginfo

import (
	"debug/dwarf"

	"github.com/hotasm/hotasm/disasm"
)

// The opcodes of a line program that change what we keep.
const (
	lineExtended       = 0
	lineCopy           = 1
	lineAdvancePC      = 2
	lineAdvanceLine    = 3
	lineSetFile        = 4
	lineSetColumn      = 5
	lineNegateStmt     = 6
	lineConstAddPC     = 8
	lineFixedAdvancePC = 9

	lineEndSequence      = 1
	lineSetAddress       = 2
	lineSetDiscriminator = 4
)

// lineRow is the registers of the line machine.
type lineRow struct {
	addr                              uint64
	file, line, column, discriminator uint32
}

// lineChunk is a place where the line program can be resumed: a row, and the opcode that follows it. Keeping
// one in every rowsPerChunk rows, rather than the table, makes the one pass over a unit cheap, and each look-up
// runs only the part that it needs.
type lineChunk struct {
	lineRow
	pos int
}

const rowsPerChunk = 32

type lineMachine struct {
	*lineHeader
	lineRow
	r     reader
	ended bool // the row is the address after a sequence
	// reciprocal divides a special opcode by the line range, as a multiplication.
	reciprocal uint32
}

func (h *lineHeader) machine(from lineChunk) lineMachine {
	m := lineMachine{lineHeader: h, lineRow: from.lineRow, r: h.program, reciprocal: 1<<16/uint32(h.lineRange) + 1}
	m.r.pos = from.pos
	return m
}

// next runs the program up to its next row.
func (m *lineMachine) next() bool {
	if m.ended {
		m.lineRow, m.ended = lineRow{file: 1, line: 1}, false
	}
	m.discriminator = 0
	r := &m.r
	for r.more() {
		op := r.data[r.pos]
		r.pos++
		if op >= m.opcodeBase {
			special := uint32(op - m.opcodeBase)
			advance := special * m.reciprocal >> 16
			m.addr += uint64(advance * uint32(m.minLength))
			m.line += uint32(m.lineBase) + special - advance*uint32(m.lineRange)
			return true
		}
		switch op {
		case lineSetColumn:
			m.column = uint32(r.uleb())
		case lineNegateStmt:
		case lineCopy:
			return true
		case lineAdvancePC:
			m.addr += r.uleb() * uint64(m.minLength)
		case lineAdvanceLine:
			m.line += uint32(r.sleb())
		case lineSetFile:
			m.file = uint32(r.uleb())
		case lineConstAddPC:
			m.addr += uint64(uint32(255-m.opcodeBase) * m.reciprocal >> 16 * uint32(m.minLength))
		case lineFixedAdvancePC:
			m.addr += r.uint(2)
		case lineExtended:
			m.extended()
			if m.ended {
				return true
			}
		default:
			for range m.operands[op-1] {
				r.uleb()
			}
		}
	}
	return false
}

func (m *lineMachine) extended() {
	body := reader{data: m.r.bytes(m.r.uleb()), bigEndian: m.r.bigEndian}
	switch body.u8() {
	case lineEndSequence:
		m.ended = true
	case lineSetAddress:
		m.addr = body.uint(uint8(min(body.left(), 8)))
	case lineSetDiscriminator:
		m.discriminator = uint32(body.uleb())
	}
}

// chunks runs the whole program once, to learn which part of it covers which addresses.
func (h *lineHeader) chunks() (intervals[lineChunk], error) {
	list := make([]interval[lineChunk], 0, h.program.left()/(4*rowsPerChunk)+1)
	m := h.machine(lineChunk{lineRow{file: 1, line: 1}, h.program.pos})
	for m.next() {
		live := !h.unit.object.data.discarded(m.addr, h.addrSize)
		for more := true; more && !m.ended; {
			chunk := interval[lineChunk]{extent{m.addr, m.addr}, lineChunk{m.lineRow, m.r.pos}}
			for rows := 0; rows < rowsPerChunk && !m.ended; rows++ {
				more = m.next()
				if !more || m.addr < chunk.end {
					break
				}
				chunk.end = m.addr
			}
			if live && chunk.start < chunk.end {
				list = append(list, chunk)
			}
		}
	}
	if m.r.failed {
		return firstWins(list), h.unit.object.damaged(secLine, h.unit.root.attr(dwarf.AttrStmtList).n)
	}
	return firstWins(list), nil
}

// appendLines appends a span with no scope for each row in x. Of several rows at one address, the last counts.
func (u *unit) appendLines(spans []Span, x extent) ([]Span, error) {
	h, err := u.lineHeader()
	if h == nil {
		return spans, err
	}
	faults := firstError{err}
	chunks, err := readOnce(&u.lines, h.chunks)
	faults.note(err)
	for _, chunk := range chunks.overlapping(x) {
		want := chunk.within(x)
		m := h.machine(chunk.value)
		for row := m.lineRow; row.addr < want.end && m.next(); row = m.lineRow {
			if got := (extent{row.addr, m.addr}).within(want); got.start < got.end {
				file, err := h.source(uint64(row.file))
				faults.note(err)
				pos := Pos{file, Line(row.line), row.column, row.discriminator}
				spans = append(spans, Span{Start: disasm.Addr(got.start), End: disasm.Addr(got.end), Pos: pos})
			}
		}
	}
	return spans, faults.err
}
