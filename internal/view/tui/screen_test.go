package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

const hostile = "../\x1b]0;owned\a\x1b[2J\r\n\u202e\x9b日本語\xff"

func write(t testing.TB, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Whatever is pressed, at whatever size and however soon, the screen is full, holds only text and colours, and nothing panics.
func TestRandomUse(t *testing.T) {
	var keys []string
	for _, group := range keyGroups() {
		for _, b := range group.bindings {
			keys = append(keys, strings.Fields(b.keys)[0])
		}
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "workload.c"), []byte(strings.Repeat(strings.ReplaceAll(hostile, "\r\n", "")+"\n", 200)))
	colors := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for seed, arch := range []string{"x86_64", "arm64", "s390x"} {
		p := stacksFixture(t, arch)
		if seed == 0 {
			p = catalogOf(p.Profile, readFixture(t, arch, "task-clock"))
		}
		p.Events[0].Name = hostile
		p.Entries[0].Image.Name = hostile
		for _, e := range p.Entries {
			e.Symbol.Name += hostile
		}
		u := browse(t, p, func(o *Options) { o.Title, o.Finder = hostile, &source.Finder{Prefix: dir, Strip: 1} })
		u.theme = []theme{tinted(true), basic(), monochrome()}[seed]
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		if seed == 1 {
			u.hurries()
		}
		for range 1000 {
			u.await(random.IntN(8))
			switch mouse := (tea.Mouse{X: random.IntN(u.width), Y: random.IntN(u.height), Button: tea.MouseLeft}); random.IntN(40) {
			case 0:
				u.send(tea.WindowSizeMsg{Width: 1 + random.IntN(200), Height: 1 + random.IntN(40)})
			case 1, 2, 3:
				u.send(tea.MouseClickMsg(mouse))
			case 4, 5:
				mouse.Button = tea.MouseWheelUp + tea.MouseButton(random.IntN(2))
				u.send(tea.MouseWheelMsg(mouse))
			case 6:
				u.types(hostile[:random.IntN(len(hostile))])
			case 9:
				u.keys("/").types([]string{"leaf", "e", "wrapped"}[random.IntN(3)])
			case 7, 8:
				u.keys("esc enter")
			default:
				u.keys(keys[random.IntN(len(keys))])
			}
			lines := strings.Split(colors.ReplaceAllString(u.draw(), ""), "\n")
			for _, line := range lines {
				if short.Width(line) != u.width || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }) {
					t.Fatalf("%s, %d columns: %q", arch, u.width, line)
				}
			}
			if len(lines) != u.height && len(lines) != 1 {
				t.Fatalf("%s: %d lines on a screen of %d", arch, len(lines), u.height)
			}
		}
		u.await(0)
		for name := range u.saved {
			if !filepath.IsLocal(name) || strings.ContainsAny(name, "/\x1b\n") {
				t.Errorf("printed to %q", name)
			}
		}
	}
}

func TestBinaryChangesWhileOpen(t *testing.T) {
	program, err := os.ReadFile(workloadProgram())
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range [][]byte{nil, program[:len(program)/2], make([]byte, len(program)+1)} {
		path := write(t, filepath.Join(t.TempDir(), "workload"), program)
		u := browse(t, synthesize(t, path, perfdata.Attr{}, perfdata.Sample{IP: loadKey, Period: 2}, perfdata.Sample{IP: hashLoop}))
		u.keys("enter T")
		write(t, path, content)
		u.keys("down up v").sees("struct node +0x8").keys("M").sees("the file changed", "add 0x8(%rdi),%rax")
		u.keys(">").sees("cannot be shown", "changed").keys("tab z enter q").isOn("hash_loop")
	}
}

func TestNoColor(t *testing.T) {
	u := browse(t, fixture(t), func(o *Options) { o.Color = false }).keys("enter T v")
	if color := regexp.MustCompile(`[\[;][349][0-9][;m]`).FindString(strings.ReplaceAll(u.draw(), endsInk, "")); color != "" {
		t.Errorf("the screen has the colour %q", color)
	}
	if !strings.Contains(strings.Split(u.draw(), "\n")[u.focus().y+u.focus().cursor-u.focus().top], "\x1b[7m") {
		t.Error("the cursor cannot be seen")
	}
}

// large returns the profile of a function of over 20,000 instructions, with inlined calls throughout.
func large(b *testing.B) *listing.Catalog {
	var code strings.Builder
	code.WriteString("volatile int v;\nstatic inline __attribute__((always_inline)) void f(int n) { if (v > n) v += n; }\nvoid _start(void) { for (;;) {\n")
	for n := range 2500 {
		fmt.Fprintf(&code, "f(%d);\n", n)
	}
	program := filepath.Join(b.TempDir(), "large")
	testenv.Run(b, "gcc", "-g", "-static", "-nostdlib", "-o", program, write(b, program+".c", []byte(code.String()+"}}\n")))
	var samples []perfdata.Sample
	for offset := uint64(0x1000); offset < 0x11000; offset += 16 {
		samples = append(samples, perfdata.Sample{IP: base + offset})
	}
	return synthesize(b, program, perfdata.Attr{}, samples...)
}

func BenchmarkLargeFunction(b *testing.B) {
	p := large(b)
	open := func() *user {
		return browse(b, p, func(o *Options) { o.Direct, o.Finder = true, new(source.Finder) })
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			b.ReportMetric(float64(len(open().current().doc.Insts)), "instructions")
		}
	})
	for _, c := range []struct{ name, setUp, keys string }{
		{"scroll", "", "down"}, {"scroll with the pane", "v", "down"}, {"fold", "v", "Z"}, {"search in vain", "/ ! enter", "n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			u := open().keys(c.setUp)
			for b.Loop() {
				u.keys(c.keys)
			}
		})
	}
}
