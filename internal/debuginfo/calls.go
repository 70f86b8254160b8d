package debuginfo

import (
	"debug/dwarf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

func (l *Locals) addCall(e entry, returnPC, origin dwarf.Attr) {
	ref := e.attr(origin)
	if !ref.present() {
		return
	}
	addr, _ := e.unit.address(e.attr(returnPC))
	if callee, err := e.unit.follow(ref); err == nil {
		if l.callees == nil {
			l.callees = make(map[disasm.Addr]entry)
		}
		l.callees[disasm.Addr(addr)] = callee
	}
}

// Callee is what is known of a function from the outside.
type Callee struct {
	Result   *Type // the first, in a language that has several
	NoReturn bool
}

// Callee describes the function that a call goes to. The target of an indirect call is zero. The result is zero if
// nothing describes that function.
func (l *Locals) Callee(target, returnAddr disasm.Addr) (callee Callee) {
	mapped.Try(func() {
		// The caller's own unit is at hand, and knows functions of other binaries too.
		e, ok := l.callees[returnAddr]
		if !ok {
			if l.data == nil || target == 0 {
				return
			}
			f := l.data.functionAt(target)
			if f == nil {
				return
			}
			e = f.entry
		}
		callee = e.unit.callees.Get(e.offset, e.readCallee)
	})
	return callee
}

func (u *unit) isGo() bool {
	const langGo = 0x16
	return u.root.attr(dwarf.AttrLanguage).n == langGo
}

func (e entry) readCallee() Callee {
	_, noReturn := e.inherited(dwarf.AttrNoreturn)
	callee := Callee{Result: e.typeOf(0), NoReturn: noReturn.n != 0}
	if e.unit.isGo() { // whose results are marked parameters
		for c := e.walk(); c.next(); c.skipChildren() {
			if _, result := c.inherited(dwarf.AttrVarParam); result.n != 0 {
				callee.Result = c.typeOf(0)
				break
			}
		}
	}
	return callee
}
