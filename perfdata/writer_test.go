package perfdata_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// form is one of the ways to store a recording.
type form struct{ big, pipe, zstd bool }

func forms() (all []form) {
	for i := range 8 {
		all = append(all, form{i&1 != 0, i&2 != 0, i&4 != 0})
	}
	return all
}

func (f form) write(t testing.TB, h *perfdata.Header, fill func(*perfdata.Writer)) (path string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	h.BigEndian, h.Compressed = f.big, f.zstd
	var w *perfdata.Writer
	if f.pipe {
		w = perfdata.NewPipeWriter(file, h)
	} else {
		w = perfdata.NewWriter(file, h)
	}
	fill(w)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func fullHeader() *perfdata.Header {
	attr := perfdata.Attr{
		Type: perfdata.PMUHardware, SamplePeriod: 1000,
		SampleType:       perfdata.AllFields &^ perfdata.FieldWeight &^ perfdata.FieldRead,
		Flags:            perfdata.AttrSampleIDAll | perfdata.AttrPrecise2 | perfdata.AttrExcludeKernel,
		BranchSampleType: perfdata.BranchAny | perfdata.BranchHWIndex, SampleRegsUser: 0b101, SampleRegsIntr: 0b10, SampleStackUser: 16,
	}
	return &perfdata.Header{
		Events:   []*perfdata.Event{{Name: "first", Attr: attr, IDs: []uint64{1, 2}}, {Name: "second", Attr: attr, IDs: []uint64{3}}},
		Groups:   []perfdata.Group{{Name: "pair", Size: 2}},
		BuildIDs: []perfdata.FileID{{Mode: perfdata.ModeUser, PID: -1, Path: "/bin/demo", ID: "\x01\x02\x03\x04\x00\x00\x00\x00"}},
		Hostname: "host", OSRelease: "6.1.0", PerfVersion: "1.0", Arch: "x86_64", CPUDesc: "a processor", CPUID: "GenuineIntel,6,1,1",
		CPUsAvailable: 4, CPUsOnline: 3, Cmdline: []string{"record", "--", "demo"}, PMUs: []perfdata.PMU{{Type: 4, Name: "cpu"}},
		FirstSample: 1, LastSample: 2, Clock: perfdata.Clock{ID: perfdata.ClockMonotonic, Wall: 1e18, Time: 5},
	}
}

func fullSample() *perfdata.Sample {
	return &perfdata.Sample{
		Event: 1, Mode: perfdata.ModeUser, ExactIP: true, IP: 0x1010, PID: 7, TID: 8, CPU: 2, Time: 3e9, Period: 99, Addr: 0xadd, ID: 3, StreamID: 3,
		Callchain: []uint64{perfdata.ContextUser, 0x1010, 0x1020}, Raw: []byte("four"), BranchIndex: 5,
		Branches: []perfdata.Branch{{From: 0x1030, To: 0x1040, Flags: perfdata.Mispredicted.WithCycles(300)}},
		RegsUser: perfdata.Registers{ABI: 2, Values: []uint64{0xa, 0xc}}, RegsIntr: perfdata.Registers{ABI: 2, Values: []uint64{0xb}},
		Stack: []byte("some stack"), Weight: 11, Weight2: 12, Weight3: 13, DataSrc: 0x142, Transaction: 6, PhysAddr: 0xf00, Cgroup: 1,
		DataPageSize: 4096, CodePageSize: 2 << 20, Aux: []byte("auxbytes"),
	}
}

func bodies() []perfdata.Body {
	return []perfdata.Body{
		&perfdata.Comm{PID: 7, TID: 8, Name: "demo", Exec: true},
		&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 7, TID: 7, Start: 0x1000, Size: 0x1000, Path: "/bin/demo", Prot: 5, Inode: perfdata.Inode{Major: 1, Minor: 2, Number: 3, Generation: 4}},
		&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 7, Start: 0x9000, Size: 1, Path: "/lib/with-id", BuildID: "eight by", Data: true},
		&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 7, Start: 0xa000, Size: 1, Path: "/lib/no-id", BuildID: "the digest has thirty-two bytes."},
		&perfdata.Mmap{Mode: perfdata.ModeKernel, PID: -1, Start: 1 << 63, Size: 8, Offset: 1 << 63, Path: "[kernel.kallsyms]_text", Short: true},
		&perfdata.Fork{PID: 9, ParentPID: 7, TID: 9, ParentTID: 8, Time: 1, Synthesized: true},
		&perfdata.Exit{PID: 9, ParentPID: 7, TID: 9, ParentTID: 8, Time: 2},
		&perfdata.Namespaces{PID: 7, TID: 8, Links: []perfdata.Namespace{5: {Device: 1, Inode: 2}, 6: {}}},
		&perfdata.Ksymbol{Addr: 1<<63 + 64, Size: 32, Kind: perfdata.KsymbolBPF, Unregister: true, Name: "bpf_prog"},
		&perfdata.BPFEvent{Action: perfdata.BPFUnload, ID: 4, Tag: [8]byte{1, 2}},
		&perfdata.TextPoke{Addr: 1 << 63, Old: []byte{1}, New: []byte{2, 3}},
		&perfdata.Lost{ID: 1, Count: 2},
		&perfdata.LostSamples{Count: 3},
		&perfdata.TimeConv{Shift: 1, Mult: 2, Zero: 3, Cycles: 4, Mask: 0xff},
		&perfdata.FinishedRound{},
	}
}

func everything(w *perfdata.Writer) { write(w, bodies()) }

func write(w *perfdata.Writer, before []perfdata.Body) {
	for _, body := range before {
		w.Write(body, perfdata.Origin{PID: 7, TID: 8, Time: 1, ID: 3, CPU: 1})
	}
	w.WriteSample(fullSample())
}

func same(t interface{ Errorf(string, ...any) }, got, want any) {
	// Printing makes an empty slice equal to none.
	if a, b := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); a != b {
		t.Errorf("got  %s\nwant %s", a, b)
	}
}

func TestRoundTrip(t *testing.T) {
	for _, f := range forms() {
		h := fullHeader()
		h.Hybrid, h.BTF = []perfdata.CoreKind{{PMU: "cpu_atom", CPUs: "2-3"}}, []perfdata.BTF{{ID: 1, Data: []byte("types")}}
		h.BPFPrograms = [][]byte{make([]byte, 16), make([]byte, 16+8+3)}
		h.Runs = slices.Repeat([]perfdata.Run{{Start: 1, End: 2, Timed: true, User: 3, System: 4, Status: perfdata.Unfinished}}, 2000)
		h.Kallsyms = bytes.Repeat([]byte("ffffffff81000000 T _text\n"), 3000)
		h.BigEndian = f.big
		h.ByteOrder().PutUint32(h.BPFPrograms[1], 8)
		h.ByteOrder().PutUint32(h.BPFPrograms[1][4:], 3)
		c := open(t, f.write(t, h, everything))
		for i, e := range c.Events {
			same(t, *e, *h.Events[i])
		}
		describe := func(h *perfdata.Header) []any {
			return []any{
				h.BigEndian, h.Groups, h.BuildIDs, h.Hostname, h.OSRelease, h.PerfVersion, h.Arch, h.CPUDesc, h.CPUID, h.CPUsAvailable,
				h.CPUsOnline, h.Cmdline, h.PMUs, h.Hybrid, h.FirstSample, h.LastSample, h.Clock, h.Compressed, h.BPFPrograms, h.BTF,
				h.Runs, h.Kallsyms,
			}
		}
		same(t, describe(&c.Header), describe(h))
		if f.pipe {
			c.bodies, c.origins = c.bodies[1:], c.origins[1:] // the build id
		}
		for i, want := range bodies() {
			same(t, c.bodies[i], want)
		}
		same(t, c.origins[0], perfdata.Origin{PID: 7, TID: 8, Time: 1, ID: 3, CPU: 1})
		same(t, c.samples, []perfdata.Sample{*fullSample()})
		same(t, c.Damage(), []string{})
	}
}

func TestPerfReadsWhatIsWritten(t *testing.T) {
	for _, f := range forms() {
		if f.big && (f.pipe || f.zstd) {
			continue // perf does not swap the bytes of these
		}
		fill := everything
		if f.big { // nor of the records after these
			fill = func(w *perfdata.Writer) { write(w, bodies()[:6]) }
		}
		path := f.write(t, fullHeader(), fill)
		got := testenv.Run(t, "perf", "script", "-i", path, "--header", "--show-mmap-events", "--show-task-events",
			"-F", "comm,tid,cpu,time,period,event,addr,weight,ins_lat,ip,sym,dso,brstack,uregs,iregs,phys_addr,data_page_size,code_page_size")
		got = strings.Join(strings.Fields(got), " ")
		wants := []string{
			"hostname : host", "nrcpus online : 3", "name = second", "exclude_kernel = 1", "group: pair{first,second}",
			"PERF_RECORD_COMM exec: demo:7/8", "[0x1000(0x1000) @ 0 01:02 3 4]: ", "<6569676874206279>", "PERF_RECORD_FORK(9:9):(7:8)",
			"demo 8 [002] 3.000000: 99 second: add 11 12", "20 [unknown] (/bin/demo)", ":0xb", "AX:0xa CX:0xc", "/M/-/-/300", "f00 4K 2M",
		}
		if !f.big { // perf swaps these wrongly, or not at all
			wants = append(wants, "precise_ip = 2", "r-xp /bin/demo", "BX:0xb")
		}
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%+v: perf does not print %q", f, want)
			}
		}
		if t.Failed() {
			t.Fatal(got)
		}
		if !f.pipe && !strings.Contains(testenv.Run(t, "perf", "buildid-list", "-i", path), "0102030400000000 ") {
			t.Errorf("%+v: perf does not list the build id", f)
		}
	}
}

// Whichever fields are recorded and whichever are asked for, those that are both come out as they went in.
func TestAnyFields(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		fields := rapid.Map(rapid.Uint64(), func(seed uint64) perfdata.Fields {
			return perfdata.Fields(rand.New(rand.NewPCG(seed, 0)).Uint64()) & perfdata.AllFields
		})
		h, want, in := fullHeader(), fields.Draw(t, "want"), fullSample()
		h.Events, h.Groups, h.BigEndian, in.Event = h.Events[1:], nil, rapid.Bool().Draw(t, "big"), 0
		a := &h.Events[0].Attr
		a.SampleType, a.ReadFormat = fields.Draw(t, "recorded"), perfdata.ReadFormat(rapid.IntRange(0, 31).Draw(t, "format"))
		a.BranchSampleType |= perfdata.BranchCounters
		in.Read.Counters, in.Branches[0].Counters = []perfdata.Counter{{Value: 17}}, 18
		var pipe bytes.Buffer
		w := perfdata.NewPipeWriter(&pipe, h)
		w.WriteSample(in)
		w.Close()
		r, err := perfdata.NewReader(iotest.OneByteReader(&pipe))
		if err != nil {
			t.Fatal(err)
		}
		var out perfdata.Sample
		for record := range r.Records() {
			if record.Type == perfdata.TypeSample {
				err = r.DecodeSample(bytes.Clone(record.Data), want, &out)
			}
		}
		same(t, []any{err, out.Mode}, []any{nil, in.Mode})
		got := values(&out)
		for field, value := range values(in) {
			if a.SampleType&want&field != 0 {
				same(t, got[field], value)
			}
		}
	})
}

func values(s *perfdata.Sample) map[perfdata.Fields]any {
	return map[perfdata.Fields]any{
		perfdata.FieldIP: s.IP, perfdata.FieldTID: [2]int32{s.PID, s.TID}, perfdata.FieldTime: s.Time, perfdata.FieldAddr: s.Addr,
		perfdata.FieldRead: s.Read, perfdata.FieldCallchain: s.Callchain, perfdata.FieldID: s.ID, perfdata.FieldCPU: s.CPU,
		perfdata.FieldPeriod: s.Period, perfdata.FieldStreamID: s.StreamID, perfdata.FieldRaw: s.Raw, perfdata.FieldBranchStack: s.Branches,
		perfdata.FieldRegsUser: s.RegsUser, perfdata.FieldStackUser: s.Stack, perfdata.FieldWeight: s.Weight, perfdata.FieldDataSrc: s.DataSrc,
		perfdata.FieldIdentifier: s.ID, perfdata.FieldTransaction: s.Transaction, perfdata.FieldRegsIntr: s.RegsIntr,
		perfdata.FieldPhysAddr: s.PhysAddr, perfdata.FieldAux: s.Aux, perfdata.FieldCgroup: s.Cgroup, perfdata.FieldDataPageSize: s.DataPageSize,
		perfdata.FieldCodePageSize: s.CodePageSize, perfdata.FieldWeightStruct: [2]uint16{s.Weight2, s.Weight3},
	}
}

func TestRecordTooLong(t *testing.T) {
	w := perfdata.NewPipeWriter(new(bytes.Buffer), fullHeader())
	if w.WriteSample(&perfdata.Sample{Callchain: make([]uint64, 1<<13)}); w.Close() == nil {
		t.Error("wrote a record whose size does not fit its header")
	}
}

func TestRecordLargerThanItsCompressedFile(t *testing.T) {
	s := fullSample()
	s.Stack = make([]byte, 8<<10)
	path := form{zstd: true}.write(t, fullHeader(), func(w *perfdata.Writer) { w.WriteSample(s) })
	if got := open(t, path).samples; len(got) != 1 || len(got[0].Stack) != len(s.Stack) {
		t.Errorf("got %d samples", len(got))
	}
}
