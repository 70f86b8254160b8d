package load_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestAgeOfPerfMap(t *testing.T) {
	const (
		day    = 24 * time.Hour
		uptime = uint64(30 * day)
	)
	// No process has the first pid, and the second is that of one which started just now.
	dead, live := int32(1<<30+os.Getpid()), int32(os.Getpid())
	made := time.Now().Add(-10 * day)
	for _, c := range []struct {
		pid      int32
		attached bool
		written  time.Duration // after the recording
		refusal  string
	}{
		{dead, false, 0, ""},
		{dead, false, -3 * day, "before the process began"},
		{dead, false, day, "long after"},
		{dead, true, -3 * day, ""},
		{dead, true, -31 * day, "before the process began"},
		{dead, true, day, ""},
		{live, true, day, ""},
		{dead, true, 2 * day, "long after"},
		{live, true, 11 * day, "long after"},
	} {
		perfMap, path := fmt.Sprintf("/tmp/perf-%d.map", c.pid), filepath.Join(t.TempDir(), "perf.data")
		if err := os.WriteFile(perfMap, []byte("1000 10 named\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { os.Remove(perfMap) })
		f := testenv.Must(os.Create(path))
		w := perfdata.NewWriter(f, &perfdata.Header{Events: []*perfdata.Event{{
			Attr: perfdata.Attr{SampleType: perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime, Flags: perfdata.AttrSampleIDAll},
		}}})
		if !c.attached {
			w.Write(&perfdata.Comm{PID: c.pid, TID: c.pid, Exec: true}, perfdata.Origin{Time: uptime})
			w.Write(&perfdata.Exit{PID: c.pid, TID: c.pid}, perfdata.Origin{Time: uptime + 3})
		}
		w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: c.pid, Start: 0x1000, Size: 0x1000, Path: "//anon"}, perfdata.Origin{Time: uptime + 1})
		w.WriteSample(&perfdata.Sample{Mode: perfdata.ModeUser, PID: c.pid, IP: 0x1000, Time: uptime + 2})
		written := made.Add(c.written)
		if err := errors.Join(w.Close(), f.Close(), os.Chtimes(path, made, made), os.Chtimes(perfMap, written, written)); err != nil {
			t.Fatal(err)
		}
		s := jitSites(t, path, "")[0]
		if (s.function.Name == "named") != (c.refusal == "") || !strings.Contains(fmt.Sprint(s.err), c.refusal) {
			t.Errorf("%+v: got %q: %v", c, s.function.Name, s.err)
		}
	}
}
