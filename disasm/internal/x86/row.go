package x86

import (
	"cmp"
	"slices"
	"strings"
)

// row is a line of a table. It stands for a form for each of its encodings, float types and names.
type row struct {
	base      Form
	encodings string // of the letters M, S, V and E; empty for a plain legacy instruction
	types     []string
	evexW     traits // what W must be in the EVEX encoding alone
	hasPrefix bool
	name      string
}

func cutField(s string) (field, rest string) {
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	field, rest, _ = strings.Cut(s, " ")
	return field, rest
}

// appendForms appends the forms that a line of a table gives an opcode.
func appendForms(forms []Form, line string, opcode byte) []Form {
	_, line = cutField(strings.TrimRight(line, "\r\n"))
	conditions, line := cutField(line)
	name, line := cutField(line)
	operands, line := cutField(line)

	r := row{base: Form{accepts: (traitsLimit - 1) &^ (byLength << 3)}, name: name}
	if strings.Contains(name, "CC") {
		r.name = strings.ReplaceAll(name, "CC", conditionNames[opcode&15])
	}
	r.parseConditions(conditions)
	if operands != "" && operands != "-" {
		for word := range strings.SplitSeq(operands, ",") {
			r.base.addOperand(word)
		}
	}
	for word := range strings.FieldsSeq(line) {
		r.base.addAttribute(word)
	}

	encodings := cmp.Or(r.encodings, "L")
	for i := range len(encodings) {
		if len(r.types) == 0 {
			forms = r.appendNames(forms, r.encoded(r.base, encodings[i]), encodings[i], "")
		}
		for _, float := range r.types {
			forms = r.appendNames(forms, r.encoded(r.typed(float, encodings[i]), encodings[i]), encodings[i], float)
		}
	}
	return forms
}

var conditionNames = [16]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

// only narrows a group of traits, which has the given number of members, to those in the set.
func (f *Form) only(group traits, members uint, set traits) {
	f.accepts &^= group * ((1<<members - 1) &^ set)
}

var mandatoryPrefixes = [4]prefixSet{pp66: prefixData, ppF3: prefixRepz, ppF2: prefixRepnz}

func (f *Form) needPrefix(pp uint8) {
	f.only(byPrefix, 4, 1<<pp)
	f.uses |= mandatoryPrefixes[pp]
}

func (f *Form) needW(w uint8) {
	f.only(byW, 2, 1<<w)
	f.usesREX |= rexW
}

func (r *row) parseConditions(conditions string) {
	f := &r.base
	var lengths traits
	for word := range strings.SplitSeq(conditions, ".") {
		switch word {
		case "-":
		case "NP", "66", "F3", "F2":
			f.needPrefix(uint8(strings.Index("NP 66 F3 F2", word) / 3))
			r.hasPrefix = true
		case "W0", "W1":
			f.needW(word[1] - '0')
		case "w0", "w1":
			r.evexW = 1 << (word[1] - '0')
		case "128", "256", "512":
			lengths |= 1 << (strings.Index("128 256 512", word) / 4)
		case "ps", "pd", "ss", "sd", "ph", "sh":
			r.types = append(r.types, word)
		case "m32", "m64":
			f.only(byMode, 2, 1<<bit(word == "m64"))
		case "o16", "o32":
			f.needW(0)
			f.only(byData, 2, 1<<bit(word == "o16"))
			f.uses |= prefixData
		case "67", "no67":
			f.only(byAddr, 2, 1<<bit(word == "67"))
			f.uses |= prefixAddr
		case "B0":
			f.only(byB, 2, 1)
		case "rm0", "rm4":
			f.only(byRM, 8, 1<<(word[2]-'0'))
		case "reg":
			f.only(byMod, 2, 1)
		default:
			switch {
			case strings.Trim(word, "MSVE") == "":
				r.encodings = word
			case word[0] != '/':
				badTable(word)
			case len(word) == len("/0"):
				f.only(byDigit, 8, 1<<hexByte(word[1:]))
			default:
				modRM := hexByte(word[1:])
				f.only(byMod, 2, 1)
				f.only(byDigit, 8, 1<<(modRM>>3&7))
				f.only(byRM, 8, 1<<(modRM&7))
			}
		}
	}
	if lengths != 0 {
		f.only(byLength, 4, lengths)
	}
}

// typed returns the row's form for one float type. The prefix tells the types apart, or W if the row fixes that.
func (r *row) typed(float string, encoding byte) Form {
	f := r.base
	scalar, double := float[0] == 's', float[1] == 'd'
	if !r.hasPrefix {
		f.needPrefix(2*bit(scalar) + bit(double))
	}
	if r.hasPrefix || encoding == 'E' {
		f.needW(bit(double))
	}
	element := size("wdq"[strings.IndexByte("hsd", float[1])])
	f.element = fixedSizes[element]
	f.flags |= isFloat
	if !scalar {
		if f.flags&noBroadcast == 0 {
			f.flags |= canBroadcast
		}
		return f
	}
	f.flags |= isScalar
	for i := range f.operands {
		if op := &f.operands[i]; op.size == 'x' {
			op.size, op.memSize = 'o', element
		}
	}
	return f
}

// encoded returns a form as it is in one encoding.
func (r *row) encoded(f Form, encoding byte) Form {
	switch encoding {
	case 'V':
		f.only(byEncoding, 3, 1<<VEX)
		return f
	case 'E':
		f.only(byEncoding, 3, 1<<EVEX)
		if r.evexW != 0 {
			f.only(byW, 2, r.evexW)
		}
		if strings.Contains(r.encodings, "V") {
			f.flags |= hasVEXTwin
		}
		return f
	}
	f.only(byEncoding, 3, 1<<Legacy)
	if encoding == 'M' {
		f.accepts |= byPrefix
		f.only(byPrefix, 4, 1<<ppNone)
	}
	operands := f.operands
	count := f.count
	f.count = 0
	var merged Access // the first operand also plays the part of the one that is dropped
	for _, op := range operands[:count] {
		if op.field == inVVVV {
			merged = op.access
			continue
		}
		if encoding == 'M' && op.class == vector {
			op.class, op.size, op.memSize = mmx, 'q', 'q'
		}
		f.operands[f.count] = op
		f.count++
		f.noteUses(op)
	}
	f.operands[0].access |= merged
	return f
}

// appendNames appends a form under its name, or twice if W chooses between two.
func (r *row) appendNames(forms []Form, f Form, encoding byte, float string) []Form {
	var lead string
	if (encoding == 'V' || encoding == 'E') && strings.Contains(r.encodings, "S") {
		lead = "v"
	}
	narrow, wide, twoNames := strings.Cut(r.name, "|")
	if twoNames || f.flags&swapsOnW != 0 {
		other := f
		other.needW(1)
		other.setName(lead + cmp.Or(wide, narrow) + float)
		if f.flags&swapsOnW != 0 {
			slices.Reverse(other.operands[f.count-2 : f.count])
		}
		forms = append(forms, other)
		f.needW(0)
	}
	f.setName(lead + narrow + float)
	return append(forms, f)
}

func (f *Form) setName(name string) {
	if before, after, ok := strings.Cut(name, "~"); ok {
		name, f.predicateAt = before+after, uint8(len(before))
	}
	att, intel, differ := strings.Cut(name, "/")
	switch att[len(att)-1] {
	case '*':
		att, f.flags = att[:len(att)-1], f.flags|suffixMemory
	case '+':
		att, f.flags = att[:len(att)-1], f.flags|suffixRegister
	}
	stem, suffix, _ := strings.Cut(att, ".")
	if !differ {
		intel = stem
	}
	f.names[0].set(stem, suffix)
	f.names[1].set(intel)
}
