package external_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// TestKnownInstructions has one pattern for each instruction. A backend that knows the machine must match
// them all, unless it is named as one that may decline.
func TestKnownInstructions(t *testing.T) {
	cases := []struct {
		arch       disasm.Arch
		syntax     disasm.Syntax
		code       string
		mayDecline string
		want       []string
	}{
		{disasm.AMD64, disasm.ATT, "f00fb10f 4883c07f e800000000 7402 ffd0", "", []string{
			`lock cmpxchgl?\|%ecx,\(%rdi\)`, `addq?\|\$0x7f,%rax`, `callq?\|`, `je\|`, `callq?\|\*%rax`,
		}},
		{disasm.AMD64, disasm.ATT, "488d0510000000 f3a4", "", []string{`leaq?\|0x10\(%rip\),%rax`, `rep movsb\|.*`}},
		{disasm.AMD64, disasm.Intel, "4883c07f f00fb10f", "libasm", []string{`add\|rax,0x7f`, `lock cmpxchg\|(?i:dword ptr) \[rdi\],ecx`}},
		{disasm.AMD64, disasm.ATT, "660f38f6c1 0f38cbc1", "libasm", []string{`adcxl?\|%ecx,%eax`, `sha256rnds2\|.*%xmm1,%xmm0`}},
		{disasm.AMD64, disasm.ATT, "62f37d483f0700 62f56c4858cb c5f877", "capstone libasm", []string{
			`vpcmpeqb\|\(%rdi\),%zmm0,%k0`, `vaddph\|%zmm3,%zmm2,%zmm1`, `vzeroupper\|`,
		}},
		{disasm.AMD64, disasm.ATT, "660faef0 f30fc7f8 f30f1efa f30f09", "capstone libasm", []string{`tpause\|%eax`, `rdpid\|%rax`, `endbr64\|`, `wbnoinvd\|`}},
		{disasm.AMD64, disasm.ATT, "0f01f9 0fc7f0 660fb6c1", "libasm", []string{`rdtscp\|`, `rdrandl?\|%eax`, `movzbw\|%cl,%ax`}},
		{disasm.AMD64, disasm.ATT, "f30f01d9", "capstone llvm libasm llvm-objdump", []string{`vmgexit\|`}},
		{disasm.PPC64, disasm.ATT, "429f0005", "capstone", []string{`bcl\|20,.*,`}},
		{disasm.I386, disasm.ATT, "40 8b4508", "", []string{`incl?\|%eax`, `movl?\|(0x)?8\(%ebp\),%eax`}},
		{disasm.ARM64, disasm.ATT, "400000b4 2000028b", "", []string{`cbz\|x0, `, `add\|x0, x1, x2`}},
		{disasm.ARM64, disasm.ATT, "4100e0b8 20a040a5", "capstone", []string{`ldaddal\|w0, w1, \[x2\]`, `ld1w\|\{ ?z0.s ?\}, p0/z, \[x1\]`}},
		{disasm.ARM, disasm.ATT, "020081e0 000000eb", "", []string{`add\|r0, r1, r2`, `bl\|`}},
		{disasm.PPC64LE, disasm.ATT, "00001004 100060e4 142a647c", "capstone", []string{`pld\|r?3,16.*`, `add\|r?3,r?4,r?5`}},
		{disasm.PPC64, disasm.ATT, "04100000 e4600010 7c642a14", "capstone", []string{`pld\|r?3,16.*`, `add\|r?3,r?4,r?5`}},
		{disasm.PPC64, disasm.ATT, "48000011 4e800020", "", []string{`bl\|`, `blr\|`}},
		{disasm.S390X, disasm.ATT, "b9040012 c0e500000010 07fe", "", []string{`lgr\|%r1,%r2`, `brasl\|%r14,`, `br\|%r14`}},
		{disasm.RISCV64, disasm.ATT, "3385c500 6304b500", "", []string{`add\|a0,a1,a2`, `beq\|a0,a1,`}},
		{disasm.RISCV64, disasm.ATT, "33a5c520 d7803102", "capstone libasm", []string{`sh1add\|a0,a1,a2`, `vadd.vv\|v1,v3,v3`}},
		{loongarch, disasm.ATT, "a4981000", "", []string{`add.d\|\$a0, \$a1, \$a2`}},
		{mips64el, disasm.ATT, "2d108500", "", []string{`daddu\|(\$?v0|\$2),(\$?a0|\$4),(\$?a1|\$5)`}},
		{sparc64, disasm.ATT, "94020009", "", []string{`add\|%o0, %o1, %o2`}},
		{m68k, disasm.ATT, "7001 223c12345678 4e75", "", []string{`moveq\|#\$?1, ?%?d0`, `move.?l\|#(\$12345678|305419896), ?%?d1`, `rts\|`}},
		{bpf, disasm.ATT, "1801000078563412 0000000001000000 9500000000000000", "capstone", []string{`r1\|= (0x112345678|4600387192).*`, `exit\|`}},
	}
	eachBackend(t, func(t *testing.T, s subject) {
		found, _ := s.probe()
		for _, c := range cases {
			l := decode(t, c.arch, disasm.Native, c.code)
			if !slices.Contains(found.Archs, c.arch) && (c.arch != bpf || s.Name() == "objdump") {
				continue
			}
			fill(t, c.syntax, []*disasm.Listing{l}, s)
			optional := slices.Contains(strings.Fields(c.mayDecline), s.Name()) || slices.Contains(strings.Fields(c.mayDecline), s.name)
			got := texts(l)
			if optional && strings.Join(got, "") == "" {
				continue
			}
			if !slices.EqualFunc(got, c.want, func(text, want string) bool {
				return optional && text == "" || regexp.MustCompile("^"+want+"$").MatchString(text)
			}) {
				t.Errorf("%v %s:\n got %q\nwant %q", c.arch, c.code, got, c.want)
			}
		}
	})
}

func TestSPARCThatCrashesOldLLVM(t *testing.T) {
	eachBackend(t, func(t *testing.T, s subject) {
		l := decode(t, sparc64, disasm.Native, "fa6bff8b e29e838c dd6e2e3f")
		fill(t, disasm.ATT, []*disasm.Listing{l}, s)
		if got := texts(l)[0]; got != "" && !strings.HasPrefix(got, "ldstub|") {
			t.Errorf("got %q", got)
		}
	})
}

// fake is a backend with a decoder of the test's own.
type fake external.Decoder

func (fake) Name() string { return "fake" }

func (f fake) Fill(listings []*disasm.Listing, syntax disasm.Syntax) error {
	new(external.Pool).Fill(listings, syntax, func(external.ISA) external.Decoder { return external.Decoder(f) })
	return nil
}

// allBut describes every instruction but the one at an address.
func allBut(hole disasm.Addr) fake {
	return func(code []byte, addr disasm.Addr) ([]byte, int) {
		if addr == hole {
			return []byte("(bad)"), len(code)
		}
		return []byte("earlier"), len(code)
	}
}

func TestTextOfAnotherLengthIsRejected(t *testing.T) {
	l := decode(t, disasm.AMD64, disasm.Native, "90 4801d8 31c0")
	fill(t, disasm.ATT, []*disasm.Listing{l}, fake(func([]byte, disasm.Addr) ([]byte, int) { return []byte("two"), 2 }))
	if got, want := texts(l), []string{"", "", "two|"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestITBlocksKeepTheirContext(t *testing.T) {
	const code = "0cbf 0120 0220 0320" // ite eq, and three moves
	want := []string{"ite", "moveq", "movne", "movs"}
	eachBackend(t, func(t *testing.T, s subject) {
		if found, _ := s.probe(); !slices.Contains(found.Archs, disasm.ARM) {
			t.Skip("does not know Arm")
		}
		for hole := range want {
			// The first listing ends inside its block, which must not spill into the second.
			cut, l := decode(t, disasm.ARM, disasm.Thumb, "01bf"), decode(t, disasm.ARM, disasm.Thumb, code)
			fill(t, disasm.ATT, []*disasm.Listing{cut, l}, only{allBut(l.Insts[hole].Addr), l}, s)
			for i := range want {
				mnemonic, _ := l.Text(i)
				if i == hole && string(mnemonic) != want[i] || i != hole && string(mnemonic) != "earlier" {
					t.Errorf("with a hole at %d: got %q, want %s there", hole, texts(l), want[hole])
				}
			}
		}
	})
}

// only confines a backend to one listing.
type only struct {
	disasm.Backend
	listing *disasm.Listing
}

func (o only) Fill(_ []*disasm.Listing, syntax disasm.Syntax) error {
	return o.Backend.Fill([]*disasm.Listing{o.listing}, syntax)
}

func TestParallelFillsAgree(t *testing.T) {
	code := objdumptest.Text(t, testenv.Recording("x86_64", "symfs", "opt", "demo", "workload"))
	eachBackend(t, func(t *testing.T, s subject) {
		var results [4][]string
		var fills sync.WaitGroup
		for i := range results {
			fills.Go(func() {
				l := disasm.Decode(code)
				if err := (disasm.Chain{Backends: []disasm.Backend{s}}).Fill(l); err != nil {
					t.Error(err)
				}
				results[i] = texts(l)
			})
		}
		fills.Wait()
		for _, result := range results {
			if !slices.Equal(result, results[0]) || strings.Join(result, "") == "" {
				t.Fatal("the listings differ or are empty")
			}
		}
	})
}
