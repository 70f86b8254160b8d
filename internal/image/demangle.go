package image

import (
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/hotasm/hotasm/internal/image/mangling"
)

const (
	// maxMangled bounds the demangler's recursion. Template-heavy code reaches a few thousand bytes.
	maxMangled = 1 << 15
	// Back-references let a short name expand exponentially, so the result is cut at 2^maxDemangledLog bytes.
	maxDemangledLog = 13
)

// Demangle returns a symbol's name as people know it: C++ and D without parameters, Rust without hashes, OCaml
// with dots. A suffix such as .cold or @plt stays. Any other name comes back unchanged, at no cost.
func Demangle(name string) string { return demangleWith(name, false) }

// DemangleFull is [Demangle] with parameters and return types, as addr2line -C prints them.
func DemangleFull(name string) string { return demangleWith(name, true) }

func demangleWith(mangled string, parameters bool) string {
	if !Mangled(mangled) {
		return mangled
	}
	name, version := cutVersion(mangled)
	base, clone := cutClone(name)
	var plain string
	var ok bool
	switch {
	case mangling.IsOCaml(name):
		return mangling.OCaml(name) + version
	case mangling.IsD(base):
		plain, ok = mangling.D(base, parameters)
	case strings.HasPrefix(base, "_R"):
		plain, ok = mangling.Rust(base)
		clone, _, _ = strings.Cut(clone, ".llvm.")
	case mangling.IsLegacyRust(base):
		plain, ok = mangling.LegacyRust(base)
		clone, _, _ = strings.Cut(clone, ".llvm.")
	case parameters:
		plain, ok = demangleCPlusPlus(name)
		clone = "" // the library words it
	default:
		plain, ok = demangleCPlusPlus(base, demangle.NoParams)
	}
	if !ok {
		return mangled
	}
	return plain + clone + version
}

func demangleCPlusPlus(name string, options ...demangle.Option) (string, bool) {
	plain, err := demangle.ToString(name, append(options, demangle.MaxLength(maxDemangledLog))...)
	return plain, err == nil
}

// Mangled reports whether a name may be one that [Demangle] changes.
func Mangled(name string) bool {
	if len(name) <= 2 || len(name) > maxMangled {
		return false
	}
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R' || mangling.IsD(name)) || mangling.IsOCaml(name)
}

// cutVersion splits off @plt or a symbol version.
func cutVersion(name string) (base, version string) {
	if at := strings.IndexByte(name, '@'); at >= 0 {
		return name[:at], name[at:]
	}
	return name, ""
}

// cutClone splits off what compilers append to a copy or a part of a function, such as .constprop.0.cold. Dots
// occur inside names too: in legacy Rust, and in gcc's ._anon_0 for an unnamed type.
func cutClone(name string) (base, clone string) {
	base = name
	for {
		rest := strings.TrimRight(base, "abcdefghijklmnopqrstuvwxyz0123456789_")
		word := base[len(rest):]
		if !strings.HasSuffix(rest, ".") || word == "" || word[0] == '_' && !strings.HasPrefix(word, "__") {
			return base, name[len(base):]
		}
		base = rest[:len(rest)-1]
	}
}
