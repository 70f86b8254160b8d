package image

import (
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// Naming is the user's choice of how symbols are spelled. The zero value leaves them as the linker saw them.
type Naming struct {
	Demangle       bool
	DemangleKernel bool
}

// Display returns a name from img as it should be shown.
func (n Naming) Display(img *Image, name string) string {
	if img.Kernel && n.DemangleKernel || !img.Kernel && n.Demangle {
		return Demangle(name)
	}
	return name
}

// Of returns the name to show for a symbol of img. A function of stripped code is named after its address.
func (n Naming) Of(img *Image, sym Symbol) string {
	if sym.Name == "" {
		return unnamedPrefix + strconv.FormatUint(uint64(sym.Addr), 16)
	}
	return n.Display(img, sym.Name)
}

// unnamedPrefix starts the name of a function of stripped code.
const unnamedPrefix = "sub_"

// AddressInName returns the address that [Naming.Of] made a name from, if it has that form.
func AddressInName(name string) (disasm.Addr, bool) {
	digits, made := strings.CutPrefix(name, unnamedPrefix)
	addr, err := strconv.ParseUint(digits, 16, 64)
	return disasm.Addr(addr), made && err == nil
}
