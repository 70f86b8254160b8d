package mangling

import (
	"encoding/hex"
	"strings"
)

// IsOCaml reports whether a name is that of something in an OCaml module. The runtime's own start with caml_.
func IsOCaml(name string) bool {
	return len(name) > 4 && name[:4] == "caml" && isUpper(name[4]) && (strings.Contains(name, "__") || strings.Contains(name, "."))
}

// OCaml returns Module.function_N for a name that [IsOCaml].
func OCaml(name string) string {
	p := parser{name: strings.TrimPrefix(name, "caml")}
	for p.at < len(p.name) {
		if p.eat("__") {
			p.write(".")
			continue
		}
		text := p.take(1)
		if text == "$" && len(p.name)-p.at >= 2 {
			if char, err := hex.DecodeString(p.name[p.at:][:2]); err == nil {
				text = string(char)
				p.take(2)
			}
		}
		p.write(text)
	}
	return string(p.out)
}
