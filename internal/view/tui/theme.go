package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/profile"
)

// ink is the parameters of an escape sequence that sets colours and attributes.
type ink string

const (
	bold    ink = "1"
	reverse ink = "7"
	endsInk     = "\x1b[m"
)

// on colours some text.
func (k ink) on(text string) string {
	if k == "" || text == "" {
		return text
	}
	return "\x1b[" + string(k) + "m" + text + endsInk
}

// behind gives coloured text a background. Reversed text loses its own colours, which would make a patchwork.
func (k ink) behind(text string) string {
	switch k {
	case "":
		return text
	case reverse:
		return k.on(ansi.Strip(text))
	}
	return k.on(strings.ReplaceAll(text, endsInk, "\x1b[0;"+string(k)+"m"))
}

// theme gives each part of the screen its ink. The zero value has none.
type theme struct {
	heat                                   [3]ink // by profile.Heat
	faint, source, accent, remark, warning ink
	loop                                   [3]ink // by depth, in turn
	match                                  ink
	bar, cursor, linked                    ink // backgrounds
}

func (t *theme) heatOf(percent float64) ink { return t.heat[profile.HeatOf(percent)] }

func monochrome() theme {
	return theme{heat: [3]ink{profile.Hot: bold}, faint: "2", source: "2", accent: bold, match: "1;4", bar: reverse, cursor: reverse, linked: "4"}
}

// basic keeps to the terminal's own colours, which suit its background whatever that is.
func basic() theme {
	t := monochrome()
	t.heat, t.loop = [3]ink{"", "32", "1;31"}, [3]ink{"36", "35", "33"}
	t.source, t.accent, t.remark, t.warning, t.match, t.linked = "36", "1;35", "35", "33", "30;43", bold
	return t
}

// tinted is for a terminal that has 256 colours and has said what its background is.
func tinted(dark bool) theme {
	pick := func(lead, onDark, onLight ink) ink {
		if dark {
			return lead + onDark
		}
		return lead + onLight
	}
	const fore, strong, back = "38;5;", "1;38;5;", "48;5;"
	return theme{
		heat:  [3]ink{"", pick(fore, "114", "28"), pick(strong, "203", "160")},
		loop:  [3]ink{pick(fore, "73", "30"), pick(fore, "176", "127"), pick(fore, "179", "130")},
		faint: pick(fore, "245", "243"), source: pick(fore, "110", "25"), accent: pick(strong, "81", "26"),
		remark: pick(fore, "183", "91"), warning: pick(fore, "221", "130"), match: "38;5;16;48;5;221",
		bar: pick(back, "236", "253"), cursor: pick(back, "238", "153"), linked: pick(back, "236", "255"),
	}
}
