package tui

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/view/text"
	"github.com/hotasm/hotasm/perfdata"
)

// read returns the profile of a recording, with its first event renamed unless the name is empty.
func read(t testing.TB, path, symfs, event string) *profile.Profile {
	t.Helper()
	t.Setenv("DEBUGINFOD_URLS", "")
	rec := testenv.Must(perf.Open(path))
	defer rec.Close()
	rec.Events[0].Name = cmp.Or(event, rec.Events[0].Name)
	images := load.New(rec, load.Options{Symfs: symfs, TrustFiles: true, BuildIDDir: t.TempDir()})
	return testenv.Must(profile.Read(rec, resolve.New(images, new(resolve.Names)), profile.Request{Stacks: true, Branches: true}))
}

func catalogOf(profiles ...*profile.Profile) *listing.Catalog {
	opts := listing.Options{Chain: disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}}, Names: new(resolve.Names), Totals: true}
	return listing.New(profile.Merge(slices.Values(profiles)), nil, opts)
}

func readFixture(t testing.TB, arch, event string) *profile.Profile {
	t.Helper()
	return read(t, testenv.Recording(arch, "perf.data"), testenv.Recording(arch, "symfs"), event)
}

func fixture(t testing.TB) *listing.Catalog {
	t.Helper()
	return catalogOf(readFixture(t, "x86_64", ""))
}

func stacksFixture(t testing.TB, arch string) *listing.Catalog {
	t.Helper()
	return catalogOf(read(t, testenv.Recording("stacks", arch, "perf.data.xz"), testenv.Recording("stacks", arch, "symfs"), ""))
}

// base is where synthesize maps a program.
const base = 0x400000

// synthesize returns the profile of some samples in a program, for hardware that the test machine need not have.
func synthesize(t testing.TB, program string, attr perfdata.Attr, samples ...perfdata.Sample) *listing.Catalog {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	attr.SampleType |= perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldPeriod
	w := perfdata.NewWriter(f, &perfdata.Header{Events: []*perfdata.Event{{Attr: attr}}})
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: base, Size: 1 << 20, Path: program}, perfdata.Origin{})
	for _, s := range samples {
		s.Mode, s.PID, s.TID, s.Period = perfdata.ModeUser, 1, 1, max(s.Period, 1)
		w.WriteSample(&s)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return catalogOf(read(t, f.Name(), "", ""))
}

// user works a browser with no terminal. Background work is finished before the next key, unless the user is hasty.
type user struct {
	t testing.TB
	*model
	quits  int
	saved  map[string]string
	saving sync.Mutex
	// A hasty user's background work runs on other goroutines, of which so many have yet to send their results.
	results chan tea.Msg
	running int
}

func browse(t testing.TB, p *listing.Catalog, changes ...func(*Options)) *user {
	u := &user{t: t, saved: map[string]string{}}
	opts := Options{
		Style:  text.Style{Color: true, Source: true, Arrows: true, Offsets: true, LineNumbers: true, OffsetLevel: 1},
		Finder: &source.Finder{Prefix: testenv.Recording("src"), Strip: 1},
		Save: func(name string, content []byte) error {
			u.saving.Lock()
			defer u.saving.Unlock()
			u.saved[name] = string(content)
			return nil
		},
	}
	for _, change := range changes {
		change(&opts)
	}
	u.model = newModel(p, opts)
	u.run(u.Init())
	u.send(tea.WindowSizeMsg{Width: 120, Height: 40})
	return u
}

func (u *user) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	if u.results == nil {
		u.receive(cmd())
		return
	}
	u.running++
	go func() { u.results <- cmd() }()
}

func (u *user) hurries() { u.results = make(chan tea.Msg) }

// await takes in results until no more than so many are outstanding.
func (u *user) await(outstanding int) {
	for u.running > outstanding {
		u.running--
		u.receive(<-u.results)
	}
}

func (u *user) receive(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			u.run(cmd)
		}
	case tea.QuitMsg:
		u.quits++
	default:
		u.send(msg)
	}
}

func (u *user) send(msg tea.Msg) {
	_, cmd := u.Update(msg)
	u.View()
	u.run(cmd)
}

// keys presses keys, which are named as in the bindings with spaces between them.
func (u *user) keys(names string) *user {
	for name := range strings.FieldsSeq(names) {
		// A key's text is its name.
		u.send(tea.KeyPressMsg{Text: name})
	}
	return u
}

func (u *user) types(text string) *user {
	u.send(tea.PasteMsg{Content: text})
	return u.keys("enter")
}

func (u *user) opens(function string) *user { return u.keys("/").types(function).keys("enter") }

func (u *user) finds(text string) *user { return u.keys("/").types(text) }

// lines returns the screen's text, with runs of blanks as one.
func (u *user) lines() []string {
	lines := strings.Split(ansi.Strip(u.draw()), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return lines
}

func (u *user) text() string { return strings.Join(u.lines(), "\n") }

func (u *user) expect(where, text string, want bool, parts []string) *user {
	u.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != want {
			u.t.Fatalf("%q in %s should be %v:\n%s", part, where, want, ansi.Strip(u.draw()))
		}
	}
	return u
}

func (u *user) sees(parts ...string) *user {
	u.t.Helper()
	return u.expect("the screen", u.text(), true, parts)
}

func (u *user) lacks(parts ...string) *user {
	u.t.Helper()
	return u.expect("the screen", u.text(), false, parts)
}

func (u *user) isIn(title string) *user {
	u.t.Helper()
	return u.expect("the title", u.lines()[0], true, []string{title})
}

func (u *user) isOn(parts ...string) *user {
	u.t.Helper()
	w := u.focus()
	line := u.lines()[w.y+w.cursor-w.top]
	return u.expect("the cursor's row, "+line+",", line, true, parts)
}
