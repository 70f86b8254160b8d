package output

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// Pending is a file that takes its path only once it is whole. Until then its Name opens it.
//
// Where the file system allows, it is in no directory meanwhile, so nothing is left however the program ends.
type Pending struct {
	*os.File
	path   string
	hidden string // its temporary name, if it has one
}

// NewPending starts a file that will replace whatever is at a path.
func NewPending(path string, mode fs.FileMode) (*Pending, error) {
	fd, err := unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return newNamed(path, mode)
	}
	file := os.NewFile(uintptr(fd), "/proc/self/fd/"+strconv.Itoa(fd))
	if _, err := os.Lstat(file.Name()); err != nil { // with no /proc it could never get a name
		file.Close()
		return newNamed(path, mode)
	}
	return &Pending{File: file, path: path}, nil
}

func newNamed(path string, mode fs.FileMode) (*Pending, error) {
	p := &Pending{path: path, hidden: hiddenBeside(path)}
	err := makeTemporary(p.hidden, func() (err error) {
		p.File, err = os.OpenFile(p.hidden, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func hiddenBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".hotasm-"+rand.Text())
}

func (p *Pending) link(path string) error {
	return unix.Linkat(unix.AT_FDCWD, p.Name(), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

// Commit puts the file in place.
func (p *Pending) Commit() error {
	if err := p.flush(); err != nil {
		return err
	}
	return p.place()
}

// fsync is a variable so that a test can have it fail.
var fsync = (*os.File).Sync

// flush brings the content to the disk, unless the file system has no way to ask for that.
func (p *Pending) flush() error {
	err := fsync(p.File)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func (p *Pending) place() error {
	if p.hidden == "" {
		// A link cannot replace a file, and a rename needs a name.
		if err := p.link(p.path); !errors.Is(err, fs.ErrExist) {
			return err
		}
		p.hidden = hiddenBeside(p.path)
		if err := makeTemporary(p.hidden, func() error { return p.link(p.hidden) }); err != nil {
			return err
		}
	}
	return os.Rename(p.hidden, p.path)
}

// Discard closes the file, which is gone unless it was committed.
func (p *Pending) Discard() {
	p.Close()
	removeTemporary(p.hidden)
}

// A rescue keeps the content of a file under a new name, and returns that.
type rescue func() (string, error)

func (p *Pending) linkBeside() (string, error) {
	path := p.path + "." + rand.Text()[:6]
	return path, p.link(path)
}

func (p *Pending) copyToTempDir() (string, error) {
	file, err := os.CreateTemp("", filepath.Base(p.path)+".")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, io.NewSectionReader(p, 0, math.MaxInt64))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// Dir is a directory that takes its path only once it is whole.
type Dir struct {
	*os.Root
	path string
}

// NewDir starts a private directory. One that is never committed lasts until it is discarded or the program ends.
func NewDir(path string) (*Dir, error) {
	hidden := hiddenBeside(path)
	if err := makeTemporary(hidden, func() error { return os.Mkdir(hidden, 0o700) }); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(hidden)
	if err != nil {
		removeTemporary(hidden)
		return nil, err
	}
	return &Dir{root, path}, nil
}

// Commit puts the directory in place, unless there is one already.
func (d *Dir) Commit() error {
	temporary.Lock() // or a signal could empty it as it moves
	defer temporary.Unlock()
	return os.Rename(d.Name(), d.path)
}

// Discard removes the directory, unless it was committed.
func (d *Dir) Discard() {
	d.Close()
	removeTemporary(d.Name())
}
