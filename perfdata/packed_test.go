package perfdata_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestCompressedAsAWhole(t *testing.T) {
	for _, name := range []string{"perf.data", "perf-pipe.data"} {
		path := testenv.Recording("s390x", name)
		want := decode(t, testenv.Must(perfdata.Open(path))).samples
		for _, tool := range []string{"gzip", "xz", "zstd", "bzip2"} {
			packed := []byte(testenv.Run(t, tool, "-1", "-c", path))
			for _, src := range []io.Reader{bytes.NewReader(packed), bytes.NewBuffer(packed)} {
				if got := read(t, src); !reflect.DeepEqual(got.samples, want) || len(got.Damage()) > 0 {
					t.Errorf("%s %s: %d samples of %d, %v", tool, name, len(got.samples), len(want), got.Damage())
				}
			}

			r, err := perfdata.NewReader(bytes.NewReader(packed[:len(packed)*9/10]))
			if err != nil {
				if tool == "gzip" || !strings.Contains(err.Error(), "whole copy") {
					t.Errorf("%s %s, cut short: %v", tool, name, err)
				}
			} else if got := decode(t, r); len(got.samples) == 0 || len(got.Damage()) == 0 {
				t.Errorf("%s %s, cut short: %d samples, %v", tool, name, len(got.samples), got.Damage())
			}

			packed[len(packed)/2] ^= 1
			if r, err := perfdata.NewReader(bytes.NewReader(packed)); err == nil && len(decode(t, r).Damage()) == 0 {
				t.Errorf("%s %s: a flipped bit went unnoticed", tool, name)
			}
		}
	}
}

func TestCompressedEmptyFile(t *testing.T) {
	for _, tool := range []string{"gzip", "xz", "zstd", "bzip2"} {
		_, err := perfdata.NewReader(strings.NewReader(testenv.Run(t, tool, "-c")))
		if !strings.Contains(fmt.Sprint(err), "is empty") {
			t.Errorf("%s: got %v", tool, err)
		}
	}
}

func TestCompressionBomb(t *testing.T) {
	start := testenv.Must(os.ReadFile(testenv.Recording("x86_64", "perf.data")))[:16]
	bomb := append(zstd.EncodeTo(nil, start), bytes.Repeat(zstd.EncodeTo(nil, make([]byte, 8<<20)), 100)...)
	if _, err := perfdata.NewReader(bytes.NewReader(bomb)); !strings.Contains(fmt.Sprint(err), "grows more than") {
		t.Errorf("got %v", err)
	}
}

func TestTarballIsExplained(t *testing.T) {
	dir := t.TempDir()
	for member, want := range map[string]string{".build-id": "-C ~/.debug", "perf.data": "open the recording in it"} {
		if err := os.Mkdir(filepath.Join(dir, member), 0o700); err != nil {
			t.Fatal(err)
		}
		for _, flags := range []string{"-c", "-cj", "-cz"} {
			_, err := perfdata.NewReader(strings.NewReader(testenv.Run(t, "tar", flags, "-C", dir, member)))
			if !errors.Is(err, perfdata.ErrNotRecording) || !strings.Contains(err.Error(), want) {
				t.Errorf("tar %s %s: got %v", flags, member, err)
			}
		}
	}
}

func TestHugeDictionaryIsRefused(t *testing.T) {
	const xzHeaders = "\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x28\x00\x00\x00\xe6\xa0\x11\xb3" // which ask for 4 GiB
	if _, err := perfdata.NewReader(strings.NewReader(xzHeaders)); !strings.Contains(fmt.Sprint(err), "dictionary") {
		t.Errorf("got %v", err)
	}
}

func FuzzCompressedFile(f *testing.F) {
	path := form{}.write(f, fullHeader(), everything)
	for _, tool := range []string{"gzip", "xz", "zstd", "bzip2"} {
		f.Add([]byte(testenv.Run(f, tool, "-1", "-c", path)))
	}
	f.Add([]byte(testenv.Run(f, "tar", "-cz", "-C", filepath.Dir(path), filepath.Base(path))))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := perfdata.NewReader(bytes.NewReader(data))
		if err != nil {
			return
		}
		decode(t, r)
		if _, err := perfdata.NewReader(bytes.NewReader(data[:min(len(data), 16)])); errors.Is(err, perfdata.ErrNotRecording) {
			t.Error("it was read, but its start is said to be no recording")
		}
	})
}
