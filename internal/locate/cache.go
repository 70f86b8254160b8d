package locate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/output"
)

// Cache is the directory of perf's build-id cache. A build of /bin/ls is kept as bin/ls/ID/elf, and
// .build-id/ID, with a slash after two digits, links to that directory. In old caches it links to the file.
type Cache string

// Leaf names one of a build's files in the cache.
type Leaf string

// The files that a build can have.
const (
	ELF      Leaf = "elf"
	Debug    Leaf = "debug"
	Vdso     Leaf = "vdso"
	Kallsyms Leaf = "kallsyms"
)

func leafOf(path string) Leaf {
	switch path {
	case "[vdso]", "[vdso32]", "[vdsox32]":
		return Vdso
	}
	return ELF
}

// DefaultCache returns the cache that perf uses unless its configuration names another.
func DefaultCache() Cache {
	if dir := os.Getenv("PERF_BUILDID_DIR"); dir != "" {
		return Cache(dir)
	}
	return Cache(under(os.Getenv("HOME"), ".debug"))
}

func (c Cache) link(id elf.BuildID) string { return byBuildID(string(c), id, "") }

// Path returns where a file of a build is if the cache has it, or "" if it cannot.
func (c Cache) Path(id elf.BuildID, leaf Leaf) string { return under(c.link(id), string(leaf)) }

// Add copies in a file of a build that was recorded under a path, unless the cache has it. perf may link such
// files instead, but a copy survives a build that writes in place.
func (c Cache) Add(use Use) error {
	link := c.link(use.ID)
	if link == "" {
		return fmt.Errorf("cannot cache %s: it needs a build id and a cache directory", use.Path)
	}
	dir := filepath.Join(under(string(c), use.Path), string(use.ID))
	if info, err := os.Stat(link); err == nil {
		if !info.IsDir() {
			return nil // an old cache's link to the file
		}
		dir = link
	}
	target := filepath.Join(dir, string(use.Leaf))
	if intact(target, use) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := writeFile(target, use.Content, use.ModTime); err != nil || dir == link {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
		return err
	}
	_ = os.Remove(link) // one that leads nowhere
	err := os.Symlink(filepath.Join("..", "..", under(".", use.Path), string(use.ID)), link)
	if errors.Is(err, fs.ErrExist) { // another run got there first
		return nil
	}
	return err
}

// source returns where the copy of a build's source file is. That is apart from its other files, all of which perf
// archive would pass on.
func (c Cache) source(id elf.BuildID, path string) string {
	if c == "" || id == "" {
		return ""
	}
	return under(filepath.Join(string(c), ".source", string(id)), path)
}

// AddSource keeps, for its owner alone, a copy of a local file that a build knows by a path.
func (c Cache) AddSource(id elf.BuildID, path, local string) error {
	target := c.source(id, path)
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	file, info, err := mapped.OpenRegular(local)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return writeFile(target, file, info.ModTime())
}

// intact reports whether a cached file exists and, if it is ELF, has not been overwritten through another link.
func intact(path string, use Use) bool {
	if use.Leaf == Kallsyms {
		_, err := os.Stat(path)
		return err == nil
	}
	file, err := elf.Open(path)
	return err == nil && file.Is(use.ID)
}

func writeFile(path string, content io.WriterTo, modTime time.Time) error {
	file, err := output.NewPending(path, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := content.WriteTo(file); err != nil {
		return err
	}
	if err := os.Chtimes(file.Name(), time.Time{}, modTime); err != nil {
		return err
	}
	return file.Commit()
}
