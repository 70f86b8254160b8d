package cli

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// comparison is the JSON of diff, as docs/diff.md has it.
type comparison struct {
	Runs      [2]int
	Total     change
	Functions []changedFunction
}

type change struct {
	Samples     [2]uint64
	Period      [2]float64
	Change      float64
	Significant bool
}

type changedFunction struct {
	change
	Name, File, Reason string
	Inlined            [2]bool
	Sections           []struct{ Lines []changedLine }
}

type changedLine struct {
	change
	Match    string
	Old, New struct {
		Line   int
		Source string
	}
	Instructions []struct {
		Old, New struct {
			Address string
			Samples uint64
		}
	}
}

// compared returns the JSON of a diff that must succeed, and checks that its figures add up.
func compared(t *testing.T, args ...string) (c comparison) {
	t.Helper()
	if err := json.Unmarshal([]byte(hotasm(t, append([]string{"diff", "--json"}, args...)...).stdout), &c); err != nil {
		t.Fatal(err)
	}
	var total [2]uint64
	for _, f := range c.Functions {
		total = [2]uint64{total[0] + f.Samples[0], total[1] + f.Samples[1]}
		var caused, recorded [2]uint64
		for _, line := range f.lines() {
			caused = [2]uint64{caused[0] + line.Samples[0], caused[1] + line.Samples[1]}
			for _, row := range line.Instructions {
				recorded = [2]uint64{recorded[0] + row.Old.Samples, recorded[1] + row.New.Samples}
			}
		}
		// A sample can land outside the inlined copy that caused it.
		if f.Sections != nil && (caused != f.Samples || recorded != f.Samples && !c.hasCopies()) {
			t.Errorf("%s has %v samples, its lines %v and its instructions %v", f.Name, f.Samples, caused, recorded)
		}
	}
	if !slices.Contains(args, "-s") && !slices.Contains(args, "--children") && total != c.Total.Samples {
		t.Errorf("the functions have %v of %v samples", total, c.Total.Samples)
	}
	return c
}

func (c comparison) hasCopies() bool {
	return slices.ContainsFunc(c.Functions, func(f changedFunction) bool { return f.Inlined != [2]bool{} })
}

func (f changedFunction) lines() (lines []changedLine) {
	for _, section := range f.Sections {
		lines = append(lines, section.Lines...)
	}
	return lines
}

// editedProgram is a directory in which prog.c was recorded, edited, rebuilt in place and recorded again.
type editedProgram struct{ dir, cache, before, after string }

func recordEdit(t *testing.T, compiler string) editedProgram {
	dir := t.TempDir()
	e := editedProgram{dir, filepath.Join(dir, "cache"), filepath.Join(dir, "before.data"), filepath.Join(dir, "after.data")}
	for _, version := range []string{"before", "after"} {
		copyText(t, "testdata/diff/"+version+".c", filepath.Join(dir, "prog.c"))
		copyText(t, "testdata/diff/other.c", filepath.Join(dir, "other.c"))
		program := filepath.Join(dir, "prog")
		testenv.Run(t, compiler, "-O2", "-g", "-o", program, program+".c", filepath.Join(dir, "other.c"))
		record := exec.CommandContext(t.Context(), testenv.Tool(t, "perf"), "--buildid-dir", e.cache, "record", "-q", "--no-bpf-event",
			"-e", "cpu-clock:u", "-o", filepath.Join(dir, version+".data"), program)
		if out, err := record.CombinedOutput(); err != nil {
			testenv.Missing(t, "leave to run perf record: "+string(out))
		}
	}
	return e
}

func copyText(t *testing.T, from, to string) {
	t.Helper()
	text, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// The divisions on line 18 of before.c became a shift on line 21 of after.c.
const dividing, shifting = "h += ~h / divisor / divisor / divisor;", "h += ~h >> 9;"

func editedLine(t *testing.T, f changedFunction, side int) changedLine {
	t.Helper()
	for _, line := range f.lines() {
		if [2]int{line.Old.Line, line.New.Line}[side] == 18 {
			return line
		}
	}
	t.Fatalf("no line 18 in %+v", f)
	return changedLine{}
}

func mustHaveNoOldText(t *testing.T, f changedFunction) {
	t.Helper()
	for _, line := range f.lines() {
		if line.Old.Source != "" || line.Match == "same" {
			t.Errorf("old line %d is given as %q (%s)", line.Old.Line, line.Old.Source, line.Match)
		}
	}
}

func TestDiffAfterRebuildInPlace(t *testing.T) {
	// gcc leaves only the files' times to tell by. clang records checksums.
	for _, compiler := range []string{"gcc", "clang-19"} {
		t.Run(compiler, func(t *testing.T) {
			e := recordEdit(t, compiler)
			c := compared(t, "--buildid-dir", e.cache, e.before, e.after)
			f := c.Functions[0]
			if f.Name != "digest" || f.Change >= 0 || !f.Significant || !c.Total.Significant {
				t.Fatalf("the first function is %+v", f)
			}
			mustHaveNoOldText(t, f)
			if line := editedLine(t, f, 0); line.New.Line != 21 || strings.TrimSpace(line.New.Source) != shifting || line.Change >= 0 || !line.Significant {
				t.Errorf("the edited line is %+v", line)
			}
			mustHold(t, hotasm(t, "diff", "--buildid-dir", e.cache, e.before, e.after).stdout, "18 21 ? new: "+shifting, "(prog, other.c)")

			back := compared(t, "--buildid-dir", e.cache, e.after, e.before).Functions[0]
			if line := editedLine(t, back, 1); line.New.Source != "" || strings.TrimSpace(line.Old.Source) != shifting || line.Change <= 0 {
				t.Errorf("the other way round, the edited line is %+v", line)
			}

			old := t.TempDir()
			copyText(t, "testdata/diff/before.c", filepath.Join(old, "prog.c"))
			f = compared(t, "--buildid-dir", e.cache, "--old-prefix", old, "--prefix-strip", "99", "-s", "digest", e.before, e.after).Functions[0]
			if line := editedLine(t, f, 0); line.Match != "edited" || strings.TrimSpace(line.Old.Source) != dividing || line.New.Line != 21 {
				t.Errorf("with the old source, the edited line is %+v", line)
			}

			// The edit came before the old build was copied to the cache.
			if err := os.Chtimes(filepath.Join(e.dir, "prog.c"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
				t.Fatal(err)
			}
			mustHaveNoOldText(t, compared(t, "--buildid-dir", e.cache, e.before, e.after).Functions[0])

			// Without the old build, the new one's functions must not seem to have appeared.
			r := finish(t, command(t, "diff", e.before, e.after))
			if mustHold(t, r.stdout+r.stderr, "[not annotated]  (prog)", "build id"); strings.Contains(r.stdout, "digest") {
				t.Errorf("a function is compared with nothing:\n%s", r.stdout)
			}
			if r := finish(t, command(t, "diff", "-s", "digest", e.before, e.after)); r.code != 1 || !strings.Contains(r.stderr, "build id") {
				t.Errorf("-s without the old build: %+v", r)
			}
		})
	}
}

// sampled builds a library with a file for each list of static functions, and returns a recording in which the functions, in address
// order, have the given numbers of samples.
func sampled(t *testing.T, flags []string, files [][]string, samples ...int) string {
	t.Helper()
	dir := t.TempDir()
	args := append([]string{"-shared", "-nostdlib", "-fPIC", "-o", filepath.Join(dir, "lib.so")}, flags...)
	for i, names := range files {
		var text strings.Builder
		for j, name := range names {
			fmt.Fprintf(&text, "static int f%d(int) __asm__(%q);\n__attribute__((used)) static int f%[1]d(int x) { return x + %[1]d; }\n", j, name)
		}
		if names == nil {
			continue
		}
		args = append(args, filepath.Join(dir, fmt.Sprintf("unit%d.c", i)))
		if err := os.WriteFile(args[len(args)-1], []byte(text.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Run(t, "gcc", args...)
	file, err := elf.Open(filepath.Join(dir, "lib.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, _ := file.Symbols()
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC })
	slices.SortFunc(symbols, func(a, b elf.Symbol) int { return int(a.Value) - int(b.Value) })
	const base = 0x10000
	var all []perfdata.Sample
	for i, n := range samples {
		all = append(all, slices.Repeat([]perfdata.Sample{{IP: base + symbols[i].Value}}, n)...)
	}
	return synthesize(t, filepath.Join(dir, "lib.so"), base, perfdata.Attr{}, all)
}

func TestDiffMatchesFunctions(t *testing.T) {
	for _, debug := range []string{"-g", "-g0"} {
		before := sampled(t, []string{debug}, [][]string{
			{"twin", "parse.isra.0", "parse.isra.0.cold", "_ZN3app3run17h0123456789abcdefE", "_Z4sizei", "_Z4sized", "_Z4growi", "gone"},
			{"twin"},
		}, 100, 50, 10, 300, 7, 0, 20, 40, 0)
		after := sampled(t, []string{debug}, [][]string{
			{"twin", "parse.llvm.991", "_ZN3app3run17hfedcba9876543210E", "_Z4sizei", "_Z4sized", "_Z4growl"},
			{"twin"},
		}, 0, 65, 100, 0, 6, 22, 90)
		var got []string
		for _, f := range compared(t, before, after).Functions {
			got = append(got, fmt.Sprint(f.Name, f.Samples, f.Significant))
		}
		want := []string{
			"app::run[300 100] true", "twin[100 0] true", "twin[0 90] true", "gone[40 0] true",
			"size[7 0] false", "size[0 6] false", "parse[60 65] false", "grow[20 22] false",
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", debug, got, want)
		}
	}
}

// asPprof converts a recording.
func asPprof(t *testing.T, recording string) string {
	t.Helper()
	hotasm(t, "--pprof", recording+".pb.gz", "-i", recording)
	return recording + ".pb.gz"
}

// mustShowBothBuilds checks that no instruction of a function is drawn as removed or added.
func mustShowBothBuilds(t *testing.T, f changedFunction) {
	t.Helper()
	if len(f.lines()) == 0 {
		t.Errorf("%s is not aligned", f.Name)
	}
	for _, line := range f.lines() {
		for _, row := range line.Instructions {
			if row.Old.Address == "" || row.New.Address == "" {
				t.Errorf("%s has %+v in one build only", f.Name, row)
			}
		}
	}
}

func TestDiffShowsCodeThatOneSideDidNotSample(t *testing.T) {
	files := [][]string{{"idle", "split", "split.cold", "twin", "busy"}, {"twin"}}
	before := sampled(t, []string{"-g"}, files, 100, 100, 100, 100, 100, 0)
	after := sampled(t, []string{"-g"}, files, 0, 100, 0, 0, 100, 100)
	for _, pair := range [][2]string{{before, after}, {after, before}, {asPprof(t, before), asPprof(t, after)}} {
		for _, f := range compared(t, "--top", "9", pair[0], pair[1]).Functions[:4] {
			mustShowBothBuilds(t, f)
		}
	}

	// No sample at all is in the library.
	elsewhere := synthesize(t, libraryOf(t, before), 0x10000, perfdata.Attr{}, []perfdata.Sample{{IP: 1}})
	mustShowBothBuilds(t, compared(t, "--trust-files", "-s", "idle", before, elsewhere).Functions[0])
}

func libraryOf(t *testing.T, recording string) string {
	t.Helper()
	return annotated(t, "-i", recording).Functions[0].Image
}

func TestDiffPairsInstructionsHoweverTheyAreSpelled(t *testing.T) {
	testenv.Tool(t, "objdump")
	build := func(code string) string {
		source := filepath.Join(t.TempDir(), "f.s")
		if err := os.WriteFile(source, []byte(".type f,@function; f: "+code+"; ret; .size f,.-f; .lcomm flag,4\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return sampled(t, []string{source}, nil, 10)
	}
	// LLVM and Capstone spell the first loads alike, though one has a displacement of zero. Only the returns are the same.
	before := build("{disp8} mov 0(%rdi),%eax; movl $1,flag(%rip)")
	after := build("mov (%rdi),%eax; movl $2,flag(%rip)")
	for _, flag := range []string{"-Matt", "-Mintel", "--disassembler=llvm", "--disassembler=capstone", "--disassembler=objdump"} {
		if rows := compared(t, flag, "-s", "f", before, after).Functions[0].lines()[0].Instructions; len(rows) != 5 {
			t.Errorf("with %s the rows are %v", flag, rows)
		}
	}
}

func TestDiffFollowsARenamedFile(t *testing.T) {
	names := []string{"parse", "parse.cold", "grow", "grow.part.0", "twin"}
	before := sampled(t, []string{"-g"}, [][]string{{"twin"}, names}, 1, 100, 10, 50, 5, 20)
	after := sampled(t, []string{"-g"}, [][]string{{"twin"}, nil, names}, 1, 104, 10, 53, 5, 22)
	for _, pair := range [][2]string{{before, after}, {asPprof(t, before), asPprof(t, after)}} {
		var got []string
		for _, f := range compared(t, pair[0], pair[1]).Functions {
			got = append(got, fmt.Sprint(f.Name, f.Samples))
		}
		if want := []string{"parse[110 114]", "grow[55 58]", "twin[20 22]", "twin[1 1]"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDiffNamesEachSidesEvent(t *testing.T) {
	library := libraryOf(t, sampled(t, nil, [][]string{{"f"}}, 1))
	samples := []perfdata.Sample{{IP: 0x11000}}
	before := synthesize(t, library, 0x10000, perfdata.Attr{Type: perfdata.PMUSoftware, Config: 0}, samples)
	after := synthesize(t, library, 0x10000, perfdata.Attr{Type: perfdata.PMUSoftware, Config: 1}, samples)
	lines := strings.Split(hotasm(t, "diff", before, after).stdout, "\n")
	mustHold(t, lines[0], "of cpu-clock")
	mustHold(t, lines[1], "of task-clock")
}

func TestDiffOfARecordingWithItself(t *testing.T) {
	for _, arch := range architectures {
		recording := testenv.Recording(arch, "perf.data")
		for _, symbol := range []string{"dispatch", "mix"} { // mix is only ever inlined
			c := compared(t, "--symfs", testenv.Recording(arch, "symfs"), "--disassembler", "builtin", "-s", symbol, recording, recording)
			lines := c.Functions[0].lines()
			if len(c.Functions) != 1 || len(lines) < 2 {
				t.Fatalf("%s: %s gives %+v", arch, symbol, c)
			}
			for _, line := range lines {
				if line.Old.Line != line.New.Line || line.Change != 0 || line.Significant {
					t.Errorf("%s: %s has the line %+v", arch, symbol, line)
				}
			}
		}
	}
}

func TestDiffErrors(t *testing.T) {
	recording, symfs := testenv.Recording("x86_64", "perf.data"), testenv.Recording("x86_64", "symfs")
	cycles := synthesize(t, "/absent", 0x1000, perfdata.Attr{}, []perfdata.Sample{{IP: 0x1000}})
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{recording}, 2, "an old and a new"},
		{[]string{recording, recording, recording}, 2, "put -- between"},
		{[]string{"--fail-above", "much", recording, recording}, 2, "a percentage"},
		{[]string{"--children", recording, recording}, 1, "record with -g"},
		{[]string{"-", "-"}, 2, "standard input"},
		{[]string{recording, "absent.data"}, 1, "absent.data"},
		{[]string{recording, cycles}, 1, "record both with the same -e"},
		{[]string{recording, synthesize(t, "/absent", 0x1000, perfdata.Attr{}, nil)}, 1, "has no samples"},
		{[]string{cycles, cycles}, 1, "no function"},
		{[]string{"-s", "walk_lsit", recording, recording}, 1, "the closest are walk_list"},
		{[]string{"--html", cycles, cycles, cycles}, 1, "is being read"},
	} {
		if r := finish(t, command(t, append([]string{"diff", "--symfs", symfs}, c.args...)...)); r.code != c.code || !strings.Contains(r.stderr, c.want) {
			t.Errorf("diff %v: exit code %d and %q, want %d and %q", c.args, r.code, r.stderr, c.code, c.want)
		}
	}
}
