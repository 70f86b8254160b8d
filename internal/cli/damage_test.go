package cli

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"
	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

var (
	everyLength = flag.Bool("damage.cuts", false, "cut each file at every length")
	corruptions = flag.Int("damage.runs", 16, "how many corrupted copies of each file to try")
	damageSeed  = flag.Uint64("damage.seed", 1, "the seed of the corruptions")
)

// limitSelf caps a run that stands in for hotasm. The race detector needs several times as much of everything.
func limitSelf() {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return
	}
	for resource, most := range map[int]uint64{unix.RLIMIT_DATA: 1 << 30, unix.RLIMIT_CPU: 5} {
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most}); err != nil {
			panic(err)
		}
	}
}

// survives runs a command under the caps, and checks that it ends with a result in which every sample is accounted
// for, or with a message.
func survives(t *testing.T, args ...string) result {
	t.Helper()
	cmd := command(t, args...)
	cmd.Env = append(cmd.Env, "HOTASM_TEST_LIMIT=1")
	r := finish(t, cmd)
	explained := r.code == 1 && strings.HasPrefix(r.stderr, "hotasm: ")
	switch {
	case r.code != 0 && !explained:
		t.Errorf("hotasm %s: %v\n%.1500s", strings.Join(args, " "), cmd.ProcessState, r.stderr)
	case strings.ContainsAny(r.stdout+r.stderr, "\x00\a\b\r\x1b") && !slices.Contains(args, "--pprof"):
		t.Errorf("hotasm %s prints control characters", strings.Join(args, " "))
	case r.stdout == "" || !slices.Contains(args, "--json"):
	case args[0] == "annotate" && !slices.Contains(args, "--data-type"):
		parseDocument(t, r.stdout).mustAddUp(t)
	default:
		for values := json.NewDecoder(strings.NewReader(r.stdout)); values.More(); {
			if err := values.Decode(new(json.RawMessage)); err != nil {
				t.Errorf("hotasm %s: %v", strings.Join(args, " "), err)
				break
			}
		}
	}
	return r
}

// readers are the ways to read a recording, DATA, and a binary, ELF, which the flags FILES find. WHOLE is an undamaged
// copy of the recording.
var readers = []string{
	"annotate -i DATA FILES --json",
	"annotate -i DATA FILES SOURCE -l",
	"annotate -i DATA FILES SOURCE --hot",
	"annotate -i DATA FILES --stdio2 --code-with-type",
	"annotate -i DATA FILES --data-type",
	"annotate -i DATA FILES --json --children --code-with-type",
	"annotate -i DATA FILES --html -",
	"annotate -i DATA FILES --pprof -",
	"report -i DATA FILES --header --sort comm,dso,sym,srcline,inline",
	"report -i DATA FILES --json --sort typeoff,symoff",
	"report -i DATA FILES -g graph,0,srcline --sort own,sym",
	"report -i DATA FILES --no-children -g fractal --sort time,sym",
	"report -i DATA FILES --folded",
	"explain -i DATA FILES -v",
	"explain -i DATA FILES --json",
	"script -i DATA FILES -F +srcline,+insn,+disasm,+symoff",
	"script -i DATA FILES --json",
	"diff FILES DATA DATA",
	"diff FILES -s main DATA WHOLE",
	"diff FILES --json --children DATA WHOLE",
	"diff FILES --html - WHOLE DATA",
	"disasm ELF",
	"addr2line -e ELF -afiC 0x10c0 0x1290 0x13b0 0x13f0 0x1500 0x900 main+8",
}

// scene is a directory with a recording and its binary.
type scene struct{ root, recording, binary string }

func newScene(t *testing.T, recording, program []byte) scene {
	t.Helper()
	return sceneOf(t, recording, "workload", program)
}

func sceneOf(t *testing.T, recording []byte, name string, program []byte) scene {
	t.Helper()
	root := t.TempDir()
	s := scene{root, filepath.Join(root, "perf.data"), filepath.Join(root, "opt/demo", name)}
	elftest.Write(t, s.binary, program)
	elftest.Write(t, s.recording, recording)
	elftest.Write(t, s.recording+".whole", recording)
	return s
}

// read runs one of the readers.
func (s scene) read(t *testing.T, reader string) result {
	t.Helper()
	return survives(t, s.args(reader)...)
}

func (s scene) args(reader string) (args []string) {
	for word := range strings.FieldsSeq(reader) {
		switch word {
		case "DATA":
			args = append(args, s.recording)
		case "WHOLE":
			args = append(args, s.recording+".whole")
		case "ELF":
			args = append(args, s.binary)
		case "FILES":
			args = append(args, "--symfs", s.root, "--trust-files")
		case "SOURCE":
			args = append(args, workloadSource...)
		default:
			args = append(args, word)
		}
	}
	return args
}

// damage cuts and corrupts the file that the readers know by a name, trying each in turn. Corruption falls evenly on
// the parts, whatever their size.
func (s scene) damage(t *testing.T, name, path string, parts [][2]int) {
	whole := elftest.Read(t, path)
	using := slices.DeleteFunc(slices.Clone(readers), func(r string) bool { return name == "DATA" && !strings.Contains(r, name) })
	random := rand.New(rand.NewPCG(*damageSeed, uint64(len(whole))))
	turn, failures := random.IntN(len(using)), 0
	try := func(what string, data []byte) {
		elftest.Write(t, path, data)
		turn++
		if !t.Run(what, func(t *testing.T) { s.read(t, using[turn%len(using)]) }) {
			if failures++; failures == 10 {
				t.FailNow()
			}
		}
	}
	for length := range whole {
		if *everyLength || length%(len(whole)/4) == 100 {
			try(fmt.Sprint("cut at ", length), whole[:length])
		}
	}
	for range *corruptions {
		data, what := bytes.Clone(whole), "patched"
		for range 1 << random.IntN(4) {
			part := parts[random.IntN(len(parts))]
			at := part[0] + random.IntN(part[1])
			patch := wrongBytes(random, data[at])
			at -= at % len(patch)
			copy(data[at:], patch)
			what += fmt.Sprintf(" %#x=%x", at, patch)
		}
		try(what, data)
	}
}

// wrongBytes returns a byte near the right one, or a field at the edge of its range, or noise.
func wrongBytes(random *rand.Rand, right byte) []byte {
	field := make([]byte, 1<<random.IntN(4))
	switch random.IntN(7) {
	case 0:
		return []byte{right ^ 1<<random.IntN(8)}
	case 1:
		return []byte{right + byte(random.IntN(9)-4)}
	case 2:
		return field
	case 3:
		return bytes.Repeat([]byte{0xff}, len(field))
	case 4:
		return append(bytes.Repeat([]byte{0xff}, len(field)-1), 0x7f)
	case 5:
		return append(field[1:], 0x80)
	}
	return binary.LittleEndian.AppendUint64(nil, random.Uint64())[:len(field)]
}

// thinned returns one of perf's recordings with most samples left out, so that damage falls on the other records too.
func thinned(t *testing.T, elem ...string) []byte {
	t.Helper()
	data := elftest.Read(t, testenv.Recording(elem...))
	if strings.HasSuffix(elem[len(elem)-1], ".xz") {
		data = testenv.Must(io.ReadAll(testenv.Must(xz.NewReader(bytes.NewReader(data)))))
	}
	step := min(len(data)/3000, 60) // samples with stack dumps are few and large
	var order binary.ByteOrder = binary.LittleEndian
	if data[0] != 'P' {
		order = binary.BigEndian
	}
	const pipeHeaderSize, sampleRecord = 16, 9
	start, end := uint64(pipeHeaderSize), uint64(len(data))
	if order.Uint64(data[8:]) != pipeHeaderSize {
		start = order.Uint64(data[40:])
		end = start + order.Uint64(data[48:])
	}
	out := bytes.Clone(data[:start])
	for rest, n := data[start:end], 0; len(rest) > 0; n++ {
		size := order.Uint16(rest[6:])
		if order.Uint32(rest) != sampleRecord || n%step == 0 {
			out = append(out, rest[:size]...)
		}
		rest = rest[size:]
	}
	if start == pipeHeaderSize {
		return out
	}
	order.PutUint64(out[48:], uint64(len(out))-start)
	// The table of features follows the records, and ends where the first feature starts.
	for at, first := end, order.Uint64(data[end:]); at+16 <= first; at += 16 {
		if offset := order.Uint64(data[at:]); offset != 0 {
			order.PutUint64(data[at:], offset-(end-uint64(len(out))))
		}
	}
	return append(out, data[end:]...)
}

// everywhere returns a recording with a call chain, a branch stack and a data address at places all over the code
// of the x86-64 workload.
func everywhere(t *testing.T, step uint64) []byte {
	t.Helper()
	const text, end, caller = workloadBase + 0x10a0, workloadBase + 0x15e6, workloadBase + 0x1180
	var samples []perfdata.Sample
	for ip := uint64(text); ip < end; ip += step {
		samples = append(samples, perfdata.Sample{
			IP: ip, Time: ip, Addr: workloadBase + 0x4040 + ip%64, Weight: 9,
			Callchain: []uint64{perfdata.ContextUser, ip, caller},
			Branches:  []perfdata.Branch{{From: ip + 20, To: ip}, {From: caller, To: ip}},
		})
	}
	fields := perfdata.FieldTime | perfdata.FieldAddr | perfdata.FieldWeight | perfdata.FieldCallchain | perfdata.FieldBranchStack
	return elftest.Read(t, synthesize(t, "/opt/demo/workload", workloadBase, perfdata.Attr{SampleType: fields}, samples))
}

func workloadOf(t *testing.T, arch string) []byte {
	t.Helper()
	return elftest.Read(t, testenv.Recording(arch, "symfs/opt/demo/workload"))
}

// Damage proves nothing with a reader that fails before it meets any.
func TestReadersOfWholeFiles(t *testing.T) {
	s := newScene(t, everywhere(t, 7), workloadOf(t, "x86_64"))
	for _, reader := range readers {
		if r := s.read(t, reader); r.code != 0 || r.stdout == "" {
			t.Errorf("%s: exit code %d\n%s", reader, r.code, r.stderr)
		}
	}
}

func TestDamagedRecordings(t *testing.T) {
	for _, c := range []struct {
		name, arch string
		recording  []byte
	}{
		{"plain", "arm64", thinned(t, "arm64", "perf.data")},
		{"branches", "x86_64", everywhere(t, 61)},
		{"chains", "s390x", thinned(t, "s390x", "perf-g.data")},
		{"pipe", "s390x", thinned(t, "s390x", "perf-pipe.data")},
		{"bpf", "x86_64", thinned(t, "bpf", "during.data")},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, c.recording, workloadOf(t, c.arch))
			if r := s.read(t, "report -i DATA FILES"); r.code != 0 || strings.Count(r.stderr, "perf.data") > strings.Count(r.stderr, " call chains (") {
				t.Fatalf("the recording is not whole to begin with: %s", r.stderr)
			}
			s.damage(t, "DATA", s.recording, [][2]int{{0, 400}, {0, 2000}, {0, len(c.recording)}, {0, len(c.recording)}})
		})
	}
}

func TestDamagedBinaries(t *testing.T) {
	for _, name := range []string{"x86_64", "zlib", "zstd", "arm64", "armhf", "ppc64le", "s390x"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var s scene
			switch name {
			case "x86_64":
				s = newScene(t, everywhere(t, 7), workloadOf(t, name))
			case "zlib", "zstd":
				s = newScene(t, everywhere(t, 31), workloadOf(t, "x86_64"))
				testenv.Run(t, testenv.Tool(t, "x86_64-linux-gnu-objcopy"), "--compress-debug-sections="+name, s.binary)
			default:
				s = newScene(t, thinned(t, name, "perf.data"), workloadOf(t, name))
			}
			s.damage(t, "ELF", s.binary, partsOf(t, s.binary, ".debug_", ".symtab", ".text"))
		})
	}
}

func TestDamagedStackDumps(t *testing.T) {
	for _, arch := range sampledArchs {
		t.Run(arch, func(t *testing.T) {
			t.Parallel()
			recording := thinned(t, "stacks", arch, "perf.data.xz")
			program := elftest.Read(t, testenv.Recording("stacks", arch, "symfs/opt/demo/stacks"))
			s := sceneOf(t, recording, "stacks", program)
			mustHold(t, s.read(t, "report -i DATA FILES --folded").stdout, "main;")
			s.damage(t, "DATA", s.recording, liveParts(recording))

			s = sceneOf(t, recording, "stacks", program)
			s.damage(t, "DATA", s.binary, partsOf(t, s.binary, ".eh_frame", ".debug_frame", ".ARM.ex"))
		})
	}
}

// liveParts returns the stretches of a recording that are not just the zeros which fill its dumps.
func liveParts(recording []byte) (parts [][2]int) {
	const size = 64
	for at := 0; at+size <= len(recording); at += size {
		if bytes.Count(recording[at:at+size], []byte{0}) < size {
			parts = append(parts, [2]int{at, size})
		}
	}
	return parts
}

func TestDamagedPprofProfiles(t *testing.T) {
	s := newScene(t, everywhere(t, 61), workloadOf(t, "x86_64"))
	packed := s.read(t, "annotate -i DATA FILES --pprof -").stdout
	plain := testenv.Must(io.ReadAll(testenv.Must(gzip.NewReader(strings.NewReader(packed))))) // or a checksum would catch it all
	s = newScene(t, plain, workloadOf(t, "x86_64"))
	mustHold(t, s.read(t, "report -i DATA FILES --folded").stdout, "hash_loop")
	s.damage(t, "DATA", s.recording, [][2]int{{0, len(plain)}})
}

// partsOf returns the offset and size of a binary's headers and sections. Those whose names start with
// one of some prefixes are listed again.
func partsOf(t *testing.T, path string, telling ...string) [][2]int {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	tableSize := len(f.Sections) * map[elf.Class]int{elf.ELFCLASS32: 40, elf.ELFCLASS64: 64}[f.Class]
	parts := slices.Repeat([][2]int{{0, 700}, {int(info.Size()) - tableSize, tableSize}}, 4)
	for _, s := range f.Sections {
		times := 1
		if slices.ContainsFunc(telling, func(prefix string) bool { return strings.HasPrefix(s.Name, prefix) }) {
			times = 6
		}
		if s.Type != elf.SHT_NOBITS && s.FileSize > 0 {
			parts = append(parts, slices.Repeat([][2]int{{int(s.Offset), int(s.FileSize)}}, times)...)
		}
	}
	return parts
}
