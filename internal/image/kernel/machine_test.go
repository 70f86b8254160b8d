package kernel

import (
	"bytes"
	stdelf "debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
)

// The miniature kernel is linked twice: once as it is installed, and once at the addresses of a boot, so that the
// linker and not this package says what memory and kallsyms hold.
const (
	release    = "6.1.0-test"
	kernelID   = "1111111111111111111111111111111111111111"
	moduleID   = "2222222222222222222222222222222222222222"
	linkedAt   = 0xffffffff81000000
	bootedAt   = 0xffffffffa5200000
	diskAt     = 0xffffffffc0100000
	otherAt    = 0xffffffffc0200000
	modulePath = "/lib/modules/" + release + "/kernel/my-disk.ko"
)

// files are the products of one build and boot, by name.
type files map[string][]byte

var builds sync.Map

// build returns vmlinux and my-disk.ko, and the kallsyms, modules and kcore of a boot. gap is put between the
// module's sections, as a kernel that adds stubs does.
func build(t testing.TB, variant bool, gap int) files {
	t.Helper()
	key := fmt.Sprint(variant, gap)
	if f, ok := builds.Load(key); ok {
		return f.(files)
	}
	clang, ld, dir := testenv.Tool(t, "clang-19", "clang"), testenv.Tool(t, "ld.lld-19", "ld.lld"), t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	flags := []string{"--target=x86_64-linux-gnu", "-c", "-O2", "-g", "-fno-pic", "-mcmodel=kernel", "-fno-asynchronous-unwind-tables", `-DRELEASE="` + release + `"`}
	ids := strings.NewReplacer()
	if variant {
		flags, ids = append(flags, "-DVARIANT"), strings.NewReplacer("1", "a", "2", "b")
	}
	for _, name := range []string{"vmlinux", "module"} {
		testenv.Run(t, clang, slices.Concat(flags, []string{"testdata/" + name + ".c", "-o", at(name + ".o")})...)
	}
	for name, base := range map[string]uint64{"vmlinux": linkedAt, "booted": bootedAt} {
		testenv.Run(t, ld, fmt.Sprintf("--defsym=BASE=%#x", base), "-T", "testdata/vmlinux.lds", "--build-id=0x"+ids.Replace(kernelID), at("vmlinux.o"), "-o", at(name))
	}
	testenv.Run(t, ld, "-r", "--build-id=0x"+ids.Replace(moduleID), at("module.o"), "-o", at("my-disk.ko"))
	write(t, at("module.lds"), fmt.Appendf(nil, "other_export = %#x; SECTIONS { .text %#x : { *(.text) . += %d; *(.text.unlikely) } /DISCARD/ : { *(.init.text .modinfo) } }",
		uint64(otherAt), uint64(diskAt), gap))
	testenv.Run(t, ld, "-T", at("module.lds"), "--just-symbols="+at("booted"), at("module.o"), "-o", at("loaded"))

	f := files{"modules": fmt.Appendf(nil, "my_disk 8192 0 - Live %#x (OE)\nother 8192 1 my_disk, Live %#x\n", uint64(diskAt), uint64(otherAt))}
	for _, name := range []string{"vmlinux", "my-disk.ko"} {
		f[name] = testenv.Must(os.ReadFile(at(name)))
	}
	memory := map[uint64][]byte{}
	for _, part := range [][2]string{{"booted", ""}, {"loaded", "\t[my_disk]"}} {
		linked := testenv.Must(stdelf.Open(at(part[0])))
		defer linked.Close()
		for _, s := range testenv.Must(linked.Symbols()) {
			if s.Section > 0 && s.Section < stdelf.SHN_LORESERVE {
				letter := linked.Sections[s.Section].Name[1:2] // t for text, d for data
				f["kallsyms"] = fmt.Appendf(f["kallsyms"], "%016x %s %s%s\n", s.Value, letter, s.Name, part[1])
			}
		}
		text := linked.Section(".text")
		memory[text.Addr] = append(testenv.Must(text.Data()), make([]byte, 2*pageSize)...)[:2*pageSize]
	}
	f["kallsyms"] = fmt.Appendf(f["kallsyms"], "%x T other_export\t[other]\n%x t bpf_trampoline_7\t[bpf]\n", uint64(otherAt), uint64(trampolineAt))
	memory[trampolineAt] = append([]byte(trampoline), bytes.Repeat([]byte{0xcc}, pageSize-len(trampoline))...)
	memory[bootedAt][0] = patch
	f["kcore"] = core(memory)
	builds.Store(key, f)
	return f
}

const (
	// patch is the first byte of the kernel in memory, which vmlinux does not have.
	patch        = 0x90
	trampolineAt = 0xffffffffc0300000
	// A frame, a call to the next page, and a return.
	trampoline = "\x55\x48\x89\xe5\x48\x83\xec\x20\x48\x89\x7d\xf8\xe8\xef\x0f\x00\x00\xc9\xc3"
)

func core(memory map[uint64][]byte) []byte {
	header := stdelf.Header64{Type: uint16(stdelf.ET_CORE), Machine: uint16(stdelf.EM_X86_64), Version: 1, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: uint16(len(memory))}
	copy(header.Ident[:], "\x7fELF\x02\x01\x01")
	out := testenv.Must(binary.Append(nil, binary.LittleEndian, header))
	var contents []byte
	for addr, data := range memory {
		size := uint64(len(data))
		out = testenv.Must(binary.Append(out, binary.LittleEndian, stdelf.Prog64{Type: 1, Off: uint64(64 + 56*len(memory) + len(contents)), Vaddr: addr, Filesz: size, Memsz: size}))
		contents = append(contents, data...)
	}
	return append(out, contents...)
}

// machine is a directory tree to look for files in, and what is said of the kernel.
type machine struct {
	t   *testing.T
	dir string
	files
	Recorded
	Options
	warnings []string
}

func newMachine(t *testing.T) *machine {
	t.Setenv("DEBUGINFOD_URLS", "")
	m := &machine{t: t, dir: t.TempDir(), files: build(t, false, 0)}
	m.Root = m.path("live")
	m.Recorded = Recorded{
		Arch: disasm.AMD64, Hostname: "box", Release: release, BuildID: kernelID, Reference: "_text", Address: bootedAt,
		Modules: []Module{{Path: modulePath, BuildID: moduleID, Start: diskAt, Size: 8192}, {Path: "[other]", Start: otherAt, Size: 8192}},
	}
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.dir, name) }

// put copies files of the build into a directory, and returns its path.
func (m *machine) put(dir string, names ...string) string {
	for _, name := range names {
		write(m.t, m.path(dir+"/"+name), m.files[name])
	}
	return m.path(dir)
}

func (m *machine) installVmlinux() {
	write(m.t, m.path("symfs/usr/lib/debug/boot/vmlinux-"+release), m.files["vmlinux"])
}

func (m *machine) installModule() { m.put("symfs"+filepath.Dir(modulePath), "my-disk.ko") }

func (m *machine) attachKcore() { m.KcoreDir = m.put("kcore_dir", "kallsyms", "modules", "kcore") }

func (m *machine) boot() {
	m.put("live/proc", "kallsyms", "modules", "kcore")
	write(m.t, m.path("live/sys/kernel/notes"), append([]byte("\x04\x00\x00\x00\x14\x00\x00\x00\x03\x00\x00\x00GNU\x00"), testenv.Must(hex.DecodeString(kernelID))...))
	write(m.t, m.path("live/proc/sys/kernel/osrelease"), []byte(release+"\n"))
	write(m.t, m.path("live/proc/sys/kernel/hostname"), []byte("box\n"))
}

func (m *machine) cache(id elf.BuildID, leaf locate.Leaf, name string) {
	write(m.t, locate.Cache(m.path("cache")).Path(id, leaf), m.files[name])
}

func (m *machine) open() *Kernel {
	finder := locate.New(locate.Options{Symfs: m.path("symfs"), BuildIDDir: m.path("cache")})
	m.Warn = func(err error) { m.warnings = append(m.warnings, err.Error()) }
	return New(m.Recorded, m.Options, finder)
}

func (m *machine) disk() *image.Image { return m.open().Module(m.Modules[0]) }

// offset returns where a function ran, from the start of the kernel or of the module.
func (m *machine) offset(name string) image.Offset {
	for line := range strings.Lines(string(m.files["kallsyms"])) {
		var addr uint64
		var letter, listed string
		if testenv.Must(fmt.Sscanf(line, "%x %s %s", &addr, &letter, &listed)); listed == name && addr >= diskAt {
			return image.Offset(addr - diskAt)
		} else if listed == name {
			return image.Offset(addr - bootedAt)
		}
	}
	m.t.Fatalf("no symbol %s", name)
	return 0
}

// found is what an image has for a sample in a function.
type found struct {
	name  string
	calls string // the first callee
	line  bool   // whether its source lines are there
}

// look returns what an image has for a sample just inside a function, and why there is no code if there is none.
func (m *machine) look(img *image.Image, name string) (got found, noCode error) {
	m.t.Helper()
	addr, _ := img.Address(m.offset(name) + 1)
	f, ok := img.Function(addr)
	if ok && f.Addr != addr-1 {
		m.t.Errorf("%s starts at %#x, want %#x", f.Name, f.Addr, addr-1)
	}
	got.name = f.Name
	code, noCode := img.Code(f.Addr, f.End())
	for _, in := range disasm.Decode(code).Insts {
		if callee, ok := img.Symbol(in.Target); in.Flow == disasm.Call && got.calls == "" && ok && callee.Addr == in.Target {
			got.calls = callee.Name
		}
	}
	spans, _ := img.Spans(f.Addr, f.End())
	for _, s := range spans {
		if s.Line > 0 {
			source := strings.Split(string(testenv.Must(os.ReadFile(s.File.Path))), "\n")
			got.line = got.line || strings.Contains(source[s.Line-1], "/* in "+name+" */")
		}
	}
	return got, noCode
}

// expect checks what an image has for a function. With words, it must have no code and say those.
func (m *machine) expect(img *image.Image, name string, want found, words ...string) {
	m.t.Helper()
	got, err := m.look(img, name)
	if got != want {
		m.t.Errorf("%s: got %+v, want %+v (%v)", name, got, want, err)
	}
	if (err != nil) != (len(words) > 0) {
		m.t.Fatalf("%s: the error is %v, want one with %q", name, err, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			m.t.Errorf("%q lacks %q", err, word)
		}
	}
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}
