package cli

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
	"github.com/hotasm/hotasm/perfdata"
)

// sums is the JSON of report, as docs/report.md has it.
type sums struct {
	Events []struct{ Samples uint64 }
	Rows   []struct {
		Samples, Total                 []uint64
		Sym, File, Inline, Type, Field string
		Line                           int
	}
	Unresolved []struct{ Samples uint64 }
}

func reported(t *testing.T, flags ...string) (s sums) {
	t.Helper()
	if err := json.Unmarshal([]byte(hotasm(t, append([]string{"report", "--json"}, flags...)...).stdout), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestReportAgreesWithEachGuestsPerf(t *testing.T) {
	// Only the workload is at hand, and perf 6.1 names PLT stubs badly.
	comparable := regexp.MustCompile(`^# (Samples|Event|Total)|% +\d+  workload +\[\.\] [a-z][a-z_]+\n`)
	for _, arch := range sampledArchs {
		want, err := os.ReadFile(testenv.Recording(arch, "report.txt"))
		if err != nil {
			t.Fatal(err)
		}
		got, compared := hotasm(t, append([]string{"report", "--stdio", "-n", "--sort", "dso,sym"}, fixture(arch)...)...).stdout, 0
		for line := range strings.Lines(string(want)) {
			if comparable.MatchString(line) {
				mustHold(t, got, line)
				compared++
			}
		}
		if compared < 10 {
			t.Errorf("%s: only %d lines were compared", arch, compared)
		}
	}
}

func TestReportAddsUpByEveryKey(t *testing.T) {
	for key := range strings.FieldsSeq("comm pid tid tgid cpu dso sym symoff srcline srcfile inline type typeoff typecln +srcline") {
		s := reported(t, fixture("x86_64", "-s", key)...)
		var total uint64
		for _, row := range s.Rows {
			total += row.Samples[0]
		}
		if total != 4631 || s.Events[0].Samples != total {
			t.Errorf("%s: the rows have %d of %d samples", key, total, s.Events[0].Samples)
		}
	}
}

func TestReportLinesAndInlinedFunctionsAreThoseOfAnnotate(t *testing.T) {
	type place struct {
		function string
		line     int
	}
	want, got := map[place]uint64{}, map[place]uint64{}
	for _, f := range annotated(t, fixture("arm64", "-d", "workload")...).Functions {
		for _, in := range f.Instructions {
			if in.Samples[0] > 0 && len(in.Frames) > 0 {
				want[place{in.Frames[0].Function, in.Frames[0].Line}] += in.Samples[0]
			}
		}
	}
	inlined := false
	for _, row := range reported(t, fixture("arm64", "-d", "workload", "-s", "inline,srcline", "--skid=0")...).Rows {
		if inlined = inlined || row.Inline == "mix"; row.File != "" {
			got[place{row.Inline, row.Line}] += row.Samples[0]
		}
	}
	if !maps.Equal(got, want) || !inlined {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestReportLayout(t *testing.T) {
	// Two samples are in mix, one of them under a recursion of main. Of the other two, thread 8 has one.
	in := madeUp(t, withChains, chained(7, 0x13f0, 0x1209), chained(7, 0x13fb, 0x1209, 0x1209), chained(7, 0x1404, 0x1209), chained(8, 0x120b))
	for flags, want := range map[string]string{
		"-s sym -n": "# Samples: 4  of event 'cycles'\n# Event count (approx.): 4000\n#\n" +
			"# Children      Self       Samples  Symbol           \n# ........  ........  ............  .................\n#\n" +
			"   100.00%    25.00%             1  [.] main\n    75.00%    75.00%             3  [.] hash_loop\n" +
			"    50.00%     0.00%             0  [.] mix (inlined)\n\n\n",
		"-s inline --percent-limit 60":                       "#\n   100.00%    25.00%  main\n    75.00%    25.00%  hash_loop\n\n\n",
		"--no-children -s pid,tgid -t ; --show-total-period": " 25.00% ; 1000       ;      8::8         ;      7:work\\x1b[2J\n\n\n",
		"--no-children -s dso,sym -d workload --tid 8":       "# Overhead  Symbol  \n# ........  ........\n#\n    25.00%  [.] main\n\n\n",
		"--no-children -s symoff --percentage relative main": "   100.00%  [.] main+0x15b\n\n\n",
		"--no-children -q -F sample,sym -w 0,8 -S hash_loop": "             3  [.] hash\n",
	} {
		if got := hotasm(t, slices.Concat([]string{"report"}, in, strings.Fields(flags))...).stdout; !strings.HasSuffix(got, want) {
			t.Errorf("%s: got\n%s\nwant it to end\n%s", flags, got, want)
		}
	}
}

func TestReportTypesAreThoseOfTheBlamedInstruction(t *testing.T) {
	// node.key is read at the head of walk_list's loop. That has two ways in, so its own samples stay with it.
	code := annotated(t, fixture("x86_64", "-s", "walk_list", "--code-with-type")...).function(t, "walk_list").Instructions
	at := slices.IndexFunc(code, func(in instruction) bool { return in.Data.Field == "key" })
	own, next := code[at].Samples[0], code[at+1].Samples[0]
	for skid, want := range map[string]uint64{"0": own, "auto": own + next} {
		var got uint64
		for _, row := range reported(t, fixture("x86_64", "-S", "walk_list", "-s", "typeoff,typecln", "--skid", skid)...).Rows {
			if row.Type == "struct node" && row.Field == "key" {
				got += row.Samples[0]
			}
		}
		if got != want || own == 0 || next == 0 {
			t.Errorf("--skid %s: node.key has %d samples, want %d", skid, got, want)
		}
	}
	mustHold(t, hotasm(t, append([]string{"report", "-s", "typeoff,typecln"}, fixture("x86_64")...)...).stdout,
		"struct node +0x8 (key)", "struct node: cache-line 0", "blamed on their cause")
}

func TestReportChargesAFusedJumpToItsComparison(t *testing.T) {
	const base, jumpOnFlags = 0x555555554000, 0x13b8 // follows testb $1,0x14(%rdi) in walk_list
	recording := synthesize(t, testenv.Recording("x86_64", "symfs", "opt", "demo", "workload"), base,
		perfdata.Attr{Type: perfdata.PMURaw}, []perfdata.Sample{{IP: base + jumpOnFlags, ExactIP: true}})
	if rows := reported(t, "-i", recording, "-s", "typeoff").Rows; len(rows) != 1 || rows[0].Type != "struct node" || rows[0].Field != "flags" {
		t.Errorf("got %+v, want the flags of a struct node", rows)
	}
}

func TestReportShowsAGroupSideBySide(t *testing.T) {
	corpus.Each(t, func(t *testing.T, r corpus.Recording) {
		got := hotasm(t, "report", "-i", r.Path, "-s", "comm").stdout
		mustHold(t, got, "# Samples: 13  of events 'anon group { cache-references, branch-misses }'", "#         Overhead  Command\n")
	}, corpus.Group)
}

func TestOwnLinesAreChargedWithWhatTheyCall(t *testing.T) {
	// The workload's source is the user's own in the first report, and nobody's in the second.
	const base, call, afterCall = 0x555555554000, 0x15a3, 0x15a8
	program := testenv.Recording("x86_64", "symfs", "opt", "demo", "workload")
	const user, elsewhere = 1<<64 - 512, 0x7f0000001000
	recording := synthesize(t, program, base, perfdata.Attr{Type: perfdata.PMURaw, SampleType: perfdata.FieldCallchain}, []perfdata.Sample{
		{IP: base + call, Callchain: []uint64{user, base + call}},
		{IP: elsewhere, Callchain: []uint64{user, elsewhere, elsewhere + 64, base + afterCall}},
		{IP: elsewhere, Callchain: []uint64{user, elsewhere}},
	})
	rows := reported(t, "-i", recording, "-s", "own").Rows
	if len(rows) != 2 || rows[0].Samples[0] != 2 || rows[0].Sym != "call_libc" || !strings.HasSuffix(rows[0].File, "workload.c") || rows[1].File != "" {
		t.Errorf("got %+v", rows)
	}
	graphs := hotasm(t, "report", "-i", recording, "-s", "own", "-g", "folded,0,caller,count").stdout
	if own, rest, _ := strings.Cut(graphs, "(none)"); strings.Count(own, "\n1 ") != 2 || strings.Count(rest, "\n1 ") != 1 {
		t.Errorf("the chains are under the wrong rows:\n%s", graphs)
	}
	mustHold(t, hotasm(t, "report", "-i", recording, "-s", "own", "--own", t.TempDir()).stderr, "no sample has a line of your own")
}
