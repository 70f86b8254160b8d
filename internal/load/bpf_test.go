package load

import (
	"bytes"
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image/bpf"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestBPFRecordingsAgainstPerfScript(t *testing.T) {
	for _, name := range []string{"before", "during"} {
		script, err := os.ReadFile(testenv.Recording("bpf", name+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		got := replayPlaces(t, testenv.Recording("bpf", name+".data"), input.Generated)
		comparePlaces(t, got, strings.Split(strings.TrimSpace(string(script)), "\n"))
	}
}

// generatedCode records some of the kernel's doings, a nanosecond apart, and returns the code of each thing that
// it made, or why there is none.
func generatedCode(t *testing.T, programs [][]byte, records ...perfdata.Body) (code []string) {
	t.Helper()
	event := &perfdata.Event{Attr: perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTime, Flags: perfdata.AttrSampleIDAll}}
	var pipe bytes.Buffer
	w := perfdata.NewPipeWriter(&pipe, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{event}, BPFPrograms: programs})
	for i, record := range records {
		_ = w.Write(record, perfdata.Origin{Time: uint64(i + 1)}) // Close reports it
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	reader, err := perfdata.NewReader(&pipe)
	if err != nil {
		t.Fatal(err)
	}
	rec := perf.New("perf.data", reader)
	defer rec.Close()
	if err := rec.Replay(input.Pass{}, func(*input.Sample) error { return nil }); err != nil {
		t.Fatal(err)
	}
	images := New(rec, elsewhere(t))
	for _, object := range rec.Objects(input.Generated) {
		img, err := images.Image(object)
		if err != nil {
			t.Fatal(err)
		}
		got, err := img.Code(disasm.Addr(object.Start), disasm.Addr(object.Start+object.Size))
		if err != nil {
			got.Bytes = []byte(err.Error())
		}
		code = append(code, string(got.Bytes))
	}
	return code
}

func freed(s *perfdata.Ksymbol) *perfdata.Ksymbol {
	gone := *s
	gone.Unregister = true
	return &gone
}

func TestPokesGoToTheTrampolineOfTheirTime(t *testing.T) {
	const addr = 0xffffffffc0001000
	made := func(name string) *perfdata.Ksymbol {
		return &perfdata.Ksymbol{Addr: addr, Size: 5, Kind: perfdata.KsymbolBPF, Name: name}
	}
	first, second := made("bpf_trampoline_1"), made("bpf_trampoline_2")
	code := generatedCode(t, nil,
		first, &perfdata.TextPoke{Addr: addr, New: []byte("early")}, freed(first),
		second, &perfdata.TextPoke{Addr: addr, New: []byte("later")}, freed(second),
		made("bpf_dispatcher_xdp"), made("bpf_prog_0123456789abcdef_brief"))
	for i, want := range []string{"early", "later", "perf record --kcore", "keep the program loaded"} {
		if !strings.Contains(code[i], want) {
			t.Errorf("object %d has %q, want %q", i, code[i], want)
		}
	}
}

func TestProgramThatIsLoadedTwiceAtOneAddress(t *testing.T) {
	r, err := perfdata.Open(testenv.Recording("bpf", "during.data"))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var made *perfdata.Ksymbol
	for record := range r.Records() {
		if body, _, _ := r.Decode(record); record.Type == perfdata.TypeKsymbol && strings.HasSuffix(body.(*perfdata.Ksymbol).Name, "count_packet") {
			made = body.(*perfdata.Ksymbol)
		}
	}
	for _, first := range r.BPFPrograms {
		p, err := bpf.Parse(first, binary.LittleEndian, nil)
		if err != nil || len(p.Functions) != 3 {
			continue
		}
		early := p.Functions[0].Code
		later := bytes.Repeat([]byte{0x90}, len(early))
		second := bytes.Replace(first, early, later, 1)
		binary.LittleEndian.PutUint32(second[20:], uint32(p.ID)+1)
		if code := generatedCode(t, [][]byte{second, first}, made, freed(made), made); code[0] != string(early) || code[1] != string(later) {
			t.Errorf("got %x", code)
		}
		return
	}
	t.Fatal("the recording lacks the program")
}
