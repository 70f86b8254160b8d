// Package pack gathers a recording and the files that it needs into one archive, and opens such archives.
//
// An archive is a tar file compressed with zstd. Beside the recording it has a build-id cache and a symfs
// directory, so that once it is unpacked nothing that looks for files needs to know of archives. What to gather is
// learnt by opening the recording's images and watching which files they use.
package pack

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/output"
)

// The names in an archive.
const (
	markerName    = "hotasm-archive-1" // the first member, which is empty; the number is the format's version
	recordingName = "perf.data"        // a file or a directory
	cacheName     = "buildid"
	symfsName     = "symfs"
	kallsymsName  = "kallsyms" // only for a kernel that has no build id to file it under
)

// Member is a file of an archive.
type Member struct {
	Name string
	// Origin is the path or the name by which the recording machine knew the file.
	Origin string
	Size   int64

	modTime time.Time
	write   func(io.Writer) error
}

// fileMember is a member that is copied from a regular file, as much of it as there is now.
func fileMember(name, origin, path string) (Member, error) {
	file, info, err := mapped.OpenRegular(path)
	if err != nil {
		return Member{}, err
	}
	file.Close()
	return Member{name, origin, info.Size(), info.ModTime(), func(w io.Writer) error {
		file, now, err := mapped.OpenRegular(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if _, err = io.CopyN(w, file, info.Size()); errors.Is(err, io.EOF) || !os.SameFile(info, now) {
			return fmt.Errorf("%s: %w", path, mapped.ErrChanged)
		}
		return err
	}}, nil
}

// Progress is told how many of so many bytes are done. It may be nil.
type Progress func(done, total int64)

// meter counts the bytes that are written to it.
type meter struct {
	done, total int64
	progress    Progress
}

func (m *meter) Write(b []byte) (int, error) {
	m.done += int64(len(b))
	if m.progress != nil {
		m.progress(m.done, m.total)
	}
	return len(b), nil
}

// Archive is the kind of file that [Write] makes. Like a recording, only its owner may read it.
var Archive = output.Kind{Name: "a hotasm archive", Is: isArchive, Binary: true, Private: true}

// Write writes an archive.
func Write(out io.Writer, members []Member, progress Progress) error {
	compressor, err := zstd.NewWriter(out)
	if err != nil {
		return err
	}
	defer compressor.Close()

	counted := &meter{progress: progress}
	for _, m := range members {
		counted.total += m.Size
	}
	w := tar.NewWriter(compressor)
	marker := Member{Name: markerName, write: func(io.Writer) error { return nil }}
	for _, m := range append([]Member{marker}, members...) {
		err := w.WriteHeader(&tar.Header{Name: m.Name, Size: m.Size, Mode: 0o600, ModTime: m.modTime, Format: tar.FormatPAX})
		if err == nil {
			err = m.write(io.MultiWriter(w, counted))
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressor.Close())
}

// reader is an archive that has been read past its marker.
type reader struct {
	*tar.Reader
	file         *os.File
	info         fs.FileInfo
	decompressor *zstd.Decoder
}

// maxWindow is the most memory that the zstd program lets a stream ask for by default.
const maxWindow = 128 << 20

func openReader(path string, counted io.Writer) (*reader, error) {
	file, info, err := mapped.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	r := readArchive(io.TeeReader(file, counted))
	if r == nil {
		file.Close()
		return nil, fmt.Errorf("%s is not an archive that this version of hotasm pack makes", path)
	}
	r.file, r.info = file, info
	return r, nil
}

// readArchive returns nil for anything but an archive.
func readArchive(content io.Reader) *reader {
	decompressor, err := zstd.NewReader(content, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil
	}
	r := &reader{Reader: tar.NewReader(decompressor), decompressor: decompressor}
	first, err := r.Next()
	if err != nil || first.Name != markerName {
		return nil
	}
	return r
}

func isArchive(content io.Reader) bool { return readArchive(content) != nil }

func (r *reader) close() {
	r.decompressor.Close()
	r.file.Close()
}

// IsArchive reports whether a path names an archive.
func IsArchive(path string) bool {
	r, err := openReader(path, io.Discard)
	if err == nil {
		r.close()
	}
	return err == nil
}
