package kernel

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
)

// shutDown returns what a recorder saw of a machine that is no longer running.
func shutDown(m *machine) *Live {
	m.boot()
	root := m.Root
	m.Root = m.path("absent")
	return testenv.Must(ReadLive(root))
}

func TestReadLive(t *testing.T) {
	m := newMachine(t)
	live := shutDown(m)
	modules := []Module{{Path: "[my_disk]", Start: diskAt, Size: 8192}, {Path: "[other]", Start: otherAt, Size: 8192}}
	if live.Text.Name != "_text" || live.Text.Addr != bootedAt || !slices.Equal(live.Modules, modules) || LiveBuildID(live.root, "") != kernelID {
		t.Errorf("got %+v and %+v", live.Text, live.Modules)
	}
	if sym, _ := live.Generated(trampolineAt + 4); sym.Name != "bpf_trampoline_7" {
		t.Errorf("got %+v", sym)
	}
	write(t, m.path("live/lib/modules/"+release+"/modules.dep"), []byte("kernel/my-disk.ko: kernel/other.ko\n"))
	if got := ModuleFiles(live.root, release)["[my_disk]"]; got != modulePath {
		t.Errorf("the module's file is %q", got)
	}
}

func TestExcerptNamesWhatWasSampledAndNothingElse(t *testing.T) {
	m := newMachine(t)
	live := shutDown(m)
	for owner, open := range map[*group]func() *image.Image{
		live.symbols.core:              func() *image.Image { return m.open().Image() },
		live.symbols.groups["my_disk"]: m.disk,
	} {
		functions := owner.Functions()
		for _, sampled := range functions {
			m.Excerpt = live.Excerpt([]disasm.Addr{sampled.Addr + 1})
			img := open()
			for i, f := range functions {
				got, _ := img.Function(f.Addr)
				if named := f == sampled || i == 0; named && got.Name != f.Name || !named && got.Name != "" {
					t.Errorf("with %s sampled, %s is %q:\n%s", sampled.Name, f.Name, got.Name, m.Excerpt)
				}
			}
		}
	}
}

func TestNamesOfAnotherBootServeForTheKernelProper(t *testing.T) {
	m := newMachine(t)
	live := shutDown(m)
	write(t, m.path("saved"), bytes.ReplaceAll(m.files["kallsyms"], []byte("ffffffffa52"), []byte("ffffffff874")))
	recalled := testenv.Must(RecallLive(live.root, m.path("saved")))
	addrs := []disasm.Addr{live.symbols.core.high}
	if recalled.Text != live.Text || !recalled.Partial || recalled.Excerpt(append(addrs, diskAt)) != live.Excerpt(addrs) {
		t.Errorf("got %+v and:\n%s", recalled.Text, recalled.Excerpt(addrs))
	}
}

func TestCopyHoldsTheCode(t *testing.T) {
	m := newMachine(t)
	live := shutDown(m)
	m.KcoreDir = t.TempDir()
	dir := testenv.Must(os.OpenRoot(m.KcoreDir))
	defer dir.Close()
	if err := live.CopyTo(dir); err != nil {
		t.Fatal(err)
	}
	original := testenv.Must(parseKcore("", bytes.NewReader(m.files["kcore"])))
	for addr, img := range map[disasm.Addr]*image.Image{bootedAt: m.open().Image(), diskAt: m.disk()} {
		if got, err := img.Code(addr, addr+8); err != nil || !bytes.Equal(got.Bytes, testenv.Must(original.read(addr, addr+8))) {
			t.Errorf("%s: got %x, %v", img.Name, got.Bytes, err)
		}
	}
	if !strings.Contains(string(testenv.Must(dir.ReadFile("kcore"))), trampoline) {
		t.Error("the trampoline is missing")
	}
}

// FuzzLive holds an excerpt to naming an address of the kernel proper as the whole list does.
func FuzzLive(f *testing.F) {
	f.Add("1000 T _text\n1040 t f\n1040 T g\n2000 T _etext\n8000 t h\t[m]\n", "m 4096 0 - Live 0x8000\n", "kernel/m.ko.xz: kernel/n.ko\n", uint64(0x1044))
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, symbols, modules, dependencies string, at uint64) {
		write(t, root+"/proc/kallsyms", []byte(symbols))
		write(t, root+"/proc/modules", []byte(modules))
		write(t, root+"/lib/modules/1/modules.dep", []byte(dependencies))
		ModuleFiles(root, "1")
		l, err := ReadLive(root)
		if err != nil {
			return
		}
		addr := disasm.Addr(at)
		text := l.Excerpt([]disasm.Addr{addr})
		want, ok := l.symbols.core.Function(addr)
		if !ok || len(l.Modules) > 0 {
			return
		}
		excerpt, err := parseKallsyms(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, _ := excerpt.core.Function(addr); got != want {
			t.Errorf("%q has %+v, not %+v", text, got, want)
		}
	})
}
