package perfdata

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Reader reads one recording. Its header is complete from the start, except that a pipe can add build ids, BPF
// programs, BTF, runs and kallsyms as it is read.
type Reader struct {
	Header
	// KcoreDir is the directory with the copies of kcore, kallsyms and modules that perf record --kcore made, or "".
	KcoreDir string

	parts     []part
	pipe      *pipeSource // in place of parts, for input that can be read only once
	described int64       // the offset up to which a pipe's records have been added to the header
	cut       bool        // the header has shown that the end is missing
	closers   []func()

	mu     sync.Mutex
	damage []string
}

// part is a stretch of records in a file.
type part struct {
	name       string // within a directory
	data       io.ReaderAt
	start, end int64
}

// Open opens a recording: a file, a named pipe, or a directory from perf record --threads or --kcore. One that
// was compressed with gzip, xz, zstd or bzip2 is first decompressed into a temporary file.
func Open(path string) (*Reader, error) {
	r := new(Reader)
	if err := r.open(path); err != nil {
		r.Close()
		if _, named := errors.AsType[*os.PathError](err); !named {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return nil, err
	}
	return r, nil
}

func (r *Reader) open(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, func() { f.Close() })
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return r.openDirectory(path)
	}
	return r.read(f)
}

func (r *Reader) openDirectory(dir string) error {
	main, err := r.openMember(filepath.Join(dir, "data"))
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("a directory with no file named data is %w", ErrNotRecording)
	} else if err != nil {
		return err
	}
	if err := r.readFile(main); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if name == "kcore_dir" {
			r.KcoreDir = filepath.Join(dir, name)
		}
		if number, ok := strings.CutPrefix(name, "data."); !ok || strings.Trim(number, "0123456789") != "" {
			continue
		}
		if file, err := r.openMember(filepath.Join(dir, name)); err != nil {
			r.damaged(err.Error())
		} else {
			r.parts = append(r.parts, part{name: name, data: file, end: file.Size()})
		}
	}
	return nil
}

// openMember opens a file of a directory. The user did not name it, so it must not be one that blocks.
func (r *Reader) openMember(path string) (*io.SectionReader, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &os.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, func() { f.Close() })
	return io.NewSectionReader(f, 0, info.Size()), nil
}

// NewReader reads a recording from src. One in the form of a pipe is streamed. One in the form of a file has
// half its header at the end, so unless src is a regular file or has the methods of a [bytes.Reader], it is first
// copied to a temporary file. Close does not close src.
func NewReader(src io.Reader) (*Reader, error) {
	r := new(Reader)
	if err := r.read(src); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) read(src io.Reader) error {
	switch src := src.(type) {
	case *os.File:
		if info, err := src.Stat(); err == nil && info.Mode().IsRegular() {
			return r.readAny(io.NewSectionReader(src, 0, info.Size()))
		}
	case interface {
		io.ReaderAt
		Size() int64
	}:
		return r.readAny(io.NewSectionReader(src, 0, src.Size()))
	}
	start, err := io.ReadAll(io.LimitReader(src, pipeHeaderSize))
	if err != nil {
		return err
	}
	whole := io.MultiReader(bytes.NewReader(start), src)
	pipe, err := r.readMagic(start)
	switch {
	case len(start) == 0:
		return errors.New("nothing came through the pipe; check the command that writes it, or name a file, as with -i perf.data")
	case err != nil:
		return r.readOther(whole)
	case !pipe:
		file, err := r.spool(whole)
		if err != nil {
			return err
		}
		return r.readFile(file)
	}
	var prelude bytes.Buffer
	r.pipe = &pipeSource{io.MultiReader(&prelude, src)}
	return r.readPrelude(io.TeeReader(src, &prelude))
}

// readAny reads a file that may be compressed.
func (r *Reader) readAny(file *io.SectionReader) error {
	err := r.readFile(file)
	if errors.Is(err, ErrNotRecording) {
		return r.readOther(file)
	}
	return err
}

// Close releases the reader's files and decompressors. Its header stays usable.
func (r *Reader) Close() {
	for _, release := range r.closers {
		release()
	}
	r.closers = nil
}

// Rereadable reports whether the records can be read more than once, as those of a true pipe cannot.
func (r *Reader) Rereadable() bool { return r.pipe == nil }

// Size returns how many bytes the records take as stored, or 0 if that is not known.
func (r *Reader) Size() (size int64) {
	for _, p := range r.parts {
		size += p.end - p.start
	}
	return size
}

// Streams starts a pass over the records. There is one stream, or for perf record --threads one for each file;
// rounds then say nothing of the order between streams.
func (r *Reader) Streams() []*Stream {
	if r.pipe != nil {
		return []*Stream{{r: r, src: r.pipe, offset: pipeHeaderSize}}
	}
	streams := make([]*Stream, len(r.parts))
	for i, p := range r.parts {
		size := p.end - p.start
		streams[i] = &Stream{r: r, name: p.name, src: io.NewSectionReader(p.data, p.start, size), offset: p.start, size: size}
	}
	return streams
}

// Records yields the records in file order. Each is valid until the next. An error is one of input, and ends them.
func (r *Reader) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		var b Block
		for _, s := range r.Streams() {
			err := s.Next(&b)
			for ; err == nil; err = s.Next(&b) {
				for at := 0; at < len(b.Data); {
					record := b.Record(uint32(at))
					at += len(record.Data)
					if !yield(record, nil) {
						return
					}
				}
			}
			if !errors.Is(err, io.EOF) {
				yield(Record{}, err)
				return
			}
		}
	}
}

// Damage describes what has been found missing or unreadable so far.
func (r *Reader) Damage() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.damage)
}

func (r *Reader) damaged(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.damage, what) { // a second pass finds the same
		r.damage = append(r.damage, what)
	}
}
