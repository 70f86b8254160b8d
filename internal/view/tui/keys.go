package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// binding is what some keys do. The help page and the manual list those that have help.
type binding struct {
	keys        string // as bubbletea names them, with spaces between
	where       screens
	act         func(*model)
	label, help string
}

// screens is a set of the states in which keys mean different things.
type screens uint8

const (
	inList   screens = 1 << iota
	inCode           // a function whose code is shown
	inNoCode         // one that is being built, or cannot be
	inSheet
	inRows // of a tree
	inFlame
	inTrees    = inRows | inFlame
	inFunction = inCode | inNoCode
	browsing   = inList | inTrees | inFunction
	anywhere   = browsing | inSheet
)

type keyGroup struct {
	title    string
	bindings []binding
}

func keyGroups() []keyGroup {
	return []keyGroup{{"Moving", movingKeys()}, {"Trees", treeKeys()}, {"Source", sourceKeys()}, {"Code", codeKeys()}, {"Figures", figureKeys()}, {"Other", otherKeys()}}
}

func movingKeys() []binding {
	moving := func(move func(*window)) func(*model) {
		return func(m *model) {
			move(m.focus())
			m.moved()
		}
	}
	const sideways = 16
	return []binding{
		{"up ctrl+p", anywhere, moving(func(w *window) { w.move(-1) }), "↑ ↓", "Move by a row"},
		{"down ctrl+n", anywhere, moving(func(w *window) { w.move(1) }), "", ""},
		{"pgup ctrl+b", anywhere, moving(func(w *window) { w.page(-1) }), "PgUp PgDn Space", "Move by a page"},
		{"pgdown space ctrl+f", anywhere, moving(func(w *window) { w.page(1) }), "", ""},
		{"home g", anywhere, moving(func(w *window) { w.move(-w.count) }), "Home End g G", "Go to the first or last row"},
		{"end G", anywhere, moving(func(w *window) { w.move(w.count) }), "", ""},
		{"[ shift+left", inCode, func(m *model) { m.current().shift = max(m.current().shift-sideways, 0) }, "[ ]", "Scroll sideways"},
		{"] shift+right", inCode, func(m *model) { m.current().shift += sideways }, "", ""},
		{"enter right", inCode, (*model).follow, "Enter →", "Open a function, or follow a jump, call or return"},
		{"enter right a", inList, (*model).chooseItem, "", ""},
		{"enter a", inTrees, (*model).openSelected, "", ""},
		{"enter right", inSheet, (*model).choose, "", ""},
		{"left backspace ctrl+h", inFunction, (*model).back, "← Backspace", "Go back to where you came from"},
		{"H", inCode, func(m *model) { m.cycle(0) }, "H", "Go to the hottest instruction, or down the hot path"},
		{"H", inTrees, inTree(func(_ *model, t *tree) { t.goTo(t.hotEnd(t.cursor().first)) }), "", ""},
		{"tab", inCode, func(m *model) { m.cycle(1) }, "Tab Shift-Tab", "Go through the instructions, hottest first"},
		{"shift+tab", inCode, func(m *model) { m.cycle(-1) }, "", ""},
		{"<", browsing, func(m *model) { m.step(-1) }, "< >", "The previous or next function; the caller or callee"},
		{">", browsing, func(m *model) { m.step(1) }, "", ""},
		{"x", browsing, (*model).findCallers, "x", "List the callers"},
		{"/", inList | inTrees | inCode, func(m *model) { m.ask("/", 1) }, "/ ?", "Search forwards or backwards; filter the list"},
		{"?", inCode, func(m *model) { m.ask("?", -1) }, "", ""},
		{"n", inTrees | inCode, func(m *model) { m.find(1) }, "n N", "Go to the next or previous match"},
		{"N", inTrees | inCode, func(m *model) { m.find(-1) }, "", ""},
	}
}

// inTree makes an action of one that needs the home screen's tree, which may not be there yet.
func inTree(act func(*model, *tree)) func(*model) {
	return func(m *model) {
		if t := m.tree(); t != nil {
			act(m, t)
		}
	}
}

func treeKeys() []binding {
	on := func(act func(*tree)) func(*model) { return inTree(func(_ *model, t *tree) { act(t) }) }
	return []binding{
		{"1", browsing, func(m *model) { m.goHome(listHome, m.Upwards) }, "1", "The list of functions"},
		{"2", browsing, func(m *model) { m.goHome(treeHome, false) }, "2 3", "The top-down tree, or the bottom-up one"},
		{"3", browsing, func(m *model) { m.goHome(treeHome, true) }, "", ""},
		{"4", browsing, func(m *model) { m.goHome(flameHome, m.Upwards && m.home != listHome) }, "4", "The flame graph"},
		{"i", inTrees, func(m *model) { m.goHome(m.home, !m.Upwards) }, "i", "Invert the tree or the flame graph"},
		{"right", inRows, on((*tree).expand), "→ ←", "Go into or out of a row; to the next box"},
		{"left backspace ctrl+h", inRows, on((*tree).ascend), "", ""},
		{"right", inFlame, on(func(t *tree) { t.sideways(1) }), "", ""},
		{"left", inFlame, on(func(t *tree) { t.sideways(-1) }), "", ""},
		{"+ =", inRows, on(func(t *tree) { t.setOpen(t.cursor().last, !t.open[t.cursor().last]) }), "+ -", "Open or close a row; zoom in or out"},
		{"-", inRows, on((*tree).collapse), "", ""},
		{"+ =", inFlame, on(func(t *tree) { t.zoomTo(len(t.path)) }), "", ""},
		{"- backspace ctrl+h", inFlame, on((*tree).zoomOut), "", ""},
		{"F", browsing, (*model).toggleNarrowed, "F", "Narrow the code to the samples of this path"},
		{"F", inSheet, (*model).chooseNarrowed, "", ""},
		{"I", inList, (*model).toggleInlinedFunctions, "I", "Inlined functions in the list, or in the trees"},
		{"I", inTrees, (*model).toggleInlinedFrames, "", ""},
		{"z", inTrees, inTree((*model).foldRun), "", ""},
		{"Z", inTrees, on((*tree).foldAll), "", ""},
	}
}

func sourceKeys() []binding {
	return []binding{
		{"s", browsing, (*model).toggleSource, "s", "Show or hide source"},
		{"v", inCode, (*model).togglePane, "v", "Put source in a pane, or between the instructions"},
		{"w", inCode, func(m *model) { m.current().paneHasKeys = m.split() && !m.inPane() }, "w", "Move to the other pane"},
		{"z", inCode, (*model).fold, "z Z", "Fold or unfold this inlined call or library run, or all"},
		{"Z", inCode, (*model).foldAll, "", ""},
		{"k", browsing, func(m *model) { flip(&m.LineNumbers) }, "k", "Line numbers"},
		{"l", browsing, func(m *model) { flip(&m.positions) }, "l", "Each instruction's full source location"},
	}
}

func codeKeys() []binding {
	return []binding{
		{"o", browsing, func(m *model) { flip(&m.verbatim) }, "o", "The disassembler's form, or the simplified one"},
		{"O", browsing, func(m *model) { m.OffsetLevel = m.OffsetLevel%3 + 1 }, "O", "Label jump targets, then calls too, then all"},
		{"f", browsing, func(m *model) { flip(&m.Offsets) }, "f", "Offsets or full addresses"},
		{"j", browsing, func(m *model) { flip(&m.Arrows) }, "j", "Jump arrows"},
		{"J", browsing, func(m *model) { flip(&m.JumpCounts) }, "J", "The number of jumps to each label"},
		{"R", browsing, func(m *model) { flip(&m.RawBytes) }, "R", "Raw bytes"},
		{"M", browsing, (*model).toggleSyntax, "M", "AT&T or Intel syntax"},
		{"T", browsing, func(m *model) { flip(&m.types) }, "T", "Data types"},
	}
}

func figureKeys() []binding {
	return []binding{
		{"t", browsing, func(m *model) { m.Value = (m.Value + 1) % 3 }, "t", "Percent, then period, then samples"},
		{"p", browsing, func(m *model) { flip(&m.Measure.Global) }, "p", "Percent of the function, or of everything"},
		{"b", browsing, func(m *model) { flip(&m.Measure.Hits) }, "b", "Percent of the period, or of the samples"},
		{"e", browsing, (*model).nextEvent, "e", "The next event"},
		{"C", browsing, (*model).toggleCalls, "C", "The cost of calls; rank functions with it"},
		{"B", browsing, func(m *model) { m.branches = m.needBranches() && !m.branches }, "B", "Branch columns"},
		{"c", browsing, (*model).toggleCycleRange, "c", "The least and most cycles"},
		{"r", browsing, (*model).showMispredictions, "r", "Rank the branches by mispredictions"},
		{"E", browsing, (*model).showFindings, "E", "Why the hot code is slow"},
	}
}

func otherKeys() []binding {
	return []binding{
		{"u", browsing, (*model).showMisses, "u", "Samples that are not annotated, and warnings"},
		{"W", browsing, (*model).showWholeNames, "W", "The whole names of what is under the cursor"},
		{"P", inCode, (*model).print, "P", "Print to FUNCTION.annotation"},
		{"m", anywhere, (*model).toggleMouse, "m", "Leave the mouse to the terminal, or take it back"},
		{"h f1", browsing, (*model).showHelp, "h", "This page"},
		{"?", inList | inTrees, (*model).showHelp, "", ""},
		{"q esc", inFunction, (*model).leave, "q Esc", "Leave the function; quit from the list or a tree"},
		{"q esc left backspace h u x r E W", inSheet, func(m *model) { m.sheet = nil }, "", ""},
		{"q", inList | inTrees, (*model).quit, "", ""},
		{"esc", inList, (*model).unfilterOrQuit, "", ""},
		{"esc", inTrees, (*model).unmarkOrList, "", ""},
		{"ctrl+c", anywhere, (*model).quit, "Ctrl-C", "Quit"},
		{"ctrl+z", anywhere, func(m *model) { m.start(tea.Suspend) }, "Ctrl-Z", "Suspend"},
		{"ctrl+l", anywhere, func(m *model) { m.start(tea.ClearScreen) }, "Ctrl-L", "Redraw"},
	}
}

func (m *model) screen() screens {
	switch l := m.current(); {
	case m.sheet != nil:
		return inSheet
	case l == nil:
		return [...]screens{listHome: inList, treeHome: inRows, flameHome: inFlame}[m.home]
	case l.ready():
		return inCode
	}
	return inNoCode
}

func (m *model) press(key tea.KeyPressMsg) {
	if name := key.String(); m.search.prompt != "" && name != "ctrl+c" && name != "ctrl+z" {
		m.edit(key)
	} else {
		m.obey(name)
	}
}

func (m *model) obey(key string) {
	for _, group := range keyGroups() {
		for _, b := range group.bindings {
			if b.where&m.screen() != 0 && slices.Contains(strings.Fields(b.keys), key) {
				b.act(m)
				return
			}
		}
	}
}
