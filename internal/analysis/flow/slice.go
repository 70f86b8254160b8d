package flow

import "github.com/hotasm/hotasm/disasm"

// operand is what a backward slice has found a register to hold.
type operand struct {
	kind operandKind
	// table describes an entry. A constant is its origin alone.
	table
}

type operandKind uint8

const (
	variable operandKind = iota
	constant
	entry
)

func constantOf(n int64) operand { return operand{kind: constant, table: table{origin: n}} }

// maxSlice is more steps than any compiler takes from a table's address to the jump.
const maxSlice = 8

// tableOf works back from an indirect jump to the table that it reads.
func (s *switches) tableOf(jump int) (table, bool) {
	e := s.effects(jump)
	var destination operand
	if e.Access != 0 {
		destination = s.loaded(jump, &e, maxSlice)
	} else if reg := e.Reads.Only(); reg != disasm.NoReg {
		destination = s.value(reg, jump, maxSlice)
	}
	return destination.table, destination.kind == entry
}

// value returns what a register holds before instruction i, if that is the same along every known path.
func (s *switches) value(reg disasm.Reg, i, depth int) operand {
	if reg == disasm.NoReg {
		return constantOf(0)
	}
	var agreed operand
	for n, def := range s.definitions(reg, i, depth) {
		v := s.result(reg, def, depth-1)
		if v.kind == variable || n > 0 && v != agreed {
			return operand{}
		}
		agreed = v
	}
	return agreed
}

// definitions returns the instructions whose value of a register can reach instruction i. There are none if the
// caller's can.
func (s *switches) definitions(reg disasm.Reg, i, depth int) []int {
	var defs []int
	seen := map[int]bool{}
	for work := []int{i}; len(work) > 0; work = work[1:] {
		at := work[0] - 1
		b := s.BlockOf(max(at, 0))
		if len(seen) == 0 {
			b = s.BlockOf(i)
		}
		for at >= s.Blocks[b].First && !s.effects(at).Writes.Has(reg) {
			at--
		}
		s.fuel -= work[0] - at + len(s.Blocks[b].Preds)
		switch {
		case s.fuel < 0 || depth == 0 || at < 0:
			return nil
		case at >= s.Blocks[b].First:
			defs = append(defs, at)
			continue
		}
		for _, p := range s.Blocks[b].Preds {
			if !seen[p] {
				seen[p] = true
				work = append(work, s.Blocks[p].End)
			}
		}
	}
	return defs
}

// result returns what instruction i leaves in a register.
func (s *switches) result(reg disasm.Reg, i, depth int) operand {
	e := s.effects(i)
	switch {
	case e.Class == disasm.Add && e.Access == disasm.Read:
		return sum(s.loaded(i, &e, depth), s.value(reg, i, depth))
	case e.Dst != reg:
		return operand{}
	case e.Op == disasm.Load:
		return s.loaded(i, &e, depth)
	case e.Op != disasm.Address && e.Op != disasm.Narrow:
		return operand{}
	}
	base, index := s.value(e.Mem.Base, i, depth), s.value(e.Mem.Index, i, depth)
	if e.Op == disasm.Narrow {
		base.signed = base.signed || e.Signed
	} else {
		index.signed = index.signed || e.Signed
	}
	index.origin *= int64(e.Mem.Scale)
	index.scale *= int64(e.Mem.Scale)
	return sum(sum(base, index), constantOf(e.Mem.Disp))
}

func sum(a, b operand) operand {
	if a.kind < b.kind {
		a, b = b, a
	}
	if b.kind != constant {
		return operand{}
	}
	a.origin += b.origin
	return a
}

// loaded describes the value that instruction i reads, if its address is a constant plus one variable.
func (s *switches) loaded(i int, e *disasm.Effects, depth int) operand {
	if e.Width == 0 || e.Width > 8 || e.Mem.Segment != disasm.Flat {
		return operand{}
	}
	base, index := e.Mem.Base, e.Mem.Index
	start := s.value(base, i, depth)
	scale := int(e.Mem.Scale)
	if start.kind != constant && scale <= 1 {
		start, index, scale = s.value(index, i, depth), base, 1
	}
	addr := disasm.Addr(start.origin + e.Mem.Disp)
	if start.kind != constant || index == disasm.NoReg || addr < lowestTable {
		return operand{}
	}
	t := table{addr: addr, width: int(e.Width), signed: e.Signed, scale: 1}
	if scale == t.width {
		t.count = s.bound(index, i)
	}
	return operand{kind: entry, table: t}
}

// lowestTable tells a table's address from a field's offset, as in a call through a vtable.
const lowestTable = 0x200

// bound returns how many values an index can have at instruction i, by a mask or a check just before, or zero.
func (s *switches) bound(index disasm.Reg, i int) int {
	const reach = 16
	var slot *disasm.Mem       // where the index was loaded from
	var holds disasm.Condition // of the comparison that is yet to be found
	for range reach {
		prev, ok := s.Previous(i)
		if !ok {
			break
		}
		e := s.effects(prev)
		switch compared := e.Access == 0 && e.Reads.Only() == index || slot != nil && e.Access != 0 && e.Mem == *slot; {
		case s.insts[prev].Conditional:
			holds = e.Condition
			if prev == i-1 {
				holds = holds.Not()
			}
		case e.Class == disasm.Compare && e.HasImmediate && compared && holds == disasm.BelowOrEqual:
			return entries(e.Immediate + 1)
		case e.Class == disasm.Compare && e.HasImmediate && compared && holds == disasm.Below:
			return entries(e.Immediate)
		case slot != nil || !e.Writes.Has(index):
			if e.WritesFlags {
				holds = disasm.OtherCondition
			}
		case e.Class == disasm.And && e.HasImmediate:
			return entries(e.Immediate + 1)
		case e.Op == disasm.Load:
			slot = &e.Mem
		case e.Class == disasm.Move && e.Reads.Only() != disasm.NoReg:
			index = e.Reads.Only()
		default:
			return 0
		}
		i = prev
	}
	return 0
}

func entries(n int64) int {
	if n < 0 || n > maxEntries {
		return 0
	}
	return int(n)
}
