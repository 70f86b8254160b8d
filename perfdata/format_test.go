package perfdata_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestDamage(t *testing.T) {
	const samples, sampleSize = 4631, 40
	whole := load(t, testenv.Recording("x86_64", "perf.data"))
	start, size := binary.LittleEndian.Uint64(whole[40:]), binary.LittleEndian.Uint64(whole[48:])
	for name, c := range map[string]struct {
		spoil      func([]byte) []byte
		lost, give int // how many samples go, give or take
		says       string
	}{
		"killed":      {func(b []byte) []byte { clear(b[48:56]); return b[:start+size] }, 0, 0, "did not finish"},
		"cut":         {func(b []byte) []byte { return b[:start+size-100*sampleSize-3] }, 100, 3, "cut short"},
		"no features": {func(b []byte) []byte { return b[:start+size+20] }, 0, 0, "build ids"},
		"zeroed":      {func(b []byte) []byte { clear(b[50000:][:1000*sampleSize]); return b }, 1000, 1, "bytes were skipped"},
		"shifted":     {func(b []byte) []byte { copy(b[50003:start+size], b[50000:]); return b }, 1, 1, "bytes were skipped"},
	} {
		got := read(t, bytes.NewReader(c.spoil(bytes.Clone(whole))))
		lost := samples - len(got.samples)
		if lost < c.lost-c.give || lost > c.lost+c.give || !strings.Contains(strings.Join(got.Damage(), "\n"), c.says) {
			t.Errorf("%s: lost %d samples, want %d; %q", name, lost, c.lost, got.Damage())
		}
	}
}

// Wherever a recording is cut, what is read is a start of it, and a cut that loses part of a record is reported.
func TestEveryCut(t *testing.T) {
	for _, f := range forms() {
		whole := load(t, f.write(t, fullHeader(), everything))
		most := 0
		for n := 0; n < len(whole); n += 1 + n%13 {
			r, err := perfdata.NewReader(bytes.NewReader(whole[:n]))
			if err != nil {
				continue
			}
			c := decode(t, r)
			if len(c.bodies) < most || c.bad > 0 || len(c.Damage()) == 0 && (!f.pipe || !f.zstd && n%4 != 0) {
				t.Fatalf("%+v cut at %d: %d records after %d, %d bad; %q", f, n, len(c.bodies), most, c.bad, c.Damage())
			}
			most = len(c.bodies)
		}
		if most == 0 {
			t.Errorf("%+v: nothing could be read", f)
		}
	}
}

func TestNotRecordings(t *testing.T) {
	dir := t.TempDir()
	text := filepath.Join(dir, "text")
	if err := os.WriteFile(text, []byte("this is no recording at all"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, text} {
		if _, err := perfdata.Open(path); !errors.Is(err, perfdata.ErrNotRecording) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v", err)
		}
	}
}

func record(t perfdata.RecordType, content ...byte) []byte {
	header := binary.LittleEndian.AppendUint64(nil, uint64(t)|uint64(8+len(content))<<48)
	return append(header, content...)
}

func TestWhatIsSkipped(t *testing.T) {
	const tracingData, feature, future = 66, 80, 200
	decoy := bytes.Repeat(record(perfdata.TypeSample), 1<<16) // longer than a block
	size := binary.LittleEndian.AppendUint64(nil, uint64(len(decoy)))
	data := load(t, form{pipe: true}.write(t, fullHeader(), func(w *perfdata.Writer) {
		w.WriteRaw(append(record(tracingData, size[:4]...), decoy...))
		w.WriteRaw(record(feature, future, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3))
		w.WriteSample(fullSample())
		w.WriteRaw(record(future, 1, 2, 3, 4, 5, 6, 7, 8))
		w.WriteRaw(append(record(perfdata.TypeAuxtrace, append(size, make([]byte, 32)...)...), decoy...))
		w.WriteSample(fullSample())
	}))
	for _, c := range []contents{read(t, bytes.NewReader(data)), read(t, iotest.HalfReader(bytes.NewReader(data)))} {
		same(t, []any{len(c.samples), c.bad, c.Damage()}, []any{2, 0, []string{}})
	}
}

func TestRecordsStraddleCompressedOnes(t *testing.T) {
	const n = 3000
	c := open(t, form{zstd: true}.write(t, fullHeader(), func(w *perfdata.Writer) {
		for range n {
			w.WriteSample(fullSample())
		}
		// A plain record between two halves of a compressed one.
		comm := record(perfdata.TypeComm, append([]byte("pid tid name\x00\x00\x00\x00"), make([]byte, 48)...)...)
		w.WriteRaw(comm[:20])
		w.Write(new(perfdata.FinishedRound), perfdata.Origin{})
		w.WriteRaw(comm[20:])
	}))
	same(t, []any{len(c.samples), c.bad, c.Damage(), len(c.bodies)}, []any{n, 0, []string{}, 2})
	same(t, c.bodies[1].(*perfdata.Comm).Name, "name")
}

func TestAttrOfAnySize(t *testing.T) {
	const attr = 64
	for _, size := range []int{64, 96, 136, 400} {
		stored := bytes.Repeat([]byte{0x11}, size+8)
		binary.LittleEndian.PutUint32(stored[4:], uint32(size))
		binary.LittleEndian.PutUint64(stored[size:], 42)
		e := read(t, bytes.NewReader(append([]byte("PERFILE2\x10\x00\x00\x00\x00\x00\x00\x00"), record(attr, stored...)...))).Events[0]
		same(t, []any{e.IDs, e.Attr.Config1 != 0, e.Attr.ClockID != 0, e.Attr.Config3 != 0}, []any{[]uint64{42}, true, size >= 96, size >= 136})
	}
}

func TestLengthOfBuildID(t *testing.T) {
	id := append([]byte("pid sixteen bytes id\x00\x00\x00\x00\x08\x00\x00\x00"), "/bin\x00\x00\x00\x00"...)
	for misc, want := range map[uint16]perfdata.BuildID{0: "sixteen bytes id", 1 << 15: "sixteen "} {
		body, _, err := fullHeader().Decode(perfdata.Record{Type: perfdata.TypeBuildID, Misc: misc, Data: record(perfdata.TypeBuildID, id...)})
		same(t, []any{body.(*perfdata.FileID).ID, err}, []any{want, nil})
	}
}

func FuzzReader(f *testing.F) {
	for _, form := range forms() {
		f.Add(load(f, form.write(f, fullHeader(), everything)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := perfdata.NewReader(bytes.NewReader(data))
		if err != nil {
			return
		}
		if first := decode(t, r); len(first.Damage()) == 0 {
			second := read(t, iotest.HalfReader(bytes.NewReader(data)))
			same(t, len(second.samples), len(first.samples))
		}
	})
}

// The bytes are what clang makes for s390x of precise_ip = 2, and of mispred = 1 with cycles = 300.
func TestBigEndianBitFields(t *testing.T) {
	h := fullHeader()
	h.Events[0].Attr.Flags = perfdata.AttrPrecise2
	data := load(t, form{big: true, pipe: true}.write(t, h, func(w *perfdata.Writer) { w.WriteSample(fullSample()) }))
	const flagsOfFirstAttr = 16 + 8 + 40
	same(t, data[flagsOfFirstAttr:][:8], []byte{0, 1, 0, 0, 0, 0, 0, 0})
	same(t, bytes.Contains(data, []byte{0x10, 0x40, 128, 18, 192, 0, 0, 0, 0, 0}), true)
}

func TestNamesInPipes(t *testing.T) {
	const eventType, eventUpdate = 65, 78
	word := func(v uint64) []byte { return binary.LittleEndian.AppendUint64(nil, v) }
	h := fullHeader()
	c := open(t, form{pipe: true}.write(t, h, func(w *perfdata.Writer) {
		w.WriteRaw(record(eventUpdate, slices.Concat(word(2), word(3), []byte("renamed\x00"))...))
		w.WriteRaw(record(eventUpdate, slices.Concat(word(0), word(1), []byte("a unit\x00\x00"))...))
		w.WriteRaw(record(eventType, slices.Concat(word(0), []byte("not one\x00"))...))
	}))
	same(t, []string{c.Events[0].Name, c.Events[1].Name}, []string{"first", "renamed"})
}

func TestDecompressionIsCapped(t *testing.T) {
	const compressed = 81
	// A zstd frame, each of whose blocks stands for 128 KB of the byte 0x40.
	frame := append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 0x50}, bytes.Repeat([]byte{0x02, 0, 0x10, 0x40}, 200)...)
	c := open(t, form{pipe: true}.write(t, fullHeader(), func(w *perfdata.Writer) { w.WriteRaw(record(compressed, frame...)) }))
	if damage := strings.Join(c.Damage(), ""); !strings.Contains(damage, "they grow") {
		t.Errorf("got %q", damage)
	}
}
