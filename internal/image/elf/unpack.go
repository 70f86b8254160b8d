package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	// maxUnpacked is above the largest kernel module with its DWARF, amdgpu's 600 MB.
	maxUnpacked = 2 << 30
	// maxMiniDebugInfo is ten times the symbols of the largest libraries.
	maxMiniDebugInfo = 1 << 30
	// maxWindow is the most history that zstd keeps at its highest level. The xz library has the same limit.
	maxWindow = 128 << 20
)

type decompressor func(io.Reader) (io.Reader, error)

// decompressorFor knows the ways in which the kernel loads modules compressed. It returns nil for any other file.
func decompressorFor(file []byte) decompressor {
	switch {
	case bytes.HasPrefix(file, []byte("\x1f\x8b")):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case bytes.HasPrefix(file, []byte("\xfd7zXZ\x00")):
		return func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }
	case bytes.HasPrefix(file, []byte("\x28\xb5\x2f\xfd")):
		return func(r io.Reader) (io.Reader, error) {
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		}
	}
	return nil
}

// unpack returns an ELF file that is compressed as a whole, and any other file as it is. It must run under a guard.
func unpack(file []byte, most uint64) ([]byte, error) {
	decompress := decompressorFor(file)
	if decompress == nil {
		return file, nil
	}
	r, err := decompress(bytes.NewReader(bytes.Clone(file))) // decoders use assembly code, which no guard covers
	var data bytes.Buffer
	if err == nil {
		_, err = io.CopyN(&data, r, int64(len(elf.ELFMAG)))
	}
	if err == nil && data.String() != elf.ELFMAG {
		return nil, ErrNotELF
	}
	limit := int64(min(most, inflateLimit(file)))
	if err == nil {
		_, err = data.ReadFrom(io.LimitReader(r, limit))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it does not decompress: %w; get a whole copy", err)
	case int64(data.Len()) > limit:
		return nil, fmt.Errorf("it decompresses to more than %d bytes, which no real binary of its size does", limit)
	}
	return data.Bytes(), nil
}

// miniDebugInfo returns the file of extra symbols that Fedora and its kin keep in .gnu_debugdata, or nil.
func (f *File) miniDebugInfo() *File {
	data, _ := unpack(f.raw(f.section(".gnu_debugdata")), maxMiniDebugInfo) // what is left of a failure is no ELF file
	mini, _ := Parse(f.Path, data)
	return mini
}
