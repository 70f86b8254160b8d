package findings

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/debuginfo/debugtest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// program is a profile of one function, with no source or types.
type program struct {
	Profile
	*Code
	function *Function
}

func newProgram(arch disasm.Arch, text []byte) *program {
	l := disasm.Decode(disasm.Code{Arch: arch, Bytes: text})
	p := &program{Code: &Code{
		Listing: l, Graph: new(flow.Graph).Reset(l, nil), Snapshots: map[int][]Snapshot{}, Counters: map[int]Counters{},
		Access: func(int) datatype.Access { return datatype.Access{} },
		Global: func(disasm.Addr) datatype.Access { return datatype.Access{} },
		Callee: func(int) *Function { return nil },
	}}
	p.function = &Function{Name: "f", Load: func() *Code { return p.Code }}
	p.Interval = 250 * time.Microsecond
	p.Line = func(Point) Line { return Line{} }
	p.Own = func(Point) bool { return true }
	return p
}

func (p *program) sample(i int, count uint64) {
	p.Samples = append(p.Samples, Sample{Stack: Stack{Point: Point{p.function, p.Insts[i].Addr}}, Count: count, Weight: count, Late: true})
}

// assemble makes a program of instructions between semicolons. One that ends in @N has N timer samples.
func assemble(t *testing.T, arch disasm.Arch, source string) *program {
	t.Helper()
	counts := regexp.MustCompile(`@(\d+)`)
	path := filepath.Join(t.TempDir(), "f.s")
	if err := os.WriteFile(path, []byte(counts.ReplaceAllString(source, "")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	triple := map[disasm.Arch]string{disasm.AMD64: "x86_64", disasm.ARM64: "aarch64"}[arch]
	testenv.Run(t, triple+"-linux-gnu-as", "-o", path+".o", path)
	p := newProgram(arch, testenv.Must(debugtest.Open(t, path+".o").Section(".text").Data()))
	for i, line := range strings.Split(source, ";") {
		if m := counts.FindStringSubmatch(line); m != nil {
			p.sample(i, testenv.Must(strconv.ParseUint(m[1], 10, 64)))
		}
	}
	return p
}

// check wants the first finding to hold some words after its kind and confidence, or with none, no finding.
func (p *program) check(t *testing.T, want string) {
	t.Helper()
	got := ""
	if found := Explain(&p.Profile); len(found) > 0 {
		got = string(found[0].Kind) + " " + string(found[0].Confidence) + ": " + found[0].Text
	}
	if !regexp.MustCompile(want).MatchString(got) || want == "" && got != "" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARM64(t *testing.T) {
	for _, c := range []struct{ want, source string }{
		{"^pointer-chase", "1: ldr x2,[x0,8]; add x1,x1,x2 @99; ldr x0,[x0]; cbnz x0,1b; ret"},
		{"^stride.* 4 bytes and moves on by 200,", "1: ldr w2,[x0],200; add w1,w1,w2 @99; cmp x0,x3; b.ne 1b; ret"},
		{"^cache-miss", "1: ldr w2,[x0],4; ldr x2,[x4,x2,lsl 3]; add x1,x1,x2 @199; cmp x0,x3 @1; b.ne 1b; ret"},
		{"", "1: ldrb w2,[x0],1; ldr x2,[x4,x2,lsl 3]; add x1,x1,x2 @199; cmp x0,x3 @1; b.ne 1b; ret"}, // the table is small
		{"^dependency-chain.*floating-point sum", "1: ldr d1,[x0],8; fadd d0,d0,d1; cmp x0,x3 @99; b.ne 1b; ret"},
		{"^division.*does not change", "1: ldr x2,[x0],8; udiv x2,x2,x5; add x1,x1,x2 @99; cmp x0,x3; b.ne 1b; ret"},
		{"^division.*multiplication.$", "1: ldr x2,[x0],8; udiv x2,x5,x2; add x1,x1,x2 @99; cmp x0,x3; b.ne 1b; ret"},
		{"^atomic", "1: ldxr x2,[x0]; add x2,x2,1 @99; stxr w3,x2,[x0]; cbnz w3,1b; ret"},
		{"^atomic.*fence", "dmb ish; ret @99"},
		{"^scalar", "1: ldr w2,[x0,x4,lsl 2]; add w2,w2,1 @30; str w2,[x1,x4,lsl 2]; add x4,x4,1 @30; cmp x4,x3; b.ne 1b @30; ret"},
		{"", "1: ldr q1,[x0],16; add v1.4s,v1.4s,v2.4s @30; str q1,[x1],16; cmp x0,x3 @30; b.ne 1b; ret"},
		{"", "1: ldr w2,[x0]; add w2,w2,1 @30; str w2,[x0,4]!; cmp x0,x3 @30; b.ne 1b; ret"}, // each pass reads the last one's
		{"^system-call", "svc 0; ret @99"},
		{"^unoptimised", "sub sp,sp,16; str w0,[sp,12]; str w1,[sp,8]; ldr w0,[sp,12] @40; ldr w1,[sp,8]; add w0,w0,w1 @40; add sp,sp,16; ret"},
	} {
		t.Run(c.source, func(t *testing.T) { assemble(t, disasm.ARM64, c.source).check(t, c.want) })
	}
}

const rsi, rdi = 4, 5

// snapshots gives instruction i a hundred snapshots, one for each interval.
func (p *program) snapshots(i int, fill func(n uint64, s *Snapshot)) {
	for n := range uint64(100) {
		s := Snapshot{Time: (1 + n) * uint64(p.Interval), Regs: make([]uint64, 16), Known: 1<<16 - 1}
		fill(n, &s)
		p.Snapshots[i] = append(p.Snapshots[i], s)
	}
}

func TestSpreadOfAddresses(t *testing.T) {
	const gather = "1: mov (%rdx),%esi; add (%rdi,%rsi,8),%rax @20; add $4,%rdx @100; cmp %rdx,%rcx @20; jne 1b; ret"
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		want string
		fill func(n uint64, s *Snapshot)
	}{
		"wide":     {`^cache-miss likely.* 6\d MB`, func(_ uint64, s *Snapshot) { s.Regs[rsi] = random.Uint64N(1 << 23) }},
		"narrow":   {"", func(_ uint64, s *Snapshot) { s.Regs[rsi] = random.Uint64N(1 << 10) }},
		"in order": {"", func(n uint64, s *Snapshot) { s.Regs[rsi] = n << 16 }},
		"two heaps": {"", func(_ uint64, s *Snapshot) {
			s.Regs[rsi], s.Regs[rdi] = random.Uint64N(1<<10), random.Uint64N(2)<<40
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := assemble(t, disasm.AMD64, gather)
			p.snapshots(2, c.fill)
			p.check(t, c.want)
		})
	}
	t.Run("overwritten index", func(t *testing.T) {
		p := assemble(t, disasm.AMD64, "1: mov (%rdx),%esi; lea 1(%rsi),%eax; mov (%rdi,%rax,8),%eax @20; add $4,%rdx @100; cmp %rdx,%rcx @20; jne 1b; ret")
		p.snapshots(3, func(_ uint64, s *Snapshot) { s.Regs[rsi] = random.Uint64N(1 << 23) })
		p.check(t, `^cache-miss.* 6\d MB`)
	})
	t.Run("perf mem", func(t *testing.T) {
		p := assemble(t, disasm.AMD64, gather)
		p.snapshots(1, func(_ uint64, s *Snapshot) { s.Known, s.Data, s.Latency = 0, 1+random.Uint64N(1<<20), 300 })
		p.check(t, "^cache-miss certain.*300 cycles")
	})
	t.Run("counter", func(t *testing.T) {
		p := assemble(t, disasm.AMD64, gather)
		p.Counters[1] = Counters{CacheMisses: 0.8}
		p.check(t, "^cache-miss certain.*80%")
	})
}

func TestWorkIsLinearInALongBlock(t *testing.T) {
	const stores = 1000
	p := newProgram(disasm.AMD64, []byte(strings.Repeat("\x48\x89\x07", stores))) // mov %rax,(%rdi)
	for i := range stores {
		p.sample(i, 1)
		p.Snapshots[i] = []Snapshot{{Regs: make([]uint64, 16), Known: 1<<16 - 1}}
	}
	if seen := newSearch(&p.Profile).hot[0].addresses(stores / 2); len(seen) != 33 {
		t.Errorf("one store sees %d snapshots, want its own and 16 on each side", len(seen))
	}
}

func TestDivisor(t *testing.T) {
	for value, want := range map[uint64]string{0xffff_0000_0007: "was mostly 7.$", 0x9e37_79b9: "in the loop.$"} {
		p := assemble(t, disasm.AMD64, "1: mov (%rdi),%eax; xor %edx,%edx; div %esi; add $4,%rdi @100; jmp 1b")
		p.snapshots(3, func(_ uint64, s *Snapshot) { s.Regs[rsi] = value })
		p.check(t, "^division.*"+want)
	}
}

func TestSharing(t *testing.T) {
	for name, c := range map[string]struct {
		want         string
		apart, turns uint64 // bytes between the threads' data; samples that one takes before the other
		processes    bool
	}{
		"false":           {want: "^false-sharing.*2 threads use bytes 0 and 8 ", apart: 8, turns: 1},
		"true":            {want: "^atomic.*2 threads update the same bytes", turns: 1},
		"padded":          {want: "^atomic.*writes.$", apart: 64, turns: 1},
		"taking turns":    {want: "^atomic.*writes.$", apart: 8, turns: 25},
		"other processes": {want: "^atomic.*writes.$", apart: 8, turns: 1, processes: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := assemble(t, disasm.AMD64, "1: lock incq (%rdi); dec %rax @100; jne 1b; ret")
			p.snapshots(1, func(n uint64, s *Snapshot) {
				thread := n / c.turns % 2
				s.TID, s.Time, s.Regs[rdi] = int32(thread), s.Time/2, 0x1000+thread*c.apart
				if c.processes {
					s.PID = s.TID
				}
			})
			p.check(t, c.want)
		})
	}
}

func TestMispredict(t *testing.T) {
	const filter = "1: testb $1,(%rdi); je 2f; inc %rax; shl %rax @100; 2: inc %rdi; cmp %rdi,%rcx @100; jne 1b; ret"
	for name, c := range map[string]struct {
		want    string
		prepare func(*program)
	}{
		"gathering":   {"^mispredict likely", func(*program) {}},
		"recorded":    {"^mispredict certain.*40%", func(p *program) { p.Counters[1] = Counters{Taken: 100, Mispredicted: 40} }},
		"foreseen":    {"", func(p *program) { p.Counters[1] = Counters{Taken: 100} }},
		"slow passes": {"^mispredict", func(p *program) { p.snapshots(5, func(n uint64, s *Snapshot) { s.Regs[rdi] = n * 50_000 }) }},
		"fast passes": {"", func(p *program) { p.snapshots(5, func(n uint64, s *Snapshot) { s.Regs[rdi] = n * 500_000 }) }},
	} {
		t.Run(name, func(t *testing.T) {
			p := assemble(t, disasm.AMD64, filter)
			c.prepare(p)
			p.check(t, c.want)
		})
	}
}

// FuzzExplain holds any code with any samples to the rule that a sample counts for one finding.
func FuzzExplain(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(30) {
		text := make([]byte, 4*random.IntN(40))
		for n := range text {
			text[n] = byte(random.Uint32())
		}
		// A jump back to the start, on each architecture.
		f.Add(append(slices.Clone(text), 0x0f, 0x85, byte(250-len(text)), 0xff, 0xff, 0xff), seed, false)
		back := uint32(-len(text)/4)<<5&0xffffe0 | 0x54000001
		f.Add(append(text, byte(back), byte(back>>8), byte(back>>16), byte(back>>24)), seed, true)
	}
	f.Fuzz(func(t *testing.T, text []byte, seed uint64, arm bool) {
		p := newProgram(map[bool]disasm.Arch{false: disasm.AMD64, true: disasm.ARM64}[arm], text)
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range min(len(p.Insts), 100) {
			p.sample(i, 1+random.Uint64N(1<<random.UintN(10)))
			if random.IntN(4) == 0 {
				p.snapshots(i, func(_ uint64, s *Snapshot) { s.TID, s.Regs[random.IntN(16)] = random.Int32N(2), random.Uint64() })
			}
		}
		// Some samples are in what the code called, or in the kernel.
		for _, f := range []*Function{{Name: "malloc"}, {Name: "runtime.gcDrain"}, {Name: "write"}, {Kernel: true}, {Name: "do_page_fault", Kernel: true}, p.function} {
			if f.Load == nil {
				f.Load = func() *Code { return nil }
			}
			for range min(len(p.Samples), random.IntN(4)) {
				n := random.IntN(len(p.Samples))
				p.Samples[n].Stack = Stack{Point: Point{Function: f}, Caller: new(p.Samples[n].Stack)}
			}
		}
		p.Own = func(at Point) bool { return at.Function == p.function && seed%4 != 0 }
		var taken []int
		for _, finding := range Explain(&p.Profile) {
			taken = append(taken, finding.Samples...)
			if finding.Text == "" || finding.Advice == "" || len(finding.Evidence) == 0 && finding.Line == (Line{}) {
				t.Errorf("incomplete: %+v", finding)
			}
		}
		slices.Sort(taken)
		if len(slices.Compact(slices.Clone(taken))) != len(taken) {
			t.Errorf("samples count twice: %v", taken)
		}
	})
}
