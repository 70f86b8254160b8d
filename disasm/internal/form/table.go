// Package form spells instruction words from a table of bit patterns and templates. It knows no instruction set.
//
// A template is the instruction's text, in which the first space ends the mnemonic and angle brackets stand for
// something that depends on the word:
//
//	<[9:5]>            a number, in decimal: here the unsigned field from bit 9 down to bit 5
//	<s[12,6:2]*4+pc>   fields are joined by commas and signed after s; + - * apply from left to right
//	<hex [20:5]>       a number in hexadecimal, after 0x; addr leaves out the 0x
//	<[31:30]?b|h|3=d>  a choice by a number. Alternatives count from 0, or on from "N="; "*=" is for any other
//	<name argument>    one of the table's own operands
//	<refuse>           no text is right
//
// A form does not apply if one of its choices has no alternative for the word, or an operand refuses it. So
// <[9:5]-[4:0]?>, whose one alternative is empty, demands that two fields be equal.
//
// Tables are static data. A template is parsed when a word first needs it, so a short listing pays for little.
package form

import (
	"sync/atomic"

	"github.com/hotasm/hotasm/disasm/internal/bitfield"
)

// Word is an instruction.
type Word = bitfield.Word

// Form is the template of the words that have Value under Mask. It is an alias so that tables, which have
// hundreds of rows, may leave out the names of its fields.
type Form = struct {
	Mask, Value Word
	Text        string
}

// Operand is a named part of templates: either a template itself, with $ for its argument, or a function.
type Operand struct {
	Name string
	Text string
	// Append adds the operand to text, or returns nil to refuse the word. Its argument is a number.
	Append func(text []byte, w Word, argument int64) []byte
}

// keyBits is the most bits that a table's key may have.
const keyBits = 12

// Table is an instruction set's forms. It is safe for concurrent use.
type Table struct {
	// Forms is tried in order, so an alias comes before the instruction that it is a case of.
	Forms    []Form
	Operands []Operand
	// Key gathers up to twelve bits of a word that tell most forms apart.
	Key func(Word) int64

	index atomic.Pointer[index]
}

// index is what has been worked out so far. Goroutines that race to fill a slot store equal values.
type index struct {
	byKey     [1 << keyBits]atomic.Pointer[[]candidate]
	templates []atomic.Pointer[template]
}

type candidate struct {
	mask, value Word
	form        int
}

// Append adds the text of w, which is at address pc, to a buffer that is not nil: the mnemonic, and a tab before
// any operands. It returns nil if no form applies.
func (t *Table) Append(text []byte, w Word, pc uint64) []byte {
	x := t.index.Load()
	if x == nil {
		x = &index{templates: make([]atomic.Pointer[template], len(t.Forms))}
		t.index.Store(x)
	}
	key := t.Key(w)
	candidates := x.byKey[key].Load()
	if candidates == nil {
		candidates = t.candidates(key)
		x.byKey[key].Store(candidates)
	}
	for _, c := range *candidates {
		if !w.Is(c.mask, c.value) {
			continue
		}
		tmpl := x.templates[c.form].Load()
		if tmpl == nil {
			tmpl = new(t.parse(t.Forms[c.form].Text))
			x.templates[c.form].Store(tmpl)
		}
		if out := tmpl.append(text, w, pc); out != nil {
			EndMnemonic(out[len(text):])
			return out
		}
	}
	return nil
}

func (t *Table) candidates(key int64) *[]candidate {
	var found []candidate
	for i := range t.Forms {
		if f := &t.Forms[i]; key&t.Key(f.Mask) == t.Key(f.Value) {
			found = append(found, candidate{f.Mask, f.Value, i})
		}
	}
	return &found
}

// EndMnemonic turns the first space of an instruction's text into a tab.
func EndMnemonic(text []byte) {
	for i, c := range text {
		if c == ' ' {
			text[i] = '\t'
			return
		}
	}
}
