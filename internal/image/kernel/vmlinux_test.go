package kernel

import (
	"bytes"
	"maps"
	"strings"
	"syscall"
	"testing"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
)

var (
	whole     = found{"do_work", "schedule", true}
	codeOnly  = found{"do_work", "schedule", false}
	namesOnly = found{name: "do_work"}
)

func isPatched(t *testing.T, img *image.Image) bool {
	t.Helper()
	start, _ := img.Address(0)
	return testenv.Must(img.Code(start, start+1)).Bytes[0] == patch
}

// edit replaces text in one of the build's files.
func (m *machine) edit(name, from, to string) {
	m.files = maps.Clone(m.files)
	m.files[name] = bytes.ReplaceAll(m.files[name], []byte(from), []byte(to))
}

func TestVmlinuxIsFoundAndUndoesKASLR(t *testing.T) {
	for name, install := range map[string]func(*machine){
		"named":  func(m *machine) { m.Vmlinux = m.put("build", "vmlinux") + "/vmlinux" },
		"Debian": (*machine).installVmlinux,
		"Fedora": func(m *machine) { m.put("symfs/usr/lib/debug/lib/modules/"+release, "vmlinux") },
		"tree":   func(m *machine) { m.put("symfs/lib/modules/"+release+"/build", "vmlinux") },
		"boot":   func(m *machine) { m.put("symfs/boot", "vmlinux") },
		"cache":  func(m *machine) { m.cache(kernelID, locate.ELF, "vmlinux") },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			install(m)
			img := m.open().Image()
			m.expect(img, "do_work", whole)
			if addr, _ := img.Address(0); addr != linkedAt || isPatched(t, img) || img.Unproven || !img.Kernel {
				t.Errorf("the kernel starts at %#x; image %+v", addr, img)
			}
		})
	}
}

func TestBytesFromKcoreAndLinesFromVmlinux(t *testing.T) {
	m := newMachine(t)
	m.attachKcore()
	m.installVmlinux()
	img := m.open().Image()
	m.expect(img, "do_work", whole)
	if !isPatched(t, img) {
		t.Error("the bytes are those of vmlinux")
	}
	m.IgnoreVmlinux, m.Vmlinux = true, m.put("build", "vmlinux")+"/vmlinux"
	m.expect(m.open().Image(), "do_work", codeOnly)
}

func TestAnotherBuildIsRefused(t *testing.T) {
	m := newMachine(t)
	m.Kallsyms = m.put("saved", "kallsyms") + "/kallsyms"
	path := m.path("symfs/usr/lib/debug/boot/vmlinux-" + release)
	write(t, path, build(t, true, 0)["vmlinux"])
	m.expect(m.open().Image(), "do_work", namesOnly, path, kernelID, strings.Repeat("a", 40))

	// With no build id, kallsyms gives it away.
	m.BuildID = ""
	m.expect(m.open().Image(), "do_work", namesOnly, path, "different builds")

	// kcore makes up for the code, but the user must hear that the file was not used.
	m.BuildID, m.Vmlinux = kernelID, path
	m.attachKcore()
	m.expect(m.open().Image(), "do_work", codeOnly)
	if len(m.warnings) != 1 || !strings.Contains(m.warnings[0], path) {
		t.Errorf("warnings: %q", m.warnings)
	}
}

func TestVmlinuxWithNoBuildIDIsUnproven(t *testing.T) {
	m := newMachine(t)
	m.BuildID = ""
	m.installVmlinux()
	img := m.open().Image()
	if m.expect(img, "do_work", whole); !img.Unproven {
		t.Error("a release proves nothing")
	}
}

func TestNoCodeNamesTheRemedy(t *testing.T) {
	m := newMachine(t)
	m.expect(m.open().Image(), "do_work", found{}, "linux-image-"+release+"-dbg", "-k", "--kcore", "--kallsyms")
	m.cache(kernelID, locate.Kallsyms, "kallsyms")
	m.Release = "6.8.5-301.fc40.x86_64"
	m.expect(m.open().Image(), "do_work", namesOnly, "kernel-debuginfo-6.8.5-301.fc40.x86_64")
}

func TestSavedKallsymsOfAnotherBootNamesOnlyTheKernel(t *testing.T) {
	m := newMachine(t)
	m.cache(kernelID, locate.Kallsyms, "kallsyms")
	m.Address += 0x200000
	m.expect(m.open().Image(), "do_work", namesOnly, "-k")
	m.expect(m.disk(), "disk_read", found{}, "--kallsyms")
}

func TestNamedKallsymsComesFirst(t *testing.T) {
	m := newMachine(t)
	m.attachKcore()
	m.installVmlinux()
	m.edit("kallsyms", "schedule", "renamed")
	m.Kallsyms = m.put("saved", "kallsyms") + "/kallsyms"
	m.expect(m.open().Image(), "do_work", found{"do_work", "renamed", true})
}

func TestLiveKernelOnlyForTheRecordedBoot(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*machine)
		want   found
		words  []string
	}{
		{"same", func(*machine) {}, codeOnly, nil},
		{"same, by release and host", func(m *machine) { m.BuildID = "" }, codeOnly, nil},
		{"a module was unloaded", func(m *machine) { m.Modules[1].Path = "[gone]" }, codeOnly, nil},
		{"another build", func(m *machine) { m.BuildID = moduleID }, found{}, []string{"-k"}},
		{"another host", func(m *machine) { m.BuildID, m.Hostname = "", "far" }, found{}, []string{"-k"}},
		{"the kernel moved", func(m *machine) { m.Address += 0x200000 }, found{}, []string{"another boot", "_text"}},
		{"a module moved", func(m *machine) { m.Modules[1].Start += pageSize }, found{}, []string{"another boot", "module other"}},
		{"hidden then", func(m *machine) { m.Address = 0 }, found{}, []string{"kptr_restrict"}},
		{"hidden now", func(m *machine) {
			write(m.t, m.path("live/proc/kallsyms"), []byte("0000000000000000 T _text\n"))
		}, found{}, []string{"kptr_restrict"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			m.boot()
			c.change(m)
			m.expect(m.open().Image(), "do_work", c.want, c.words...)
		})
	}
}

func TestKernelThatTheRecordingDoesNotPlace(t *testing.T) {
	m := newMachine(t)
	m.installVmlinux()
	m.Address = 0
	if _, err := m.open().Image().Code(linkedAt, linkedAt+1); err == nil || !strings.Contains(err.Error(), "kptr_restrict") {
		t.Errorf("got %v", err)
	}
	m.Kallsyms = m.put("saved", "kallsyms") + "/kallsyms"
	img := m.open().Image()
	origin, _ := img.Address(bootedAt)
	img.Layout = image.Shifted(origin)
	m.expect(img, "do_work", whole)
}

func TestCachedKcoreOfTheRecordedBoot(t *testing.T) {
	m := newMachine(t)
	m.put("cache/[kernel.kcore]/"+kernelID+"/2024010100", "kallsyms", "modules", "kcore")
	m.expect(m.open().Image(), "do_work", codeOnly)
	m.Address += 0x200000
	m.expect(m.open().Image(), "do_work", namesOnly, "another boot")
}

func TestDamagedFilesCostOnlyTheirPart(t *testing.T) {
	m := newMachine(t)
	m.attachKcore()
	write(t, m.path("kcore_dir/kcore"), m.files["kcore"][:64+3*56])
	m.expect(m.open().Image(), "do_work", namesOnly, "kcore_dir/kcore is cut short")
	m.installVmlinux()
	m.expect(m.open().Image(), "do_work", whole)

	m.Kallsyms, m.Vmlinux = m.path("fifo"), m.path("fifo")
	if err := syscall.Mkfifo(m.path("fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	m.expect(m.open().Image(), "do_work", namesOnly, "fifo: not a regular file")
}
