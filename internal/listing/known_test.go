package listing

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/testenv"
)

// known is testdata/known.c, with timer samples that a test puts on its instructions.
type known struct {
	*testing.T
	options Options
	binary  *resolve.Binary
	builder profile.Builder
}

type oneImage struct{ image *image.Image }

func (o oneImage) Image(*input.Object) (*image.Image, error) { return o.image, nil }

func newKnown(t *testing.T) *known {
	if runtime.GOARCH != "amd64" {
		t.Skip("the program has x86-64 assembly")
	}
	program := filepath.Join(t.TempDir(), "known")
	testenv.Run(t, "gcc", "-g", "-O2", "-fpie", "-pie", "-fcf-protection=none", "-fno-optimize-sibling-calls", "-fno-inline-functions",
		"-o", program, testenv.Must(filepath.Abs("testdata/known.c")))
	img := elf.NewImage(program, testenv.Must(elf.Open(program)), nil)
	k := &known{T: t, options: Options{Chain: disasm.Chain{Backends: []disasm.Backend{builtin.Backend{}}}, Names: new(resolve.Names), Source: new(source.Finder), Totals: true}}
	k.binary = resolve.New(oneImage{img}, k.options.Names).Binary(&input.Object{Kind: input.File, Path: program})
	k.builder.HasStacks = true
	k.builder.Events(input.Event{Name: "cpu-clock", Trigger: input.Timer})
	return k
}

// find returns the instructions of a function whose text has a part.
func (k *known) find(function, part string) (insts []disasm.Inst) {
	c := testenv.Must(Plain(k.binary.Image, []string{function}, k.options))
	f := testenv.Must(c.Build(c.Entries[0]))
	for i, in := range f.Insts {
		if strings.Contains(f.Assembly(i), part) {
			insts = append(insts, in)
		}
	}
	if insts == nil {
		k.Fatalf("%s has no %s", function, part)
	}
	return insts
}

// sample adds samples at an address, under some calls, the outermost first.
func (k *known) sample(n uint64, addr disasm.Addr, calls ...disasm.Inst) {
	var stack profile.StackID
	for _, call := range calls {
		stack = k.builder.Stack(profile.Stack{Location: k.builder.Location(k.binary, image.Offset(call.Addr)), Callers: stack})
	}
	key := profile.Key{Location: k.builder.Location(k.binary, image.Offset(addr)), Callers: stack, Labels: k.builder.Labels(profile.Labels{})}
	k.builder.Add(profile.Count{Key: key, Sum: profile.Sum{Cost: profile.Cost{Samples: n, Period: n}}})
}

func (k *known) catalog() *Catalog { return New(k.builder.Profile(), nil, k.options) }

func (k *known) hottest() *Function {
	c := k.catalog()
	return testenv.Must(c.Build(c.Entries[0]))
}

// lineOf returns the number of the line that a word marks.
func lineOf(word string) debuginfo.Line {
	before, _, _ := strings.Cut(string(testenv.Must(os.ReadFile("testdata/known.c"))), "/* "+word+" */")
	return debuginfo.Line(1 + strings.Count(before, "\n"))
}

func marked(f *Function) (texts []string) {
	for i := range f.Insts {
		if f.Remark(i, CauseRemark) != nil {
			texts = append(texts, f.Assembly(i))
		}
	}
	return texts
}

func lineSamples(f *Function) map[debuginfo.Line]uint64 {
	sums := map[debuginfo.Line]uint64{}
	for _, line := range f.HotLines(nil) {
		sums[line.Line] = line.Costs.Samples()
	}
	return sums
}

func TestSlowLoadsInARow(t *testing.T) {
	k := newKnown(t)
	loads := k.find("loads", ",8),")
	k.sample(40, loads[0].End())
	k.sample(60, loads[1].End())
	f := k.hottest()
	want := map[debuginfo.Line]uint64{lineOf("first"): 40, lineOf("second"): 60}
	if got := lineSamples(f); !reflect.DeepEqual(got, want) || len(marked(f)) != 2 {
		t.Errorf("the lines have %v, want %v; marked are %q", got, want, marked(f))
	}

	blamed := f.profile.Blamed(resolve.SkidAuto)
	for i, count := range blamed.Counts {
		if l := blamed.Locations()[count.Location]; l.Addr != loads[i].Addr || l.Function != f.Function {
			t.Errorf("the profile blames %x, want %x", l.Addr, loads[i].Addr)
		}
	}

	k.options.Skid = resolve.SkidNone
	if f = k.hottest(); lineSamples(f)[lineOf("first")] != 0 || marked(f) != nil {
		t.Errorf("with no skid the lines have %v, and marked are %q", lineSamples(f), marked(f))
	}
}

func TestSimpleWorkAfterABranchBlamesTheBranch(t *testing.T) {
	k := newKnown(t)
	k.sample(70, k.find("guess", "add $0x1")[0].End())
	k.sample(30, k.find("guess", "xor $0x5")[0].End())
	f := k.hottest()
	if got := marked(f); len(got) != 1 || got[0][0] != 'j' {
		t.Errorf("marked are %q, want the jump", got)
	}
}

func TestALineCountsItsCallsOnce(t *testing.T) {
	k := newKnown(t)
	calls := k.find("fib", "call")
	entry := calls[0].Target
	k.sample(1, entry)
	k.sample(10, entry, calls[0])
	k.sample(100, entry, calls[0], calls[1], calls[0])
	k.sample(1000, entry, calls[1], calls[1])
	f := k.hottest()
	line := f.HotLines(nil)[1] // after the entry, which has all the samples
	if line.Line != lineOf("calls") || line.Under.Samples() != 1110 || f.Excerpts(0)[0].Under.Samples() != 1110 {
		t.Errorf("line %d has %v under it, and its excerpt %v", line.Line, line.Under, f.Excerpts(0)[0].Under)
	}
}

func TestLibraryFramesFoldToOneRow(t *testing.T) {
	k := newKnown(t)
	k.sample(10, k.find("through", "div")[0].End())
	f := k.hottest()
	rows := func(folds Folds) (names []string) {
		for row := range f.FoldedRows(folds) {
			if row.Kind == SourceRow && row.Frame.Caller != nil {
				names = append(names, fmt.Sprint(folds.Depth(row.Frame), row.Frame.Scope.Name, row.Frame.Line))
			}
		}
		return names
	}
	folds := f.LibraryFolds()
	own := fmt.Sprint("quotient", lineOf("divide"))
	if got, want := rows(folds), []string{"1outer0", "2" + own}; !slices.Equal(got, want) {
		t.Errorf("folded, the rows are %q, want %q", got, want)
	}
	for run := range folds {
		if folds[run] = false; run.Costs.Samples() != 10 {
			t.Errorf("the run has %v", run.Costs)
		}
	}
	if got, want := rows(folds), []string{"1outer0", "2outer10", "2outer11", "3inner3", "3inner4", "3inner5", "4" + own}; !slices.Equal(got, want) {
		t.Errorf("opened, the rows are %q, want %q", got, want)
	}
}

func TestInlinedFunctionsAreRankedAcrossTheirHosts(t *testing.T) {
	k := newKnown(t)
	k.sample(10, k.find("through", "div")[0].End())
	k.sample(3, k.find("through", "bswap")[0].End())
	k.sample(20, k.find("direct", "div")[0].End())
	c := k.catalog()
	var got []string
	for _, f := range c.InlinedFunctions(calltree.NewBuilder(c.Profile, calltree.WithInlined(c.Profile, true, c.Skid)).Lines) {
		copies := c.Copies(f, f.Hosts[0])
		got = append(got, fmt.Sprintf("%d %d %t, %d in %s", f.Costs.Samples(), f.Self.Samples(), f.Own, copies.Costs.Samples(), copies.Title()))
	}
	want := []string{"30 30 true, 20 in quotient inlined in direct", "13 3 false, 13 in outer inlined in through", "10 0 false, 10 in inner inlined in through"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestOperandRemarks(t *testing.T) {
	k := newKnown(t)
	k.sample(1, k.find("constants", "ret")[0].Addr)
	f := k.hottest()
	var got []Remark
	for i := range f.Insts {
		got = slices.AppendSeq(got, f.Remarks(i, ConstantRemark, DeadEndRemark))
	}
	for _, want := range []Remark{
		Constant{Floats: []float64{0.25}}, Constant{Floats: []float64{1.5}, Single: true}, Constant{Text: "%ld\n"}, DeadEnd{"__assert_fail@plt"},
	} {
		if !slices.ContainsFunc(got, func(r Remark) bool { return reflect.DeepEqual(r, want) }) {
			t.Errorf("no %+v in %+v", want, got)
		}
	}
}
