package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/hotasm/hotasm/internal/mapped"
)

// maxUnpacked is above the largest kernel module with its DWARF, amdgpu's 600 MB.
const maxUnpacked = 2 << 30

// unpack returns the contents of a file that is compressed in one of the ways that the kernel loads modules.
// Any other file is returned as it is.
func unpack(file []byte) ([]byte, error) {
	var packed []byte
	err := mapped.Guard(func() error {
		for _, magic := range [...]string{"\x1f\x8b", "\xfd7zXZ\x00", "\x28\xb5\x2f\xfd"} {
			if bytes.HasPrefix(file, []byte(magic)) {
				packed = bytes.Clone(file) // decoders use assembly code, which Guard cannot cover
			}
		}
		return nil
	})
	if packed == nil {
		return file, err
	}
	var r io.Reader
	switch packed[0] {
	case 0x1f:
		r, err = gzip.NewReader(bytes.NewReader(packed))
	case 0xfd:
		r, err = xz.NewReader(bytes.NewReader(packed))
	default:
		var d *zstd.Decoder
		if d, err = zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1)); err == nil {
			defer d.Close()
		}
		r = d
	}
	var data bytes.Buffer
	if err == nil {
		_, err = io.CopyN(&data, r, int64(len(elf.ELFMAG)))
	}
	if err == nil && data.String() != elf.ELFMAG {
		return nil, ErrNotELF
	}
	limit := int64(min(maxUnpacked, inflateLimit(packed)))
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
