package script

import (
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/perfdata"
)

func twoEvents() *perf.Recording {
	const common = perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime
	return perf.New("made up", &perfdata.Reader{Header: perfdata.Header{Events: []*perfdata.Event{
		{Attr: perfdata.Attr{Type: perfdata.PMUHardware, SampleType: common | perfdata.FieldCPU}},
		{Attr: perfdata.Attr{Type: perfdata.PMUSoftware, SampleType: common | perfdata.FieldCallchain}},
	}}})
}

func TestChoice(t *testing.T) {
	const plain = defaults &^ CPU
	for _, c := range []struct {
		lists  string
		hw, sw Fields
		err    string
	}{
		{"", defaults, plain | Chain, ""},
		{"+pid,-time -trace", defaults&^Time | PID, plain&^Time | PID | Chain, ""},
		{"comm,cpu", Comm | CPU, Comm, ""},
		{"sw:ip,dsoff hw:+addr", defaults, IP | DSO | DSOOff | Chain, ""},
		{"brstackdisasm", 0, 0, "record with -b"},
		{"ip,+sym", 0, 0, "either"},
		{"+iregs", 0, 0, "not supported: the field iregs"},
		{"foo", 0, 0, `no field "foo"`},
		{"foo:ip", 0, 0, "no class"},
		{"ip,symoff", 0, 0, "needs sym"},
	} {
		var choice Choice
		var got []Fields
		var err error
		for list := range strings.FieldsSeq(c.lists) {
			if err == nil {
				err = choice.Add(list)
			}
		}
		if err == nil {
			got, err = choice.Settle(twoEvents(), 0, true)
		}
		if (err != nil) != (c.err != "") || err != nil && !strings.Contains(err.Error(), c.err) || err == nil && (got[0] != c.hw || got[1] != c.sw) {
			t.Errorf("-F %s: got %b, %v", c.lists, got, err)
		}
	}
	if n := len(strings.Fields(FieldNames)); 1<<n != Chain {
		t.Errorf("%d names do not match the fields", n)
	}
}

func FuzzChoice(f *testing.F) {
	f.Add("sw:+pid,-time")
	f.Add("ip,sym,,+")
	f.Fuzz(func(t *testing.T, list string) {
		var choice Choice
		if choice.Add(list) != nil {
			return
		}
		if fields, err := choice.Settle(twoEvents(), 0, true); err == nil && fields[1].Has(CPU|Addr|AnyBlock) {
			t.Errorf("%q selects what was not recorded", list)
		}
	})
}
