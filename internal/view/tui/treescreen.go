package tui

import (
	"fmt"

	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file draws what surrounds both forms of a tree.

// treeTitle names the tree, and says what share a search has found.
func (m *model) treeTitle() string {
	title := [...]string{treeHome: "Top-down", flameHome: "Flame graph"}[m.home]
	if m.Upwards {
		title = [...]string{treeHome: "Bottom-up", flameHome: "Inverted flame graph"}[m.home]
	}
	if t := m.tree(); t != nil && t.hits != nil && m.search.pattern != nil && m.search.prompt == "" && t.hits.text == m.search.last {
		title += m.theme.accent.on(fmt.Sprintf("  %.2f%% match", m.Measure.Of(t.hits.cost, t.top.Total)))
	}
	return title
}

// frameDetail gives the path to a tree's cursor.
func (m *model) frameDetail(t *tree) string {
	n := t.cursor().last
	figures := fmt.Sprintf("%.2f%% ", m.Measure.Of(t.cursor().first.Total, t.top.Total))
	if m.width >= roomy {
		figures = spell.Path(n.Location.Binary.Path, m.FullPaths) + "  " + samples(t.cursor().first.Total.Samples) + ", " + figures
	}
	return spread(" "+m.crumbs(t.namesTo(n), n.Upwards(), m.width-short.Width(figures)-3), figures, m.width)
}

// drawTreeHome draws a tree as rows or as a flame graph, with the code of its cursor where there is room.
func (m *model) drawTreeHome(a area) []string {
	t := m.tree()
	if t == nil && m.trees.built[m.treeKey()] == nil {
		return note(a, "Reading the call chains…")
	}
	if t == nil {
		return note(a, "This event has no samples.")
	}
	a.height--
	var lines []string
	if m.home == flameHome {
		lines = m.drawFlameHome(t, a)
	} else {
		lines = m.withPreview(a, a.height, 11, func(a area) []string { return m.drawRows(t, a) })
	}
	return append(lines, m.theme.bar.behind(m.frameDetail(t)))
}
