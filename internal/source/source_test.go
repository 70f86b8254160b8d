package source

import (
	"crypto/md5"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

const clean = "int a;\n\tb = 1; // größe\n"

func write(t *testing.T, name, text string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSavedForms(t *testing.T) {
	for name, text := range map[string]string{
		"clean":   clean,
		"CRLF":    strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":      strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":     "\ufeff" + clean,
		"Latin-1": "int a;\n\tb = 1; // gr\xf6\xdfe\n",
	} {
		// The checksum is that of the file as saved, or of the clean one that version control holds.
		for _, compiled := range []string{text, clean} {
			path := write(t, "a.c", text, 0o644)
			f := read(place{path: path}, &debuginfo.File{Path: path, MD5: md5.Sum([]byte(compiled)), HasMD5: true}, new(image.Image))
			if f.Line(1) != "int a;" || f.Line(2) != "        b = 1; // größe" || f.Line(9) != "" || f.Warning != "" {
				t.Errorf("%s: lines %q, warning %q", name, f.lines, f.Warning)
			}
		}
	}
}

func TestDoubtfulFiles(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "a.c")
	if err := unix.Mkfifo(fifo, 0o644); err != nil {
		t.Fatal(err)
	}
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, c := range []struct {
		want    debuginfo.File
		built   time.Time
		shown   bool
		warning string
	}{
		{debuginfo.File{Path: write(t, "a.c", clean, 0o644), HasMD5: true}, time.Time{}, false, "checksum"},
		{debuginfo.File{Path: write(t, "a.c", clean, 0o644)}, yesterday, true, "newer than the binary"},
		{debuginfo.File{Path: write(t, "a.c", clean, 0o644), HasMD5: true, MD5: md5.Sum([]byte(clean))}, yesterday, true, ""},
		{debuginfo.File{Path: write(t, "id_rsa", clean, 0o600)}, time.Time{}, false, "private"},
		{debuginfo.File{Path: write(t, "a.C", clean, 0o600)}, time.Time{}, true, ""},
		{debuginfo.File{Path: fifo}, time.Time{}, false, "not a regular file"},
		{debuginfo.File{Path: fifo + ".absent"}, time.Time{}, false, ""},
	} {
		f := read(place{path: c.want.Path}, &c.want, &image.Image{Built: c.built})
		if f.HasText() != c.shown || !strings.Contains(f.Warning, c.warning) || c.warning == "" && f.Warning != "" {
			t.Errorf("%s: shown %v with warning %q; want %v with %q", c.want.Path, f.HasText(), f.Warning, c.shown, c.warning)
		}
	}
}

func TestPrefix(t *testing.T) {
	path := write(t, "a.c", clean, 0o644)
	finder := Finder{Prefix: filepath.Dir(path), Strip: 2}
	if f := finder.Open(&image.Image{Debug: image.NoDebug{}}, &debuginfo.File{Path: "/build/tree/a.c"}, nil); f.Local != path || f.Path != "/build/tree/a.c" {
		t.Errorf("found %+v, want %s", f, path)
	}
}

type keptCopy struct {
	image.NoDebug
	path string
}

func (k keptCopy) Source(*debuginfo.File, bool) string { return k.path }

func TestKeptCopyComesFirst(t *testing.T) {
	img := &image.Image{Debug: keptCopy{path: write(t, "a.c", "compiled", 0o644)}}
	if got := new(Finder).Open(img, &debuginfo.File{Path: write(t, "a.c", "another version", 0o644)}, nil).Line(1); got != "compiled" {
		t.Errorf("the first line is %q", got)
	}
}

func TestTabStopsCountCharacters(t *testing.T) {
	if got, want := expandTabs("größe\t=\t1"), "größe   =       1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
