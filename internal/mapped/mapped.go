// Package mapped opens the files that recordings and binaries name. Such paths are not trusted, and such
// files can be cut short by a rebuild while they are mapped.
package mapped

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrNotRegular is the cause when a path names a directory, a FIFO or a device.
var ErrNotRegular = errors.New("not a regular file")

// ErrChanged is the cause when a file was rewritten while it was in use.
var ErrChanged = errors.New("the file changed while it was being read; run the command again")

// OpenRegular opens a file for reading, unless opening or reading it could block or disturb a device.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	// The flags cover a path that is swapped after the check.
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	return f, info, err
}

// File is a regular file mapped into memory for the rest of the run. Read Data only under [Guard].
type File struct {
	Path string
	Info fs.FileInfo
	Data []byte

	checks atomic.Int64
	kept   atomic.Pointer[os.File]
}

// Open maps a regular file.
func Open(path string) (*File, error) {
	f, info, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m := &File{Path: path, Info: info}
	if info.Size() > 0 {
		m.Data, err = unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
		if err != nil {
			return nil, &fs.PathError{Op: "map", Path: path, Err: err}
		}
	}
	return m, nil
}

// Check reports [ErrChanged] if the file was written to since it was mapped. A file that was deleted or
// replaced by another is still whole in the mapping.
func (f *File) Check() error {
	var now syscall.Stat_t
	err := f.stat(&now)
	if err == nil && f.isSame(&now) && (now.Size != f.Info.Size() || now.Mtim.Nano() != f.Info.ModTime().UnixNano()) {
		return fmt.Errorf("%s: %w", f.Path, ErrChanged)
	}
	return nil
}

func (f *File) isSame(other *syscall.Stat_t) bool {
	own := f.Info.Sys().(*syscall.Stat_t)
	return other.Dev == own.Dev && other.Ino == own.Ino
}

// WriteTo copies the file as it was mapped.
func (f *File) WriteTo(w io.Writer) (n int64, err error) {
	err = Guard(func() error {
		n, err = bytes.NewReader(f.Data).WriteTo(w)
		return err
	})
	return n, err
}

// Clone copies some bytes, which may be a part of Data. A file that is asked about often is read and not touched: the kernel
// maps many pages around each one, so that a few bytes here and there would bring all of it into the process.
func (f *File) Clone(part []byte) []byte {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(f.Data)))
	if file := f.kept.Load(); file != nil && offset < uintptr(len(f.Data)) {
		data := make([]byte, len(part))
		if _, err := file.ReadAt(data, int64(offset)); err == nil {
			return data
		}
	}
	return bytes.Clone(part)
}

// stat spares the walk along the path for a file that is asked about often, as for each function of a library.
// Other files keep no descriptor, since a recording can name a hundred thousand.
func (f *File) stat(now *syscall.Stat_t) error {
	const often = 64
	if f.checks.Add(1) == often {
		f.keep()
	}
	if file := f.kept.Load(); file != nil {
		return syscall.Fstat(int(file.Fd()), now)
	}
	return syscall.Stat(f.Path, now)
}

func (f *File) keep() {
	file, _, err := OpenRegular(f.Path)
	if err != nil {
		return
	}
	if info, err := file.Stat(); err == nil && os.SameFile(info, f.Info) {
		f.kept.Store(file)
	} else {
		file.Close()
	}
}

// Guard runs read, and turns the fault from touching a mapped file that has been cut short into
// [ErrChanged]. It covers only the calling goroutine.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrChanged
		default:
			panic(cause)
		}
	}()
	return read()
}

// Try is [Guard] for a look-up that has no way to fail. If the file was cut short it finds nothing, and a read that can
// fail says why.
func Try(read func()) {
	_ = Guard(func() error {
		read()
		return nil
	})
}
