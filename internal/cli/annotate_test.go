package cli

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
)

var architectures = []string{"x86_64", "arm64", "armhf", "ppc64le", "s390x"}

// recordedCounts returns the samples that the recording machine's own perf put at each function+offset.
func recordedCounts(t *testing.T, arch string) map[string]uint64 {
	f, err := os.Open(testenv.Recording(arch, "script.txt.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	text, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]uint64{}
	for lines := bufio.NewScanner(text); lines.Scan(); {
		words := strings.Fields(lines.Text())
		// On arm64 perf takes PLT stubs for the end of _init.
		if where := words[len(words)-2]; words[len(words)-1] == "(/opt/demo/workload)" && !regexp.MustCompile(`^_init|plt|unknown`).MatchString(where) {
			counts[where]++
		}
	}
	return counts
}

func TestCountsOfEveryArchitecture(t *testing.T) {
	for _, arch := range architectures {
		t.Run(arch, func(t *testing.T) {
			doc := annotated(t, fixture(arch, "--disassembler", "builtin")...)
			doc.mustAddUp(t)
			got := map[string]uint64{}
			for _, f := range doc.Functions {
				for _, in := range f.Instructions {
					if in.Samples[0] > 0 && f.Image == "/opt/demo/workload" && !regexp.MustCompile(`^_init|plt`).MatchString(f.Name) {
						got[fmt.Sprintf("%s+%#x", f.Name, in.Address-f.Address)] += in.Samples[0]
					}
				}
			}
			if want := recordedCounts(t, arch); len(want) < 50 || !maps.Equal(got, want) {
				t.Errorf("counts are\n%v\nperf's are\n%v", got, want)
			}
		})
	}
}

func TestEveryInstructionIsDecoded(t *testing.T) {
	testenv.Tool(t, "llvm-objdump-19", "llvm-objdump") // Thumb and SVE come from an external backend
	for _, arch := range architectures {
		for _, f := range annotated(t, fixture(arch, "-d", "workload")...).Functions {
			for _, in := range f.Instructions {
				if in.Backend == "raw" && in.Samples[0] > 0 || in.Text == "" {
					t.Errorf("%s: %s at %#x is %q", arch, f.Name, in.Address, in.Text)
				}
			}
		}
	}
}

func TestRecordingsWithNoBinariesAddUp(t *testing.T) {
	corpus.Each(t, func(t *testing.T, recording corpus.Recording) {
		r := finish(t, command(t, "annotate", "--json", "--symfs", t.TempDir(), "-i", recording.Path))
		doc := parseDocument(t, r.stdout)
		doc.mustAddUp(t)
		var total uint64
		for _, e := range doc.Events {
			total += e.Samples
		}
		if total != uint64(recording.Samples) || r.code != 1 {
			t.Errorf("%d samples and exit code %d, want %d and 1\n%s", total, r.code, recording.Samples, r.stderr)
		}
	})
}

var instructionLine = regexp.MustCompile(`(?m)^ +([\d. ]+) : +([0-9a-f]+): +(.*)$`)

// listedCounts reads the nonzero counts of annotate --stdio -n, perf's or ours.
func listedCounts(listing string) map[address]uint64 {
	counts := map[address]uint64{}
	for _, m := range instructionLine.FindAllStringSubmatch(listing, -1) {
		addr, _ := strconv.ParseUint(m[2], 16, 64)
		if n, _ := strconv.ParseUint(m[1], 10, 64); n > 0 {
			counts[address(addr)] += n
		}
	}
	return counts
}

func annotateWorkload(t *testing.T, flags ...string) result {
	t.Helper()
	return hotasm(t, slices.Concat([]string{"annotate"}, fixture("x86_64"), workloadSource, flags)...)
}

func TestPlainLayout(t *testing.T) {
	r := annotateWorkload(t, "--stdio")
	mustHold(t, r.stdout,
		" Percent |\tSource code & Disassembly of workload for cpu-clock:u (914 samples, percent: local period)\n---",
		"\n         : 0    0x13a0 <walk_list>:\n",
		"\n         : 28   sum += n->key;\n   14.99 :   13b0:   add    0x8(%rdi),%rax\n",
		"\n         : 50   h = mix(h, i);\n         : 43     h ^= v * 0x9e3779b1u;  // workload.c:43 inlined mix\n",
		"call   memcpy@plt\n", "jne    13b0 <walk_list+0x10>\n", "(%rip),%r13  # 4160 <text>\n")
	mustHold(t, r.stderr, "of 4631 samples", "[vdso]", "build id")
	if strings.Contains(r.stdout, "\x1b") || strings.Index(r.stdout, "<walk_list>:") > strings.Index(r.stdout, "<dispatch>:") {
		t.Error("the listing has colour, or is not hottest first")
	}
	instructions := 0
	for _, f := range annotated(t, fixture("x86_64")...).Functions {
		instructions += len(f.Instructions)
	}
	if lines := len(instructionLine.FindAllString(r.stdout, -1)); lines != instructions {
		t.Errorf("%d lines look like instructions, but there are %d", lines, instructions)
	}
}

// The figures are those that perf prints for this recording.
func TestListingFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"-n":                          "      91 :   13f0:",
		"--show-total-period":         "   182364728 :   13f0:",
		"--percent-type global-hits":  "    1.97 :   13f0:",
		"-M intel":                    "13f0:   xor    eax,edx\n",
		"--asm-raw":                   "13f0:   31 d0 ",
		"-P":                          "of /opt/demo/workload for",
		"-v":                          "xor    %edx,%eax  [builtin]\n",
		"--stdio-color":               "\x1b[31m   22.09\x1b[m",
		"--stdio-color always -f":     "\x1b[31m   22.09\x1b[m",
		"--no-sou --skip-missing":     "<hash_loop>:\n    0.00 :   13e0:",
		"-l --skid=0":                 "   54.61 workload.c:50\n         of which   32.52 workload.c:44 inlined mix\n           of which   16.50 workload.c:38 inlined rotate\n",
		"--stdio2":                    "   17.48 │ │└─     ↑ jne    10\n",
		"--stdio2 --no-jump-arrows":   "   22.09 │  10:   xor ",
		"--time 0%-100% --pid 105 -n": "      91 :   13f0:",
	} {
		mustHold(t, annotateWorkload(t, append([]string{"hash_loop"}, strings.Fields(flags)...)...).stdout, want)
	}
}

func TestInlinedFunctionSelectsItsCopies(t *testing.T) {
	doc := annotated(t, fixture("x86_64", "-s", "mix", "--skid=0")...)
	doc.Events = nil
	f := doc.function(t, "hash_loop")
	if len(doc.Functions) != 1 || f.Inlined != "mix" || f.Samples[0] != 225 || len(f.Instructions) != 3 {
		t.Errorf("got %+v", doc.Functions)
	}
}

func TestHot(t *testing.T) {
	out := annotateWorkload(t, "--hot", "-n", "-d", "workload").stdout
	var shown uint64
	for _, n := range listedCounts(out) {
		shown += n
	}
	// The whole of walk_list's loop is there, and main's start is not.
	mustHold(t, out, "13b0:", "13cc:", "instructions")
	if lines := strings.Count(out, "\n"); lines > 350 || shown < 2900 || strings.Contains(out, " 10b0:") {
		t.Errorf("%d lines show %d of the program's 3,600 samples:\n%s", lines, shown, out)
	}
}

func TestSeveralRecordingsAddUp(t *testing.T) {
	doc := annotated(t, fixture("x86_64", "-i", testenv.Recording("x86_64", "perf.data"))...)
	doc.mustAddUp(t)
	once := annotated(t, fixture("x86_64")...)
	if got := doc.function(t, "walk_list").Samples[0]; got != 2*914 || len(doc.Functions) != len(once.Functions) {
		t.Errorf("walk_list has %d samples, among %d functions", got, len(doc.Functions))
	}
}

func TestRecordingOnStandardInput(t *testing.T) {
	data, err := os.ReadFile(testenv.Recording("s390x", "perf-pipe.data"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := command(t, "--json", "--symfs", testenv.Recording("s390x", "symfs"))
	cmd.Stdin = strings.NewReader(string(data))
	doc := parseDocument(t, finish(t, cmd).stdout)
	if doc.mustAddUp(t); doc.Events[0].Samples != 2078 || doc.function(t, "walk_list").Samples[0] == 0 {
		t.Errorf("events are %v", doc.Events)
	}
}
