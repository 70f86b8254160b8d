package pack

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/load"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
)

// Request says what to gather.
type Request struct {
	Files load.Options
	Pass  input.Pass
	// Source finds the source files of the sampled functions. If it is nil they are left out.
	Source *source.Finder
}

type gatherer struct {
	Request
	rec *perf.Recording // nil for a format that knows only files

	mu      sync.Mutex
	members map[string]Member
	gaps    map[string]struct{}
}

// Gather reads a recording, and returns the members of its archive and a line on each thing that will be missing.
func Gather(rec input.Recording, request Request) (members []Member, gaps []string, err error) {
	d := rec.Describe()
	members, err = recordingMembers(cmp.Or(d.Unpacked, d.Path))
	if err != nil {
		return nil, nil, err
	}
	g := &gatherer{Request: request, members: map[string]Member{}, gaps: map[string]struct{}{}}
	g.rec, _ = rec.(*perf.Recording)
	g.Files.Observe = g.observe
	resolver := resolve.New(load.New(rec, g.Files), new(resolve.Names))
	p, err := profile.Read(rec, resolver, profile.Request{Pass: request.Pass, Stacks: true, Branches: true})
	if err != nil {
		return nil, nil, err
	}
	functions := map[*image.Image][]*resolve.Function{}
	for _, f := range p.Functions() {
		if f.Image.Name != input.CutPath {
			functions[f.Image] = append(functions[f.Image], f)
		}
	}
	images := slices.Collect(maps.Keys(functions))
	parallel.Each(len(images), func(i int) { g.visit(images[i], functions[images[i]]) })
	var last *resolve.Binary
	for _, l := range p.Locations() {
		if l.Binary != last {
			last = l.Binary
			g.settle(l.Binary, resolver)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.members)) {
		members = append(members, g.members[name])
	}
	return members, slices.Sorted(maps.Keys(g.gaps)), nil
}

// recordingMembers lists a recording that is a file, or what perf writes in one that is a directory.
func recordingMembers(path string) (members []Member, err error) {
	info, err := os.Stat(path)
	if path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a pipe, which can be read only once; save it to a file and pack that", path)
	}
	if err != nil || !info.IsDir() {
		m, err := fileMember(recordingName, path, path)
		return []Member{m}, err
	}
	for _, pattern := range []string{"data", "data.[0-9]*", "kcore_dir/*"} {
		names, _ := fs.Glob(os.DirFS(path), pattern)
		for _, name := range names {
			m, err := fileMember(filepath.Join(recordingName, name), filepath.Join(path, name), filepath.Join(path, name))
			if err != nil {
				return nil, err
			}
			members = append(members, m)
		}
	}
	return members, nil
}

// settle accounts for a binary that samples reached.
func (g *gatherer) settle(b *resolve.Binary, resolver *resolve.Resolver) {
	switch b.Kind {
	case input.Unmapped, input.Guest:
		return
	case input.Module, input.Generated:
		if kernel := g.rec.Kernel(); kernel != nil {
			resolver.Binary(kernel) // it names what they call
		}
	}
	if b.Err != nil {
		g.gap("%s: %v", b.Path, b.Err)
		g.withholdIfAmbiguous(b.Object)
	}
}

// visit asks of an image's functions all that a view would, so that it opens every file that a view would need.
func (g *gatherer) visit(img *image.Image, functions []*resolve.Function) {
	sources := map[string]*source.File{}
	for _, f := range functions {
		if _, err := f.Code(nil); err != nil {
			g.gap("%s: %v", img.Name, err)
		}
		spans, err := img.Spans(f.Symbol.Addr, f.Symbol.End())
		if err != nil {
			g.gap("%s lacks some lines: %v", img.Name, err)
		}
		if g.Source != nil && !img.Listed { // no view has source without code
			g.Source.Gather(sources, img, spans, nil)
		}
	}
	for _, file := range sources {
		g.addSource(file)
	}
}

// addSource leaves out a file that may have been edited, since whoever opens the archive could not tell.
func (g *gatherer) addSource(file *source.File) {
	switch {
	case file.Warning != "":
		g.gap("left out %s: %s", file.Path, file.Warning)
	case file.Local != "":
		g.addFile(file.Path, file.Local)
	case file.Remedy != "":
		g.gap("%s", file.Remedy)
	}
}

// withholdIfAmbiguous takes out a file whose path is that of a build which was refused. In the archive only
// the path would identify it, and it would pass for both.
func (g *gatherer) withholdIfAmbiguous(object *input.Object) {
	name := symfsMember(locate.Undeleted(object.Path))
	if _, packed := g.members[name]; packed && object.Kind == input.File && object.BuildID == "" {
		delete(g.members, name)
		g.gap("left out %s: several files with no build id had that path; record with --buildid-mmap", object.Path)
	}
}

func symfsMember(path string) string { return filepath.Join(symfsName, filepath.Clean("/"+path)) }

func (g *gatherer) observe(use locate.Use) {
	m := Member{Name: symfsMember(use.Path), Origin: use.Path, modTime: use.ModTime}
	switch cached := locate.Cache(cacheName).Path(use.ID, use.Leaf); {
	case cached != "":
		m.Name = cached
	case use.Leaf == locate.Kallsyms:
		m.Name = kallsymsName
	case use.Leaf == locate.ELF && g.rec != nil && g.rec.Kernel() != nil && use.Path == g.rec.Kernel().Path:
		m.Name = symfsMember("/boot/vmlinux-" + g.rec.Header.OSRelease)
	}
	if use.Leaf == locate.Debug {
		m.Origin += " (debug information)"
	}
	content := use.Content
	switch file := content.(type) {
	case *elf.File:
		m.Size = file.Size()
	case *mapped.File:
		m.Size = int64(len(file.Data))
	default: // a stream, whose size is known only once it has been read
		var text bytes.Buffer
		if _, err := content.WriteTo(&text); err != nil {
			g.gap("left out %s: %v", use.Path, err)
			return
		}
		m.Size = int64(text.Len())
		content = &text
	}
	m.write = func(w io.Writer) error {
		_, err := content.WriteTo(w)
		return err
	}
	g.add(m)
}

// addFile files a copy of the local file under its path on the recording machine.
func (g *gatherer) addFile(path, local string) {
	m, err := fileMember(symfsMember(path), path, local)
	if err != nil {
		g.gap("left out %s: %v", path, err)
		return
	}
	g.add(m)
}

func (g *gatherer) add(m Member) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, done := g.members[m.Name]; !done {
		g.members[m.Name] = m
	}
}

func (g *gatherer) gap(format string, args ...any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gaps[fmt.Sprintf(format, args...)] = struct{}{}
}
