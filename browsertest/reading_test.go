package browsertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/perfdata"
)

func TestLinks(t *testing.T) {
	data := twoPhases(t)
	b := open(t, workload("annotate", "-i", data)...)
	b.press("e/hash_loop" + enter + "j")
	b.expect("location.hash", "#hash_loop+0x1", "&event=instructions")
	b.reject("location.hash", "+0x10&")
	link, instruction := b.eval("location.hash"), b.eval(text(selected+" .address"))

	b = open(t, workload("annotate", "-i", data, "-s", "hash_loop")...)
	b.visit(link)
	b.expect(text(selected), instruction)
	b.expect(text("#event :checked"), "instructions")
	b.expect(`document.getElementById("notice").hidden`, "true")
	for fragment, notice := range map[string]string{
		"#walk_list+0x10":       "walk_list is not on this page",
		"#hash_loop+0x999":      "hash_loop has no offset 0x999",
		"#hash_loop&event=none": "the event none, which is not on this page",
		"#hash_loop&id=0":       "another function or build of hash_loop",
	} {
		b.visit(fragment)
		b.expect(text("#notice"), notice)
	}
}

func TestFindKeysAndPanes(t *testing.T) {
	b := open(t, workload("annotate", "-i", recording)...)
	b.visit("#walk_list")
	for pasted, address := range map[string]string{
		"ADDQ   $0x1, 0x20(%rdi)":               "13c1",
		" 7.70 :   13c6:  movq   (%rdi), %rdi ": "13c6",
		"0x00000000000013b8":                    "13b8",
		"walk_list+0x1e":                        "13be",
		"node.weight":                           "13ba",
	} {
		b.eval(`dispatchEvent(Object.assign(new Event("paste"), {clipboardData: {getData: () => "` + pasted + `"}}))`)
		b.expect(text(selected), address)
		b.expect(text("#matches"), "1 of 1")
	}
	b.press("fnode." + enter)
	b.expect(text("#matches"), " of 5")
	b.press("fnowhere" + escape)
	b.expect(text("#matches"), "no match")

	t.Log("the cursor keys work after any click")
	for _, selector := range []string{"#unit", "#facts", "#detail .remarks", "#strip", "#find"} {
		b.click("#assembly .address", "13b0")
		b.click(selector, "")
		b.press(down)
		b.expect(text(selected), "13b4")
	}

	t.Log("a narrow pane drops remarks, and cuts no instruction")
	edge := b.point("#source-pane .handle", "")
	b.drag(edge, place{1040, edge.y})
	b.expect(`Math.round(document.getElementById("assembly").getBoundingClientRect().left / 10)`, "104")
	b.expect(`[...document.querySelectorAll("#assembly .row > .cut")].map(e => e.scrollWidth > e.clientWidth).includes(true)`, "false")

	t.Log("types lead to instructions, and back")
	b.doubleClick("#source-pane .handle", "")
	b.click("#assembly .chip a", "node.key")
	b.expect(text("#sheet .wanted"), "key", "walk_list+0x10")
	b.click("#sheet .wanted a", "walk_list")
	b.expect(text(selected), "13b0")
}

func TestPageOpensWithFindings(t *testing.T) {
	b := open(t, workload("annotate", "-i", recording)...)
	b.expect(`document.getElementById("findings").checkVisibility()`, "true")
	b.click("#findings a", "atomic_add")
	b.expect(text(selected), "lock", "◆ atomic")
}

func TestGapsAndMissingSource(t *testing.T) {
	b := open(t, "annotate", "-i", recording, "--symfs", recordings+"x86_64/symfs", "--hot")
	b.expect(`document.getElementById("source-pane").checkVisibility()`, "false")
	b.click("#assembly .row", "left out")
	b.expect(text("#detail .instruction"), "left out, from")
}

func TestLibraryFramesFold(t *testing.T) {
	data := recordAs(t, "g++", "-O2", t.TempDir(), "perf.data", `#include <numeric>
#include <vector>
int main(int n, char **) {
	std::vector<double> v(1000 * n, 0.5);
	double sum = 0;
	for (int i = 0; i < 200000; i++)
		sum = std::accumulate(v.begin(), v.end(), sum, std::plus<double>()) * 0.25;
	return sum < 0;
}`)
	b := open(t, "annotate", "-i", data)
	b.visit("#main")
	b.expect(text("#source .selected"), "sum = std::accumulate")
	b.expect(text("#assembly .chip.note"), "0.25")
	if first := b.eval(`document.querySelector("#detail .frame").textContent`); !strings.Contains(first, "prog.c:7") {
		t.Errorf("the bottom panel starts with %q", first)
	}
	b.reject(text("#source"), "stl_numeric.h")
	b.click("#source .fold", "from libraries")
	b.expect(text("#source"), "stl_numeric.h")

	b.showFlame()
	b.expect(text(box), "main")
	b.reject(text(box+","+functions), "accumulate")
	b.click("#graph button", "Library frames")
	b.expect(text(box), "accumulate")
	b.press("/accum")
	b.expect(text(functions), "accumulate", "inlined")
}

func TestBranchesAndLatency(t *testing.T) {
	const fourCycles = 4 << 4
	var samples []perfdata.Sample
	add := func(n int, ip uint64, branches ...perfdata.Branch) {
		samples = append(samples, slices.Repeat([]perfdata.Sample{{IP: ip, ExactIP: true, Weight: 250, Branches: branches}}, n)...)
	}
	back := perfdata.Branch{From: loopsBack, To: loadKey, Flags: perfdata.Predicted | fourCycles}
	add(450, loadKey, back, back)
	back.Flags = perfdata.Mispredicted | fourCycles
	add(50, loadKey, back, back)
	add(9, inHashLoop, perfdata.Branch{From: hashLoopsBack, To: inHashLoop, Flags: perfdata.Mispredicted})
	add(30, inDispatch, perfdata.Branch{From: switches, To: base + 0x1480})
	add(10, inDispatch, perfdata.Branch{From: switches, To: base + 0x1490})
	attr := perfdata.Attr{
		SampleType:       perfdata.FieldBranchStack | perfdata.FieldWeight | perfdata.FieldAddr | perfdata.FieldDataSrc,
		BranchSampleType: perfdata.BranchAny,
	}
	b := open(t, workload("annotate", "-i", synthesize(t, attr, []string{"cycles"}, samples), "--html-cover", "100")...)
	b.expect(text(selected), "latency 250")
	b.click("#branches-tab", "")
	const top = "#branches tr:nth-child(2) td"
	b.expect(text(top), "100|10.0|1,000|4.0|2.25||jne 13b0")
	b.click("#branches a", "jne 13b0")
	b.expect(text(selected), "100 mispredicted", "4.0 cycles, IPC 2.25")
	b.click("#branches button", "Rate")
	b.expect(text(top), "9|100.0|9|")
	b.click("#branches a", "jmp")
	b.expect(text("#detail"), "75% to dispatch+0x30", "25% to dispatch+0x40")
}
