// Package output writes files whole or not at all, and never in place of something else. [Create] serves the
// outputs that a user names, and [NewPending] and [NewDir] the entries of caches. Neither an error nor a signal
// leaves a temporary file behind. It knows no format: a [Kind] says what may be replaced.
package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// Kind is a sort of output.
type Kind struct {
	// Name completes "it is not", as in "a recording".
	Name string
	// Is reports whether a file is of this kind.
	Is func(content io.Reader) bool
	// Binary output is not written to a terminal.
	Binary bool
	// NoLinks is for a path that comes from the input and not from the user: it leads to no other place.
	NoLinks bool
	// Private files are readable only by their owner.
	Private bool
	// Precious files cannot be made again. An existing one is kept with .old added, and a new one that cannot take
	// its place is kept under another name.
	Precious bool
	// Members is for a precious kind that can be a directory too. It holds patterns of all the paths in that, the
	// first of which is the file itself.
	Members []string
}

// Start returns the first bytes of a file, for [Kind.Is].
func Start(content io.Reader) string {
	start, _ := io.ReadAll(io.LimitReader(content, 4096)) // a file that cannot be read is of no kind
	return string(start)
}

// ParsePath checks the value of a flag that names an output. If the name is forgotten, that is the next flag.
func ParsePath(value string) (string, error) {
	switch {
	case value == "":
		return "", errors.New("name a file, or - for standard output")
	case value != "-" && strings.HasPrefix(value, "-"):
		return "", fmt.Errorf("that looks like a flag; name a file, or write ./%s", value)
	}
	return value, nil
}

// File is an output that is being written.
type File struct {
	*os.File
	name    string // as the user gave it
	kind    Kind
	pending *Pending // nil for a stream
	dir     *Dir     // that encloses it, or nil
}

// Create starts an output, having checked that it can be put in place. The path "-" is standard output. Symbolic
// links are written through. Pipes, devices and inherited descriptors are streams, which get each write at once.
func Create(path string, kind Kind) (*File, error) {
	f := &File{name: path, kind: kind}
	if err := f.open(); err != nil {
		return nil, f.Explain(err)
	}
	if kind.Binary && term.IsTerminal(int(f.Fd())) {
		f.Discard()
		return nil, fmt.Errorf("%s is not for a terminal; name a file, or redirect the output", kind.Name)
	}
	return f, nil
}

func (f *File) open() error {
	if f.kind.NoLinks {
		if _, err := f.kind.replaceable(f.name); err != nil {
			return err
		}
	}
	target, stream, err := resolve(f.name)
	if err != nil || stream != nil {
		f.File = stream
		return err
	}
	old, err := f.kind.vacancy(target)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if f.kind.Private {
		mode = 0o600
	}
	f.pending, err = NewPending(target, mode)
	if err != nil {
		return err
	}
	f.File = f.pending.File
	if old != nil && !f.kind.Private {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return nil
}

// IsStream reports whether the output takes bytes only in order.
func (f *File) IsStream() bool { return f.pending == nil }

// IsStdout reports whether the output goes where standard output does.
func (f *File) IsStdout() bool {
	ours, _ := f.Stat()
	stdout, _ := os.Stdout.Stat()
	return os.SameFile(ours, stdout)
}

// Explain words an error of writing the file. It leaves other errors as they are.
func (f *File) Explain(err error) error {
	cause, ok := errors.AsType[*fs.PathError](err)
	if f.File != nil && (!ok || cause.Path != f.Name()) {
		return err
	}
	return f.failure(err)
}

func (f *File) failure(err error) error {
	name := f.name
	if name == "-" {
		name = "standard output"
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}

// Commit finishes the output.
func (f *File) Commit() error {
	if f.IsStream() {
		return f.Explain(f.Close())
	}
	// A full disk may show only now, and must before the existing files are touched.
	if err := f.pending.flush(); err != nil {
		// The content may now be only in memory, so another name for it is the last resort.
		return f.save(err, f.pending.copyToTempDir, f.pending.linkBeside)
	}
	if err := f.replace(); err != nil {
		return f.save(err, f.pending.linkBeside, f.pending.copyToTempDir)
	}
	return nil
}

// save words a failure to commit, and keeps a precious file by the first of some ways that works.
func (f *File) save(cause error, ways ...rescue) error {
	failure := f.failure(cause)
	if !f.kind.Precious {
		return failure
	}
	errs := []error{failure}
	for _, way := range ways {
		kept, err := way()
		if err == nil {
			return fmt.Errorf("%w\nit was saved as %s instead", failure, kept)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (f *File) replace() error {
	target := f.pending.path
	old, err := f.kind.vacancy(target) // much may have happened since the start
	if err != nil {
		return err
	}
	if f.kind.keeps(old) {
		err = setAside(target)
	} else if old != nil && f.dir != nil {
		err = os.Remove(target)
	}
	switch {
	case err != nil:
		return err
	case f.dir != nil:
		return f.dir.Commit()
	}
	return f.pending.place()
}

// setAside adds .old to a name. What has that name already has passed [Kind.vacancy].
func setAside(path string) error {
	err := os.Rename(path, path+oldSuffix)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.ENOTDIR) { // one is a directory
		err = errors.Join(os.RemoveAll(path+oldSuffix), os.Rename(path, path+oldSuffix))
	}
	return err
}

// Enclose makes the output a directory that holds the file and whatever add puts beside it. After an error it is
// still just the file.
func (f *File) Enclose(add func(*os.Root) error) error {
	dir, err := NewDir(f.pending.path)
	if err != nil {
		return err
	}
	err = add(dir.Root)
	if err == nil {
		err = f.pending.link(filepath.Join(dir.Name(), f.kind.Members[0]))
	}
	if err != nil {
		dir.Discard()
		return err
	}
	f.dir = dir
	return nil
}

// Discard abandons the output, unless it has been committed.
func (f *File) Discard() {
	if f.dir != nil {
		f.dir.Discard()
	}
	if f.IsStream() {
		f.Close()
	} else {
		f.pending.Discard()
	}
}

// Write makes an output in one go.
func Write(path string, kind Kind, write func(io.Writer) error) error {
	f, err := Create(path, kind)
	if err != nil {
		return err
	}
	return f.Fill(write)
}

// Fill writes the content, and then commits the output or, after an error, discards it.
func (f *File) Fill(write func(io.Writer) error) error {
	defer f.Discard()
	if err := write(f.File); err != nil {
		return f.Explain(err)
	}
	return f.Commit()
}

// Spare refuses a path that is one of the inputs under any name, or is in one that is a directory.
func Spare(path string, inputs []string) error {
	out, _ := os.Stat(path)
	dir, _ := os.Stat(filepath.Dir(path))
	if path == "-" || out == nil || !out.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		in, err := os.Stat(input)
		if input == "-" {
			in, err = os.Stdin.Stat()
		}
		if err == nil && (os.SameFile(in, out) || os.SameFile(in, dir)) {
			return fmt.Errorf("%s is a recording that is being read; name another file to write", path)
		}
	}
	return nil
}
