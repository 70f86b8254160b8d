package image

import (
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/unwind"
)

// Unwinding returns the image as an unwinder reads it.
func (img *Image) Unwinding() unwind.Code { return unwinding{img} }

type unwinding struct{ image *Image }

func (u unwinding) Arch() disasm.Arch { return u.image.Arch }

func (u unwinding) Unproven() bool { return u.image.Unproven }

func (u unwinding) Rule(addr disasm.Addr) (unwind.Rule, bool) {
	if u.image.Rules == nil {
		return unwind.Rule{}, false
	}
	return u.image.Rules.Rule(addr)
}

func (u unwinding) Bounds(addr disasm.Addr) (unwind.Bounds, bool) {
	sym, ok := u.image.Function(addr)
	return unwind.Bounds{Start: sym.Addr, End: sym.End(), Named: sym.Name != ""}, ok
}

func (u unwinding) Names(b unwind.Bounds) []string {
	if !b.Named {
		return nil
	}
	sym, _ := u.image.Function(b.Start)
	// PowerPC's stubs have local symbols.
	if table, ok := u.image.Symbols.(interface{ IsStatic(Symbol) bool }); ok && table.IsStatic(sym) && !strings.HasSuffix(sym.Name, "@plt") {
		return nil
	}
	names := append([]string{sym.Name}, u.image.Aliases(sym)...)
	for i, name := range names {
		names[i] = unversioned(name)
	}
	return names
}

// unversioned also removes the @plt of a stub.
func unversioned(name string) string {
	name, _, _ = strings.Cut(name, "@")
	return name
}

func (u unwinding) Find(name string) (disasm.Addr, bool) {
	table, ok := u.image.Symbols.(interface {
		Find(func(string) bool) (disasm.Addr, bool)
	})
	if !ok {
		return 0, false
	}
	return table.Find(func(symbol string) bool { return unversioned(symbol) == name })
}

func (u unwinding) Text(b unwind.Bounds) (disasm.Code, bool) {
	code, err := u.image.Code(b.Start, b.End)
	return code, err == nil
}
