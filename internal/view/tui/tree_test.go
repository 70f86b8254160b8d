package tui

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/perfdata"
)

// The counts here are those of perf script's chains. Of 611 samples, leaf has 53 under big, whose chains are cut, 48
// under saves, 44 under variable, 43 under last, 42 under recurse, 41 under plain and 39 under wrapped.

func inSamples(o *Options) { o.Value = spell.Samples }

func stacks(t *testing.T) *user { return browse(t, stacksFixture(t, "x86_64"), inSamples) }

func (u *user) isOnBox(name string) *user {
	u.t.Helper()
	return u.expect("the cursor's box", u.draw(), true, []string{"\x1b[" + string(u.theme.flame.cursor) + "m▏" + name})
}

// boxWidth returns the columns of the cursor's box.
func (u *user) boxWidth() int {
	return short.Width(regexp.MustCompile("\x1b\\[" + string(u.theme.flame.cursor) + "m(▏[^\x1b]*)").FindStringSubmatch(u.draw())[1])
}

func TestTreesAreBuiltInTheBackgroundWhenAskedFor(t *testing.T) {
	u := stacks(t)
	if len(u.trees.built) != 0 {
		t.Error("a tree was built for the first screen")
	}
	_, work := u.Update(tea.KeyPressMsg{Text: "2"})
	u.sees("Reading the call chains").keys("down right enter F z 4 2").run(work)
	u.isIn("Top-down").sees("▾ main")
	workload(t).keys("2").sees("no call chains").isOn("walk_list")
}

func TestTopDownRemembersThePath(t *testing.T) {
	// The four samples in wrapped's own code were caused by outer, and three in outer's by wrapped.
	u := stacks(t).keys("2").finds("outer").isOn("55 13", "outer").keys("right right").isOn("42 3", "wrapped inlined")
	u.keys("right right").isOn("39 39", "leaf").sees("main › outer › wrapped › leaf")
	u.keys("left left left").isOn("main").keys("right right right").isOn("39 39", "leaf")
	u.keys("enter").isIn("leaf").keys("<").isIn("outer").isOn("39", "call leaf").sees("calls 70.9%")
	u.keys("<").isIn("main").isOn("55", "call outer").keys("> >").isIn("leaf").keys("q").isOn("39 39", "leaf")
	u.keys("I").lacks("wrapped inlined").isOn("leaf")
}

func TestPathNarrowsTheListing(t *testing.T) {
	u := stacks(t).keys("3").isOn("310", "leaf").keys("right down down").isOn("48", "saves")
	u.keys("enter").isIn("saves").isOn("48", "call leaf").keys("F").isIn("leaf").isIn("on this path 48 samples").sees("leaf ‹ saves")
	u.keys("q down").sees("on this path 44 samples").keys("F").lacks("on this path")
	u.keys("1").opens("leaf").keys("F").sees("No path leads here").keys("x down").isOn("48 saves+").keys("F").isIn("on this path 48 samples")
	u.keys("F").isIn("310 samples")
}

// recurse has 13 samples at its sixth level, 10 at each of the three above, 7 at the second and 18 at the first.
func TestFollowedCallsNarrowAtTheirDepth(t *testing.T) {
	u := stacks(t).keys("2").finds("recurse").keys("enter F")
	for _, want := range []uint64{68, 50, 43, 33, 23, 13} {
		if got := u.current().figured().Costs.Samples(); got != want {
			t.Errorf("%d samples at %q, want %d", got, u.current().route.names, want)
		}
		u.finds("call recurse").keys("enter")
	}
	u.keys("q").finds("call leaf").keys("enter").isIn("on this path 42 samples")
}

func TestCutChainsHaveAMarkedRoot(t *testing.T) {
	u := stacks(t).keys("2").finds("big")
	for !strings.Contains(u.text(), "too small] › big") && u.tree().hits.at == 0 {
		u.keys("n")
	}
	u.isOn("63 10", "big").keys("left").isOn("[stack dump too small]").keys("enter").sees("--call-graph dwarf,65528")
}

func TestTreeOpensAtTheFunctionInSight(t *testing.T) {
	stacks(t).opens("variable").keys("2").isOn("74 30", "variable").keys("3").isOn("30", "variable").keys("down").isOn("30", "main")
}

func TestFlameGraph(t *testing.T) {
	u := stacks(t).keys("4").finds("saves").isOnBox("saves").isIn("17.02% match")
	if got, want := u.boxWidth(), 104*u.width/611; got != want && got != want+1 {
		t.Errorf("the box is %d columns wide, want %d", got, want)
	}
	u.keys("left").isOnBox("recurse").keys("right right").isOnBox("variable").keys("down").isOnBox("leaf").sees("44 samples")
	u.keys("up up").isOnBox("main").keys("down").isOnBox("variable").keys("+ down").lacks("▏saves")
	if got := u.boxWidth(); got != 71 { // 44 of 74
		t.Errorf("zoomed, the box is %d columns wide", got)
	}
	u.keys("-").sees("▏saves").keys("2").isOn("44 44", "leaf").keys("4 i").isIn("Inverted").isOnBox("leaf")

	lines := strings.Split(ansi.Strip(u.draw()), "\n")
	y := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "▏big") })
	click := tea.MouseClickMsg{X: 1, Y: y, Button: tea.MouseLeft}
	for range 3 {
		u.send(click)
	}
	u.isIn("big").isOn("call leaf")
}

func TestFlameGraphZoomsToAThinBox(t *testing.T) {
	p := profiletest.Read(profiletest.Everything, profiletest.Of("main;run 5000", "main;parse 20", "main;parse;memcpy 2")...)
	browse(t, catalogOf(p)).keys("4").lacks("▏parse").finds("memcpy").isOnBox("memcpy").keys("esc esc").isOnBox("main").sees("▏run")
}

func TestIndirectCallListsWhatRanUnderIt(t *testing.T) {
	const afterIndirectCall = base + 0x1012
	under := func(ip uint64) perfdata.Sample {
		return perfdata.Sample{IP: ip, Callchain: []uint64{ip, afterIndirectCall}}
	}
	p := synthesize(t, workloadProgram(), perfdata.Attr{SampleType: perfdata.FieldCallchain}, under(loadKey), under(hashLoop), under(loadKey), under(loadKey))
	u := browse(t, p).keys("C").opens("_init").isOn("call *%rax", "→ 75% walk_list, 25% hash_loop")
	u.keys("enter").isOn("75.00 walk_list").keys("down").isOn("25.00 hash_loop").keys("enter").isIn("hash_loop").sees("_init › hash_loop")
	u.keys("left").isOn("call *%rax")
}

// inLibrary returns the profile of a program whose two samples are in three functions inlined from a dependency.
func inLibrary(t *testing.T) *listing.Catalog {
	dir := t.TempDir()
	testenv.Run(t, "mkdir", filepath.Join(dir, "vendor"))
	write(t, filepath.Join(dir, "vendor", "library.h"), []byte(`#define INLINE static inline __attribute__((always_inline))
INLINE void inner(void) { __asm__ volatile("hlt"); }
INLINE void middle(void) { inner(); }
INLINE void entrance(void) { middle(); }
`))
	program := filepath.Join(dir, "program")
	code := write(t, program+".c", []byte("#include \"vendor/library.h\"\nvoid work(void) {\nentrance();\n}\nvoid _start(void) { work(); }\nvoid more(void) { entrance(); }\n"))
	testenv.Run(t, "clang-19", "--target=x86_64-linux-gnu", "-fuse-ld=lld", "-Wl,--image-base=0x400000,-Ttext=0x401000,-z,separate-code",
		"-g", "-O1", "-fno-inline-functions", "-fno-optimize-sibling-calls", "-static", "-nostdlib", "-o", program, code)
	const work, afterCall, more = base + 0x1000, base + 0x1016, base + 0x1020
	return synthesize(t, program, perfdata.Attr{Type: perfdata.PMURaw, SampleType: perfdata.FieldCallchain},
		perfdata.Sample{IP: work, Period: 3, Callchain: []uint64{work, afterCall}}, perfdata.Sample{IP: more, Callchain: []uint64{more}})
}

func TestRunsOfLibraryFramesFold(t *testing.T) {
	u := browse(t, inLibrary(t), func(o *Options) { o.Finder = new(source.Finder) })
	u.keys("enter").sees("3 entrance();", "⋯ entrance").lacks("inner();").keys("z").sees("{ inner(); }")
	u.keys("M").sees("{ inner(); }").keys("z q 2 down").isOn("entrance ⋯ inner +1").lacks("middle inlined")
	u.keys("z").isOn("entrance inlined").sees("middle inlined").keys("down z").isOn("entrance ⋯ inner +1")
	u.finds("middle").isOn("middle inlined").keys("Z Z").isOn("entrance ⋯ inner +1").keys("W").sees("middle")
}

func TestCopiesInSeveralFunctionsAreSummedAndOffered(t *testing.T) {
	u := browse(t, inLibrary(t), func(o *Options) { o.Finder = new(source.Finder) })
	u.keys("/").types("middle").isOn("100.00", "middle inlined").keys("enter").isIn("Copies of middle").isOn("75.00 work")
	u.keys("down enter").isIn("middle inlined in more").isOn("hlt")
}
