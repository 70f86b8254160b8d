package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	// maxInflated is above the debug sections of the largest programs, such as Chromium's 3 GB.
	maxInflated = 16 << 30
	// maxRatio keeps a small file from taking all of memory. DWARF shrinks about fivefold.
	maxRatio = 100
	// anyRatio is the size up to which the ratio does not matter.
	anyRatio = 16 << 20
	// maxMiniDebugInfo is ten times the symbols of the largest libraries.
	maxMiniDebugInfo = 1 << 30
)

func inflateLimit(packed []byte) uint64 {
	return min(maxInflated, anyRatio+maxRatio*uint64(len(packed)))
}

func (f *File) inflate(s *section) ([]byte, error) {
	c := cursor{encoding: f.encoding, rest: f.raw(s)}
	method, size := elf.COMPRESS_ZLIB, uint64(0)
	if s.flags&elf.SHF_COMPRESSED != 0 {
		method = elf.CompressionType(c.next(4))
		c.take(f.pick(0, 4))
		size = c.nextWord()
		c.nextWord() // alignment
	} else {
		// GNU's older scheme, under which a section that would not shrink is left as it is.
		if string(c.take(4)) != "ZLIB" {
			return bytes.Clone(f.raw(s)), nil
		}
		c.big = true
		size = c.next(8)
	}
	if c.short || size > inflateLimit(c.rest) {
		return nil, fmt.Errorf("%d bytes cannot inflate to the %d that it claims", len(c.rest), size)
	}
	switch method {
	case elf.COMPRESS_ZLIB:
		return inflateZlib(c.rest, size)
	case elf.COMPRESS_ZSTD:
		return inflateZstd(c.rest, size)
	}
	return nil, fmt.Errorf("unknown compression method %d", method)
}

func inflateZlib(packed []byte, size uint64) ([]byte, error) {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	// The checksum is tested at the end of the stream.
	if _, err := r.Read(make([]byte, 1)); err == nil {
		return nil, errors.New("it inflates to more than it claims")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data, nil
}

func inflateZstd(packed []byte, size uint64) ([]byte, error) {
	d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer d.Close()
	// The decoder's assembly code is no place to meet a file that was cut short, so it gets a copy.
	return d.DecodeAll(bytes.Clone(packed), make([]byte, 0, size))
}

// miniDebugInfo returns the file of extra symbols that Fedora and its kin keep in .gnu_debugdata, or nil.
func (f *File) miniDebugInfo() *File {
	packed := f.raw(f.section(".gnu_debugdata"))
	if len(packed) == 0 {
		return nil
	}
	r, err := xz.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(r, int64(min(maxMiniDebugInfo, inflateLimit(packed)))))
	if err != nil {
		return nil
	}
	mini, _ := Parse(f.Path, data)
	return mini
}
