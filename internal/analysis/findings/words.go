package findings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/short"
)

// number writes n with commas between the thousands.
func number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// counted writes a number of things, such as "1 byte" or "4 bytes".
func counted[N ~int | ~int64 | ~uint8](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(int64(n)) + " " + noun
}

// size writes an estimate of bytes.
func size(bytes int64) string {
	if bytes < 2<<20 {
		return number((bytes+512)>>10) + " KB"
	}
	return number((bytes+1<<19)>>20) + " MB"
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// nameOf returns a global or a field as the source would name it, or "" if there is only a type to go by.
func nameOf(a datatype.Access) string {
	owner := ""
	if a.Global != nil {
		owner = a.Global.Name
	} else if a.Type != nil && a.Type.Kind == debuginfo.Struct {
		owner = strings.TrimPrefix(a.Name(), "struct ")
	}
	if field := a.Field(); owner != "" && field != "" {
		return owner + "." + field
	}
	return owner
}

// of returns " of name", or nothing without one.
func of(name string) string {
	if name == "" {
		return ""
	}
	return " of " + name
}

func verb(e *disasm.Effects) string {
	return [...]string{disasm.Read: "read", disasm.Write: "write", disasm.Read | disasm.Write: "update"}[e.Access]
}

// plainName drops what tells a stub from its function, a version and the parameters.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "@")
	if strings.HasPrefix(name, "operator ") {
		name, _, _ = strings.Cut(name, "(")
	}
	return name
}

// goesBy reports whether a call of a name can mean the function, as "write" means __libc_write and "memset" means
// __memset_avx2_unaligned.
func (f *Function) goesBy(name string) bool {
	own := plainName(f.Name)
	return name != "" && (own == name || strings.HasSuffix(own, "_"+name) || strings.HasPrefix(own, "__"+name+"_"))
}

func functionName(f *Function) string { return short.Alone(f.Name) }

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
