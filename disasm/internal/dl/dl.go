// Package dl loads shared libraries and calls their functions, without cgo. It knows nothing of what the
// libraries are for.
package dl

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrAbsent is the error of a search that found no library.
var ErrAbsent = errors.New("not installed")

// Library is a loaded shared library. It is never unloaded.
type Library struct {
	handle uintptr
}

// Func is a C function whose parameters and result are all integers or pointers.
type Func uintptr

// Load returns what bind makes of the library in file or, if file is empty, of the first of the named
// libraries that it accepts. Names are never looked up in the current directory, which may be a stranger's.
func Load[T any](file string, names []string, bind func(Library) (*T, error)) (*T, error) {
	if file != "" {
		path, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		lib, err := open(path)
		if err != nil {
			return nil, fmt.Errorf("loading %s: %w", file, err)
		}
		return bindAs(file, lib, bind)
	}
	failure := ErrAbsent
	for _, name := range names {
		for _, path := range candidates(name, os.Getenv("LD_LIBRARY_PATH")) {
			lib, err := open(path)
			if errors.Is(err, errors.ErrUnsupported) {
				return nil, err
			} else if err != nil {
				continue
			}
			bound, err := bindAs(path, lib, bind)
			if err == nil {
				return bound, nil
			}
			failure = err
		}
	}
	return nil, failure
}

func bindAs[T any](name string, lib Library, bind func(Library) (*T, error)) (*T, error) {
	bound, err := bind(lib)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return bound, nil
}

// candidates returns what to ask the dynamic linker for. It takes an empty or relative entry of
// LD_LIBRARY_PATH to start from the current directory, so it cannot be left to search when there is one.
func candidates(name, libraryPath string) []string {
	dirs := filepath.SplitList(libraryPath)
	if !slices.ContainsFunc(dirs, isRelative) {
		return []string{name}
	}
	dirs = searched(libraryPath)
	for i, dir := range dirs {
		dirs[i] = filepath.Join(dir, name)
	}
	return dirs
}

func isRelative(dir string) bool { return !filepath.IsAbs(dir) }

// searched returns the usual directories of libraries.
func searched(libraryPath string) []string {
	own := slices.DeleteFunc(filepath.SplitList(libraryPath), isRelative)
	multiarch, _ := filepath.Glob("/usr/lib/*-linux-gnu*") // the pattern is well formed
	return slices.Concat(own, []string{"/usr/local/lib"}, multiarch, []string{"/usr/lib64", "/usr/lib"})
}

// Installed returns the sorted names of the libraries that start with a prefix, for [Load].
func Installed(prefix string) []string {
	// The linker's cache adds those of the directories that it is configured with. It holds them as C strings.
	cache, _ := os.ReadFile("/etc/ld.so.cache")
	var names []string
	for path := range bytes.SplitSeq(cache, []byte{0}) {
		if bytes.Contains(path, []byte(prefix)) {
			names = append(names, filepath.Base(string(path)))
		}
	}
	for _, dir := range searched(os.Getenv("LD_LIBRARY_PATH")) {
		if listing, err := os.Open(dir); err == nil {
			all, _ := listing.Readdirnames(0) // what was read before an error is still of use
			listing.Close()
			names = append(names, all...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
	slices.Sort(names)
	return slices.Compact(names)
}

// Bind looks up several functions, and fails if one is missing.
func (lib Library) Bind(funcs map[string]*Func) error {
	for name, fn := range funcs {
		*fn = lib.Func(name)
		if *fn == 0 {
			return fmt.Errorf("it has no function %s", name)
		}
	}
	return nil
}

// File returns the path of the library that holds the function, or "" if the system does not say.
func (fn Func) File() string {
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range bytes.Lines(maps) {
		var from, to Func
		if _, err := fmt.Sscanf(string(line), "%x-%x", &from, &to); err != nil || fn < from || fn >= to {
			continue
		}
		if path := bytes.IndexByte(line, '/'); path >= 0 {
			return string(bytes.TrimSpace(line[path:]))
		}
	}
	return ""
}

// CString returns s as C wants it.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// Text returns the C string at the start of buf.
func Text(buf []byte) []byte {
	text, _, _ := bytes.Cut(buf, []byte{0})
	return text
}
