package corpus

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/perfdata"
)

const (
	samples     = 13
	programPath = "/absent/program"
	programBase = 0x8048000
	firstPID    = 100
)

// recipe says how a kind of recording differs from a plain one, which has samples of cycles in one program.
type recipe struct {
	kind   Kind
	public []string // other projects' files of the kind
	pipe   bool
	fields perfdata.Fields
	header func(*perfdata.Header)
	// sample can change the nth sample, and write records before it.
	sample func(w *perfdata.Writer, n int, s *perfdata.Sample)
}

func recipes() []recipe {
	return []recipe{
		{kind: Old, public: []string{"perf.data.i686-3.4", "perf.data.armv7-3.4"}, header: old},
		{kind: OldPipe, public: []string{"perf.data.piped.no_attr_ids-4.14", "perf.data.piped.target-3.4"}, pipe: true, header: old},
		{kind: Forks, public: []string{"perf.data.forkexit-3.8", "perf.data.ctx_switch_namespaces-4.14"}, sample: fork},
		{kind: Chains, public: []string{"perf.data.callgraph-3.8"}, fields: perfdata.FieldCallchain},
		{
			kind: Branches, public: []string{"perf.data.branch-4.14", "perf.data.raw_callgraph_branch-3.4"},
			fields: perfdata.FieldBranchStack | perfdata.FieldRaw | perfdata.FieldCallchain,
			header: func(h *perfdata.Header) { h.Events[0].Attr.BranchSampleType = perfdata.BranchAny },
		},
		{
			kind: BranchIndex, public: []string{"perf.data.branch_stack_hw_index", "perf.data.branch_stack_spec"},
			fields: perfdata.FieldBranchStack,
			header: func(h *perfdata.Header) {
				h.Events[0].Attr.BranchSampleType = perfdata.BranchAny | perfdata.BranchHWIndex
			},
		},
		{kind: Weights, public: []string{"perf.data.weight_struct"}, fields: perfdata.FieldAddr | perfdata.FieldWeightStruct | perfdata.FieldDataSrc},
		{kind: Group, public: []string{"perf.data.group_desc-4.14"}, fields: perfdata.FieldID, header: group},
		{kind: Hybrid, public: []string{"perf.data.hybrid_topology"}, fields: perfdata.FieldID, header: hybrid},
		{kind: Lost, public: []string{"perf.data.lost_samples-4.4"}, sample: lose},
		{kind: Trace, public: []string{"perf.data.intel_pt-4.14"}, sample: trace},
		{
			kind: Compressed, pipe: true, header: func(h *perfdata.Header) { h.Compressed = true },
			public: []string{"fibo.compressed2.pipe.data", "sleep.compressed.data", "sleep.compressed2.data", "perf.data.piped.header_features_aligned-6.12"},
		},
	}
}

func plainHeader(fields perfdata.Fields) *perfdata.Header {
	attr := perfdata.Attr{
		Type: perfdata.PMUHardware, SamplePeriod: 1000, Flags: perfdata.AttrSampleIDAll,
		SampleType: fields | perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime | perfdata.FieldPeriod,
	}
	return &perfdata.Header{
		Events:    []*perfdata.Event{{Name: "cycles", Attr: attr, IDs: []uint64{1}}},
		OSRelease: "6.1.0-made-up", Arch: "x86_64", Cmdline: []string{"perf", "record", programPath},
		CPUsAvailable: 4, CPUsOnline: 4,
	}
}

func (r recipe) write(t *testing.T) Recording {
	h := plainHeader(r.fields)
	h.BuildIDs = []perfdata.FileID{{Mode: perfdata.ModeUser, PID: -1, Path: programPath, ID: "an id of twenty byte"}}
	if r.header != nil {
		r.header(h)
	}
	path := filepath.Join(t.TempDir(), "perf.data")
	writeRecording(t, path, h, r.pipe, func(w *perfdata.Writer) {
		start(w, perfdata.Origin{PID: firstPID, TID: firstPID, Time: 1}, "program", programPath, h.Arch == "i686")
		for n := range samples {
			s := nthSample(n)
			s.Event = n % len(h.Events)
			if r.sample != nil {
				r.sample(w, n, s)
			}
			w.WriteSample(s)
		}
	})
	return Recording{path, samples}
}

// start has a process run a program.
func start(w *perfdata.Writer, at perfdata.Origin, name, path string, short bool) {
	w.Write(&perfdata.Comm{PID: at.PID, TID: at.TID, Name: name, Exec: !short}, at)
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: at.PID, TID: at.TID, Start: programBase, Size: 0x1000, Path: path, Short: short, Prot: 5}, at)
}

// nthSample has every field filled in, with values of its own.
func nthSample(n int) *perfdata.Sample {
	step := uint64(n + 1)
	ip := programBase + 16*step
	return &perfdata.Sample{
		Mode: perfdata.ModeUser, IP: ip, PID: firstPID, TID: firstPID, Time: 1e6 * step, Period: 1000 + step,
		Callchain: []uint64{perfdata.ContextUser, ip, programBase + 0x800}, Raw: []byte("four"),
		Branches: []perfdata.Branch{
			{From: ip - 4, To: ip, Flags: perfdata.Mispredicted.WithCycles(uint16(300 + n))},
			{From: ip + 0x400, To: ip - 12, Flags: perfdata.Predicted.WithCycles(uint16(n))},
		},
		BranchIndex: step, Addr: 0x7f0000 + 64*step, Weight: 100 * step, Weight2: uint16(7 * step),
	}
}

func old(h *perfdata.Header) {
	h.Arch = "i686"
	h.OSRelease = "3.4.0-made-up"
	h.Events[0].IDs = nil
}

// twoEvents replaces the event with two of the processor's.
func twoEvents(h *perfdata.Header, names [2]string, configs [2]uint64) {
	attr := h.Events[0].Attr
	h.Events = nil
	for i, name := range names {
		attr.Config = configs[i]
		h.Events = append(h.Events, &perfdata.Event{Name: name, Attr: attr, IDs: []uint64{uint64(1 + i)}})
	}
}

func group(h *perfdata.Header) {
	twoEvents(h, [2]string{"cache-references", "branch-misses"}, [2]uint64{2, 5})
	h.Groups = []perfdata.Group{{Name: "{anon_group}", Size: 2}}
}

func hybrid(h *perfdata.Header) {
	const core, atom = 4, 8
	twoEvents(h, [2]string{"cpu_core/cycles/", "cpu_atom/cycles/"}, [2]uint64{core << 32, atom << 32})
	h.PMUs = []perfdata.PMU{{Type: core, Name: "cpu_core"}, {Type: atom, Name: "cpu_atom"}}
	h.Hybrid = []perfdata.CoreKind{{PMU: "cpu_core", CPUs: "0-1"}, {PMU: "cpu_atom", CPUs: "2-3"}}
}

// fork puts each sample in a new child. Every other one runs another program, and each ends its elder.
func fork(w *perfdata.Writer, n int, s *perfdata.Sample) {
	s.PID = int32(firstPID + 1 + n)
	s.TID = s.PID
	at := perfdata.Origin{PID: s.PID, TID: s.TID, Time: s.Time - 2}
	w.Write(&perfdata.Fork{PID: s.PID, TID: s.TID, ParentPID: firstPID, ParentTID: firstPID, Time: at.Time}, at)
	at.Time++
	if n%2 == 1 {
		start(w, at, "other", "/absent/other", false)
		w.Write(&perfdata.Exit{PID: s.PID - 1, TID: s.TID - 1, ParentPID: firstPID, ParentTID: firstPID, Time: at.Time}, at)
	}
}

func lose(w *perfdata.Writer, n int, s *perfdata.Sample) {
	if n == 3 || n == 8 {
		w.Write(&perfdata.LostSamples{Count: 1}, perfdata.Origin{PID: s.PID, TID: s.TID, Time: s.Time})
	}
}

// trace writes a piece of a trace, which follows its record and is outside that record's size.
func trace(w *perfdata.Writer, n int, _ *perfdata.Sample) {
	const recordSize, traceSize = 48, 4096
	if n == 0 {
		w.Write(&perfdata.AuxtraceInfo{Kind: perfdata.AuxtraceIntelPT}, perfdata.Origin{})
	}
	record := make([]byte, recordSize)
	binary.LittleEndian.PutUint64(record, uint64(perfdata.TypeAuxtrace)|recordSize<<48)
	binary.LittleEndian.PutUint64(record[8:], traceSize)
	w.WriteRaw(append(record, slices.Repeat([]byte{0x02, 0x82}, traceSize/2)...))
}
