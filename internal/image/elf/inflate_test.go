package elf

import (
	"bytes"
	"compress/zlib"
	"math/rand/v2"
	"testing"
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
