package locate

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// waiter is added to a program, which then says where its main is and runs until its input ends.
const waiter = `#include <stdio.h>
int main();
__attribute__((constructor)) static void wait(void) { printf("%lx\n", (long)main); fflush(stdout); getchar(); }
`

func buildWaiter(t *testing.T, path string, id elf.BuildID, more string, flags ...string) string {
	t.Helper()
	extra := filepath.Join(t.TempDir(), "waiter.c")
	elftest.Write(t, extra, []byte(waiter+more))
	return build(t, path, id, append(flags, extra)...)
}

// start runs a program until the test ends, and returns the first line that it prints.
func start(t *testing.T, program string, args ...string) (pid int, line string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	testenv.Must(cmd.StdinPipe())
	stdout := testenv.Must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd.Process.Pid, testenv.Must(bufio.NewReader(stdout).ReadString('\n'))
}

// run returns how the kernel maps a program's code, and the offset that a sample at the start of its main would have.
func run(t *testing.T, path string) (m Mapping, main image.Offset) {
	t.Helper()
	pid, printed := start(t, path)
	var addr uint64
	testenv.Must(fmt.Sscanf(printed, "%x", &addr))
	for line := range strings.Lines(string(elftest.Read(t, fmt.Sprintf("/proc/%d/maps", pid)))) {
		var end uint64
		if _, err := fmt.Sscanf(line, "%x-%x r-xp %x", &m.Start, &end, &m.Offset); err == nil && m.Start <= addr && addr < end {
			m.Size = end - m.Start
			return m, image.Offset(addr - m.Start + m.Offset)
		}
	}
	t.Fatalf("%s does not map its main", path)
	return m, 0
}

func TestPatchedFileOfTheSameBuild(t *testing.T) {
	for _, flags := range [][]string{{"-no-pie"}, {"-pie"}, {"-no-pie", "-Wl,-z,noseparate-code"}, {"-pie", "-Wl,-z,noseparate-code"}} {
		dir := t.TempDir()
		files := []string{buildWaiter(t, dir+"/original", recordedID, "", flags...), dir + "/patched"}
		testenv.Run(t, "patchelf", "--set-rpath", "/opt/some/where/lib", "--output", files[1], files[0])
		for _, ran := range files {
			mapping, offset := run(t, ran)
			for _, found := range files {
				b, err := New(Options{}).Find(Want{Path: found, BuildID: recordedID, Mappings: []Mapping{mapping}})
				if err != nil {
					t.Fatal(err)
				}
				addr, _ := b.Image("").Address(offset)
				if want, _ := b.Lookup("main"); addr != want {
					t.Errorf("%v: %s ran, and in %s its main is put at %#x, not %#x", flags, ran, found, addr, want)
				}
			}
		}
	}
}

func TestAnotherLayoutIsAnotherBuild(t *testing.T) {
	for _, flags := range [][]string{{"-no-pie"}, {"-pie"}, {"-pie", "-Wl,-z,noseparate-code"}} {
		dir := t.TempDir()
		files := []string{
			buildWaiter(t, dir+"/small", "", "", flags...),
			buildWaiter(t, dir+"/large", "", `asm(".text; .fill 200000");`, flags...),
		}
		for _, ran := range files {
			mapping, _ := run(t, ran)
			for _, found := range files {
				want := Want{Path: found, Mappings: []Mapping{mapping}}
				if _, err := New(Options{Symfs: "/"}).Find(want); found != ran {
					mentions(t, err, found, "not laid out like", "--trust-files")
				} else if err != nil {
					t.Errorf("%v: %v", flags, err)
				}
				if _, err := New(Options{TrustFiles: true}).Find(want); err != nil {
					t.Errorf("%v, trusted: %v", flags, err)
				}
			}
		}
	}
}

func TestLibraryWithNoName(t *testing.T) {
	testenv.Root(t)
	const loader = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>
int main(int argc, char **argv) {
	char path[32];
	int fd = memfd_create("plugin", 0);
	sendfile(fd, open(argv[1], O_RDONLY), 0, 1 << 30);
	sprintf(path, "/proc/self/fd/%d", fd);
	if (!dlopen(path, RTLD_NOW) || !dlopen(argv[1], RTLD_NOW) || !dlopen(argv[2], RTLD_NOW)) return 1;
	puts(""), fflush(stdout), getchar();
}`
	dir := t.TempDir()
	elftest.Write(t, dir+"/loader.c", []byte(loader))
	testenv.Run(t, "gcc", "-o", dir+"/loader", dir+"/loader.c", "-ldl")
	deleted, renamed := build(t, dir+"/a.so", recordedID, "-shared", "-fPIC"), build(t, dir+"/b.so", otherID, "-shared", "-fPIC")
	pid, _ := start(t, dir+"/loader", deleted, renamed)
	for _, want := range []Want{
		{Path: deleted + " (deleted)", Inode: inode(t, deleted)},
		{Path: deleted, BuildID: recordedID},
		{Path: renamed, Inode: inode(t, renamed)},
		{Path: "/memfd:plugin (deleted)", BuildID: recordedID},
	} {
		os.Remove(deleted)
		_ = os.Rename(renamed, renamed+".old") // the first time
		want.PIDs = []int{pid}
		b, err := New(Options{}).Find(want)
		if err == nil {
			err = checkLines(b)
		}
		if err != nil {
			t.Errorf("%+v: %v", want, err)
		}
		if b, err := New(Options{Foreign: true, Symfs: t.TempDir()}).Find(want); err == nil {
			t.Errorf("%+v: a foreign recording reaches %s", want, b.Path)
		}
	}
}

func TestPerfMapInContainer(t *testing.T) {
	testenv.Root(t)
	if err := exec.CommandContext(t.Context(), testenv.Tool(t, "unshare"), "-mpf", "true").Run(); err != nil {
		t.Skipf("needs namespaces: %v", err)
	}
	// The outer /proc gives the pid that a recording would have.
	_, line := start(t, "unshare", "-mp", "--kill-child", "sh", "-c",
		`mount -t tmpfs none /tmp && echo inside >/tmp/perf-$$.map && read -r pid rest </proc/self/stat && echo $pid && exec cat`)
	var pid int
	testenv.Must(fmt.Sscan(line, &pid))
	if got := elftest.Read(t, PerfMapOf(pid)); string(got) != "inside\n" {
		t.Errorf("the map holds %q", got)
	}
}

// FuzzProcessMaps takes the names in a process's maps, which it chooses, to lead nowhere but to its mappings.
func FuzzProcessMaps(f *testing.F) {
	f.Add("/bin/a (deleted)", uint64(7))
	process := f.TempDir()
	f.Fuzz(func(t *testing.T, name string, inode uint64) {
		name = strings.ReplaceAll(name, "\n", `\012`) // as the kernel does
		elftest.Write(t, process+"/maps", []byte("00400000-00401000 r-xp 00000000 08:01 7      "+name+"\n"))
		links := mappedBy(process, &Want{Path: "/bin/a", Inode: inode})
		if len(links) > 1 || len(links) == 0 && inode == 7 || len(links) == 1 && links[0] != process+"/map_files/400000-401000" {
			t.Errorf("got %q", links)
		}
	})
}
