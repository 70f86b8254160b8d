package cli

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// numbered repeats a format, whose arguments are the number of the turn and that of the next.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// compiled returns a library made of C, with a recording of the start of its code.
func compiled(t *testing.T, source string) scene {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("the programs hold x86-64 assembly")
	}
	path := filepath.Join(t.TempDir(), "extreme.c")
	elftest.Write(t, path, []byte(source))
	testenv.Run(t, "gcc", "-g", "-O1", "-shared", "-nostdlib", "-Wl,-z,separate-code,-Ttext=0x10a0", "-o", path+".so", path)
	return newScene(t, everywhere(t, 3), elftest.Read(t, path+".so"))
}

func (s scene) readAll(t *testing.T) {
	t.Helper()
	for _, reader := range readers {
		s.read(t, reader)
	}
}

// nestedInlining is a function of 100 bytes that all come from a call inlined so many times over.
func nestedInlining(depth int) string {
	return `.file 1 "deep.c"; .text; .type main,@function; main: .loc 1 1; .rept 100; nop; .endr; .Lend: ret; .size main,.-main
		.section .debug_abbrev; .byte 1,0x11,1,0x11,1,0x12,1,0x10,0x17,0,0, 2,0x2e,1,3,8,0x11,1,0x12,1,0,0
		.byte 3,0x1d,1,3,8,0x11,1,0x12,1,0x58,0xb,0x59,5,0,0, 0
		.section .debug_info; .long 2f-1f; 1: .short 4; .long 0; .byte 8, 1; .quad main,.Lend; .long 0
		.byte 2; .asciz "main"; .quad main,.Lend
		` + numbered(depth, ".byte 3; .asciz \"f%d\"; .quad main,.Lend; .byte 1; .short %d\n") + fmt.Sprintf(".zero %d; 2:\n", depth+2)
}

func TestExtremeBinaries(t *testing.T) {
	asm := func(text string) string { return fmt.Sprintf("asm(%q);", text) }
	long := strings.Repeat("n", 2<<20)
	for name, source := range map[string]string{
		"huge symbol": asm(".text; .type main,@function; main: .rept 1500; nop; .endr; ret; .size main,0x7fffffffffff0000"),
		"overlapping": asm(".text\n" + numbered(2000, ".type f%[1]d,@function; f%[1]d: nop; .size f%[1]d,2001-%[2]d\n")),
		"aliases":     asm(".text\n" + numbered(20000, ".type f%[1]d,@function; f%[1]d: .size f%[1]d,%[2]d\n") + ".rept 20000; nop; .endr"),
		"long symbol": asm(".text; .type main,@function; main: .rept 100; call 1f; .endr; .size main,.-main; .type " + long + ",@function; 1: " + long + ": ret"),
		"long names": "struct " + long + " { int " + long + "; } g; static inline __attribute__((always_inline)) void " + long + "(volatile struct " + long + " *p) { p->" + long + "++; }\n" +
			"#define F " + long + "\nvoid main(void *p) {\n" + strings.Repeat("F(p);\n", 40) + "}",
		"union of two":  "union u0 { int a, b; };" + numbered(24, "union u%[2]d { union u%[1]d a, b; };") + "void main(volatile union u24 *p) {" + strings.Repeat("++*(volatile char *)p;", 60) + "}",
		"struct of two": "struct s0 { char a, b; };" + numbered(24, "struct s%[2]d { struct s%[1]d a, b; };") + "void main(volatile struct s24 *p) {" + strings.Repeat("++*(volatile char *)p;", 60) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compiled(t, source).readAll(t)
		})
	}
}

func TestDeepInlining(t *testing.T) {
	s := compiled(t, "")
	path := filepath.Join(t.TempDir(), "deep.s")
	for _, depth := range []int{1000, 20000} {
		elftest.Write(t, path, []byte(nestedInlining(depth)))
		testenv.Run(t, "gcc", "-shared", "-nostdlib", "-Wl,-z,separate-code,-Ttext=0x10a0", "-o", s.binary, path)
		s.readAll(t)
	}
}

func TestDecompressionBomb(t *testing.T) {
	const size = 1200 << 20
	program := workloadOf(t, "x86_64")
	f, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		t.Fatal(err)
	}
	// A flushed block of zeros after another can be repeated, which is quicker than compressing them all.
	var packed bytes.Buffer
	_ = binary.Write(&packed, f.ByteOrder, elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: size})
	w, start := zlib.NewWriter(&packed), 0
	for range 2 {
		start = packed.Len()
		_, _ = io.Copy(w, bytes.NewReader(make([]byte, 1<<20)))
		w.Flush()
	}
	packed.Write(bytes.Repeat(packed.Bytes()[start:], size>>20-2))
	w.Close()

	index := slices.Index(f.Sections, f.Section(".debug_info"))
	header := program[int(f.ByteOrder.Uint64(program[0x28:]))+64*index:]
	f.ByteOrder.PutUint64(header[8:], uint64(elf.SHF_COMPRESSED))
	f.ByteOrder.PutUint64(header[24:], uint64(len(program)))
	f.ByteOrder.PutUint64(header[32:], uint64(packed.Len()))
	r := newScene(t, everywhere(t, 7), append(program, packed.Bytes()...)).read(t, "annotate -i DATA FILES --json")
	mustHold(t, r.stderr, ".debug_info", "inflate")
	parseDocument(t, r.stdout).function(t, "walk_list")
}

// written returns the x86-64 workload with a recording of it that has so many events.
func written(t *testing.T, events int, fill func(w *perfdata.Writer)) scene {
	t.Helper()
	s := newScene(t, nil, workloadOf(t, "x86_64"))
	f, err := os.Create(s.recording)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var h perfdata.Header
	for i := range uint64(events) {
		const fields = perfdata.FieldIdentifier | perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldPeriod | perfdata.FieldCallchain
		h.Events = append(h.Events, &perfdata.Event{Attr: perfdata.Attr{Type: perfdata.PMURaw, Config: i, SampleType: fields}, IDs: []uint64{i + 1}})
	}
	w := perfdata.NewWriter(f, &h)
	_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: workloadBase, Size: 0x4000, Path: "/opt/demo/workload"}, perfdata.Origin{})
	if fill(w); w.Close() != nil {
		t.Fatal(w.Close())
	}
	return s
}

func sampleAt(event int, ip uint64, callers ...uint64) *perfdata.Sample {
	return &perfdata.Sample{
		Event: event, ID: uint64(event + 1), Mode: perfdata.ModeUser, PID: 1, TID: 1, Period: 1, IP: ip,
		Callchain: append([]uint64{perfdata.ContextUser, ip}, callers...),
	}
}

func TestThousandsOfEvents(t *testing.T) {
	const events = 2000
	written(t, events, func(w *perfdata.Writer) {
		for e := range events {
			_ = w.WriteSample(sampleAt(e, workloadBase+0x13e0+uint64(e)%4))
		}
	}).readAll(t)
}

func TestDeepCallChains(t *testing.T) {
	written(t, 1, func(w *perfdata.Writer) {
		var callers []uint64
		for i := range uint64(8000) {
			callers = append(callers, workloadBase+0x10a0+i%0x540)
		}
		for i := range 10 {
			_ = w.WriteSample(sampleAt(0, callers[i], callers[i:]...))
		}
	}).readAll(t)
}

func TestCollidingAddresses(t *testing.T) {
	// Multiplied by the golden ratio, as hash tables do, these addresses give 0, 1, 2 and so on.
	const inverse = 0xf1de83e19937733d
	s := written(t, 1, func(w *perfdata.Writer) {
		_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Size: 1<<64 - 1, Path: "/all"}, perfdata.Origin{})
		for i := range uint64(150_000) {
			_ = w.WriteSample(sampleAt(0, i*inverse))
		}
	})
	for _, reader := range []string{"annotate -i DATA --json --children", "report -i DATA --sort dso", "script -i DATA -F ip,sym"} {
		s.read(t, reader)
	}
}

func TestSameOffsetInManyFiles(t *testing.T) {
	s := written(t, 1, func(w *perfdata.Writer) {
		for i := range uint64(300) {
			_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Start: (i + 1) << 12, Size: 1 << 12, Path: fmt.Sprint("/lib", i)}, perfdata.Origin{})
		}
		for i := range uint64(300 * 300) {
			_ = w.WriteSample(sampleAt(0, (i/300+1)<<12, (i%300+1)<<12+8))
		}
	})
	for _, reader := range []string{"annotate -i DATA --json --children", "report -i DATA --sort dso"} {
		s.read(t, reader)
	}
}

func TestLongNamesInRecords(t *testing.T) {
	written(t, 1, func(w *perfdata.Writer) {
		_ = w.Write(&perfdata.Comm{PID: 1, TID: 1, Name: strings.Repeat("c", 60_000)}, perfdata.Origin{})
		_ = w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 1, TID: 1, Size: 1 << 20, Path: strings.Repeat("/l", 30_000)}, perfdata.Origin{})
		for i := range uint64(1200) {
			_ = w.WriteSample(sampleAt(0, 4096+i))
		}
	}).readAll(t)
}
