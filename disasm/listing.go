package disasm

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Code is a stretch of machine code that starts on an instruction, usually one function.
type Code struct {
	Arch  Arch
	Addr  Addr
	Bytes []byte
	// Marks lists the changes of mode in address order. Code before the first mark is Native.
	Marks []Mark
	// Starts lists addresses that execution was seen at, in any order. Decoding restarts at each, as it does at
	// the target of a jump, so that data among the code hides no instruction that ran.
	Starts []Addr
}

// Mark says that a mode holds from an address on.
type Mark struct {
	Addr Addr
	Mode Mode
}

// Listing is decoded code. Its instructions cover the bytes exactly, in order.
type Listing struct {
	Code
	Insts []Inst

	text      []byte
	backends  []string
	described int    // how many instructions have text
	starts    []bool // memory for inStep
}

// Decode splits code into instructions, which have no text until a [Chain] fills it in. It cannot fail:
// bytes that are no instruction become one that every backend declines.
func Decode(code Code) *Listing {
	l := new(Listing)
	l.Reset(code)
	return l
}

// Reset decodes other code into the listing's memory.
func (l *Listing) Reset(code Code) {
	*l = Listing{Code: code, Insts: l.Insts[:0], text: l.text[:0], backends: l.backends[:0], starts: l.starts}
	if want := len(code.Bytes)/4 + 4; cap(l.Insts) < want {
		l.Insts = make([]Inst, 0, 2*want)
	}
	from, mode := 0, Native
	for _, mark := range code.Marks {
		to := int(min(max(mark.Addr, code.Addr)-code.Addr, Addr(len(code.Bytes))))
		if to > from {
			l.split(code.Bytes[from:to], code.Addr+Addr(from), mode)
			from = to
		}
		mode = mark.Mode
	}
	l.split(code.Bytes[from:], code.Addr+Addr(from), mode)
	l.restart()
	l.link()
}

// Index returns the position of the instruction that holds addr.
func (l *Listing) Index(addr Addr) (i int, ok bool) {
	if addr-l.Addr >= Addr(len(l.Bytes)) {
		return 0, false
	}
	// Unlike sort.Search, this takes no branch that depends on the address.
	for left := len(l.Insts); left > 1; left -= left / 2 {
		_, beyond := bits.Sub64(uint64(addr-l.Addr), uint64(l.Insts[i+left/2].Addr-l.Addr), 0)
		i += left / 2 &^ -int(beyond)
	}
	return i, true
}

// Encoding returns the bytes of instruction i.
func (l *Listing) Encoding(i int) []byte {
	in := &l.Insts[i]
	return l.Bytes[in.Addr-l.Addr:][:in.Len]
}

// Text returns the mnemonic of instruction i, with its prefixes, and its operands. For a [Branch] the
// operands stop short of the destination, but keep the separator before it.
func (l *Listing) Text(i int) (mnemonic, operands []byte) {
	in := &l.Insts[i]
	text := l.text[in.textAt:][:in.textLen]
	for i, c := range text { // mnemonics are too short to repay a call of IndexByte
		if c == '\t' {
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}

// Assembly returns the whole text of instruction i on one line, with the address that a [Branch] leads to.
func (l *Listing) Assembly(i int) string {
	mnemonic, operands := l.Text(i)
	text := string(mnemonic) + " " + string(operands)
	if in := &l.Insts[i]; in.Ref == Branch {
		return text + "0x" + strconv.FormatUint(uint64(in.Target), 16)
	}
	return strings.TrimSuffix(text, " ")
}

// Backend returns the name of the backend that gave instruction i its text, or "" if there is no text yet.
func (l *Listing) Backend(i int) string {
	if in := &l.Insts[i]; in.HasText() {
		return l.backends[in.backend-1]
	}
	return ""
}

// SetText is how a [Backend] describes instruction i, during its Fill. The text is the mnemonic, then a tab
// and the operands if there are any, as [Listing.Text] returns them. It is copied.
func (l *Listing) SetText(i int, text []byte) {
	in := &l.Insts[i]
	if !in.HasText() {
		l.described++
	}
	text = text[:min(len(text), math.MaxUint16)]
	in.backend = uint8(len(l.backends))
	in.textAt = uint32(len(l.text))
	in.textLen = uint16(len(text))
	l.text = append(l.text, text...)
}
