package tui

import tea "charm.land/bubbletea/v2"

// windowAt returns the window at a point of the screen, or nil. In a function, that window gets the keys.
func (m *model) windowAt(x, y int) *window {
	switch l := m.inSight(); {
	case m.tooSmall():
	case m.sheet != nil || m.current() == nil && m.homeWindow().holds(x, y):
		return m.focus()
	case l == nil || !l.ready():
	case m.split() && l.pane.holds(x, y):
		l.paneHasKeys = true
		return &l.pane
	case l.holds(x, y), l.holds(x-1, y):
		l.paneHasKeys = false
		return &l.window
	}
	return nil
}

func (m *model) turn(mouse tea.Mouse) {
	rows := 3
	if mouse.Button == tea.MouseWheelUp {
		rows = -rows
	} else if mouse.Button != tea.MouseWheelDown {
		return
	}
	if m.sheet != nil {
		m.sheet.move(rows)
	} else if w := m.windowAt(mouse.X, mouse.Y); w != nil {
		w.scroll(rows)
		m.moved()
	}
}

// click selects a row, or acts on it if it is selected already.
func (m *model) click(mouse tea.Mouse) {
	if m.search.prompt != "" || m.sheet != nil && m.sheet.choices == nil || mouse.Button != tea.MouseLeft {
		return
	}
	if t := m.tree(); t != nil && m.screen() == inFlame && t.flame.holds(mouse.X, mouse.Y) {
		m.clickBox(t, t.flame.boxAt(mouse.X, mouse.Y))
		return
	}
	focus := m.focus()
	w := m.windowAt(mouse.X, mouse.Y)
	if w == nil {
		return
	}
	switch y := mouse.Y - w.y; {
	case y < 0 || y >= w.height || w.top+y >= w.count:
	case mouse.X >= w.x+w.width:
		w.reveal(m.inSight().stripRow(y))
	case w == focus && w.top+y == w.cursor && m.screen() == inRows:
		m.obey("+")
	case w == focus && w.top+y == w.cursor:
		m.obey("enter")
	case m.current() == nil && w != focus:
		w.cursor = w.top + y
		m.openSelected()
	default:
		w.cursor = w.top + y
		m.moved()
	}
}

// clickBox selects a box, which may be nil. A second click zooms to it, and a third opens its code.
func (m *model) clickBox(t *tree, b *box) {
	switch {
	case b == nil:
	case b.limb != t.cursor():
		t.goTo(b.last)
	case t.flame.zoom != b.last:
		t.zoomTo(len(t.path))
	default:
		m.openFrame(t)
	}
}
