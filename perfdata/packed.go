package perfdata

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

type decompressor func(io.Reader) (io.Reader, error)

// decompressorFor returns the means to read a file that was compressed as a whole, or nil for any other.
func decompressorFor(start []byte) decompressor {
	switch start := string(start); {
	case strings.HasPrefix(start, "\x1f\x8b"):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case strings.HasPrefix(start, "\xfd7zXZ\x00"):
		return func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"), strings.HasPrefix(start, "\x50\x2a\x4d\x18"): // pzstd starts with a frame to skip
		return func(r io.Reader) (io.Reader, error) {
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		}
	case strings.HasPrefix(start, "BZh"):
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	}
	return nil
}

// readOther deals with input that does not start like a recording. A compressed one goes to a temporary file.
func (r *Reader) readOther(src io.Reader) error {
	const tarHeaders = 4096
	packed := &unpacker{packed: src}
	in := bufio.NewReaderSize(readerFunc(packed.consume), 64<<10)
	start, _ := in.Peek(tarHeaders) // a short file is of no known kind
	decompress := decompressorFor(start)
	if decompress == nil {
		return whatItIs(start)
	}
	var err error
	packed.plain, err = decompress(in)
	if err != nil {
		return damagedCompression(err)
	}
	out := bufio.NewReaderSize(packed, tarHeaders)
	start, err = out.Peek(tarHeaders)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	_, err = r.readMagic(start)
	switch {
	case err == nil:
	case packed.cut:
		return damagedCompression(io.ErrUnexpectedEOF)
	case errors.Is(err, ErrNotRecording):
		return whatItIs(start)
	default:
		return err
	}
	file, err := r.spool(out)
	if packed.err != nil {
		return packed.err
	}
	if err != nil {
		return err
	}
	if packed.cut {
		r.damaged("the compressed file is cut short")
	}
	return r.readFile(file)
}

// unpacker bounds what a compressed file grows to, and takes one that is cut short for what it has.
type unpacker struct {
	packed, plain      io.Reader
	consumed, produced int64
	cut                bool
	err                error
}

func (u *unpacker) consume(b []byte) (int, error) {
	n, err := u.packed.Read(b)
	u.consumed += int64(n)
	return n, err
}

func (u *unpacker) Read(b []byte) (int, error) {
	n, err := u.plain.Read(b)
	u.produced += int64(n)
	switch {
	case u.produced > freeOutput+maxRatio*u.consumed:
		u.err = fmt.Errorf("it grows more than %d times; if that is right, decompress it first", maxRatio)
	case errors.Is(err, io.ErrUnexpectedEOF):
		u.cut = true
		return n, io.EOF
	case err == nil, errors.Is(err, io.EOF):
		return n, err
	default:
		u.err = damagedCompression(err)
	}
	return n, u.err
}

func damagedCompression(err error) error {
	return fmt.Errorf("it cannot be decompressed: %w; get a whole copy", err)
}

// whatItIs says what to do with a file that is not a recording, given its start.
func whatItIs(start []byte) error {
	first, err := tar.NewReader(bytes.NewReader(start)).Next()
	switch {
	case err != nil:
		return ErrNotRecording
	case strings.HasPrefix(path.Clean(first.Name), ".build-id"):
		return tarError("perf archive made it, so it holds binaries and no samples; " +
			"unpack it with `mkdir -p ~/.debug && tar -xf FILE -C ~/.debug`, then open the perf.data that it was made for")
	}
	return tarError("it is a tar archive; unpack it, and open the recording in it. " +
		"If perf archive --all made it, unpack its perf.symbols.tar.bz2 in ~/.debug too")
}

// tarError is [ErrNotRecording] with a remedy of its own.
type tarError string

func (e tarError) Error() string { return "not a perf.data recording: " + string(e) }
func (e tarError) Unwrap() error { return ErrNotRecording }
