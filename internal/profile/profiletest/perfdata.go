package profiletest

import (
	"bytes"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// PerfData returns some samples as those of one event in perf's format, a record each, and the images that go with it.
func PerfData(samples ...Sample) ([]byte, resolve.Images) {
	const mappingSize = 1 << 20
	rec := newRecording(samples)
	address := func(site input.Site) uint64 { return uint64(1+site.Object.Index)*mappingSize + uint64(site.Offset) }

	var data bytes.Buffer
	attr := perfdata.Attr{SamplePeriod: 1, SampleType: perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldCallchain}
	attr.Flags = perfdata.AttrExcludeCallchainUser // as hotasm record marks chains that need no repair
	w := perfdata.NewPipeWriter(&data, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{Attr: attr}}})
	for i := range rec.objects {
		object := &rec.objects[i]
		w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, Start: address(input.Site{Object: object}), Size: mappingSize, Path: object.Path, BuildID: object.BuildID}, perfdata.Origin{})
	}
	for _, made := range samples {
		s := perfdata.Sample{Mode: perfdata.ModeUser, PID: 1, TID: 1, Callchain: []uint64{perfdata.ContextUser}}
		for _, pc := range rec.chain(made.Stack) {
			s.Callchain = append(s.Callchain, address(pc.Site))
		}
		s.IP = s.Callchain[1]
		for range max(made.Count, 1) {
			w.WriteSample(&s)
		}
	}
	err := w.Close()
	return testenv.Must(data.Bytes(), err), rec
}
