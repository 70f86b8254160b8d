package unwind

import (
	"fmt"

	"github.com/hotasm/hotasm/disasm"
)

// IsPlain reports whether the rule leads to a caller that made a call.
func (r Rule) IsPlain() bool { return !r.signal && !r.switches && !r.isRoot() }

// Columns spells a rule's CFA, its return address and the registers that it changes.
func (r Rule) Columns() map[string]string {
	columns := map[string]string{"CFA": r.cfa.String(), "ra": r.spell(r.ra)}
	for reg, l := range r.registers {
		if r.changed.Has(disasm.Reg(reg)) {
			columns[fmt.Sprint("r", reg)] = r.spell(l)
		}
	}
	return columns
}

// spell counts from the CFA wherever that is possible.
func (r Rule) spell(l location) string {
	if l.kind == atOffset && r.cfa.kind == isOffset && l.base == r.cfa.base {
		l = at(regCFA, int64(l.offset-r.cfa.offset))
	}
	return l.String()
}

func (l location) String() string {
	base := fmt.Sprint("r", l.base)
	if l.base == regCFA {
		base = "CFA"
	}
	switch l.kind {
	case isOffset:
		return fmt.Sprintf("%s%+d", base, l.offset)
	case atOffset:
		return fmt.Sprintf("[%s%+d]", base, l.offset)
	case isExpression:
		return "expression"
	case atExpression:
		return "[expression]"
	default:
		return "undefined"
	}
}
