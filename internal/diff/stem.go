package diff

import (
	"slices"
	"strings"
)

// cutClone splits off the suffixes that mark a compiler's copy or part of a function. Only those that compilers are
// known to use count, since dots are also part of the names of Go, Java and Rust.
func cutClone(symbol string) (base string, suffixes []string) {
	for strings.Contains(symbol, ".") {
		rest, numbered := symbol, false
		if short := strings.TrimRight(rest, "0123456789"); short != rest && strings.HasSuffix(short, ".") {
			rest, numbered = short[:len(short)-1], true
		}
		dot := strings.LastIndexByte(rest, '.')
		if dot <= 0 {
			return symbol, suffixes
		}
		switch word := rest[dot+1:]; {
		case word == "cold", word == "localalias", word == "abi0",
			numbered && slices.Contains([]string{"isra", "constprop", "part", "lto_priv", "llvm", "__uniq", "__part", "specialized"}, word):
			symbol, suffixes = rest[:dot], append(suffixes, word)
		default:
			return symbol, suffixes
		}
	}
	return symbol, suffixes
}

// stem returns what stays of a symbol from one build to the next: no clone suffix, and no Rust hash.
func stem(symbol string) string {
	const hash = len("17h0123456789abcdefE")
	base, _ := cutClone(symbol)
	if at := len(base) - hash; at > 0 && strings.HasPrefix(base, "_ZN") && strings.HasPrefix(base[at:], "17h") && strings.HasSuffix(base, "E") {
		return base[:at] + "E"
	}
	return base
}

// role says which part of its function a symbol is. One function has one symbol in each role, but for the
// specialised clones, of which there can be many.
func role(symbol string) (role string, single bool) {
	_, suffixes := cutClone(symbol)
	suffixes = slices.DeleteFunc(suffixes, func(s string) bool { return s == "lto_priv" || s == "llvm" || s == "__uniq" })
	return strings.Join(suffixes, "."), len(suffixes) == 0 || len(suffixes) == 1 && suffixes[0] == "cold"
}

func isCold(symbol string) bool {
	_, suffixes := cutClone(symbol)
	return slices.Contains(suffixes, "cold")
}
