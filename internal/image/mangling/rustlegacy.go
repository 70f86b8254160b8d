package mangling

import (
	"strconv"
	"strings"
	"unicode"
)

const rustHashLength = len("17h0123456789abcdefE")

// IsLegacyRust recognises Rust's older scheme, which is C++'s with a hash as the last component.
func IsLegacyRust(name string) bool {
	if len(name) <= len("_ZN")+rustHashLength || !strings.HasPrefix(name, "_ZN") {
		return false
	}
	hash, ok := strings.CutPrefix(name[len(name)-rustHashLength:], "17h")
	return ok && strings.TrimLeft(hash, hexDigits) == "E"
}

// LegacyRust returns the path, without its hash, of a name that [IsLegacyRust].
func LegacyRust(name string) (string, bool) {
	p := parser{name: name[len("_ZN") : len(name)-rustHashLength]}
	for !p.failed && p.at < len(p.name) {
		if p.at > 0 {
			p.write("::")
		}
		rest := p.take(p.count())
		if strings.HasPrefix(rest, "_$") {
			rest = rest[1:]
		}
		for rest != "" {
			var text string
			text, rest = cutLegacy(rest)
			p.write(text)
		}
	}
	return p.result()
}

// cutLegacy decodes the start of a component: an escape, or what comes before the next.
func cutLegacy(s string) (text, rest string) {
	if rest, ok := strings.CutPrefix(s, ".."); ok {
		return "::", rest
	}
	if s[0] != '$' {
		end := 1 + strings.IndexAny(s[1:], "$.")
		if end == 0 {
			return s, ""
		}
		return s[:end], s[end:]
	}
	code, rest, closed := strings.Cut(s[1:], "$")
	const codes, chars = "SP BP RF LT GT LP RP", "@*&<>()"
	if i := strings.Index(codes, code); closed && len(code) == 2 && i%3 == 0 {
		return chars[i/3:][:1], rest
	}
	if closed && code == "C" {
		return ",", rest
	}
	number, isUnicode := strings.CutPrefix(code, "u")
	char, err := strconv.ParseUint(number, 16, 21)
	if !closed || !isUnicode || err != nil || unicode.IsControl(rune(char)) {
		return s, ""
	}
	return string(rune(char)), rest
}
