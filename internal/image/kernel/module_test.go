package kernel

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
)

func (m *machine) expectModule(img *image.Image, lines bool) {
	m.t.Helper()
	m.expect(img, "disk_read", found{"disk_read", "other_export", lines})
	m.expect(img, "disk_write", found{"disk_write", "disk_fail", lines})
	m.expect(img, "disk_fail", found{"disk_fail", "schedule", lines})
}

func TestModuleFromItsFile(t *testing.T) {
	for name, install := range map[string]func(*machine){
		"installed":      (*machine).installModule,
		"no build id":    func(m *machine) { m.installModule(); m.Modules[0].BuildID = "" },
		"debug":          func(m *machine) { m.put("symfs/usr/lib/debug"+filepath.Dir(modulePath), "my-disk.ko") },
		"beside vmlinux": func(m *machine) { m.Vmlinux = m.put("build", "vmlinux", "my-disk.ko") + "/vmlinux" },
		"cache":          func(m *machine) { m.cache(moduleID, locate.ELF, "my-disk.ko"); m.Modules[0].Path = "[my_disk]" },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			install(m)
			img := m.disk()
			m.expectModule(img, true)
			if addr, _ := img.Address(0); addr != 0 || img.Unproven != (m.Modules[0].BuildID == "") {
				t.Errorf("the module starts at %#x; image %+v", addr, img)
			}
		})
	}
}

func TestOnlyCodeFromTheFileIsPatched(t *testing.T) {
	m := newMachine(t)
	m.installModule()
	img := m.disk()
	start, _ := img.Address(0)
	if !img.Patched(start) {
		t.Error("the file is taken for the code that ran")
	}
	m.attachKcore()
	img = m.disk()
	start, _ = img.Address(0)
	freed := start + 2*pageSize
	if img.Patched(start) || !img.Patched(freed) {
		t.Errorf("it is %t for what kcore has, and %t for what it lacks", img.Patched(start), img.Patched(freed))
	}
}

func TestCompressedModule(t *testing.T) {
	for tool, suffix := range map[string]string{"xz": ".xz", "zstd": ".zst", "gzip": ".gz"} {
		t.Run(tool, func(t *testing.T) {
			m := newMachine(t)
			packed := testenv.Run(t, tool, "-c", m.put("build", "my-disk.ko")+"/my-disk.ko")
			m.Modules[0].Path += suffix
			path := m.path("symfs" + m.Modules[0].Path)
			write(t, path, []byte(packed))
			m.expectModule(m.disk(), true)

			write(t, path, []byte(packed[:len(packed)/2]))
			m.expect(m.disk(), "disk_read", found{}, path, "does not decompress")
		})
	}
}

// Whether or not the kernel left room between a module's sections, each of its sources must line up.
func TestModuleIsPlacedByKallsyms(t *testing.T) {
	for _, gap := range []int{0, 208} {
		m := newMachine(t)
		m.files = build(t, false, gap)
		m.attachKcore()
		m.expectModule(m.disk(), false)
		m.installModule()
		m.expectModule(m.disk(), true)
		m.KcoreDir, m.Kallsyms = "", m.path("kcore_dir/kallsyms")
		m.expectModule(m.disk(), true)
	}
}

func TestStrippedModuleWithItsDebugFile(t *testing.T) {
	m := newMachine(t)
	m.files = build(t, false, 208)
	m.installModule()
	m.attachKcore()
	installed, debug := m.path("symfs"+modulePath), m.path("symfs/usr/lib/debug"+modulePath+".debug")
	write(t, debug, nil)
	objcopy := testenv.Tool(t, "llvm-objcopy-19", "llvm-objcopy")
	testenv.Run(t, objcopy, "--only-keep-debug", installed, debug)
	testenv.Run(t, objcopy, "--strip-debug", installed)
	m.expectModule(m.disk(), true)
}

func TestAnotherBuildOfAModuleIsRefused(t *testing.T) {
	m := newMachine(t)
	m.Kallsyms = m.put("saved", "kallsyms") + "/kallsyms"
	path, named := m.path("symfs"+modulePath), found{name: "disk_read"}
	m.expect(m.disk(), "disk_read", named, "module my_disk", "linux-image-"+release+"-dbg")
	write(t, path, build(t, true, 0)["my-disk.ko"])
	m.expect(m.disk(), "disk_read", named, path, moduleID, strings.Repeat("b", 40))
	m.Modules[0].BuildID = ""
	m.expect(m.disk(), "disk_read", named, path, "another build")
	write(t, path, bytes.ReplaceAll(m.files["my-disk.ko"], []byte(release), []byte("6.2.0-test")))
	m.expect(m.disk(), "disk_read", named, path, "is for Linux 6.2.0-test")

	// With kcore it costs only the lines.
	m.attachKcore()
	m.expectModule(m.disk(), false)
	if _, err := m.disk().Spans(diskAt, diskAt+1); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestModuleThatMovedIsNotNamedFromTheCache(t *testing.T) {
	m := newMachine(t)
	m.cache(kernelID, locate.Kallsyms, "kallsyms")
	m.expect(m.disk(), "disk_read", found{name: "disk_read"}, "--debug-dir")
	m.Modules[0].Start -= pageSize
	if functions := m.disk().Functions(); len(functions) > 0 {
		t.Errorf("got %v", functions)
	}
}

func TestRebuiltModuleIsNotNamedFromTheCache(t *testing.T) {
	m := newMachine(t)
	current := m.files
	m.files = build(t, true, 0)
	m.cache(kernelID, locate.Kallsyms, "kallsyms")
	m.files = current
	m.boot()
	m.expectModule(m.disk(), false)

	m.Root = m.path("nowhere")
	m.installModule()
	m.expectModule(m.disk(), true)
}

func TestModulesTurnedOff(t *testing.T) {
	m := newMachine(t)
	m.attachKcore()
	m.NoModules = true
	m.expect(m.disk(), "disk_read", found{}, "-m")
}

func TestLastFunctionHasNoPadding(t *testing.T) {
	m := newMachine(t)
	m.attachKcore()
	last := func() []byte {
		img := m.disk()
		f, _ := img.Function(diskAt + disasm.Addr(m.offset("disk_fail")))
		return testenv.Must(img.Code(f.Addr, f.End())).Bytes
	}
	unsized := last()
	m.installModule()
	if sized := last(); !bytes.Equal(unsized, sized) {
		t.Errorf("got % x, want % x", unsized, sized)
	}
}

func TestSymbolNamesTheRunningKernel(t *testing.T) {
	m := newMachine(t)
	m.installVmlinux()
	m.installModule()
	m.Modules[0].Size = 2 * (otherAt - diskAt) // as when its data is elsewhere
	m.Kallsyms = m.put("saved", "kallsyms") + "/kallsyms"
	k := m.open()
	for name, start := range map[string]uint64{"schedule": bootedAt, "jiffies": bootedAt, "disk_write": diskAt, "other_export": diskAt} {
		addr := disasm.Addr(m.offset(name) + image.Offset(start))
		if got, _ := k.Symbol(addr + 1); got.Name != name || got.Addr != addr {
			t.Errorf("at %#x is %+v, want %s", addr, got, name)
		}
	}
	if got, ok := k.Symbol(bootedAt + 0x3000); ok {
		t.Errorf("past the end of the code is %+v", got)
	}
}
