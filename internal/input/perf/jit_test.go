package perf_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hotasm/hotasm/internal/image/jit/jittest"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// compiled is a process that reuses the address 0x1000 at time 20, and moves that code to 0x1100 at time 30. The
// dump's times are in units of its own.
func compiled(t *testing.T, header jittest.Header, unit uint64) string {
	d := jittest.New(header)
	d.Load(10/unit, 0x1000, "old", make([]byte, 8))
	d.Move(30/unit, d.Load(20/unit, 0x1000, "new", make([]byte, 8)), 0x1000, 0x1100, 8)
	return d.Save(t)
}

func runCompiled(t *testing.T, mono bool, marker *perfdata.Mmap) *perf.Recording {
	h := header(0)
	if mono {
		h.Events[0].Attr.Flags |= perfdata.AttrUseClockID
		h.Events[0].Attr.ClockID = perfdata.ClockMonotonic
	}
	return made(t, h, func(r recorder) {
		r.at(0, &perfdata.TimeConv{Mult: 10 << 4, Shift: 4})
		r.at(1, mmap(1, page, page, page, "//anon"))
		r.at(2, marker)
		r.sample(15, 1, 0x1001)
		r.sample(25, 1, 0x1002)
		r.sample(35, 1, 0x1103)
		r.sample(45, 1, 0x1800)
	})
}

func function(s *input.Sample) string {
	switch o := s.Site.Object; {
	case o.Kind != input.JIT:
		return o.Path
	case o.Code == nil:
		return "ambiguous"
	}
	f, _ := testenv.Must(s.Site.Object.Code.Image("")).Function(0x1000)
	return fmt.Sprintf("%s %x", f.Name, s.Site.Offset)
}

func TestJITClocks(t *testing.T) {
	for _, c := range []struct{ mono, counter bool }{{true, false}, {false, true}, {false, false}, {true, true}} {
		unit := uint64(1)
		if c.counter {
			unit = 10
		}
		rec := runCompiled(t, c.mono, mmap(1, 0x9000, page, 0, compiled(t, jittest.Header{CounterTime: c.counter}, unit)))
		if got := collect(t, rec, input.Pass{}, function); c.mono != c.counter {
			expect(t, got, "old 1001", "new 1002", "new 1003", "/tmp/perf-1.map")
		} else {
			expect(t, got, "ambiguous", "ambiguous", "new 1003", "/tmp/perf-1.map")
		}
	}
}

// A chain that was remembered by its layout would name the old tenant of an address.
func TestLayoutOfACompilerIsChanging(t *testing.T) {
	rec := made(t, header(0), func(r recorder) {
		r.at(1, &perfdata.Comm{PID: 1, TID: 1, Exec: true})
		r.at(2, mmap(1, page, page, page, "//anon"))
		r.sample(3, 1, 0x1001)
		r.at(4, mmap(1, 0x9000, page, 0, compiled(t, jittest.Header{}, 1)))
		r.sample(15, 1, 0x1001)
		r.at(16, mmap(1, 0xa000, page, 0, "/library"))
		r.at(17, &perfdata.Fork{PID: 2, TID: 2, ParentPID: 1, ParentTID: 1})
		r.sample(25, 1, 0x1001)
		r.sample(26, 2, 0x1001)
	})
	changing := func(s *input.Sample) string {
		var thread input.Thread
		s.Context.(input.Process).SplitChain(nil, &thread)
		return fmt.Sprint(thread.Layout == input.Changing)
	}
	expect(t, collect(t, rec, input.Pass{}, changing), "false", "true", "true", "true")
}

func TestForkedChildrenInheritCode(t *testing.T) {
	h := header(0)
	h.Events[0].Attr.Flags |= perfdata.AttrUseClockID
	h.Events[0].Attr.ClockID = perfdata.ClockMonotonic
	own := jittest.New(jittest.Header{})
	own.Load(50, 0x1000, "own", make([]byte, 8))
	rec := made(t, h, func(r recorder) {
		r.at(1, mmap(1, page, page, page, "//anon"))
		r.at(2, mmap(1, 0x9000, page, 0, compiled(t, jittest.Header{}, 1)))
		r.at(15, &perfdata.Fork{PID: 2, TID: 2, ParentPID: 1, ParentTID: 1})
		r.sample(25, 1, 0x1001)
		r.sample(26, 2, 0x1002)
		r.at(27, mmap(2, 0xa000, page, 0, own.Save(t)))
		r.at(28, &perfdata.Fork{PID: 3, TID: 3, ParentPID: 2, ParentTID: 2})
		r.sample(45, 2, 0x1003)
		r.sample(55, 2, 0x1004)
		r.sample(56, 3, 0x1005)
	})
	expect(t, collect(t, rec, input.Pass{}, function), "new 1001", "old 1002", "old 1003", "own 1004", "old 1005")
}

func TestFindingDumps(t *testing.T) {
	path := compiled(t, jittest.Header{}, 1)
	for _, c := range []struct {
		recorded, symfs string
		first, says     string
	}{
		{"/jit-1.dump", filepath.Dir(path), "old 1001", "lists no code"},
		{"/app/jit-1.dump", filepath.Dir(path) + ",flat", "old 1001", "lists no code"},
		{"/nowhere/jit-1.dump", "", "/tmp/perf-1.map", "does not exist"},
		{path, "", "/tmp/perf-1.map", "not the jitdump that was recorded"},
	} {
		marker := mmap(1, 0x9000, page, 0, c.recorded)
		marker.Inode.Number = 1
		rec := runCompiled(t, true, marker)
		got := collect(t, rec, input.Pass{Files: locate.Options{Symfs: c.symfs}}, function)[0]
		if err := rec.Unlisted(rec.Objects(input.Anonymous)[0]); got != c.first || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%+v: got %s; %v", c, got, err)
		}
	}
}

// atEnd is an empty reader that calls itself.
type atEnd func()

func (f atEnd) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestDumpThatGrowsDuringAPipe(t *testing.T) {
	d := jittest.New(jittest.Header{})
	d.Load(10, 0x1000, "old", make([]byte, 8))
	path := d.Save(t)
	d.Load(20, 0x1000, "new", make([]byte, 8))
	h := header(0)
	h.Events[0].Attr.Flags |= perfdata.AttrUseClockID
	h.Events[0].Attr.ClockID = perfdata.ClockMonotonic
	data := pipeBytes(t, h, func(r recorder) {
		r.at(1, mmap(1, page, page, page, "//anon"))
		r.at(2, mmap(1, 0x9000, page, 0, path))
		for _, time := range []uint64{15, 25, 26} {
			r.sample(time, 1, 0x1001)
			r.round()
		}
	})
	// The compiler flushes its buffer only as it exits.
	flush := atEnd(func() { _ = os.WriteFile(path, d.Bytes, 0o600) })
	rec := from(t, io.MultiReader(iotest.OneByteReader(bytes.NewReader(data)), flush))
	expect(t, collect(t, rec, input.Pass{}, function), "old 1001", "new 1001", "new 1001")
}

func TestDumpInAContainer(t *testing.T) {
	source, dir := compiled(t, jittest.Header{}, 1), t.TempDir()
	container := exec.CommandContext(t.Context(), testenv.Tool(t, "unshare"), "-rm", "sh", "-ec",
		`mount -t tmpfs none "$0"; cp "$1" "$0"; stat -c %i "$0"/*; read line`, dir, source)
	stdin, output := testenv.Must(container.StdinPipe()), testenv.Must(container.StdoutPipe())
	if err := container.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = container.Wait() }()
	defer stdin.Close()
	pid := int32(container.Process.Pid)
	marker := mmap(pid, 0x9000, page, 0, filepath.Join(dir, filepath.Base(source)))
	if _, err := fmt.Fscan(output, &marker.Inode.Number); err != nil {
		t.Skip("needs leave to make a mount namespace")
	}
	rec := made(t, header(0), func(r recorder) {
		r.at(1, mmap(pid, page, page, page, "//anon"))
		r.at(2, marker)
		r.sample(35, pid, 0x1103)
	})
	expect(t, collect(t, rec, input.Pass{}, function), "new 1003")
}

// Which of them a worker meets first is chance, so their objects must say what order they have.
func TestTenantsOfOneAddressAreInOrder(t *testing.T) {
	rec := runCompiled(t, true, mmap(1, 0x9000, page, 0, compiled(t, jittest.Header{}, 1)))
	objects := collect(t, rec, input.Pass{}, objectOf)
	if old, next := objects[0], objects[1]; old.Start != next.Start || old.Born >= next.Born {
		t.Errorf("%+v does not come before %+v", old, next)
	}
}
