package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hotasm/hotasm/internal/image"
)

func TestGuessOwn(t *testing.T) {
	const program = "/home/u/app/build/app"
	for _, c := range []struct {
		binary, path string
		own          bool
	}{
		{program, "/home/u/app/src/main.cc", true},
		{program, "./src/main.c", true},
		{program, "/usr/src/app/main.c", true},
		{program, "/home/u/app/lib/parse.c", true},
		{program, "/home/u/app/include/app/vec.h", true},
		{"/mnt/external/app/app", "/mnt/external/app/main.c", true},
		{"/home/u/app/target/release/deps/bench-1", "/home/u/app/src/lib.rs", true},
		{"/usr/bin/xz", "./src/xz/main.c", true},
		{"/home/u/app/libapp.so.1", "/home/u/app/app.c", true},
		{"/tmp/jit-1.dump", "/srv/app/index.js", true},
		{program, "/usr/include/c++/12/bits/stl_vector.h", false},
		{program, "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/vector", false},
		{program, "/usr/aarch64-linux-gnu/include/bits/string_fortified.h", false},
		{program, "/home/u/llvm/lib/clang/19/include/avx2intrin.h", false},
		{program, "/home/u/app/third_party/absl/hash.h", false},
		{program, "/home/u/app/build/_deps/fmt-src/include/fmt/core.h", false},
		{program, "/rustc/59807616e/library/core/src/cmp.rs", false},
		{program, "/rust/deps/hashbrown-0.15.2/src/raw/mod.rs", false},
		{program, "/home/u/.cargo/registry/src/index.crates.io-1949cf8c6b5b557f/serde-1.0.1/src/de.rs", false},
		{program, "/home/u/zig-0.14/lib/std/mem.zig", false},
		{program, "/home/u/app/<built-in>", false},
		{program, "./_cgo_gotypes.go", false},
		{program, "", false},
		{"/usr/lib/x86_64-linux-gnu/libc.so.6", "./malloc/malloc.c", false},
		{"/tmp/jit-1.dump", "/srv/app/node_modules/a/index.js", false},
		{"/tmp/jit-1.dump", "node:internal/timers", false},
	} {
		if own := new(Finder).OwnPath(&image.Image{Name: c.binary}, c.path); own != c.own {
			t.Errorf("%s in %s is own: %v", c.path, c.binary, own)
		}
	}
}

func TestOwnDirs(t *testing.T) {
	moved := filepath.Dir(write(t, "a.c", clean, 0o644))
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(moved, link); err != nil {
		t.Fatal(err)
	}
	t.Chdir(moved)
	finder := Finder{OwnDirs: []string{"/usr/include/mine/", link, "example.com/m"}, Moves: []Move{{"/build", moved}}}
	img := &image.Image{Debug: image.NoDebug{}}
	for path, want := range map[string]bool{
		"/usr/include/mine/a.h": true, moved + "/b.c": true, "/build/a.c": true, "./a.c": true, "./example.com/m/a.go": true,
		"/usr/include/mine2/a.h": false, "/home/u/main.c": false, "./malloc/malloc.c": false,
	} {
		if own := finder.OwnPath(img, path); own != want {
			t.Errorf("%s is own: %v", path, own)
		}
	}
}
