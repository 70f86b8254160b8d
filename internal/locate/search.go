package locate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/hotasm/hotasm/internal/image/elf"
)

// search tries paths until one holds an acceptable file. Once it has, trying more does nothing.
type search struct {
	// accept returns why a file is not the one, or nil.
	accept func(*elf.File) error
	// offLimits, if set, reports whether only the build id lets a path be used or spoken of.
	offLimits func(path string) bool
	id        elf.BuildID
	found     *elf.File
	// reason is why the first file that should have been the one was not.
	reason error
}

// search starts a search for a file, whose build id may be unknown.
func (f *Finder) search(id elf.BuildID, accept func(*elf.File) error) search {
	return search{accept: accept, offLimits: f.offLimits, id: id}
}

// errUseless rejects a file without blaming it.
var errUseless = errors.New("it is of no use")

// try opens paths where the wanted file belongs. Empty ones are skipped.
func (s *search) try(paths ...string) {
	for _, path := range paths {
		if s.found != nil || path == "" {
			continue
		}
		file, err := elf.Open(path)
		if s.offLimits != nil && s.offLimits(path) && (err != nil || !file.Is(s.id)) {
			continue
		}
		if err == nil {
			err = s.accept(file)
		}
		switch {
		case err == nil:
			s.found = file
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, errUseless):
		default:
			s.reason = cmp.Or(s.reason, err)
		}
	}
}

// guess opens paths where some other file is no surprise.
func (s *search) guess(paths ...string) {
	reason := s.reason
	s.try(paths...)
	s.reason = reason
}

// ask turns to debuginfod, if there is a server and nothing has been found.
func (s *search) ask(servers *debuginfod, id elf.BuildID, kind artifact) {
	if s.found != nil || servers == nil || id == "" {
		return
	}
	path, err := servers.fetch(request{id: id, kind: kind})
	s.try(path)
	if err != nil {
		s.reason = join(s.reason, err)
	}
}

func (f *Finder) missing(path string) error {
	return &missingError{cmp.Or(f.InSymfs(path), path)}
}

type missingError struct{ path string }

func (e *missingError) Error() string { return e.path + " does not exist" }

func (e *missingError) Unwrap() error { return fs.ErrNotExist }

// join keeps two reasons on one line. The first may be nil.
func join(first, second error) error {
	if first == nil {
		return second
	}
	return fmt.Errorf("%w; %w", first, second)
}
