package text

import (
	"slices"

	"github.com/hotasm/hotasm/internal/profile"
)

// ink is the escape sequence that starts a colour.
type ink string

const (
	noInk   ink = ""
	bold    ink = "\x1b[1m"
	faint   ink = "\x1b[2m"
	red     ink = "\x1b[31m"
	green   ink = "\x1b[32m"
	yellow  ink = "\x1b[33m"
	cyan    ink = "\x1b[36m"
	endsInk     = "\x1b[m"
)

func heatInk(percent float64) ink {
	return [...]ink{profile.Cold: noInk, profile.Warm: green, profile.Hot: red}[profile.HeatOf(percent)]
}

// paint colours dst[from:].
func (s *Style) paint(dst []byte, from int, color ink) []byte {
	if !s.Color || color == noInk || from == len(dst) {
		return dst
	}
	return append(slices.Insert(dst, from, []byte(color)...), endsInk...)
}
