package tui

import (
	"slices"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
)

// model is the state of the browser. The screen shows the sheet if there is one, or else the last open listing, or
// else the list.
type model struct {
	Options
	catalog *listing.Catalog
	builder builder
	theme   theme
	tinted  bool // the terminal has the colours for a theme that suits its background

	width, height int
	list          list
	open          []*visit
	sheet         *sheet
	search        search

	event  int   // the one that ranks and heats
	group  []int // those that go with it
	events []int // the group if there is room for it, or else the event alone
	syntax disasm.Syntax
	layout layout
	// The switches that text.Style lacks.
	verbatim, positions, types, calls, branches, cycleRange, noMouse bool

	hasChains bool
	missed    profile.Costs
	message   string // shown until the next key
	commands  []tea.Cmd
	signal    syscall.Signal
}

// layout is where source goes.
type layout uint8

const (
	byWidth layout = iota
	interleaved
	beside
)

// wide is the width from which two things fit side by side.
const wide = 150

// The messages that work in the background sends.
type (
	told     string
	surveyed profile.Costs // the samples that are on no instruction
)

func newModel(p *listing.Catalog, opts Options) *model {
	m := &model{Options: opts, catalog: p, syntax: p.Chain.Syntax, calls: p.Children, branches: p.HasBranches(), hasChains: p.Stacks() > 0, types: p.Types}
	if m.theme = monochrome(); opts.Color {
		m.theme = basic()
	}
	m.positions = opts.LineSums
	for event := range p.Events {
		if m.showEvent(event); len(m.list.entries) > 0 {
			break
		}
	}
	if m.Direct = m.Direct && len(p.Entries) == 1; m.Direct {
		m.open = []*visit{{entry: p.Entries[0]}}
	}
	return m
}

// Init implements [tea.Model].
func (m *model) Init() tea.Cmd {
	if m.tinted {
		m.start(tea.RequestBackgroundColor)
	}
	m.start(func() tea.Msg { return surveyed(m.catalog.Account(nil).Missed) })
	return m.settle()
}

// Update implements [tea.Model].
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		if m.tinted {
			m.theme = tinted(msg.IsDark())
		}
	case tea.KeyPressMsg:
		m.message = ""
		m.press(msg)
	case tea.PasteMsg:
		if m.search.prompt != "" {
			m.retype(m.search.typed + printable.String(msg.Content))
		}
	case tea.MouseWheelMsg:
		m.turn(msg.Mouse())
	case tea.MouseClickMsg:
		m.message = ""
		m.click(msg.Mouse())
	case *document:
		m.builder.receive(msg)
	case callersFound:
		m.showCallers(msg)
	case surveyed:
		m.missed = profile.Costs(msg)
		m.start(m.demangle)
	case told:
		m.message = string(msg)
	case syscall.Signal:
		m.signal = msg
		m.quit()
	}
	return m, m.settle()
}

// demangle spells every name ahead of the first filter, which needs them all.
func (m *model) demangle() tea.Msg {
	for _, e := range m.catalog.Entries {
		e.Name()
	}
	return nil
}

// start has a command run in the background.
func (m *model) start(cmd tea.Cmd) { m.commands = append(m.commands, cmd) }

func (m *model) quit() { m.start(tea.Quit) }

// settle brings the listing in sight up to date with the switches, and returns the work that has been started.
func (m *model) settle() tea.Cmd {
	if m.events = m.group; m.figuresWidth() > m.width*2/5 {
		m.events = []int{m.event}
	}
	if l := m.inSight(); l != nil {
		if m.supply(l); l.ready() {
			l.arrange(m.Source && !m.split(), m.event, m.calls)
		}
		if m.split() && l.outline == nil {
			l.makeOutline()
			l.pane.centre = true
		}
	}
	commands := m.commands
	m.commands = nil
	return tea.Batch(commands...)
}

// current returns the listing that is open, or nil in the list.
func (m *model) current() *visit {
	if len(m.open) == 0 {
		return nil
	}
	return m.open[len(m.open)-1]
}

// inSight returns the listing that is open or previewed, or nil.
func (m *model) inSight() *visit {
	if l := m.current(); l != nil {
		return l
	}
	return m.list.preview()
}

// split reports whether source has a pane of its own.
func (m *model) split() bool {
	l := m.current()
	return l != nil && l.ready() && len(l.doc.Frames) > 0 && m.Source && (m.layout == beside || m.layout == byWidth && m.width >= wide && l.doc.hasText)
}

// inPane reports whether the keys move through the source pane.
func (m *model) inPane() bool { return m.split() && m.current().paneHasKeys }

// focus returns the window that the keys move through.
func (m *model) focus() *window {
	switch l := m.current(); {
	case m.sheet != nil:
		return &m.sheet.window
	case l == nil:
		return &m.list.window
	case m.inPane():
		return &l.pane
	default:
		return &l.window
	}
}

// moved keeps the instructions in step with the source pane.
func (m *model) moved() {
	if m.sheet == nil && m.inPane() {
		m.current().followPane(m.event)
	}
}

func (m *model) showEvent(event int) {
	m.event, m.group = event, []int{event}
	for _, set := range m.EventSets(m.catalog) {
		if slices.Contains(set, event) {
			m.group = set
		}
	}
	m.rank()
}

// View implements [tea.Model].
func (m *model) View() tea.View {
	view := tea.NewView(m.draw())
	if view.AltScreen = true; !m.noMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}
