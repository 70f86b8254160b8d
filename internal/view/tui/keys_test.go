package tui

import (
	"os"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// The figures here are perf's, from report.txt and script.txt.gz beside the recording.

func workload(t testing.TB) *user { return browse(t, fixture(t)) }

func workloadProgram() string { return testenv.Recording("x86_64", "symfs", "opt", "demo", "workload") }

// Addresses in that program, from objdump.
const (
	walkList = base + 0x13a0
	loadKey  = base + 0x13b0
	loopEnd  = base + 0x13cc
	hashLoop = base + 0x13f0
)

func TestList(t *testing.T) {
	u := workload(t).isIn("4631 samples of cpu-clock:u").isOn("19.74", "walk_list").sees("add 0x8(%rdi),%rax")
	u.keys("down").isOn("17.92", "dispatch").sees("dispatch workload 830 samples").lacks("add 0x8(%rdi),%rax")
	u.keys("/").types("HASH").sees(`Function (0 with "HASH")`).keys("enter down x")
	u.keys("/").types("hash").isOn("hash_loop").lacks("dispatch").keys("esc").isOn("walk_list")
	u.keys("enter > > <").isIn("dispatch").keys("q").isOn("dispatch")
	if u.quits != 0 || u.keys("q").quits != 1 {
		t.Errorf("only q in the list should quit, and there were %d quits", u.quits)
	}
}

func TestHottestFirst(t *testing.T) {
	u := workload(t).keys("enter t t").isOn("137", "add 0x8(%rdi),%rax")
	u.keys("tab").isOn("129", "testb").keys("tab").isOn("128").keys("shift+tab").isOn("129")
	u.keys("end H").isOn("137").keys("shift+tab").isOn("1 ").keys("tab").isOn("137")
}

func TestFollowAndReturn(t *testing.T) {
	u := workload(t).keys("enter").finds("jne").sees("┏", "▶ 10:").keys("enter").isOn("10: add").keys("left").isOn("jne 10")
	u.keys("left").isIn("4631 samples")

	u.opens("dispatch").finds(".cold").keys("enter").isIn("dispatch.cold").isOn("mov %rsi,%rax")
	u.keys("down enter").isOn("ja dispatch.cold").finds("jmp *").keys("enter").sees("not known").keys("q")

	u.opens("main").finds("call hash_loop").keys("enter").isIn("hash_loop").isOn("xor %edx,%eax").keys("q").isOn("call hash_loop")
	// A stub leads on to the library, where that has samples.
	u.finds("call clock").keys("enter").isIn("clock")
}

func TestSearch(t *testing.T) {
	u := workload(t).keys("enter home").finds("TEST").sees("Not found: TEST")
	u.finds("test").isOn("test %rdi,%rdi").keys("n").isOn("testb").keys("N").isOn("test %rdi,%rdi")
	u.keys("home ?").types("ret").isOn("30: ← ret").keys("n").isOn("← ret").finds("n->visits").isOn("31 n->visits++;")
	u.finds("0x13b4").isOn("testb").finds("21:").isOn("addq").finds("add 0x8(").isOn("10:")
}

func TestSwitches(t *testing.T) {
	for _, c := range []struct{ keys, before, after string }{
		{"s", "sum += n->key;", ""},
		{"k", "28 sum +=", ""},
		{"l", "", "/workload.c:28"},
		{"o", "jne 10", "jne 13b0 <walk_list+0x10>"},
		{"O O", "", "14: testb"},
		{"f", "jne 10", "jne 13b0"},
		{"j", "└", ""},
		{"J", "", "1 10: add"},
		{"R", "", "48 03 47 08 add"},
		{"M", "add 0x8(%rdi),%rax", "add rax,"},
		{"T", "", "struct node +0x8 (key)"},
		{"t", "14.99", "274549096"},
		{"p", "14.99", "2.96"},
		{"b", "local period", "local hits"},
		{"]", "testb", ""},
		{"h", "testb", "Go to the hottest instruction"},
		{"c", "", "no branch stacks"},
		{"x", "", "no call chains"},
		{"e", "", "No other event"},
	} {
		u := workload(t).keys("enter")
		if c.after != "" {
			u.lacks(c.after)
		}
		if u.sees(c.before).keys(c.keys).sees(c.after); c.before != "" {
			u.lacks(c.before)
		}
	}
}

func TestSourceComesLateAndCursorStays(t *testing.T) {
	u := browse(t, fixture(t), func(o *Options) { o.Source = false }).keys("enter tab").lacks("n->flags", "workload.c")
	u.keys("s").sees("n->flags").isOn("testb").keys("M").isOn("test", "rdi+0x14").keys("s").isOn("rdi+0x14")
}

func TestFolding(t *testing.T) {
	u := workload(t).opens("hash_loop").sees("▾ 50 h = mix(h, i);", "h ^= v", "x << r")
	u.finds("rol").keys("z").isOn("rol").sees("h ^= v", "▸ 44").lacks("x << r")
	u.keys("M").lacks("x << r").keys("z").sees("x << r")
	u.keys("Z").sees("▸ 50").lacks("h ^= v").finds("h = mix").keys("enter").isOn("▾ 50").sees("h ^= v")
}

func TestSourcePane(t *testing.T) {
	u := workload(t).opens("hash_loop").keys("t t v w").isOn("136 43", "h ^= v").sees("269 50 ▾", "HOT unsigned hash_loop")
	u.finds("x << r").keys("w").isOn("rol").keys("w z").isOn("133 44", "▸").lacks("x << r")
	u.keys("v").lacks("HOT unsigned")
}

func TestInlinedCopies(t *testing.T) {
	p := testenv.Must(fixture(t).Named("rotate"))
	u := browse(t, p, func(o *Options) { o.Direct = true }).isIn("rotate inlined in hash_loop").isOn("lea").sees("rol").lacks("imul")
	if u.keys("home").isOn("instructions").keys("enter").sees("imul").keys("q q").quits != 1 {
		t.Error("leaving the function that was asked for should quit")
	}
}

func TestEvents(t *testing.T) {
	p := synthesize(t, workloadProgram(), perfdata.Attr{}, perfdata.Sample{IP: hashLoop})
	u := browse(t, catalogOf(p.Profile, readFixture(t, "x86_64", "task-clock")))
	u.isOn("100.00", "hash_loop").lacks("walk_list").keys("e").isIn("task-clock").isOn("19.74", "walk_list")
}

func TestGroupNeedsRoom(t *testing.T) {
	p := catalogOf(readFixture(t, "x86_64", "cycles"), readFixture(t, "x86_64", "task-clock"))
	u := browse(t, p, func(o *Options) { o.Grouping = profile.Together }).keys("enter").isOn("14.99 14.99")
	u.send(tea.WindowSizeMsg{Width: 36, Height: 24})
	u.isOn("14.99").lacks("14.99 14.99").keys("e").isIn("of tas")
}

func TestCallers(t *testing.T) {
	chain := func(ip, returnTo uint64) perfdata.Sample {
		return perfdata.Sample{IP: ip, Callchain: []uint64{ip, returnTo}}
	}
	// Any instruction serves as the call, and these end at +0x2 and +0x4.
	often, seldom := chain(loadKey, hashLoop+2), chain(loadKey, hashLoop+4)
	p := synthesize(t, workloadProgram(), perfdata.Attr{SampleType: perfdata.FieldCallchain}, often, often, seldom, often)
	u := browse(t, p).lacks("hash_loop").keys("x").isIn("Callers of walk_list").isOn("75.00 hash_loop")
	u.keys("down").isOn("25.00 hash_loop").keys("enter").isIn("hash_loop").lacks("25.00")
	u.keys("C").sees("Callees").isOn("25.00").keys("H").isOn("75.00").keys("q").sees("Total", "hash_loop")
}

func TestBranchColumns(t *testing.T) {
	again := func(cycles uint16) perfdata.Branch {
		return perfdata.Branch{From: loopEnd, To: loadKey, Flags: perfdata.Predicted.WithCycles(cycles)}
	}
	attr := perfdata.Attr{SampleType: perfdata.FieldBranchStack, BranchSampleType: perfdata.BranchAny}
	p := synthesize(t, workloadProgram(), attr, perfdata.Sample{IP: loadKey, Branches: []perfdata.Branch{again(3), again(20), again(4), again(99)}})
	// Nine instructions ran three times in 27 cycles.
	u := browse(t, p).keys("enter").finds("jne").isOn("100.0% 1.00 9.0").keys("c").isOn("9.0(3/20)")
	u.keys("B").lacks("Taken", "(3/20)")
}

func TestBranchesRankByMispredictionsAndNotByRate(t *testing.T) {
	const hashLoopEnd = base + 0x1404
	taken := func(from uint64, missed, foreseen int) []perfdata.Branch {
		return slices.Concat(
			slices.Repeat([]perfdata.Branch{{From: from, To: loadKey, Flags: perfdata.Mispredicted}}, missed),
			slices.Repeat([]perfdata.Branch{{From: from, To: loadKey, Flags: perfdata.Predicted}}, foreseen))
	}
	attr := perfdata.Attr{SampleType: perfdata.FieldBranchStack, BranchSampleType: perfdata.BranchAny}
	p := synthesize(t, workloadProgram(), attr, perfdata.Sample{IP: loadKey, Branches: slices.Concat(taken(loopEnd, 2, 0), taken(hashLoopEnd, 5, 45))})
	u := browse(t, p).keys("r").isOn("5 50 10.0% hash_loop+0x24").keys("down").isOn("2 2 100.0% walk_list+0x2c")
	u.keys("up enter").isIn("hash_loop").sees("Missed").isOn("5 ┃", "jne")
}

func TestInlinedFunctionsInTheList(t *testing.T) {
	u := workload(t).lacks("mix inlined").keys("I").sees("mix inlined", "rotate inlined").keys("I").lacks("mix inlined")
	u.keys("/").types("rotate").sees("Function (1 with").isOn("rotate inlined")
	u.keys("enter").isIn("rotate inlined in hash_loop").sees("rol").keys("W").sees("Inlined, at", "/opt/demo/workload")
}

func TestConstantsAndFindings(t *testing.T) {
	u := workload(t).opens("saxpy").keys("home").sees("# 0.5").keys("q esc")
	u.keys("E").isIn("Why it is slow").sees("atomic_add")
	for range len(u.sheet.choices) {
		if !strings.Contains(u.sheet.choices[u.sheet.cursor].name, "atomic_add") {
			u.keys("down")
		}
	}
	u.keys("enter").isIn("atomic_add").isOn("lock", "◆ atomic")
}

func TestUnannotated(t *testing.T) {
	p := synthesize(t, workloadProgram(), perfdata.Attr{}, perfdata.Sample{IP: walkList}, perfdata.Sample{IP: 1})
	browse(t, p).isIn("50.0% unannotated").keys("u").sees("1 sample, 50.00%", "no recorded mapping holds").keys("q").isOn("walk_list")
}

func TestPrint(t *testing.T) {
	u := workload(t).keys("enter t t P").sees("Wrote walk_list.annotation")
	if text := u.saved["walk_list.annotation"]; !strings.Contains(text, "137 │") || strings.Contains(text, "\x1b") {
		t.Errorf("the file holds %q", text)
	}
}

func TestMouse(t *testing.T) {
	u := workload(t)
	click := func(text string) *user {
		y := slices.IndexFunc(u.lines(), func(line string) bool { return strings.Contains(line, text) })
		u.send(tea.MouseClickMsg{X: 30, Y: y, Button: tea.MouseLeft})
		return u
	}
	click("main").isOn("main").isIn("4631")
	click("main").isIn("main").keys("home")
	if u.send(tea.MouseWheelMsg{X: 30, Y: 9, Button: tea.MouseWheelDown}); u.current().top != 3 {
		t.Errorf("the wheel scrolled to row %d", u.current().top)
	}
	u.send(tea.MouseClickMsg{X: u.width - 1, Y: u.height - 3, Button: tea.MouseLeft})
	if l := u.current(); l.cursor < l.count*9/10 {
		t.Errorf("a click at the foot of the strip went to row %d of %d", l.cursor, l.count)
	}
}

func TestManualHasEveryKey(t *testing.T) {
	manual, err := os.ReadFile(testenv.Repo("docs", "browser.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range keyGroups() {
		for _, b := range group.bindings {
			if row := "| `" + strings.ReplaceAll(b.label, " ", "` `") + "` | " + b.help; b.help != "" && !strings.Contains(string(manual), row) {
				t.Errorf("the manual lacks %s", row)
			}
		}
	}
}
