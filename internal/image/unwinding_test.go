package image

import "testing"

// stripped stands for a large binary with no unwind tables, all of whose code is decoded to list its functions.
type stripped struct {
	*Table
	t *testing.T
}

func (s stripped) Functions() []Symbol {
	s.t.Error("the nameless functions were listed")
	return nil
}

func TestFindingANameInfersNoFunctions(t *testing.T) {
	img := &Image{Symbols: stripped{TableOf(Symbol{Name: "main@@V1", Addr: 0x100, Size: 1}), t}}
	if addr, ok := img.Unwinding().Find("main"); !ok || addr != 0x100 {
		t.Errorf("got %#x, %v", addr, ok)
	}
}
