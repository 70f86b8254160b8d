package perfdata_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/hotasm/hotasm/perfdata"
)

// This counts the samples of a recording from a big-endian machine.
func Example() {
	r, err := perfdata.Open("../testdata/recordings/s390x/perf.data")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()

	samples := make([]int, len(r.Events))
	var s perfdata.Sample
	for record, err := range r.Records() {
		if err != nil {
			log.Print(err)
			break
		}
		if record.Type == perfdata.TypeSample && r.DecodeSample(record.Data, perfdata.AllFields, &s) == nil {
			samples[s.Event]++
		}
	}
	fmt.Println(r.Arch, r.Events[0].Name, samples[0], r.Damage())
	// Output: s390x cpu-clock:u 4415 []
}

// This writes a recording of one mapping, and reads it back.
func ExampleWriter() {
	var pipe bytes.Buffer
	w := perfdata.NewPipeWriter(&pipe, &perfdata.Header{Events: []*perfdata.Event{{Attr: perfdata.Attr{
		Type:       perfdata.PMUSoftware,
		SampleType: perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime,
		Flags:      perfdata.AttrSampleIDAll,
	}}}})
	w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 7, TID: 7, Start: 0x1000, Size: 0x2000, Path: "/bin/demo"}, perfdata.Origin{Time: 42})
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	r, err := perfdata.NewReader(&pipe)
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	for record := range r.Records() {
		body, origin, _ := r.Decode(record)
		if m, ok := body.(*perfdata.Mmap); ok {
			fmt.Printf("%s at %#x, time %d\n", m.Path, m.Start, origin.Time)
		}
	}
	// Output: /bin/demo at 0x1000, time 42
}
