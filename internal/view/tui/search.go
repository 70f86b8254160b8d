package tui

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
)

// search is the prompt, which filters the list, or looks through a tree or a function.
type search struct {
	prompt, typed string // no prompt unless the user is typing
	last          string
	pattern       *regexp.Regexp // what to mark, or nil
	direction     int
}

// literal matches text with any run of spaces for each of its own, and in any case unless it has a capital.
func literal(text string) *regexp.Regexp {
	pattern := strings.Join(strings.Fields(regexp.QuoteMeta(text)), " +")
	if text == strings.ToLower(text) {
		pattern = "(?i)" + pattern
	}
	return regexp.MustCompile(pattern)
}

func (m *model) ask(prompt string, direction int) {
	m.search.prompt, m.search.direction = prompt, direction
	m.retype("")
}

// retype acts on the text so far.
func (m *model) retype(text string) {
	const longest = 500
	s := &m.search
	s.typed, s.pattern = strings.ToValidUTF8(text[:min(len(text), longest)], ""), nil
	if m.screen() == inList {
		m.list.filter = s.typed
		m.rank()
	} else if strings.TrimSpace(s.typed) != "" {
		s.pattern = literal(s.typed)
	}
}

// edit handles a key at the prompt.
func (m *model) edit(key tea.KeyPressMsg) {
	switch s := &m.search; key.String() {
	case "enter":
		s.prompt = ""
		if m.screen() != inList {
			if s.pattern != nil {
				s.last = s.typed
			}
			m.find(1)
		}
	case "esc":
		s.prompt = ""
		m.retype("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(s.typed)
		m.retype(s.typed[:len(s.typed)-size])
	case "ctrl+u":
		m.retype("")
	case "up":
		m.focus().move(-1)
		m.moved()
	case "down":
		m.focus().move(1)
		m.moved()
	default:
		if key.Text != "" {
			m.retype(s.typed + printable.String(key.Text))
		}
	}
}

// find goes to the next match, or with a sense of -1 the previous, and wraps around.
func (m *model) find(sense int) {
	s, l, w := &m.search, m.current(), m.focus()
	if s.last == "" {
		m.ask("/", 1)
		return
	}
	s.pattern = literal(s.last)
	if l == nil {
		inTree(func(m *model, t *tree) { m.findFrame(t, sense*s.direction) })(m)
		return
	}
	address := strings.TrimPrefix(strings.ToLower(s.last), "0x")
	matches := func(at int) bool {
		if m.inPane() {
			return s.pattern.MatchString(sourceText(l.outline[at].Text))
		}
		row := l.rows[at]
		addr := l.doc.Insts[row.First].Addr
		label := string(m.asm().AppendLabel(nil, l.doc.Function, addr)) + ":"
		if row.Kind == listing.InstRow && (address == label || address == strconv.FormatUint(uint64(addr), 16)) {
			return true
		}
		return s.pattern.MatchString(m.rowText(l, row, new(theme)))
	}
	for steps := 1; steps <= w.count; steps++ {
		if at := (w.cursor + steps*sense*s.direction + w.count) % w.count; matches(at) {
			w.reveal(at)
			m.moved()
			return
		}
	}
	m.message = "Not found: " + s.last
}

// highlight marks the matches in coloured text, which loses its colours if there are any.
func (m *model) highlight(text string) string {
	if pattern := m.search.pattern; pattern != nil {
		if plain := ansi.Strip(text); pattern.MatchString(plain) {
			return pattern.ReplaceAllStringFunc(plain, m.theme.match.on)
		}
	}
	return text
}
