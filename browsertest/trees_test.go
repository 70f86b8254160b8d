package browsertest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hotasm/hotasm/perfdata"
)

// Addresses in the workload, where a synthetic recording maps it.
const (
	base                       = 0x555555554000
	loadKey, testFlags         = base + 0x13b0, base + 0x13b4 // in walk_list
	loopsBack                  = base + 0x13cc
	inHashLoop, hashLoopsBack  = base + 0x13f0, base + 0x1404
	inDispatch, switches       = base + 0x1450, base + 0x147b
	afterWalk, afterSecondWalk = base + 0x11f0, base + 0x11fc // return addresses in main
	afterHash                  = base + 0x1209
)

// synthesize writes a recording of the workload whose threads are "early" and "late", with a sample each millisecond.
func synthesize(t *testing.T, attr perfdata.Attr, events []string, samples []perfdata.Sample) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "perf.data")
	f, err := os.Create(path)
	must(t, err)
	defer f.Close()
	attr.SampleType |= perfdata.FieldIdentifier | perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldPeriod | perfdata.FieldTime
	attr.Flags |= perfdata.AttrSampleIDAll
	header := &perfdata.Header{FirstSample: 1e9, LastSample: 1e9 + uint64(len(samples))*1e6}
	for i, name := range events {
		attr.Config = uint64(i)
		header.Events = append(header.Events, &perfdata.Event{Name: name, Attr: attr, IDs: []uint64{uint64(i + 1)}})
	}
	w := perfdata.NewWriter(f, header)
	origin := perfdata.Origin{PID: 1, TID: 1, ID: 1}
	must(t, w.Write(&perfdata.Comm{PID: 1, TID: 1, Name: "early"}, origin))
	must(t, w.Write(&perfdata.Comm{PID: 1, TID: 2, Name: "late"}, origin))
	must(t, w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: base, Size: 0x4000, Path: "/opt/demo/workload"}, origin))
	for i, s := range samples {
		s.Mode, s.PID, s.TID, s.Period = perfdata.ModeUser, 1, max(s.TID, 1), 1
		s.ID = uint64(s.Event + 1)
		s.Time = header.FirstSample + uint64(i)*1e6
		must(t, w.WriteSample(&s))
	}
	must(t, w.Close())
	return path
}

// twoPhases has 300 samples of walk_list in the early thread, from two calls, and then 100 of hash_loop in the late one.
// Its second event has 10 samples, all of hash_loop.
func twoPhases(t *testing.T) string {
	t.Helper()
	var samples []perfdata.Sample
	add := func(n, event int, thread int32, ip, caller uint64) {
		for range n {
			samples = append(samples, perfdata.Sample{Event: event, TID: thread, IP: ip, Callchain: []uint64{perfdata.ContextUser, ip, caller}})
		}
	}
	add(100, 0, 1, testFlags, afterWalk)
	add(200, 0, 1, testFlags, afterSecondWalk)
	add(100, 0, 2, inHashLoop, afterHash)
	add(10, 1, 2, inHashLoop, afterHash)
	return synthesize(t, perfdata.Attr{SampleType: perfdata.FieldCallchain}, []string{"cycles", "instructions"}, samples)
}

const (
	box       = "#graph .box"
	status    = "#graph .status"
	functions = "#functions .row"
)

func TestFlameGraph(t *testing.T) {
	b := open(t, workload("annotate", "-i", twoPhases(t))...)
	b.showFlame()
	b.expect(text(box), "all|", "main|walk_list|hash_loop|mix")

	t.Log("a frame opens at its hottest instruction, or at the call")
	b.click(box, "hash_loop")
	b.expect(text(status), "25.00% · 100 samples")
	b.expect(text(selected), "13f0")
	b.press(up)
	b.expect(text(selected), "11f7", "walk_list")
	b.expect(text("#source .selected"), "walk_list(")
	b.expect(text("#source .under"), "100.00")

	t.Log("zoom and search")
	b.doubleClick(box, "hash_loop")
	b.reject(text(box), "walk_list")
	b.click("#graph button", "Zoom out")
	b.click("#graph input", "")
	b.press("WALK")
	b.expect(text("#graph .matches"), "75.00% matched")
	b.expect(text(box+".found")+"+'.'", "walk_list.")

	t.Log("inverted, a caller opens at the call of the frame above it")
	b.click("#graph button", "Invert")
	b.expect(text(box), "all|walk_list|")
	b.click(box, "hash_loop")
	b.press(down)
	b.expect(text(selected), "1204", "hash_loop")
}

func (b tab) showFlame() {
	b.Helper()
	if b.eval(`document.getElementById("flame-tab").ariaPressed`) != "true" {
		b.click("#flame-tab", "")
	}
}

func TestThreadsAndTimesNarrow(t *testing.T) {
	b := open(t, workload("annotate", "-i", twoPhases(t))...)
	b.showFlame()
	b.expect(text(".thread"), "early 175.0%|late 225.0%")
	b.click(".thread", "late")
	b.expect(text("#choice"), "late 2 · 100 samples")
	b.expect(text(functions), "100.00%hash_loop", "100.00%mix")
	b.reject(text(functions+","+box), "walk_list")
	b.click("#widen", "")
	b.expect(text(functions), "75.00%walk_list")

	start := b.point(".track", "")
	b.drag(start, place{start.x + 300, start.y})
	b.expect(text("#choice"), " s to ")
	b.expect(text(functions), "100.00%walk_list")
	b.reject(text(functions+","+box), "hash_loop")

	t.Log("another event has its own tree")
	b.press("e")
	b.expect(text(functions), "100.00%hash_loop")
	b.reject(text(box), "walk_list")
}

func TestCallersAndInlinedFunctions(t *testing.T) {
	b := open(t, workload("annotate", "-i", twoPhases(t))...)
	b.expect(text("#name"), "walk_list")
	b.expect(text("#calls .call"), "66.67%mainworkload.c:", "|33.33%main")
	b.click("#calls a", "main")
	b.expect(text(selected), "11f7")
	b.expect(text("#calls .call"), "50.00%walk_list", "25.00%hash_loop")

	t.Log("a function that is not on the page says so")
	b.press("fsaxpy" + enter + enter)
	b.expect(text("#notice"), "saxpy is not on this page: it has no samples")

	b.press("/mix" + enter)
	b.expect(text("#name"), "hash_loop")
	b.expect(text("#calls"), "Inlined into", "25.00%hash_loop")
	b.expect(text("#source .selected"), "h ^= v")
}

func TestIndirectCallsAndStubsLeadOn(t *testing.T) {
	data := record(t, t.TempDir(), "perf.data", `#include <stdlib.h>
volatile int sink;
void often(void) { for (int i = 0; i < 3000; i++) sink++; }
void seldom(void) { for (int i = 0; i < 500; i++) sink++; }
void (*table[])(void) = {often, seldom};
int main(void) {
	for (int i = 0; i < 100000; i++) {
		table[i & 1]();
		for (int j = 0; j < 30; j++) sink = rand();
	}
}`)
	b := open(t, "annotate", "-i", data, "--html-cover", "100")
	b.visit("#main")
	b.expect(text(selected+" .chip.target"), "→ often ", "%|→ seldom ")
	b.click("#detail a", "seldom")
	b.expect(text("#name"), "seldom")

	t.Log("back returns to the call that was clicked, and stops at the page's first place")
	b.press(backspace + "frand@plt" + enter + "H")
	b.click("#assembly a", "rand@plt")
	b.expect(text("#facts"), "libc")
	b.press(backspace)
	b.expect(text(selected), "rand@plt")
	b.press(backspace + backspace)
	b.expect(text("#name"), "main")
}

func TestPageWithoutChainsOrTimes(t *testing.T) {
	exported := filepath.Join(t.TempDir(), "cpu.pb.gz")
	run(t, hotasm(t), workload("annotate", "-i", recording, "--pprof", exported)...)
	b := open(t, workload("annotate", "-i", exported)...)
	b.showFlame()
	b.click(box, "walk_list")
	b.expect(text("#name"), "walk_list")
	b.expect(`document.querySelectorAll("#timeline .axis").length`, "0")
}
