// Package debugtest builds programs and opens their DWARF for tests. It reads ELF with the standard library, so
// those tests do not depend on the project's own ELF reader.
package debugtest

import (
	"debug/elf"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/testenv"
)

// Sections holds the debug sections of a file by name.
type Sections map[string][]byte

// Section implements [debuginfo.Sections].
func (s Sections) Section(name string) ([]byte, error) { return s[name], nil }

// Read returns the debug sections of an ELF file.
func Read(path string) (Sections, error) {
	f, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	all := Sections{}
	for _, s := range f.Sections {
		if strings.HasPrefix(s.Name, ".debug_") || s.Name == ".gnu_debugaltlink" {
			data, err := s.Data()
			if err != nil {
				return nil, err
			}
			all[s.Name] = append(all[s.Name], data...)
		}
	}
	return all, nil
}

// Beside is the path of a binary whose other debug files are in the same directory.
type Beside string

func (b Beside) read(name string) (debuginfo.Sections, error) {
	return Read(filepath.Join(filepath.Dir(string(b)), filepath.Base(name)))
}

// Supplement implements [debuginfo.Opener].
func (b Beside) Supplement(link string, _ []byte) (debuginfo.Sections, error) { return b.read(link) }

// DWO implements [debuginfo.Opener].
func (b Beside) DWO(name, _ string, _ uint64) (debuginfo.Sections, error) { return b.read(name) }

// DWP implements [debuginfo.Opener].
func (b Beside) DWP() (debuginfo.Sections, error) {
	s, err := b.read(string(b) + ".dwp")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return s, err
}

// Binary is an ELF file and its DWARF.
type Binary struct {
	*elf.File
	Path  string
	Debug Sections
}

// Open opens a binary until the test ends.
func Open(t testing.TB, path string) *Binary {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	sections, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return &Binary{f, path, sections}
}

// Data returns a reader that has read nothing yet.
func (b *Binary) Data() *debuginfo.Data { return debuginfo.New(b.Debug, b.ByteOrder, Beside(b.Path)) }

// Functions returns the function symbols that have a size.
func (b *Binary) Functions() (functions []elf.Symbol) {
	symbols, _ := b.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && s.Section != elf.SHN_UNDEF {
			functions = append(functions, s)
		}
	}
	return functions
}

// Build runs commands in a new directory, and opens the file named prog that they leave there. $SRC in them is
// the calling package's testdata directory.
func Build(t testing.TB, commands ...string) *Binary {
	t.Helper()
	src, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, command := range commands {
		testenv.Tool(t, strings.Fields(command)[0])
		testenv.Run(t, "env", "SRC="+src, "sh", "-c", `cd "$0" && `+command, dir)
	}
	return Open(t, filepath.Join(dir, "prog"))
}
