package elf

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestStreamInflatesOnlyAsFarAsAsked(t *testing.T) {
	want := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	var compressed bytes.Buffer
	w := zlib.NewWriter(&compressed)
	_, _ = w.Write(want)
	w.Close()
	p := packed{data: compressed.Bytes(), size: uint64(len(want))}

	var z zlibStream
	for _, step := range [][2]uint64{{10, 10}, {5, 10}, {100_000, 100_000}, {1 << 40, 300_000}} {
		if got, err := z.upTo(p, step[0]); err != nil || !bytes.Equal(got, want[:step[1]]) {
			t.Errorf("asked for %d bytes, got %d and %v", step[0], len(got), err)
		}
	}
	p.data[len(p.data)-1]++
	if _, err := new(zlibStream).upTo(p, p.size); err == nil {
		t.Error("a wrong checksum went unnoticed")
	}
}

func TestMethodZeroIsNotTakenForStored(t *testing.T) {
	f, s := &File{data: make([]byte, 64)}, &section{flags: elf.SHF_COMPRESSED, size: 64}
	if _, err := f.inflate(s); err == nil || !strings.Contains(err.Error(), "unknown compression method") {
		t.Errorf("got the error %v", err)
	}
}

func TestStreamOfAFileThatWasCutShort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "debug")
	elftest.Write(t, path, make([]byte, 4096))
	file := testenv.Must(mapped.Open(path))
	elftest.Write(t, path, nil)
	var z zlibStream
	for range 2 {
		if _, err := z.upTo(packed{data: file.Data, size: 100}, 10); !errors.Is(err, mapped.ErrChanged) {
			t.Errorf("got the error %v", err)
		}
	}
}

func FuzzCompressedModule(f *testing.F) {
	object := elftest.Build(f, filepath.Join(f.TempDir(), "program.o"), "-c", "-g0")
	for _, tool := range []string{"gzip", "xz", "zstd"} {
		f.Add([]byte(testenv.Run(f, tool, "-1", "-c", object)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		const most = 1 << 16
		data, _ := unpack(file, most)
		if len(data) > max(most, len(file)) {
			t.Fatalf("%d bytes came out", len(data))
		}
		exerciseBytes(t, data)
	})
}
