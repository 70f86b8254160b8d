package cli

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// wideProgram compiles an interpreter, and functions with long names, long lines and deep inlining.
func wideProgram(t *testing.T) string {
	var text strings.Builder
	fmt.Fprintf(&text, "template<int N> struct %s {};\n", strings.Repeat("Long", 100))
	fmt.Fprintf(&text, "template<int N> static inline long deep(long x) { if constexpr (N) return deep<N-1>(x) * 3 ^ x; else return x; } // %s\n", strings.Repeat("世界", 200))
	fmt.Fprintf(&text, "template<class T> __attribute__((noipa)) long %s(long *p) { long s = 0; while (*p) for (long *q = p++; *q; q++) s += deep<6>(*q); return s; }\n", strings.Repeat("wide", 60))
	text.WriteString("extern \"C\" long interpret(unsigned char *op, long *r) {\nfor (;;) switch (*op++) {\n")
	for i := range 60 {
		fmt.Fprintf(&text, "case %d:\n  r[%d] += r[%d] * %d;\n  break;\n", i, i, i+1, 2*i+11)
	}
	text.WriteString("default: return *r;\n}}\nint main(int, char **argv) { long s = 0;\n")
	for i := range 30 {
		fmt.Fprintf(&text, "s += %s<%s<%d>>((long *)argv);\n", strings.Repeat("wide", 60), strings.Repeat("Long", 100), i)
	}
	text.WriteString("return s; }\n")
	program := filepath.Join(t.TempDir(), "wide")
	if err := os.WriteFile(program+".cc", []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "g++", "-std=c++17", "-O2", "-g", "-fpie", "-pie", "-o", program, program+".cc")
	return program
}

// scatter records samples on random instructions of the functions that weigh gives a number.
func scatter(t *testing.T, program string, weigh func(name string) int) string {
	const base = 0x555555554000
	random := rand.New(rand.NewPCG(1, 2))
	var samples []perfdata.Sample
	for _, f := range parseDocument(t, hotasm(t, "disasm", "--json", "--no-source", program).stdout).Functions {
		for range weigh(f.Name) {
			samples = append(samples, perfdata.Sample{IP: base + uint64(f.Instructions[random.IntN(len(f.Instructions))].Address)})
		}
	}
	return synthesize(t, program, base, perfdata.Attr{Type: perfdata.PMUSoftware}, samples)
}

func TestHotKeepsItsLimits(t *testing.T) {
	program := wideProgram(t)
	if file := testenv.Must(elf.Open(program)); file.Close() == nil && file.Machine != elf.EM_X86_64 {
		t.Skip("the program is mapped as x86-64 lays it out")
	}
	flat := scatter(t, program, func(string) int { return 500 })
	interpreter := scatter(t, program, func(name string) int { return map[string]int{"interpret": 5000, "main": 500}[name] + 20 })
	for _, recording := range []string{flat, interpreter} {
		for _, flags := range []string{"", "--stdio2", "-P -v --asm-raw --code-with-type --show-total-period"} {
			out := hotasm(t, append([]string{"--hot", "-i", recording}, strings.Fields(flags)...)...).stdout
			widest := 0
			for line := range strings.SplitSeq(out, "\n") {
				widest = max(widest, short.Width(line))
			}
			if lines := strings.Count(out, "\n"); lines > 300 || lines < 100 || widest > 160 {
				t.Errorf("%q: %d lines of up to %d columns:\n%s", flags, lines, widest, out)
			}
		}
	}

	out := hotasm(t, "--hot", "-i", interpreter).stdout
	if cases := regexp.MustCompile(`(?m)^ +\d+\.\d+  wide\.cc:\d+ at \w+  case \d+:$`).FindAllString(out, -1); len(cases) < 40 {
		t.Errorf("%d cases are ranked:\n%s", len(cases), out)
	}
}

func TestHotJSONAccountsForEverySample(t *testing.T) {
	type figures struct{ Samples []uint64 }
	var doc struct {
		Overview struct {
			Functions []figures
			Others    figures `json:"other_functions"`
		}
		Functions []struct {
			figures
			Name         string
			Loops, Gaps  []figures
			Instructions []struct {
				figures
				Text  string
				Cause bool `json:"likely_cause"`
			}
		}
	}
	if err := json.Unmarshal([]byte(annotateWorkload(t, "--hot", "--json").stdout), &doc); err != nil {
		t.Fatal(err)
	}
	total := doc.Overview.Others.Samples[0]
	for _, f := range doc.Overview.Functions {
		total += f.Samples[0]
	}
	if total != 4631 {
		t.Errorf("the overview has %d of 4631 samples", total)
	}
	var causes []string
	for _, f := range doc.Functions {
		var sum uint64
		for _, gap := range f.Gaps {
			sum += gap.Samples[0]
		}
		for _, in := range f.Instructions {
			sum += in.Samples[0]
			if in.Cause {
				causes = append(causes, in.Text)
			}
		}
		if sum != f.Samples[0] || f.Name == "walk_list" && len(f.Loops) != 1 {
			t.Errorf("%s has %d samples, its rows %d, and %d loops", f.Name, f.Samples[0], sum, len(f.Loops))
		}
	}
	mustHold(t, strings.Join(causes, "\n"), "lock add")
}

func TestHotWrapsAFinding(t *testing.T) {
	out := hotasm(t, "--hot", "-i", testenv.Repo("example", "shop.tar.zst")).stdout
	if !regexp.MustCompile(`◆ pointer-chase: .*\n +:   \S.*\.\n`).MatchString(out) || strings.Contains(out, "…") {
		t.Errorf("the finding is not whole on two lines:\n%s", out)
	}
}
