package image

import "strconv"

// Naming is the user's choice of how symbols are spelled. The zero value leaves them as the linker saw them.
type Naming struct {
	Demangle       bool
	DemangleKernel bool
}

// Spell returns a name from img as it should be shown.
func (n Naming) Spell(img *Image, name string) string {
	if img.Kernel && n.DemangleKernel || !img.Kernel && n.Demangle {
		return Demangle(name)
	}
	return name
}

// Of returns the name to show for a symbol of img. A function of stripped code is named after its address.
func (n Naming) Of(img *Image, sym Symbol) string {
	if sym.Name == "" {
		return "sub_" + strconv.FormatUint(uint64(sym.Addr), 16)
	}
	return n.Spell(img, sym.Name)
}
