package source

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func writeAll(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		elftest.Write(t, filepath.Join(dir, name), []byte(text))
	}
}

// goFunction is the text of a package with one function, whose first line says which copy it is.
func goFunction(pkg, which string) string {
	return "package " + pkg + "\n\n//go:noinline\nfunc Work() { // " + which + "\n\tprintln()\n}\n"
}

// publish adds a module to a directory that serves as a proxy.
func publish(t *testing.T, proxy, path, escaped, text string) {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	testenv.Must(io.WriteString(testenv.Must(w.Create(path+"@v1.0.0/a.go")), text))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	writeAll(t, filepath.Join(proxy, escaped, "@v"), map[string]string{
		"v1.0.0.zip": archive.String(), "v1.0.0.mod": "module " + path + "\n", "v1.0.0.info": `{"Version":"v1.0.0"}`,
	})
}

func TestGoSource(t *testing.T) {
	dir := t.TempDir()
	publish(t, dir+"/proxy", "example.com/Dep", "example.com/!dep", goFunction("dep", "published"))
	publish(t, dir+"/proxy", "example.com/forked", "example.com/forked", goFunction("forked", "published"))
	writeAll(t, dir, map[string]string{
		"app/go.mod": "module app\ngo 1.21\nrequire example.com/Dep v1.0.0\nrequire example.com/forked v1.0.0\nreplace example.com/forked => ../fork\n",
		"app/main.go": "package main\n\nimport (\n\tdep \"example.com/Dep\"\n\t\"example.com/forked\"\n)\n\n" +
			"func main() { // mine\n\tdep.Work()\n\tforked.Work()\n}\n",
		"fork/go.mod": "module example.com/forked\n", "fork/a.go": goFunction("forked", "fork"),
	})
	for name, value := range map[string]string{
		"GOPROXY": "file://" + dir + "/proxy", "GOSUMDB": "off", "GOFLAGS": "-mod=mod -modcacherw -buildvcs=false", "GOMODCACHE": dir + "/cache", "GOWORK": "off",
	} {
		t.Setenv(name, value)
	}
	testenv.Run(t, "go", "-C", dir, "mod", "download", "example.com/forked@v1.0.0")
	builds := map[string][]string{"plain": nil, "trimmed": {"-trimpath"}, "stripped": {"-trimpath", "-ldflags=-s -w"}}
	for name, flags := range builds {
		testenv.Run(t, "go", append([]string{"-C", dir + "/app", "build", "-o", "bin/" + name}, flags...)...)
	}
	// As if they had been built on another machine.
	if err := os.Rename(dir+"/cache", dir+"/here"); err != nil {
		t.Fatal(err)
	}
	for name := range builds {
		img := open(t, dir+"/app/bin/"+name)
		t.Setenv("GOMODCACHE", dir+"/absent")
		if file, _ := sourceOf(t, new(Finder), img, "Dep.Work"); !strings.HasSuffix(file.Remedy, "go mod download example.com/Dep@v1.0.0") {
			t.Errorf("%s: the remedy is %q", name, file.Remedy)
		}
		t.Setenv("GOMODCACHE", dir+"/here")
		finder := new(Finder)
		for function, want := range map[string]string{
			"main.main": "// mine", "Dep.Work": "// published", "forked.Work": "// fork", "runtime.gopanic": "func gopanic(",
		} {
			file, line := sourceOf(t, finder, img, function)
			if !strings.Contains(line, want) || file.Warning != "" {
				t.Errorf("%s: %s starts with %q, in %+v", name, function, line, file.Path+file.Warning)
			}
			if own := finder.OwnPath(img, file.Path); own != (function == "main.main" || function == "forked.Work") {
				t.Errorf("%s: %s is own: %v", name, file.Path, own)
			}
		}

		cgo := &debuginfo.File{Path: "/_/GOROOT/src/runtime/cgo/gcc_util.c"}
		if !finder.Open(img, cgo, nil).HasText() || finder.Own(img, cgo) {
			t.Errorf("%s: %s is not known as Go's", name, cgo.Path)
		}

		// The same, from a release that is not installed.
		release := []byte(finder.goBuildOf(img, "a.go").release)
		other := append([]byte("go0"), release[len("go1"):]...)
		elftest.Write(t, dir+"/other", bytes.ReplaceAll(elftest.Read(t, img.File), release, other))
		file, _ := sourceOf(t, finder, open(t, dir+"/other"), "runtime.gopanic")
		if file.HasText() || !strings.Contains(file.Remedy, "GOTOOLCHAIN="+string(other)) {
			t.Errorf("%s: another release gets %s, and the remedy %q", name, file.Local, file.Remedy)
		}
	}
}

func TestRustLibrary(t *testing.T) {
	dir := t.TempDir()
	writeAll(t, dir, map[string]string{"a.rs": "fn main() { println!(\"{}\", std::env::args().count()) }\n"})
	testenv.Run(t, "rustc", "-g", "-o", dir+"/a", dir+"/a.rs")
	img := open(t, dir+"/a")
	want := spansOf(t, img, "lang_start")[0].File
	_, file, ok := strings.Cut(want.Path, "/library/")
	if !ok || !strings.HasPrefix(want.Path, "/rustc/") {
		t.Skipf("needs a toolchain that calls its library /rustc/COMMIT, not %s", want.Path)
	}
	crate := testenv.File(t, strings.TrimSpace(testenv.Run(t, "rustc", "--print", "target-libdir"))+"/libpanic_abort-*.rlib")
	install := func(name, crate string) {
		writeAll(t, dir+"/toolchains/"+name+"/lib/rustlib", map[string]string{"target/lib/libpanic_abort-1.rlib": crate, "src/rust/library/" + file: name})
	}
	t.Setenv("RUSTUP_HOME", dir)
	t.Setenv("PATH", "")
	want = &debuginfo.File{Path: want.Path}
	install("another", "/rustc/0123456789/library")
	if got := new(Finder).Open(img, want, nil); got.HasText() || !strings.Contains(got.Remedy, "rustup component add rust-src") {
		t.Errorf("got %+v", got)
	}
	install("same", string(elftest.Read(t, crate)))
	if got := new(Finder).Open(img, want, nil); got.Line(1) != "same" || got.Warning != "" {
		t.Errorf("got %+v", got)
	}
}

func TestCargoDownloads(t *testing.T) {
	cargo := t.TempDir()
	t.Setenv("CARGO_HOME", cargo)
	writeAll(t, cargo, map[string]string{
		"registry/src/index.crates.io-2/a-1.0.0/src/lib.rs": "public",
		"registry/src/example.com-3/a-1.0.0/src/lib.rs":     "private",
		"git/checkouts/b-4/abcdef0/src/lib.rs":              "git",
	})
	for path, want := range map[string]string{
		"/ci/.cargo/registry/src/index.crates.io-1/a-1.0.0/src/lib.rs": "public",
		"/ci/.cargo/registry/src/example.com-3/a-1.0.0/src/lib.rs":     "private",
		"/ci/.cargo/registry/src/example.org-5/a-1.0.0/src/lib.rs":     "",
		"/ci/.cargo/registry/src/index.crates.io-1/a-1.0.1/src/lib.rs": "",
		"/ci/.cargo/git/checkouts/b-4/abcdef0/src/lib.rs":              "git",
		"/rust/deps/a-1.0.0/src/lib.rs":                                "public",
	} {
		if got := new(Finder).Open(&image.Image{Debug: image.NoDebug{}}, &debuginfo.File{Path: path}, nil).Line(1); got != want {
			t.Errorf("%s has %q, want %q", path, got, want)
		}
		if got := new(Finder).Open(&image.Image{Foreign: true, Debug: image.NoDebug{}}, &debuginfo.File{Path: path}, nil); got.HasText() {
			t.Errorf("a foreign binary reaches %s", got.Local)
		}
	}
}
