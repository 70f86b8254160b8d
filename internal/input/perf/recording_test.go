package perf_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/testenv/corpus"
	"github.com/hotasm/hotasm/perfdata"
)

func place(s input.Site) string { return fmt.Sprintf("%s+%x", s.Object.Path, s.Offset) }

func expect[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func places(t *testing.T, rec *perf.Recording) []string {
	return collect(t, rec, input.Pass{}, func(s *input.Sample) string { return place(s.Site) })
}

func TestDescription(t *testing.T) {
	for name, want := range map[string]disasm.Arch{
		"x86_64": disasm.AMD64, "arm64": disasm.ARM64, "armhf": disasm.ARM, "ppc64le": disasm.PPC64LE, "s390x": disasm.S390X,
	} {
		rec := open(t, testenv.Recording(name, "perf.data"))
		if e := rec.Events[0]; rec.Arch != want || e.Name != "cpu-clock:u" || e.Trigger != input.Timer || rec.Made.IsZero() {
			t.Errorf("%s: %v, %+v, made %v", name, rec.Arch, e, rec.Made)
		}
	}
}

func TestThreadsShareMappings(t *testing.T) {
	rec := made(t, header(0), func(r recorder) {
		r.at(1, &perfdata.Comm{PID: 1, TID: 1, Name: "main"})
		r.at(2, &perfdata.Fork{PID: 1, TID: 2, ParentPID: 1, ParentTID: 1})
		r.at(3, mmap(1, page, page, 0, "/lib"))
		r.at(4, &perfdata.Exit{PID: 1, TID: 1})
		r.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, PID: 1, TID: 2, Time: 5, IP: page + 1})
	})
	expect(t, collect(t, rec, input.Pass{}, landed), landing{0, "main", "/lib", 1})
}

func TestKernelLayers(t *testing.T) {
	const module, bpf = kernelBase + 0x100000, kernelBase + 0x100800
	h := header(0)
	h.BuildIDs = []perfdata.FileID{{Mode: perfdata.ModeKernel, Path: "/boot/vmlinux", ID: "kernel"}, {Mode: perfdata.ModeKernel, Path: "/m.ko.xz", ID: "module"}}
	rec := made(t, h, func(r recorder) {
		r.at(0, mmap(-1, module, page, 0, "/m.ko.xz"))
		r.at(0, mmap(-1, kernelBase, 1<<63, kernelBase+0x10, "[kernel.kallsyms]_stext"))
		r.sample(1, 1, kernelBase+0x18)
		r.sample(2, 1, bpf)
		r.at(3, &perfdata.Ksymbol{Addr: bpf, Size: 16, Name: "first"})
		r.sample(4, 1, bpf)
		r.at(5, &perfdata.Ksymbol{Addr: bpf, Size: 16, Name: "first", Unregister: true})
		r.sample(6, 1, bpf)
		r.at(8, &perfdata.TextPoke{Addr: bpf, New: []byte{2}})
		r.at(7, &perfdata.TextPoke{Addr: bpf, New: []byte{1}})
		r.at(7, &perfdata.Ksymbol{Addr: bpf, Size: 16, Name: "second"})
		r.sample(8, 1, bpf+1)
		r.WriteSample(&perfdata.Sample{Mode: perfdata.ModeGuestKernel, Time: 9, IP: bpf})
	})
	for range 2 { // a second pass finds the same objects, and adds nothing
		expect(t, places(t, rec), "[kernel.kallsyms]+8", "/m.ko.xz+800", "first+ffffffff80100800", "/m.ko.xz+800",
			"second+ffffffff80100801", "[guest]+ffffffff80100800")
	}
	k, pokes := rec.Kernel(), rec.TextPokes()
	if k.BuildID != "kernel" || k.RefSymbol != "_stext" || rec.Objects(input.Module)[0].BuildID != "module" ||
		len(rec.Objects(input.Generated)) != 2 || len(pokes) != 2 || pokes[0].Time != 7 {
		t.Errorf("kernel %+v, pokes %v", k, pokes)
	}
}

func TestIdentityOfFiles(t *testing.T) {
	for name, c := range map[string]struct {
		table    []perfdata.BuildID
		mappings []perfdata.Mmap
		want     string // for each mapping, the first that has its object, and its build id
	}{
		"rebuilt in the same inode": {nil, []perfdata.Mmap{inode(7, 0), inode(7, 1), inode(7, 2), inode(8, 1), inode(7, 1)}, "0 0 2 3 0"},
		"ids in the mappings":       {[]perfdata.BuildID{"c"}, []perfdata.Mmap{{BuildID: "a"}, {BuildID: "b"}, {BuildID: "a"}}, "0a 1b 0a"},
		"one build in two roots":    {[]perfdata.BuildID{"a", "a"}, []perfdata.Mmap{inode(7, 1), inode(8, 1)}, "0a 1a"},
		"two builds at one path":    {[]perfdata.BuildID{"a", "b", "a"}, []perfdata.Mmap{inode(7, 1), inode(8, 1)}, "0 1"},
	} {
		h := header(0)
		for _, id := range c.table {
			h.BuildIDs = append(h.BuildIDs, perfdata.FileID{Mode: perfdata.ModeUser, Path: "/bin", ID: id})
		}
		objects := collect(t, made(t, h, func(r recorder) {
			for i, m := range c.mappings {
				m.Mode, m.PID, m.Size, m.Path = perfdata.ModeUser, int32(i), page, "/bin"
				r.at(1, &m)
				r.sample(2, m.PID, 0)
			}
		}), input.Pass{}, objectOf)
		var got []string
		for _, o := range objects {
			got = append(got, fmt.Sprint(slices.Index(objects, o))+string(o.BuildID))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func inode(number, generation uint64) perfdata.Mmap {
	return perfdata.Mmap{Inode: perfdata.Inode{Number: number, Generation: generation}}
}

func TestBuildIDLateInPipe(t *testing.T) {
	data := pipeBytes(t, header(0), func(r recorder) {
		r.at(1, mmap(1, page, page, 0, "/bin"))
		for time := range uint64(50) {
			r.sample(2+time, 2, 0)
			r.round()
		}
		r.at(0, &perfdata.FileID{Mode: perfdata.ModeUser, Path: "/bin", ID: "late"})
		r.sample(60, 1, page)
		r.at(61, mmap(2, page, page, 0, "/bin"))
		r.sample(62, 2, page)
	})
	objects := collect(t, from(t, dribble{bytes.NewReader(data), 64}), input.Pass{}, objectOf)[50:]
	if o := objects[0]; o.BuildID != "late" || o.PID != 1 || objects[1] != o {
		t.Errorf("got %+v and %+v", o, objects[1])
	}
}

func TestOneWildTimeCostsNothing(t *testing.T) {
	rec := made(t, header(0), func(r recorder) {
		r.sample(1, 1, 0)
		r.sample(1<<62, 1, 0)
		r.round()
		r.round()
		r.at(2, mmap(1, page, page, 0, "/bin"))
		r.sample(3, 1, page)
	})
	expect(t, places(t, rec), "[unknown]+0", "/bin+0", "[unknown]+0")
}

func TestChain(t *testing.T) {
	const kernel, user = perfdata.ContextKernel, perfdata.ContextUser
	calls := []perfdata.Branch{{From: 0x20, To: 0x08}, {From: 0x30, To: 0x18}}
	for _, c := range []struct {
		ip       uint64
		chain    []uint64
		branches []perfdata.Branch
		want     string // with each frame's role
	}{
		{kernelBase + 1, []uint64{kernel, kernelBase + 1, kernelBase + 2, user, 3, 4}, nil, "[kernel.kallsyms]+1:0 [kernel.kallsyms]+2:1 /bin+3:0 /bin+4:1 "},
		{kernelBase + 1, []uint64{kernel, kernelBase + 1, perfdata.ContextUserDeferred, 77}, nil, "[kernel.kallsyms]+1:0 "},
		{9, []uint64{user, 9, 0xbad}, calls, "/bin+9:0 /bin+20:2 /bin+30:2 "},
		{9, nil, calls, "/bin+9:0 /bin+20:2 /bin+30:2 "},
		{kernelBase + 1, []uint64{kernel, kernelBase + 1}, calls, "[kernel.kallsyms]+1:0 /bin+8:0 /bin+20:2 /bin+30:2 "},
	} {
		h := header(input.ChainFields)
		h.Events[0].Attr.BranchSampleType = perfdata.BranchCallStack | perfdata.BranchUser
		rec := made(t, h, func(r recorder) {
			r.at(0, mmap(-1, kernelBase, page, kernelBase, "[kernel.kallsyms]_text"))
			r.at(0, mmap(1, 0, page, 0, "/bin"))
			r.WriteSample(&perfdata.Sample{Mode: modeOf(c.ip), PID: 1, Time: 1, IP: c.ip, Callchain: c.chain, Branches: c.branches})
		})
		expect(t, collect(t, rec, input.Pass{}, func(s *input.Sample) (text string) {
			for _, f := range s.AppendChain(nil) {
				if text += fmt.Sprintf("%s:%d ", place(f.Site), f.Role); s.Resolve(f.Addr) != f.Site {
					t.Errorf("%#x resolves to %s", f.Addr, place(s.Resolve(f.Addr)))
				}
			}
			return text
		}), c.want)
	}
}

func TestLeaderSampling(t *testing.T) {
	h := header(perfdata.FieldRead | perfdata.FieldID)
	h.Events[0].Attr.ReadFormat, h.Events[0].IDs = perfdata.ReadGroup|perfdata.ReadID, []uint64{10, 11}
	h.Events = append(h.Events, &perfdata.Event{Attr: h.Events[0].Attr, IDs: []uint64{20, 21}})
	rec := made(t, h, func(r recorder) {
		for _, s := range []struct{ time, cpu, leader, member uint64 }{{1, 0, 100, 5}, {3, 0, 250, 5}, {4, 0, 300, 9}, {2, 1, 70, 1}} {
			r.WriteSample(&perfdata.Sample{Time: s.time, ID: 10 + s.cpu, Read: perfdata.Reading{
				Counters: []perfdata.Counter{{ID: 10 + s.cpu, Value: s.leader}, {ID: 20 + s.cpu, Value: s.member}},
			}})
		}
	})
	expect(t, collect(t, rec, input.Pass{}, func(s *input.Sample) string { return fmt.Sprint(s.Event, ":", s.Period) }),
		"0:100", "1:5", "0:70", "1:1", "0:150", "0:50", "1:4")
	var periods [2]uint64
	if err := scan(rec, input.Pass{}, func(s *input.Sample) { periods[s.Event] += s.Period }); err != nil {
		t.Fatal(err)
	}
	expect(t, periods[:], 370, 10)
}

func TestNotes(t *testing.T) {
	for kind, want := range map[corpus.Kind]string{corpus.Trace: "not decoded: Intel PT data; to convert, run perf inject --itrace", corpus.Lost: "2 samples were lost"} {
		corpus.Each(t, func(t *testing.T, r corpus.Recording) {
			rec := open(t, r.Path)
			countObjects(t, rec)
			if len(rec.Notes()) != 1 || !strings.HasPrefix(rec.Notes()[0], want) {
				t.Errorf("got %q", rec.Notes())
			}
		}, kind)
	}
	rec := made(t, header(perfdata.FieldStackUser), func(r recorder) {
		r.at(1, &perfdata.Lost{Count: 30})
		r.at(0, &perfdata.LostSamples{Count: 28}) // perf's summary of the same
		r.WriteRaw([]byte{byte(perfdata.TypeSample), 0, 0, 0, 0, 0, 8, 0})
	})
	countObjects(t, rec)
	expect(t, rec.Notes(), "damaged: 1 samples were skipped, being too short or of no known event",
		"30 samples were lost while recording; a lower rate (-F) or larger buffers (-m) would keep them")
}

func TestReplayStreams(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		h := header(0)
		h.Compressed = compressed
		data := pipeBytes(t, h, func(r recorder) {
			r.sample(1, 1, 0)
			r.round()
			r.round()
		})
		// The pipe stays open, so this hangs unless the sample is delivered without reading on.
		pipe, feed := io.Pipe()
		go func() { _, _ = feed.Write(data) }()
		rec, stop := from(t, pipe), errors.New("stop")
		if err := rec.Replay(input.Pass{}, func(*input.Sample) error { return stop }); !errors.Is(err, stop) {
			t.Error(err)
		}
		if _, err := count(rec, input.Pass{}); err == nil {
			t.Error("read a pipe twice")
		}
		rec.Close()
	}
}

func TestRecognize(t *testing.T) {
	file := testenv.Recording("s390x", "perf.data")
	recordings := []string{testenv.Run(t, "cat", file), testenv.Run(t, "cat", testenv.Recording("s390x", "perf-pipe.data"))}
	for _, tool := range []string{"gzip", "xz", "zstd", "bzip2"} {
		recordings = append(recordings, testenv.Run(t, tool, "-1", "-c", file))
	}
	for _, data := range recordings {
		if !perf.Recognize([]byte(data[:16])) {
			t.Errorf("%q is not recognized", data[:16])
		}
	}
	for _, start := range []string{"", "P", "main\n", "one.data\ntwo.dat", "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00"} {
		if perf.Recognize([]byte(start)) {
			t.Errorf("%q is taken for a recording", start)
		}
	}
}

func FuzzRecording(f *testing.F) {
	pipe, err := os.ReadFile(testenv.Recording("s390x", "perf-pipe.data"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(pipe[:24<<10])
	f.Add(pipeBytes(f, header(input.ChainFields|perfdata.FieldRead), func(r recorder) {
		build(r, 4)
		r.round()
		r.at(0, mmap(-1, kernelBase, page, kernelBase, "[kernel.kallsyms]_text"))
		r.at(9, &perfdata.Ksymbol{Addr: kernelBase, Size: 16, Name: "bpf"})
		r.WriteSample(&perfdata.Sample{Time: 10, Callchain: []uint64{perfdata.ContextKernel, kernelBase}})
	}))
	f.Add(pipeBytes(f, offCPUHeader(), func(r recorder) {
		r.WriteSample(&perfdata.Sample{Time: 1, Raw: waited(1000, perfdata.ContextUser, 0x1010)})
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := perfdata.NewReader(bytes.NewReader(data))
		if err != nil {
			return
		}
		rec, replayed, counted := perf.New("fuzz", r), uint64(0), uint64(0)
		opts := input.Pass{Files: locate.Options{Symfs: os.DevNull}, Fields: perfdata.AllFields}
		defer rec.Close()
		errReplay := rec.Replay(opts, func(s *input.Sample) error {
			for _, f := range s.AppendChain(nil) {
				place(f.Site)
			}
			replayed += uint64(min(1, len(s.Comm())))
			return nil
		})
		err = scan(rec, opts, func(*input.Sample) { counted++ })
		if err != nil || errReplay != nil || counted != replayed {
			t.Errorf("counted %d (%v), replayed %d (%v)", counted, err, replayed, errReplay)
		}
	})
}

func TestDeferredChainsAreJoined(t *testing.T) {
	h := header(perfdata.FieldCallchain)
	h.Events[0].Attr.Flags |= perfdata.AttrDeferCallchain
	data := pipeBytes(t, h, func(r recorder) {
		r.at(0, mmap(1, 0, page, 0, "/bin"))
		for time, tid := range []int32{1, 2, 1, 3, 4} {
			r.WriteSample(&perfdata.Sample{PID: 1, TID: tid, Time: uint64(1 + time), Callchain: []uint64{perfdata.ContextUserDeferred, 77}})
			r.round()
		}
		r.Write(&perfdata.DeferredChain{Cookie: 77, Callchain: []uint64{5}}, perfdata.Origin{TID: 2, Time: 8})
		r.Write(&perfdata.DeferredChain{Cookie: 77, Callchain: []uint64{3, 4}}, perfdata.Origin{TID: 1, Time: 9})
		r.Write(&perfdata.DeferredChain{Cookie: 77, Callchain: []uint64{5}}, perfdata.Origin{TID: 4, Time: 10})
	})
	chain := func(s *input.Sample) (text string) {
		for _, f := range s.AppendChain(nil) {
			text += place(f.Instruction())
		}
		return text
	}
	file, pipe := from(t, bytes.NewReader(data)), from(t, bytes.NewBuffer(data))
	expect(t, collect(t, file, input.Pass{}, chain), "/bin+3/bin+3", "/bin+5", "/bin+3/bin+3", "", "/bin+5")
	expect(t, collect(t, pipe, input.Pass{}, chain), "", "", "", "", "")
	if len(file.Notes()) != 0 || len(pipe.Notes()) != 1 {
		t.Errorf("the file has the notes %q, and the pipe %q", file.Notes(), pipe.Notes())
	}
}

func TestFirstAndLatestMappersAreKept(t *testing.T) {
	rec := made(t, header(0), func(r recorder) {
		for pid := range int32(1000) {
			r.at(uint64(1+pid), mmap(1+pid, page, page, 0, "/bin"))
		}
		r.sample(2000, 1, page)
	})
	pids := rec.Mappers(collect(t, rec, input.Pass{}, objectOf)[0])
	if len(pids) > 64 || pids[0] != 1 || !slices.Equal(pids[len(pids)-2:], []int{999, 1000}) {
		t.Errorf("got %v", pids)
	}
}
