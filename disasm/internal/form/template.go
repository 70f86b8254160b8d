package form

import "strconv"

// template is a parsed [Form.Text].
type template []piece

// piece is some literal text and what follows it.
type piece struct {
	literal string
	kind    kind
	number  number
	operand func([]byte, Word, int64) []byte
	choice  *choice
}

type kind uint8

const (
	nothing kind = iota
	decimal
	hexadecimal
	operand
	chosen
)

type choice struct {
	alternatives []template
	byNumber     []uint8 // one more than an index in alternatives, or zero
	other        uint8   // likewise, for the numbers that have none
}

// number is a run of terms. Nearly all are one unsigned field, which needs only shift and mask.
type number struct {
	mask  Word
	shift uint8
	terms []term
}

type term struct {
	operator byte
	signed   bool
	pc       bool
	constant int64
	fields   []field
}

type field struct{ low, width uint }

func (t template) append(text []byte, w Word, pc uint64) []byte {
	for i := range t {
		p := &t[i]
		for j := range len(p.literal) { // too short for a call of memmove to pay
			text = append(text, p.literal[j])
		}
		n := int64(w >> (p.number.shift & 63) & p.number.mask)
		if p.number.terms != nil {
			n = evaluate(p.number.terms, w, pc)
		}
		switch p.kind {
		case nothing:
		case decimal:
			text = AppendInt(text, n)
		case hexadecimal:
			text = strconv.AppendUint(text, uint64(n), 16)
		case operand:
			text = p.operand(text, w, n)
		case chosen:
			at := p.choice.other
			if uint64(n) < uint64(len(p.choice.byNumber)) && p.choice.byNumber[n] != 0 {
				at = p.choice.byNumber[n]
			}
			if at == 0 {
				return nil
			}
			if alternative := p.choice.alternatives[at-1]; len(alternative) > 0 {
				text = alternative.append(text, w, pc)
			}
		}
		if text == nil {
			return nil
		}
	}
	return text
}

func evaluate(terms []term, w Word, pc uint64) (sum int64) {
	for i := range terms {
		t := &terms[i]
		n := t.constant
		if t.pc {
			n = int64(pc)
		}
		for j, f := range t.fields {
			if j == 0 && t.signed {
				n = w.S(f.low, f.width)
			} else {
				n = n<<f.width | w.U(f.low, f.width)
			}
		}
		switch t.operator {
		case '*':
			sum *= n
		case '-':
			sum -= n
		default:
			sum += n
		}
	}
	return sum
}

// AppendInt adds n in decimal, with a short cut for the numbers of registers.
func AppendInt(text []byte, n int64) []byte {
	switch u := uint64(n); {
	case u < 10:
		return append(text, '0'+byte(u))
	case u < 100:
		return append(text, '0'+byte(u/10), '0'+byte(u%10))
	}
	return strconv.AppendInt(text, n, 10)
}
