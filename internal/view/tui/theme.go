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
	heat                                            [3]ink // by profile.Heat
	faint, source, accent, remark, warning, library ink
	loop                                            [3]ink // by depth, in turn
	match                                           ink
	bar, cursor, linked                             ink // backgrounds
	flame                                           flameInks
}

// flameInks are those of boxes. Neighbours take the two shades of a kind in turn.
type flameInks struct {
	own, library, kernel [2]ink
	cut, match, cursor   ink
}

func (t *theme) heatOf(percent float64) ink { return t.heat[profile.HeatOf(percent)] }

func monochrome() theme {
	return theme{
		heat: [3]ink{profile.Hot: bold}, faint: "2", source: "2", library: "2", accent: bold, match: "1;4", bar: reverse, cursor: reverse, linked: "4",
		flame: flameInks{own: [2]ink{"4", "4"}, library: [2]ink{"2;4", "2;4"}, kernel: [2]ink{"2;4", "2;4"}, cut: "3;4", match: "1;4", cursor: reverse},
	}
}

// basic keeps to the terminal's own colours, which suit its background whatever that is.
func basic() theme {
	t := monochrome()
	t.heat, t.loop = [3]ink{"", "32", "1;31"}, [3]ink{"36", "35", "33"}
	t.source, t.accent, t.remark, t.warning, t.match, t.linked = "36", "1;35", "35", "33", "30;43", bold
	t.flame = flameInks{
		own: [2]ink{"30;43", "30;103"}, library: [2]ink{"30;46", "30;106"}, kernel: [2]ink{"30;42", "30;102"},
		cut: "97;41", match: "97;45", cursor: "1;97;44",
	}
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
	const box = "38;5;16;" + back
	return theme{
		heat:  [3]ink{"", pick(fore, "114", "28"), pick(strong, "203", "160")},
		loop:  [3]ink{pick(fore, "73", "30"), pick(fore, "176", "127"), pick(fore, "179", "130")},
		faint: pick(fore, "245", "243"), source: pick(fore, "110", "25"), accent: pick(strong, "81", "26"),
		remark: pick(fore, "183", "91"), warning: pick(fore, "221", "130"), match: "38;5;16;48;5;221",
		bar: pick(back, "236", "253"), cursor: pick(back, "238", "153"), linked: pick(back, "236", "255"), library: pick(fore, "109", "66"),
		flame: flameInks{
			own: [2]ink{box + "215", box + "222"}, library: [2]ink{box + "110", box + "152"}, kernel: [2]ink{box + "150", box + "187"},
			cut: box + "210", match: box + "213", cursor: "1;38;5;231;48;5;26",
		},
	}
}
