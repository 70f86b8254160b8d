package corpus

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// Kcore is a directory from perf record --kcore, of a kernel that KASLR moved. Its module zram calls zs_malloc in
// another module and __stack_chk_fail in the kernel. _raw_spin_unlock_irq changes the per-CPU __preempt_count.
type Kcore struct {
	Dir              string
	Release, BuildID string
	Samples          int     // with those of user code
	Places           []Place // of the kernel's samples, in order
}

// Place is where a sample of the kernel fell.
type Place struct {
	IP       uint64
	Function string
	Offset   uint64
	Module   string // empty for the kernel itself
}

// EachKcore runs a test on every such directory. The test may change it.
func EachKcore(t *testing.T, test func(*testing.T, Kcore)) {
	t.Helper()
	t.Run("made-up", func(t *testing.T) { test(t, writeKcore(t)) })
	archive := outside("x86_64", "perf-kcore.data.tar.xz")
	if _, err := os.Stat(archive); err == nil {
		t.Run("linux", func(t *testing.T) { test(t, unpackKcore(t, archive)) })
	}
}

// unpackKcore takes the places from what perf script printed on the recording's machine.
func unpackKcore(t *testing.T, archive string) Kcore {
	dir := t.TempDir()
	testenv.Run(t, "tar", "-xf", archive, "-C", dir)
	k := Kcore{Dir: filepath.Join(dir, "perf-kcore.data"), Release: "6.1.0-60-cloud-amd64", BuildID: "53a8cc44b80a737d9a8db8f60d38dd04cc7892f7"}
	modules := map[string]string{}
	for line := range strings.Lines(string(testenv.Must(os.ReadFile(filepath.Join(k.Dir, "kcore_dir", "kallsyms"))))) {
		if words := strings.Fields(line); len(words) == 4 {
			modules[words[2]] = strings.Trim(words[3], "[]")
		}
	}
	packed := testenv.Must(os.ReadFile(outside("x86_64", "script-kcore.txt.gz")))
	script := testenv.Must(io.ReadAll(testenv.Must(gzip.NewReader(bytes.NewReader(packed)))))
	for line := range strings.Lines(string(script)) {
		k.Samples++
		words := strings.Fields(strings.Replace(line, "+0x", " ", 1))
		if words[len(words)-1] != "([kernel.kallsyms])" {
			continue
		}
		var p Place
		testenv.Must(fmt.Sscanf(strings.Join(words[len(words)-4:], " "), "%x %s %x", &p.IP, &p.Function, &p.Offset))
		p.Module = modules[p.Function]
		k.Places = append(k.Places, p)
	}
	return k
}

const (
	kernelBase   = 0xffffffff9a400000
	moduleBase   = 0xffffffffc0200000
	pageSize     = 0x1000
	preemptCount = 0x1fb40
)

// function is some x86-64 code: one instruction that ends in a displacement to target, if it has one, and a return.
type function struct {
	name, module string
	addr         uint64
	opcode       []byte
	target       uint64
	samples      int
}

func functions() []function {
	call := []byte{0xe8}
	decrementPerCPU := []byte{0x65, 0xff, 0x0d}
	return []function{
		{name: "_text", addr: kernelBase},
		{name: "_raw_spin_unlock_irq", addr: kernelBase + 0x10, opcode: decrementPerCPU, target: preemptCount, samples: 5},
		{name: "_raw_spin_unlock_irqrestore", addr: kernelBase + 0x20, opcode: decrementPerCPU, target: preemptCount, samples: 9},
		{name: "__stack_chk_fail", addr: kernelBase + 0x30},
		{name: "_etext", addr: kernelBase + 0x40},
		{name: "zs_malloc", module: "zsmalloc", addr: moduleBase, samples: 1},
		{name: "zram_write", module: "zram", addr: moduleBase + pageSize, opcode: call, target: moduleBase, samples: 3},
		{name: "zram_read", module: "zram", addr: moduleBase + pageSize + 0x10, opcode: call, target: kernelBase + 0x30, samples: 2},
		{name: "LZ4_compress_fast", module: "lz4_compress", addr: moduleBase + 2*pageSize, samples: 7},
	}
}

func (f function) code() []byte {
	const ret = 0xc3
	if f.opcode == nil {
		return []byte{ret}
	}
	next := f.addr + uint64(len(f.opcode)) + 4
	return append(binary.LittleEndian.AppendUint32(f.opcode, uint32(f.target-next)), ret)
}

func writeKcore(t *testing.T) Kcore {
	const buildID = perfdata.BuildID("the made-up kernel's")
	h := plainHeader(0)
	h.BuildIDs = []perfdata.FileID{{Mode: perfdata.ModeKernel, PID: -1, Path: "[kernel.kallsyms]", ID: buildID}}
	k := Kcore{Dir: filepath.Join(t.TempDir(), "perf.data"), Release: h.OSRelease, BuildID: buildID.String()}
	mappings := []perfdata.Mmap{{Start: kernelBase, Offset: kernelBase, Path: "[kernel.kallsyms]_text"}}
	kallsyms := fmt.Appendf(nil, "%016x A __preempt_count\n", preemptCount)
	var modules []byte
	for _, f := range functions() {
		owner := ""
		if f.module != "" {
			owner = "\t[" + f.module + "]"
		}
		kallsyms = fmt.Appendf(kallsyms, "%016x T %s%s\n", f.addr, f.name, owner)
		if f.module != "" && f.addr%pageSize == 0 {
			modules = fmt.Appendf(modules, "%s %d 0 - Live %#x\n", f.module, pageSize, f.addr)
			mappings = append(mappings, perfdata.Mmap{Start: f.addr, Path: "/lib/modules/" + k.Release + "/" + f.module + ".ko"})
		}
		for n := range f.samples {
			offset := uint64(n % 2 * (len(f.code()) - 1))
			k.Places = append(k.Places, Place{IP: f.addr + offset, Function: f.name, Offset: offset, Module: f.module})
		}
	}
	k.Samples = len(k.Places)

	dir := filepath.Join(k.Dir, "kcore_dir")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"kallsyms": kallsyms, "modules": modules, "kcore": coreFile(mappings)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	writeRecording(t, filepath.Join(k.Dir, "data"), h, false, func(w *perfdata.Writer) {
		for _, m := range mappings {
			w.Write(&perfdata.Mmap{Mode: perfdata.ModeKernel, PID: -1, Start: m.Start, Size: pageSize, Offset: m.Offset, Path: m.Path, Short: true}, perfdata.Origin{})
		}
		for n, p := range k.Places {
			w.WriteSample(&perfdata.Sample{Mode: perfdata.ModeKernel, IP: p.IP, PID: firstPID, TID: firstPID, Time: uint64(1 + n), Period: 1})
		}
	})
	return k
}

// coreFile returns an ELF core file with a page of code for each mapping.
func coreFile(mappings []perfdata.Mmap) []byte {
	const trap = 0xcc
	header := elf.Header64{
		Type: uint16(elf.ET_CORE), Machine: uint16(elf.EM_X86_64), Version: 1,
		Ehsize: 64, Phoff: 64, Phentsize: 56, Phnum: uint16(len(mappings)),
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	file := slices.Repeat([]byte{trap}, pageSize*(1+len(mappings)))
	at := testenv.Must(binary.Encode(file, binary.LittleEndian, header))
	for i, m := range mappings {
		segment := elf.Prog64{Type: uint32(elf.PT_LOAD), Off: uint64(pageSize * (1 + i)), Vaddr: m.Start, Filesz: pageSize, Memsz: pageSize}
		at += testenv.Must(binary.Encode(file[at:], binary.LittleEndian, segment))
		for _, f := range functions() {
			if offset := f.addr - m.Start; offset < pageSize {
				copy(file[segment.Off+offset:], f.code())
			}
		}
	}
	return file
}
