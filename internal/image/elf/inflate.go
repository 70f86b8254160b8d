package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/hotasm/hotasm/internal/mapped"
)

const (
	// maxInflated is above the debug sections of the largest programs, such as Chromium's 3 GB.
	maxInflated = 16 << 30
	// maxRatio keeps a small file from taking all of memory. DWARF shrinks about fivefold.
	maxRatio = 100
	// anyRatio is the size up to which the ratio does not matter.
	anyRatio = 16 << 20
)

func inflateLimit(packed []byte) uint64 {
	return min(maxInflated, anyRatio+maxRatio*uint64(len(packed)))
}

// packed is a compressed section.
type packed struct {
	method elf.CompressionType
	stored bool // it turns out not to be compressed after all
	data   []byte
	size   uint64 // once inflated
}

func (f *File) packed(s *section) (packed, error) {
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
			return packed{stored: true, data: f.raw(s)}, nil
		}
		c.big = true
		size = c.next(8)
	}
	if c.short || size > inflateLimit(c.rest) {
		return packed{}, fmt.Errorf("%d bytes cannot inflate to the %d that it claims", len(c.rest), size)
	}
	return packed{method: method, data: c.rest, size: size}, nil
}

func (f *File) inflate(s *section) ([]byte, error) {
	p, err := f.packed(s)
	if err != nil {
		return nil, err
	}
	if p.stored {
		return bytes.Clone(p.data), nil
	}
	switch p.method {
	case elf.COMPRESS_ZLIB:
		return s.stream.upTo(p, p.size)
	case elf.COMPRESS_ZSTD:
		return inflateZstd(p.data, p.size)
	}
	return nil, fmt.Errorf("unknown compression method %d", p.method)
}

// zlibStream inflates a section as far as it is asked to. That is the greatest cost of showing a few lines of a
// distribution's library, whose hot units may well lie near the start.
type zlibStream struct {
	mu     sync.Mutex
	reader io.Reader
	data   []byte // so far; its capacity is the whole
	err    error
}

// upTo goes in steps, so that those who need less of the section do not wait for it all.
func (z *zlibStream) upTo(p packed, size uint64) ([]byte, error) {
	size = min(size, p.size)
	for {
		data, err := z.step(p, size)
		if err != nil || uint64(len(data)) >= size {
			return data, err
		}
	}
}

func (z *zlibStream) step(p packed, size uint64) ([]byte, error) {
	const most = 64 << 10
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.data == nil {
		z.data = make([]byte, 0, p.size)
		z.err = mapped.Guard(func() (err error) {
			z.reader, err = zlib.NewReader(bytes.NewReader(p.data))
			return err
		})
	}
	size = min(size, uint64(len(z.data))+most)
	if z.err == nil && size > uint64(len(z.data)) {
		z.err = mapped.Guard(func() error { return z.read(size) })
	}
	return slices.Clip(z.data), z.err
}

func (z *zlibStream) read(size uint64) error {
	if _, err := io.ReadFull(z.reader, z.data[len(z.data):size]); err != nil {
		return err
	}
	z.data = z.data[:size]
	if len(z.data) < cap(z.data) {
		return nil
	}
	// The checksum is tested at the end of the stream.
	if _, err := z.reader.Read(make([]byte, 1)); err == nil {
		return errors.New("it inflates to more than it claims")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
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
