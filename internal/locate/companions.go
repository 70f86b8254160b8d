package locate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hotasm/hotasm/internal/image/elf"
)

// beside returns the paths of a file that is in the binary's directory: where the binary was found, and where it
// was when it ran.
func (b *Binary) beside(name string) []string {
	recorded := filepath.Join(filepath.Dir(b.recorded), name)
	paths := b.anywhere(recorded)
	if found := filepath.Join(filepath.Dir(b.Path), name); b.Info != nil && found != recorded {
		paths = append(paths, found)
	}
	return paths
}

// anywhere returns a path of the recording machine under each root that may stand for that machine's.
func (b *Binary) anywhere(path string) []string {
	paths := []string{b.finder.InSymfs(path), onHost(path)}
	for _, root := range b.roots() {
		paths = append(paths, under(root, path))
	}
	return paths
}

// DebugFile implements [elf.Companions]. Build ids decide where both files have one: the checksum of a debug link
// takes reading the whole file, and is stale once dwz has been over it.
func (b *Binary) DebugFile() (*elf.File, error) {
	f := b.finder
	link, crc := b.DebugLink()
	var symbolsOnly *elf.File
	s := f.search(b.BuildID, func(file *elf.File) error {
		switch {
		case b.Info != nil && os.SameFile(b.Info, file.Info):
			return errUseless
		case b.BuildID != "" && file.BuildID != "" || link == "":
			if file.BuildID != b.BuildID || b.BuildID == "" {
				return fmt.Errorf("%w, so it is not the debug file of %s, %s", anotherBuild(file), b.Path, b.BuildID)
			}
		default:
			if sum, err := file.CRC(); err != nil || sum != crc {
				return cmp.Or(err, fmt.Errorf("%s is not the debug file of %s: its checksum is %08x, not %08x", file.Path, b.Path, sum, crc))
			}
		}
		if file.HasDWARF() {
			return nil
		}
		if symbolsOnly == nil && file.HasSymbols() {
			symbolsOnly = file
		}
		return errUseless
	})

	b.tryBuildID(&s, b.BuildID)
	if s.found == nil && link != "" {
		s.try(b.beside(link)...)
		s.try(b.beside(filepath.Join(".debug", link))...)
		for dir := range f.debugDirs(b.roots()) {
			s.try(under(dir, filepath.Join(filepath.Dir(b.recorded), link)), under(dir, link))
		}
	}
	if s.found == nil && b.BuildID != "" {
		// A binary that was stripped since it was recorded is still whole in the cache.
		s.guess(f.cache.Path(b.BuildID, ELF))
		s.guess(b.beside(filepath.Base(b.recorded) + ".debug")...)
		for dir := range f.debugDirs(b.roots()) {
			base := filepath.Base(b.recorded)
			s.guess(under(dir, b.recorded+".debug"), under(dir, b.recorded), under(dir, base+".debug"), under(dir, base))
		}
	}
	s.ask(f.servers, b.BuildID, debugInfo)

	found := cmp.Or(s.found, symbolsOnly)
	if found == nil {
		if s.reason != nil {
			s.reason = fmt.Errorf("%w; name the directory that has the right debug file with --debug-dir", s.reason)
		}
		return nil, s.reason
	}
	if b.BuildID != "" {
		f.noteELF(found, b.recorded, b.BuildID, Debug)
	} else {
		f.noteELF(found, filepath.Join(filepath.Dir(b.recorded), ".debug", link), "", "")
	}
	return found, nil
}

func (b *Binary) tryBuildID(s *search, id elf.BuildID) {
	for dir := range b.finder.debugDirs(nil) {
		s.try(byBuildID(dir, id, ".debug"))
	}
	s.guess(b.finder.cache.Path(id, Debug))
	if s.found == nil {
		for _, root := range b.roots() {
			s.guess(byBuildID(under(root, systemDebugDir), id, ".debug"))
		}
	}
}

// Supplement implements [elf.Companions].
func (b *Binary) Supplement(from *elf.File, link string, id elf.BuildID) (*elf.File, error) {
	f := b.finder
	s := f.search(id, func(file *elf.File) error {
		if !file.IsSupplement(id) {
			return anotherBuild(file)
		}
		return nil
	})
	if !filepath.IsAbs(link) {
		s.try(filepath.Join(filepath.Dir(realPath(from.Path)), link))
		s.try(b.beside(link)...)
	}
	s.try(b.anywhere(link)...)
	b.tryBuildID(&s, id)
	for dir := range f.debugDirs(nil) {
		s.guess(under(dir, strings.TrimPrefix(link, systemDebugDir)), under(dir, filepath.Base(link)))
	}
	s.ask(f.servers, id, debugInfo)
	if s.found == nil {
		return nil, fmt.Errorf("the dwz file with id %s was not found: %w; install the whole debug package, or name its directory with --debug-dir",
			id, cmp.Or(s.reason, f.missing(link)))
	}
	f.noteELF(s.found, link, id, Debug)
	return s.found, nil
}

// DWO implements [elf.Companions].
func (b *Binary) DWO(name, compDir string, id uint64) (*elf.File, error) {
	f := b.finder
	s := f.search("", func(file *elf.File) error {
		if !file.MayHoldUnit(id) {
			return fmt.Errorf("%s is from another build: it has no unit with id %016x", file.Path, id)
		}
		return nil
	})
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(compDir, name)
	}
	s.try(b.anywhere(path)...)
	s.guess(path) // a build that hides its directory leaves paths relative to it
	s.guess(b.beside(name)...)
	s.guess(b.beside(filepath.Base(name))...)
	for _, dir := range f.opts.DebugDirs {
		s.guess(under(dir, path), under(dir, name), under(dir, filepath.Base(name)))
	}
	if s.found == nil {
		return nil, fmt.Errorf("%w; name the directory that has this build's .dwo files with --debug-dir", cmp.Or(s.reason, f.missing(path)))
	}
	f.noteELF(s.found, path, "", "")
	return s.found, nil
}

// DWP implements [elf.Companions]. A package has no build id, but one of another build lacks the units.
func (b *Binary) DWP() (*elf.File, error) {
	s := b.finder.search("", func(*elf.File) error { return nil })
	name := filepath.Base(b.recorded) + ".dwp"
	s.try(b.beside(name)...)
	for dir := range b.finder.debugDirs(nil) {
		s.try(byBuildID(dir, b.BuildID, ".dwp"), under(dir, b.recorded+".dwp"), under(dir, name))
	}
	if s.found == nil {
		return nil, s.reason
	}
	b.finder.noteELF(s.found, b.recorded+".dwp", "", "")
	return s.found, nil
}

// Source implements [elf.Companions].
func (b *Binary) Source(path string, download bool) string {
	if download {
		return b.downloadSource(path)
	}
	return keptCopy(path, append(b.anywhere(path), b.finder.cache.source(cmp.Or(b.BuildID, b.digest), path)))
}

// Source returns the path of a copy of a source file that no binary names, such as a script's, or "".
func (f *Finder) Source(path string) string { return keptCopy(path, []string{f.InSymfs(path)}) }

func keptCopy(path string, candidates []string) string {
	for _, candidate := range candidates {
		if candidate == "" || candidate == path {
			continue
		}
		// A process on the host sees the host's own file, which is no copy.
		info, err := os.Stat(candidate)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if own, err := os.Stat(path); err != nil || !os.SameFile(own, info) {
			return candidate
		}
	}
	return ""
}

func (b *Binary) downloadSource(path string) string {
	if b.finder.servers == nil || b.BuildID == "" || !filepath.IsAbs(path) {
		return ""
	}
	local, _ := b.finder.servers.fetch(request{b.BuildID, source, filepath.Clean(path)})
	return local
}
