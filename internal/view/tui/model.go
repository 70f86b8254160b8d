package tui

import (
	"slices"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/explain"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// model is the state of the browser. The screen shows the sheet if there is one, or else the last open listing, or
// else the home screen.
type model struct {
	Options
	catalog *listing.Catalog
	builder builder
	names   spell.Names // shortens each name on its own until all are known
	theme   theme
	tinted  bool // the terminal has the colours for a theme that suits its background

	width, height int
	home          home
	list          list
	trees         trees
	open          []*visit
	sheet         *sheet
	search        search

	event  int   // the one that ranks and heats
	group  []int // those that go with it
	events []int // the group if there is room for it, or else the event alone
	syntax disasm.Syntax
	layout layout
	// The switches that text.Style lacks.
	verbatim, positions, types, calls, branches, cycleRange, noMouse, narrowed bool

	hasChains bool
	explained bool // the catalog has its findings
	missed    profile.Costs
	message   string // shown until the next key
	commands  []tea.Cmd
	signal    syscall.Signal
}

// home is the screen from which functions are opened.
type home uint8

const (
	listHome home = iota
	treeHome
	flameHome
)

// layout is where source goes.
type layout uint8

const (
	byWidth layout = iota
	interleaved
	beside
)

// The widths from which there is room for more figures, and for two things side by side.
const roomy, wide = 100, 150

// The messages that work in the background sends.
type (
	told     string
	finished func() // takes in a result
)

// inBackground has work done away from the goroutine that draws, and its result then taken in on that one. The work
// must not touch the model.
func inBackground[T any](m *model, work func() T, then func(T)) {
	m.start(func() tea.Msg {
		result := work()
		return finished(func() { then(result) })
	})
}

func newModel(p *listing.Catalog, opts Options) *model {
	m := &model{Options: opts, catalog: p, syntax: p.Chain.Syntax, calls: p.Children, branches: p.HasBranches(), hasChains: p.Stacks() > 0, types: p.Types}
	m.theme = monochrome()
	if opts.Color {
		m.theme = basic()
	}
	m.positions = opts.LineSums
	m.list.filter = printable.String(opts.Filter)
	m.trees.built = map[treeKey]*tree{}
	if opts.Tree && m.hasChains {
		m.home = treeHome
	}
	for event := range p.Events {
		m.showEvent(event)
		if len(m.list.items) > 0 {
			break
		}
	}
	m.Direct = m.Direct && len(p.Entries) == 1
	if m.Direct {
		m.open = []*visit{{entry: p.Entries[0]}}
	}
	return m
}

// Init implements [tea.Model].
func (m *model) Init() tea.Cmd {
	if m.tinted {
		m.start(tea.RequestBackgroundColor)
	}
	m.survey()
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
	case finished:
		msg()
	case told:
		m.message = string(msg)
	case syscall.Signal:
		m.signal = msg
		m.quit()
	}
	return m, m.settle()
}

// survey works out, one thing after another, what the first screen can do without.
func (m *model) survey() {
	catalog, withSource := m.catalog, m.catalogWithSource()
	examine := func() {
		inBackground(m, func() []*listing.Finding { return explain.Explain(withSource).Findings }, func(found []*listing.Finding) {
			m.catalog = m.catalog.WithFindings(func() []*listing.Finding { return found })
			m.explained = true
		})
	}
	inBackground(m, func() profile.Costs { return catalog.Account(nil).Missed }, func(missed profile.Costs) {
		m.missed = missed
		inBackground(m, func() spell.Names { return spell.NewNames(catalog.Functions()) }, func(names spell.Names) {
			if m.list.inlined == nil { // whose names include these
				m.names = names
			}
			examine()
		})
	})
}

func (m *model) catalogWithSource() *listing.Catalog {
	opts := m.catalog.Options
	opts.Source = m.Finder
	return m.catalog.With(opts)
}

// start has a command run in the background.
func (m *model) start(cmd tea.Cmd) { m.commands = append(m.commands, cmd) }

func (m *model) quit() { m.start(tea.Quit) }

// settle brings the listing in sight up to date with the switches, and returns the work that has been started.
func (m *model) settle() tea.Cmd {
	if m.home != listHome {
		m.settleTree()
	}
	l := m.inSight()
	m.events = m.group
	// A tree, and so a path in it, has the samples of one event.
	if m.figuresWidth() > m.width*2/5 || m.home != listHome && (m.narrowed || m.current() == nil) {
		m.events = []int{m.event}
	}
	if l != nil {
		m.supply(l)
		if l.ready() {
			l.arrange(m.Source && !m.split(), m.event, m.showsCalls())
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

// showsCalls reports whether listings have a column for what ran under each call.
func (m *model) showsCalls() bool { return m.calls || m.home != listHome }

// current returns the listing that is open, or nil at home.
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
	if m.home == listHome {
		return m.list.preview()
	}
	if t := m.tree(); t != nil {
		return m.treePreview(t)
	}
	return nil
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
		return m.homeWindow()
	case m.inPane():
		return &l.pane
	default:
		return &l.window
	}
}

func (m *model) homeWindow() *window {
	switch t := m.tree(); {
	case m.home == listHome:
		return &m.list.window
	case t == nil:
		return new(window)
	case m.home == flameHome:
		return &t.flame.window
	default:
		return &t.rows.window
	}
}

// moved keeps the instructions in step with the source pane, and a tree with its window.
func (m *model) moved() {
	switch t := m.tree(); {
	case m.sheet != nil:
	case m.inPane():
		m.current().followPane(m.event)
	case t == nil || m.current() != nil:
	case m.home == flameHome:
		t.goTo(t.flame.spine[t.flame.cursor].last)
	default:
		t.goTo(t.rows.rows[t.rows.cursor].last)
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
	view.AltScreen = true
	if !m.noMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}
