package pack

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/output"
	"github.com/hotasm/hotasm/internal/testenv"
)

// privateCache returns where archives are unpacked for the rest of the test.
func privateCache(t *testing.T) string {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return filepath.Join(os.Getenv("XDG_CACHE_HOME"), "hotasm", "archives")
}

func write(path string, members []Member) error {
	return output.Write(path, Archive, func(w io.Writer) error { return Write(w, members, nil) })
}

func writeFixture(t *testing.T, path, arch string) (recording []byte) {
	t.Helper()
	members, err := recordingMembers(testenv.Recording(arch, "perf.data"))
	if err == nil {
		err = write(path, members)
	}
	if err != nil {
		t.Fatal(err)
	}
	return elftest.Read(t, members[0].Origin)
}

func TestRoundTrip(t *testing.T) {
	cache, path := privateCache(t), filepath.Join(t.TempDir(), "archive")
	stale := filepath.Join(cache, "stale")
	elftest.Write(t, stale, nil)
	if err := os.Chtimes(stale, time.Time{}, time.Now().Add(-2*keepFor)); err != nil {
		t.Fatal(err)
	}
	for _, arch := range []string{"x86_64", "arm64"} { // the second replaces the first
		want := writeFixture(t, path, arch)
		for range 2 {
			if dir, err := Open(path, nil); err != nil || !bytes.Equal(elftest.Read(t, dir.Recording()), want) {
				t.Errorf("%s: the recording differs: %v", arch, err)
			}
		}
	}
	if entries, _ := os.ReadDir(cache); len(entries) != 2 {
		t.Errorf("the cache holds %v, want the two archives", entries)
	}
}

func TestTarReadsIt(t *testing.T) {
	testenv.Tool(t, "zstd")
	path := filepath.Join(t.TempDir(), "archive")
	if want := writeFixture(t, path, "x86_64"); testenv.Run(t, "tar", "--zstd", "-xOf", path, recordingName) != string(want) {
		t.Error("tar extracts something else")
	}
}

func TestFailedWriteLeavesTheOldArchive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "archive")
	writeFixture(t, path, "x86_64")
	before := elftest.Read(t, path)
	err := write(path, []Member{{Name: "broken", Size: 1, write: func(io.Writer) error { return io.ErrClosedPipe }}})
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, io.ErrClosedPipe) || len(entries) != 1 || !bytes.Equal(elftest.Read(t, path), before) {
		t.Errorf("got the error %v and the files %v", err, entries)
	}
}

// tarOf returns the marker and then headers with no contents.
func tarOf(t testing.TB, headers ...tar.Header) []byte {
	t.Helper()
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, h := range append([]tar.Header{{Name: markerName}}, headers...) {
		if err := w.WriteHeader(&h); err != nil {
			t.Fatal(err)
		}
	}
	return data.Bytes()
}

func TestBadArchives(t *testing.T) {
	cache, dir := privateCache(t), t.TempDir()
	path := filepath.Join(dir, "archive")
	writeFixture(t, path, "x86_64")
	whole := elftest.Read(t, path)
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-1] ^= 1
	compressed := func(headers ...tar.Header) []byte { return zstd.EncodeTo(nil, tarOf(t, headers...)) }

	for _, c := range []struct {
		reason string
		data   []byte
	}{
		{"leads outside", compressed(tar.Header{Name: "../escaped"})},
		{"leads outside", compressed(tar.Header{Name: dir + "/escaped"})},
		{"not a regular file", compressed(tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: dir}, tar.Header{Name: "link/escaped"})},
		{"not a regular file", compressed(tar.Header{Name: "link", Typeflag: tar.TypeLink, Linkname: path})},
		{"not a regular file", compressed(tar.Header{Name: "fifo", Typeflag: tar.TypeFifo})},
		{"would grow", compressed(tar.Header{Name: "huge", Size: 1 << 40})},
		{"exists", compressed(tar.Header{Name: "twice"}, tar.Header{Name: "twice"})},
		{"whole copy", whole[:len(whole)-10]},
		{"whole copy", flipped},
		{"not an archive", zstd.EncodeTo(nil, []byte("text"))},
	} {
		elftest.Write(t, path, c.data)
		if _, err := Open(path, nil); err == nil || !strings.Contains(err.Error(), c.reason) || !strings.Contains(err.Error(), path) {
			t.Errorf("got the error %v, want %q", err, c.reason)
		}
		left, _ := os.ReadDir(cache)
		if beside, _ := os.ReadDir(dir); len(left) != 0 || len(beside) != 1 {
			t.Errorf("%s: it left %v and %v", c.reason, left, beside)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(tarOf(f, tar.Header{Name: "symfs/a/../b"}, tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."}))
	f.Add(tarOf(f, tar.Header{Name: recordingName}))
	f.Fuzz(func(t *testing.T, data []byte) {
		cache, path := privateCache(t), filepath.Join(t.TempDir(), "archive")
		elftest.Write(t, path, zstd.EncodeTo(nil, data))
		dir, _ := Open(path, nil)
		_ = filepath.WalkDir(filepath.Dir(cache), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (!entry.Type().IsRegular() || dir == "" || !strings.HasPrefix(name, string(dir))) {
				t.Errorf("unpacking made %s", name)
			}
			return nil
		})
	})
}
