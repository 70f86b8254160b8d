package elf

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
)

func open(t testing.TB, path string) (*File, *image.Image) {
	t.Helper()
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return f, NewImage(path, f, nil)
}

func function(t testing.TB, img *image.Image, name string) image.Symbol {
	t.Helper()
	for _, f := range img.Functions() {
		if f.Name == name {
			return f
		}
	}
	t.Fatalf("%s has no function %s", img.Name, name)
	return image.Symbol{}
}

func decode(t testing.TB, img *image.Image, f image.Symbol) *disasm.Listing {
	t.Helper()
	code, err := img.Code(f.Addr, f.End())
	if err != nil {
		t.Fatal(err)
	}
	return disasm.Decode(code)
}

func hexAddr(t testing.TB, text string) disasm.Addr {
	t.Helper()
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, 64)
	if err != nil {
		t.Fatal(err)
	}
	return disasm.Addr(n)
}

// produce runs a tool whose arguments end with the path of its output, and returns that path.
func produce(t testing.TB, tool string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "output")
	testenv.Run(t, tool, append(args, path)...)
	return path
}

func strip(t testing.TB, path string, flags ...string) string {
	t.Helper()
	return produce(t, "llvm-objcopy-19", append(flags, "--strip-all", path)...)
}

func workload(arch string) string { return testenv.Recording(arch, "symfs", "opt", "demo", "workload") }

func libc(t testing.TB, triple string) string {
	t.Helper()
	if triple == "x86_64-linux-gnu" {
		return testenv.File(t, "/usr/lib/x86_64-linux-gnu/libc.so.6")
	}
	return testenv.File(t, "/usr/"+triple+"/lib/libc.so.6")
}

var triples = []string{
	"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf",
	"powerpc64le-linux-gnu", "powerpc64-linux-gnu", "s390x-linux-gnu", "riscv64-linux-gnu",
}
