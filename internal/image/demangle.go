package image

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// maxMangled bounds the demangler's recursion. Template-heavy code reaches a few thousand bytes.
	maxMangled = 1 << 15
	// Back-references let a short name expand exponentially, so the result is cut at 2^maxDemangledLog bytes.
	maxDemangledLog = 13
)

// Demangle returns a symbol's name as people know it: C++ without parameters, Rust without hashes. A suffix
// such as .cold or @plt stays. Any other name comes back unchanged, at no cost.
func Demangle(name string) string {
	if !Mangled(name) {
		return name
	}
	name, version := cutVersion(name)
	base, clone := cutClone(name)
	plain, err := demangle.ToString(base, demangle.NoParams, demangle.MaxLength(maxDemangledLog))
	if err != nil {
		return name + version
	}
	if isRust(base) {
		clone, _, _ = strings.Cut(clone, ".llvm.")
	}
	return plain + clone + version
}

// DemangleFull is [Demangle] with parameters and return types, as addr2line -C prints them.
func DemangleFull(name string) string {
	if !Mangled(name) {
		return name
	}
	name, version := cutVersion(name)
	if base, _ := cutClone(name); isRust(base) {
		return Demangle(name) + version
	}
	plain, err := demangle.ToString(name, demangle.MaxLength(maxDemangledLog))
	if err != nil {
		return name + version
	}
	return plain + version
}

// Mangled reports whether a name may be one that [Demangle] changes.
func Mangled(name string) bool {
	return len(name) > 2 && len(name) <= maxMangled && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')
}

// isRust recognises the v0 scheme, and the legacy one, which is C++'s with a hash as the last component.
func isRust(name string) bool {
	const tail = len("17h0123456789abcdefE")
	return strings.HasPrefix(name, "_R") ||
		len(name) > tail && strings.HasPrefix(name[len(name)-tail:], "17h") && strings.HasSuffix(name, "E")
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
